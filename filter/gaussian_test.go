package filter_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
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

func TestGaussianOfAParameterInAFixedWindow(t *testing.T) {
	sigma, want := lux.NewParam[float32]("sigma", 1.5), gaussianLoops(1.5, 3, filter.RepeatEdge)
	matches(t, func(in byteSource) byteFunc { return filter.Gaussian(in, sigma, filter.Radius(3)) }, want, 0.65, luxtest.CPU)
	matches(t, func(in lux.Source[float32]) floatFunc { return filter.Gaussian(in, sigma, filter.Radius(3)) }, want, 1e-6, luxtest.CPU)
}

func TestTheWidestGaussianInSixteenBitsIsAccurate(t *testing.T) {
	matches(t, func(in byteSource) byteFunc { return filter.Gaussian(in, 4) }, gaussianLoops(4, 12, filter.RepeatEdge), 0.65)
	// Every flat picture stays as it is.
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	levels := lux.Define("levels", lux.Vars{x, y, c}, lux.Cast[uint8](c)).Sized(lux.I(1), lux.I(1), lux.I(256))
	for _, sigma := range []float64{0.01, 0.4, 1, 4} {
		near[uint8](t, compute(t, luxtest.Eval, filter.Gaussian(levels, sigma)), gridOf(1, 1, 256, func(_, _, c int) float64 { return float64(c) }), 0)
	}
	matches(t, func(in byteSource) byteFunc {
		return filter.Gaussian(in, lux.NewParam[float32]("sigma", 0), filter.Radius(2))
	}, func(g grid) grid { return g }, 0)
}

func TestHalvesChain(t *testing.T) {
	matches(t, func(in byteSource) floatFunc {
		halves := lux.As[lux.Float16](in.(lux.Any).Untyped().Cast(buffer.TypeOf[lux.Float16]()))
		out := filter.Threshold(filter.Box(filter.Erode(filter.Median(halves, 1), filter.Cross(1, 1)), 1), 0, filter.ToZero)
		return lux.As[float32](out.Untyped().Cast(buffer.TypeOf[float32]())).(floatFunc)
	}, func(g grid) grid {
		eroded := windows(1, 1, filter.RepeatEdge, func(i, j int) bool { return i*j == 0 }, slices.Min)
		return boxLoops(1, filter.RepeatEdge)(eroded(medianLoops(1, filter.RepeatEdge)(g)))
	}, 1.0/16, luxtest.CPU)
}

func TestNoBorderReadsAFuncThatHasNoSize(t *testing.T) {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	ramp := lux.Define("ramp", lux.Vars{x, y}, lux.Cast[float32](x.Add(y.MulK(2))))
	out := filter.Box(filter.Gaussian(ramp, 1, filter.NoBorder), 2, filter.NoBorder).Sized(lux.I(3), lux.I(2))
	near[float32](t, compute(t, luxtest.Eval, out), gridOf(3, 2, 0, func(x, y, _ int) float64 { return float64(x + 2*y) }), 1e-5)
	refused(t, filter.Box(ramp, 1).Sized(lux.I(3), lux.I(2)), "has no size")
}

func TestTheWidestWindowsMakeLittleCode(t *testing.T) {
	const r = 4096
	in := lux.NewInput[uint8]("in", 2)
	for name, f := range map[string]byteFunc{
		"gaussian": filter.Gaussian(in, r/4), "box": filter.Box(in, r), "median": filter.Median(in, r), "guided": filter.Guided(in, in, r, 1),
		"bilateral": filter.Bilateral(in, 20, 20), "rectangle": filter.Erode(in, filter.Rectangle(r, r)), "ellipse": filter.Erode(in, filter.Ellipse(r, r)),
	} {
		g, err := ir.NewGraph(f.IRFunc())
		if err != nil {
			t.Fatal(err)
		}
		operations := 0
		for _, u := range g.Units {
			for _, s := range u.Stages {
				ir.Walk(func(*ir.Expr) { operations++ }, s.Exprs()...)
			}
		}
		if operations > 2000 {
			t.Errorf("%s has %d operations", name, operations)
		}
	}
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
