package shaders

import (
	"math"
	"math/big"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
)

// A function has the error bound that its documentation gives.
type function struct {
	name  string
	exact func(a, b float64) float64
	ulps  func(a, b float64) float64
}

func within(ulps float64) func(_, _ float64) float64 {
	return func(_, _ float64) float64 { return ulps }
}

var functions = []function{
	{"Sqrt(a)", func(a, _ float64) float64 { return math.Sqrt(a) }, within(4)},
	{"Log(a)", func(a, _ float64) float64 { return math.Log(a) }, within(6)},
	{"Exp(b)", func(_, b float64) float64 { return exactPow(math.E, b, big.NewFloat(1)) }, within(4)},
	{"Pow(a, b)", func(a, b float64) float64 { return exactPow(a, b, nil) }, func(a, b float64) float64 {
		if size := math.Abs(b * math.Log(math.Abs(a))); size < 1e3 {
			return 4 + 8*size
		}
		return 0
	}},
}

// exactPow is math.Pow without its rounding errors, which grow with b. It takes
// the logarithm of a, if that is known.
func exactPow(a, b float64, log *big.Float) float64 {
	rough := math.Pow(a, b)
	if size := math.Abs(b * math.Log(math.Abs(a))); !(size > 0 && size < 1e3) || math.IsNaN(rough) {
		return rough
	}
	if log == nil {
		// One step of Newton's method doubles the digits of Go's logarithm.
		log = precise(math.Log(math.Abs(a)))
		ratio := precise(0).Quo(precise(math.Abs(a)), bigExp(log))
		log.Add(log, ratio.Sub(ratio, precise(1)))
	}
	size, _ := bigExp(precise(0).Mul(log, precise(b))).Float64()
	return math.Copysign(size, rough)
}

func precise(v float64) *big.Float { return big.NewFloat(v).SetPrec(192) }

// bigExp sums a short series for a tiny fraction of v, and squares that back.
func bigExp(v *big.Float) *big.Float {
	const halvings = 30
	small, sum := precise(0).SetMantExp(v, -halvings), precise(1)
	for n := 7.0; n > 0; n-- {
		sum.Add(sum.Quo(sum.Mul(sum, small), precise(n)), precise(1))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// operands covers every exponent of a, every b at which Exp is finite, and
// powers of every size, also of numbers near 1.
func operands(t ir.Type) [][2]uint64 {
	rng, exponents := rand.New(rand.NewPCG(3, 4)), map[uint8]int{32: 126, 64: 1022}[t.Bits]
	between := func(limit float64) float64 { return limit * (2*rng.Float64() - 1) }
	overflow := float64(exponents+2) * math.Ln2
	edges := append(luxtest.Edges(t), t.FloatBits(math.Inf(1))-1, t.FloatBits(math.Ldexp(1, -exponents)))
	pairs := allPairs(edges, edges)
	add := func(a, b float64) { pairs = append(pairs, [2]uint64{t.FloatBits(a), t.FloatBits(b)}) }
	for i := range 3000 {
		a := math.Ldexp(1+rng.Float64(), i%(2*exponents+2)-exponents)
		near := 1 + math.Ldexp(between(0.5), -rng.IntN(int(t.Bits)*2/3))
		add(a, between(overflow*1.1)/math.Log(a))
		add(near, between(math.Ldexp(overflow, -rng.IntN(12)))/math.Log(near))
		add(2*rng.Float64(), between(overflow*1.1))
		add(-3*rng.Float64(), math.Round(between(20)))
		add(rng.Float64(), between(3))
		add(2, math.Copysign(overflow, between(1))+between(2))
	}
	return pairs
}

func testMaths[T lux.Float](t *testing.T) {
	typ := buffer.TypeOf[T]()
	b := newBatch[T, T](typ.String(), operands(typ))
	for i, value := range []lux.Expr[T]{lux.Sqrt(b.a), lux.Log(b.a), lux.Exp(b.b), lux.Pow(b.a, b.b)} {
		b.add(functions[i].name, value, 0)
	}
	exact := sync.OnceValue(func() (list []float64) {
		for _, f := range functions {
			for _, pair := range b.pairs {
				list = append(list, f.exact(typ.FloatOf(pair[0]), typ.FloatOf(pair[1])))
			}
		}
		return list
	})
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		b.results(t, opts, func(t *testing.T, results [][]uint64) {
			n := len(b.pairs)
			for row, f := range functions {
				f.check(t, typ, b.pairs, results[0][row*n:], exact()[row*n:])
			}
		})
	})
}

func (f function) check(t *testing.T, typ ir.Type, pairs [][2]uint64, results []uint64, exact []float64) {
	worst := 0.0
	for i, pair := range pairs {
		a, b, got := typ.FloatOf(pair[0]), typ.FloatOf(pair[1]), typ.FloatOf(results[i])
		off, bound := ulpsApart(typ, got, exact[i]), f.ulps(a, b)
		if off > bound {
			t.Errorf("%s at a=%v b=%v is %v, want %v: %.1f units in the last place, not %.1f", f.name, a, b, got, exact[i], off, bound)
			return
		}
		worst = max(worst, off/max(bound, 1))
	}
	t.Logf("%s uses %.0f%% of its bound", f.name, 100*worst)
}

func TestMathsInFloat32(t *testing.T) { testMaths[float32](t) }

func TestMathsInFloat64(t *testing.T) { testMaths[float64](t) }
