package filter_test

import (
	"math"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

func weightsOf(w, h int, weight func(i, j int) float64) [][]float64 {
	kernel := make([][]float64, h)
	for j := range kernel {
		for i := range w {
			kernel[j] = append(kernel[j], weight(i, j))
		}
	}
	return kernel
}

func outer(row, column []float64) [][]float64 {
	return weightsOf(len(row), len(column), func(i, j int) float64 { return row[i] * column[j] })
}

func convolveLoops(kernel [][]float64, b filter.Border) func(grid) grid {
	return func(g grid) grid {
		return g.like(func(x, y, c int) (sum float64) {
			for j, row := range kernel {
				for i, w := range row {
					sum += w * g.beyond(b, x+i-len(row)/2, y+j-len(kernel)/2, c)
				}
			}
			return sum
		})
	}
}

func TestConvolve(t *testing.T) {
	sharpen := [][]float64{{0, -1, 0}, {-2, 5, 1}, {0, -1, 0}}
	matches(t, func(in byteSource) byteFunc { return filter.Convolve(in, sharpen) }, convolveLoops(sharpen, filter.RepeatEdge), 0, luxtest.CPU, luxtest.Vulkan)
	for i, kernel := range [][][]float64{
		{{0}},
		{{0.5, -0.25}, {0.125, 0.25}, {0, 0.3}},
		weightsOf(9, 8, func(i, j int) float64 { return math.Sin(float64(i*j+i)) / 9 }),
		weightsOf(8, 9, func(i, j int) float64 { return float64((i+1)*(j-2)) / 700 }),
		weightsOf(8, 8, func(int, int) float64 { return 0 }),
	} {
		matches(t, func(in floatSource) floatFunc { return filter.Convolve(in, kernel, borders[i]) }, convolveLoops(kernel, borders[i]), 1e-5)
		matches(t, func(in byteSource) byteFunc { return filter.Convolve(in, kernel) }, convolveLoops(kernel, filter.RepeatEdge), 0.501)
	}
	in := lux.NewInput[uint8]("in", 2)
	refused(t, filter.Convolve(in, nil), "the kernel's height is 0")
	refused(t, filter.Convolve(in, [][]float64{{1, 2}, {3}}), "rows differ in length")
	refused(t, filter.Convolve(in, [][]float64{{math.Inf(1)}}), "must be finite")
}

func TestSeparable(t *testing.T) {
	long := weightsOf(60, 1, func(i, _ int) float64 { return float64(i) / 2000 })[0]
	for _, pair := range [][2][]float64{{{1, -2}, {1, 0, 3}}, {{0.1, 0.5, 0.2}, {1}}, {long, {0.7, 0.2}}, {{1e5, -1e5}, {1e3, 1}}} {
		matches(t, func(in byteSource) byteFunc { return filter.Separable(in, pair[0], pair[1], sevens) }, convolveLoops(outer(pair[0], pair[1]), sevens), 0.501)
	}
	refused(t, filter.Separable(lux.NewInput[uint8]("in", 2), nil, long), "the row's length is 0")
}

func TestDerivatives(t *testing.T) {
	smooth, slope := []float64{1, 2, 1}, []float64{-1, 0, 1}
	dx, dy := convolveLoops(outer(slope, smooth), filter.RepeatEdge), convolveLoops(outer(smooth, slope), filter.RepeatEdge)
	matches(t, func(in byteSource) *lux.Func[int16] { f, _ := filter.Sobel[int16](in); return f }, dx, 0, luxtest.CPU)
	matches(t, func(in lux.Source[uint16]) *lux.Func[int16] { _, f := filter.Sobel[int16](in); return f }, dy, 0)
	matches(t, func(in byteSource) byteFunc { return filter.Magnitude[uint8](filter.Sobel[int16](in)) }, func(g grid) grid {
		u, v := dx(g), dy(g)
		return g.like(func(x, y, c int) float64 { return math.Hypot(u.at(x, y, c), v.at(x, y, c)) })
	}, 0.501)

	smooth, slope, bend := []float64{1, 4, 6, 4, 1}, []float64{-1, -2, 0, 2, 1}, []float64{1, 0, -2, 0, 1}
	matches(t, func(in floatSource) floatFunc {
		f, _ := filter.Sobel[float32](in, filter.Radius(2), filter.Wrap)
		return f
	},
		convolveLoops(outer(slope, smooth), filter.Wrap), 1e-4)
	matches(t, func(in byteSource) *lux.Func[int16] { return filter.Laplacian[int16](in) },
		convolveLoops([][]float64{{0, 1, 0}, {1, -4, 1}, {0, 1, 0}}, filter.RepeatEdge), 0)
	matches(t, func(in byteSource) floatFunc { return filter.Laplacian[float32](in, filter.Radius(2)) },
		convolveLoops(weightsOf(5, 5, func(i, j int) float64 { return bend[i]*smooth[j] + smooth[i]*bend[j] }), filter.RepeatEdge), 0)
	refused(t, filter.Magnitude[uint8](filter.Sobel[int16](lux.NewInput[uint8]("in", 2), filter.Radius(0))), "the radius is 0")
}

func TestIntegral(t *testing.T) {
	loops := func(g grid) grid {
		return gridOf(g.w+1, g.h+1, g.channels, func(x, y, c int) (sum float64) {
			for k := range x * y {
				sum += g.at(k%x, k/x, c)
			}
			return sum
		})
	}
	matches(t, filter.Integral[int32, uint8], loops, 0, luxtest.CPU, luxtest.Vulkan)
	matches(t, filter.Integral[float64, float32], loops, 1e-12)
	// A picture of several bands, in which white comes nearest to the limit of their sums.
	x, y := lux.NewVar("x"), lux.NewVar("y")
	for _, height := range []int{64, 71} {
		tall := lux.Define("tall", lux.Vars{x, y}, lux.Cast[uint8](lux.I(255).Sub(x.Mul(y).ModK(3)))).Sized(lux.I(19), lux.I(int32(height)))
		want := loops(gridOf(19, height, 0, func(x, y, _ int) float64 { return float64(255 - x*y%3) }))
		near[int32](t, compute(t, luxtest.CPU, filter.Integral[int32](tall)), want, 0)
	}
	refused(t, filter.Integral[int32](lux.NewInput[float32]("in", 2)), "must be floats")
}
