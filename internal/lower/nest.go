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
	folds  map[*ir.Func]fold
}

// A fold says that a Func keeps only a window of one dimension.
type fold struct {
	dim    int
	window int64
}

func nest(l *lowering, _ ir.Stmt) ir.Stmt {
	n := &nester{
		lowering: l, computed: map[schedule.Site][]*ir.Unit{}, stored: map[schedule.Site][]*ir.Unit{},
		within: map[schedule.Site][]*ir.Unit{}, folds: map[*ir.Func]fold{},
	}
	var checks ir.Block
	for _, u := range l.Graph.Units {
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

func (n *nester) unitsWithin(site schedule.Site) []*ir.Unit {
	if n.within[site] == nil {
		for _, u := range slices.Backward(n.Graph.Units) {
			if place := n.Schedule.Place(u); place.Inline || n.Schedule.Encloses(site, place.Compute) {
				n.within[site] = append(n.within[site], u)
			}
		}
	}
	return n.within[site]
}

// regionsAt finds what the rest of d's loops need of the units within site.
// Narrow, if not nil, may cut down a unit's region before its own needs are added.
func (n *nester) regionsAt(site schedule.Site, d *domain, outer *bounds.Regions, narrow func(*ir.Unit, *bounds.Regions)) *bounds.Regions {
	r := n.analysis.Regions(outer)
	r.Access(d.stage, d.variables())
	for _, u := range n.unitsWithin(site) {
		if narrow != nil {
			narrow(u, r)
		}
		r.Unit(u)
	}
	return r
}

func (n *nester) produceAll(site schedule.Site, r *bounds.Regions) ir.Stmt {
	var list []ir.Stmt
	for _, u := range n.computed[site] {
		if !n.isSharedCopy(u.Funcs[0]) {
			list = append(list, n.produceUnit(u, r))
		}
	}
	return ir.Seq(list...)
}

func (n *nester) produceUnit(u *ir.Unit, r *bounds.Regions) ir.Stmt {
	var list []ir.Stmt
	for _, s := range u.Stages {
		list = append(list, n.produce(s, r.Stages[s], r))
	}
	return ir.Seq(list...)
}

// isSharedCopy reports whether f is an output whose source can be computed
// straight into its buffer.
func (l *lowering) isSharedCopy(f *ir.Func) bool {
	return f.Copies != nil && slices.Equal(l.regions.Funcs[f], l.regions.Funcs[f.Copies])
}

func (n *nester) produce(s *ir.Stage, box ir.Box, r *bounds.Regions) ir.Stmt {
	loops := n.Schedule.Nest(s)
	inKernel := slices.ContainsFunc(n.Schedule.Path(schedule.Site{Nest: loops, Loop: loops.Loops[0]}),
		func(site schedule.Site) bool { return site.Loop.Kind == ir.GPUBlock })
	d := n.newDomain(s, box, inKernel && n.Device != nil)
	return n.loops(d, len(loops.Loops)-1, r)
}

// loops builds d's loops from the i'th inwards.
func (n *nester) loops(d *domain, i int, r *bounds.Regions) ir.Stmt {
	if i < 0 {
		return n.provide(d.stage, d.variables(), r)
	}
	dim := d.nest.Loops[i]
	site := schedule.Site{Nest: d.nest, Loop: dim}
	v, cond := d.enter(dim)
	inner := func(r *bounds.Regions) ir.Stmt { return n.loops(d, i-1, r) }
	if cond.IsInt(1) {
		if slid := n.slide(site, d, v, r, inner); slid != nil {
			return slid
		}
	}
	if len(n.computed[site])+len(n.stored[site]) > 0 {
		r = n.regionsAt(site, d, r, nil)
	}
	body := n.realize(site, r, ir.Seq(n.produceAll(site, r), inner(r)))
	return &ir.For{Var: v, Kind: dim.Kind, Ordered: dim.Ranged, Body: &ir.If{Cond: cond, Then: body}}
}

// realize wraps body in the storage of the units that are stored at site.
func (n *nester) realize(site schedule.Site, r *bounds.Regions, body ir.Stmt) ir.Stmt {
	for _, u := range slices.Backward(n.stored[site]) {
		for _, f := range u.Funcs {
			if !n.usesCallersBuffer(f) {
				body = n.storage(f, r.Funcs[f], site.IsRoot(), body)
			}
		}
	}
	return body
}

func (l *lowering) usesCallersBuffer(f *ir.Func) bool {
	return slices.ContainsFunc(l.Graph.Outputs, func(out *ir.Func) bool { return out == f || out.Copies == f && l.isSharedCopy(out) })
}

// smallExtent is the largest constant that is taken for a bound on an extent,
// rather than for the limit of a type.
const smallExtent = 1 << 16

func (n *nester) storage(f *ir.Func, box ir.Box, root bool, body ir.Stmt) ir.Stmt {
	s := &ir.Realize{Func: f, Box: slices.Clone(box), Folded: make([]bool, len(box)), Memory: ir.Scratch, Body: body}
	if root {
		s.Memory = ir.Heap
	}
	for d, span := range box {
		// No tail is computed past a region, so the whole pipeline's is always enough.
		whole := n.regions.Funcs[f][d]
		extent := n.s.Expr(whole.Extent().Max(ir.Coord(0)))
		if most := n.s.Range(span.Extent()).Max; !root && most < min(smallExtent, n.s.Range(extent).Max) {
			extent = ir.Coord(max(most, 1))
		} else if n.s.Range(span.Min.Sub(whole.Min)).Min < 0 {
			// While a sliding loop warms up, its box starts before anything that is computed.
			s.Box[d].Min = n.s.Expr(span.Min.Max(whole.Min))
		}
		if w, ok := n.folds[f]; ok && w.dim == d && w.window < n.s.Range(extent).Max {
			extent, s.Folded[d] = ir.Coord(w.window), true
		}
		s.Extents = append(s.Extents, extent)
	}
	return s
}
