// Package formula writes the operations that processors lack in terms of those
// that they all have, the same way for every back end. Devices' own maths
// functions are neither accurate enough nor defined everywhere.
//
// A formula needs no type wider than its operand's. It keeps its error bound
// whether or not multiplications are fused, if division is within 2.5 units in
// the last place and square root within 9, which is what Vulkan allows.
package formula

import (
	"math"

	"github.com/lux/lux/ir"
)

var unary = map[ir.Op]func(format, *ir.Expr) *ir.Expr{
	ir.OpExp: format.exp, ir.OpLog: format.log,
	ir.OpSin: format.sin, ir.OpCos: format.cos, ir.OpTan: format.tan,
	ir.OpAsin: format.asin, ir.OpAcos: format.acos, ir.OpAtan: format.atan,
	ir.OpSinh: format.sinh, ir.OpCosh: format.cosh, ir.OpTanh: format.tanh,
	ir.OpAsinh: format.asinh, ir.OpAcosh: format.acosh, ir.OpAtanh: format.atanh, ir.OpErf: format.erf,
	ir.OpFastExp: format.fastExp, ir.OpFastLog: format.fastLog, ir.OpFastSin: format.fastSin, ir.OpFastCos: format.fastCos,
	ir.OpFastInverse: format.inverse, ir.OpFastInverseSqrt: format.inverseSqrt,
}

var binary = map[ir.Op]func(f format, x, y *ir.Expr) *ir.Expr{
	ir.OpPow: format.pow, ir.OpFastPow: format.fastPow, ir.OpAtan2: format.atan2, ir.OpHypot: format.hypot,
}

// Maths writes out e's own operation, if it is a maths function.
func Maths(e *ir.Expr) *ir.Expr {
	switch {
	case !e.Op.IsMaths():
		return e
	case e.Type.IsHalf():
		return ir.Cast(e.Type, Maths(ir.New(e.Op, ir.MapExprs(e.Args, func(a *ir.Expr) *ir.Expr { return ir.Cast(ir.Float32, a) })...)))
	case e.Op.IsBinary():
		return binary[e.Op](formatOf(e), e.Args[0], e.Args[1])
	}
	return unary[e.Op](formatOf(e), e.Args[0])
}

// A format describes float32 or float64, or a vector of them, to the formulas.
type format struct {
	// word and signed are the integer types of the same size.
	t, word, signed       ir.Type
	width, mantissa, bias int64
}

func formatOf(x *ir.Expr) format {
	t := x.Type
	return format{t, t.WithKind(ir.KindUint), t.WithKind(ir.KindInt), int64(t.Bits), int64(t.Mantissa()), int64(t.Bias())}
}

func (f format) k(v float64) *ir.Expr { return ir.Float(f.t, v) }

func (f format) inf() *ir.Expr { return f.k(math.Inf(1)) }

func (f format) nan() *ir.Expr { return f.k(math.NaN()) }

// twoTo is the constant 2^n.
func (f format) twoTo(n int64) *ir.Expr { return f.k(math.Ldexp(1, int(n))) }

func (f format) bits(x *ir.Expr) *ir.Expr { return ir.Reinterpret(f.word, x) }

func (f format) float(bits *ir.Expr) *ir.Expr { return ir.Reinterpret(f.t, bits) }

// flipped is x, negated where the top bit of word is set.
func (f format) flipped(x, word *ir.Expr) *ir.Expr {
	return f.float(f.bits(x).Xor(word.And(ir.Const(f.word, 1<<(f.width-1)))))
}

// odd extends an odd function's value at |x| to x, which may be NaN.
func (f format) odd(value, x *ir.Expr) *ir.Expr { return unlessNaN(x, f.flipped(value, f.bits(x))) }

// hasSign is true of -0 too.
func (f format) hasSign(x *ir.Expr) *ir.Expr {
	return ir.Reinterpret(f.signed, x).Lt(ir.Int(f.signed, 0))
}

// power is 2^n, for a whole float n in the range of normal exponents. Adding
// 2^mantissa puts it in a float's low bits without a conversion.
func (f format) power(n *ir.Expr) *ir.Expr {
	return f.float(shl(f.bits(ir.Strict(n.Add(f.k(float64(int64(1)<<f.mantissa+f.bias))))), f.mantissa))
}

// integerPower is power for an integer n.
func (f format) integerPower(n *ir.Expr) *ir.Expr { return f.float(shl(n.AddK(f.bias), f.mantissa)) }

// digits is the mantissa in a normal float's bits, with its leading 1.
func (f format) digits(bits *ir.Expr) *ir.Expr {
	return and(bits, 1<<f.mantissa-1).Or(bits.K(1 << f.mantissa))
}

// exponent is the biased exponent in a float's bits.
func (f format) exponent(bits *ir.Expr) *ir.Expr { return and(shr(bits, f.mantissa), 2*f.bias+1) }

func unlessNaN(x, value *ir.Expr) *ir.Expr { return x.Eq(x).Select(value, x) }

func abs(x *ir.Expr) *ir.Expr { return ir.New(ir.OpAbs, x) }

func neg(x *ir.Expr) *ir.Expr { return ir.New(ir.OpNeg, x) }

func sqrt(x *ir.Expr) *ir.Expr { return ir.New(ir.OpSqrt, x) }

func floor(x *ir.Expr) *ir.Expr { return ir.New(ir.OpFloor, x) }

func round(x *ir.Expr) *ir.Expr { return ir.New(ir.OpRound, x) }

func shl(x *ir.Expr, n int64) *ir.Expr { return x.Shl(x.K(n)) }

func shr(x *ir.Expr, n int64) *ir.Expr { return x.Shr(x.K(n)) }

func and(x *ir.Expr, mask int64) *ir.Expr { return x.And(x.K(mask)) }

// one is 1 of x's type where cond holds, and 0 elsewhere.
func one(cond, x *ir.Expr) *ir.Expr { return cond.Select(x.K(1), x.K(0)) }

func isWhole(x *ir.Expr) *ir.Expr { return floor(x).Eq(x) }

// isOdd takes a whole number.
func isOdd(x *ir.Expr) *ir.Expr { return isWhole(x.Mul(ir.Float(x.Type, 0.5))).Not() }
