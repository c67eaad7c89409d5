package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

const (
	// minMemoCost is the work for each point, in additions, that takes longer than to load it from a large buffer.
	minMemoCost = 20
	// maxMemoBytes bounds all that one version of a pipeline keeps between runs.
	maxMemoBytes = 128 << 20
)

// memoize keeps from run to run the costly Funcs that follow from parameters and shapes alone.
func (m *model) memoize(given *schedule.Schedule) {
	costs := m.fixedCosts()
	if len(costs) == 0 {
		return
	}
	largest, room := 0.0, float64(maxMemoBytes)
	for _, f := range m.g.Outputs {
		largest = max(largest, m.pointsOf(f))
	}
	for _, u := range given.Untouched(m.g) {
		f := u.Funcs[0]
		// One that only others of its kind read is kept with them, or else is part of a picture that parameters alone make.
		needed := slices.ContainsFunc(m.reads[u], func(r read) bool {
			_, fixed := costs[m.g.Unit(r.stage.Writes[0].Func)]
			return !fixed
		})
		if !needed || m.g.HasOutput(u) || costs[u] < minMemoCost || m.s.Mentions(u) || m.foldsAway(u) || m.pointsOf(f) > 2*largest || m.mostBytesOf(f) > room {
			continue
		}
		m.s.Func(schedule.GraphStage{Stage: u.Stages[0]}).ComputeRoot().Memoize()
		room, m.inlinable[u], m.reasons[u] = room-m.mostBytesOf(f), false, "and kept between runs, as it is costly and reads no input"
	}
}

// foldsAway reports whether u is a few values at known places, which inlining makes constants or leaves to the host.
func (m *model) foldsAway(u *ir.Unit) bool {
	axes := slices.Clone(m.rangesOf(u.Stages[len(u.Stages)-1]))
	for _, side := range m.layoutOf(u.Funcs[0]) {
		axes = append(axes, axis{side: side})
	}
	lookedUp := slices.ContainsFunc(m.reads[u], func(r read) bool { return slices.ContainsFunc(r.Args, ir.ReadsMemory()) })
	return !lookedUp && volume(axes) <= schedule.MaxWrittenTerms && !slices.ContainsFunc(axes, func(a axis) bool { return !a.exact })
}

// mostBytesOf bounds the size of f, whatever the parameters are.
func (m *model) mostBytesOf(f *ir.Func) float64 {
	bytes := float64(f.Type.Bytes())
	for _, side := range m.layoutOf(f) {
		bytes *= float64(side.most)
	}
	return bytes
}

func (m *model) pointsOf(f *ir.Func) float64 { return m.bytesOf(f) / float64(f.Type.Bytes()) }

// fixedCosts gives the work for each point of the units that read no input and have no effect, that of their producers included.
func (m *model) fixedCosts() map[*ir.Unit]float64 {
	costs := map[*ir.Unit]float64{}
	for _, u := range m.g.Units {
		cost, fixed := 0.0, true
		for _, s := range u.Stages {
			each := 0.0
			for _, call := range s.Reads() {
				earlier, ok := costs[m.g.Unit(call.Func)]
				each, fixed = each+earlier, fixed && (ok || call.Func.Table != nil || m.g.Unit(call.Func) == u)
			}
			if fixed = fixed && s.Routine == nil && !slices.ContainsFunc(s.Exprs(), ir.HasReport()); fixed {
				cost += (each + float64(schedule.Cost(s.Exprs()...))) * volume(m.rangesOf(s))
			}
		}
		if fixed {
			costs[u] = cost
		}
	}
	return costs
}
