package lower

import "github.com/lux/lux/ir"

// unroll writes out each unrolled loop.
func unroll(l *lowering, launch *ir.Launch) {
	launch.Kernel.Body = ir.Transform(launch.Kernel.Body, func(s ir.Stmt) ir.Stmt {
		loop, ok := s.(*ir.For)
		if !ok || loop.Kind != ir.Unrolled {
			return s
		}
		var copies []ir.Stmt
		for i := range l.fixedExtent(loop) {
			copies = append(copies, l.substitute(renameLets(loop.Body), loop.Var, loop.Var.Min.AddK(int64(i))))
		}
		return ir.Seq(copies...)
	})
}

// renameLets gives a copy of s variables of its own, so that nothing computed
// from one is taken for the same value in the next copy.
func renameLets(s ir.Stmt) ir.Stmt {
	return ir.Transform(s, func(s ir.Stmt) ir.Stmt {
		let, ok := s.(*ir.Let)
		if !ok {
			return s
		}
		v := ir.NewVar(let.Var.Name, let.Var.Type, ir.Local)
		return &ir.Let{Var: v, Value: let.Value, Body: ir.Substitute(let.Var, v.Expr()).Stmt(let.Body)}
	})
}

// fixedExtent is the extent of an unrolled or vectorized loop, which its directive gave.
func (l *lowering) fixedExtent(loop *ir.For) int {
	n, _ := l.constant(loop.Var.Span().Extent())
	return int(n)
}

// predicateTails turns the guards within one invocation's tile into predicates
// on its stores. The tile then stays straight-line code that shares its loads,
// at the price of computing points that are past the end and thrown away.
func predicateTails(l *lowering, launch *ir.Launch) {
	var predicate func(s ir.Stmt, pred *ir.Expr) ir.Stmt
	predicate = func(s ir.Stmt, pred *ir.Expr) ir.Stmt {
		switch s := s.(type) {
		case *ir.If:
			return predicate(s.Then, pred.And(s.Cond))
		case *ir.Store:
			return &ir.Store{Func: s.Func, Index: s.Index, Value: s.Value, Pred: pred}
		}
		return ir.MapChildren(s, func(c ir.Stmt) ir.Stmt { return predicate(c, pred) })
	}
	var find func(ir.Stmt) ir.Stmt
	find = func(s ir.Stmt) ir.Stmt {
		if _, isLoop := s.(*ir.For); isLoop && isTile(s) {
			return l.s.Stmt(predicate(s, ir.True))
		}
		return ir.MapChildren(s, find)
	}
	launch.Kernel.Body = find(launch.Kernel.Body)
}

// isTile reports whether s is only guarded stores in vectorized and unrolled loops.
func isTile(s ir.Stmt) bool {
	tile := true
	ir.WalkStmt(s, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.For:
			tile = tile && (s.Kind == ir.Vectorized || s.Kind == ir.Unrolled)
		case *ir.If:
			tile = tile && s.Else == nil
		case *ir.Store, ir.Block:
		default:
			tile = false
		}
		return tile
	})
	return tile
}
