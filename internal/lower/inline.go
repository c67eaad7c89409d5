package lower

import (
	"cmp"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

// maxExpandedTerms is the largest reduction that is written out with no loop.
const maxExpandedTerms = 64

// An inliner builds the innermost statement of one stage.
type inliner struct {
	*lowering
	// regions are the innermost that hold all that the stage reads.
	regions *bounds.Regions
	clamped map[*ir.Stage]*ir.Stage
	calls   *ir.Rewriter
}

// provide is the statement that makes s's writes at one point.
func (l *lowering) provide(s *ir.Stage, at map[*ir.Var]ir.Interval, r *bounds.Regions) ir.Stmt {
	in := &inliner{lowering: l, regions: r, clamped: map[*ir.Stage]*ir.Stage{}}
	in.calls = ir.BottomUp(in.inline)
	bind := ir.Substitution()
	for v, point := range at {
		bind.Replace(v.Expr(), point.Min)
	}
	build, s := writes, in.clamp(s)
	if l.Schedule.Nest(s).Atomic {
		s, build = atomicWrites(s)
	}
	s = s.Map(func(e *ir.Expr) *ir.Expr { return in.expr(bind.Expr(e)) })
	return in.withReductions(s.Exprs(), func(r *ir.Rewriter) ir.Stmt { return build(s.Map(r.Expr)) })
}

// atomicWrites gives s with only the values that it combines its cells with, and
// the function that makes the writes of such a stage.
func atomicWrites(s *ir.Stage) (*ir.Stage, func(*ir.Stage) ir.Stmt) {
	operands, ops := *s, make([]ir.Op, len(s.Writes))
	operands.Writes = slices.Clone(s.Writes)
	for i, w := range s.Writes {
		ops[i], operands.Writes[i].Value, _ = schedule.Combination(w)
	}
	return &operands, func(s *ir.Stage) ir.Stmt {
		var body ir.Block
		for i, w := range s.Writes {
			body = append(body, &ir.Provide{Write: w, Atomic: ops[i]})
		}
		return &ir.If{Cond: cmp.Or(s.Where, ir.True), Then: body}
	}
}

// writes makes all a stage's reads before any of its writes.
func writes(s *ir.Stage) ir.Stmt {
	var lets []*ir.Let
	reads := ir.ReadsMemory()
	capture := func(e *ir.Expr) *ir.Expr {
		if len(s.Writes) == 1 || !reads(e) {
			return e
		}
		let := &ir.Let{Var: ir.NewVar(s.Name+".v", e.Type, ir.Local), Value: e}
		lets = append(lets, let)
		return let.Var.Expr()
	}
	var list []ir.Stmt
	for _, w := range s.Writes {
		if s.Where != nil {
			w.Value = s.Where.Select(w.Value, w.Cell())
		}
		list = append(list, &ir.Provide{Write: ir.Write{Func: w.Func, Args: ir.MapExprs(w.Args, capture), Value: capture(w.Value)}})
	}
	body := ir.Seq(list...)
	for _, let := range slices.Backward(lets) {
		let.Body, body = body, let
	}
	return body
}

// clamp limits the coordinates of s that come from floats to their regions.
func (in *inliner) clamp(s *ir.Stage) *ir.Stage {
	if in.clamped[s] != nil {
		return in.clamped[s]
	}
	r := ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		args := slices.Clone(r.Operands(e).Args)
		for d, a := range e.Args {
			if e.Op == ir.OpCall && in.analysis.FromFloats(a) {
				span := in.regions.Funcs[e.Func][d]
				args[d] = args[d].Clamp(span.Min, span.Max)
			}
		}
		return e.With(args...)
	})
	clamped := s.Map(r.Expr)
	for i, w := range s.Writes {
		clamped.Writes[i].Args = r.Expr(w.Cell()).Args
	}
	in.clamped[s] = clamped
	return clamped
}

// expr simplifies e, with the definitions of inlined Funcs in place of their calls.
func (in *inliner) expr(e *ir.Expr) *ir.Expr { return in.calls.Expr(in.s.Expr(e)) }

// inlined is the unit that a call reads, if that is computed where it is read.
func (in *inliner) inlined(call *ir.Expr) *ir.Unit {
	if u := in.Graph.Unit(call.Func); u != nil && in.Schedule.Place(u).Inline {
		return u
	}
	return nil
}

func (in *inliner) inline(e *ir.Expr) *ir.Expr {
	if simpler := in.s.Expr(e); simpler != e {
		return in.calls.Expr(simpler)
	}
	u := in.inlined(e)
	if u == nil {
		return e
	}
	value := in.at(u.Stages[0], e, nil, nil)
	if u.IsPure() {
		return value
	}
	points, ok := in.rangePoints(u.Stages[1].Ranges)
	if !ok {
		return e
	}
	for _, point := range points {
		value = in.at(u.Stages[1], e, value, point)
	}
	return value
}

// at is the value that s gives the cell, at a point of its ranges, if the cell held old.
func (in *inliner) at(s *ir.Stage, cell, old *ir.Expr, point []*ir.Expr) *ir.Expr {
	s = in.clamp(s)
	bind := ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		if e.Func == cell.Func {
			return old
		}
		return r.Operands(e)
	})
	for d, v := range s.Writes[0].Args {
		bind.Replace(v, cell.Args[d])
	}
	for i, r := range s.Ranges {
		bind.Replace(r.Var.Expr(), point[i])
	}
	return in.expr(bind.Expr(s.Writes[0].Value))
}

func rangeValue(r ir.Range, i *ir.Expr) *ir.Expr {
	if r.Reversed {
		return ir.Sized(r.Min, r.Extent).Max.Sub(i)
	}
	return r.Min.Add(i)
}

// rangePoints lists the points of ranges in order, if they are known and few.
func (in *inliner) rangePoints(ranges []ir.Range) ([][]*ir.Expr, bool) {
	points := [][]*ir.Expr{nil}
	for _, r := range ranges {
		n, ok := in.constant(r.Extent)
		if !ok || n*int64(len(points)) > maxExpandedTerms {
			return nil, false
		}
		var grown [][]*ir.Expr
		for i := range n {
			for _, p := range points {
				grown = append(grown, append(slices.Clone(p), rangeValue(r, ir.Coord(i))))
			}
		}
		points = grown
	}
	return points, true
}

// withReductions runs a loop for each reduction that exprs still call, and then
// the statement that use builds, given the rewriter that reads their results.
func (in *inliner) withReductions(exprs []*ir.Expr, use func(*ir.Rewriter) ir.Stmt) ir.Stmt {
	results := ir.Substitution()
	var list []ir.Stmt
	var sums []*ir.Func
	for _, call := range ir.Find(ir.OpCall, exprs...) {
		if u := in.inlined(call); u != nil {
			sum := ir.NewFunc(call.Func.Name, call.Type, 0, call.Func.Pos)
			list, sums = append(list, in.reduce(u, results.Operands(call), sum)), append(sums, sum)
			results.Replace(call, ir.Call(sum))
		}
	}
	body := ir.Seq(append(list, use(results))...)
	for _, sum := range sums {
		body = &ir.Realize{Func: sum, Memory: ir.Private, Body: body}
	}
	return body
}

// reduce computes one cell of u into the scalar sum.
func (in *inliner) reduce(u *ir.Unit, cell *ir.Expr, sum *ir.Func) ir.Stmt {
	update := u.Stages[1]
	var loops []*ir.Var
	var point []*ir.Expr
	for _, r := range update.Ranges {
		v := ir.NewLoopVar(sum.Name+"."+r.Var.Name, in.s.Interval(ir.Sized(ir.Coord(0), r.Extent)))
		loops, point = append(loops, v), append(point, rangeValue(r, v.Expr()))
	}
	value := in.at(update, cell, ir.Call(sum), point)
	set := func(value *ir.Expr) ir.Stmt { return &ir.Provide{Write: ir.Write{Func: sum, Value: value}} }
	body := in.withReductions([]*ir.Expr{value}, func(r *ir.Rewriter) ir.Stmt { return set(r.Expr(value)) })
	for _, v := range loops {
		body = &ir.For{Var: v, Ordered: true, Body: body}
	}
	return ir.Seq(set(in.at(u.Stages[0], cell, nil, nil)), body)
}
