package auto

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

const (
	// Terms that are farBytes apart or more are copied together, if a block has minPacked of them
	// and at least minReuse tiles read each block.
	farBytes, minPacked, minReuse = 256, 64, 8
	// maxPackedBytes keeps the copy within a core's cache.
	maxPackedBytes = 320 << 10
	// Each core gets panelsPerCore, unless they would have too few tiles to pay for a copy.
	panelsPerCore, panelTiles = 16, 128
)

// product gives the Sum, or the like, that is at the heart of a stage such as a matrix product: its
// one block, of one total for each point. It is nil if there is none.
func (m *model) product(p *stagePlan) *ir.Unit {
	blocks := m.blocksOf(p)
	if len(blocks) != 1 || p.isNested() || p.hasMembers() || len(p.guests) > 0 || p.tally == nil || len(p.axes) < 2 {
		return nil
	}
	if u := blocks[0].unit; len(u.Funcs) == 1 && m.isPartOfItsReader(u) && volume(m.rangesOf(u.Stages[1])) == p.chain {
		return u
	}
	return nil
}

// farOperand gives what a product reads across its lanes with terms that are far apart, if anything.
func (l *looper) farOperand(u *ir.Unit) *ir.Func {
	for _, r := range l.reaches {
		bytes := float64(r.f.Type.Bytes())
		direct := slices.ContainsFunc(u.Stages[1].Reads(), func(call *ir.Expr) bool { return call.Func == r.f })
		if direct && r.index.moves() == 1<<alongLanes|1<<alongTerms && r.index.wild == 0 && r.index.step[alongLanes] == 1 &&
			math.Abs(float64(r.index.step[alongTerms]))*bytes >= farBytes && r.loads >= minPacked && r.loads*bytes*float64(l.tile.lanes) <= maxPackedBytes &&
			l.tiles(l.tile) >= minReuse*float64(l.count(l.tile.vector)) &&
			max(float64(l.count(l.tile.vector)), l.tiles(l.tile)/panelTiles) >= 2*l.class.processors && r.dims[0].first.step[alongLanes] == 1 {
			return r.f
		}
	}
	return nil
}

// inPanels cuts the columns of a product's tiles until every core has several panels, each of which copies its own operand.
func (l *looper) inPanels(column schedule.Var) {
	inner, outer := without(l.loops, column), []schedule.Var{column}
	panels, tiles := l.count(l.tile.vector), int64(l.tiles(l.tile))
	for wanted := min(panelsPerCore*int64(l.class.processors), tiles/panelTiles); panels < wanted && len(inner) > 0; {
		last := inner[len(inner)-1]
		count, pieces := l.count(slices.Index(l.loops, last)), (wanted+panels-1)/panels
		if count > 2*pieces {
			piece := schedule.NewLoop("piece")
			l.st.Split(last, piece, last, int((count+pieces-1)/pieces))
			outer = slices.Insert(outer, 1, schedule.Var(piece))
			break
		}
		inner, outer, panels = inner[:len(inner)-1], slices.Insert(outer, 1, last), panels*count
	}
	l.reorder(append(inner, outer...))
	l.st.Parallel(outer...)
}

// productOnCores gives each core columns of tiles, if those share an operand that is worth copying.
func (l *looper) productOnCores(u *ir.Unit) {
	for i, v := range l.loops {
		if l.tile.copies(i) > 1 && i != l.tile.vector {
			l.st.Tail(v, schedule.ShiftInwards)
		}
	}
	f, column := l.farOperand(u), l.loops[l.tile.vector]
	if f == nil {
		l.st.Parallel(l.loops[1:]...)
		return
	}
	l.inPanels(column)
	vars := newLoops(f.Rank())
	c := l.packing.Wrapper(schedule.GraphSource{Func: f}, vars...).For(schedule.GraphStage{Stage: u.Stages[1]})
	l.s.Func(c).ComputeAt(l.definition(), column).Vectorize(vars[0], l.tile.lanes).ReorderStorage(inReadingOrder(u.Stages[1], f, vars)...)
	l.packed = append(l.packed, c)
}

// inReadingOrder sorts the dimensions of f, but the first, by how soon the ranges of update move along them.
func inReadingOrder(update *ir.Stage, f *ir.Func, vars []schedule.Var) []schedule.Var {
	reads := update.Reads()
	call := reads[slices.IndexFunc(reads, func(call *ir.Expr) bool { return call.Func == f })]
	rank := func(v schedule.Var) int {
		arg := call.Args[slices.Index(vars, v)]
		return slices.IndexFunc(update.Ranges, func(r ir.Range) bool { return ir.Uses(r.Var)(arg) })
	}
	return slices.SortedStableFunc(slices.Values(vars[1:]), func(a, b schedule.Var) int { return rank(a) - rank(b) })
}
