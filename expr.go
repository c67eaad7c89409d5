package lux

import (
	"fmt"
	"math"
	"reflect"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// Integer is the integer types. Their arithmetic wraps, as in Go.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Float is Go's floating-point types.
type Float interface{ float32 | float64 }

// Number is Go's types that have arithmetic. Generic code can write their constants as numbers, which it cannot do for a [Half].
type Number interface{ Integer | Float }

// Scalar is the types that an expression can have.
type Scalar interface{ Number | Half | bool }

// A Value is an operand: an [Expr], [Var], [RVar] or [Param].
type Value[T Scalar] interface{ value() Expr[T] }

// An Expr is a value of type T at each point at which it is evaluated.
type Expr[T Scalar] struct{ node *ir.Expr }

func (e Expr[T]) value() Expr[T] { return e }

func typeOf[T Scalar]() ir.Type { return buffer.TypeOf[T]() }

// mistake makes Compile fail, with the line of the user's that led here.
func mistake[T Scalar](format string, args ...any) Expr[T] {
	return Expr[T]{ir.Mistake(typeOf[T](), ir.Caller(), fmt.Sprintf(format, args...))}
}

// around keeps what the mistake e stands in for, so that mistakes there are reported too.
func (e Expr[T]) around(operands ...*ir.Expr) Expr[T] { return Expr[T]{e.node.With(operands...)} }

func isNil[I any](v I) bool {
	r := reflect.ValueOf(v)
	return !r.IsValid() || r.Kind() == reflect.Pointer && r.IsNil()
}

func node[T Scalar](v Value[T]) *ir.Expr {
	if isNil(v) || v.value().node == nil {
		return mistake[T]("an operand is not set; it is a nil or zero %v expression", typeOf[T]()).node
	}
	if v.value().node.Depth() > ir.MaxDepth {
		// It is dropped here, so that nothing ever recurses deeper.
		return mistake[T]("an expression is over %d operations deep; loop with Sum or an Update, or Define a part of it", ir.MaxDepth).node
	}
	return v.value().node
}

func nodes[T Scalar](values []Value[T]) []*ir.Expr {
	list := make([]*ir.Expr, len(values))
	for i, v := range values {
		list[i] = node(v)
	}
	return list
}

// K is the constant k.
func K[T Scalar](k T) Expr[T] { return Expr[T]{ir.Const(typeOf[T](), buffer.Bits(k))} }

// I is an int32 constant, such as a coordinate.
func I(k int32) Expr[int32] { return K(k) }

// F is a float32 constant.
func F(k float32) Expr[float32] { return K(k) }

// apply builds an operation on operands of type T whose result has type R.
func apply[R, T Scalar](name string, op ir.Op, operands ...Value[T]) Expr[R] {
	e := ir.New(op, nodes(operands)...)
	if !ir.Accepts(op, typeOf[T]()) {
		return mistake[R]("%s does not apply to %v; convert it with lux.Cast", name, typeOf[T]()).around(e.Args...)
	}
	return Expr[R]{e}
}

func (e Expr[T]) fold(name string, op ir.Op, others []Value[T]) Expr[T] {
	for _, other := range others {
		e = apply[T](name, op, e, other)
	}
	return e
}

// String prints the expression.
func (e Expr[T]) String() string { return node(e).String() }

// Add is the sum of e and the others.
func (e Expr[T]) Add(others ...Value[T]) Expr[T] { return e.fold("Add", ir.OpAdd, others) }

// Sub is e minus each of the others.
func (e Expr[T]) Sub(others ...Value[T]) Expr[T] { return e.fold("Sub", ir.OpSub, others) }

// Mul is the product of e and the others.
func (e Expr[T]) Mul(others ...Value[T]) Expr[T] { return e.fold("Mul", ir.OpMul, others) }

// Div is e divided by b. Integer division is Euclidean: it rounds so that Mod is
// never negative. It gives 0 if b is 0.
func (e Expr[T]) Div(b Value[T]) Expr[T] { return apply[T]("Div", ir.OpDiv, e, b) }

// Mod is the remainder of Euclidean division. It is never negative, is less than |b|,
// and is 0 if b is. For floats it is e - |b|·floor(e/|b|), as rounding leaves that,
// and NaN if either is infinite.
func (e Expr[T]) Mod(b Value[T]) Expr[T] {
	if t := typeOf[T](); t.IsFloat() {
		return Expr[T]{floatMod(node(e), node(b))}
	}
	return apply[T]("Mod", ir.OpMod, e, b)
}

func floatMod(a, b *ir.Expr) *ir.Expr {
	size, zero, work := ir.New(ir.OpAbs, b), a.K(0), a.Type
	if work.IsHalf() {
		work = ir.Float32
	}
	x, m := ir.Cast(work, a), ir.Cast(work, size)
	r := ir.Strict(x.Sub(m.Mul(ir.New(ir.OpFloor, x.Div(m)))))
	// A quotient near a whole number may have been rounded to its other side.
	r = ir.Cast(a.Type, r.Lt(r.K(0)).Select(r.Add(m), m.Le(r).Select(r.Sub(m), r)))
	valid := isFinite(a).And(isFinite(b))
	return valid.Or(size.Eq(zero)).Select(zero.Le(r).And(r.Lt(size)).Select(r, zero), ir.Float(a.Type, math.NaN()))
}

// Neg is e with the opposite sign.
func (e Expr[T]) Neg() Expr[T] {
	if typeOf[T]().IsFloat() {
		return apply[T]("Neg", ir.OpNeg, e)
	}
	return apply[T]("Neg", ir.OpSub, K(*new(T)), e)
}

// And is true where e and all the others are; for integers, bit by bit.
func (e Expr[T]) And(others ...Value[T]) Expr[T] { return e.fold("And", ir.OpAnd, others) }

// Or is true where e or any of the others is; for integers, bit by bit.
func (e Expr[T]) Or(others ...Value[T]) Expr[T] { return e.fold("Or", ir.OpOr, others) }

// Xor is true where e and b differ; for integers, bit by bit.
func (e Expr[T]) Xor(b Value[T]) Expr[T] { return apply[T]("Xor", ir.OpXor, e, b) }

// Not is true where e is false; for integers, bit by bit.
func (e Expr[T]) Not() Expr[T] { return apply[T]("Not", ir.OpNot, e) }

// Shl shifts left. A count of the width or more acts as in Go, and a negative one shifts right.
func (e Expr[T]) Shl(count Value[T]) Expr[T] { return apply[T]("Shl", ir.OpShl, e, count) }

// Shr shifts right, keeping the sign. Its counts are as for Shl.
func (e Expr[T]) Shr(count Value[T]) Expr[T] { return apply[T]("Shr", ir.OpShr, e, count) }

// Eq is e == b.
func (e Expr[T]) Eq(b Value[T]) Expr[bool] { return apply[bool]("Eq", ir.OpEq, e, b) }

// Ne is e != b.
func (e Expr[T]) Ne(b Value[T]) Expr[bool] { return apply[bool]("Ne", ir.OpNe, e, b) }

// Lt is e < b.
func (e Expr[T]) Lt(b Value[T]) Expr[bool] { return apply[bool]("Lt", ir.OpLt, e, b) }

// Le is e <= b.
func (e Expr[T]) Le(b Value[T]) Expr[bool] { return apply[bool]("Le", ir.OpLe, e, b) }

// Gt is e > b.
func (e Expr[T]) Gt(b Value[T]) Expr[bool] { return apply[bool]("Gt", ir.OpLt, b, e) }

// Ge is e >= b.
func (e Expr[T]) Ge(b Value[T]) Expr[bool] { return apply[bool]("Ge", ir.OpLe, b, e) }
