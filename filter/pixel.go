package filter

import (
	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Pixel is the types that filters work on. A float32 holds each of their values exactly.
type Pixel interface {
	uint8 | int8 | uint16 | int16 | float32 | lux.Half
}

// An Amount is a real number, such as a standard deviation: 1.5, or a parameter, or a formula of parameters.
type Amount interface {
	int | float64 | float32 | lux.Expr[float32] | lux.Param[float32]
}

// A Count is a whole number, such as a radius: 2, or a parameter, or a formula of parameters and sizes.
type Count interface {
	int | lux.Expr[int32] | lux.Param[int32]
}

// Shorter names for what every formula is made of.
type (
	number = lux.Expr[float32]
	index  = lux.Expr[int32]
	coord  = lux.Value[int32]
)

// A quantity is an Amount or a Count. If it is fixed, k is its value.
type quantity[T int32 | float32] struct {
	lux.Expr[T]
	k     float64
	fixed bool
}

func amountOf[A Amount](a A) quantity[float32] { return quantityOf[float32](a) }

func countOf[C Count](c C) quantity[int32] { return quantityOf[int32](c) }

func quantityOf[T int32 | float32, V Amount | Count](v V) quantity[T] {
	var k float64
	switch v := any(v).(type) {
	case lux.Expr[T]:
		return quantity[T]{Expr: v}
	case lux.Param[T]:
		return quantity[T]{Expr: v.Expr}
	case int:
		k = float64(v)
	case float32:
		k = float64(v)
	case float64:
		k = v
	}
	return quantity[T]{lux.K(T(k)), k, true}
}

func isFloat[T lux.Scalar]() bool { return buffer.TypeOf[T]().IsFloat() }

// is reports whether T is U, for a formula that suits only one type.
func is[T, U lux.Scalar]() bool { return buffer.TypeOf[T]() == buffer.TypeOf[U]() }

// white is the value of full brightness: an integer type's greatest, or 1.
func white[T Pixel]() float32 {
	if isFloat[T]() {
		return 1
	}
	_, most := buffer.TypeOf[T]().Limits()
	return float32(most)
}

func float[T lux.Scalar](v lux.Value[T]) number { return lux.Cast[float32](v) }

// rounded is the pixel nearest to v. It is how every result leaves float32.
func rounded[T lux.Number | lux.Half](v number) lux.Expr[T] {
	if isFloat[T]() {
		return lux.Cast[T](v)
	}
	return lux.Cast[T](lux.Round(v))
}

func whole(k int) index { return lux.I(int32(k)) }
