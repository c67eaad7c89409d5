package formula

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/lux/lux/ir"
)

// reduce writes a, which is not negative, as r plus a number of quarter turns, with r
// within about ±π/4 and all its digits right. Only the number's last two bits are meant.
func (f format) reduce(a *ir.Expr) (r, quarters *ir.Expr) {
	// Below 2^few, the number of turns has so few digits that its products with parts of π/2 are exact.
	few := map[int64]int64{32: 12, 64: 20}[f.width]
	shifter := f.twoTo(f.mantissa)
	shifted := ir.Strict(a.Mul(f.k(2 / math.Pi)).Add(shifter))
	n, r := ir.Strict(shifted.Sub(shifter)), a
	for _, part := range halfPiParts(int(f.mantissa + 1 - few)) {
		r = ir.Strict(r.Sub(n.Mul(f.k(part))))
	}

	// A lazy choice has one result, so the turns travel in the two top bits of r's exponent, which are 01.
	huge, spare := f.twoTo(few).Le(a).And(a.Lt(f.inf())), f.width-3
	farR, farQuarters := f.reduceHuge(f.bits(a))
	both := ir.New(ir.OpIf, huge, and(f.bits(farR), ^(3<<spare)).Or(shl(farQuarters, spare)), ir.Int(f.word, 0))
	return huge.Select(f.float(and(both, ^(3<<spare)).Or(both.K(1<<spare))), r), huge.Select(shr(both, spare), f.bits(shifted))
}

// halfPiParts gives three parts of π/2 that have the given number of bits each, and then the rest.
func halfPiParts(digits int) (parts []float64) {
	rest := ir.HalfPi()
	for i := range 3 {
		v, _ := rest.Float64()
		unit := math.Ldexp(1, 1-(i+1)*digits)
		part := math.Round(v/unit) * unit
		parts = append(parts, part)
		rest.Sub(rest, big.NewFloat(part))
	}
	last, _ := rest.Float64()
	return append(parts, last)
}

// reduceHuge is Payne and Hanek's reduction. It multiplies a's mantissa by three words
// of 2/π, from the first bit that does not make whole turns.
func (f format) reduceHuge(a *ir.Expr) (r, quarters *ir.Expr) {
	m, w := f.digits(a), f.window(f.exponent(a).AddK(f.width-f.bias-f.mantissa-2))
	middle := m.Mul(w[1])
	low := middle.Add(MulHigh(m, w[2]))
	high := m.Mul(w[0]).Add(MulHigh(m, w[1])).Add(one(low.Lt(middle), m))
	quarters = shr(high.AddK(1<<(f.width-3)), f.width-2)

	// What follows the turns' two bits is a signed fraction. No float is so near a
	// multiple of π/2 that the first word of its magnitude is zero.
	high, low = f.funnel(high, low, m.K(2)), shl(low, 2)
	sign := ir.Cast(f.word, shr(ir.Cast(f.signed, high), f.width-1))
	high, low = high.Xor(sign), low.Xor(sign)
	zeros := and(m.K(f.width).Sub(ir.New(ir.OpBitLen, high)), f.width-1)
	angle := MulHigh(f.funnel(high, low, zeros), f.wordOf(ir.HalfPi(), f.width-2))
	return f.flipped(ir.Strict(ir.Cast(f.t, ir.Cast(f.signed, angle)).Mul(f.integerPower(m.K(2-f.width).Sub(zeros)))), sign), quarters
}

// funnel is the first word of two, after a shift to the left by less than a word.
func (f format) funnel(high, low, n *ir.Expr) *ir.Expr {
	return high.Shl(n).Or(shr(low, 1).Shr(n.K(f.width - 1).Sub(n)))
}

// window gives three words of 2/π from a bit position, which counts from a word before the point.
func (f format) window(position *ir.Expr) (w [3]*ir.Expr) {
	last := (f.bias + f.width - f.mantissa - 2) / f.width
	inverse := new(big.Float).Quo(big.NewFloat(1), ir.HalfPi())
	var table []*ir.Expr
	for i := range last + 4 {
		table = append(table, f.wordOf(inverse, i*f.width))
	}
	// Each bit of the position, in words, moves the table along.
	for step := 1 << (bits.Len64(uint64(last)) - 1); step > 0; step /= 2 {
		stays := and(position, int64(step)*f.width).Eq(position.K(0))
		for i := range len(table) - step {
			table[i] = stays.Select(table[i], table[i+step])
		}
	}
	for i := range w {
		w[i] = f.funnel(table[i], table[i+1], and(position, f.width-1))
	}
	return w
}

// wordOf is the word of v's bits that ends the given number of places after the point.
func (f format) wordOf(v *big.Float, places int64) *ir.Expr {
	whole, _ := new(big.Float).SetMantExp(v, int(places)).Int(nil)
	return ir.Const(f.word, whole.And(whole, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
}
