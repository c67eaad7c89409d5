package formula

import (
	"math"

	"github.com/lux/lux/ir"
)

// roughly is the error that a fast function's polynomial may have.
const roughly = 1.2e-5

var (
	exp2Series = taylor(1, func(i float64) float64 { return math.Ln2 / i })
	logSeries  = taylor(1, func(i float64) float64 { return -i / (i + 1) })
	// These take the square of an angle in turns.
	sinTurnSeries = taylor(2*math.Pi, func(i float64) float64 { return -4 * math.Pi * math.Pi / (2 * i * (2*i + 1)) })
	cosTurnSeries = taylor(1, func(i float64) float64 { return -4 * math.Pi * math.Pi / (2 * i * (2*i - 1)) })
)

// fastExp relies on the exponents just outside the normal range being those of zero and infinity.
func (f format) fastExp(x *ir.Expr) *ir.Expr {
	t := x.Mul(f.k(math.Log2E)).Clamp(f.k(float64(-f.bias)), f.k(float64(f.bias+1)))
	n := floor(t)
	sum := append(series{1}, exp2Series[1:].shortened(0, 1, 2*roughly)...).at(t.Sub(n))
	return unlessNaN(x, sum.Mul(f.power(n)))
}

func (f format) fastLog(x *ir.Expr) *ir.Expr {
	u, n := f.nearOne(x)
	return f.logEdges(x, logSeries.shortened(math.Sqrt2/2-1, math.Sqrt2-1, roughly).at(u).Mul(u).Add(n.Mul(f.k(math.Ln2))))
}

func (f format) fastPow(x, y *ir.Expr) *ir.Expr {
	return y.Eq(f.k(0)).Select(f.k(1), f.fastExp(y.Mul(f.fastLog(x))))
}

// turns is the angle x as a part of a turn, from -½ to ½.
func (f format) turns(x *ir.Expr) *ir.Expr {
	t := ir.Strict(x.Mul(f.k(0.5 / math.Pi)))
	return ir.Strict(t.Sub(round(t)))
}

func (f format) fastSin(x *ir.Expr) *ir.Expr {
	t := f.turns(x)
	return sinTurnSeries.shortened(0, 0.25, 3*roughly).at(t.Mul(t)).Mul(t)
}

func (f format) fastCos(x *ir.Expr) *ir.Expr {
	t := f.turns(x)
	return append(series{1}, cosTurnSeries[1:].shortened(0, 0.25, 4*roughly)...).at(t.Mul(t))
}

func (f format) inverse(x *ir.Expr) *ir.Expr { return f.k(1).Div(x) }

func (f format) inverseSqrt(x *ir.Expr) *ir.Expr { return f.k(1).Div(sqrt(x)) }
