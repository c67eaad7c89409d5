package lux

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
)

// Random is a uniform random value that depends only on the seed and the coordinates, so
// it is the same on every target and under every schedule. An integer takes any value of
// its type, and a float one from 0 up to but not including 1. It is not for cryptography.
//
// Values of different types at one point are related. For independent ones, give each
// another seed or one more coordinate.
func Random[T Number | Half](seed Value[uint32], coords ...Value[int32]) Expr[T] {
	words := ir.MapExprs(nodes(coords), asUnsigned)
	for len(words) == 0 || len(words)%2 != 0 {
		words = append(words, K[uint32](0).node)
	}
	// Each pair of coordinates makes the key for the one before it, which varies faster.
	key := [2]*ir.Expr{node(seed), K(uint32(len(coords))).node}
	for _, pair := range slices.Backward(slices.Collect(slices.Chunk(words, 2))) {
		key = threefry(key, pair[0], pair[1])
	}
	return Expr[T]{uniform(typeOf[T](), key[0], key[1])}
}

// threefry is the Threefry-2x32 generator of Salmon, Moraes, Dror and Shaw, with 13 rounds.
func threefry(key [2]*ir.Expr, x, y *ir.Expr) [2]*ir.Expr {
	const rounds, parity = 13, 0x1BD11BDA
	rotations := [...]int64{13, 15, 26, 6, 17, 29, 16, 24}
	keys := [...]*ir.Expr{key[0], key[1], key[0].Xor(key[1]).Xor(x.K(parity))}
	for i := range rounds {
		if n := i / 4; i%4 == 0 {
			x, y = x.Add(keys[n%3]), y.Add(keys[(n+1)%3].AddK(int64(n)))
		}
		by := rotations[i%len(rotations)]
		x = x.Add(y)
		y = y.Shl(y.K(by)).Or(y.Shr(y.K(32 - by))).Xor(x)
	}
	return [2]*ir.Expr{x, y}
}

// uniform makes a value of type t from the leading bits of two random words. No step rounds.
func uniform(t ir.Type, high, low *ir.Expr) *ir.Expr {
	leading := func(word *ir.Expr, n int) *ir.Expr { return shr(word, int64(32-n), false) }
	fraction := func(t ir.Type, digits *ir.Expr, places int) *ir.Expr {
		return ir.Cast(t, ir.Cast(ir.Int32, digits)).Mul(ir.Float(t, math.Ldexp(1, -places)))
	}
	switch {
	case t == ir.Float64:
		return ir.Strict(fraction(t, leading(high, 26), 26).Add(fraction(t, leading(low, 27), 53)))
	case t.IsFloat():
		digits := t.Mantissa() + 1
		return ir.Cast(t, fraction(ir.Float32, leading(high, digits), digits))
	case t.Bits == 64:
		return ir.Cast(t, high).Shl(ir.Int(t, 32)).Or(ir.Cast(t, low))
	}
	return ir.Cast(t, leading(high, int(t.Bits)))
}
