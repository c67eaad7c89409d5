package auto

import (
	"cmp"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// minBandRows is also what every band is a multiple of, so that the usual workgroups fill it.
const minBandRows = 32

// A band is some rows of a GPU's stage, for which its large producers are computed and then
// forgotten. Each stage keeps its own dispatches, and memory no longer grows with the height.
type band struct {
	root  *stagePlan
	units []*ir.Unit
	// bytes is the size of the whole of those, and halo the most rows that one computes twice.
	bytes, halo float64
}

// findBands puts in its readers' band each Func that is too large for the device's caches.
func (m *model) findBands() {
	if !m.GPU {
		return
	}
	// crosswise marks those whose trials went down another dimension, and so say nothing of the band's rows.
	crosswise := map[*stagePlan]bool{}
	for _, u := range slices.Backward(m.g.Units) {
		f, p, hosts := u.Funcs[0], m.planOf[u.Stages[len(u.Stages)-1]], m.hosts[u]
		if p == nil || !m.inlinable[u] || m.readByUser[u] || len(hosts) == 0 || m.bytesOf(f) < 2*m.class.bandBytes || !p.takesBands() {
			continue
		}
		b, dim := cmp.Or(hosts[0].band, &band{root: hosts[0]}), m.rowsRead(hosts[0], f)
		if dim < 0 || slices.ContainsFunc(hosts, func(h *stagePlan) bool { return h != b.root && h.band != b || crosswise[h] || m.rowsRead(h, f) != dim }) {
			continue
		}
		rows := b.root.axes[b.root.row].extent
		if halo := m.layoutOf(f)[dim].extent - rows; 16*halo <= rows {
			b.root.band, p.band, crosswise[p] = b, b, p.stage.Writes[0].Position(p.axes[p.row].v) != dim
			b.units, b.bytes, b.halo = append(b.units, u), b.bytes+m.bytesOf(f), max(b.halo, float64(halo))
		}
	}
}

// bytesAtOnce is the size of f, or of a band of it if it will probably have those.
func (m *model) bytesAtOnce(f *ir.Func) float64 {
	u, size := m.g.Unit(f), m.bytesOf(f)
	if m.GPU && size > 2*m.class.bandBytes && m.inlinable[u] && !slices.ContainsFunc(m.hosts[u], func(h *stagePlan) bool { return m.rowsRead(h, f) < 0 }) {
		return 2 * m.class.bandBytes
	}
	return size
}

// rowsRead gives the dimension of f that host reads row for row, or -1.
func (m *model) rowsRead(host *stagePlan, f *ir.Func) int {
	if r := host.reach(f); r != nil && host.takesBands() {
		if dim := r.slide(m.layoutOf(f)); dim >= 0 && r.dims[dim].first.step[alongRows] == 1 {
			return dim
		}
	}
	return -1
}

// takesBands reports whether p has rows of its own, and nothing else in or around its loops.
func (p *stagePlan) takesBands() bool {
	return p.row > 0 && len(p.axes) == len(p.stage.Vars) && !p.inside && !p.hasMembers()
}

// cutBands splits the rows of a band's root, and gives the loop over bands.
func (l *looper) cutBands() schedule.Var {
	b, loop := l.band, schedule.NewLoop("band")
	rows := max(float64(l.axes[l.row].extent)*l.class.bandBytes/b.bytes, 8*b.halo)
	l.st.Split(l.loops[l.row], loop, l.loops[l.row], max((int(rows)/minBandRows+1)*minBandRows/int(l.tile.size(l.row)), 1))
	for _, u := range b.units {
		l.s.Func(schedule.GraphStage{Stage: u.Stages[0]}).ComputeAt(l.definition(), loop)
	}
	return loop
}
