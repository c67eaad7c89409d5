package ir

import (
	"errors"
	"fmt"
)

// CheckStmt verifies the types in s and in its kernels, and that every local
// variable is bound where it is used.
func CheckStmt(s Stmt) error {
	var c checker
	c.stmt(s, nil)
	return errors.Join(c.errs...)
}

type checker struct{ errs []error }

func (c *checker) require(ok bool, format string, args ...any) {
	if !ok {
		c.errs = append(c.errs, fmt.Errorf(format, args...))
	}
}

func (c *checker) stmt(s Stmt, scope []*Var) {
	if l, ok := s.(*Launch); ok {
		scope = append(scope, l.Kernel.boundVars()...)
	}
	if x, ok := s.(*Exchange); ok {
		scope = append(scope, x.Old)
		c.require(x.Value.Type == x.Old.Type && x.Old.Type.IsInteger(), "a %v in %s is exchanged for a %v", x.Old.Type, x.Func.Name, x.Value.Type)
	}
	c.exprs(OwnExprs(s), scope)
	switch s := s.(type) {
	case *Combine:
		scope = append(scope, s.Var)
	case *For:
		scope = append(scope, s.Var)
	case *Let:
		scope = append(scope, s.Var)
		c.require(s.Var.Type == s.Value.Type, "let %s of %v is given a %v", s.Var.Name, s.Var.Type, s.Value.Type)
	case *If:
		c.require(s.Cond.Type == Bool, "if on a %v", s.Cond.Type)
	case *Provide:
		c.require(s.Value.Type == s.Func.Type, "%s is given a %v", s.Func.Name, s.Value.Type)
	case *Store:
		c.require(indexes(s.Index, s.Value.Type), "a %v is stored to %s at a %v", s.Value.Type, s.Func.Name, s.Index.Type)
	case *Launch:
		c.stmt(s.Kernel.Body, scope)
		// Passes and back ends remember what they made of a variable, so it has one value.
		bound := map[*Var]bool{}
		for _, let := range All[*Let](s.Kernel.Body) {
			c.require(!bound[let.Var], "%s is bound twice", let.Var.Name)
			bound[let.Var] = true
		}
	}
	MapChildren(s, func(child Stmt) Stmt {
		c.stmt(child, scope)
		return child
	})
}

func (c *checker) exprs(list []*Expr, scope []*Var) {
	c.errs = append(c.errs, Check(list...))
	inScope := Uses(scope...)
	for _, e := range Find(OpVar, list...) {
		c.require(e.Var.Role == Param || e.Var.Role == Shape || e.Var.Role == Threads || inScope(e), "%s is not in scope", e.Var.Name)
	}
}

// boundVars lists the variables that the caller of k supplies.
func (k *Kernel) boundVars() []*Var {
	vars := append(append([]*Var{}, k.Blocks...), k.Scalars...)
	if k.Thread != nil {
		vars = append(vars, k.Thread)
	}
	for _, s := range k.Spans {
		vars = append(vars, s.First, s.Last)
	}
	return vars
}
