package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// depth is how many neighbouring terms, or steps of a scan, are taken at once: 16 bytes of floats.
const depth = 4

// A block is the totals of a Sum, or of a Func whose one update is like a Sum's, that one tile of
// its only reader needs. They are held in registers, and share one loop.
type block struct {
	unit   *ir.Unit
	reader *ir.Stage
	// sides are by dimension. Each follows a Var of the reader, or is fixed if that is nil.
	sides []blockSide
}

type blockSide struct {
	v      *ir.Var
	lo, hi int64
}

// blockOf gives nil unless u's reads form a block.
func (m *model) blockOf(u *ir.Unit) *block {
	calls, update := m.reads[u], u.Stages[len(u.Stages)-1]
	if !m.movable[u] || !isSumLike(u) || len(calls) == 0 || calls[0].stage.Update || len(calls[0].stage.Vars) == 0 {
		return nil
	}
	b := &block{unit: u, reader: calls[0].stage}
	for i, call := range calls {
		if call.stage != b.reader {
			return nil
		}
		for d, arg := range call.Args {
			rest, offset := m.simplifier.Offset(arg)
			v := ir.BareVar(rest)
			if i == 0 {
				b.sides = append(b.sides, blockSide{v, offset, offset})
			}
			s := &b.sides[d]
			twice := slices.ContainsFunc(b.sides[:d], func(o blockSide) bool { return v != nil && o.v == v })
			if s.v != v || twice || !rest.IsInt(0) && !slices.Contains(b.reader.Vars, v) {
				return nil
			}
			s.lo, s.hi = min(s.lo, offset), max(s.hi, offset)
		}
	}
	if m.GPU && m.terms(update) > longSum || b.points(func(*ir.Var) int64 { return 1 }) > maxTotals/8 {
		return nil
	}
	return b
}

// isSumLike reports whether u has one update, in which each point adds its terms to its own cells.
func isSumLike(u *ir.Unit) bool {
	update := u.Stages[len(u.Stages)-1]
	own := func(cell *ir.Expr) bool {
		return !update.Sets(cell.Func) || slices.EqualFunc(cell.Args, update.Vars, func(e *ir.Expr, v *ir.Var) bool { return ir.BareVar(e) == v })
	}
	return len(update.Ranges) > 0 && len(update.Writes) == len(u.Funcs) && len(u.Stages) == len(u.Funcs)+1 &&
		!slices.ContainsFunc(u.Stages, func(s *ir.Stage) bool { return s.Undefined }) &&
		!slices.ContainsFunc(update.Cells(), func(cell *ir.Expr) bool { return !own(cell) })
}

// maxTotals bounds the totals of a block.
const maxTotals = schedule.MaxCopies / depth

// mostPoints bounds those of a tile, and of its blocks. Only a processor with twice the registers has the widest vectors.
func (t tile) mostPoints() int64 {
	if t.lanes == maxLanes {
		return maxTotals * 3 / 2
	}
	return maxTotals
}

func (s blockSide) extent(tile func(*ir.Var) int64) int64 {
	if s.v == nil {
		return s.hi - s.lo + 1
	}
	return s.hi - s.lo + tile(s.v)
}

func (b *block) points(tile func(*ir.Var) int64) int64 {
	n := int64(1)
	for _, s := range b.sides {
		n = times(n, s.extent(tile))
	}
	return n
}

// steps is how many terms each step of its loop takes, if they come in whole numbers of depth.
func (b *block) steps(tile func(*ir.Var) int64) int {
	if b.points(tile) > maxTotals {
		return depth / 2
	}
	return depth
}

// along gives the points of a tile along each of the stage's Vars.
func (p *stagePlan) along(t tile) func(*ir.Var) int64 {
	return func(v *ir.Var) int64 { return t.size(p.axisOf(v)) }
}

// heldBy gives the block in which p holds u if it has the tile t, or nil.
func (m *model) heldBy(p *stagePlan, t tile, u *ir.Unit) *block {
	i := slices.IndexFunc(m.blocks[p.stage], func(b *block) bool { return b.unit == u })
	if i < 0 || t.mixed || m.blocks[p.stage][i].points(p.along(t)) > t.mostPoints() {
		return nil
	}
	b := m.blocks[p.stage][i]
	// A core would have to shuffle its totals to read them across the lanes.
	if !m.GPU && t.lanes > 1 && slices.ContainsFunc(b.sides, func(s blockSide) bool { return s.v == p.axes[t.vector].v && s.lo != s.hi }) {
		return nil
	}
	// A Sum that is written out, or whose loop the tile's points can share as it is, needs no block.
	update := u.Stages[len(u.Stages)-1]
	if m.inlinable[u] && (m.isWrittenOut(update) || m.depthOf(update) == 1 && b.points(p.along(onePoint)) == 1) {
		return nil
	}
	return b
}

// blocksOf lists those that p holds.
func (m *model) blocksOf(p *stagePlan) []*block {
	return slices.DeleteFunc(slices.Clone(m.blocks[p.stage]), func(b *block) bool { return !m.inlined[b.unit] || m.heldBy(p, p.tile, b.unit) == nil })
}

// holdsAll reports whether a tile has room for the blocks that cannot be inlined in any other way.
func (m *model) holdsAll(p *stagePlan, t tile) bool {
	return !slices.ContainsFunc(m.blocks[p.stage], func(b *block) bool {
		return m.inlined[b.unit] && !m.inlinable[b.unit] && m.heldBy(p, t, b.unit) == nil
	})
}

// depthOf is how many terms each step of a total's loop takes.
func (m *model) depthOf(update *ir.Stage) int64 {
	if first := m.rangesOf(update)[0]; first.extent%depth == 0 && (first.exact || !m.GPU) {
		return depth
	}
	return 1
}

// hold computes b for one tile at a time, in the loop at.
func (l looper) hold(b *block, at schedule.Var) {
	lanes := slices.IndexFunc(b.sides, func(s blockSide) bool { return l.tile.lanes > 1 && s.v == l.axes[l.tile.vector].v })
	for i, s := range b.unit.Stages {
		st, vars := l.s.Func(schedule.GraphStage{Stage: s}), loopsOf(s.Vars)
		if i == 0 {
			st.ComputeAt(schedule.GraphStage{Stage: l.stage}, at)
		}
		if !s.Update && lanes > 0 {
			st.ReorderStorage(slices.Concat(vars[lanes:lanes+1], vars[:lanes], vars[lanes+1:])...)
		}
		if s.Update && l.depthOf(s) > 1 {
			st.Unroll(schedule.Loop{Var: s.Ranges[0].Var}, b.steps(l.along(l.tile)))
		}
		for d, side := range b.sides {
			if n := int(side.extent(l.along(l.tile))); d == lanes {
				st.Vectorize(vars[d], n)
			} else if n > 1 {
				st.Unroll(vars[d], n)
			}
		}
	}
}
