package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// A sweep of a search window has at most maxSwept steps, and its members at most maxSweptNodes of code for all of those.
const maxSwept, maxSweptNodes = 12, 2000

// sweptWidth is that of a patch whose members, for a whole sweep, stay in the first cache.
const sweptWidth = 64

// sweptVar gives the Var of p that is its group's first range, or nil.
func (p *stagePlan) sweptVar() *ir.Var {
	if !p.inside {
		return p.stage.Ranges[0].Var
	}
	return p.swept
}

// followSweep finds p's own such Var, from how host reads it.
func (p *stagePlan) followSweep(host *stagePlan, r *reach) {
	id := variableID(slices.Index(variablesOf(host.stage), host.sweptVar()))
	var swept *ir.Var
	if d := slices.IndexFunc(r.dims, func(s sweep) bool { return s.first.id == id && s.lo == s.hi }); d >= 0 {
		swept = ir.BareVar(p.stage.Writes[0].Args[d])
	}
	if p.group != nil && swept != p.swept {
		swept = nil
	}
	p.swept = swept
}

// sweptSteps is the length of the first range of g's update, if a core takes all of it at once, and otherwise 0. The
// totals then stay in registers, and the members share what they read across a row of a search window.
func (m *model) sweptSteps(g *group) int {
	update := g.root.stage
	if m.GPU || len(update.Ranges) < 2 {
		return 0
	}
	first := m.rangesOf(update)[0]
	unsuited := func(p *stagePlan) bool {
		return p.swept == nil || p.tally == nil || p.nodes*float64(first.extent) > maxSweptNodes || int64(p.tile.points())*first.extent > schedule.MaxCopies
	}
	if !first.exact || first.extent > maxSwept || slices.ContainsFunc(g.members, unsuited) {
		return 0
	}
	return int(first.extent)
}

// narrowSweeps gives that width to the updates that have sweeps.
func (m *model) narrowSweeps() {
	for _, p := range m.plans {
		if p.hasMembers() && p.strip == 0 && m.sweptSteps(p.group) > 0 {
			p.strip = sweptWidth
		}
	}
}

// inSweeps puts the first range innermost in a patch, whose loops are xi and yi. The members slide down it.
func (l *looper) inSweeps(xi, yi schedule.Var) {
	rows, within := l.tile.size(l.row), schedule.NewLoop("within")
	for _, p := range l.group.members {
		rows = max(rows, p.tile.size(p.row))
		l.s.Func(p.definition()).StoreAt(l.definition(), l.ranges[1]).ComputeAt(l.definition(), yi)
	}
	l.st.Split(yi, yi, within, int(rows/l.tile.size(l.row)))
	l.st.Reorder(slices.Concat([]schedule.Var{l.ranges[0], xi, within, yi}, l.ranges[1:], l.order)...)
}

// unrollSweep gives a member's tile all the steps of a sweep.
func (l *looper) unrollSweep() {
	if l.swept == nil {
		return
	}
	if steps := l.sweptSteps(l.group); steps > 0 {
		l.st.Unroll(l.loops[l.axisOf(l.swept)], steps)
	}
}
