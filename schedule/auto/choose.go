package auto

import (
	"maps"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// choose adds the places and the loops that the schedule leaves open, and gives it with its graph.
func (m *model) choose() (*ir.Graph, *schedule.Schedule, error) {
	if err := m.pin(); err != nil {
		return nil, nil, err
	}
	c := m.newChooser()
	open := m.openUnits(c)
	m.interleave()
	for _, f := range m.g.Outputs {
		m.outputPoints += m.cellsOf(f)
	}
	m.place(open, c.stored)
	for _, u := range m.g.Units {
		c.stored[u] = !m.inlined[u]
	}
	if m.GPU {
		c.fitLoops(func(u *ir.Unit) bool { return !c.stored[u] })
	}
	if m.StorageBuffers > 0 {
		c.fitBuffers(m.StorageBuffers)
	}
	// Now that all is known of what each stage inlines, its tile and its group can be settled.
	m.place(nil, c.stored)
	m.findBands()
	m.narrowSweeps()
	m.sharePatches()
	for _, plan := range m.plans {
		m.direct(plan)
	}
	for _, u := range m.g.Units {
		m.directStorage(u)
	}
	g, _, err := m.packing.Rewrite(m.g)
	return g, m.s, err
}

// openUnits notes which units the model may move, and marks those of them that it must weigh both stored and inlined.
func (m *model) openUnits(c *chooser) map[*ir.Unit]bool {
	open := maps.Clone(c.free)
	for _, u := range m.g.Units {
		m.movable[u] = c.free[u] || !m.inlinable[u] && m.isLoose(u)
		if b := m.blockOf(u); b != nil {
			m.blocks[b.reader], open[u] = append(m.blocks[b.reader], b), true
		}
		if c.free[u] && m.isPartOfItsReader(u) {
			open[u], m.reasons[u] = false, "as it is read once, at its own point"
		}
		if place := m.pinned[u.Stages[0]].Place; place != "" && m.movable[u] {
			// A block is held only if its reader turns out to have loops.
			open[u], m.reasons[u] = open[u] && place == Inline && !m.inlinable[u], "as tuning found"
			c.stored[u] = place != Inline || !m.inlinable[u]
		}
	}
	return open
}

// isLoose reports whether nothing ties u to the root.
func (m *model) isLoose(u *ir.Unit) bool {
	return !m.g.HasOutput(u) && !m.s.Mentions(u) &&
		!slices.ContainsFunc(u.Stages, func(s *ir.Stage) bool { return s.Routine != nil || m.s.Hosts(s.Source) })
}

// directStorage says where and how u is stored, unless its host has said so.
func (m *model) directStorage(u *ir.Unit) {
	first := schedule.GraphStage{Stage: u.Stages[0]}
	switch {
	case m.s.Nested(u), !m.inlinable[u]:
	case !m.inlined[u]:
		m.s.Func(first).ComputeRoot()
	case m.movable[u]:
		m.s.Func(first).Inline()
	}
	if f := u.Funcs[0]; m.densest[f] > 0 && !m.inlined[u] {
		var vars []*ir.Var
		for _, d := range m.storageOrder(f) {
			vars = append(vars, u.Stages[0].Vars[d])
		}
		m.s.Func(first).ReorderStorage(loopsOf(vars)...)
	}
}
