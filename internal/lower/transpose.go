package lower

import (
	"maps"
	"slices"

	"github.com/lux/lux/ir"
)

// blockBytes is the part of a vector register within which lanes move cheaply.
const blockBytes = 16

// A bundle is vector accesses whose lanes are far apart, but in which each lane
// reaches the element after the one that it reaches in the access before.
type bundle struct {
	// members lists the accesses by their place in a list, in the order of their addresses.
	members []int
	// starts has the index of each lane's first element.
	starts []*ir.Expr
	// last says that no other bundle reaches a constant distance further.
	last bool
}

// transposeAccesses gives each lane of a bundle one dense access, and moves the
// elements between lanes with shuffles. That serves loops down a column, and lookups
// of neighbouring entries in a table.
func transposeAccesses(l *lowering, launch *ir.Launch) {
	sc := l.newScalarizer()
	l.replaceLoads(launch.Kernel, sc.transposedLoads)
	launch.Kernel.Body = l.storeRuns(launch.Kernel.Body, func(run []*ir.Store) ir.Stmt {
		var out []ir.Stmt
		for _, s := range sc.transposedStores(run) {
			out = append(out, s)
		}
		return ir.Seq(out...)
	})
}

func (sc *scalarizer) transposedLoads(loads []*ir.Expr) map[*ir.Expr]*ir.Expr {
	replacement := map[*ir.Expr]*ir.Expr{}
	for _, b := range sc.bundles(loads) {
		first, width := loads[b.members[0]], len(b.members)
		rows := make([][]*ir.Expr, width)
		for lane, start := range b.starts {
			row, _ := pieceOf(first.Type, width, lane)
			piece := ir.Load(first.Type.WithLanes(width), first.Func, ir.Ramp(start, ir.Coord(1), width))
			if b.last && lane%4 == 0 {
				piece.Bits = sc.ahead(first)
			}
			rows[row] = append(rows[row], piece)
		}
		var joined []*ir.Expr
		for _, pieces := range rows {
			joined = append(joined, ir.Concat(pieces...))
		}
		for i, value := range deinterleaveBlocks(joined) {
			replacement[loads[b.members[i]]] = value
		}
	}
	return replacement
}

// ahead is how far past a gather lies what the next rows will likely read, if that is not in a cache. Otherwise it is 0.
// A warp crosses rows, so no processor foresees its loads.
func (sc *scalarizer) ahead(load *ir.Expr) uint64 {
	const rows, cacheBytes = 2, 4 << 20
	y := sc.layouts[load.Func]
	if load.Args[0].Op == ir.OpRamp || y == nil || len(y.strides) < 2 {
		return 0
	}
	last, _ := sc.constant(y.last)
	stride, _ := sc.constant(y.strides[1])
	if last*int64(load.Type.Bytes()) < cacheBytes || stride < rowAlign {
		return 0
	}
	return uint64(rows * stride)
}

func (sc *scalarizer) transposedStores(run []*ir.Store) (out []*ir.Store) {
	if run[0].Atomic != ir.Plain || slices.ContainsFunc(run, func(s *ir.Store) bool { return s.Pred != nil }) {
		return run
	}
	// Stores that fill a short stretch do better in one piece than in several.
	if n := len(sc.interleaved(run)); n <= 2*maxBundle && n&(n-1) != 0 {
		return run
	}
	var cells []*ir.Expr
	for _, s := range run {
		cells = append(cells, ir.Load(s.Value.Type, s.Func, s.Index))
	}
	rest := slices.Clone(run)
	for _, b := range sc.bundles(cells) {
		var values []*ir.Expr
		for _, i := range b.members {
			values, rest[i] = append(values, run[i].Value), nil
		}
		rows, width := interleaveBlocks(values), len(values)
		for lane, start := range b.starts {
			row, at := pieceOf(values[0].Type, width, lane)
			piece := shuffled(asWritten(rows[row]), width, func(i int) int { return at + i })
			out = append(out, &ir.Store{Func: run[0].Func, Index: ir.Ramp(start, ir.Coord(1), width), Value: piece})
		}
	}
	return append(out, slices.DeleteFunc(rest, func(s *ir.Store) bool { return s == nil })...)
}

// A family is the accesses to one Func whose indices differ by the same amount in all lanes.
type family struct {
	f *ir.Func
	// shape holds each lane's distance from the first.
	shape *ir.Expr
}

// A strand is the accesses of a family whose indices differ by constants.
type strand struct {
	family
	base *ir.Expr
}

// bundles finds those among some loads that dense accesses do not serve better.
func (sc *scalarizer) bundles(loads []*ir.Expr) (found []bundle) {
	var order []strand
	anchors, strands := map[family]*ir.Expr{}, map[strand]map[int64]int{}
	for i, load := range loads {
		index := load.Args[0]
		if !index.Type.IsVector() || index.IsDense() || int(index.Type.Lanes)%perBlock(load.Type) != 0 {
			continue
		}
		if _, near := sc.patternOf(load); near {
			continue
		}
		base, offset := sc.s.Offset(sc.lane(index, 0))
		s := strand{family{load.Func, sc.shapeOf(index)}, base}
		if anchors[s.family] == nil {
			anchors[s.family] = index
		}
		if strands[s] == nil {
			strands[s], order = map[int64]int{}, append(order, s)
		}
		strands[s][offset] = i
	}
	for _, s := range order {
		all := stretches(strands[s], min(perBlock(s.f.Type), maxBundle))
		for i, members := range all {
			found = append(found, bundle{members, sc.starts(loads[members[0]].Args[0], anchors[s.family], s.shape), i == len(all)-1})
		}
	}
	return found
}

// maxBundle bounds the rounds of shuffles.
const maxBundle = 8

func perBlock(t ir.Type) int { return blockBytes / t.Bytes() }

func (sc *scalarizer) shapeOf(index *ir.Expr) *ir.Expr {
	var distances []*ir.Expr
	for i := range int(index.Type.Lanes) {
		distances = append(distances, sc.lane(index, i).Sub(sc.lane(index, 0)))
	}
	return sc.s.Expr(ir.Concat(distances...))
}

// starts gives the lanes of index as scalars. Those that vary are taken from the
// family's anchor, so that they leave the vector unit only once.
func (sc *scalarizer) starts(index, anchor, shape *ir.Expr) (list []*ir.Expr) {
	regular := index.Op == ir.OpRamp
	distance := sc.s.Expr(sc.lane(index, 0).Sub(sc.lane(anchor, 0)))
	for i := range shape.Args {
		if regular {
			list = append(list, sc.lane(index, i))
		} else {
			list = append(list, ir.Shuffle(anchor, i).Add(distance))
		}
	}
	return list
}

// stretches cuts out consecutive offsets, a power of two from 2 to most at a time.
func stretches(at map[int64]int, most int) (list [][]int) {
	for offsets := slices.Sorted(maps.Keys(at)); len(offsets) > 0; {
		n := most
		for n > len(offsets) || offsets[n-1] != offsets[0]+int64(n-1) {
			n /= 2
		}
		var members []int
		for _, offset := range offsets[:n] {
			members = append(members, at[offset])
		}
		if offsets = offsets[n:]; n > 1 {
			list = append(list, members)
		}
	}
	return list
}

// pieceOf says in which of width vectors of type t a lane's elements are, and where,
// when each block's lanes are interleaved.
func pieceOf(t ir.Type, width, lane int) (row, at int) {
	per := perBlock(t)
	position := lane % per * width
	return position / per, lane/per*per + position%per
}

func shuffled(v *ir.Expr, lanes int, pick func(lane int) int) *ir.Expr {
	picks := make([]int, lanes)
	for i := range picks {
		picks[i] = pick(i)
	}
	return ir.Shuffle(v, picks...)
}

// asWritten stops LLVM from merging rounds of cheap shuffles into dearer ones that cross blocks.
func asWritten(v *ir.Expr) *ir.Expr {
	if v.Type.IsFloat() {
		return ir.New(ir.OpStrict, shuffled(v, int(v.Type.Lanes), func(i int) int { return i }))
	}
	return v
}

// shuffleBlocks fills each block from that block of a and then of b, taken as one list.
func shuffleBlocks(a, b *ir.Expr, pick func(i, per int) int) *ir.Expr {
	per, lanes := perBlock(a.Type), int(a.Type.Lanes)
	return shuffled(ir.Concat(asWritten(a), asWritten(b)), lanes, func(lane int) int {
		from := pick(lane%per, per)
		return from/per*lanes + lane/per*per + from%per
	})
}

// deinterleaveBlocks gives the vectors that interleaveBlocks would turn into rows.
func deinterleaveBlocks(rows []*ir.Expr) []*ir.Expr {
	for round := 1; round < len(rows); round *= 2 {
		var next []*ir.Expr
		for parity := range 2 {
			for pair := range slices.Chunk(rows, 2) {
				next = append(next, shuffleBlocks(pair[0], pair[1], func(i, _ int) int { return 2*i + parity }))
			}
		}
		rows = next
	}
	return rows
}

// interleaveBlocks interleaves each block of the values, across that block of as many rows.
func interleaveBlocks(values []*ir.Expr) []*ir.Expr {
	for round, half := 1, len(values)/2; round < len(values); round *= 2 {
		var next []*ir.Expr
		for row := range values {
			next = append(next, shuffleBlocks(values[row/2], values[row/2+half], func(i, per int) int { return i%2*per + row%2*per/2 + i/2 }))
		}
		values = next
	}
	return values
}
