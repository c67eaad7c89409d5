package auto

import (
	"slices"

	"github.com/lux/lux/ir"
)

// maxSteps is the most steps of an update that a GPU runs as dispatches of their own.
const maxSteps = 4096

// A group is a stage at the root, and the Funcs that are computed inside its loops. If the stage
// is pure they are line buffers, in strips; if it is an update, they are made anew for each of its steps.
type group struct {
	root    *stagePlan
	members []*stagePlan
	// cores is how many share the strips.
	cores float64
	// expectsStrips says that the root should keep its tile as short as line buffers like it.
	expectsStrips bool
	window
}

// A member is a stage's place in its group.
type member struct {
	group *group
	// inside is false for the root.
	inside bool
	// stepped marks, by dimension, those that the root's ranges fix.
	stepped []bool
	// swept is the Var that the first of them fixes, if that is sure.
	swept *ir.Var
	// scale is its rows for each of the root's. Across is the same for its axis column, which follows the root's columns.
	scale, across float64
	column        int
	window
}

func (p *stagePlan) hasMembers() bool { return p.group != nil && !p.inside && len(p.group.members) > 0 }

// isNested reports whether p is inside another stage's loops.
func (p *stagePlan) isNested() bool { return p.inside || p.host != nil }

func (p *stagePlan) isStepped(axis int) bool {
	return p.stepped != nil && p.stepped[p.stage.Writes[0].Position(p.axes[axis].v)]
}

// allowsRows reports whether a tile may have n rows.
func (p *stagePlan) allowsRows(n int64) bool {
	if !p.inside {
		return p.group == nil || !p.group.expectsStrips || n <= maxStepRows
	}
	return n == 1 || (p.stepped != nil || float64(n)/p.scale <= maxStepRows) && n&(n-1) == 0
}

// recomputed is how many times over each point is computed.
func (p *stagePlan) recomputed() float64 {
	switch {
	case !p.inside:
		return 1
	case p.stepped != nil:
		return 1.15
	}
	all := p.group.window
	if !slices.Contains(p.group.members, p) {
		all = all.with(p.window)
	}
	factor := 1.03 + p.halo/float64(p.group.rows(all))
	if width := p.group.width(all); width < p.group.root.axes[p.group.root.columns()].extent {
		factor *= 1 + (p.margin+minStripWidth/8)/float64(width)
	}
	return factor
}

// launches is how many times a GPU starts the stage.
func (p *stagePlan) launches() float64 {
	if p.inside {
		return p.group.root.rangePoints
	}
	return 1
}

// lead makes p the root of a group, if others could be computed in its loops.
func (m *model) lead(p *stagePlan) {
	steps := 1.0
	for _, r := range m.rangesOf(p.stage) {
		steps *= float64(r.most)
	}
	lines := !m.GPU && !p.stage.Update && len(p.stage.Writes) == 1 && p.stage.Writes[0].Func.Copies == nil
	if p.row < 0 || !lines && (p.rangePoints == 1 || steps > maxSteps || scatters(p.stage)) {
		return
	}
	p.member = member{group: &group{root: p, cores: m.class.processors, expectsStrips: m.hadStrips[p.stage]}, scale: 1, across: 1, column: p.columns()}
}

// join gives a plan for u inside the group of its hosts, or nil if it cannot be there.
func (m *model) join(u *ir.Unit, hosts []*stagePlan) *stagePlan {
	if !u.IsPure() {
		return nil
	}
	p, f := m.newPlan(u.Stages[0]), u.Funcs[0]
	p.inside = true
	for _, h := range hosts {
		r := h.reach(f)
		if h.group == nil || r == nil || p.group != nil && h.group != p.group || h.tile.vector == h.row {
			return nil
		}
		if h.group.root.stage.Update && !p.followSteps(r) || !h.group.root.stage.Update && !m.followRows(p, h, r) {
			return nil
		}
		if p.stepped != nil {
			p.followSweep(h, r)
		}
		p.group = h.group
	}
	if p.group == nil || p.stepped == nil && !m.suitsStrips(p) {
		return nil
	}
	if p.stepped != nil && !m.GPU {
		p.cutToPatch()
	}
	return p
}

// cutToPatch gives a member the width of its root's patches, which is small enough for the last vector of a row to matter.
func (p *stagePlan) cutToPatch() {
	root := p.group.root
	width := root.tilesAcross() * root.tile.size(root.tile.vector)
	if a := &p.axes[0]; a.extent > width && a.extent >= root.axes[0].extent {
		p.visits = float64(root.axes[0].extent) / float64(width)
		a.extent, a.exact = a.extent-root.axes[0].extent+width, false
	}
}

func (p *stagePlan) followSteps(r *reach) bool {
	stepped := r.stepped()
	if stepped == nil || p.group != nil && !slices.Equal(stepped, p.stepped) {
		return false
	}
	p.stepped, p.row = stepped, -1
	for i := range p.axes {
		if i > 0 && !p.isStepped(i) {
			p.row = i
		}
	}
	return p.row > 0 && !p.isStepped(0)
}

func (p *stagePlan) reach(f *ir.Func) *reach {
	if p.tally == nil {
		return nil
	}
	return p.find(f)
}
