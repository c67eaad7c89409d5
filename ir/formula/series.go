package formula

import (
	"math"

	"github.com/lux/lux/ir"
)

// A series holds the coefficients of a polynomial, the constant first. Products
// are converted here so that Go fuses none, and every machine finds the same ones.
type series []float64

// taylorTerms is enough for every series here to converge in float64.
const taylorTerms = 36

// taylor is the series that starts with first, and in which term i is ratio(i) times the one before.
func taylor(first float64, ratio func(i float64) float64) series {
	s := series{first}
	for i := 1; i < taylorTerms; i++ {
		s = append(s, s[i-1]*ratio(float64(i)))
	}
	return s
}

// shortened is the shortest polynomial that Chebyshev's economization finds
// within tolerance of s, from lo to hi.
func (s series) shortened(lo, hi, tolerance float64) series {
	basis, short := chebyshev(lo, hi, len(s)), append(series(nil), s...)
	for n := len(s) - 1; ; n-- {
		// The polynomial that cancels the last term is nowhere larger than this.
		size := 2 * math.Abs(short[n])
		for range n {
			size = float64(size * (hi - lo) / 4)
		}
		if tolerance -= size; tolerance < 0 || n == 0 {
			return short[:n+1]
		}
		for i := range n {
			short[i] -= float64(short[n] * basis[n][i])
		}
	}
}

// chebyshev lists the first n Chebyshev polynomials for lo…hi, each scaled to a leading coefficient of 1.
func chebyshev(lo, hi float64, n int) []series {
	middle, radius := (lo+hi)/2, (hi-lo)/2
	list, weight := []series{{1}, {-middle, 1}}, radius*radius/2
	for k := 2; k < n; k++ {
		next := append(series{0}, list[k-1]...)
		for i, c := range list[k-1] {
			next[i] -= float64(middle * c)
		}
		for i, c := range list[k-2] {
			next[i] -= float64(weight * c)
		}
		list, weight = append(list, next), radius*radius/4
	}
	return list
}

// at evaluates s by Horner's rule.
func (s series) at(x *ir.Expr) *ir.Expr {
	sum := ir.Float(x.Type, s[len(s)-1])
	for i := len(s) - 2; i >= 0; i-- {
		sum = sum.Mul(x).Add(ir.Float(x.Type, s[i]))
	}
	return sum
}

// tail sums all but the first term of s, for z from 0 to limit, to a fraction of the last place.
func (f format) tail(s series, z *ir.Expr, limit float64) *ir.Expr {
	return s[1:].shortened(0, limit, math.Ldexp(0.3, -int(f.mantissa))/limit).at(z).Mul(z)
}

// oddSeries is x·s(z), where s starts with 1 and z is x², at most limit.
func (f format) oddSeries(s series, x, z *ir.Expr, limit float64) *ir.Expr {
	return f.tail(s, z, limit).Mul(x).Add(x)
}
