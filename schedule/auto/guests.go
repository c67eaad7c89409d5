package auto

import (
	"cmp"
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
)

const (
	// maxGuestBytes is what one visit may leave in the caches for its host, and nearBytes what stays in a core's own.
	maxGuestBytes, nearBytes = 4 << 20, 256 << 10
	// A visit that is this many times smaller than the whole is worth having, even past the caches.
	sliver = 64
	// slack is the work of one point that is too little to be worth a place of its own.
	slack = 32
)

// A guest is a stage that a core computes anew for each patch of its host: some rows, or
// some columns of a scan. Unlike a line buffer it may have updates.
type guest struct {
	host *stagePlan
	// visits is how many patches there are, and visitBytes what the stage writes in each.
	visits, visitBytes float64
}

// hostOf gives the one stage in whose patches all the readers are, or nil.
func hostOf(readers []*stagePlan) (host *stagePlan) {
	for _, p := range readers {
		if p.stepped != nil {
			p = p.group.root
		}
		if host != nil && p != host {
			return nil
		}
		host = p
	}
	return host
}

// visit gives plans for u's stages as guests of its readers, or nil if they cannot be that.
func (m *model) visit(u *ir.Unit, readers []*stagePlan) (plans []*stagePlan) {
	host := hostOf(readers)
	// A Sum is better inlined, as what it reads can then be in the host's group.
	if m.GPU || host == nil || m.inlinable[u] && !u.IsPure() || slices.ContainsFunc(u.Stages, func(s *ir.Stage) bool { return !m.isShallow(s) || len(s.Vars) == 0 }) {
		return nil
	}
	patch := m.patchOf(host)
	if patch == nil {
		return nil
	}
	regions, visits := m.regionsIn(host, patch, u), host.patches(patch)
	bytes := m.bytesIn(regions, u)
	if bytes > max(maxGuestBytes, m.bytesOf(u.Funcs[0])/sliver) {
		return nil
	}
	for _, s := range u.Stages {
		if s.Undefined {
			continue
		}
		p := m.newPlan(s)
		for i, v := range s.Vars {
			if a, part := &p.axes[p.axisOf(v)], m.estimate(regions.Stages[s][i]); part.extent < a.extent {
				a.min, a.extent, a.exact = 0, part.extent, false
			}
		}
		p.guest, p.tile = guest{host, visits, bytes}, m.firstTile(p, readers)
		p.priced, plans = m.tune(p, math.Inf(1)), append(plans, p)
	}
	return plans
}

// sharePatches moves each update that a core takes in patches into the same patches of its only reader, so
// that its totals stay in the cache. That waits until all is placed, as its members had to be chosen first.
func (m *model) sharePatches() {
	for _, u := range slices.Backward(m.g.Units) {
		update, host := m.planOf[u.Stages[len(u.Stages)-1]], hostOf(m.hosts[u])
		if m.GPU || update == nil || !m.movable[u] || m.readByUser[u] || m.pinned[u.Stages[0]].Place == Root || m.formOf(update) != inPatches ||
			host == nil || host.isNested() || host.stage.Update || len(host.guests) > 0 || m.formOf(host) != inRows || host.tile.vector == host.row {
			continue
		}
		patched := *host
		patched.patched, patched.strip = true, update.strip
		patch := m.patchOf(&patched)
		if patch == nil || m.bytesIn(m.regionsIn(host, patch, u), u)*host.patches(patch) > 1.25*m.bytesOf(u.Funcs[0])*float64(len(u.Funcs)) {
			continue
		}
		host.patched, host.strip, host.guests = true, update.strip, []*ir.Unit{u}
		for _, s := range u.Stages {
			if p := m.planOf[s]; p != nil {
				p.host, m.fused[s.Writes[0].Func] = host, true
			}
		}
	}
}

// patches counts those of the given size that p is computed in.
func (p *stagePlan) patches(size []int64) float64 {
	n := p.repeats()
	for i, a := range p.axes {
		n *= float64(a.extent) / float64(size[i])
	}
	return n
}

// regionsIn finds what one patch, in the middle of host, needs of u.
func (m *model) regionsIn(host *stagePlan, patch []int64, u *ir.Unit) *bounds.Regions {
	whole := m.regionsOf()
	vars := bounds.Domain(host.stage, whole.Stages[host.stage])
	for i, a := range host.axes {
		if span := vars[a.v]; patch[i] < m.estimate(span).extent {
			first := ir.NewLoopVar("patch", span)
			m.env.Set(first, uint64(a.min+a.extent/2/patch[i]*patch[i]))
			vars[a.v] = ir.Sized(first.Expr(), ir.Coord(patch[i]))
		}
	}
	r := m.analysis.Regions(whole)
	r.Access(host.stage, vars)
	for _, between := range slices.Backward(m.g.Units[slices.Index(m.g.Units, u):slices.Index(m.g.Units, m.g.Unit(host.stage.Writes[0].Func))]) {
		if p := m.planOf[between.Stages[0]]; between == u || m.inlined[between] || p != nil && p.stepped != nil && p.group.root == host {
			r.Unit(between)
		}
	}
	return r
}

// bytesIn is the size of u's regions. It is infinite if lowering would not know them to be about that small.
func (m *model) bytesIn(r *bounds.Regions, u *ir.Unit) (total float64) {
	for _, f := range u.Funcs {
		bytes := float64(f.Type.Bytes())
		for d, span := range r.Funcs[f] {
			if !span.Bounded() {
				return math.Inf(1)
			}
			part := m.estimate(span)
			if bytes *= float64(part.extent); part.extent < m.layoutOf(f)[d].extent && part.most > 4*part.extent+64 {
				return math.Inf(1)
			}
		}
		total += bytes
	}
	if slices.ContainsFunc(u.Stages, func(s *ir.Stage) bool { return r.Stages[s] == nil }) {
		return math.Inf(1)
	}
	return total
}

// isShallow reports whether s would lose little by inlining all that it can. Others are better
// off at the root, where they can lead a group.
func (m *model) isShallow(s *ir.Stage) bool {
	own, all := m.workOf(s)
	return all <= 2*own+slack
}

// workOf counts the operations of one point of s: its own, and those with all that could be inlined.
func (m *model) workOf(s *ir.Stage) (own, all float64) {
	if w, ok := m.works[s]; ok {
		return w[0], w[1]
	}
	for _, n := range m.formulaOf(s).nodes {
		if u := m.g.Unit(n.Func); m.inlinable[u] && !n.own {
			last := u.Stages[len(u.Stages)-1]
			_, each := m.workOf(last)
			all += each * volume(m.rangesOf(last))
		} else if len(n.args) > 0 && !n.Type.IsIndex() {
			own += n.weight
		}
	}
	m.works[s] = [2]float64{own, own + all}
	return own, own + all
}

// repeats is how many times p's loops run.
func (p *stagePlan) repeats() float64 { return cmp.Or(p.visits, 1) }
