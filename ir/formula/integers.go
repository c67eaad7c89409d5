package formula

import "github.com/lux/lux/ir"

// MulHigh is the upper half of the product of two integers of 32 or 64 bits.
func MulHigh(a, b *ir.Expr) *ir.Expr {
	if a.Type.Bits == 32 {
		return ir.New(ir.OpMulHigh, a, b)
	}
	if a.Type.IsSigned() {
		// Read as unsigned, a negative operand is 2^64 too large.
		word := a.Type.WithKind(ir.KindUint)
		high := ir.Cast(a.Type, MulHigh(ir.Cast(word, a), ir.Cast(word, b)))
		return high.Sub(shr(a, 63).And(b)).Sub(shr(b, 63).And(a))
	}
	const low = 1<<32 - 1
	a0, a1, b0, b1 := and(a, low), shr(a, 32), and(b, low), shr(b, 32)
	first := a1.Mul(b0).Add(shr(a0.Mul(b0), 32))
	second := a0.Mul(b1).Add(and(first, low))
	return a1.Mul(b1).Add(shr(first, 32)).Add(shr(second, 32))
}

// Saturating writes out a saturating sum or difference.
func Saturating(e *ir.Expr) *ir.Expr {
	t, a, b, op := e.Type, e.Args[0], e.Args[1], ir.OpAdd
	if e.Op == ir.OpSaturatingSub {
		op = ir.OpSub
	}
	lo, hi := t.Limits()
	below, above := b.Min(b.K(0)), b.Max(b.K(0))
	switch {
	case !t.IsSigned() && op == ir.OpSub:
		return a.Max(b).Sub(b)
	case t.Bits < 32:
		exact := ir.New(op, ir.Cast(ir.Int32, a), ir.Cast(ir.Int32, b))
		return ir.Cast(t, exact.Clamp(exact.K(lo), exact.K(hi)))
	case !t.IsSigned():
		return a.Min(b.Not()).Add(b)
	case op == ir.OpSub:
		return a.Clamp(above.AddK(lo), below.AddK(hi)).Sub(b)
	}
	return a.Clamp(a.K(lo).Sub(below), a.K(hi).Sub(above)).Add(b)
}

// CountInWords writes an OpPopCount or OpBitLen of 64 bits as two of 32.
func CountInWords(e *ir.Expr) *ir.Expr {
	x := e.Args[0]
	low, high := ir.New(e.Op, ir.Cast(ir.Uint32, x)), ir.New(e.Op, ir.Cast(ir.Uint32, shr(x, 32)))
	if e.Op == ir.OpPopCount {
		return ir.Cast(e.Type, low.Add(high))
	}
	return ir.Cast(e.Type, high.Eq(high.K(0)).Select(low, high.AddK(32)))
}
