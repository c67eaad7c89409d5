package conformance

import (
	"math"
	"math/rand/v2"

	"github.com/lux/lux/internal/edges"
	"github.com/lux/lux/ir"
)

// Samples is how many operands of each kind the maths functions are tried on. Set it before any cases are listed.
var Samples = 1024

// A sampler collects operands of a floating-point type, none of them denormal.
type sampler struct {
	*rand.Rand
	t     ir.Type
	pairs [][2]uint64
}

// sample lists the edge values, in pairs if paired, and what more adds each time that it is called.
func sample(t ir.Type, paired bool, more func(s *sampler, i int)) [][2]uint64 {
	list := distinct(append(edges.Of(t), t.Infinity()-1, t.FloatBits(leastNormal(t)), t.FloatBits(1)-1, t.FloatBits(1)+1))
	s := &sampler{rand.New(rand.NewPCG(3, 4)), t, allPairs(list, []uint64{0})}
	if paired {
		s.pairs = allPairs(list, list)
	}
	for i := range Samples {
		more(s, i)
	}
	return s.pairs
}

func (s *sampler) add(a, b float64) {
	if least := leastNormal(s.t); math.Abs(a) >= least && (b == 0 || math.Abs(b) >= least) {
		s.pairs = append(s.pairs, [2]uint64{s.t.FloatBits(a), s.t.FloatBits(b)})
	}
}

func (s *sampler) within(limit float64) float64 { return limit * (2*s.Float64() - 1) }

func (s *sampler) signed(v float64) float64 { return math.Copysign(v, s.within(1)) }

// binade is a positive number with the i'th exponent, counting round from the greatest.
func (s *sampler) binade(i int) float64 {
	return math.Ldexp(1+s.Float64(), s.t.Bias()-i%(2*s.t.Bias()))
}

func (s *sampler) near(v float64) float64 {
	return v * (1 + math.Ldexp(s.within(0.5), -s.IntN(s.t.Mantissa())))
}

// overflow is where Exp does.
func (s *sampler) overflow() float64 { return float64(s.t.Bias()+1) * math.Ln2 }

// magnitudes covers every exponent, and where the formulas change or the functions end.
func magnitudes(t ir.Type) [][2]uint64 {
	return sample(t, false, func(s *sampler, i int) {
		s.add(s.binade(2*i), 0)
		s.add(s.signed(s.binade(2*i+1)), 0)
		s.add(s.within(1), 0)
		s.add(s.within(4), 0)
		s.add(s.within(1.1*s.overflow()), 0)
		s.add(s.signed(s.near([]float64{1, 1, 0.5, 0.625, 2, s.overflow(), s.overflow() + math.Ln2}[i%7])), 0)
	})
}

// angles covers every exponent, and the floats that are nearest to multiples of π/2.
func angles(t ir.Type) [][2]uint64 {
	worst := []float64{16367173 * 0x1p72, 6381956970095103 * 0x1p797, 6411027962775774 * 0x1p-47, 14461176.67027838}
	return sample(t, false, func(s *sampler, i int) {
		s.add(s.signed(s.binade(i)), 0)
		s.add(s.within(7), 0)
		s.add(s.within(math.Ldexp(1, i%30)), 0)
		for _, n := range []int{i + 1, s.IntN(2700), s.IntN(1 << 21)} {
			s.add(s.signed(rounded(times(pi(), precise(float64(n)/2)))), 0)
		}
		if i < len(worst) {
			s.add(worst[i], 0)
		}
	})
}

// powers has results of every size, also of numbers near 1.
func powers(t ir.Type) [][2]uint64 {
	return sample(t, true, func(s *sampler, i int) {
		a, near := s.binade(2*i+s.IntN(2)), s.near(1)
		s.add(a, s.within(s.overflow()*1.1)/math.Log(a))
		s.add(near, s.within(math.Ldexp(s.overflow(), -s.IntN(12)))/math.Log(near))
		s.add(2*s.Float64(), s.within(s.overflow()*1.1))
		s.add(-3*s.Float64(), math.Round(s.within(20)))
		s.add(s.Float64(), s.within(3))
	})
}

// points lie in every direction, at every distance.
func points(t ir.Type) [][2]uint64 {
	return sample(t, true, func(s *sampler, i int) {
		a := s.binade(2*i + s.IntN(2))
		s.add(s.within(a), s.within(a))
		s.add(s.signed(a), s.signed(s.binade(s.IntN(1<<20))))
		s.add(s.within(1), s.within(1))
		a = s.within(9)
		s.add(a, s.signed(s.near(math.Ldexp(a, i%3-1))))
	})
}
