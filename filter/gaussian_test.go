package filter_test

import (
	"math"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

// weighted is the mean of each window, by weights that need not add up to 1.
func weighted(radius int, b filter.Border, weight func(i, j int) float64) func(grid) grid {
	return func(g grid) grid {
		return g.like(func(x, y, c int) float64 {
			var sum, total float64
			for j := -radius; j <= radius; j++ {
				for i := -radius; i <= radius; i++ {
					sum, total = sum+weight(i, j)*g.beyond(b, x+i, y+j, c), total+weight(i, j)
				}
			}
			return sum / total
		})
	}
}

func gaussianLoops(sigma float64, radius int, b filter.Border) func(grid) grid {
	return weighted(radius, b, func(i, j int) float64 { return math.Exp(-float64(i*i+j*j) / (2 * sigma * sigma)) })
}

func TestGaussian(t *testing.T) {
	for _, b := range borders {
		matches(t, func(in lux.Source[float32]) *lux.Func[float32] { return filter.Gaussian(in, 1.2, b) }, gaussianLoops(1.2, 4, b), 1e-6)
	}
	matches(t, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.Gaussian(in, 1, filter.Radius(2)) },
		gaussianLoops(1, 2, filter.RepeatEdge), 0.6, luxtest.CPU, luxtest.Vulkan)
	matches(t, func(in lux.Source[int16]) *lux.Func[int16] {
		return filter.Gaussian(in, lux.NewParam[float32]("sigma", 2))
	},
		gaussianLoops(2, 6, filter.RepeatEdge), 0.6, luxtest.CPU)
	matches(t, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.Gaussian(in, 0) }, func(g grid) grid { return g }, 0)
}

func TestMistakesHaveTheCallersLine(t *testing.T) {
	in := lux.NewInput[uint8]("in", 2)
	refused(t, filter.Gaussian(in, -1), "filter.Gaussian: sigma is -1; it must be from 0 to 1024")
	refused(t, filter.Gaussian(in, math.NaN()), "sigma is NaN")
	refused(t, filter.Gaussian(in, 1, filter.Radius(-1)), "the radius is -1")
	refused(t, filter.Gaussian(in, 1, filter.Wrap, filter.Mirror), "a Border does not apply, or is given twice")
	refused(t, filter.Gaussian(in, 1, nil), "an option is nil")
	refused(t, filter.Gaussian[uint8](nil, 1), "the source is nil")
	refused(t, filter.Gaussian(lux.NewInput[uint8]("row", 1), 1), "the source has 1 dimensions")
	refused(t, filter.Gaussian(filter.Gaussian(in, -1), 1), "sigma is -1")
}

func TestParametersAreCheckedInTheMiddleOfAChain(t *testing.T) {
	in, sigma := lux.NewInput[uint8]("in", 2), lux.NewParam[float32]("sigma", 1)
	out := filter.Gaussian(filter.Gaussian(in, sigma), 1)
	src, _ := noise[uint8](t, awkward[1], 1)
	dst, _ := noise[uint8](t, awkward[1], 2)
	runRefused(t, out, "sigma must be from 0 to 1024", in.Bind(src), sigma.Bind(-1), out.Into(dst))
}
