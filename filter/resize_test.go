package filter_test

import (
	"math"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

// kernelOf gives an interpolation's weight at any distance.
func kernelOf(how filter.Interpolation, t float64) float64 {
	sinc := func(t float64) float64 { return math.Sin(math.Pi*t+1e-30) / (math.Pi*t + 1e-30) }
	lobes := map[filter.Interpolation]float64{filter.Lanczos3: 3, filter.Lanczos4: 4}[how]
	switch t = math.Abs(t); {
	case how == filter.Linear:
		return max(1-t, 0)
	case how == filter.Cubic && t < 1:
		return 1.25*t*t*t - 2.25*t*t + 1
	case how == filter.Cubic && t < 2:
		return -0.75*t*t*t + 3.75*t*t - 6*t + 3
	case t < lobes:
		return sinc(t) * sinc(t/lobes)
	}
	return 0
}

// shares gives the weight of each pixel of the source in one of the result.
func shares(how filter.Interpolation, aliased bool, at, from int, step float64) []float64 {
	weights, centre, total := make([]float64, from), (float64(at)+0.5)*step, 0.0
	if how == filter.Nearest {
		weights[min(int(centre+1e-9), from-1)] = 1
		return weights
	}
	for i := int(centre - 5*step - 5); i < int(centre+5*step+5); i++ {
		w := kernelOf(how, (float64(i)+0.5-centre)/max(step, 1))
		if aliased {
			w = kernelOf(how, float64(i)+0.5-centre)
		} else if how == filter.Area {
			w = max(min(float64(i+1), centre+step/2)-max(float64(i), centre-step/2), 0)
		}
		weights[min(max(i, 0), from-1)] += w
		total += w
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

func resampleLoops(g grid, how filter.Interpolation, aliased bool, w, h int, stepX, stepY float64) grid {
	return gridOf(w, h, g.channels, func(x, y, c int) (sum float64) {
		across := shares(how, aliased, x, g.w, stepX)
		for j, v := range shares(how, aliased, y, g.h, stepY) {
			for i, u := range across {
				sum += u * v * g.at(i, j, c)
			}
		}
		return sum
	})
}

func checkResize[T uint8 | float32](t *testing.T, how filter.Interpolation, aliased bool, w, h int, tolerance float64, targets ...string) {
	t.Helper()
	matches(t, func(in lux.Source[T]) *lux.Func[T] { return filter.Resize(in, w, h, how, filter.Aliasing(aliased)) }, func(g grid) grid {
		return resampleLoops(g, how, aliased, w, h, float64(g.w)/float64(w), float64(g.h)/float64(h))
	}, tolerance, targets...)
}

func TestResize(t *testing.T) {
	for how := filter.Linear; how <= filter.Area; how++ {
		checkResize[float32](t, how, false, 5, 9, 3e-6)
		checkResize[float32](t, how, false, 1, 3, 3e-6)
	}
	checkResize[uint8](t, filter.Nearest, false, 70, 10, 0, luxtest.CPU)
	checkResize[uint8](t, filter.Linear, true, 61, 12, 0.501, luxtest.CPU, luxtest.Vulkan)
	checkResize[uint8](t, filter.Cubic, true, 130, 5, 0.501, luxtest.CPU)
	checkResize[float32](t, filter.Area, false, 35, 9, 3e-6, luxtest.CPU)
}

func TestScale(t *testing.T) {
	for _, factor := range []float64{0.3, 1.7} {
		matches(t, func(in lux.Source[float32]) *lux.Func[float32] {
			return filter.Scale(in, lux.NewParam("factor", float32(factor)), filter.Lanczos3)
		}, func(g grid) grid {
			side := func(n int) int { return max(int(float64(n)*factor+0.5), 1) }
			return resampleLoops(g, filter.Lanczos3, false, side(g.w), side(g.h), 1/factor, 1/factor)
		}, 1e-5)
	}
}

func TestResizingSidesWhoseProductIsNoCoordinate(t *testing.T) {
	const from, to = 60000, 40000
	x, y := lux.NewVar("x"), lux.NewVar("y")
	ramp := lux.Define("ramp", lux.Vars{x, y}, lux.Cast[float32](x)).Sized(lux.I(from), lux.I(1))
	near[float32](t, compute(t, luxtest.CPU, filter.Resize(ramp, to, 1, filter.Aliased)), gridOf(to, 1, 0, func(x, _, _ int) float64 {
		return (float64(x)+0.5)*from/to - 0.5
	}), 0.01)
}

func TestResizeRefuses(t *testing.T) {
	in := lux.NewInput[uint8]("in", 2)
	refused(t, filter.Resize(in, 0, 4), "the width is 0")
	refused(t, filter.Resize(in, 4, 4, filter.Interpolation(9)), "the interpolation must be")
	refused(t, filter.Resize(in, 4, 4, filter.Wrap), "a Border does not apply")
	refused(t, filter.Scale(in, 0), "the factor is 0")
}
