package lower

import (
	"maps"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

// maxPhases is the most that the start of a vector is rounded by, so that its lanes' quotients stay known.
const maxPhases = 8

// A sweep is the innermost loop of a pure stage on the host, which steps through a row of points by vectors.
//
// A vector that reaches past an edge of a picture must gather each of its loads lane by lane. So the vectors of
// a sweep shift inwards until they are clear of the edges, and the few points that they leave are computed singly.
type sweep struct {
	*lowering
	// axis is the one that is swept. If channels is not nil, each vector has all of that axis for each of its points, and fused is the two as one.
	axis, channels, fused *schedule.Dim
	// point and channel stand for the positions along those, and vector is the loop over lanes.
	point, channel, vector *ir.Var
	// points is how many a vector has, and each has depth lanes.
	points, depth int64
}

// sweepEdges gives the i'th of d's loops, or nil if it is no sweep or has no edges.
func (n *nester) sweepEdges(d *domain, i int, r *bounds.Regions) ir.Stmt {
	s := n.sweepOf(d, i)
	if s == nil {
		return nil
	}
	spans, _ := d.positions()
	row := spans[s.axis]
	s.point, s.channel = ir.NewLoopVar(d.stage.Name+"."+s.axis.Name, row), ir.NewLoopVar("channel", n.s.Interval(ir.Sized(ir.Coord(0), ir.Coord(s.depth))))
	body := n.s.Stmt(n.loops(d.pinned(s), i-1, r))
	for _, loop := range ir.All[*ir.For](body) {
		if loop.Kind == ir.Vectorized {
			s.vector = loop.Var
		}
	}
	in := n.newInterior([]*ir.Var{s.point}, func([]innerLoop) bool { return true })
	fast := n.s.Stmt(in.body(body, false))
	unit, inside := s.phases(fast), in.spans[0]
	if !in.found || !s.gathers(body, fast) || unit > maxPhases || s.points%unit != 0 {
		return nil
	}
	inside = n.s.Interval(ir.Interval{Min: inside.Min.CeilDiv(unit).MulK(unit), Max: inside.Max.AddK(1).DivK(unit).MulK(unit).AddK(-1)})
	roomy := n.s.Expr(ir.Coord(s.points).Le(inside.Extent()))
	if roomy.IsInt(0) {
		return nil
	}
	v := ir.NewLoopVar(s.point.Name, n.s.Interval(inside.Map(func(end *ir.Expr) *ir.Expr { return end.DivK(s.points) })))
	first := v.Expr().MulK(s.points/unit).Clamp(inside.Min.DivK(unit), inside.Max.AddK(1-s.points).DivK(unit)).MulK(unit)
	// A small body is worth partitioning again, to take the shifts out of its loop.
	vectors := &ir.For{Var: v, Body: s.asVector(first, fast)}
	return n.s.Stmt(ir.Seq(&ir.If{Cond: roomy, Then: vectors}, s.edges(row, inside, roomy, body)))
}

func (n *nester) sweepOf(d *domain, i int) *sweep {
	loops := d.nest.Loops[:i+1]
	if len(d.nest.Loops)-i <= n.shared[d.nest] {
		return nil
	}
	if d.onDevice || d.stage.Update || loops[i].Kind != ir.Serial || i == 0 || loops[i-1].Kind != ir.Vectorized || slices.ContainsFunc(loops, func(dim *schedule.Dim) bool {
		site := schedule.Site{Nest: d.nest, Loop: dim}
		return len(n.computed[site])+len(n.stored[site])+len(dim.Prefetches) > 0 || dim != loops[i] && dim != loops[i-1] && dim.Kind != ir.Unrolled
	}) {
		return nil
	}
	// The loop may be a stretch of those that count the vectors.
	part := loops[i]
	for _, step := range slices.Backward(d.nest.Steps) {
		switch {
		case step.Factor == 0:
		case step.Inner == part && step.Tail <= schedule.Guard:
			part = step.Whole
		case step.Outer == part && step.Inner == loops[i-1] && step.Factor > 1 && d.tail(step) == schedule.ShiftInwards:
			return d.sweepAlong(step.Whole, int64(step.Factor))
		}
	}
	return nil
}

func (d *domain) sweepAlong(axis *schedule.Dim, lanes int64) *sweep {
	for _, step := range d.nest.Steps {
		if step.Factor == 0 && step.Whole == axis {
			depth, fixed := d.constant(d.extent[step.Inner])
			if !fixed || depth < 1 || lanes%depth != 0 {
				return nil
			}
			return &sweep{lowering: d.lowering, axis: step.Outer, channels: step.Inner, fused: axis, points: lanes / depth, depth: depth}
		}
	}
	return &sweep{lowering: d.lowering, axis: axis, points: lanes, depth: 1}
}

// pinned is d at one point of a sweep.
func (d *domain) pinned(s *sweep) *domain {
	inner := *d
	inner.at, inner.swept = maps.Clone(d.at), map[*schedule.Dim]*ir.Expr{s.axis: s.point.Expr()}
	if s.channels != nil {
		inner.swept[s.channels], inner.swept[s.fused] = s.channel.Expr(), s.point.Expr().MulK(s.depth).Add(s.channel.Expr())
	}
	return &inner
}

// gathers reports whether some read of slow has a clamp or the like that fast has lost.
func (s *sweep) gathers(slow, fast ir.Stmt) bool {
	before := s.reads(slow)
	return slices.ContainsFunc(s.reads(fast), func(e *ir.Expr) bool { return !slices.Contains(before, e) })
}

// reads lists the calls that move along the sweep.
func (s *sweep) reads(body ir.Stmt) []*ir.Expr {
	moves := ir.Uses(s.point)
	return slices.DeleteFunc(ir.Find(ir.OpCall, ir.Exprs(body)...), func(e *ir.Expr) bool { return !moves(e) })
}

// phases is the least multiple of all that body divides the point by.
func (s *sweep) phases(body ir.Stmt) int64 {
	unit, moves := int64(1), ir.Uses(s.point)
	ir.Walk(func(e *ir.Expr) {
		if e.Type.IsIndex() && (e.Op == ir.OpDiv || e.Op == ir.OpMod) && moves(e) {
			if k, ok := e.Args[1].AsInt(); ok && k > 0 && unit <= maxPhases {
				unit *= k / ir.GCD(unit, k)
			}
		}
	}, ir.Exprs(body)...)
	return unit
}

// asVector is body for the vector that starts at first.
func (s *sweep) asVector(first *ir.Expr, body ir.Stmt) ir.Stmt {
	lane := s.vector.Expr()
	at := map[*ir.Expr]*ir.Expr{s.point.Expr(): first.Add(lane.DivK(s.depth)), s.channel.Expr(): lane.ModK(s.depth)}
	return s.s.Substituted(renameLets(body), at)
}

// edges computes all of a row that is not inside, or all of it unless that is roomy enough for a vector.
func (s *sweep) edges(row, inside ir.Interval, roomy *ir.Expr, body ir.Stmt) ir.Stmt {
	before, after := s.s.Expr(inside.Min.Sub(row.Min)), s.s.Expr(row.Max.Sub(inside.Max))
	most := s.mostSingles(body)
	wide := ir.Coord(most).Lt(before.Max(after)).And(ir.Coord(s.points).Le(row.Extent()))
	if most >= s.points {
		wide = ir.False
	}
	before, after = roomy.Select(before, row.Extent()), roomy.Select(after, ir.Coord(0))

	// One loop serves both edges, a step of so many points at a time, which saves a copy of the slow code.
	both := func(points int64) (*ir.Var, *ir.Expr) {
		steps := s.s.Expr(before.CeilDiv(points))
		v := ir.NewLoopVar(s.point.Name, s.s.Interval(ir.Sized(ir.Coord(0), steps.Add(after.CeilDiv(points)))))
		i := v.Expr()
		return v, i.Lt(steps).Select(row.Min.Add(i.MulK(points)), row.Max.AddK(1-points).Sub(i.Sub(steps).MulK(points)))
	}
	v, point := both(1)
	single := ir.Transform(s.substitute(renameLets(body), s.point, point), func(st ir.Stmt) ir.Stmt {
		if loop, ok := st.(*ir.For); ok && loop.Var == s.vector {
			return &ir.For{Var: s.channel, Kind: ir.Unrolled, Body: loop.Body}
		}
		return st
	})
	singly := &ir.For{Var: v, Partitioned: true, Body: single}
	if s.s.Proves(wide.Not()) {
		return singly
	}
	v, point = both(s.points)
	gathering := &ir.For{Var: v, Partitioned: true, Body: s.asVector(point.Clamp(row.Min, row.Max.AddK(1-s.points)), body)}
	return &ir.If{Cond: wide, Then: gathering, Else: singly}
}

// mostSingles is how many points cost as much singly as one vector that gathers.
func (s *sweep) mostSingles(body ir.Stmt) int64 {
	const perLane = 4 // operations to gather one
	reads := int64(len(s.reads(body)))
	return 1 + perLane*s.points*reads/(1+reads+int64(schedule.Cost(ir.Exprs(body)...)))
}
