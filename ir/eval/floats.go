package eval

import (
	"math"
	"math/big"

	"github.com/lux/lux/ir"
)

func unary(f func(float64) float64) func(a, b float64) float64 {
	return func(a, _ float64) float64 { return f(a) }
}

// floatOps gives a fast approximation the value that it approximates.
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
	ir.OpNeg:   func(a, _ float64) float64 { return -a },
	ir.OpAbs:   unary(math.Abs),
	ir.OpSqrt:  unary(math.Sqrt),
	ir.OpFloor: unary(math.Floor),
	ir.OpCeil:  unary(math.Ceil),
	ir.OpRound: unary(math.RoundToEven),
	ir.OpTrunc: unary(math.Trunc),
	ir.OpExp:   unary(exp),
	ir.OpLog:   unary(math.Log),
	ir.OpPow:   pow,
	ir.OpHypot: math.Hypot,

	ir.OpSin: unary(sin),
	ir.OpCos: unary(cos),
	ir.OpTan: func(a, _ float64) float64 { return sin(a) / cos(a) },
	// Go's own Asin and Acos lose half their digits near 1.
	ir.OpAsin:  func(a, _ float64) float64 { return math.Atan2(a, math.Sqrt((1-a)*(1+a))) },
	ir.OpAcos:  func(a, _ float64) float64 { return 2 * math.Atan2(math.Sqrt(1-a), math.Sqrt(1+a)) },
	ir.OpAtan:  unary(math.Atan),
	ir.OpAtan2: func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }, // Go loses the sign of a tiny y/x

	ir.OpSinh:  func(a, _ float64) float64 { return math.Copysign(hyperbolic(math.Sinh, a), a) },
	ir.OpCosh:  func(a, _ float64) float64 { return hyperbolic(math.Cosh, a) },
	ir.OpTanh:  unary(math.Tanh),
	ir.OpAsinh: unary(math.Asinh),
	ir.OpAcosh: unary(math.Acosh),
	ir.OpAtanh: unary(math.Atanh),
	ir.OpErf:   unary(math.Erf),

	ir.OpFastExp:         unary(exp),
	ir.OpFastLog:         unary(math.Log),
	ir.OpFastPow:         fastPow,
	ir.OpFastSin:         unary(sin),
	ir.OpFastCos:         unary(cos),
	ir.OpFastInverse:     func(a, _ float64) float64 { return 1 / a },
	ir.OpFastInverseSqrt: func(a, _ float64) float64 { return 1 / math.Sqrt(a) },
}

// exp avoids math.Exp's early overflow on amd64.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// hyperbolic avoids the early overflow of math.Sinh and math.Cosh.
func hyperbolic(f func(float64) float64, x float64) float64 {
	if x = math.Abs(x); x > 709 {
		return math.Exp(x-2) * (math.E * math.E / 2)
	}
	return f(x)
}

// pow avoids math.Pow's repeated squaring for x near 1, where it loses a digit for each digit of y.
func pow(x, y float64) float64 {
	p := math.Pow(x, y)
	if size := math.Abs(x); size > 0.5 && size < 2 && size != 1 && math.Abs(y) > 4 && !math.IsNaN(p) {
		return math.Copysign(exp(y*math.Log(size)), p)
	}
	return p
}

func fastPow(x, y float64) float64 {
	if y == 0 {
		return 1
	}
	return exp(y * math.Log(x))
}

func sin(x float64) float64 { return turned(math.Sin(x), x, 0) }

func cos(x float64) float64 { return turned(math.Cos(x), x, 1) }

// turned is the sine of x plus some quarter turns. Go's estimate has few correct
// digits near a root, the fewer the larger x is.
func turned(estimate, x float64, quarters uint) float64 {
	if size := math.Abs(x); size < 1 || math.Abs(estimate) > size/(1<<30) || math.IsNaN(estimate) {
		return estimate
	}
	quarter := ir.HalfPi()
	turns := new(big.Float).Quo(big.NewFloat(x), quarter)
	whole, _ := new(big.Float).Add(turns, big.NewFloat(math.Copysign(0.5, x))).Int(nil)
	rest, _ := turns.Mul(turns.Sub(turns, new(big.Float).SetInt(whole)), quarter).Float64()
	s, c := math.Sincos(rest)
	return [4]float64{s, c, -s, -c}[(whole.Bit(0)+2*whole.Bit(1)+quarters)%4]
}
