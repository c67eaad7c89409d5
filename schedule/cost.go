package schedule

import "github.com/lux/lux/ir"

// costly is the least Cost that takes longer than looking a value up.
const costly = 20

// Cost is roughly the number of additions that take as long as the arithmetic of the expressions.
// What is the same at every point is free.
func Cost(exprs ...*ir.Expr) (total int) {
	varies, open := ir.Varies(), ir.Contains(func(e *ir.Expr) bool { return e.Op == ir.OpVar || e.Func != nil })
	ir.Walk(func(e *ir.Expr) {
		switch divides := e.Op == ir.OpDiv || e.Op == ir.OpMod; {
		case len(e.Args) == 0, e.Op == ir.OpStrict, e.Type.IsIndex(), !varies(e):
		case e.Op == ir.OpSqrt, divides && e.Type.IsFloat() && varies(e.Args[1]):
			total += 10
		case divides && !e.Type.IsFloat() && open(e.Args[1]), e.Op == ir.OpPow && e.Args[1].Op != ir.OpConst:
			total += 60
		case e.Op == ir.OpPow && (e.Args[1].Bits == e.K(2).Bits || e.Args[1].Bits == e.K(1).Bits):
			total++
		case e.Op.IsMaths() && e.Op != ir.OpFastInverse && e.Op != ir.OpFastInverseSqrt:
			total += 25
		default:
			total++
		}
	}, exprs...)
	return total
}
