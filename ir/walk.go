package ir

// Walk calls visit once for each distinct node under the roots, operands first.
func Walk(visit func(*Expr), roots ...*Expr) {
	r := NewRewriter(func(r *Rewriter, e *Expr) *Expr {
		for _, a := range e.Args {
			r.Expr(a)
		}
		visit(e)
		return e
	})
	for _, e := range roots {
		r.Expr(e)
	}
}

// Find lists the distinct nodes with the given operation, operands first.
func Find(op Op, roots ...*Expr) []*Expr {
	var found []*Expr
	Walk(func(e *Expr) {
		if e.Op == op {
			found = append(found, e)
		}
	}, roots...)
	return found
}

// Contains returns a predicate, with a memory, for whether an expression has a
// node that matches.
func Contains(match func(*Expr) bool) func(*Expr) bool {
	known := map[*Expr]bool{}
	var has func(*Expr) bool
	has = func(e *Expr) bool {
		found, ok := known[e]
		if !ok {
			found = match(e)
			for i := 0; !found && i < len(e.Args); i++ {
				found = has(e.Args[i])
			}
			known[e] = found
		}
		return found
	}
	return has
}

// Uses returns a predicate for whether an expression reads any of vars.
func Uses(vars ...*Var) func(*Expr) bool {
	set := map[*Var]bool{}
	for _, v := range vars {
		set[v] = true
	}
	return Contains(func(e *Expr) bool { return set[e.Var] })
}

// ReadsMemory returns a predicate for whether an expression has a call or a load.
func ReadsMemory() func(*Expr) bool { return Contains(func(e *Expr) bool { return e.Func != nil }) }

// WalkStmt calls visit for s and, if it returns true, for the statements inside.
func WalkStmt(s Stmt, visit func(Stmt) bool) {
	if s != nil && visit(s) {
		MapChildren(s, func(c Stmt) Stmt {
			WalkStmt(c, visit)
			return c
		})
	}
}

// All lists the statements of type S within s, outermost first.
func All[S Stmt](s Stmt) []S {
	var found []S
	WalkStmt(s, func(s Stmt) bool {
		if match, ok := s.(S); ok {
			found = append(found, match)
		}
		return true
	})
	return found
}

// Written lists, with repeats, the Funcs whose memory s changes.
func Written(s Stmt) (funcs []*Func) {
	WalkStmt(s, func(s Stmt) bool {
		switch s := s.(type) {
		case *Store:
			funcs = append(funcs, s.Func)
		case *Exchange:
			funcs = append(funcs, s.Func)
		case *Append:
			funcs = append(funcs, s.Func)
		}
		return true
	})
	return funcs
}

// OwnExprs lists the expressions of s itself, without those of statements inside it.
func OwnExprs(s Stmt) []*Expr {
	var list []*Expr
	if loop, ok := s.(*For); ok {
		list = append(list, loop.Var.Min, loop.Var.Max)
	}
	MapOwnExprs(s, func(e *Expr) *Expr {
		list = append(list, e)
		return e
	})
	return list
}

// Exprs lists the expressions of s and of all statements inside it.
func Exprs(s Stmt) []*Expr {
	var list []*Expr
	WalkStmt(s, func(s Stmt) bool {
		list = append(list, OwnExprs(s)...)
		return true
	})
	return list
}
