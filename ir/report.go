package ir

// Report is value. Where cond is true it also reports the other values, after
// text. That fails the run, or else is printed.
func Report(fails bool, pos Pos, text string, value, cond *Expr, values ...*Expr) *Expr {
	e := &Expr{Op: OpReport, Type: value.Type, Args: append([]*Expr{value, cond}, values...), Var: &Var{Name: text, Pos: pos, Role: Local}}
	if fails {
		e.Bits = 1
	}
	return e
}

// Prints reports whether e is an OpReport that does not fail the run.
func (e *Expr) Prints() bool { return e.Op == OpReport && e.Bits == 0 }

// HasReport returns a predicate for whether an expression has an OpReport in it.
func HasReport() func(*Expr) bool { return Contains(func(e *Expr) bool { return e.Op == OpReport }) }

// Reports lists the OpReports of all g's stages.
func (g *Graph) Reports() []*Expr {
	var all []*Expr
	for _, u := range g.Units {
		for _, s := range u.Stages {
			all = append(all, s.Exprs()...)
		}
	}
	return Find(OpReport, all...)
}
