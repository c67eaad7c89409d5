package lower

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

// A nester builds the loops of every stage that has any, each at its site.
type nester struct {
	*lowering
	computed, stored map[schedule.Site][]*ir.Unit
	// within lists the units that may be computed at or inside a site, consumers first.
	within map[schedule.Site][]*ir.Unit
	order  map[*ir.Unit]int
	folds  map[*ir.Func]fold
	// shared is how many of a nest's outermost loops other stages run in too.
	shared map[*schedule.Nest]int
}

// A fold says that a Func keeps only a window of one dimension.
type fold struct {
	dim    int
	window int64
}

func nest(l *lowering, _ ir.Stmt) ir.Stmt {
	n := &nester{
		lowering: l, computed: map[schedule.Site][]*ir.Unit{}, stored: map[schedule.Site][]*ir.Unit{},
		within: map[schedule.Site][]*ir.Unit{}, order: map[*ir.Unit]int{}, folds: map[*ir.Func]fold{}, shared: map[*schedule.Nest]int{},
	}
	var checks ir.Block
	for i, u := range l.Graph.Units {
		n.order[u] = i
		for _, s := range u.Stages {
			checks = append(checks, l.newDomain(s, l.regions.Stages[s], false).checkFusions())
		}
		if place := l.Schedule.Place(u); !place.Inline {
			n.computed[place.Compute] = append(n.computed[place.Compute], u)
			n.stored[place.Store] = append(n.stored[place.Store], u)
		}
	}
	var root schedule.Site
	return ir.Seq(checks, n.realize(root, l.regions, n.produceAll(root, l.regions)))
}

func (n *nester) unitsWithin(site schedule.Site, reader *ir.Stage) []*ir.Unit {
	if n.within[site] == nil {
		seen := map[*ir.Unit]bool{}
		for stages := []*ir.Stage{reader}; len(stages) > 0; stages = stages[1:] {
			for _, u := range n.Graph.Producers(stages[0]) {
				if place := n.Schedule.Place(u); !seen[u] && (place.Inline || n.Schedule.Encloses(site, place.Compute)) {
					seen[u], stages, n.within[site] = true, append(stages, u.Stages...), append(n.within[site], u)
				}
			}
		}
		slices.SortFunc(n.within[site], func(a, b *ir.Unit) int { return n.order[b] - n.order[a] })
	}
	return n.within[site]
}

// regionsAt finds what the rest of d's loops need of the units within site.
// Narrow, if not nil, may cut down a unit's region before its own needs are added.
func (n *nester) regionsAt(site schedule.Site, d *domain, outer *bounds.Regions, narrow func(*ir.Unit, *bounds.Regions)) *bounds.Regions {
	r := n.analysis.Regions(outer)
	r.Access(d.stage, d.variables())
	for _, u := range n.unitsWithin(site, d.stage) {
		if narrow != nil {
			narrow(u, r)
		}
		r.Unit(u)
	}
	return r
}

func (n *nester) produceAll(site schedule.Site, r *bounds.Regions) ir.Stmt {
	if sequence := n.Schedule.Sequence(site); sequence != nil {
		return n.produceInSequence(site, sequence, r)
	}
	var list []ir.Stmt
	for _, u := range n.computed[site] {
		list = append(list, n.produceUnit(u, r))
	}
	return ir.Seq(list...)
}

func (n *nester) produceUnit(u *ir.Unit, r *bounds.Regions) ir.Stmt {
	var list []ir.Stmt
	for _, s := range u.Stages {
		list = append(list, n.produce(s, r.Stages[s], r))
	}
	place := n.Schedule.Place(u)
	if !place.Async && !place.Memoize {
		return ir.Seq(list...)
	}
	return &ir.Produce{Funcs: u.Funcs, Fork: place.Async, Memoize: place.Memoize, Key: n.paramsOf(u), Body: ir.Seq(list...)}
}

// paramsOf lists the parameters on which u's values depend.
func (l *lowering) paramsOf(u *ir.Unit) (params []*ir.Var) {
	var exprs []*ir.Expr
	for _, s := range schedule.Upstream(l.Graph, u) {
		s.Map(func(e *ir.Expr) *ir.Expr {
			exprs = append(exprs, e)
			return e
		})
	}
	for _, e := range ir.Find(ir.OpVar, exprs...) {
		if e.Var.Role == ir.Param {
			params = append(params, e.Var)
		}
	}
	return params
}

// isSharedCopy reports whether f is an output whose source can be computed
// straight into its buffer.
func (l *lowering) isSharedCopy(f *ir.Func) bool {
	if f.Copies == nil {
		return false
	}
	// Intermediates can share a binding, which outputs cannot.
	crowded := l.Device != nil && len(l.Graph.Unit(f.Copies).Funcs) >= l.Device.MaxStorageBuffers
	return !crowded && slices.Equal(l.regions.Funcs[f], l.regions.Funcs[f.Copies])
}

func (n *nester) produce(s *ir.Stage, box ir.Box, r *bounds.Regions) ir.Stmt {
	switch {
	case s.Undefined, n.isSharedCopy(s.Writes[0].Func):
		return ir.Block{}
	case s.Routine != nil:
		return n.callOut(s, box)
	}
	loops := n.Schedule.Nest(s)
	inKernel := slices.ContainsFunc(n.Schedule.Path(schedule.Site{Nest: loops, Loop: loops.Loops[0]}),
		func(site schedule.Site) bool { return site.Loop.Kind == ir.GPUBlock })
	for _, w := range s.Writes {
		n.produced[w.Func] = r.Funcs[w.Func]
	}
	d := n.newDomain(s, box, inKernel && n.Device != nil)
	return n.loops(d, len(loops.Loops)-1, r)
}

// loops builds d's loops from the i'th inwards.
func (n *nester) loops(d *domain, i int, r *bounds.Regions) ir.Stmt {
	if i < 0 {
		return n.provide(d.stage, d.variables(), r)
	}
	if swept := n.sweepEdges(d, i, r); swept != nil {
		return swept
	}
	dim := d.nest.Loops[i]
	site := schedule.Site{Nest: d.nest, Loop: dim}
	v, cond := d.enter(dim)
	inner := func(r *bounds.Regions) ir.Stmt { return ir.Seq(n.prefetches(site, d, r), n.loops(d, i-1, r)) }
	if cond.IsInt(1) {
		if slid := n.slide(site, d, v, r, inner); slid != nil {
			return slid
		}
	}
	if len(n.computed[site])+len(n.stored[site]) > 0 {
		r = n.regionsAt(site, d, r, nil)
	}
	body := n.realize(site, r, ir.Seq(n.produceAll(site, r), inner(r)))
	loop := &ir.For{Var: v, Kind: dim.Kind, Ordered: dim.Ranged, Masked: d.nest.IsMasked(dim), Body: &ir.If{Cond: cond, Then: body}}
	if dim.Lanes {
		loop.Kind = ir.GPULane
	}
	return loop
}

// callOut has Go code compute a box of an extern stage.
func (n *nester) callOut(s *ir.Stage, box ir.Box) ir.Stmt {
	call := &ir.Evaluate{Routine: s.Routine}
	for _, w := range s.Writes {
		call.Views = append(call.Views, ir.View{Func: w.Func, Box: box, Write: true})
	}
	operands := s.Writes[0].Value.Args
	for _, needed := range n.regions.Sources(s) {
		call.Views, operands = append(call.Views, ir.View{Func: operands[0].Func, Box: needed}), operands[2:]
	}
	call.Scalars = operands
	return call
}
