package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// A histogram is spread over cores if it has few enough bins for each to copy, and enough points.
const maxCoreBins, minCorePoints = 1 << 14, 1 << 16

// isScatter reports whether a stage that has only ranges, such as a histogram, is better made atomic.
func (p *planner) isScatter(s *ir.Stage) bool {
	if len(s.Ranges) == 0 || !scatters(s) || schedule.CheckAtomic(s) != nil || s.Ranges[len(s.Ranges)-1].Independent {
		return false
	}
	return p.GPU || p.terms(s) >= minCorePoints && p.size(p.regionsOf().Funcs[s.Writes[0].Func]) <= maxCoreBins
}

// A looper writes the directives of one plan.
type looper struct {
	*model
	*stagePlan
	st *schedule.Stage
	// loops name the axes, and ranges the loops that have an order.
	loops, ranges []schedule.Var
	// order is loops as they are nested, and innermost is the loop whose iterations are tiles.
	order     []schedule.Var
	innermost schedule.Var
}

// direct adds the directives of p to the schedule.
func (m *model) direct(p *stagePlan) {
	l := &looper{model: m, stagePlan: p, st: m.s.Func(p.definition())}
	for _, v := range variablesOf(p.stage) {
		if p.axisOf(v) < 0 {
			l.ranges = append(l.ranges, schedule.Loop{Var: v})
		}
	}
	for _, a := range p.axes {
		l.loops = append(l.loops, schedule.Loop{Var: a.v})
	}
	if p.atomic {
		l.st.Atomic()
	}
	l.shape()
	switch {
	case len(l.loops) == 0 && m.GPU:
		l.st.GPUSingleThread()
	case len(l.loops) == 0:
	case m.GPU:
		l.onGPU()
	default:
		patches := l.onCores()
		for _, u := range p.guests {
			m.s.Func(schedule.GraphStage{Stage: u.Stages[0]}).ComputeAt(p.definition(), patches)
		}
	}
	for _, b := range m.blocksOf(p) {
		l.hold(b, l.innermost)
	}
}

func (p *stagePlan) definition() schedule.GraphStage { return schedule.GraphStage{Stage: p.stage} }

// shape orders the loops, and gives them the tile.
func (l *looper) shape() {
	order := slices.Clone(l.loops)
	if !l.GPU && len(order) > 2 && l.row > 1 && l.count(0) <= 2 {
		order[0], order[1] = order[1], order[0] // a loop of a step or two is cheaper outside
	}
	if l.tile.mixed {
		channels, pixels := l.loops[l.channels], l.loops[l.tile.vector]
		l.st.Reorder(append([]schedule.Var{channels, pixels}, without(order, channels, pixels)...)...).Fuse(channels, pixels, pixels)
		order = without(order, channels)
	}
	l.reorder(order)
	for i, v := range l.loops {
		if copies := l.tile.copies(i); copies > 1 && slices.Contains(order, v) {
			l.st.Unroll(v, copies)
		}
	}
	if l.tile.lanes > 1 {
		l.st.Vectorize(l.loops[l.tile.vector], l.width(l.tile))
	}
	l.unrollSweep()
	switch {
	case l.prefixes && l.tile == onePoint:
	case l.walksRows() && l.GPU:
		l.st.Unroll(l.ranges[0], 2*depth)
	case l.walksRows(), l.isPlainTotal():
		l.st.Unroll(l.ranges[0], depth)
	}
}

// isPlainTotal reports whether a core keeps the stage's cells in registers, through a loop that is a whole number of steps of depth.
func (l *looper) isPlainTotal() bool {
	if l.GPU || len(l.ranges) == 0 || l.hasMembers() || !isSumLike(l.g.Unit(l.stage.Writes[0].Func)) || l.tally == nil {
		return false
	}
	return l.rangesOf(l.stage)[0].exact && l.depthOf(l.stage) == depth && depth*l.nodes <= l.class.freeCode
}

func without(loops []schedule.Var, some ...schedule.Var) []schedule.Var {
	return slices.DeleteFunc(slices.Clone(loops), func(v schedule.Var) bool { return slices.Contains(some, v) })
}

func (l *looper) reorder(order []schedule.Var) {
	if l.order = order; len(order) > 0 {
		l.st.Reorder(order...)
		l.innermost = order[0]
	}
}
