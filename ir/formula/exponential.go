package formula

import (
	"math"

	"github.com/lux/lux/ir"
)

// ln 2 in two parts, the first so short that its multiples are exact.
const (
	ln2High = 0x1.62ep-1
	ln2Low  = math.Ln2 - ln2High
)

var (
	expSeries   = taylor(1, func(i float64) float64 { return 1 / i })
	atanhSeries = taylor(1, func(i float64) float64 { return (2*i - 1) / (2*i + 1) })
)

func (f format) exp(x *ir.Expr) *ir.Expr { return unlessNaN(x, f.scaledExp(x, 0)) }

// scaledExp is e^x · 2^shift. It writes x as n*ln2 + r, so that e^x is 2^n times a short series in r.
func (f format) scaledExp(x *ir.Expr, shift int64) *ir.Expr {
	limit := float64(f.bias+f.mantissa+2) * math.Ln2
	safe := x.Clamp(f.k(-limit), f.k(limit))
	n := round(safe.Mul(f.k(math.Log2E)))
	r := ir.Strict(safe.Sub(n.Mul(f.k(ln2High)))).Sub(n.Mul(f.k(ln2Low)))
	const most = 0.347
	rest := expSeries[2:].shortened(-most, most, math.Ldexp(0.3, -int(f.mantissa))/(most*most))
	sum := append(series{1, 1}, rest...).at(r)
	if shift != 0 {
		n = n.AddK(shift)
	}
	// Scaling in two steps overflows and underflows only if the result does.
	half := floor(n.Mul(f.k(0.5)))
	return ir.Strict(ir.Strict(sum.Mul(f.power(half))).Mul(f.power(n.Sub(half))))
}

// nearOne writes a positive, normal x as (1 + u) · 2^n, with 1 + u between √½ and √2.
func (f format) nearOne(x *ir.Expr) (u, n *ir.Expr) {
	bits := ir.Reinterpret(f.signed, x)
	shift := shr(bits.Sub(ir.Const(f.signed, f.t.FloatBits(math.Sqrt2/2))), f.mantissa)
	return ir.Strict(f.float(bits.Sub(shl(shift, f.mantissa))).AddK(-1)), ir.Cast(f.t, ir.Cast(ir.Int32, shift))
}

// logOf is the logarithm of what nearOne took apart: 2·atanh(s) for s = u/(2+u).
// As 2s is u - s·u, the error of the division reaches only the smaller terms.
func (f format) logOf(u, n *ir.Expr) *ir.Expr {
	s := u.Div(u.AddK(2))
	small := s.Mul(f.tail(atanhSeries, s.Mul(s), 0.03).MulK(2).Sub(u)).Add(n.Mul(f.k(ln2Low)))
	return ir.Strict(small.Add(u)).Add(n.Mul(f.k(ln2High)))
}

func (f format) log(x *ir.Expr) *ir.Expr { return f.logEdges(x, f.logOf(f.nearOne(x))) }

// logEdges is value where x is positive and finite. Denormals count as zero.
func (f format) logEdges(x, value *ir.Expr) *ir.Expr {
	tiny := f.twoTo(1 - f.bias)
	return x.Lt(tiny).Select(abs(x).Lt(tiny).Select(f.k(math.Inf(-1)), f.nan()), x.Lt(f.inf()).Select(value, x))
}

// pow has the special cases of Go's math.Pow.
func (f format) pow(x, y *ir.Expr) *ir.Expr {
	size := abs(x)
	result := unlessNaN(y, size.Eq(f.k(1)).Select(f.k(1), f.exp(y.Mul(f.log(size)))))
	result = f.hasSign(x).And(isWhole(y).And(isOdd(y))).Select(neg(result), result)
	negative := x.Lt(f.k(0)).And(f.k(math.Inf(-1)).Lt(x))
	result = negative.And(isWhole(y).Not()).Select(f.nan(), result)
	return y.Eq(f.k(0)).Or(x.Eq(f.k(1))).Select(f.k(1), result)
}

// towardsOne is 2^-n where size is above 2^limit, 2^n where it is below 2^-limit, and otherwise 1.
func (f format) towardsOne(size *ir.Expr, limit, n int64) *ir.Expr {
	return f.twoTo(limit).Lt(size).Select(f.twoTo(-n), size.Lt(f.twoTo(-limit)).Select(f.twoTo(n), f.k(1)))
}

// hypot scales its operands so that their squares neither overflow nor underflow.
func (f format) hypot(x, y *ir.Expr) *ir.Expr {
	size, limit, n := abs(x).Max(abs(y)), f.bias/3, f.bias*7/10
	scale := f.towardsOne(size, limit, n)
	a, b := ir.Strict(x.Mul(scale)), ir.Strict(y.Mul(scale))
	length := ir.Strict(sqrt(a.Mul(a).Add(b.Mul(b))).Mul(f.towardsOne(size, limit, -n)))
	return size.Eq(f.inf()).Select(size, length)
}
