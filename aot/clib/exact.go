package clib

import (
	"github.com/lux/lux/aot/internal/plain"
	"github.com/lux/lux/ir"
)

// exactly rewrites one of a plan's expressions so that a processor computes what package eval
// would: coordinates in 64 bits, each float operation rounded by itself, and maths in float64.
func exactly(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	out := plain.Node(r, e)
	if out.Op != e.Op { // it is a constant, or an operand that has been through here
		return out
	}
	if out.Op.IsMaths() {
		return ir.Cast(out.Type, precise(out.Op, ir.MapExprs(out.Args, func(a *ir.Expr) *ir.Expr { return plain.Cast(ir.Float64, a) })))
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
