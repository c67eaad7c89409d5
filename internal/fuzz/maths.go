package fuzz

import (
	"math"

	"github.com/lux/lux/ir"
)

// mathsSize is about the operations that a maths function is written out as.
const mathsSize = 25

// An approximation is a form that rounds. Under lux.Strict it is exact, and may go anywhere.
// Otherwise it is the last operation of an output, so that nothing amplifies its error.
type approximation struct {
	form string
	// ulps is its documented bound for those operands, and one for the evaluator's own rounding.
	ulps int
	// spare is how many more the interpreter may take, as it errs by all that Vulkan allows.
	spare int
	// relative is a bound that is a share of the result. A form with neither is drawn only under Strict.
	relative float64
}

var approximations = []approximation{
	{form: "lux.ClampK(<T>, -1e6, 1e6).Div(lux.ClampK(<T>, 0.5, 1e6))", ulps: 5},
	{form: "lux.Sqrt(<T>)", ulps: 5, spare: 5},
	{form: "lux.Hypot(<T>, <T>)", ulps: 7},
	{form: "lux.Exp(<T>)", ulps: 5},
	{form: "lux.Log(<T>)", ulps: 7},
	{form: "lux.Pow(lux.ClampK(<T>, 0.0625, 16), lux.ClampK(<T>, -4, 4))", ulps: 94},
	{form: "lux.Pow(fuzz.Ordinary(<T>), <T>)"},
	{form: "lux.Sin(<T>)", ulps: 4},
	{form: "lux.Cos(<T>)", ulps: 4},
	{form: "lux.Tan(<T>)", ulps: 8},
	{form: "lux.Asin(<T>.MulK(0.015625))", ulps: 9},
	{form: "lux.Acos(<T>.MulK(0.015625))", ulps: 7},
	{form: "lux.Atan(<T>)", ulps: 6},
	{form: "lux.Atan2(fuzz.Ordinary(<T>), fuzz.Ordinary(<T>))", ulps: 6},
	{form: "lux.Sinh(<T>)", ulps: 5},
	{form: "lux.Cosh(<T>)", ulps: 5},
	{form: "lux.Tanh(<T>)", ulps: 5},
	{form: "lux.Asinh(<T>)", ulps: 7},
	{form: "lux.Acosh(<T>)", ulps: 9},
	{form: "lux.Atanh(<T>.MulK(0.015625))", ulps: 7},
	{form: "lux.Erf(<T>)", ulps: 5},
	{form: "lux.FastExp(lux.ClampK(<T>, -50, 50))", relative: 3e-5},
	{form: "lux.FastLog(<T>)", relative: 2e-5},
	{form: "lux.FastPow(lux.ClampK(<T>, 0.0625, 16), lux.ClampK(<T>, -4, 4))", relative: 3e-5 * 12.1},
	{form: "lux.FastSin(lux.ClampK(<T>, -40, 40)).AddK(2)", relative: 3e-5},
	{form: "lux.FastCos(lux.ClampK(<T>, -40, 40)).AddK(2)", relative: 3e-5},
	{form: "lux.FastInverse(fuzz.Ordinary(lux.ClampK(<T>, -1e6, 1e6)))", relative: 4e-4},
	{form: "lux.FastInverseSqrt(fuzz.Ordinary(<T>))", relative: 4e-4},
}

// tolerance is the bound in units in the last place of type t.
func (a approximation) tolerance(t ir.Type) int {
	return a.ulps + int(math.Ceil(math.Ldexp(a.relative, precision(t))))
}

func (s slot) approximate(a approximation) *term {
	s.def.size += mathsSize
	return s.expand(a.form)
}

// strictMaths is an approximation that every target rounds alike.
func (s slot) strictMaths() *term {
	a := pick(s.dice, approximations)
	a.form = "fuzz.Normal(lux.Strict(" + a.form + "))"
	return s.approximate(a)
}
