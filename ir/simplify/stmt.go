package simplify

import "github.com/lux/lux/ir"

// Stmt simplifies every expression in st, and removes branches that are never
// taken and loops that run once or never.
func (s *Simplifier) Stmt(st ir.Stmt) ir.Stmt { return s.stmt(st, ir.BottomUp(s.Expr)) }

// Substituted simplifies st with each of from's keys replaced by its value.
func (s *Simplifier) Substituted(st ir.Stmt, from map[*ir.Expr]*ir.Expr) ir.Stmt {
	r := ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		to, ok := from[e]
		switch {
		case !ok:
			return s.Expr(r.Operands(e))
		case e.Op == ir.OpVar:
			return s.Expr(to)
		}
		return r.Expr(to)
	})
	return s.stmt(st, r)
}

func (s *Simplifier) stmt(st ir.Stmt, r *ir.Rewriter) ir.Stmt {
	recurse := func(c ir.Stmt) ir.Stmt { return s.stmt(c, r) }
	switch st := r.Own(st).(type) {
	case *ir.If:
		if st.Cond.IsInt(1) {
			return recurse(st.Then)
		}
		if st.Cond.IsInt(0) {
			return recurse(ir.Seq(st.Else))
		}
		return pruned(ir.MapChildren(st, recurse))
	case *ir.For:
		// A grid's loop says where its body runs, even if it runs once.
		local := st.Kind == ir.Serial || st.Kind == ir.Unrolled || st.Kind == ir.Vectorized
		if local && s.Proves(st.Var.Max.Lt(st.Var.Min)) {
			return ir.Block{}
		}
		if local && s.Expr(st.Var.Min) == s.Expr(st.Var.Max) {
			return recurse(st.Body)
		}
		return pruned(ir.MapChildren(st, recurse))
	case *ir.Assert:
		if st.Cond.IsInt(1) {
			return ir.Block{}
		}
		return st
	case *ir.Store:
		if st.Pred != nil && st.Pred.IsInt(0) {
			return ir.Block{}
		}
		if st.Pred != nil && st.Pred.IsInt(1) {
			st.Pred = nil
		}
		return st
	default:
		return ir.MapChildren(st, recurse)
	}
}

// pruned drops a loop or a condition around nothing.
func pruned(st ir.Stmt) ir.Stmt {
	empty := true
	ir.MapChildren(st, func(c ir.Stmt) ir.Stmt {
		empty = empty && len(ir.Flat(c)) == 0
		return c
	})
	if empty {
		return ir.Block{}
	}
	return st
}
