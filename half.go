package lux

import (
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// Float16 is an IEEE 754 half-precision number.
type Float16 = buffer.Float16

// BFloat16 is a number with the range of float32 and 8 bits of precision.
type BFloat16 = buffer.BFloat16

// Half is the 16-bit floating-point types. Each operation on them is computed in
// float32 and then rounded, so they need no feature of a device.
type Half interface{ Float16 | BFloat16 }

// Nearest is the constant of type T that is nearest to v.
func Nearest[T Float | Half](v float64) Expr[T] { return Expr[T]{ir.Float(typeOf[T](), v)} }
