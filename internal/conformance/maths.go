package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

type anyFloat interface{ lux.Float | lux.Half }

// A bound gives the part of the documented error that a result uses.
type bound func(t ir.Type, a, b, got, want float64) float64

// ulps is for a type of 32 bits or more. The others are then rounded, to within one unit.
func ulps(n float64) bound {
	return func(t ir.Type, _, _, got, want float64) float64 {
		if t.IsHalf() {
			return ulpsApart(t, got, want)
		}
		return ulpsApart(t, got, want) / n
	}
}

func relative(e float64) bound {
	return func(t ir.Type, _, _, got, want float64) float64 {
		if isSpecial(want) {
			return ulpsApart(t, got, want) / math.Ldexp(e, t.Mantissa())
		}
		_, exponent := math.Frexp(min(max(math.Abs(want), leastNormal(t)), t.FloatOf(t.Infinity()-1)))
		size := min(max(math.Ldexp(math.Abs(want), 1-exponent), 1), 2)
		return ulpsApart(t, got, want) / math.Ldexp(e*size, t.Mantissa())
	}
}

func fastAngle(t ir.Type, a, b, got, want float64) float64 {
	if math.IsNaN(want) || math.IsNaN(got) || math.Abs(got) > 1+2e-5 {
		return ulps(1)(t, a, b, got, want)
	}
	return math.Abs(got-want) / (2e-5 + 2e-7*math.Abs(a))
}

// growing is a bound that depends on |b·ln a|.
func growing(at func(size float64) bound) bound {
	return func(t ir.Type, a, b, got, want float64) float64 {
		size := math.Abs(b * math.Log(math.Abs(a)))
		if !(size < 1e3) {
			size = 0
		}
		return at(size)(t, a, b, got, want)
	}
}

type function[T anyFloat] struct {
	name  string
	apply func(a, b lux.Value[T]) lux.Expr[T]
	exact func(a, b float64) float64
	bound bound
}

func ofOne[T anyFloat](name string, f func(lux.Value[T]) lux.Expr[T], rough func(float64) float64, exact func(*big.Float) *big.Float, b bound) function[T] {
	return function[T]{name, func(a, _ lux.Value[T]) lux.Expr[T] { return f(a) }, refined(rough, exact), b}
}

// A family is functions that are tried on the same operands.
type family[T anyFloat] struct {
	name      string
	operands  func(ir.Type) [][2]uint64
	functions []function[T]
}

func families[T anyFloat]() []family[T] {
	return []family[T]{
		{"exponential", magnitudes, []function[T]{
			ofOne("Sqrt", lux.Sqrt[T], math.Sqrt, root, ulps(9)),
			ofOne("Exp", lux.Exp[T], math.Exp, bigExp, ulps(2)),
			ofOne("Log", lux.Log[T], math.Log, bigLog, ulps(3)),
			ofOne("Sinh", lux.Sinh[T], math.Sinh, bigSinh, ulps(4)),
			ofOne("Cosh", lux.Cosh[T], math.Cosh, bigCosh, ulps(4)),
			ofOne("Tanh", lux.Tanh[T], math.Tanh, bigTanh, ulps(4)),
			ofOne("Erf", lux.Erf[T], math.Erf, bigErf, ulps(4)),
		}},
		{"inverse", magnitudes, []function[T]{
			ofOne("Asin", lux.Asin[T], math.Asin, bigAsin, ulps(12)),
			ofOne("Acos", lux.Acos[T], math.Acos, bigAcos, ulps(10)),
			ofOne("Atan", lux.Atan[T], math.Atan, bigAtan, ulps(6)),
			ofOne("Asinh", lux.Asinh[T], math.Asinh, bigAsinh, ulps(6)),
			ofOne("Acosh", lux.Acosh[T], math.Acosh, bigAcosh, ulps(15)),
			ofOne("Atanh", lux.Atanh[T], math.Atanh, bigAtanh, ulps(6)),
		}},
		{"circular", angles, []function[T]{
			ofOne("Sin", lux.Sin[T], math.Sin, bigSin, ulps(3)),
			ofOne("Cos", lux.Cos[T], math.Cos, bigCos, ulps(3)),
			ofOne("Tan", lux.Tan[T], math.Tan, bigTan, ulps(7)),
		}},
		{"powers", powers, []function[T]{
			{"Pow", lux.Pow[T], exactPow, growing(func(size float64) bound { return ulps(4 + 8*size) })},
		}},
		{"points", points, []function[T]{
			{"Atan2", lux.Atan2[T], exactAtan2, ulps(6)},
			{"Hypot", lux.Hypot[T], exactHypot, ulps(9)},
		}},
	}
}

func fastFamilies[T lux.Float]() []family[T] {
	fastPow := func(a, b float64) float64 {
		if b == 0 {
			return 1
		}
		return refined(math.Exp, bigExp)(b*math.Log(a), 0)
	}
	return []family[T]{
		{"fast", magnitudes, []function[T]{
			ofOne("FastExp", lux.FastExp[T], math.Exp, bigExp, relative(3e-5)),
			ofOne("FastLog", lux.FastLog[T], math.Log, bigLog, relative(2e-5)),
			ofOne("FastSin", lux.FastSin[T], math.Sin, bigSin, fastAngle),
			ofOne("FastCos", lux.FastCos[T], math.Cos, bigCos, fastAngle),
			{"FastInverse", func(a, _ lux.Value[T]) lux.Expr[T] { return lux.FastInverse(a) }, func(a, _ float64) float64 { return 1 / a }, relative(4e-4)},
			{"FastInverseSqrt", func(a, _ lux.Value[T]) lux.Expr[T] { return lux.FastInverseSqrt(a) }, func(a, _ float64) float64 { return 1 / math.Sqrt(a) }, relative(4e-4)},
		}},
		{"fast powers", powers, []function[T]{
			{"FastPow", lux.FastPow[T], fastPow, growing(func(size float64) bound { return relative(3e-5 * (1 + size)) })},
		}},
	}
}

// A trial is a family's batch, and the exact results of each function at its operands.
type trial[T anyFloat] struct {
	*batch[T, T]
	functions []function[T]
	exact     func() [][]float64
}

func (fam family[T]) trial() trial[T] {
	typ := buffer.TypeOf[T]()
	b := newBatch[T, T](fmt.Sprint(typ, " ", fam.name), fam.operands(typ))
	for _, f := range fam.functions {
		b.add(f.name, f.apply(b.a, b.b), 0)
	}
	return trial[T]{b, fam.functions, sync.OnceValue(func() [][]float64 {
		rows := make([][]float64, len(fam.functions))
		for row, f := range fam.functions {
			for _, pair := range b.pairs {
				rows[row] = append(rows[row], f.exact(typ.FloatOf(pair[0]), typ.FloatOf(pair[1])))
			}
		}
		return rows
	})}
}

// cases hold each function to its bound.
func (tr trial[T]) cases() []Case {
	return tr.casesJudgedBy(func(_ *batch[T, T], _ []int, results [][]uint64) (notes []string, err error) {
		for row, f := range tr.functions {
			note, wrong := f.check(tr.pairs, results[0][row*len(tr.pairs):], tr.exact()[row])
			notes, err = append(notes, note), errors.Join(err, wrong)
		}
		return notes, err
	})
}

// check says how much of its bound f uses at worst. That is an error too, if it is more than all.
func (f function[T]) check(pairs [][2]uint64, results []uint64, exact []float64) (note string, err error) {
	typ, worst, at := buffer.TypeOf[T](), 0.0, 0
	for i, pair := range pairs {
		if used := f.bound(typ, typ.FloatOf(pair[0]), typ.FloatOf(pair[1]), typ.FloatOf(results[i]), exact[i]); !(used <= worst) && worst <= math.MaxFloat64 {
			worst, at = used, i
		}
	}
	note = fmt.Sprintf("%s uses %.0f%% of its bound: at %s, %s it is %s for %v", f.name, 100*worst, typ.Format(pairs[at][0]), typ.Format(pairs[at][1]), typ.Format(results[at]), exact[at])
	if !(worst <= 1) {
		err = errors.New(note)
	}
	return note, err
}

func trials[T anyFloat](lists ...[]family[T]) (all []suite) {
	for _, fam := range slices.Concat(lists...) {
		all = append(all, fam.trial())
	}
	return all
}

// The 16-bit floats share float32's formulas, so one family each shows that they reach them.
var maths = sync.OnceValue(func() []suite {
	return slices.Concat(
		trials(families[float32](), fastFamilies[float32]()), trials(families[float64](), fastFamilies[float64]()),
		trials(families[lux.Float16]()[4:]), trials(families[lux.BFloat16]()[:1]))
})
