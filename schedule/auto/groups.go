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
	// Strips have at most stripRows, and every core gets stripsPerCore, unless they would then have
	// fewer than haloShare rows for each that they compute twice.
	stripRows, stripsPerCore, haloShare = 96, 4, 20
	// minStripWidth is the narrowest that strips are cut to make their line buffers fit.
	minStripWidth = 128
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
	// cores is how many share the strips.
	cores float64
	window
}

// A window is what line buffers need, for each of them or for all of a group's.
type window struct {
	// bytes is their size if strips have the whole width.
	bytes float64
	// halo and margin are how many more of the root's rows and columns a strip needs than it has. Margin is infinite if it needs all.
	halo, margin float64
}

func (w window) with(o window) window {
	return window{w.bytes + o.bytes, max(w.halo, o.halo), max(w.margin, o.margin)}
}

// A member is a stage's place in its group.
type member struct {
	group *group
	// inside is false for the root.
	inside bool
	// stepped marks, by dimension, those that the root's ranges fix.
	stepped []bool
	// scale is its rows for each of the root's. Across is the same for its axis column, which follows the root's first.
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
	return n == 1 || !p.inside || (p.stepped != nil || float64(n)/p.scale <= maxStepRows) && n&(n-1) == 0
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
	if width := p.group.width(all); width < p.group.root.axes[0].extent {
		factor *= 1 + (p.margin+minStripWidth/8)/float64(width)
	}
	return factor
}

// width is the columns of a strip whose line buffers fit in a core's cache, or 0 if it would be too narrow.
func (g *group) width(w window) int64 {
	whole := g.root.axes[0].extent
	if w.bytes <= maxWindowBytes {
		return whole
	}
	width := float64(whole) / math.Ceil(w.bytes/maxWindowBytes)
	if width < max(minStripWidth, 8*w.margin) {
		return 0
	}
	return int64(math.Ceil(width/maxLanes)) * maxLanes
}

// rows is the height of a strip.
func (g *group) rows(w window) int64 {
	root := g.root
	abreast := math.Ceil(float64(root.axes[0].extent) / float64(g.width(w)))
	// A whole number for each core leaves none idle at the end.
	share := float64(root.axes[root.row].extent) * abreast / g.cores
	each := max(min(max(math.Ceil(share/stripRows), stripsPerCore), math.Floor(share/(haloShare*max(w.halo, 0.5)))), 1)
	down := math.Ceil(each * g.cores / abreast)
	return cmp.Or(root.strip, max(int64(math.Ceil(float64(root.axes[root.row].extent)/down)), 8))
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
	p.member = member{group: &group{root: p, cores: m.class.processors}, scale: 1, across: 1}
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
	if p.group == nil || p.stepped == nil && p.group.width(p.group.with(p.window)) == 0 {
		return nil
	}
	// A coarse Func has little traffic to save, and each row of it that is computed twice takes many of its producers'.
	if p.stepped == nil && p.scale < 0.5 && m.bytesOf(f) <= m.class.cacheBytes && m.pinned[p.stage].Place != Fused {
		return nil
	}
	if root := p.group.root; p.stepped != nil && !m.GPU {
		// A patch is narrow enough for the last vector of its rows to matter.
		width := root.tilesAcross() * root.tile.size(root.tile.vector)
		if a := &p.axes[0]; a.extent > width && a.extent >= root.axes[0].extent {
			p.visits = float64(root.axes[0].extent) / float64(width)
			a.extent, a.exact = a.extent-root.axes[0].extent+width, false
		}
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
	p.row, p.scale = row, host.scale*step
	p.halo = max(p.halo, host.halo+max(rows.extent()-step*float64(host.tile.size(host.row)), 0)/p.scale)
	p.bytes = max(p.bytes, rows.extent()*m.bytesOf(r.f)/float64(layout[dim].extent))
	p.margin = max(p.margin, host.margin+p.followColumns(host, r))
	return true
}

// followColumns gives what a line buffer adds to its host's margin.
func (p *stagePlan) followColumns(host *stagePlan, r *reach) float64 {
	dim := r.onlyAlong(alongLanes)
	if dim < 0 || host.tile.vector != host.column || host.tile.mixed {
		return math.Inf(1)
	}
	columns := r.dims[dim]
	across := host.across * float64(columns.first.step[alongLanes]) / float64(host.tile.copies(host.column))
	if across <= 0 || p.across != 0 && p.across != across {
		return math.Inf(1)
	}
	p.column, p.across = p.axisOf(p.stage.Vars[dim]), across
	return (columns.extent() - 1) / across
}

func (p *stagePlan) reach(f *ir.Func) *reach {
	if p.tally == nil {
		return nil
	}
	return p.find(f)
}
