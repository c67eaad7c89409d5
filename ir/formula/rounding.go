package formula

import "github.com/lux/lux/ir"

// RoundToEven is OpRound by way of OpFloor.
func RoundToEven(x *ir.Expr) *ir.Expr {
	below, half := floor(x), ir.Float(x.Type, 0.5)
	rest := ir.Strict(x.Sub(below))
	return half.Lt(rest).Or(half.Eq(rest).And(isOdd(below))).Select(below.AddK(1), below)
}

// Quotient is a/b, correctly rounded, from a division that is not. The remainder of an
// estimate is small, so integer arithmetic finds it exactly although the products wrap.
func Quotient(a, b *ir.Expr) *ir.Expr {
	f := formatOf(a)
	aBits, bBits := ir.Reinterpret(f.signed, a), ir.Reinterpret(f.signed, b)
	top, bottom := f.digits(aBits), f.digits(bBits)
	less := top.Lt(bottom)
	top = less.Select(top.Add(top), top)
	inverse := f.inverse(ir.Cast(f.t, bottom))
	rest := func(q *ir.Expr) *ir.Expr { return shl(top, f.mantissa).Sub(q.Mul(bottom)) }
	q := f.refined(ir.Cast(f.t, top).Mul(inverse).Mul(f.twoTo(f.mantissa)), inverse, rest)
	twice := shl(rest(q), 1)
	q = q.Add(one(bottom.Lt(twice), q)).Sub(one(twice.Add(bottom).Lt(q.K(0)), q))

	// Scaling in two steps overflows and underflows only if the result does.
	n := f.exponent(aBits).Sub(f.exponent(bBits)).Sub(one(less, q)).Clamp(q.K(-f.bias*3/2), q.K(f.bias*3/2))
	half := shr(n, 1)
	size := ir.Strict(f.scaled(q, half).Mul(f.integerPower(n.Sub(half))))
	// A device may take the reciprocal of a very large divisor for zero.
	divisor := abs(a).Eq(f.inf()).And(f.isNormal(b)).Select(f.flipped(f.k(1), f.bits(b)), b)
	return f.isNormal(a).And(f.isNormal(b)).Select(f.flipped(size, f.bits(a).Xor(f.bits(b))), ir.Strict(a.Div(divisor)))
}

// Root is the square root of x, correctly rounded, in the manner of Quotient.
func Root(x *ir.Expr) *ir.Expr {
	f := formatOf(x)
	bits := ir.Reinterpret(f.signed, x)
	n := f.exponent(bits).AddK(-f.bias)
	square := f.digits(bits).Shl(and(n, 1))
	estimate := sqrt(ir.Cast(f.t, square).Mul(f.twoTo(f.mantissa)))
	rest := func(q *ir.Expr) *ir.Expr { return shl(square, f.mantissa).Sub(q.Mul(q)) }
	q := f.refined(estimate, f.k(0.5).Div(estimate), rest)
	r := rest(q)
	q = q.Add(one(q.Lt(r), q)).Sub(one(r.Add(q).Le(q.K(0)), q))
	return f.isNormal(x).And(f.k(0).Lt(x)).Select(f.scaled(q, shr(n, 1)), sqrt(x))
}

// refined is an integer within 1 of the root of rest, by a step of Newton's method from an estimate.
func (f format) refined(estimate, inverseSlope *ir.Expr, rest func(*ir.Expr) *ir.Expr) *ir.Expr {
	q := ir.Cast(f.signed, estimate)
	step := floor(ir.Cast(f.t, rest(q)).Mul(inverseSlope).Add(f.k(0.5)))
	return q.Add(ir.Cast(f.signed, step))
}

// scaled is the float that has the given digits, from 1 to 2, and the exponent n.
func (f format) scaled(digits, n *ir.Expr) *ir.Expr {
	return f.float(shl(n.AddK(f.bias-1), f.mantissa).Add(digits))
}

func (f format) isNormal(x *ir.Expr) *ir.Expr {
	return f.exponent(f.bits(x)).AddK(-1).Lt(ir.Int(f.word, 2*f.bias))
}
