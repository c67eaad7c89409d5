package auto

import (
	"cmp"
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

const (
	// maxWindowBytes is what a group's line buffers may take of a core's own cache.
	maxWindowBytes = 384 << 10
	// maxStripRows is the height of a strip, if there are enough for every core to get stripsPerCore.
	maxStripRows, stripsPerCore = 96, 4
	// maxStepRows bounds the rows that a strip advances by, so that its line buffers stay near the core.
	maxStepRows = 4
	// maxSteps is the most steps of an update that a GPU runs as dispatches of their own.
	maxSteps = 4096
)

// A group is a stage at the root, and the Funcs that are computed inside its loops. If the stage
// is pure they are line buffers, in strips; if it is an update, they are made anew for each of its steps.
type group struct {
	root    *stagePlan
	members []*stagePlan
	// windowBytes is the size of the line buffers.
	windowBytes float64
}

// A member is a stage's place in its group.
type member struct {
	group *group
	// inside is false for the root.
	inside bool
	// stepped marks, by dimension, those that the root's ranges fix.
	stepped []bool
	// scale is its rows for each of the root's, and halo how many more than that a strip needs.
	scale, halo float64
	windowBytes float64
}

func (p *stagePlan) hasMembers() bool { return p.group != nil && !p.inside && len(p.group.members) > 0 }

// isNested reports whether p is inside another stage's loops.
func (p *stagePlan) isNested() bool { return p.inside || p.host != nil }

func (p *stagePlan) isStepped(axis int) bool {
	return p.stepped != nil && p.stepped[p.stage.Writes[0].Position(p.axes[axis].v)]
}

// step is how many of the root's rows each iteration down a strip takes: enough for a whole tile of every member.
func (g *group) step() int64 {
	rows := g.root.tile.size(g.root.row)
	for _, p := range g.members {
		need := int64(math.Ceil(float64(p.tile.size(p.row)) / p.scale))
		rows = min(rows*need/simplify.GCD(rows, need), max(rows, maxStepRows))
	}
	return rows
}

// allowsRows reports whether a tile may have n rows.
func (p *stagePlan) allowsRows(n int64) bool {
	return n == 1 || !p.inside || p.stepped != nil || float64(n)/p.scale <= maxStepRows && n&(n-1) == 0
}

// recomputed is how many times over each point is computed.
func (p *stagePlan) recomputed() float64 {
	switch {
	case !p.inside:
		return 1
	case p.stepped != nil:
		return 1.2
	}
	return 1.03 + p.halo/(p.scale*float64(p.group.root.strip))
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
	if p.member = (member{group: &group{root: p}, scale: 1}); lines {
		p.strip = cmp.Or(p.strip, max(min(maxStripRows, p.axes[p.row].extent/(stripsPerCore*int64(m.class.processors))), 8))
	}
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
		p.group = h.group
	}
	if p.group == nil || p.group.windowBytes+p.windowBytes > maxWindowBytes {
		return nil
	}
	return p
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

// followRows makes p a line buffer for one more host.
func (m *model) followRows(p, host *stagePlan, r *reach) bool {
	layout := m.layoutOf(r.f)
	dim := r.slide(layout)
	if dim < 1 {
		return false
	}
	rows, step := r.dims[dim], float64(r.dims[dim].first.step[alongRows])
	row := p.axisOf(p.stage.Vars[dim])
	if row == 0 || p.group != nil && (p.row != row || p.scale != host.scale*step) {
		return false
	}
	window := float64(rows.hi - rows.lo + 1)
	if rows.first.movesAlong(alongTerms) {
		window += host.chain
	}
	p.row, p.scale = row, host.scale*step
	p.halo = max(p.halo, host.halo*step+max(window-step*float64(host.tile.size(host.row)), 0))
	p.windowBytes = max(p.windowBytes, window*m.bytesOf(r.f)/float64(layout[dim].extent))
	return true
}

func (p *stagePlan) reach(f *ir.Func) *reach {
	if p.tally == nil {
		return nil
	}
	return p.find(f)
}
