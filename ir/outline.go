package ir

import "strings"

// Outline gives the loops of a statement that has not been flattened, with where each
// Func is stored and written. It leaves out formulas, guards, long bounds and loops that run once.
func Outline(s Stmt) string {
	var p printer
	p.outline(s)
	return p.out.String()
}

func briefly(list ...*Expr) string {
	const longest = 60
	texts := make([]string, len(list))
	for i, e := range list {
		if texts[i] = e.String(); len(texts[i]) > longest {
			texts[i] = "…"
		}
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func (p *printer) outline(root Stmt) {
	WalkStmt(root, func(s Stmt) bool {
		var inside Stmt
		switch s := s.(type) {
		case *For:
			if s.Var.Min.String() == s.Var.Max.String() {
				return true
			}
			p.line("%v %s in %s:", s.Kind, s.Var.Name, briefly(s.Var.Min, s.Var.Max))
			inside = s.Body
		case *Realize:
			p.line("allocate %s%s of %v in %v", s.Func.Name, briefly(s.Extents...), s.Func.Type, s.Memory)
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
