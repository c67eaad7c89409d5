package clib

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// exactly rewrites one of a plan's expressions so that a processor computes what package eval
// would: coordinates in 64 bits, each float operation rounded by itself, and maths in float64.
func exactly(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	t := e.Type
	if t.IsIndex() {
		t = ir.Int64
	}
	args := ir.MapExprs(e.Args, r.Expr)
	switch {
	case e.Op == ir.OpConst:
		return ir.Const(t, e.Bits)
	case e.Op == ir.OpVar, e.Op == ir.OpLoad:
		return e // the script's own
	case e.Op == ir.OpLikely, e.Op == ir.OpStrict, e.Op == ir.OpPromise:
		return args[0]
	case e.Op == ir.OpCast && e.Type.IsIndex() && args[0].Type.IsFloat():
		return folded(ir.Cast(t, folded(ir.Cast(ir.Int32, args[0]))))
	case e.Op == ir.OpCast:
		return folded(ir.Cast(t, args[0]))
	case e.Op == ir.OpReinterpret && (e.Type.IsIndex() || e.Args[0].Type.IsIndex()):
		return fromWord(t, toWord(args[0]))
	case e.Op == ir.OpReinterpret:
		return folded(ir.Reinterpret(t, args[0]))
	case e.Op == ir.OpIf:
		return folded(ir.New(ir.OpSelect, args...))
	}
	out := folded(ir.New(e.Op, args...))
	if out.Op.IsMaths() {
		return ir.Cast(t, precise(e.Op, ir.MapExprs(args, func(a *ir.Expr) *ir.Expr { return folded(ir.Cast(ir.Float64, a)) })))
	}
	return ir.Strict(out)
}

var approximated = map[ir.Op]ir.Op{ir.OpFastExp: ir.OpExp, ir.OpFastLog: ir.OpLog, ir.OpFastSin: ir.OpSin, ir.OpFastCos: ir.OpCos}

// precise is a maths function, or the one that it approximates.
func precise(op ir.Op, args []*ir.Expr) *ir.Expr {
	x := args[0]
	switch {
	case op == ir.OpFastInverse:
		return x.K(1).Div(x)
	case op == ir.OpFastInverseSqrt:
		return x.K(1).Div(ir.New(ir.OpSqrt, x))
	case op == ir.OpFastPow:
		return args[1].Eq(x.K(0)).Select(x.K(1), ir.New(ir.OpExp, args[1].Mul(ir.New(ir.OpLog, x))))
	case approximated[op] != 0:
		op = approximated[op]
	}
	return ir.New(op, args...)
}

// folded is e, or its value if its operands are constants.
func folded(e *ir.Expr) *ir.Expr {
	if len(e.Args) == 0 || !e.Op.IsLanewise() || slices.ContainsFunc(e.Args, func(a *ir.Expr) bool { return a.Op != ir.OpConst }) {
		return e
	}
	return ir.Const(e.Type, eval.Fold(e))
}

// toWord gives a value's bits as a kernel's scalars hold them.
func toWord(e *ir.Expr) *ir.Expr {
	if e.Type.IsFloat() {
		e = folded(ir.Reinterpret(e.Type.WithKind(ir.KindUint), e))
	}
	return folded(ir.Cast(ir.Int64, e))
}

// fromWord undoes toWord.
func fromWord(t ir.Type, bits *ir.Expr) *ir.Expr {
	if t.IsFloat() {
		return folded(ir.Reinterpret(t, folded(ir.Cast(t.WithKind(ir.KindUint), bits))))
	}
	return folded(ir.Cast(t, bits))
}
