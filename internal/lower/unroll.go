package lower

import "github.com/lux/lux/ir"

// unroll writes out each unrolled loop.
func unroll(l *lowering, launch *ir.Launch) {
	var visit func(s ir.Stmt, lane *ir.Var) ir.Stmt
	visit = func(s ir.Stmt, lane *ir.Var) ir.Stmt {
		loop, ok := s.(*ir.For)
		if ok && loop.Kind == ir.Unrolled {
			return l.unrollNest(loop, lane)
		}
		if ok && loop.Kind == ir.Vectorized {
			lane = loop.Var
		}
		return ir.MapChildren(s, func(c ir.Stmt) ir.Stmt { return visit(c, lane) })
	}
	launch.Kernel.Body = visit(launch.Kernel.Body, nil)
}

// unrollNest tests the guards of all the copies at once, so that they are one
// block and share their work. Where one fails, the guarded loops stay loops.
// Guards on the lanes of an enclosing vector are left to the vectorizer.
func (l *lowering) unrollNest(loop *ir.For, lane *ir.Var) ir.Stmt {
	onLanes := ir.Contains(func(e *ir.Expr) bool { return lane != nil && e.Var == lane })
	all, reads := ir.True, ir.ReadsMemory()
	var unguard func(ir.Stmt) ir.Stmt
	unguard = func(s ir.Stmt) ir.Stmt {
		guard, isGuard := s.(*ir.If)
		if isGuard && guard.Else == nil && !onLanes(guard.Cond) && !reads(guard.Cond) {
			all = all.And(guard.Cond)
			return unguard(guard.Then)
		}
		if _, isBlock := s.(ir.Block); isBlock || isGuard {
			return ir.MapChildren(s, unguard)
		}
		return s
	}
	whole := l.writeOut(loop, func(*ir.For) bool { return true })
	if len(ir.All[ir.Barrier](whole)) > 0 {
		return whole // its guards may differ between invocations that must meet
	}
	if whole = l.jamTile(loop, unguard(whole)); l.s.Proves(all) {
		return whole
	}
	partial := l.writeOut(loop, func(loop *ir.For) bool {
		guard, ok := loop.Body.(*ir.If)
		return !ok || onLanes(guard.Cond)
	})
	return l.s.Stmt(&ir.If{Cond: all, Then: whole, Else: partial})
}

// writeOut unrolls the loops in s that are wanted, and makes the others serial.
func (l *lowering) writeOut(s ir.Stmt, wanted func(*ir.For) bool) ir.Stmt {
	return ir.Transform(s, func(s ir.Stmt) ir.Stmt {
		loop, ok := s.(*ir.For)
		if !ok || loop.Kind != ir.Unrolled {
			return s
		}
		if !wanted(loop) {
			return &ir.For{Var: loop.Var, Ordered: loop.Ordered, Body: loop.Body}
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
			return &ir.Store{Func: s.Func, Index: s.Index, Value: s.Value, Pred: pred, Atomic: s.Atomic}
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
			tile = tile && (s.Kind == ir.Vectorized || s.Kind == ir.Unrolled && !s.Ordered)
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
