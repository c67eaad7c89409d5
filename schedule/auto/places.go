package auto

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/schedule"
)

// A model predicts the time of the stages that a schedule leaves open, and so chooses for them.
type model struct {
	*planner
	class class
	env   *eval.Env
	// callers gives the Func whose buffer each input or output is in.
	callers map[*ir.Func]*ir.Func
	// inlined and fused hold the choices so far. Whatever is not chosen yet is read from memory.
	inlined map[*ir.Unit]bool
	fused   map[*ir.Func]bool
	plans   []*stagePlan
	// total is the predicted time of those.
	total  float64
	planOf map[*ir.Stage]*stagePlan
	// hosts lists the planned stages that read each unit, directly or through inlined ones.
	hosts map[*ir.Unit][]*stagePlan
	// readByUser marks those that a stage with loops of the user's reads, in the same way.
	readByUser map[*ir.Unit]bool
	// movable marks the units that may be stored or inlined, and weighed has the prices of both.
	movable map[*ir.Unit]bool
	weighed map[*ir.Unit]weighing
	// pinned has a Choice for every stage, which may hold only its name.
	pinned map[*ir.Stage]Choice
	// packing is the schedule that adds the wrappers in packed, each of which holds what a column of tiles reads.
	packed  []*schedule.Copy
	packing *schedule.Schedule

	reads    map[*ir.Unit][]read
	formulas map[*ir.Stage]*formula
	ranges   map[*ir.Stage][]axis
	layouts  map[*ir.Func][]side
	numbers  map[name]uint64
	// lastTiles holds the last that was adopted for each stage.
	lastTiles map[*ir.Stage]tile
	// These are lent to each trial.
	done         *table
	cells, stack []symbol
	// tooLarge says that the last trial was not stopped by its budget, so that a smaller tile might do.
	tooLarge bool
}

func (p *planner) newModel() *model {
	m := &model{
		planner: p, class: classOf(p.Machine), env: guess(p.g), callers: map[*ir.Func]*ir.Func{},
		formulas: map[*ir.Stage]*formula{}, ranges: map[*ir.Stage][]axis{}, layouts: map[*ir.Func][]side{},
		numbers: map[name]uint64{}, done: new(table), lastTiles: map[*ir.Stage]tile{},
		weighed: map[*ir.Unit]weighing{}, pinned: map[*ir.Stage]Choice{}, packing: schedule.New(),
	}
	for _, f := range slices.Concat(p.g.Inputs, p.g.Outputs) {
		m.callers[f], m.callers[f.Copies] = f, f
	}
	m.reads = map[*ir.Unit][]read{}
	for _, u := range p.g.Units {
		for _, s := range u.Stages {
			for _, call := range s.Reads() {
				if producer := p.g.Unit(call.Func); producer != u {
					m.reads[producer] = append(m.reads[producer], read{call, s})
				}
			}
		}
	}
	return m
}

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
		case m.inlined[u], open[u] && users[u]:
			m.inlined[u] = true
		case open[u]:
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
		if m.plans, m.planOf[p.stage], m.lastTiles[p.stage] = append(m.plans, p), p, p.tile; p.inside {
			m.fused[p.stage.Writes[0].Func] = true
			p.group.members, p.group.windowBytes = append(p.group.members, p), p.group.windowBytes+p.windowBytes
		}
	}
}

// store plans u's open stages: at the root, or if movable and that is quicker, inside its hosts' group.
func (m *model) store(u *ir.Unit, hosts []*stagePlan, movable bool) (plans []*stagePlan) {
	for _, s := range u.Stages {
		if isOpen(m.s, u, s) && !m.s.Hosts(s.Source) {
			p := m.newPlan(s)
			m.lead(p)
			p.tile = m.firstTile(p, hosts)
			p.priced, plans = m.tune(p, math.Inf(1)), append(plans, p)
		}
	}
	place := m.pinned[u.Stages[0]].Place
	if !movable || !u.IsPure() || len(plans) == 0 || place == Root {
		return plans
	}
	inside := m.join(u.Stages[0], hosts)
	if inside == nil {
		return plans
	}
	if inside.fits(plans[0].tile) && plans[0].tile.vector != inside.row {
		inside.tile = plans[0].tile
	}
	if inside.priced = m.tune(inside, math.Inf(1)); inside.cost-m.spared(u, hosts) < plans[0].cost || place == Fused {
		return []*stagePlan{inside}
	}
	return plans
}

// spared is the time that hosts take to fetch u from memory.
func (m *model) spared(u *ir.Unit, hosts []*stagePlan) float64 {
	size := m.bytesOf(u.Funcs[0])
	return float64(len(hosts)) * m.class.traffic(size, size)
}

// storeOrInline gives the plans of u, or else inlines it and gives its hosts the tiles that then suit them.
func (m *model) storeOrInline(u *ir.Unit, hosts []*stagePlan) []*stagePlan {
	var plans []*stagePlan
	storing := math.Inf(1)
	if m.canStore(u, hosts) {
		plans, storing = m.store(u, hosts, true), 0
		for _, p := range slices.Concat(plans, hosts) {
			storing += m.timeOf(p, p.tile, p.tally)
		}
		if len(plans) == 1 && plans[0].inside {
			storing -= m.spared(u, hosts)
		}
	}
	m.inlined[u] = true
	var tiles []priced
	inlining := 0.0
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

// maxStoredBytes leaves room below what a 32-bit index reaches.
const maxStoredBytes = 1 << 31

func (m *model) canStore(u *ir.Unit, hosts []*stagePlan) bool {
	for _, f := range u.Funcs {
		for _, h := range hosts {
			if r := h.reach(f); r != nil && r.isSparse(m.layoutOf(f)) {
				return false
			}
		}
	}
	return m.bytesOf(u.Funcs[0]) < maxStoredBytes
}
