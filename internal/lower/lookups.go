package lower

import (
	"cmp"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// A gather is the loads from one Func whose indices differ by constants.
type gather struct {
	f *ir.Func
	// shared is the part of the index that all lanes have, and moving the rest.
	shared, moving *ir.Expr
}

// A fetch is one load of a gather.
type fetch struct {
	load   *ir.Expr
	offset int64
}

// lookUpGathers replaces a gather whose lanes stay close together by a dense load and a lookup in
// that. It serves small tables, the taps of a resize, and coordinates that are clamped at an edge.
func lookUpGathers(l *lowering, launch *ir.Launch) {
	if l.Host.PermuteBytes == 0 {
		return
	}
	sc, sizes := l.newScalarizer(), l.fixedSizes(launch.Kernel)
	l.replaceLoads(launch.Kernel, func(loads []*ir.Expr) map[*ir.Expr]*ir.Expr {
		var order []gather
		taps, replacement := map[gather][]fetch{}, map[*ir.Expr]*ir.Expr{}
		for _, load := range loads {
			index := load.Args[0]
			if !index.Type.IsVector() || index.Op == ir.OpRamp || sizes(load.Func) == 0 {
				continue
			}
			if _, dense := sc.patternOf(load); !dense {
				shared, moving := splitIndex(index)
				shared, offset := l.s.Offset(l.s.Expr(shared))
				g := gather{load.Func, shared, l.s.Expr(moving)}
				if taps[g] = append(taps[g], fetch{load, offset}); len(taps[g]) == 1 {
					order = append(order, g)
				}
			}
		}
		for _, g := range order {
			sc.lookUp(g, taps[g], sizes(g.f), replacement)
		}
		return replacement
	})
}

// fixedSizes gives the elements of the memory that a kernel has for a Func, if they are the indices from 0 up to a constant. Otherwise it gives 0.
func (l *lowering) fixedSizes(k *ir.Kernel) func(*ir.Func) int64 {
	sizes := map[*ir.Func]int64{}
	for _, a := range ir.All[*ir.Allocate](k.Body) {
		size, fixed := l.constant(a.Size)
		if old, seen := sizes[a.Func]; !fixed || seen && old != size {
			size = 0
		}
		sizes[a.Func] = size
	}
	return func(f *ir.Func) int64 {
		y := l.layouts[f]
		if size, local := sizes[f]; local || y == nil || !y.origin.IsInt(0) {
			return size
		}
		last, fixed := l.constant(y.last)
		if !fixed || slices.ContainsFunc(y.strides, func(stride *ir.Expr) bool { return l.s.Range(stride).Min < 0 }) {
			return 0
		}
		return last + 1
	}
}

// splitIndex writes a vector of indices as the sum of a scalar and a vector.
func splitIndex(index *ir.Expr) (shared, moving *ir.Expr) {
	if index.Op != ir.OpAdd {
		return ir.Coord(0), index
	}
	for i, a := range index.Args {
		if a.Op == ir.OpBroadcast {
			shared, moving = splitIndex(index.Args[1-i])
			return shared.Add(a.Scalar()), moving
		}
	}
	a, first := splitIndex(index.Args[0])
	b, second := splitIndex(index.Args[1])
	return a.Add(b), first.Add(second)
}

// lookUp notes the replacements for those of a gather's taps that have one, in memory of the given size.
func (sc *scalarizer) lookUp(g gather, taps []fetch, size int64, replacement map[*ir.Expr]*ir.Expr) {
	t := taps[0].load.Type
	register := int64(sc.Host.VectorBytes / t.Bytes())
	w, ok := sc.windowOf(g.moving, register)
	slices.SortFunc(taps, func(a, b fetch) int { return cmp.Compare(a.offset, b.offset) })
	for ok && len(taps) > 0 {
		// Neighbours share a table. A gather fetches them together too, so it has to be a shorter one.
		n := 1
		for n < len(taps) && taps[n].offset-taps[0].offset < register/2 {
			n++
		}
		entries := min((w.length+taps[n-1].offset-taps[0].offset+register-1)/register*register, size)
		if entries > 1 && entries <= sc.Host.LongestLookup(t, w.lanes)/int64(min(n, 2)) {
			for _, each := range taps[:n] {
				replacement[each.load] = sc.lookUpIn(w, g, taps[0].offset, each, entries, size)
			}
		}
		taps = taps[n:]
	}
}

// A window bounds some lanes of an index at a time: the n'th so many are from start(n) for length.
type window struct {
	lanes  int
	length int64
	start  func(piece int) *ir.Expr
}

// windowOf gives the shorter of an index's whole range, and the spread of as many of its lanes as fill a register.
func (sc *scalarizer) windowOf(index *ir.Expr, register int64) (w window, ok bool) {
	all := int(index.Type.Lanes)
	if r := sc.s.Range(index); r.Finite() {
		w, ok = window{all, r.Max - r.Min + 1, func(int) *ir.Expr { return ir.Coord(r.Min) }}, true
	}
	lanes := min(all, int(register))
	for all%lanes != 0 {
		lanes--
	}
	if regular, lo, hi, known := sc.stray(index, lanes, maxSpreadDepth); known && regular != nil && lanes > 1 && (!ok || hi-lo+1 < w.length) {
		return window{lanes, hi - lo + 1, func(piece int) *ir.Expr { return sc.lane(regular, piece*lanes).AddK(lo) }}, true
	}
	return w, ok
}

// stray bounds how far some neighbouring lanes of a coordinate are past the first lane of its regular terms, which
// are nil if it has none. The others, such as a level that is chosen by a pixel, are known only by their ranges.
func (sc *scalarizer) stray(e *ir.Expr, lanes, depth int) (regular *ir.Expr, lo, hi int64, ok bool) {
	if lo, hi, ok = spread(e, lanes, depth); ok {
		return e, lo, hi, true
	}
	if e.Op != ir.OpAdd || depth == 0 {
		r := sc.s.Range(e)
		return nil, r.Min, r.Max, r.Fits(ir.Int32)
	}
	regular, lo, hi, ok = sc.stray(e.Args[0], lanes, depth-1)
	other, otherLo, otherHi, known := sc.stray(e.Args[1], lanes, depth-1)
	if regular != nil && other != nil {
		regular = regular.Add(other)
	}
	return cmp.Or(regular, other), lo + otherLo, hi + otherHi, ok && known
}

// maxSpreadDepth bounds the search of an index.
const maxSpreadDepth = 10

// spread bounds how far each of some neighbouring lanes of a coordinate is past the first of them.
func spread(e *ir.Expr, lanes, depth int) (lo, hi int64, ok bool) {
	if e.Op == ir.OpBroadcast {
		return 0, 0, true
	}
	if len(e.Args) != 2 || depth == 0 {
		return 0, 0, false
	}
	k, fixed := e.Args[1].AsInt()
	if e.Op == ir.OpRamp {
		return min(k, 0) * int64(lanes-1), max(k, 0) * int64(lanes-1), fixed
	}
	lo, hi, ok = spread(e.Args[0], lanes, depth-1)
	otherLo, otherHi, known := spread(e.Args[1], lanes, depth-1)
	if ok = ok && known && max(hi, otherHi)-min(lo, otherLo) <= ir.MaxCoordinate; !ok {
		return 0, 0, false
	}
	switch {
	case e.Op == ir.OpAdd:
		return lo + otherLo, hi + otherHi, true
	case e.Op == ir.OpMin, e.Op == ir.OpMax:
		return min(lo, otherLo), max(hi, otherHi), true
	case e.Op == ir.OpMul && fixed:
		return min(lo*k, hi*k), max(lo*k, hi*k), true
	case e.Op == ir.OpDiv && fixed && k > 0:
		return eval.Div(lo, k), -eval.Div(-hi, k), true
	}
	return 0, 0, false
}

// lookUpIn loads one tap from tables that start where the lowest's window does, or as near as keeps them in memory.
func (sc *scalarizer) lookUpIn(w window, g gather, lowest int64, each fetch, entries, size int64) *ir.Expr {
	var pieces []*ir.Expr
	t, base := each.load.Type, g.shared.AddK(lowest)
	for piece := range int(t.Lanes) / w.lanes {
		start := sc.s.Expr(base.Add(w.start(piece)).Clamp(ir.Coord(0), ir.Coord(size-entries)))
		moving := g.moving
		if w.lanes < int(t.Lanes) {
			moving = shuffled(moving, w.lanes, func(lane int) int { return piece*w.lanes + lane })
		}
		narrow := ir.LookupIndices(t.WithLanes(int(entries)))
		indices := ir.Cast(narrow, moving).Add(ir.Broadcast(sc.s.Expr(ir.Cast(narrow, base.Sub(start))), w.lanes))
		table := ir.Load(t.WithLanes(int(entries)), g.f, ir.Ramp(start, ir.Coord(1), int(entries)))
		pieces = append(pieces, ir.Lookup(table, indices.AddK(each.offset-lowest)))
	}
	return sc.s.Expr(ir.Concat(pieces...))
}
