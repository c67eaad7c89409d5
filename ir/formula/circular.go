package formula

import (
	"math"

	"github.com/lux/lux/ir"
)

var (
	sinSeries  = taylor(1, func(i float64) float64 { return -1 / (2 * i * (2*i + 1)) })
	cosSeries  = taylor(1, func(i float64) float64 { return -1 / (2 * i * (2*i - 1)) })
	asinSeries = taylor(1, func(i float64) float64 { return (2*i - 1) * (2*i - 1) / (2 * i * (2*i + 1)) })
	atanSeries = taylor(1, func(i float64) float64 { return -(2*i - 1) / (2*i + 1) })
)

// sinCos gives the sine and cosine of what is left of |x| after a number of quarter turns.
func (f format) sinCos(x *ir.Expr) (sin, cos, quarters *ir.Expr) {
	const limit = 0.62 // a little over (π/4)²
	r, quarters := f.reduce(abs(x))
	z := r.Mul(r)
	return f.oddSeries(sinSeries, r, z, limit), f.tail(cosSeries, z, limit).AddK(1), quarters
}

// turned is the sine of an angle some quarter turns past the one whose sine and cosine are given.
func (f format) turned(sin, cos, quarters *ir.Expr) *ir.Expr {
	return f.flipped(isEven(quarters).Select(sin, cos), shl(quarters, f.width-2))
}

func isEven(n *ir.Expr) *ir.Expr { return and(n, 1).Eq(n.K(0)) }

func (f format) sin(x *ir.Expr) *ir.Expr { return f.flipped(f.turned(f.sinCos(x)), f.bits(x)) }

func (f format) cos(x *ir.Expr) *ir.Expr {
	sin, cos, quarters := f.sinCos(x)
	return f.turned(sin, cos, quarters.AddK(1))
}

func (f format) tan(x *ir.Expr) *ir.Expr {
	sin, cos, quarters := f.sinCos(x)
	even := isEven(quarters)
	return f.flipped(even.Select(sin, neg(cos)).Div(even.Select(cos, sin)), f.bits(x))
}

// arc is asin |x| where |x| is at most a half. Elsewhere it is steep, and acos |x|.
func (f format) arc(x *ir.Expr) (angle, steep *ir.Expr) {
	a := abs(x)
	steep = f.k(0.5).Lt(a)
	z := steep.Select(ir.Strict(f.k(1).Sub(a)).Mul(f.k(0.5)), a.Mul(a))
	angle = f.oddSeries(asinSeries, steep.Select(sqrt(z).MulK(2), a), z, 0.25)
	return a.Le(f.k(1)).Select(angle, f.nan()), steep
}

func (f format) asin(x *ir.Expr) *ir.Expr {
	angle, steep := f.arc(x)
	return f.flipped(steep.Select(f.k(math.Pi/2).Sub(angle), angle), f.bits(x))
}

func (f format) acos(x *ir.Expr) *ir.Expr {
	angle, steep := f.arc(x)
	signed := f.flipped(angle, f.bits(x))
	return steep.Select(f.hasSign(x).Select(f.k(math.Pi), f.k(0)).Add(signed), f.k(math.Pi/2).Sub(signed))
}

// slope is atan(y/x), for finite operands that are not negative, of which the greater is far from
// underflow and overflow. It measures from the nearest of the axes and the diagonal.
func (f format) slope(y, x *ir.Expr) *ir.Expr {
	flat, steep := y.Add(y).Le(x), x.Add(x).Le(y)
	pick := func(a, b, c *ir.Expr) *ir.Expr { return flat.Select(a, steep.Select(b, c)) }
	t := pick(y, neg(x), y.Sub(x)).Div(pick(x, y, y.Add(x)))
	return ir.Strict(pick(f.k(0), f.k(math.Pi/2), f.k(math.Pi/4)).Add(f.oddSeries(atanSeries, t, t.Mul(t), 0.25)))
}

func (f format) atan(x *ir.Expr) *ir.Expr {
	return f.odd(f.slope(abs(x).Min(f.twoTo(f.bias/2)), f.k(1)), x)
}

// atan2 has the special cases of Go's math.Atan2.
func (f format) atan2(y, x *ir.Expr) *ir.Expr {
	size := abs(y).Max(abs(x))
	scale, infinite := f.towardsOne(size, f.bias/2, f.bias/4), size.Eq(f.inf())
	tame := func(v *ir.Expr) *ir.Expr {
		return infinite.Select(one(abs(v).Eq(f.inf()), v), ir.Strict(abs(v).Mul(scale)))
	}
	angle := y.Eq(f.k(0)).Select(f.k(0), f.slope(tame(y), tame(x)))
	return unlessNaN(x, f.odd(f.hasSign(x).Select(f.k(math.Pi).Sub(angle), angle), y))
}
