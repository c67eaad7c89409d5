package fuzz

import (
	"math"

	"github.com/lux/lux"
)

// These keep a case's floats away from what lux leaves undefined. Printed tests call them.

// NaN is not a number.
func NaN[T lux.Float]() T { return T(math.NaN()) }

// Inf is the infinity of the given sign.
func Inf[T lux.Float](sign int) T { return T(math.Inf(sign)) }

// Normal is v, or 0 if v is so small that it could be, or become, a denormal.
func Normal[T lux.Float | lux.Half](v lux.Value[T]) lux.Expr[T] {
	return lux.Select(lux.Abs(v).Lt(lux.Nearest[T](1e-4)), lux.Nearest[T](0), v)
}

// Ordinary is v, or 3 for a NaN or a zero, whose bits are not defined, and for what a device may take for zero.
func Ordinary[T lux.Float | lux.Half](v lux.Value[T]) lux.Expr[T] {
	return lux.Select(lux.Abs(v).Gt(lux.Nearest[T](1e-30)), v, lux.Nearest[T](3))
}
