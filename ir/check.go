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
	case OpSelect, OpIf:
		return args[0].Type == Bool.WithLanes(int(t.Lanes)) && all(t, args[1:])
	case OpPromise:
		return len(args) == 3 && all(t, args)
	case OpReport:
		return args[0].Type == t && args[1].Type == Bool
	case OpExtern:
		return t == e.Func.Type
	case OpReduce:
		return args[0].Type.IsVector() && t == args[0].Type.Elem() && Accepts(Op(e.Bits), t)
	case OpLookup:
		return t.Elem() == args[0].Type.Elem() && args[1].Type == LookupIndices(args[0].Type).WithLanes(int(t.Lanes))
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
	case OpSaturatingAdd, OpSaturatingSub:
		return t.IsInteger() && !t.IsIndex()
	case OpMulHigh:
		return t.Elem() == Int32 || t.Elem() == Uint32
	case OpPopCount, OpBitLen:
		return t.Kind == KindUint
	case OpNeg, OpSqrt, OpFloor, OpCeil, OpRound, OpTrunc, OpStrict:
		return t.IsFloat()
	case OpLikely:
		return t.IsBool()
	}
	return t.IsFloat() || t.IsInteger() && !op.IsMaths()
}
