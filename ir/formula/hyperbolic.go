package formula

import "github.com/lux/lux/ir"

var sinhSeries = taylor(1, func(i float64) float64 { return 1 / (2 * i * (2*i + 1)) })

// tanhSeries follows from tanh' = 1 - tanh².
var tanhSeries = func() series {
	s := series{1}
	for n := 1; n < taylorTerms; n++ {
		square := 0.0
		for i := range n {
			square += float64(s[i] * s[n-1-i])
		}
		s = append(s, -square/float64(2*n+1))
	}
	return s
}()

// halves gives e^|x| / 2 and e^-|x| / 2. The second is right only where it matters beside the first.
func (f format) halves(x *ir.Expr) (rising, falling *ir.Expr) {
	rising = f.scaledExp(abs(x), -1)
	return rising, f.k(0.25).Div(rising.Min(f.twoTo(f.mantissa)))
}

func (f format) sinh(x *ir.Expr) *ir.Expr {
	a := abs(x)
	rising, falling := f.halves(x)
	return f.odd(a.Lt(f.k(1)).Select(f.oddSeries(sinhSeries, a, a.Mul(a), 1), rising.Sub(falling)), x)
}

func (f format) cosh(x *ir.Expr) *ir.Expr {
	rising, falling := f.halves(x)
	// A rough quotient could take the sum below 1.
	return unlessNaN(x, rising.Add(falling).Max(f.k(1)))
}

func (f format) tanh(x *ir.Expr) *ir.Expr {
	const near = 0.625
	a := abs(x).Min(f.k(float64(f.mantissa) / 2))
	far := f.k(1).Sub(f.k(2).Div(f.scaledExp(a.Add(a), 0).AddK(1)))
	return f.odd(a.Lt(f.k(near)).Select(f.oddSeries(tanhSeries, a, a.Mul(a), near*near), far), x)
}

// log1p is log(1 + u) for a finite u ≥ 0. Where doubled holds it is log(2·(1 + u)).
func (f format) log1p(u, doubled *ir.Expr) *ir.Expr {
	rest, n := f.nearOne(u.AddK(1))
	rest = n.Eq(f.k(0)).Select(u, rest)
	if doubled != nil {
		n = n.Add(one(doubled, n))
	}
	return f.logOf(rest, n)
}

// area is log(1 + u), for the u that an inverse function makes of a. Where a is so large
// that u might overflow, it is log(2a).
func (f format) area(a, u *ir.Expr) *ir.Expr {
	large := f.twoTo(f.mantissa + 2).Lt(a)
	return a.Lt(f.inf()).Select(f.log1p(large.Select(a, u), large), a)
}

func (f format) asinh(x *ir.Expr) *ir.Expr {
	a := abs(x)
	square := a.Mul(a)
	return f.flipped(f.area(a, a.Add(square.Div(sqrt(square.AddK(1)).AddK(1)))), f.bits(x))
}

func (f format) acosh(x *ir.Expr) *ir.Expr {
	t := ir.Strict(x.AddK(-1))
	return x.Lt(f.k(1)).Select(f.nan(), f.area(x, t.Add(sqrt(t.Mul(t.AddK(2))))))
}

func (f format) atanh(x *ir.Expr) *ir.Expr {
	a := abs(x)
	// The quotient is 2a/(1-a), less the 2a that needs no division.
	twice := a.Add(a)
	value := f.log1p(twice.Add(twice.Mul(a).Div(ir.Strict(f.k(1).Sub(a)))), nil).Mul(f.k(0.5))
	return f.flipped(a.Lt(f.k(1)).Select(value, a.Eq(f.k(1)).Select(f.inf(), f.nan())), f.bits(x))
}
