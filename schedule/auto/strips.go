package auto

import (
	"cmp"
	"math"

	"github.com/lux/lux/ir"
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
)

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

// leastRows is the height of a strip whose extent and threads only a run will know, if those allow it.
func (w window) leastRows() int64 { return int64(max(haloShare*w.halo, stripRows/2)) }

// step is how many of the root's rows each iteration down a strip takes: enough for a whole tile of every member.
func (g *group) step() int64 {
	rows := g.root.tile.size(g.root.row)
	for _, p := range g.members {
		need := int64(math.Ceil(float64(p.tile.size(p.row)) / p.scale))
		rows = min(rows*need/ir.GCD(rows, need), max(rows, maxStepRows))
	}
	return rows
}

// width is the columns of a strip whose line buffers fit in a core's cache, or 0 if it would be too narrow.
func (g *group) width(w window) int64 {
	whole := g.root.axes[g.root.columns()].extent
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
	abreast := math.Ceil(float64(root.axes[root.columns()].extent) / float64(g.width(w)))
	// A whole number for each core leaves none idle at the end.
	share := float64(root.axes[root.row].extent) * abreast / g.cores
	each := max(min(max(math.Ceil(share/stripRows), stripsPerCore), math.Floor(share/(haloShare*max(w.halo, 0.5)))), 1)
	down := math.Ceil(each * g.cores / abreast)
	return cmp.Or(root.strip, max(int64(math.Ceil(float64(root.axes[root.row].extent)/down)), 8))
}

// suitsStrips reports whether a line buffer fits with its group's others. A coarse Func stays out: it has
// little traffic to save, and each row of it that is computed twice takes many of its producers'.
func (m *model) suitsStrips(p *stagePlan) bool {
	coarse := p.scale < 0.5 && m.bytesOf(p.stage.Writes[0].Func) <= m.class.cacheBytes
	return p.group.width(p.group.with(p.window)) > 0 && (!coarse || m.pinned[p.stage].Place == Fused)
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
	dim, step := r.columns(host.tile)
	if dim < 0 || r.dims[dim].bent || host.tile.vector != host.column {
		return math.Inf(1)
	}
	columns := r.dims[dim]
	across := host.across * step / float64(host.tile.copies(host.column))
	if across <= 0 || p.across != 0 && p.across != across {
		return math.Inf(1)
	}
	p.column, p.across = p.axisOf(p.stage.Vars[dim]), across
	return (columns.extent() - 1) / across
}
