package auto

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
)

// place goes from the outputs to the inputs, and chooses for each unit what is quickest given
// the choices for its readers. Those in open may be stored or inlined; for the others, stored says which.
func (m *model) place(open, stored map[*ir.Unit]bool) {
	m.inlined, m.fused, m.plans = map[*ir.Unit]bool{}, map[*ir.Func]bool{}, nil
	for _, u := range m.g.Units {
		m.inlined[u] = !open[u] && !stored[u]
	}
	hosts, users := map[*ir.Unit][]*stagePlan{}, map[*ir.Unit]bool{}
	m.hosts, m.readByUser, m.planOf, m.total = hosts, users, map[*ir.Stage]*stagePlan{}, 0
	for _, u := range slices.Backward(m.g.Units) {
		var plans []*stagePlan
		switch {
		case m.inlined[u], open[u] && users[u] && m.inlinable[u]:
			m.inlined[u] = true
		case open[u] && (m.inlinable[u] || m.planOf[m.reads[u][0].stage] != nil):
			plans = m.storeOrInline(u, hosts[u])
		default:
			plans = m.store(u, hosts[u], m.movable[u] && !users[u])
		}
		m.adopt(plans)
		for _, s := range u.Stages {
			readers := slices.DeleteFunc(slices.Clone(plans), func(p *stagePlan) bool { return p.stage != s })
			user := len(readers) == 0
			if m.inlined[u] {
				readers, user = hosts[u], users[u]
			}
			for _, p := range m.g.Producers(s) {
				hosts[p], users[p] = union(hosts[p], readers), users[p] || user
			}
		}
	}
}

// isPartOfItsReader reports whether u is a Sum, or the like, that one stage reads once for each of its points.
func (m *model) isPartOfItsReader(u *ir.Unit) bool {
	calls := m.reads[u]
	if u.IsPure() || len(calls) == 0 || calls[0].stage.Update {
		return false
	}
	vars := calls[0].stage.Vars
	return !slices.ContainsFunc(calls, func(c read) bool {
		return c.stage != calls[0].stage || len(c.Args) != len(vars) || !slices.EqualFunc(c.Args, u.Stages[0].Vars, func(e *ir.Expr, v *ir.Var) bool { return e.Var == v })
	})
}

// A read is a call, and the stage that makes it.
type read struct {
	*ir.Expr
	stage *ir.Stage
}

func union(a, b []*stagePlan) []*stagePlan {
	for _, p := range b {
		if !slices.Contains(a, p) {
			a = append(a, p)
		}
	}
	return a
}

func (m *model) adopt(plans []*stagePlan) {
	for _, p := range plans {
		m.total += p.cost
		m.plans, m.planOf[p.stage], m.lastTiles[p.stage] = append(m.plans, p), p, p.tile
		for _, w := range p.stage.Writes {
			if p.isNested() {
				m.fused[w.Func] = true
			}
		}
		if u := m.g.Unit(p.stage.Writes[0].Func); p.host != nil && !slices.Contains(p.host.guests, u) {
			p.host.guests = append(p.host.guests, u)
		} else if p.inside {
			p.group.members, p.group.window = append(p.group.members, p), p.group.with(p.window)
			if root := p.group.root; p.stepped == nil {
				m.hadStrips[root.stage] = true
			} else if len(p.group.members) == 1 {
				root.priced = m.tune(root, math.Inf(1))
			}
		}
	}
}

// store plans u's open stages: at the root, or if movable and that is quicker, inside its hosts' loops.
func (m *model) store(u *ir.Unit, hosts []*stagePlan, movable bool) (plans []*stagePlan) {
	if movable {
		m.orderStorage(u, hosts, false)
	}
	for _, s := range u.Stages {
		if isOpen(m.s, u, s) && !m.s.Hosts(s.Source) {
			p := m.newPlan(s)
			m.lead(p)
			p.tile = m.firstTile(p, hosts)
			p.priced, plans = m.tune(p, math.Inf(1)), append(plans, p)
		}
	}
	place := m.pinned[u.Stages[0]].Place
	if !movable || len(plans) == 0 || place == Root {
		return plans
	}
	nested := m.nest(u, hosts, plans[0].tile)
	if nested == nil || costOf(nested)+m.burden(nested[0])-m.spared(u, hosts) >= costOf(plans) && place != Fused && !m.isHuge(u) {
		return plans
	}
	m.orderStorage(u, hosts, nested[0].host != nil)
	return nested
}

// nest gives plans for u as a member of its hosts' group, which starts from the tile t, or else as their guest.
func (m *model) nest(u *ir.Unit, hosts []*stagePlan, t tile) []*stagePlan {
	p := m.join(u, hosts)
	if p == nil {
		return m.visit(u, hosts)
	}
	if p.fits(t) && t.vector != p.row {
		p.tile = t
	}
	p.priced = m.tune(p, math.Inf(1))
	return []*stagePlan{p}
}

func costOf(plans []*stagePlan) (cost float64) {
	for _, p := range plans {
		cost += p.cost
	}
	return cost
}

// burden is what the first member of an update's group adds to the update, whose totals can then not stay in registers.
func (m *model) burden(p *stagePlan) float64 {
	if p.stepped == nil || len(p.group.members) > 0 {
		return 0
	}
	root := *p.group.root
	root.group = &group{root: &root, members: []*stagePlan{p}}
	return m.price(&root, root.tile, math.Inf(1)).cost - root.cost
}

// spared is the time that hosts take to fetch u from memory.
func (m *model) spared(u *ir.Unit, hosts []*stagePlan) (time float64) {
	for _, h := range hosts {
		for _, f := range u.Funcs {
			if r := h.reach(f); r != nil {
				time += m.fetching(r, math.Inf(1))
			}
		}
	}
	return time
}

// storeOrInline gives the plans of u, or else inlines it and gives its hosts the tiles that then suit them.
func (m *model) storeOrInline(u *ir.Unit, hosts []*stagePlan) []*stagePlan {
	var plans []*stagePlan
	storing := math.Inf(1)
	if !m.isReadSparsely(u, hosts) || !m.inlinable[u] {
		plans = m.store(u, hosts, true)
	}
	if len(plans) > 0 && !plans[0].isNested() && m.isHuge(u) && m.inlinable[u] {
		plans = nil
	}
	if plans != nil {
		storing = 0
		for _, p := range slices.Concat(plans, hosts) {
			storing += m.timeOf(p, p.tile, p.tally)
		}
		if plans[0].isNested() {
			storing += m.burden(plans[0]) - m.spared(u, hosts)
		}
	}
	if m.pinned[u.Stages[0]].Place == Inline {
		storing = math.Inf(1)
	}
	m.inlined[u] = true
	var tiles []priced
	inlining := m.forfeited(u)
	for _, h := range hosts {
		// Another tile seldom makes up for more than this.
		tiles = append(tiles, m.tune(h, 2*storing-inlining))
		inlining += tiles[len(tiles)-1].cost
	}
	m.weighed[u] = weighing{storing, inlining}
	if plans != nil && (storing < inlining || math.IsInf(inlining, 1)) {
		m.inlined[u] = false
		return plans
	}
	for i, h := range hosts {
		h.priced, m.lastTiles[h.stage] = tiles[i], tiles[i].tile
	}
	return nil
}

// forfeited is the time that a GPU takes to clear, load and store the totals that u, were it stored, could hold in registers.
func (m *model) forfeited(u *ir.Unit) (time float64) {
	for _, b := range m.blocks[u.Stages[0]] {
		if f := b.unit.Funcs[0]; m.GPU && !m.inlinable[b.unit] {
			time += m.cellsOf(f) * (2*m.class.word + m.class.reload) / m.class.processors
		}
	}
	return time
}

// maxStoredBytes leaves room below what a 32-bit index reaches.
const maxStoredBytes = 1 << 31

// isHuge reports whether u is too large to be stored at the root.
func (m *model) isHuge(u *ir.Unit) bool { return m.bytesAtOnce(u.Funcs[0]) >= maxStoredBytes }

func (m *model) isReadSparsely(u *ir.Unit, hosts []*stagePlan) bool {
	for _, f := range u.Funcs {
		for _, h := range hosts {
			if r := h.reach(f); r != nil && r.isSparse(m.layoutOf(f)) {
				return true
			}
		}
	}
	return false
}
