package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

// maskTails vectorizes, under a mask, the loops that vectorize left to run lane by lane, if they ask for that.
func maskTails(l *lowering, launch *ir.Launch) {
	launch.Kernel.Body = ir.Transform(launch.Kernel.Body, func(s ir.Stmt) ir.Stmt {
		loop, ok := s.(*ir.For)
		if !ok || !loop.Masked || slices.ContainsFunc(ir.All[*ir.Store](s), func(s *ir.Store) bool { return s.Atomic != ir.Plain }) {
			return s
		}
		v := l.newVectorizer(loop)
		if body := v.masked(loop.Body, ir.Broadcast(ir.True, v.lanes)); !v.diverges {
			return l.s.Stmt(body)
		}
		return s
	})
}

// masked is stmt for the lanes of mask, at least one of which is set.
func (v *vectorizer) masked(s ir.Stmt, mask *ir.Expr) ir.Stmt {
	loads := ir.BottomUp(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpLoad && e.Type.IsVector() {
			return e.With(e.Args[0], mask)
		}
		return e
	})
	switch s := s.(type) {
	case ir.Block:
		return ir.MapChildren(s, func(c ir.Stmt) ir.Stmt { return v.masked(c, mask) })
	case *ir.If:
		inner := ir.NewVar("mask", mask.Type, ir.Local)
		v.diverges = v.diverges || s.Else != nil
		return &ir.Let{Var: inner, Value: mask.And(loads.Expr(v.wide(s.Cond))),
			Body: &ir.If{Cond: ir.Reduce(ir.OpOr, inner.Expr()), Then: v.masked(s.Then, inner.Expr())}}
	}
	var body ir.Stmt
	shell := ir.MapChildren(s, func(c ir.Stmt) ir.Stmt {
		body = c
		return ir.Block{}
	})
	switch out := loads.Own(v.stmt(shell)).(type) {
	case *ir.Store:
		out.Pred = mask
		return out
	case *ir.Append:
		out.Cond = mask.And(out.Cond)
		return out
	default:
		return ir.MapChildren(out, func(ir.Stmt) ir.Stmt { return v.masked(body, mask) })
	}
}
