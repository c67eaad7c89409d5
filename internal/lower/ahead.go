package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

const (
	// A buffer of minFarBytes does not stay in a core's own cache, and maxAheadBytes is what a step may ask into that.
	minFarBytes, maxAheadBytes = 2 << 20, 256 << 10
	// A row loop has at least minRowTrips iterations, and is repeated at most maxStepRows times in a step.
	minRowTrips, maxStepRows = 4, 16
)

// A rowLoop is an innermost loop of vectors.
type rowLoop struct {
	*ir.For
	trips int64
	// down, if not nil, repeats it for so many rows.
	down *ir.Var
	rows int64
	// lets are those around it within a step, innermost first.
	lets []*ir.Let
}

// A stretch is the memory that a row loop goes through for one of its loads.
type stretch struct {
	row
	offset, length int64
}

func (s stretch) overlaps(o stretch) bool {
	return s.row == o.row && max(s.offset-o.offset, o.offset-s.offset) < s.length/2
}

// readAhead keeps memory busy while fused stages compute. In each step down a strip, a stage
// that reads only line buffers asks for what the others will read from memory in the next.
func readAhead(l *lowering, launch *ir.Launch) {
	local := map[*ir.Func]bool{}
	for _, a := range ir.All[*ir.Allocate](launch.Kernel.Body) {
		local[a.Func] = true
	}
	r := reader{l, func(f *ir.Func) bool { return !local[f] && !l.s.Proves(l.bytesUsed(f).Lt(ir.Coord(minFarBytes))) }}
	r.rowLoops(launch.Kernel.Body)
}

type reader struct {
	*lowering
	isFar func(*ir.Func) bool
}

// rowLoops lists those in s that no loop in s has several of, and lets the others read ahead.
func (r reader) rowLoops(s ir.Stmt) (list []rowLoop) {
	ir.MapChildren(s, func(c ir.Stmt) ir.Stmt {
		list = append(list, r.rowLoops(c)...)
		return c
	})
	switch s := s.(type) {
	case *ir.Let:
		for i := range list {
			list[i].lets = append(list[i].lets, s)
		}
	case *ir.For:
		return r.repeated(s, list)
	}
	return list
}

// repeated gives the row loop that a loop is, or repeats.
func (r reader) repeated(loop *ir.For, inner []rowLoop) []rowLoop {
	extent := r.s.Expr(loop.Var.Span().Extent())
	switch trips, known := extent.AsInt(); {
	case len(inner) > 1:
		r.fill(loop.Var, inner)
	case len(inner) == 1:
		if inner[0].down == nil && r.s.Range(extent).Max <= maxStepRows {
			inner[0].down, inner[0].rows = loop.Var, r.s.Range(extent).Max
			return inner
		}
	case known && trips >= minRowTrips &&
		slices.ContainsFunc(ir.All[*ir.Store](loop.Body), func(s *ir.Store) bool { return r.stride(loop, s.Index) > 0 }):
		return []rowLoop{{For: loop, trips: trips, rows: 1}}
	}
	return nil
}

// fill has the last row loop that reads nothing new ask for what the others will read in the next step.
func (r reader) fill(step *ir.Var, all []rowLoop) {
	var wanted []stretch
	var idle *rowLoop
	seen := map[*ir.Func]bool{}
	for _, s := range all {
		loads := slices.DeleteFunc(ir.Find(ir.OpLoad, ir.Exprs(s.Body)...), func(e *ir.Expr) bool { return seen[e.Func] || !r.isFar(e.Func) })
		for _, load := range loads {
			seen[load.Func] = true
		}
		if next := r.unread(step, s, loads); len(next) > 0 {
			wanted = append(wanted, next...)
		} else if s.rows > 0 {
			idle = &s
		}
	}
	var bytes int64
	for _, w := range wanted {
		bytes += w.length * int64(w.f.Type.Bytes())
	}
	if idle != nil && bytes <= maxAheadBytes {
		r.ask(*idle, wanted)
	}
}

// unread lists the stretches that the loads of s go through in the next step, but not in this one.
func (r reader) unread(step *ir.Var, s rowLoop, loads []*ir.Expr) (list []stretch) {
	known := r.stretches(s, loads, ir.Substitution())
	for _, next := range r.stretches(s, loads, ir.Substitute(step, step.Expr().AddK(1))) {
		if !slices.ContainsFunc(known, next.overlaps) {
			list, known = append(list, next), append(known, next)
		}
	}
	return list
}

func (r reader) stretches(s rowLoop, loads []*ir.Expr, inStep *ir.Rewriter) (list []stretch) {
	inner := ir.All[*ir.Let](s.Body)
	slices.Reverse(inner)
	var within []*ir.Var
	for _, loop := range ir.All[*ir.For](s.Body) {
		within = append(within, loop.Var)
	}
	for _, load := range loads {
		index := load.Args[0]
		for _, let := range slices.Concat(inner, s.lets) {
			index = ir.Substitute(let.Var, let.Value).Expr(index)
		}
		stride := r.stride(s.For, index)
		if stride == 0 || ir.ReadsMemory()(index) || ir.Uses(within...)(index) {
			continue
		}
		for row := range s.rows {
			first := ir.Substitute(s.Var, s.Var.Min).Expr(index.Args[0])
			if s.down != nil {
				first = ir.Substitute(s.down, s.down.Min.AddK(row)).Expr(first)
			}
			place, offset := r.rowOf(load.Func, r.s.Expr(inStep.Expr(first)))
			list = append(list, stretch{place, offset, stride * s.trips})
		}
	}
	return list
}

// stride is how far each iteration of loop moves a dense access along its row, or 0 if it does not.
func (r reader) stride(loop *ir.For, index *ir.Expr) int64 {
	if !index.IsDense() {
		return 0
	}
	at := func(trip int64) *ir.Expr { return ir.Substitute(loop.Var, loop.Var.Min.AddK(trip)).Expr(index.Args[0]) }
	if stride, known := r.constant(at(1).Sub(at(0))); known && stride > 0 && stride <= maxSpread*int64(index.Type.Lanes) {
		return stride
	}
	return 0
}

// ask makes each row of a row loop prefetch its part of some stretches as it goes.
func (r reader) ask(s rowLoop, wanted []stretch) {
	var body []ir.Stmt
	for len(wanted) > 0 {
		first, start := wanted[0], wanted[0].base.AddK(wanted[0].offset)
		taken := int64(1)
		for ; taken < s.rows && taken < int64(len(wanted)) && wanted[taken].f == first.f; taken++ {
			start = s.down.Expr().Eq(s.down.Min.AddK(taken)).Select(wanted[taken].base.AddK(wanted[taken].offset), start)
		}
		stride, line := (first.length+s.trips-1)/s.trips, int64(lineBytes/first.f.Type.Bytes())
		for offset := int64(0); offset < stride; offset += line {
			index := start.Add(s.Var.Expr().Sub(s.Var.Min).MulK(stride)).AddK(offset)
			body = append(body, &ir.Prefetch{Cell: ir.Load(first.f.Type, first.f, r.s.Expr(index))})
		}
		wanted = wanted[taken:]
	}
	s.Body = ir.Seq(append(body, s.Body)...)
}
