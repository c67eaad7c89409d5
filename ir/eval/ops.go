package eval

import (
	"math"
	"math/bits"

	"github.com/lux/lux/ir"
)

// An operator computes one lane from the bits of up to three operands.
type operator func(a, b, c uint64) uint64

// operatorOf defines what each lanewise operation means.
func operatorOf(e *ir.Expr) operator {
	t := e.Args[0].Type
	switch {
	case e.Op == ir.OpSelect, e.Op == ir.OpIf:
		return func(cond, a, b uint64) uint64 {
			if cond != 0 {
				return a
			}
			return b
		}
	case e.Op == ir.OpCast:
		return cast(t.Elem(), e.Type.Elem())
	case e.Op == ir.OpReinterpret, e.Op == ir.OpLikely, e.Op == ir.OpStrict, e.Op == ir.OpPromise:
		return func(a, _, _ uint64) uint64 { return e.Type.Wrap(a) }
	case e.Op.IsCompare() && t.IsFloat():
		return compare(e.Op, t.FloatOf)
	case e.Op.IsCompare() && t.IsSigned():
		return compare(e.Op, func(v uint64) int64 { return int64(v) })
	case e.Op.IsCompare():
		return compare(e.Op, func(v uint64) uint64 { return v })
	case t.IsFloat():
		// Rounding twice is harmless: float64 has over twice float32's precision.
		f := floatOps[e.Op]
		return func(a, b, _ uint64) uint64 { return t.FloatBits(f(t.FloatOf(a), t.FloatOf(b))) }
	case t.IsSigned():
		f := integerOp[int64](e.Op, t)
		return func(a, b, _ uint64) uint64 { return t.Wrap(uint64(f(int64(a), int64(b)))) }
	}
	f := integerOp[uint64](e.Op, t)
	return func(a, b, _ uint64) uint64 { return t.Wrap(f(a, b)) }
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func compare[N int64 | uint64 | float64](op ir.Op, of func(uint64) N) operator {
	switch op {
	case ir.OpEq:
		return func(a, b, _ uint64) uint64 { return truth(of(a) == of(b)) }
	case ir.OpNe:
		return func(a, b, _ uint64) uint64 { return truth(of(a) != of(b)) }
	case ir.OpLt:
		return func(a, b, _ uint64) uint64 { return truth(of(a) < of(b)) }
	}
	return func(a, b, _ uint64) uint64 { return truth(of(a) <= of(b)) }
}

func integerOp[N int64 | uint64](op ir.Op, t ir.Type) func(a, b N) N {
	lo, _ := t.Limits()
	least, most := N(lo), N(t.Wrap(uint64(lo-1)))
	switch op {
	case ir.OpAdd:
		return func(a, b N) N { return a + b }
	case ir.OpSub:
		return func(a, b N) N { return a - b }
	case ir.OpMul:
		return func(a, b N) N { return a * b }
	case ir.OpDiv:
		return Div[N]
	case ir.OpMod:
		return Mod[N]
	case ir.OpMin:
		return func(a, b N) N { return min(a, b) }
	case ir.OpMax:
		return func(a, b N) N { return max(a, b) }
	case ir.OpAnd:
		return func(a, b N) N { return a & b }
	case ir.OpOr:
		return func(a, b N) N { return a | b }
	case ir.OpXor:
		return func(a, b N) N { return a ^ b }
	case ir.OpShl:
		return func(a, b N) N { return shift(a, b, b >= 0) }
	case ir.OpShr:
		return func(a, b N) N { return shift(a, b, b < 0) }
	case ir.OpSaturatingAdd:
		return func(a, b N) N { return limited(a+b, b < 0 && a < least-b, b > 0 && a > most-b, least, most) }
	case ir.OpSaturatingSub:
		return func(a, b N) N { return limited(a-b, b > 0 && a < least+b, b < 0 && a > most+b, least, most) }
	case ir.OpMulHigh:
		return func(a, b N) N { return a * b >> 32 }
	case ir.OpPopCount:
		return func(a, _ N) N { return N(bits.OnesCount64(uint64(a))) }
	case ir.OpBitLen:
		return func(a, _ N) N { return N(bits.Len64(uint64(a))) }
	case ir.OpNot:
		return func(a, _ N) N { return ^a }
	case ir.OpAbs:
		return func(a, _ N) N { return abs(a) }
	}
	panic("eval: " + op.String() + " is not an integer operation")
}

func limited[N int64 | uint64](v N, under, over bool, least, most N) N {
	switch {
	case under:
		return least
	case over:
		return most
	}
	return v
}

func abs[N int64 | uint64](a N) N {
	if a < 0 {
		return -a
	}
	return a
}

func shift[N int64 | uint64](a, count N, left bool) N {
	if left {
		return a << uint64(abs(count))
	}
	return a >> uint64(abs(count))
}

// Mod is the Euclidean remainder, which is never negative. It is 0 if b is.
func Mod[N int64 | uint64](a, b N) N {
	if b == 0 {
		return 0
	}
	r := a % b
	if r < 0 {
		r += abs(b)
	}
	return r
}

// Div is the quotient that goes with Mod. It is 0 if b is.
func Div[N int64 | uint64](a, b N) N {
	switch {
	case b == 0:
		return 0
	case a%b >= 0:
		return a / b
	case b > 0:
		return a/b - 1
	}
	return a/b + 1
}

func cast(from, to ir.Type) operator {
	switch {
	case to.IsBool() && from.IsFloat():
		return func(a, _, _ uint64) uint64 { return truth(from.FloatOf(a) != 0) }
	case to.IsBool():
		return func(a, _, _ uint64) uint64 { return truth(a != 0) }
	case from.IsFloat() && to.IsFloat():
		return func(a, _, _ uint64) uint64 { return to.FloatBits(from.FloatOf(a)) }
	case from.IsFloat():
		return func(a, _, _ uint64) uint64 { return saturate(from.FloatOf(a), to) }
	case to.IsFloat() && from.IsSigned():
		return func(a, _, _ uint64) uint64 { return toFloat(int64(a), to) }
	case to.IsFloat():
		return func(a, _, _ uint64) uint64 { return toFloat(a, to) }
	}
	return func(a, _, _ uint64) uint64 { return to.Wrap(a) }
}

func toFloat[N int64 | uint64](v N, t ir.Type) uint64 {
	size := uint64(abs(v))
	if t.Bits < 64 && size >= 1<<53 {
		// What float64 would round off is kept as one bit, so that v is rounded only once.
		size = size&^0xfff | truth(size&0xfff != 0)<<11
	}
	if v < 0 {
		return t.FloatBits(-float64(size))
	}
	return t.FloatBits(float64(size))
}

// saturate truncates v to the nearest value of integer type t. NaN gives 0.
func saturate(v float64, t ir.Type) uint64 {
	lo, hi := t.Limits()
	switch {
	case math.IsNaN(v):
		return 0
	case v <= float64(lo):
		return uint64(lo)
	case t == ir.Uint64 && v >= 1<<64:
		return math.MaxUint64
	case t == ir.Uint64:
		return uint64(v)
	case v >= float64(hi):
		return uint64(hi)
	}
	return uint64(int64(v))
}
