package conformance

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// A meaning is an operation on integers of any size.
type meaning func(a, b *big.Int) *big.Int

func bigOf(t ir.Type, bits uint64) *big.Int {
	if t.IsSigned() {
		return big.NewInt(int64(bits))
	}
	return new(big.Int).SetUint64(bits)
}

// wrapping is m on operands of type from, with the low bits of its result in type to.
func (m meaning) wrapping(from, to ir.Type) func(a, b uint64) uint64 {
	return func(a, b uint64) uint64 {
		return to.Wrap(new(big.Int).And(m(bigOf(from, a), bigOf(from, b)), bigOf(ir.Uint64, math.MaxUint64)).Uint64())
	}
}

func (m meaning) saturating(t ir.Type) meaning {
	lo, _ := t.Limits()
	least, most := big.NewInt(lo), bigOf(t, t.Wrap(uint64(lo-1)))
	return func(a, b *big.Int) *big.Int {
		switch v := m(a, b); {
		case v.Cmp(least) < 0:
			return least
		case v.Cmp(most) > 0:
			return most
		default:
			return v
		}
	}
}

// shifted divides m's result by 2^n, rounding down, or to nearest with ties upwards.
func (m meaning) shifted(n int64, round bool) meaning {
	return func(a, b *big.Int) *big.Int {
		v := new(big.Int).Lsh(m(a, b), uint(max(-n, 0)))
		if round && n > 0 {
			v.Add(v, new(big.Int).Lsh(big.NewInt(1), uint(n-1)))
		}
		return v.Rsh(v, uint(max(n, 0)))
	}
}

func of(op func(z, a, b *big.Int) *big.Int) meaning {
	return func(a, b *big.Int) *big.Int { return op(new(big.Int), a, b) }
}

var sum, difference, product = of((*big.Int).Add), of((*big.Int).Sub), of((*big.Int).Mul)

func dividing(op func(z, a, b *big.Int) *big.Int) meaning {
	return func(a, b *big.Int) *big.Int {
		if b.Sign() == 0 {
			return b
		}
		return op(new(big.Int), a, b)
	}
}

// roundingShift shifts right by direction times its count.
func roundingShift(direction int64) meaning {
	return func(a, b *big.Int) *big.Int {
		count, _ := b.Float64()
		return meaning(func(a, _ *big.Int) *big.Int { return a }).shifted(direction*int64(min(max(count, -99), 99)), true)(a, b)
	}
}

func lerp(weight func(a, b *big.Int) int64, whole int64) meaning {
	return func(a, b *big.Int) *big.Int {
		v := new(big.Rat).Mul(new(big.Rat).SetInt(difference(b, a)), big.NewRat(weight(a, b), whole))
		v.Add(v, big.NewRat(1, 2))
		return sum(a, new(big.Int).Div(v.Num(), v.Denom()))
	}
}

func fixedPoint[T lux.Integer]() suite {
	t := buffer.TypeOf[T]()
	b, width := newBatch[T, T](t.String(), edgePairs(t)), int(t.Bits)
	lo, _ := t.Limits()
	try := func(name string, op func(a, b lux.Value[T]) lux.Expr[T], m meaning, constants ...int64) {
		exact := m.wrapping(t, t)
		b.define(name, op(b.a, b.b), exact)
		for _, c := range values(t, constants...) {
			b.define(name+" with "+t.Format(c), op(b.a, lux.K(T(c))), func(a, _ uint64) uint64 { return exact(a, c) })
		}
	}
	try("Quo", lux.Quo, dividing((*big.Int).Quo), 0, -1, 4, -7, lo)
	try("Rem", lux.Rem, dividing((*big.Int).Rem), 0, -1, 4, -7, lo)
	try("SaturatingAdd", lux.SaturatingAdd, sum.saturating(t), -1, 100)
	try("SaturatingSub", lux.SaturatingSub, difference.saturating(t), lo, 100)
	try("HalvingAdd", lux.HalvingAdd, sum.shifted(1, false))
	try("Average", lux.Average, sum.shifted(1, true), lo-1)
	try("HalvingSub", lux.HalvingSub, difference.shifted(1, false))
	try("RoundingHalvingSub", lux.RoundingHalvingSub, difference.shifted(1, true))
	try("RoundingShr", lux.RoundingShr, roundingShift(1), 3, int64(width))
	try("RoundingShl", lux.RoundingShl, roundingShift(-1), -3)
	for _, n := range []int{0, 1, width - 1, width, width + 1, 2*width - 1} {
		b.define(fmt.Sprint("MulShr by ", n), lux.MulShr(b.a, b.b, n), product.shifted(int64(n), false).saturating(t).wrapping(t, t))
		b.define(fmt.Sprint("RoundingMulShr by ", n), lux.RoundingMulShr(b.a, b.b, n), product.shifted(int64(n), true).saturating(t).wrapping(t, t))
	}
	lerps[T, uint8](b)
	lerps[T, uint16](b)
	counts(b)
	return b
}

func lerps[T lux.Integer, W uint8 | uint16](b *batch[T, T]) {
	t, whole := buffer.TypeOf[T](), int64(^W(0))
	weight := func(a, b *big.Int) int64 { return int64(W(T(wordOf(a) - wordOf(b)))) }
	b.define(fmt.Sprint("LerpFixed by (a-b)/", whole), lux.LerpFixed(b.a, b.b, lux.Cast[W](b.a.Sub(b.b))), lerp(weight, whole).wrapping(t, t))
	b.define(fmt.Sprint("LerpFixed by all of ", whole), lux.LerpFixed(b.a, b.b, lux.K(W(whole))), func(_, b uint64) uint64 { return b })
}

func wordOf(v *big.Int) uint64 {
	if v.Sign() < 0 {
		return uint64(v.Int64())
	}
	return v.Uint64()
}

func counts[T lux.Integer](b *batch[T, T]) {
	width := int(buffer.TypeOf[T]().Bits)
	count := func(name string, value lux.Expr[T], f func(uint64) int) {
		b.define(name, value, func(a, _ uint64) uint64 { return uint64(min(f(a<<(64-width)>>(64-width)), width)) })
	}
	count("PopCount", lux.PopCount(b.a), bits.OnesCount64)
	count("LeadingZeros", lux.LeadingZeros(b.a), func(v uint64) int { return width - bits.Len64(v) })
	count("TrailingZeros", lux.TrailingZeros(b.a), bits.TrailingZeros64)
}

func fixedPoints() []suite {
	return []suite{
		fixedPoint[int8](), fixedPoint[int16](), fixedPoint[int32](), fixedPoint[int64](),
		fixedPoint[uint8](), fixedPoint[uint16](), fixedPoint[uint32](), fixedPoint[uint64](),
	}
}

// widened takes b as type B, and the difference, which may be negative, in type Signed.
func widened[T, B, Wide, Signed lux.Integer]() suite {
	t, other, wide := buffer.TypeOf[T](), buffer.TypeOf[B](), buffer.TypeOf[Wide]()
	b := newBatch[T, Wide](fmt.Sprint(t, " and ", other), edgePairs(t))
	exact := func(m meaning) func(a, b uint64) uint64 {
		return meaning(func(a, b *big.Int) *big.Int { return m(a, bigOf(other, other.Wrap(wordOf(b)))) }).wrapping(t, wide)
	}
	b.define("WideningAdd", lux.WideningAdd[Wide](b.a, lux.Cast[B](b.b)), exact(sum))
	b.define("WideningMul", lux.WideningMul[Wide](b.a, lux.Cast[B](b.b)), exact(product))
	b.define("WideningSub", lux.Cast[Wide](lux.WideningSub[Signed](b.a, lux.Cast[B](b.b))), exact(difference))
	return b
}

func widenings() []suite {
	return []suite{
		widened[uint8, uint8, uint16, int16](), widened[uint8, int8, int16, int16](), widened[int16, int16, int32, int32](),
		widened[uint16, uint16, uint32, int32](), widened[int32, uint32, int64, int64](), widened[uint32, uint32, uint64, int64](),
	}
}
