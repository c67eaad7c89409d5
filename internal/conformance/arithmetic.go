package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/edges"
	"github.com/lux/lux/ir"
)

// divisionULPs is Vulkan's 2.5 for a quotient, and a half for multiplying by it.
const divisionULPs = 3

// quotientULPs is divisionULPs for any type. Those of float32 can only change how a 16-bit float is rounded.
func quotientULPs(t ir.Type) float64 {
	if t.IsHalf() {
		return 1
	}
	return divisionULPs
}

type binary[T lux.Scalar] struct {
	name  string
	apply func(a lux.Expr[T], b lux.Value[T]) lux.Expr[T]
	// constants are the right operands that are also tried as constants.
	constants []uint64
	ulps      float64
}

func values(t ir.Type, list ...int64) (bits []uint64) {
	for _, v := range list {
		bits = append(bits, ir.Int(t, v).Bits)
	}
	return distinct(bits)
}

func comparing[T lux.Scalar](compare func(lux.Expr[T], lux.Value[T]) lux.Expr[bool]) func(lux.Expr[T], lux.Value[T]) lux.Expr[T] {
	return func(a lux.Expr[T], b lux.Value[T]) lux.Expr[T] { return lux.Cast[T](compare(a, b)) }
}

func pairwise[T lux.Scalar](fold func(lux.Expr[T], ...lux.Value[T]) lux.Expr[T]) func(lux.Expr[T], lux.Value[T]) lux.Expr[T] {
	return func(a lux.Expr[T], b lux.Value[T]) lux.Expr[T] { return fold(a, b) }
}

func numberOps[T lux.Number | lux.Half]() []binary[T] {
	type expr = lux.Expr[T]
	t := buffer.TypeOf[T]()
	lo, _ := t.Limits()
	few, divisors := values(t, 0, -1, lo, lo-1), distinct(append(edges.Of(t), values(t, 5, 10, 255, 641)...))
	if t.IsFloat() {
		few = append(values(t, 0, -1), t.FloatBits(math.Inf(1)), t.FloatBits(math.NaN()))
	}
	return []binary[T]{
		{"Add", pairwise(expr.Add), few, 0},
		{"Sub", pairwise(expr.Sub), few, 0},
		{"Mul", pairwise(expr.Mul), few, 0},
		{"Div", expr.Div, divisors, quotientULPs(t)},
		{"Min", func(a expr, b lux.Value[T]) expr { return lux.Min(a, b) }, few, 0},
		{"Max", func(a expr, b lux.Value[T]) expr { return lux.Max(a, b) }, few, 0},
		{"AbsDiff", func(a expr, b lux.Value[T]) expr { return lux.AbsDiff(a, b) }, nil, 0},
		{"Eq", comparing(expr.Eq), few, 0},
		{"Ne", comparing(expr.Ne), few, 0},
		{"Lt", comparing(expr.Lt), few, 0},
		{"Le", comparing(expr.Le), few, 0},
		{"Gt", comparing(expr.Gt), few, 0},
		{"Ge", comparing(expr.Ge), few, 0},
	}
}

func bitOps[T lux.Scalar](constants []uint64) []binary[T] {
	return []binary[T]{
		{"And", pairwise(lux.Expr[T].And), constants, 0},
		{"Or", pairwise(lux.Expr[T].Or), constants, 0},
		{"Xor", lux.Expr[T].Xor, constants, 0},
	}
}

func integerOps[T lux.Integer]() []binary[T] {
	type expr = lux.Expr[T]
	t := buffer.TypeOf[T]()
	lo, _ := t.Limits()
	width := int64(t.Bits)
	counts := values(t, 0, 1, -1, width-1, 1-width, width, -width, 33, lo)
	return slices.Concat(numberOps[T](), bitOps[T](values(t, -1, 0x55, lo)), []binary[T]{
		{"Mod", expr.Mod, values(t, 0, 1, -1, 2, -2, 3, -7, 10, 64, lo, lo-1), 0},
		{"Shl", expr.Shl, counts, 0},
		{"Shr", expr.Shr, counts, 0},
	})
}

// edgePairs lists all pairs of edge values, and some random ones.
func edgePairs(t ir.Type) [][2]uint64 {
	list, rng := distinct(edges.Of(t)), rand.New(rand.NewPCG(1, 2))
	pairs := allPairs(list, list)
	for range 400 {
		pairs = append(pairs, [2]uint64{edges.Random(rng, t), edges.Random(rng, t)})
	}
	return pairs
}

// operations tries ops on edgePairs.
func operations[T lux.Scalar](ops []binary[T]) *batch[T, T] {
	t, rng := buffer.TypeOf[T](), rand.New(rand.NewPCG(1, 2))
	b := newBatch[T, T](t.String(), edgePairs(t))
	for _, op := range ops {
		b.add(op.name+"(a, b)", op.apply(b.a, b.b), op.ulps)
		if op.constants != nil {
			b.add(op.name+"(0, a)", op.apply(lux.K(*new(T)), b.a), op.ulps)
		}
		for _, c := range op.constants {
			b.add(fmt.Sprintf("%s(a, %s)", op.name, t.Format(c)), op.apply(b.a, lux.K(fromBits[T](c))), op.ulps)
		}
	}
	// A driver could merge neighbours that differ only in a constant, which would then be a variable.
	rng.Shuffle(len(b.ops), func(i, j int) { b.ops[i], b.ops[j] = b.ops[j], b.ops[i] })
	b.add("Select(a != b, a, b)", lux.Select(b.a.Ne(b.b), b.a, b.b), 0)
	return b
}

func integerArithmetic[T lux.Integer]() suite {
	b := operations(integerOps[T]())
	b.add("Neg", b.a.Neg(), 0)
	b.add("Abs", lux.Abs(b.a), 0)
	b.add("Not", b.a.Not(), 0)
	// A device holds narrow values in 32 bits, and must wrap them before these steps.
	b.add("(a*b + a) / 3", b.a.Mul(b.b).Add(b.a).DivK(3), 0)
	b.add("(a - b) >> 1", b.a.Sub(b.b).ShrK(1), 0)
	b.add("min(^a, a << 3)", lux.Min(b.a.Not(), b.a.ShlK(3)), 0)
	b.add("abs(a) % (a + b)", lux.Abs(b.a).Mod(b.a.Add(b.b)), 0)
	// Known ranges take the cheaper forms.
	b.add("(a & 127) / (b&7 + 1)", b.a.AndK(127).Div(b.b.AndK(7).AddK(1)), 0)
	b.add("a << (b & 7)", b.a.Shl(b.b.AndK(7)), 0)
	b.add("a >> (b & 127)", b.a.Shr(b.b.AndK(127)), 0)
	return b
}

func floatArithmetic[T lux.Float | lux.Half]() suite {
	b, t := operations(numberOps[T]()), buffer.TypeOf[T]()
	b.add("Neg", b.a.Neg(), 0)
	b.add("Abs", lux.Abs(b.a), 0)
	b.add("Floor", lux.Floor(b.a), 0)
	b.add("Ceil", lux.Ceil(b.a), 0)
	b.add("Round", lux.Round(b.a), 0)
	b.add("Trunc", lux.Trunc(b.a), 0)
	b.add("Clamp", lux.Clamp(b.a, lux.Nearest[T](1), lux.Nearest[T](2)), 0)
	b.add("!(a < b)", lux.Cast[T](b.a.Lt(b.b).Not()), 0)
	b.add("a != a", lux.Cast[T](b.a.Ne(b.a)), 0)
	b.add("1 / a", lux.Nearest[T](1).Div(b.a), quotientULPs(t))
	b.add("a - a", b.a.Sub(b.a), 0)
	test := func(name string, value lux.Expr[bool], holds func(float64) bool) {
		b.define(name, lux.Cast[T](value), func(a, _ uint64) uint64 {
			return t.FloatBits(map[bool]float64{true: 1}[holds(t.FloatOf(a))])
		})
	}
	test("IsNaN", lux.IsNaN(b.a), math.IsNaN)
	test("IsInf", lux.IsInf(b.a), func(v float64) bool { return math.IsInf(v, 0) })
	test("IsFinite", lux.IsFinite(b.a), func(v float64) bool { return !math.IsInf(v, 0) && !math.IsNaN(v) })
	if t.IsHalf() {
		b.add("a*b + a", b.a.Mul(b.b).Add(b.a), 0)
	}
	return b
}

func booleanOps() []binary[bool] {
	both := []uint64{0, 1}
	return append(bitOps[bool](both), binary[bool]{"Eq", lux.Expr[bool].Eq, both, 0}, binary[bool]{"Ne", lux.Expr[bool].Ne, both, 0})
}

func logic() suite {
	b := operations(booleanOps())
	b.add("Not", b.a.Not(), 0)
	return b
}

func arithmetic() []suite {
	return []suite{
		integerArithmetic[int8](), integerArithmetic[int16](), integerArithmetic[int32](), integerArithmetic[int64](),
		integerArithmetic[uint8](), integerArithmetic[uint16](), integerArithmetic[uint32](), integerArithmetic[uint64](),
		floatArithmetic[float32](), floatArithmetic[float64](), floatArithmetic[lux.Float16](), floatArithmetic[lux.BFloat16](),
		logic(), divisionOfEverySmallNumber(), coordinates(),
	}
}

// On a device a small dividend is multiplied instead, by a factor that must suit its whole range.
func divisionOfEverySmallNumber() suite {
	var all []uint64
	for v := range uint64(1 << 16) {
		all = append(all, v)
	}
	b := newBatch[uint16, int32]("small dividends", allPairs(all, []uint64{0}))
	wide := lux.Cast[int32](b.a)
	for _, c := range []int32{3, 7, 9, 255, 1000, 65535} {
		b.add(fmt.Sprint("a / ", c), wide.DivK(c), 0)
		b.add(fmt.Sprint("int16(a) % ", c), lux.Cast[int32](lux.Cast[int16](b.a)).ModK(c), 0)
		b.add(fmt.Sprint("(a - 50000) / ", c), wide.SubK(50000).DivK(c), 0)
	}
	return b
}

// Arithmetic on coordinates is multiplied out, so far from the origin its terms pass 32 bits.
func coordinates() suite {
	b := newBatch[uint8, int32]("coordinates", make([][2]uint64, 46400))
	// The operand is zero, and keeps the input in use.
	zero, near := lux.Cast[int32](b.a), lux.Max(x, lux.I(46300)).SubK(23175).SubK(23175)
	square := near.Mul(near)
	b.add("square < 400", lux.Cast[int32](square.LtK(400)).Add(zero), 0)
	b.add("square / 7", square.DivK(7), 0)
	b.add("(x - 9) % 5", x.SubK(9).ModK(5), 0)
	b.add("(x - 9) / -5", x.SubK(9).DivK(-5), 0)
	b.add("x * x", x.Mul(x), 0)
	return b
}
