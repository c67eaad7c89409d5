package lux

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/formula"
)

// HalvingAdd is (a + b) / 2, rounded down, computed without overflow.
func HalvingAdd[T Integer](a, b Value[T]) Expr[T] {
	return Expr[T]{halve(ir.OpAdd, node(a), node(b), 0)}
}

// Average is (a + b + 1) / 2, rounded down, computed without overflow.
func Average[T Integer](a, b Value[T]) Expr[T] { return Expr[T]{halve(ir.OpAdd, node(a), node(b), 1)} }

// HalvingSub is (a - b) / 2, rounded down. Only the result wraps.
func HalvingSub[T Integer](a, b Value[T]) Expr[T] {
	return Expr[T]{halve(ir.OpSub, node(a), node(b), 0)}
}

// RoundingHalvingSub is (a - b + 1) / 2, rounded down. Only the result wraps.
func RoundingHalvingSub[T Integer](a, b Value[T]) Expr[T] {
	return Expr[T]{halve(ir.OpSub, node(a), node(b), 1)}
}

// halve is half of a sum or a difference, to which up, 0 or 1, has been added.
func halve(op ir.Op, a, b *ir.Expr, up int64) *ir.Expr {
	if t := a.Type; t.Bits < 32 {
		// This is the form in which LLVM knows the processor's averages.
		wide := t.WithBits(2 * int(t.Bits))
		if op == ir.OpSub {
			wide = wide.WithKind(ir.KindInt)
		}
		return ir.Cast(t, ir.New(op, ir.Cast(wide, a), ir.Cast(wide, b)).AddK(up).DivK(2))
	}
	differing := a.Xor(b).Shr(a.K(1))
	switch {
	case op == ir.OpAdd && up == 0:
		return a.And(b).Add(differing)
	case op == ir.OpAdd:
		return a.Or(b).Sub(differing)
	case up == 0:
		return differing.Sub(a.Not().And(b))
	}
	return a.And(b.Not()).Sub(differing)
}

// RoundingShr is v / 2^count, rounded to nearest with ties upwards, computed without
// overflow. A negative count shifts left.
func RoundingShr[T Integer](v, count Value[T]) Expr[T] {
	return Expr[T]{roundingShr(node(v), node(count))}
}

func roundingShr(v, n *ir.Expr) *ir.Expr {
	return v.Shr(n).Add(n.K(0).Lt(n).Select(v.Shr(n.AddK(-1)).And(v.K(1)), v.K(0)))
}

// RoundingShl is Shl, but a negative count rounds as RoundingShr does.
func RoundingShl[T Integer](v, count Value[T]) Expr[T] {
	e, n := Expr[T]{node(v)}, Expr[T]{node(count)}
	return e.Shl(n).Add(Select(n.LtK(0), e.Shl(n.AddK(1)).AndK(1), K[T](0)))
}

// MulShr is the exact product of a and b, shifted right and then saturated. The shift
// is less than twice the type's width; a shift of the width gives the product's upper half.
func MulShr[T Integer](a, b Value[T], shift int) Expr[T] {
	return mulShr("MulShr", a, b, int64(shift), false)
}

// RoundingMulShr is MulShr, but rounds to nearest with ties upwards.
func RoundingMulShr[T Integer](a, b Value[T], shift int) Expr[T] {
	return mulShr("RoundingMulShr", a, b, int64(shift), shift > 0)
}

func mulShr[T Integer](name string, a, b Value[T], shift int64, round bool) Expr[T] {
	x, y, t := node(a), node(b), typeOf[T]()
	width := int64(t.Bits)
	switch {
	case shift < 0 || shift >= 2*width:
		return mistake[T]("%s shifts by %d, but a product of %v may be shifted by 0 to %d", name, shift, t, 2*width-1).around(x, y)
	case width >= 32:
		return Expr[T]{shrPair(formula.MulHigh(x, y), asUnsigned(x.Mul(y)), shift, round)}
	}
	wide := t.WithBits(int(2 * width))
	product := ir.Cast(wide, x).Mul(ir.Cast(wide, y))
	if round && shift <= width {
		product, round = product.AddK(1<<(shift-1)), false // which cannot overflow
	}
	product = shr(product, shift, round)
	lo, hi := t.Limits()
	return Expr[T]{ir.Cast(t, product.Clamp(product.K(lo), product.K(hi)))}
}

func shr(v *ir.Expr, n int64, round bool) *ir.Expr {
	if round {
		return roundingShr(v, v.K(n))
	}
	return v.Shr(v.K(n))
}

// shrPair shifts a product that is held in two words, and saturates it to one.
func shrPair(high, low *ir.Expr, shift int64, round bool) *ir.Expr {
	t, width := high.Type, int64(high.Type.Bits)
	if shift > width {
		return shr(high, shift-width, round)
	}
	if round {
		sum := low.AddK(1 << (shift - 1))
		high, low = high.Add(ir.Cast(t, sum.Lt(low))), sum
	}
	if shift == width {
		return high
	}
	result := high.Shl(high.K(width - shift)).Or(ir.Cast(t, shr(low, shift, false)))
	lo, _ := t.Limits()
	extension, limit := high.K(0), high.K(lo-1)
	if t.IsSigned() {
		extension, limit = shr(result, width-1, false), limit.Xor(shr(high, width-1, false))
	}
	return shr(high, shift, false).Eq(extension).Select(result, limit)
}

// LerpFixed is the integer nearest to a + (b - a)·t, where t is weight divided by the
// greatest value of its type. It is computed without overflow.
func LerpFixed[T Integer, W uint8 | uint16](a, b Value[T], weight Value[W]) Expr[T] {
	t, w := typeOf[T](), node(weight)
	lo, _ := t.Limits()
	_, whole := w.Type.Limits()
	work := w.Type.WithBits(int(max(t.Bits, 2*w.Type.Bits)))
	fromLeast := func(v Value[T]) *ir.Expr { return ir.Cast(work, asUnsigned(node(v).AddK(lo))) }
	mix := func(x, y *ir.Expr) *ir.Expr { return x.Mul(ir.Cast(work, w.Not())).Add(y.Mul(ir.Cast(work, w))) }
	x, y, exact := fromLeast(a), fromLeast(b), ir.Int(work, 0)
	if t.Bits+w.Type.Bits > work.Bits {
		// Multiples of the whole weight are mixed apart, so that the products of the rest fit.
		x, y, exact = x.ModK(whole), y.ModK(whole), mix(x.DivK(whole), y.DivK(whole))
	}
	return Expr[T]{ir.Cast(t, mix(x, y).AddK(whole/2).DivK(whole).Add(exact)).AddK(lo)}
}
