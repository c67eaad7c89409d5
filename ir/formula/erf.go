package formula

import (
	"math"

	"github.com/lux/lux/ir"
)

var erfSeries = taylor(2/math.SqrtPi, func(i float64) float64 { return -(2*i - 1) / (i * (2*i + 1)) })

// erf is a series below 1, and above that 1 - e^-x² times a polynomial, until it rounds to 1.
func (f format) erf(x *ir.Expr) *ir.Expr {
	last := map[int64]float64{32: 4, 64: 6}[f.width]
	a, radius := abs(x).Min(f.k(last)), (last-1)/2
	z := a.Mul(a)
	near := f.tail(erfSeries, z, 1).Add(f.k(2 / math.SqrtPi)).Mul(a)
	factor := scaledErfc(1+radius).shortened(-radius, radius, math.Ldexp(1, -int(f.mantissa))).at(a.Sub(f.k(1 + radius)))
	return f.odd(a.Lt(f.k(1)).Select(near, f.k(1).Sub(factor.Mul(f.scaledExp(neg(z), 0)))), x)
}

// scaledErfc is the series of e^x² · erfc x about c. The ratios of its terms obey a
// recurrence that is stable backwards, from anywhere far enough out.
func scaledErfc(c float64) series {
	const terms, start = 64, 200
	var ratios [start + 1]float64
	for n := start - 1; n >= 0; n-- {
		ratios[n] = 0.5 / (c + float64(float64(n+1)*ratios[n+1]))
	}
	s := series{ratios[0] * (2 / math.SqrtPi)}
	for n := 1; n < terms; n++ {
		s = append(s, -2*ratios[n]*s[n-1])
	}
	return s
}
