package ir

import (
	"errors"
	"fmt"
)

// Check verifies the types and lanes of every node under the roots.
func Check(roots ...*Expr) error {
	var errs []error
	Walk(func(e *Expr) {
		if !wellTyped(e) {
			errs = append(errs, fmt.Errorf("ill-typed %v of %v: %.200v", e.Op, e.Type, e))
		}
	}, roots...)
	return errors.Join(errs...)
}

func wellTyped(e *Expr) bool {
	t, args := e.Type, e.Args
	all := func(want Type, list []*Expr) bool {
		for _, a := range list {
			if a.Type != want {
				return false
			}
		}
		return true
	}
	switch {
	case e.Op.IsBinary():
		return len(args) == 2 && all(t, args) && Accepts(e.Op, t)
	case e.Op.IsUnary():
		return len(args) == 1 && all(t, args) && Accepts(e.Op, t)
	case e.Op.IsCompare():
		return len(args) == 2 && all(args[0].Type, args) && t == Bool.WithLanes(int(args[0].Type.Lanes))
	}
	switch e.Op {
	case OpConst:
		return !t.IsVector() && e.Bits == t.Wrap(e.Bits)
	case OpVar:
		return t == e.Var.Type
	case OpCast:
		return t.Lanes == args[0].Type.Lanes
	case OpReinterpret:
		return t.Lanes == args[0].Type.Lanes && t.Bits == args[0].Type.Bits && !t.IsIndex()
	case OpSelect:
		return args[0].Type == Bool.WithLanes(int(t.Lanes)) && all(t, args[1:])
	case OpCall:
		return t == e.Func.Type && len(args) == e.Func.Rank() && all(Index, args)
	case OpLoad:
		return indexes(args[0], t)
	case OpRamp, OpBroadcast:
		return t.IsVector() && all(t.Elem(), args)
	case OpConcat:
		return all(args[0].Type, args) && t == args[0].Type.WithLanes(len(args)*int(args[0].Type.Lanes))
	case OpShuffle:
		return t == args[0].Type.WithLanes(len(args)-1)
	}
	return false
}

func indexes(index *Expr, t Type) bool {
	return index.Type == Index || index.Type == Index.WithLanes(int(t.Lanes))
}

// Accepts reports whether an arithmetic or comparing operation applies to operands of type t.
func Accepts(op Op, t Type) bool {
	switch op {
	case OpEq, OpNe:
		return true
	case OpAnd, OpOr, OpXor, OpNot:
		return !t.IsFloat()
	case OpMod, OpShl, OpShr:
		return t.IsInteger()
	case OpNeg, OpPow, OpSqrt, OpFloor, OpCeil, OpRound, OpTrunc, OpExp, OpLog, OpStrict:
		return t.IsFloat()
	case OpLikely:
		return t.IsBool()
	}
	return !t.IsBool()
}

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
	c.exprs(OwnExprs(s), scope)
	switch s := s.(type) {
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
		c.require(e.Var.Role == Param || e.Var.Role == Shape || inScope(e), "%s is not in scope", e.Var.Name)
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
