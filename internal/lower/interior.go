package lower

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
)

// An interior is the part of some loops in which their body's clamps do nothing,
// and its guards and likely conditions hold.
type interior struct {
	*lowering
	loops []*ir.Var
	// spans narrows as the body is searched.
	spans  ir.Box
	varies func(*ir.Expr) bool
	// inner lists the loops inside, outermost first; a condition must hold for all their values.
	inner []innerLoop
	// worthIt says whether a condition that involves those inner loops justifies
	// a copy of the body.
	worthIt func(uses []innerLoop) bool
	// rewriter removes the clamps that are worth it, and thorough all that it can.
	rewriter, thorough *ir.Rewriter
	reads              func(*ir.Expr) bool
	// found says that the interior is narrower than the loops, and unclamped that it differs by more than guards.
	found, unclamped bool
}

type innerLoop struct {
	v    *ir.Var
	kind ir.LoopKind
	// inVector says that it is inside a vectorized loop.
	inVector bool
}

func (l *lowering) newInterior(loops []*ir.Var, worthIt func([]innerLoop) bool) *interior {
	in := &interior{lowering: l, loops: loops, varies: ir.Uses(loops...), worthIt: worthIt, reads: ir.ReadsMemory()}
	for _, v := range loops {
		in.spans = append(in.spans, l.s.Interval(v.Span()))
	}
	in.rewriter = ir.BottomUp(func(e *ir.Expr) *ir.Expr { return in.resolve(e, in.require) })
	in.thorough = ir.BottomUp(func(e *ir.Expr) *ir.Expr { return in.resolve(e, in.narrowTo) })
	return in
}

// body is s as it is in the interior.
func (in *interior) body(s ir.Stmt, inVector bool) ir.Stmt {
	switch s := in.rewriter.Own(s).(type) {
	case *ir.For:
		in.inner = append(in.inner, innerLoop{s.Var, s.Kind, inVector})
		return s.Over(s.Var, in.body(s.Body, inVector || s.Kind == ir.Vectorized))
	case *ir.If:
		if s.Else == nil {
			s.Cond = in.assume(s.Cond)
		}
		return ir.MapChildren(s, func(c ir.Stmt) ir.Stmt { return in.body(c, inVector) })
	default:
		return ir.MapChildren(s, func(c ir.Stmt) ir.Stmt { return in.body(c, inVector) })
	}
}

// resolve takes a minimum or maximum of a varying coordinate and a fixed one to
// be a clamp, in which the varying one wins.
func (in *interior) resolve(e *ir.Expr, require func(excess *ir.Expr) bool) *ir.Expr {
	e = in.s.Expr(e)
	if e.Op == ir.OpLikely {
		rest := in.assume(e.Args[0])
		if in.unclamped = in.unclamped || rest != e.Args[0]; !rest.IsInt(1) {
			return e.With(rest)
		}
		return in.s.Expr(ir.True)
	}
	if e.Type != ir.Index || e.Op != ir.OpMin && e.Op != ir.OpMax {
		return e
	}
	x, limit := e.Args[0], e.Args[1]
	if in.varies(limit) {
		x, limit = limit, x
	}
	excess := x.Sub(limit)
	if e.Op == ir.OpMax {
		excess = limit.Sub(x)
	}
	if in.varies(x) && !in.varies(limit) && require(excess) {
		in.unclamped = true
		return x
	}
	return e
}

// assume returns the part of a conjunction that the interior cannot make true.
func (in *interior) assume(cond *ir.Expr) *ir.Expr {
	switch {
	case cond.Op == ir.OpAnd:
		return in.s.Expr(in.assume(cond.Args[0]).And(in.assume(cond.Args[1])))
	case cond.Op == ir.OpLt && cond.Args[0].Type == ir.Index && in.varies(cond):
		if in.require(cond.Args[0].Sub(cond.Args[1]).AddK(1)) {
			return ir.True
		}
	}
	return cond
}

// require narrows the interior to where excess <= 0, if it can and that is worth it. A clamp
// within excess, such as that of a tail that shifts inwards, is then worth removing too.
func (in *interior) require(excess *ir.Expr) bool {
	excess = in.s.Expr(excess)
	return !in.reads(excess) && in.worthIt(in.innerLoopsOf(excess)) && in.narrowTo(in.thorough.Expr(excess))
}

func (in *interior) narrowTo(excess *ir.Expr) bool {
	excess = in.s.Expr(excess)
	var vars []*ir.Var
	for _, loop := range in.innerLoopsOf(excess) {
		vars = append(vars, loop.v)
	}
	worst := bounds.Over(in.s, vars...).Of(excess).Max
	for i, v := range in.loops {
		if worst != nil && in.narrow(&in.spans[i], v, worst) {
			in.found = true
			return true
		}
	}
	return false
}

// innerLoopsOf lists the inner loops that e, or their bounds, depend on.
func (in *interior) innerLoopsOf(e *ir.Expr) (uses []innerLoop) {
	used := ir.Find(ir.OpVar, e)
	for _, loop := range slices.Backward(in.inner) {
		if slices.Contains(used, loop.v.Expr()) {
			uses, used = append(uses, loop), append(used, ir.Find(ir.OpVar, loop.v.Min, loop.v.Max)...)
		}
	}
	slices.Reverse(uses)
	return uses
}

func (in *interior) narrow(span *ir.Interval, v *ir.Var, excess *ir.Expr) bool {
	step, rest, ok := in.s.Affine(excess, v)
	// A value that a let holds is not known before the loop.
	bound := ir.Contains(func(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Role == ir.Local && e.Var.Min == nil })
	if !ok || step == 0 || in.varies(rest) || bound(rest) {
		return false
	}
	narrowed := *span
	if step > 0 {
		narrowed.Max = span.Max.Min(rest.MulK(-1).DivK(step))
	} else {
		narrowed.Min = span.Min.Max(rest.CeilDiv(-step))
	}
	if in.s.Proves(narrowed.Max.Lt(narrowed.Min)) {
		return false
	}
	*span = in.s.Interval(narrowed)
	return true
}

// pieces cuts the i'th loop into what comes before the interior, the interior,
// and what comes after. Any may be empty, but together they are the whole loop.
func (in *interior) pieces(i int) (before, inside, after ir.Interval) {
	whole := in.loops[i].Span()
	lo := in.spans[i].Min.Min(whole.Max.AddK(1).Max(whole.Min))
	hi := in.spans[i].Max.Max(lo.AddK(-1))
	return in.s.Interval(ir.Interval{Min: whole.Min, Max: lo.AddK(-1)}),
		in.spans[i],
		in.s.Interval(ir.Interval{Min: hi.AddK(1), Max: whole.Max})
}
