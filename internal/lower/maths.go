package lower

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
)

// expandMaths writes out the transcendental functions, the same way for every
// back end. Devices' own are neither accurate enough nor defined everywhere.
func expandMaths(l *lowering, launch *ir.Launch) {
	if launch.Kernel.Device {
		rewrite(launch.Kernel, l.forDrivers)
	}
	rewrite(launch.Kernel, func(e *ir.Expr) *ir.Expr {
		switch e.Op {
		case ir.OpExp:
			return exp(e.Args[0])
		case ir.OpLog:
			return log(e.Args[0])
		case ir.OpPow:
			return pow(e.Args[0], e.Args[1])
		}
		return e
	})
}

// forDrivers avoids the float operations that drivers are known to get wrong.
func (l *lowering) forDrivers(e *ir.Expr) *ir.Expr {
	if !e.Type.IsFloat() {
		return e
	}
	keepsNaN := e.Type.Bits == 32 && l.Device.PreserveNaN32 || e.Type.Bits == 64 && l.Device.PreserveNaN64
	switch {
	case e.Op == ir.OpRound && e.Type.Bits == 64:
		// Lavapipe rounds these ties the wrong way.
		return roundToEven(e.Args[0])
	case (e.Op == ir.OpMul || e.Op == ir.OpDiv) && slices.ContainsFunc(e.Args, isZero):
		// Lavapipe folds these without regard to NaN and infinity.
		return withoutZero(e)
	case !keepsNaN && e.Op == ir.OpDiv && isInfinite(e.Args[1]):
		// NVIDIA's driver multiplies by zero instead, and then folds that.
		return withoutZero(e.Args[0].Mul(e.K(0)))
	case !keepsNaN && (e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul):
		// Nothing else stops such a device from taking x - x to be 0.
		return strict(e)
	}
	return e
}

func isZero(e *ir.Expr) bool {
	c, ok := e.AsFloat()
	return ok && c == 0
}

func isInfinite(e *ir.Expr) bool {
	c, ok := e.AsFloat()
	return ok && math.IsInf(c, 0)
}

// withoutZero rewrites a product or a quotient that has a constant zero operand.
func withoutZero(e *ir.Expr) *ir.Expr {
	x, zero, nan := e.Args[0], e.Args[1], ir.Float(e.Type, math.NaN())
	if isZero(x) {
		x, zero = zero, x
	}
	size := ir.New(ir.OpAbs, x)
	switch c, _ := zero.AsFloat(); {
	case e.Op == ir.OpMul:
		return size.Lt(ir.Float(e.Type, math.Inf(1))).Select(zero, nan)
	case zero == e.Args[0]:
		return zero.Lt(size).Select(zero, nan)
	default:
		return strict(x.Mul(ir.Float(e.Type, 1/c)))
	}
}

func isWhole(x *ir.Expr) *ir.Expr { return ir.New(ir.OpFloor, x).Eq(x) }

// isOdd takes a whole number.
func isOdd(x *ir.Expr) *ir.Expr { return isWhole(x.Mul(ir.Float(x.Type, 0.5))).Not() }

func roundToEven(x *ir.Expr) *ir.Expr {
	below, half := ir.New(ir.OpFloor, x), ir.Float(x.Type, 0.5)
	rest := strict(x.Sub(below))
	return half.Lt(rest).Or(half.Eq(rest).And(isOdd(below))).Select(below.AddK(1), below)
}

// A format describes a floating-point type to the formulas below.
type format struct {
	t              ir.Type
	mantissa, bias int64
	// The series are long enough to be exact to the last place.
	expTerms, logTerms int
}

func formatOf(x *ir.Expr) format {
	if x.Type.Bits == 32 {
		return format{x.Type, 23, 127, 8, 5}
	}
	return format{x.Type, 52, 1023, 14, 11}
}

func (f format) k(v float64) *ir.Expr { return ir.Float(f.t, v) }

// polynomial is the sum of coef(i) * x^i over n terms.
func (f format) polynomial(x *ir.Expr, n int, coef func(i float64) float64) *ir.Expr {
	sum := f.k(coef(float64(n - 1)))
	for i := n - 2; i >= 0; i-- {
		sum = sum.Mul(x).Add(f.k(coef(float64(i))))
	}
	return sum
}

// power is 2^n, for a whole float n in the range of normal exponents. Adding
// 2^mantissa puts it in a float's low bits without a conversion.
func (f format) power(n *ir.Expr) *ir.Expr {
	bits := ir.Reinterpret(f.t.WithKind(ir.KindUint), strict(n.Add(f.k(float64(int64(1)<<f.mantissa+f.bias)))))
	return ir.Reinterpret(f.t, bits.Shl(bits.K(f.mantissa)))
}

func strict(e *ir.Expr) *ir.Expr { return ir.New(ir.OpStrict, e) }

// ln 2 in two parts, the first so short that its multiples are exact.
const (
	ln2High = 0x1.62ep-1
	ln2Low  = math.Ln2 - ln2High
)

// exp writes x as n*ln2 + r, so that e^x is 2^n times a short series in r.
func exp(x *ir.Expr) *ir.Expr {
	f := formatOf(x)
	limit := float64(f.bias+f.mantissa+2) * math.Ln2
	safe := x.Clamp(f.k(-limit), f.k(limit))
	n := ir.New(ir.OpRound, safe.Mul(f.k(math.Log2E)))
	r := strict(safe.Sub(n.Mul(f.k(ln2High)))).Sub(n.Mul(f.k(ln2Low)))
	series := f.polynomial(r, f.expTerms, func(i float64) float64 { return 1 / math.Gamma(i+1) })
	// Scaling in two steps overflows and underflows only if the result does.
	half := ir.New(ir.OpFloor, n.Mul(f.k(0.5)))
	return x.Eq(x).Select(strict(strict(series.Mul(f.power(half))).Mul(f.power(n.Sub(half)))), x)
}

// log writes x as m * 2^n with m near 1, and sums the series of 2*atanh((m-1)/(m+1)).
func log(x *ir.Expr) *ir.Expr {
	f := formatOf(x)
	word := f.t.WithKind(ir.KindInt)
	bits := ir.Reinterpret(word, x)
	n := bits.Sub(ir.Const(word, f.t.FloatBits(math.Sqrt2/2))).Shr(bits.K(f.mantissa))
	m := ir.Reinterpret(f.t, bits.Sub(n.Shl(bits.K(f.mantissa))))
	s := strict(m.AddK(-1)).Div(m.AddK(1))
	series := f.polynomial(s.Mul(s), f.logTerms, func(i float64) float64 { return 2 / (2*i + 1) })
	scale := ir.Cast(f.t, ir.Cast(ir.Int32, n))
	result := strict(s.Mul(series).Add(scale.Mul(f.k(ln2Low)))).Add(scale.Mul(f.k(ln2High)))

	// Denormals count as zero.
	tiny, inf := f.k(math.Ldexp(1, int(1-f.bias))), f.k(math.Inf(1))
	result = x.Lt(inf).Select(result, x)
	return x.Lt(tiny).Select(ir.New(ir.OpAbs, x).Lt(tiny).Select(f.k(math.Inf(-1)), f.k(math.NaN())), result)
}

// pow has the special cases of Go's math.Pow.
func pow(x, y *ir.Expr) *ir.Expr {
	f := formatOf(x)
	size := ir.New(ir.OpAbs, x)
	result := exp(y.Mul(log(size)))
	result = y.Eq(y).Select(size.Eq(f.k(1)).Select(f.k(1), result), y)

	sign := ir.Reinterpret(f.t.WithKind(ir.KindInt), x)
	odd := isWhole(y).And(isOdd(y))
	result = sign.Lt(sign.K(0)).And(odd).Select(ir.New(ir.OpNeg, result), result)
	negative := x.Lt(f.k(0)).And(f.k(math.Inf(-1)).Lt(x))
	result = negative.And(isWhole(y).Not()).Select(f.k(math.NaN()), result)
	return y.Eq(f.k(0)).Or(x.Eq(f.k(1))).Select(f.k(1), result)
}
