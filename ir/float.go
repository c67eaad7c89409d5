package ir

import (
	"math"
	"math/big"
	"sync"
)

// Mantissa is the number of bits that a floating-point type stores after the point.
func (t Type) Mantissa() int {
	switch {
	case t.Bits == 64:
		return 52
	case t.Bits == 32:
		return 23
	case t.Kind == KindBFloat:
		return 7
	}
	return 10
}

// Bias is the greatest exponent of a floating-point type, and what it adds to one to store it.
func (t Type) Bias() int { return 1<<(int(t.Bits)-t.Mantissa()-2) - 1 }

// Infinity is the encoding of +∞ in a floating-point type. Those of NaNs follow it.
func (t Type) Infinity() uint64 { return uint64(2*t.Bias()+1) << t.Mantissa() }

// FloatBits encodes v in floating-point type t, rounding to nearest even.
func (t Type) FloatBits(v float64) uint64 {
	switch t.Bits {
	case 32:
		return uint64(math.Float32bits(float32(v)))
	case 64:
		return math.Float64bits(v)
	}
	sign, size, mantissa := math.Float64bits(v)>>63<<15, math.Abs(v), t.Mantissa()
	switch {
	case math.IsNaN(v):
		return sign | t.Infinity() | 1<<(mantissa-1)
	case math.IsInf(v, 0):
		return sign | t.Infinity()
	}
	// The leading digit, and any carry out of it, count towards the exponent.
	exponent := max(math.Ilogb(size), 1-t.Bias())
	digits := uint64(math.RoundToEven(math.Ldexp(size, mantissa-exponent)))
	return sign | min(uint64(exponent+t.Bias()-1)<<mantissa+digits, t.Infinity())
}

// FloatOf decodes a value of floating-point type t.
func (t Type) FloatOf(bits uint64) float64 {
	switch {
	case t.Bits == 32:
		return float64(math.Float32frombits(uint32(bits)))
	case t.Bits != 16:
		return math.Float64frombits(bits)
	}
	size, mantissa := bits&0x7fff, t.Mantissa()
	steps := max(size>>mantissa, 1) - 1
	v := math.Ldexp(float64(size-steps<<mantissa), int(steps)+1-t.Bias()-mantissa)
	switch {
	case size > t.Infinity():
		return math.NaN()
	case size == t.Infinity():
		v = math.Inf(1)
	}
	return math.Copysign(v, -float64(bits>>15&1)+0.5)
}

// HalfPi is π/2, with enough digits to divide the greatest float64 by it and keep the remainder.
func HalfPi() *big.Float { return new(big.Float).Copy(halfPi()) }

// halfPi sums 1 + 1/3 + (1·2)/(3·5) + …, which gains a bit with each term.
var halfPi = sync.OnceValue(func() *big.Float {
	const bits = 1400
	sum, term := new(big.Int), new(big.Int).Lsh(big.NewInt(1), bits)
	for n := int64(1); term.Sign() > 0; n++ {
		sum.Add(sum, term)
		term.Quo(term.Mul(term, big.NewInt(n)), big.NewInt(2*n+1))
	}
	return new(big.Float).SetMantExp(new(big.Float).SetInt(sum), -bits)
})
