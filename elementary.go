package lux

import "github.com/lux/lux/ir"

// The bounds here hold for every operand, on every target. Infinities and NaN give
// what Go's math gives. A Half is computed in float32, and then rounded.

// Sqrt is the square root. It is correctly rounded on the CPU and under [Strict]; otherwise
// Vulkan lets a device be 9 units in the last place off.
func Sqrt[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Sqrt", ir.OpSqrt, v) }

// Hypot is √(x² + y²), to within 9 units in the last place. It overflows only if the result does.
func Hypot[T Float | Half](x, y Value[T]) Expr[T] { return apply[T]("Hypot", ir.OpHypot, x, y) }

// Exp is e to the power v, to within 2 units in the last place.
func Exp[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Exp", ir.OpExp, v) }

// Log is the natural logarithm, to within 3 units in the last place.
func Log[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Log", ir.OpLog, v) }

// Pow is x to the power y, with the special cases of Go's math.Pow. It is within
// 4 + 8·|y·ln x| units in the last place.
func Pow[T Float | Half](x, y Value[T]) Expr[T] { return apply[T]("Pow", ir.OpPow, x, y) }

// Sin is the sine of v radians, to within 3 units in the last place.
func Sin[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Sin", ir.OpSin, v) }

// Cos is the cosine of v radians, to within 3 units in the last place.
func Cos[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Cos", ir.OpCos, v) }

// Tan is the tangent of v radians, to within 7 units in the last place.
func Tan[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Tan", ir.OpTan, v) }

// Asin is the inverse of Sin, from -π/2 to π/2, to within 12 units in the last place.
func Asin[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Asin", ir.OpAsin, v) }

// Acos is the inverse of Cos, from 0 to π, to within 10 units in the last place.
func Acos[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Acos", ir.OpAcos, v) }

// Atan is the inverse of Tan, from -π/2 to π/2, to within 6 units in the last place.
func Atan[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Atan", ir.OpAtan, v) }

// Atan2 is the angle of the point (x, y), from -π to π, to within 6 units in the last place.
func Atan2[T Float | Half](y, x Value[T]) Expr[T] { return apply[T]("Atan2", ir.OpAtan2, y, x) }

// Sinh is the hyperbolic sine, to within 4 units in the last place.
func Sinh[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Sinh", ir.OpSinh, v) }

// Cosh is the hyperbolic cosine, to within 4 units in the last place.
func Cosh[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Cosh", ir.OpCosh, v) }

// Tanh is the hyperbolic tangent, to within 4 units in the last place.
func Tanh[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Tanh", ir.OpTanh, v) }

// Asinh is the inverse of Sinh, to within 6 units in the last place.
func Asinh[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Asinh", ir.OpAsinh, v) }

// Acosh is the inverse of Cosh, to within 15 units in the last place.
func Acosh[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Acosh", ir.OpAcosh, v) }

// Atanh is the inverse of Tanh, to within 6 units in the last place.
func Atanh[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Atanh", ir.OpAtanh, v) }

// Erf is the error function, to within 4 units in the last place.
func Erf[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Erf", ir.OpErf, v) }

// FastExp is Exp with a relative error of at most 3e-5. A result that close to the least
// normal number may be zero.
func FastExp[T Float | Half](v Value[T]) Expr[T] { return apply[T]("FastExp", ir.OpFastExp, v) }

// FastLog is Log with a relative error of at most 2e-5.
func FastLog[T Float | Half](v Value[T]) Expr[T] { return apply[T]("FastLog", ir.OpFastLog, v) }

// FastPow is 1 if y is 0, and otherwise FastExp(y·FastLog(x)), which is NaN if x is negative.
// Its relative error is at most 3e-5·(1 + |y·ln x|).
func FastPow[T Float | Half](x, y Value[T]) Expr[T] { return apply[T]("FastPow", ir.OpFastPow, x, y) }

// FastSin is Sin with an absolute error of at most 2e-5 + 2e-7·|v|.
func FastSin[T Float | Half](v Value[T]) Expr[T] { return apply[T]("FastSin", ir.OpFastSin, v) }

// FastCos is Cos with an absolute error of at most 2e-5 + 2e-7·|v|.
func FastCos[T Float | Half](v Value[T]) Expr[T] { return apply[T]("FastCos", ir.OpFastCos, v) }

// FastInverse is 1/v with a relative error of at most 4e-4. A result that close to the least
// normal number may be zero.
func FastInverse[T Float | Half](v Value[T]) Expr[T] {
	return apply[T]("FastInverse", ir.OpFastInverse, v)
}

// FastInverseSqrt is 1/√v with a relative error of at most 4e-4.
func FastInverseSqrt[T Float | Half](v Value[T]) Expr[T] {
	return apply[T]("FastInverseSqrt", ir.OpFastInverseSqrt, v)
}
