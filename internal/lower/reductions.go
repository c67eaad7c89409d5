package lower

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// isShort reports whether an inlined reduction's update is written out.
func (in *inliner) isShort(update *ir.Stage) bool {
	n := int64(1)
	for _, r := range update.Ranges {
		extent, ok := in.constant(r.Extent)
		if n *= max(extent, 0); !ok || n > schedule.MaxWrittenTerms {
			return false
		}
	}
	return n*in.expansion(update) <= schedule.MaxNestedTerms
}

// expansion is the most terms that one of the calls in s is written out as.
func (in *inliner) expansion(s *ir.Stage) int64 {
	most := int64(1)
	for _, call := range s.Reads() {
		u := in.inlined(call)
		if u == nil || s.Sets(call.Func) {
			continue
		}
		if last := u.Stages[len(u.Stages)-1]; in.expansions[call.Func] == 0 {
			n := in.expansion(last)
			if !u.IsPure() && in.isShort(last) {
				n *= int64(len(in.rangePoints(last.Ranges)))
			}
			in.expansions[call.Func] = max(n, 1)
		}
		most = max(most, in.expansions[call.Func])
	}
	return most
}

// rangePoints lists, in order, the points of ranges whose extents are constant.
func (in *inliner) rangePoints(ranges []ir.Range) [][]*ir.Expr {
	points := [][]*ir.Expr{nil}
	for _, r := range ranges {
		var grown [][]*ir.Expr
		for i, n := int64(0), in.s.Range(r.Extent).Max; i < n && len(points) > 0; i++ {
			for _, p := range points {
				grown = append(grown, append(slices.Clone(p), r.At(ir.Coord(i))))
			}
		}
		points = grown
	}
	return points
}

// withReductions runs a loop for each reduction that exprs still call, and then
// the statement that use builds, given the rewriter that reads their results.
func (in *inliner) withReductions(exprs []*ir.Expr, use func(*ir.Rewriter) ir.Stmt) ir.Stmt {
	results, done := ir.Substitution(), map[*ir.Expr]bool{}
	var list []ir.Stmt
	var scalars []*ir.Func
	for _, call := range ir.Find(ir.OpCall, exprs...) {
		u := in.inlined(call)
		if u == nil || done[call] {
			continue
		}
		args, held := results.Operands(call).Args, cells{}
		for _, f := range u.Funcs {
			scalar, sibling := ir.NewFunc(f.Name, f.Type, 0, f.Pos), in.s.Expr(ir.Call(f, call.Args...))
			scalars, held[f], done[sibling] = append(scalars, scalar), ir.Call(scalar), true
			results.Replace(sibling, held[f])
		}
		results.Replace(call, held[call.Func])
		list = append(list, in.reduce(u, args, held))
	}
	body := ir.Seq(append(list, use(results))...)
	for _, scalar := range scalars {
		body = &ir.Realize{Func: scalar, Memory: ir.Private, Body: body}
	}
	return body
}

// reduce computes u's cells at args into the scalars that held reads.
func (in *inliner) reduce(u *ir.Unit, args []*ir.Expr, held cells) ir.Stmt {
	set := func(values cells) ir.Stmt {
		s := &ir.Stage{Name: u.Name()}
		for _, f := range u.Funcs {
			s.Writes = append(s.Writes, ir.Write{Func: held[f].Func, Value: values[f]})
		}
		return in.withReductions(s.Exprs(), func(r *ir.Rewriter) ir.Stmt { return writes(s.Map(r.Expr)) })
	}
	update := u.Stages[len(u.Stages)-1]
	var loops []*ir.Var
	var point []*ir.Expr
	for _, r := range update.Ranges {
		v := ir.NewLoopVar(u.Name()+"."+r.Var.Name, in.s.Interval(ir.Sized(ir.Coord(0), r.Extent)))
		loops, point = append(loops, v), append(point, r.At(v.Expr()))
	}
	body := set(in.at(update, args, held, point))
	for _, v := range loops {
		body = &ir.For{Var: v, Ordered: true, Body: body}
	}
	return ir.Seq(set(in.initial(u, args)), body)
}
