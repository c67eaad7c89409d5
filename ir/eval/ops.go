package eval

import (
	"math"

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
		f := integerOp[int64](e.Op)
		return func(a, b, _ uint64) uint64 { return t.Wrap(uint64(f(int64(a), int64(b)))) }
	}
	f := integerOp[uint64](e.Op)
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

func unary(f func(float64) float64) func(a, b float64) float64 {
	return func(a, _ float64) float64 { return f(a) }
}

var floatOps = map[ir.Op]func(a, b float64) float64{
	ir.OpAdd: func(a, b float64) float64 { return a + b },
	ir.OpSub: func(a, b float64) float64 { return a - b },
	ir.OpMul: func(a, b float64) float64 { return a * b },
	ir.OpDiv: func(a, b float64) float64 { return a / b },
	// The minimum or maximum of a number and NaN is the number.
	ir.OpMin: func(a, b float64) float64 {
		if b < a || math.IsNaN(a) {
			return b
		}
		return a
	},
	ir.OpMax: func(a, b float64) float64 {
		if b > a || math.IsNaN(a) {
			return b
		}
		return a
	},
	ir.OpPow:   pow,
	ir.OpNeg:   func(a, _ float64) float64 { return -a },
	ir.OpAbs:   unary(math.Abs),
	ir.OpSqrt:  unary(math.Sqrt),
	ir.OpFloor: unary(math.Floor),
	ir.OpCeil:  unary(math.Ceil),
	ir.OpRound: unary(math.RoundToEven),
	ir.OpTrunc: unary(math.Trunc),
	ir.OpExp:   unary(exp),
	ir.OpLog:   unary(math.Log),
}

// exp avoids math.Exp's early overflow on amd64.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// pow avoids math.Pow's repeated squaring for x near 1, where it loses a digit for each digit of y.
func pow(x, y float64) float64 {
	p := math.Pow(x, y)
	if size := math.Abs(x); size > 0.5 && size < 2 && size != 1 && math.Abs(y) > 4 && !math.IsNaN(p) {
		return math.Copysign(exp(y*math.Log(size)), p)
	}
	return p
}

func integerOp[N int64 | uint64](op ir.Op) func(a, b N) N {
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
	case ir.OpNot:
		return func(a, _ N) N { return ^a }
	case ir.OpAbs:
		return func(a, _ N) N { return abs(a) }
	}
	panic("eval: " + op.String() + " is not an integer operation")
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
	if t.Bits == 32 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(float64(v))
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
