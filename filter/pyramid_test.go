package filter_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

var binomial = []float64{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}

func downLoops(b filter.Border) func(grid) grid {
	return func(g grid) grid {
		blurred := convolveLoops(outer(binomial, binomial), b)(g)
		return gridOf((g.w+1)/2, (g.h+1)/2, g.channels, func(x, y, c int) float64 { return blurred.at(2*x, 2*y, c) })
	}
}

// upLoops blurs a picture that has zeros between its pixels.
func upLoops(g grid) grid {
	return gridOf(2*g.w, 2*g.h, g.channels, func(x, y, c int) (sum float64) {
		for j, v := range binomial {
			for i, u := range binomial {
				if (x+i)%2 == 0 && (y+j)%2 == 0 {
					sum += 4 * u * v * g.beyond(filter.RepeatEdge, (x+i)/2-1, (y+j)/2-1, c)
				}
			}
		}
		return sum
	})
}

func TestPyramidSteps(t *testing.T) {
	matches(t, func(in byteSource) byteFunc { return filter.PyramidDown(in) }, downLoops(filter.RepeatEdge), 0.5, luxtest.CPU)
	matches(t, func(in floatSource) floatFunc { return filter.PyramidDown(in, filter.MirrorInterior) }, downLoops(filter.MirrorInterior), 1e-6)
	matches(t, func(in lux.Source[int16]) *lux.Func[int16] { return filter.PyramidUp(in) }, upLoops, 0.5, luxtest.CPU)
	matches(t, func(in floatSource) floatFunc { return filter.PyramidUp(in) }, upLoops, 1e-6)
}

func TestPyramids(t *testing.T) {
	down := downLoops(filter.RepeatEdge)
	matches(t, func(in floatSource) floatFunc { return filter.GaussianPyramid(in, 3)[2] }, func(g grid) grid { return down(down(g)) }, 1e-6)
	matches(t, func(in byteSource) floatFunc { return filter.LaplacianPyramid(in, 3)[0] }, func(g grid) grid {
		coarse := upLoops(down(g))
		return g.like(func(x, y, c int) float64 { return g.at(x, y, c) - coarse.at(x, y, c) })
	}, 1e-4)
	matches(t, func(in byteSource) byteFunc { return filter.Collapse[uint8](filter.LaplacianPyramid(in, 3)) }, func(g grid) grid { return g }, 0, luxtest.Vulkan)

	in := lux.NewInput[float32]("in", 2)
	refused(t, filter.GaussianPyramid(in, 0)[0], "the number of levels is 0")
	refused(t, filter.Collapse[uint8](filter.LaplacianPyramid(in, 25)), "the number of levels is 25")
	refused(t, filter.Collapse[uint8](nil), "is nil")
	levels := filter.LaplacianPyramid(in, 3)
	refused(t, filter.Collapse[uint8]([]floatFunc{levels[0], nil}), "a level is nil")
	src, _ := noise[float32](t, awkward[1], 1)
	dst, _ := noise[float32](t, awkward[1], 1)
	out := filter.Collapse[float32]([]floatFunc{levels[0], levels[2]})
	runRefused(t, out, "half the size of the one before", in.Bind(src), out.Into(dst))
}
