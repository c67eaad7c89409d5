package filter_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

// The sources and the results that the tests' filters are written with.
type (
	byteSource  = lux.Source[uint8]
	byteFunc    = *lux.Func[uint8]
	floatSource = lux.Source[float32]
	floatFunc   = *lux.Func[float32]
)

// windows reduces the values that are inside a shape around each pixel.
func windows(rx, ry int, b filter.Border, inside func(i, j int) bool, reduce func([]float64) float64) func(grid) grid {
	return func(g grid) grid {
		return g.like(func(x, y, c int) float64 {
			var values []float64
			for j := -ry; j <= ry; j++ {
				for i := -rx; i <= rx; i++ {
					if inside == nil || inside(i, j) {
						values = append(values, g.beyond(b, x+i, y+j, c))
					}
				}
			}
			return reduce(values)
		})
	}
}

func boxLoops(radius int, b filter.Border) func(grid) grid {
	return weighted(radius, b, func(int, int) float64 { return 1 })
}

func TestBox(t *testing.T) {
	for _, b := range borders {
		matches(t, func(in byteSource) byteFunc { return filter.Box(in, 2, b) }, boxLoops(2, b), 0.5)
	}
	matches(t, func(in byteSource) byteFunc { return filter.Box(in, 9) }, boxLoops(9, filter.RepeatEdge), 0.5, luxtest.CPU, luxtest.Vulkan)
	matches(t, func(in floatSource) floatFunc { return filter.Box(in, 1) }, boxLoops(1, filter.RepeatEdge), 1e-6, luxtest.CPU)
	matches(t, func(in lux.Source[int8]) *lux.Func[int8] { return filter.Box(in, 1) }, boxLoops(1, filter.RepeatEdge), 0.5)
	matches(t, func(in lux.Source[int16]) *lux.Func[int16] { return filter.Box(in, lux.NewParam[int32]("radius", 3)) }, boxLoops(3, filter.RepeatEdge), 0.51)
	// The sums are past int32.
	matches(t, func(in lux.Source[uint16]) *lux.Func[uint16] { return filter.Box(in, 130) }, boxLoops(130, filter.RepeatEdge), 0.6)
}

func medianLoops(radius int, b filter.Border) func(grid) grid {
	return windows(radius, radius, b, nil, func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] })
}

func TestMedian(t *testing.T) {
	for radius, b := range borders {
		matches(t, func(in byteSource) byteFunc { return filter.Median(in, radius, b) }, medianLoops(radius, b), 0)
	}
	matches(t, func(in byteSource) byteFunc { return filter.Median(in, 1) }, medianLoops(1, filter.RepeatEdge), 0, luxtest.CPU, luxtest.Vulkan)
	matches(t, func(in floatSource) floatFunc { return filter.Median(in, 2) }, medianLoops(2, filter.RepeatEdge), 0)
	b, g := noise[int8](t, shape{w: 37, h: 9}, 1)
	in := lux.NewInput[int8]("in", 2)
	near[int8](t, compute(t, luxtest.CPU, filter.Median(in, 8), in.Bind(b)), medianLoops(8, filter.RepeatEdge)(g), 0)
	refused(t, filter.Median(lux.NewInput[float32]("in", 2), 4), "convert the picture to 8 bits")
}

func bilateralLoops(radius int, space, value float64, b filter.Border) func(grid) grid {
	return func(g grid) grid {
		return g.like(func(x, y, c int) float64 {
			var sum, total float64
			for j := -radius; j <= radius; j++ {
				for i := -radius; i <= radius; i++ {
					d := 0.0
					for k := range max(g.channels, 1) {
						d += math.Abs(g.beyond(b, x+i, y+j, k) - g.at(x, y, k))
					}
					if i*i+j*j <= radius*radius {
						w := math.Exp(-float64(i*i+j*j)/(2*space*space) - d*d/(2*value*value))
						sum, total = sum+w*g.beyond(b, x+i, y+j, c), total+w
					}
				}
			}
			return sum / total
		})
	}
}

func TestBilateral(t *testing.T) {
	matches(t, func(in byteSource) byteFunc { return filter.Bilateral(in, 2, 90, filter.Radius(1)) }, bilateralLoops(1, 2, 90, filter.RepeatEdge), 0.51, luxtest.CPU)
	matches(t, func(in floatSource) floatFunc { return filter.Bilateral(in, 3, 0.4, filter.Mirror) }, bilateralLoops(5, 3, 0.4, filter.Mirror), 1e-4)
	matches(t, func(in floatSource) floatFunc {
		return filter.Bilateral(in, lux.NewParam[float32]("space", 1), lux.NewParam[float32]("value", 0.3))
	}, bilateralLoops(2, 1, 0.3, filter.RepeatEdge), 1e-4, luxtest.Vulkan)
	refused(t, filter.Bilateral(lux.NewInput[uint8]("in", 2), 30, 10), "use Guided")
}

func guidedLoops(src, guide grid, radius int, epsilon float64) grid {
	mean := func(value func(x, y, c int) float64) grid {
		return boxLoops(radius, filter.RepeatEdge)(src.like(value))
	}
	g := func(x, y, c int) float64 { return guide.at(x, y, min(c, max(guide.channels-1, 0))) }
	mg, mv := mean(g), mean(src.at)
	gg := mean(func(x, y, c int) float64 { return g(x, y, c) * g(x, y, c) })
	gv := mean(func(x, y, c int) float64 { return g(x, y, c) * src.at(x, y, c) })
	a := func(x, y, c int) float64 {
		return (gv.at(x, y, c) - mg.at(x, y, c)*mv.at(x, y, c)) / (gg.at(x, y, c) - mg.at(x, y, c)*mg.at(x, y, c) + epsilon)
	}
	ma, mb := mean(a), mean(func(x, y, c int) float64 { return mv.at(x, y, c) - a(x, y, c)*mg.at(x, y, c) })
	return src.like(func(x, y, c int) float64 { return ma.at(x, y, c)*g(x, y, c) + mb.at(x, y, c) })
}

func TestGuided(t *testing.T) {
	matches(t, func(in byteSource) byteFunc { return filter.Guided(in, in, 2, 900) }, func(g grid) grid { return guidedLoops(g, g, 2, 900) }, 0.51, luxtest.CPU)

	s, in, guide := awkward[2], lux.NewInput[float32]("in", 3), lux.NewInput[uint8]("guide", 2)
	src, values := noise[float32](t, s, 1)
	grey, edges := noise[uint8](t, shape{w: s.w, h: s.h, x: s.x, y: s.y}, 2)
	out := filter.Guided(in, guide, 1, 50)
	near[float32](t, compute(t, luxtest.Eval, out, in.Bind(src), guide.Bind(grey)), guidedLoops(values, edges, 1, 50), 1e-4)

	moved, _ := noise[uint8](t, shape{w: s.w, h: s.h}, 2)
	dst, _ := noise[float32](t, s, 1)
	runRefused(t, out, "the guide must have the source's region", in.Bind(src), guide.Bind(moved), out.Into(dst))
	refused(t, filter.Guided(guide, in, 1, 50), "it must be grey or have as many")
	refused(t, filter.Guided(in, in, 1, 0), "epsilon is 0")
}

func TestBilateralTakesNothingFromOutsideItsDisc(t *testing.T) {
	values := make([]float32, 5*5)
	values[4*5+4] = float32(math.NaN())
	in := lux.NewInput[float32]("in", 2)
	got := compute(t, luxtest.Eval, filter.Bilateral(in, 2, 1, filter.Radius(4)), in.Bind(buffer.Must(buffer.From(values, 5, 5))))
	if v := got.at(0, 0, 0); v != 0 {
		t.Errorf("the far corner is %v, want 0", v)
	}
}
