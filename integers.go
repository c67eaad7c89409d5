package lux

import (
	"math/big"

	"github.com/lux/lux/ir"
)

func asUnsigned(e *ir.Expr) *ir.Expr { return ir.Cast(e.Type.WithKind(ir.KindUint), e) }

func countBits[T Integer](op ir.Op, v Value[T]) Expr[T] {
	return Expr[T]{ir.Cast(typeOf[T](), ir.New(op, asUnsigned(node(v))))}
}

// PopCount is the number of bits of v that are set.
func PopCount[T Integer](v Value[T]) Expr[T] { return countBits(ir.OpPopCount, v) }

// LeadingZeros is the number of clear bits above v's highest set bit; the type's width if v is 0.
func LeadingZeros[T Integer](v Value[T]) Expr[T] {
	return K(T(typeOf[T]().Bits)).Sub(countBits(ir.OpBitLen, v))
}

// TrailingZeros is the number of clear bits below v's lowest set bit; the type's width if v is 0.
func TrailingZeros[T Integer](v Value[T]) Expr[T] {
	e := Expr[T]{node(v)}
	return PopCount(e.Not().And(e.SubK(1)))
}

// slack is what to add to a negative number so that Euclidean division by b truncates.
func slack[T Integer](b Value[T]) Expr[T] { return Max(Abs(b).SubK(1), K[T](0)) }

// Quo is Go's a / b, which rounds towards zero. It gives 0 if b is 0.
func Quo[T Integer](a, b Value[T]) Expr[T] {
	// The numerator rises with a, so that as a coordinate it needs no more than it reaches.
	return Max(a, Min(slack(b).Add(a), K[T](0))).Div(b)
}

// Rem is Go's a % b, which has the sign of a. It gives 0 if b is 0.
func Rem[T Integer](a, b Value[T]) Expr[T] {
	bias := Select(Expr[T]{node(a)}.LtK(0), slack(b), K[T](0))
	// The lower limit is only for the bounds of a coordinate.
	return Max(bias.Add(a).Mod(b).Sub(bias), Min(a, K[T](0)))
}

// WideningAdd is a + b in type To, which must hold every sum of their types.
func WideningAdd[To, A, B Integer](a Value[A], b Value[B]) Expr[To] {
	return widening[To]("WideningAdd", ir.OpAdd, (*big.Int).Add, node(a), node(b))
}

// WideningSub is a - b in type To, which must hold every difference of their types.
func WideningSub[To, A, B Integer](a Value[A], b Value[B]) Expr[To] {
	return widening[To]("WideningSub", ir.OpSub, (*big.Int).Sub, node(a), node(b))
}

// WideningMul is a * b in type To, which must hold every product of their types.
func WideningMul[To, A, B Integer](a Value[A], b Value[B]) Expr[To] {
	return widening[To]("WideningMul", ir.OpMul, (*big.Int).Mul, node(a), node(b))
}

func widening[To Integer](name string, op ir.Op, exact func(z, x, y *big.Int) *big.Int, a, b *ir.Expr) Expr[To] {
	t := typeOf[To]()
	limits := exactLimits(t)
	for _, x := range exactLimits(a.Type) {
		for _, y := range exactLimits(b.Type) {
			if z := exact(new(big.Int), x, y); z.Cmp(limits[0]) < 0 || z.Cmp(limits[1]) > 0 {
				return mistake[To]("%s of %v and %v can give %v, which %v cannot hold; name a type that can, or convert the operands with lux.Cast and let it wrap",
					name, a.Type, b.Type, z, t).around(a, b)
			}
		}
	}
	return Expr[To]{ir.New(op, ir.Cast(t, a), ir.Cast(t, b))}
}

func exactLimits(t ir.Type) [2]*big.Int {
	lo, _ := t.Limits()
	return [2]*big.Int{big.NewInt(lo), new(big.Int).SetUint64(t.Wrap(uint64(lo - 1)))}
}

// SaturatingAdd is a + b, or the type's least or greatest value if it lies beyond that.
func SaturatingAdd[T Integer](a, b Value[T]) Expr[T] {
	return apply[T]("SaturatingAdd", ir.OpSaturatingAdd, a, b)
}

// SaturatingSub is a - b, or the type's least or greatest value if it lies beyond that.
func SaturatingSub[T Integer](a, b Value[T]) Expr[T] {
	return apply[T]("SaturatingSub", ir.OpSaturatingSub, a, b)
}
