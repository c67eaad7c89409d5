package lux

import "github.com/lux/lux/ir"

// Cast converts v to type To. Between integers it wraps. From a float to an
// integer it truncates and saturates, and NaN gives 0. To bool it is v != 0.
func Cast[To, From Scalar](v Value[From]) Expr[To] { return Expr[To]{ir.Cast(typeOf[To](), node(v))} }

// SaturatingCast is Cast, but gives the least or greatest finite value of type To for what lies beyond that.
func SaturatingCast[To, From Number | Half](v Value[From]) Expr[To] {
	e, from, to := node(v), typeOf[From](), typeOf[To]()
	switch {
	case to.IsFloat():
		e = ir.Cast(to, e)
		most := ir.Const(to, to.Infinity()-1)
		return Expr[To]{e.Eq(e).Select(e.Clamp(ir.New(ir.OpNeg, most), most), e)}
	case from.IsFloat():
		return Cast[To](v)
	}
	fromLo, fromHi := from.Limits()
	toLo, toHi := to.Limits()
	if toLo > fromLo {
		e = e.Max(e.K(toLo))
	}
	if toHi < fromHi || from == ir.Uint64 && to == ir.Int64 {
		e = e.Min(e.K(toHi))
	}
	return Expr[To]{ir.Cast(to, e)}
}

// Reinterpret reads the bits of v as a type of the same size.
func Reinterpret[To, From Number | Half](v Value[From]) Expr[To] {
	if from, to := typeOf[From](), typeOf[To](); from.Bits != to.Bits {
		return mistake[To]("Reinterpret needs types of one size, not %v and %v; convert values with lux.Cast", from, to).around(node(v))
	}
	return Expr[To]{ir.Reinterpret(typeOf[To](), node(v))}
}

// fullScale is the value of type t that stands for 1.
func fullScale(t ir.Type) *ir.Expr { return ir.Cast(ir.Float32, ir.Greatest(t)) }

// ToUnit maps a pixel to 0…1: an integer is divided by its type's greatest value.
func ToUnit[T Number | Half](v Value[T]) Expr[float32] { return Expr[float32]{toUnit(node(v))} }

func toUnit(e *ir.Expr) *ir.Expr {
	if e.Type.IsFloat() {
		return ir.Cast(ir.Float32, e)
	}
	return ir.Cast(ir.Float32, e).Div(fullScale(e.Type))
}

// FromUnit is the inverse of ToUnit. For an integer type it rounds and saturates.
func FromUnit[T Number | Half](v Value[float32]) Expr[T] {
	return Expr[T]{fromUnit(typeOf[T](), node(v))}
}

func fromUnit(t ir.Type, e *ir.Expr) *ir.Expr {
	switch unit := (Expr[float32]{e}); {
	case t.IsFloat():
		return ir.Cast(t, e)
	case t.IsBool():
		return unit.GeK(0.5).node
	default:
		return ir.Cast(t, ClampK(unit, 0, 1).Mul(Expr[float32]{fullScale(t)}).AddK(0.5).node)
	}
}

// Select is a where cond is true and b elsewhere. Both are evaluated, so both
// count towards the region of input that is needed.
func Select[T Scalar](cond Value[bool], a, b Value[T]) Expr[T] {
	return Expr[T]{node(cond).Select(node(a), node(b))}
}

// Mux is the i'th of the values; the first if i is negative, the last if it is too large.
func Mux[T Scalar](i Value[int32], values ...Value[T]) Expr[T] {
	switch len(values) {
	case 0:
		return mistake[T]("Mux has no values to choose from").around(node(i))
	case 1:
		values = []Value[T]{values[0], values[0]} // so that i is still checked
	}
	return Expr[T]{choose(node(i), 0, nodes(values))}
}

// choose picks among values, numbered from first, with a balanced tree.
func choose(i *ir.Expr, first int, values []*ir.Expr) *ir.Expr {
	half := len(values) / 2
	if half == 0 {
		return values[0]
	}
	return i.Lt(i.K(int64(first+half))).Select(choose(i, first, values[:half]), choose(i, first+half, values[half:]))
}

// Min is the least of its operands. A NaN loses to any number.
func Min[T Number | Half](a Value[T], others ...Value[T]) Expr[T] {
	return Expr[T]{node(a)}.fold("Min", ir.OpMin, others)
}

// Max is the greatest of its operands. A NaN loses to any number.
func Max[T Number | Half](a Value[T], others ...Value[T]) Expr[T] {
	return Expr[T]{node(a)}.fold("Max", ir.OpMax, others)
}

// Clamp limits v to lo…hi. NaN gives lo.
func Clamp[T Number | Half](v, lo, hi Value[T]) Expr[T] { return Min(Max(v, lo), hi) }

// ClampK is Clamp with constant limits.
func ClampK[T Number | Half](v Value[T], lo, hi T) Expr[T] { return Clamp(v, K(lo), K(hi)) }

// Abs is v without its sign. That of a signed type's least value wraps to itself.
func Abs[T Number | Half](v Value[T]) Expr[T] { return apply[T]("Abs", ir.OpAbs, v) }

// AbsDiff is the distance between a and b. It cannot wrap for an unsigned type.
func AbsDiff[T Number | Half](a, b Value[T]) Expr[T] {
	if typeOf[T]().IsFloat() {
		return Abs(Expr[T]{node(a)}.Sub(b))
	}
	return Max(a, b).Sub(Min(a, b))
}

// Lerp is a + (b - a) * t.
func Lerp[T Float | Half](a, b, t Value[T]) Expr[T] { return Expr[T]{node(b)}.Sub(a).Mul(t).Add(a) }

// Floor rounds down to a whole number.
func Floor[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Floor", ir.OpFloor, v) }

// Ceil rounds up to a whole number.
func Ceil[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Ceil", ir.OpCeil, v) }

// Round rounds to the nearest whole number, ties to even.
func Round[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Round", ir.OpRound, v) }

// Trunc rounds towards zero.
func Trunc[T Float | Half](v Value[T]) Expr[T] { return apply[T]("Trunc", ir.OpTrunc, v) }

// magnitude is the bits of a float without its sign, and those of infinity. A driver that
// assumes floats to be finite cannot fold a test of these.
func magnitude(e *ir.Expr) (size, infinity *ir.Expr) {
	bits := ir.Reinterpret(e.Type.WithKind(ir.KindInt), e)
	_, mask := bits.Type.Limits()
	return bits.And(bits.K(mask)), ir.Const(bits.Type, e.Type.Infinity())
}

func isFinite(e *ir.Expr) *ir.Expr {
	size, infinity := magnitude(e)
	return size.Lt(infinity)
}

// IsFinite is true where v is neither infinite nor NaN.
func IsFinite[T Float | Half](v Value[T]) Expr[bool] { return Expr[bool]{isFinite(node(v))} }

// IsInf is true where v is an infinity, of either sign.
func IsInf[T Float | Half](v Value[T]) Expr[bool] {
	size, infinity := magnitude(node(v))
	return Expr[bool]{size.Eq(infinity)}
}

// IsNaN is true where v is not a number.
func IsNaN[T Float | Half](v Value[T]) Expr[bool] {
	size, infinity := magnitude(node(v))
	return Expr[bool]{infinity.Lt(size)}
}
