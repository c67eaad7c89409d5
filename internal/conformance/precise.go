package conformance

import (
	"math"
	"math/big"
	"sync"
)

// These are the maths functions to well over a hundred bits, for finite operands in their domains.

const digits = 192

func precise(v float64) *big.Float { return big.NewFloat(v).SetPrec(digits) }

func plus(a, b *big.Float) *big.Float  { return new(big.Float).Add(a, b) }
func minus(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func times(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func over(a, b *big.Float) *big.Float  { return new(big.Float).Quo(a, b) }
func root(a *big.Float) *big.Float     { return new(big.Float).Sqrt(a) }

// scaled is v · 2^n.
func scaled(v *big.Float, n int) *big.Float { return new(big.Float).SetMantExp(v, n) }

var unit = precise(1)

// pi comes from the arithmetic-geometric mean, with digits enough for any float64's remainder.
var pi = sync.OnceValue(func() *big.Float {
	a := precise(1).SetPrec(1400)
	b, t := root(scaled(a, -1)), scaled(a, -2)
	for i := range 11 {
		mean := scaled(plus(a, b), -1)
		a, b, t = mean, root(times(a, b)), minus(t, scaled(times(minus(a, mean), minus(a, mean)), i))
	}
	return over(times(a, a), t)
})

// bigExp sums a short series for a tiny fraction of v, and squares that back.
func bigExp(v *big.Float) *big.Float {
	const halvings = 30
	if size, _ := v.Float64(); math.Abs(size) > 2000 {
		v = precise(math.Copysign(2000, size)) // which is out of range all the same
	}
	small, sum := scaled(v, -halvings), precise(1)
	for n := 7.0; n > 0; n-- {
		sum.Add(sum.Quo(sum.Mul(sum, small), precise(n)), unit)
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// bigLog takes a step of Newton's method, which doubles the digits of Go's logarithm.
func bigLog(v *big.Float) *big.Float {
	mantissa := new(big.Float)
	exponent := v.MantExp(mantissa)
	m, _ := mantissa.Float64()
	log := precise(math.Log(m) + float64(exponent)*math.Ln2)
	if math.Abs(float64(exponent)) < 2 {
		u, _ := minus(v, unit).Float64()
		log = precise(math.Log1p(u))
	}
	return plus(log, minus(over(v, bigExp(log)), unit))
}

func bigSin(v *big.Float) *big.Float {
	turns, _ := over(v, scaled(pi(), 1)).Int(nil)
	r := minus(v, times(new(big.Float).SetInt(turns), scaled(pi(), 1))).SetPrec(digits)
	square, sum := times(r, r), precise(1)
	for n := 70.0; n > 0; n -= 2 {
		sum.Sub(unit, sum.Quo(sum.Mul(sum, square), precise(n*(n+1))))
	}
	return sum.Mul(sum, r)
}

func bigCos(v *big.Float) *big.Float { return bigSin(plus(v, scaled(pi(), -1))) }

// bigAtan2 bisects the angle until a short series gives it.
func bigAtan2(y, x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return minus(times(pi(), precise(float64(y.Sign()|1))), bigAtan2(y, minus(precise(0), x)))
	}
	const halvings = 6
	for range halvings {
		x = plus(x, root(plus(times(x, x), times(y, y))))
	}
	t, sum := over(y, x), precise(0)
	for n := 17.0; n > 0; n -= 2 {
		sum = minus(over(unit, precise(n)), times(sum, times(t, t)))
	}
	return scaled(times(sum, t), halvings)
}

func bigAtan(v *big.Float) *big.Float { return bigAtan2(v, unit) }
func bigAsin(v *big.Float) *big.Float { return bigAtan2(v, root(minus(unit, times(v, v)))) }
func bigAcos(v *big.Float) *big.Float { return bigAtan2(root(minus(unit, times(v, v))), v) }
func bigTan(v *big.Float) *big.Float  { return over(bigSin(v), bigCos(v)) }

func bigSinh(v *big.Float) *big.Float { return scaled(minus(bigExp(v), over(unit, bigExp(v))), -1) }
func bigCosh(v *big.Float) *big.Float { return scaled(plus(bigExp(v), over(unit, bigExp(v))), -1) }
func bigTanh(v *big.Float) *big.Float { return over(bigSinh(v), bigCosh(v)) }

func bigAsinh(v *big.Float) *big.Float {
	return times(precise(float64(v.Sign())), bigLog(plus(new(big.Float).Abs(v), root(plus(times(v, v), unit)))))
}
func bigAcosh(v *big.Float) *big.Float { return bigLog(plus(v, root(minus(times(v, v), unit)))) }
func bigAtanh(v *big.Float) *big.Float {
	return scaled(bigLog(over(plus(unit, v), minus(unit, v))), -1)
}

func bigErf(v *big.Float) *big.Float {
	size := math.Abs(rounded(v))
	if size > 7 {
		return precise(float64(v.Sign()))
	}
	square, sum := times(v, v), precise(1)
	for n := math.Ceil(24*size + 12); n > 0; n-- {
		sum.Add(unit, sum.Quo(sum.Mul(sum, square), precise(n+0.5)))
	}
	return over(scaled(times(sum, v), 1), times(root(new(big.Float).SetPrec(digits).Set(pi())), bigExp(square)))
}

func rounded(v *big.Float) float64 {
	f, _ := v.Float64()
	return f
}

func isSpecial(v float64) bool { return v == 0 || math.IsInf(v, 0) || math.IsNaN(v) }

// refined is Go's function at its special cases, and the precise one elsewhere.
func refined(rough func(float64) float64, exact func(*big.Float) *big.Float) func(a, _ float64) float64 {
	return func(a, _ float64) float64 {
		switch v := rough(a); {
		case isSpecial(a), math.IsNaN(v), math.Abs(a) == 1 && isSpecial(v):
			return v
		case math.Abs(a) < 0x1p-30 && math.Abs(v/a-1) < 0x1p-50:
			return a // where the precise formulas cancel
		}
		return rounded(exact(precise(a)))
	}
}

func exactPow(a, b float64) float64 {
	rough := math.Pow(a, b)
	if size := math.Abs(b * math.Log(math.Abs(a))); !(size > 0 && size < 1e3) || math.IsNaN(rough) {
		return rough
	}
	return math.Copysign(rounded(bigExp(times(bigLog(precise(math.Abs(a))), precise(b)))), rough)
}

func exactAtan2(y, x float64) float64 {
	if isSpecial(y) || isSpecial(x) {
		return math.Atan2(y, x)
	}
	return rounded(bigAtan2(precise(y), precise(x)))
}

func exactHypot(a, b float64) float64 {
	if isSpecial(a) || isSpecial(b) {
		return math.Hypot(a, b)
	}
	return rounded(root(plus(times(precise(a), precise(a)), times(precise(b), precise(b)))))
}
