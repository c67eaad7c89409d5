package ir

// Outline gives the loops of a statement that has not been flattened, with where each
// Func is stored and written. It leaves out formulas, guards and loops that run once.
func Outline(s Stmt) string {
	var p printer
	p.outline(s)
	return p.out.String()
}

func (p *printer) outline(root Stmt) {
	WalkStmt(root, func(s Stmt) bool {
		var inside Stmt
		switch s := s.(type) {
		case *For:
			if s.Var.Min == s.Var.Max {
				return true
			}
			p.line("%v %s in %v:", s.Kind, s.Var.Name, s.Var.Span())
			inside = s.Body
		case *Realize:
			p.line("allocate %s%v of %v in %v", s.Func.Name, s.Extents, s.Func.Type, s.Memory)
		case *Provide:
			p.line("%s(…) %s …", s.Func.Name, assignment(s.Atomic))
		case *Evaluate, Barrier:
			p.stmt(s)
		}
		if inside != nil {
			p.indent++
			p.outline(inside)
			p.indent--
		}
		return inside == nil
	})
}
