package lower

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

// produceInSequence is produceAll for a site at which some stages share loops.
func (n *nester) produceInSequence(site schedule.Site, sequence [][]*schedule.Nest, r *bounds.Regions) ir.Stmt {
	stages, sharing := map[*schedule.Nest]*ir.Stage{}, map[*ir.Unit]bool{}
	unitOf := func(nest *schedule.Nest) *ir.Unit { return n.Graph.Unit(stages[nest].Writes[0].Func) }
	for _, u := range n.computed[site] {
		for _, s := range u.Stages {
			stages[n.Schedule.Nest(s)] = s
		}
	}
	for nest := range stages {
		if nest.With != nil {
			sharing[unitOf(nest)], sharing[unitOf(nest.With)] = true, true
		}
	}
	var list []ir.Stmt
	for _, group := range sequence {
		if u := unitOf(group[0]); sharing[u] {
			var parts []*ir.If
			shared := 0
			for _, nest := range group {
				shared = max(shared, nest.Shared)
			}
			for _, nest := range group {
				n.shared[nest] = shared
				parts = append(parts, &ir.If{Cond: ir.True, Then: n.produce(stages[nest], r.Stages[stages[nest]], r)})
			}
			list = append(list, n.together(parts, shared))
		} else if stages[group[0]] == u.Stages[0] {
			list = append(list, n.produceUnit(u, r))
		}
	}
	return ir.Seq(list...)
}

// together runs guarded loop nests with the given number of their outermost loops in
// common. Those cover all the parts' iterations, and the guards move inside them.
func (l *lowering) together(parts []*ir.If, shared int) ir.Stmt {
	if shared == 0 {
		var list ir.Block
		for _, part := range parts {
			list = append(list, part)
		}
		return list
	}
	var loops []*ir.For
	var conds []*ir.Expr
	for _, part := range parts {
		cond, body := unguarded(part)
		conds, loops = append(conds, cond), append(loops, body.(*ir.For))
	}
	common, span := *loops[0], loops[0].Var.Span()
	for _, loop := range loops {
		span = bounds.Union(span, loop.Var.Span())
		common.Kind, common.Ordered = max(common.Kind, loop.Kind), common.Ordered || loop.Ordered
	}
	v := ir.NewLoopVar(common.Var.Name, l.s.Interval(span))
	var inner []*ir.If
	for i, loop := range loops {
		within := loop.Var.Min.Le(v.Expr()).And(v.Expr().Le(loop.Var.Max))
		inner = append(inner, &ir.If{Cond: conds[i].And(within), Then: ir.Substitute(loop.Var, v.Expr()).Stmt(loop.Body)})
	}
	return common.Over(v, l.together(inner, shared-1))
}

// unguarded takes the guards off a statement, and gives the condition for passing them.
func unguarded(s ir.Stmt) (cond *ir.Expr, body ir.Stmt) {
	cond = ir.True
	for {
		guard, ok := s.(*ir.If)
		if !ok || guard.Else != nil {
			return cond, s
		}
		cond, s = cond.And(guard.Cond), guard.Then
	}
}
