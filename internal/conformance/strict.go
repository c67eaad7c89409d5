package conformance

import (
	"math"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// strictArithmetic has operands of middling size, so that no step is denormal.
func strictArithmetic[T anyFloat]() *batch[T, T] {
	t := buffer.TypeOf[T]()
	b := newBatch[T, T](t.String(), append(edgePairs(t), sample(t, false, func(s *sampler, _ int) { s.add(s.within(9), s.within(9)) })...))
	b.params = []uint64{t.FloatBits(3), t.FloatBits(0.7)}
	r := func(v float64) float64 { return t.FloatOf(t.FloatBits(v)) }
	try := func(name string, value lux.Expr[T], exact func(a, b float64) float64) {
		b.define(name, lux.Strict(value), func(a, b uint64) uint64 { return t.FloatBits(exact(t.FloatOf(a), t.FloatOf(b))) })
	}
	k, thrice := lux.Nearest[T], lux.Range("thrice", lux.I(0), lux.I(3))
	try("a*b + a", b.a.Mul(b.b).Add(b.a), func(a, b float64) float64 { return r(a*b) + a })
	try("a*a - b*b", b.a.Mul(b.a).Sub(b.b.Mul(b.b)), func(a, b float64) float64 { return r(a*a) - r(b*b) })
	try("a + b - a", b.a.Add(b.b).Sub(b.a), func(a, b float64) float64 { return r(a+b) - a })
	try("a/b + 3/b", b.a.Div(b.b).Add(k(3).Div(b.b)), func(a, b float64) float64 { return r(a/b) + r(3/b) })
	try("a / 3", b.a.Div(k(3)), func(a, _ float64) float64 { return a / 3 })
	try("a/4 * 1", b.a.Div(k(4)).Mul(k(1)), func(a, _ float64) float64 { return a / 4 })
	try("a / 0", b.a.Div(k(0)), func(a, _ float64) float64 { return a * math.Inf(1) })
	try("sqrt(a)", lux.Sqrt(b.a), func(a, _ float64) float64 { return math.Sqrt(a) })
	try("strict twice", lux.Strict(b.a.Mul(b.b)).Add(b.b), func(a, b float64) float64 { return r(a*b) + b })
	product := lux.Define("product", lux.Vars{x}, b.a.Mul(b.b))
	try("product(x) + b", product.At(x).Add(b.b), func(a, b float64) float64 { return r(a*b) + b })
	if !t.IsHalf() {
		try("sum", lux.Sum(b.a.Mul(b.b.Add(lux.Cast[T](thrice))), thrice), func(a, b float64) float64 { return r(r(a*b)+r(a*r(b+1))) + r(a*r(b+2)) })
	}
	b.add("a / p", lux.Strict(b.a.Div(b.p)), 0)
	b.add("a + sin(p)", lux.Strict(b.a.Add(lux.Sin(b.p))), 0)
	b.add("a % b", lux.Strict(b.a.Mod(b.b)), 0)
	return b
}

func strictness() []suite {
	return []suite{strictArithmetic[float32](), strictArithmetic[float64](), strictArithmetic[lux.Float16](), strictMaths()}
}

// strictMaths must be the same everywhere, bit for bit.
func strictMaths() suite {
	b := newBatch[float32, float32]("maths", sample(ir.Float32, false, func(s *sampler, i int) {
		s.add(s.within(math.Ldexp(1, i%5*i%23)), s.within(3))
	}))
	for _, fam := range slices.Concat(families[float32](), fastFamilies[float32]()) {
		for _, f := range fam.functions {
			b.add(f.name, lux.Strict(f.apply(b.a, b.b)), 0)
		}
	}
	return b
}

// Whole numbers and quarters have exact remainders, however the quotient is rounded.
func floatRemainders[T anyFloat]() suite {
	t := buffer.TypeOf[T]()
	list := []uint64{t.FloatBits(math.NaN())}
	for _, v := range []float64{0, 0.25, 1, 1.5, 3, 7, 9, 21, 49, 63.5, math.Inf(1)} {
		list = append(list, t.FloatBits(v), t.FloatBits(-v))
	}
	b := newBatch[T, T](t.String(), allPairs(list, list))
	b.define("Mod", b.a.Mod(b.b), func(x, y uint64) uint64 {
		switch a, size := t.FloatOf(x), math.Abs(t.FloatOf(y)); {
		case size == 0:
			return 0
		case math.IsInf(size, 0):
			return t.FloatBits(math.NaN())
		default:
			return t.FloatBits(math.Mod(math.Mod(a, size)+size, size))
		}
	})
	tiny := lux.Nearest[T](-0x1p-14).Mul(lux.Abs(b.a)).Mul(lux.Nearest[T](0x1p-14)).Mod(b.b)
	b.define("Mod of a tiny negative number reaches b", lux.Cast[T](lux.Abs(b.b).Le(tiny).And(b.b.Ne(lux.Nearest[T](0)))), func(_, _ uint64) uint64 { return 0 })
	return b
}

func remainders() []suite {
	return []suite{floatRemainders[float32](), floatRemainders[float64](), floatRemainders[lux.BFloat16]()}
}
