package fuzz

// mathsSize is about the operations that a maths function is written out as.
const mathsSize = 25

// An approximation is a form that rounds. Under lux.Strict it is exact, and may go anywhere.
// Otherwise it is the last operation of an output, so that nothing amplifies its error.
type approximation struct {
	form string
	// ulps is its documented bound for those operands, and one for the evaluator's
	// own rounding. It is 0 if the bound is of another kind.
	ulps int
}

var approximations = []approximation{
	{"lux.ClampK(<T>, -1e6, 1e6).Div(lux.ClampK(<T>, 0.5, 1e6))", 5},
	{"lux.Cast[$T](lux.ToUnit(<uint8>))", 0},
	{"lux.Sqrt(<T>)", 5},
	{"lux.Hypot(<T>, <T>)", 7},
	{"lux.Exp(<T>)", 5},
	{"lux.Log(<T>)", 7},
	{"lux.Pow(lux.ClampK(<T>, 0.0625, 16), lux.ClampK(<T>, -4, 4))", 94},
	{"lux.Pow(fuzz.Ordinary(<T>), <T>)", 0},
	{"lux.Sin(<T>)", 4},
	{"lux.Cos(<T>)", 4},
	{"lux.Tan(<T>)", 8},
	{"lux.Asin(<T>.MulK(0.015625))", 9},
	{"lux.Acos(<T>.MulK(0.015625))", 7},
	{"lux.Atan(<T>)", 6},
	{"lux.Atan2(fuzz.Ordinary(<T>), fuzz.Ordinary(<T>))", 6},
	{"lux.Sinh(<T>)", 5},
	{"lux.Cosh(<T>)", 5},
	{"lux.Tanh(<T>)", 5},
	{"lux.Asinh(<T>)", 7},
	{"lux.Acosh(<T>)", 9},
	{"lux.Atanh(<T>.MulK(0.015625))", 7},
	{"lux.Erf(<T>)", 5},
	{"lux.FastExp(<T>)", 0},
	{"lux.FastLog(<T>)", 0},
	{"lux.FastPow(fuzz.Ordinary(<T>), <T>)", 0},
	{"lux.FastSin(<T>)", 0},
	{"lux.FastCos(<T>)", 0},
	{"lux.FastInverse(fuzz.Ordinary(<T>))", 0},
	{"lux.FastInverseSqrt(fuzz.Ordinary(<T>))", 0},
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
