package filter_test

import (
	"math"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

// sampled is a picture of g at the places that a function gives.
func sampled(g grid, w, h int, how filter.Interpolation, b filter.Border, place func(x, y float64) (u, v float64)) grid {
	return gridOf(w, h, g.channels, func(x, y, c int) (sum float64) {
		u, v := place(float64(x), float64(y))
		if how == filter.Nearest {
			return g.beyond(b, int(math.RoundToEven(u)), int(math.RoundToEven(v)), c)
		}
		for j := int(v) - 3; j <= int(v)+3; j++ {
			for i := int(u) - 3; i <= int(u)+3; i++ {
				sum += kernelOf(how, float64(i)-u) * kernelOf(how, float64(j)-v) * g.beyond(b, i, j, c)
			}
		}
		return sum
	})
}

// fromOrigin moves a picture's x and y to start at 0, as a grid's do.
func fromOrigin[T lux.Scalar](src lux.Source[T]) *lux.Func[T] {
	var vars lux.Vars
	var at, extents []lux.Value[int32]
	for d := range src.Rank() {
		vars = append(vars, lux.NewVar("v"))
		at, extents = append(at, vars[d].Add(src.Min(d))), append(extents, src.Extent(d))
	}
	return lux.Define("moved", vars, src.At(at...)).Sized(extents...)
}

func checkAffine[T uint8 | float32](t *testing.T, how filter.Interpolation, b filter.Border, w int, tolerance float64, targets ...string) {
	t.Helper()
	matches(t, func(in lux.Source[T]) *lux.Func[T] {
		return filter.WarpAffine(fromOrigin(in), filter.Affine(0.5, -0.5, 3, 0.5, 1.5, -1), w, 11, how, b)
	}, func(g grid) grid {
		return sampled(g, w, 11, how, b, func(x, y float64) (u, v float64) { return 1.5*(x-3) + 0.5*(y+1), 0.5 * (y + 1 - (x - 3)) })
	}, tolerance, targets...)
}

func TestWarpAffine(t *testing.T) {
	for _, b := range borders {
		checkAffine[float32](t, filter.Linear, b, 12, 2e-6)
	}
	checkAffine[float32](t, filter.Cubic, sevens, 12, 1e-5)
	checkAffine[uint8](t, filter.Nearest, sevens, 70, 0, luxtest.CPU)
	checkAffine[uint8](t, filter.Linear, sevens, 70, 0.5, luxtest.CPU, luxtest.Vulkan)
}

func TestWarpsUseThePicturesOwnCoordinates(t *testing.T) {
	s := awkward[2]
	b, g := noise[uint8](t, s, 1)
	in := lux.NewInput[uint8]("in", 3)
	near[uint8](t, compute(t, luxtest.Eval, filter.WarpAffine(in, filter.Affine(1, 0, -float64(s.x), 0, 1, -float64(s.y)), s.w, s.h), in.Bind(b)), g, 0)
}

func TestRotationIsAnticlockwise(t *testing.T) {
	matches(t, func(in lux.Source[uint8]) *lux.Func[uint8] {
		return filter.WarpAffine(fromOrigin(in), filter.Rotation(2, 2, 90, 1), 5, 5)
	}, func(g grid) grid {
		return gridOf(5, 5, g.channels, func(x, y, c int) float64 { return g.beyond(filter.RepeatEdge, 4-y, x, c) })
	}, 0)
}

func TestWarpPerspective(t *testing.T) {
	// The inverse of this takes x, y to (x-1, y) / (1 - (x-1)/32).
	entries := []float32{1 + 1.0/32, 0, 1, 0, 1, 0, 1.0 / 32, 0, 1}
	var fixed filter.Matrix
	var params []lux.Value[float32]
	for i, v := range entries {
		fixed[i], params = float64(v), append(params, lux.NewParam(string(rune('a'+i)), v))
	}
	for _, m := range []filter.Transform{fixed, filter.MatrixOf(params...)} {
		matches(t, func(in lux.Source[float32]) *lux.Func[float32] {
			return filter.WarpPerspective(fromOrigin(in), m, 14, 7)
		}, func(g grid) grid {
			return sampled(g, 14, 7, filter.Linear, filter.RepeatEdge, func(x, y float64) (u, v float64) {
				return (x - 1) / (1 - (x-1)/32), y / (1 - (x-1)/32)
			})
		}, 1e-5)
	}
}

func TestUndistort(t *testing.T) {
	l := filter.Lens{FocalX: 20, FocalY: 25, CentreX: 6, CentreY: 3, K1: -0.3, K2: 0.1, K3: 0.05, P1: 0.02, P2: -0.03}
	matches(t, func(in lux.Source[float32]) *lux.Func[float32] {
		return filter.Undistort(fromOrigin(in), l, filter.Mirror)
	}, func(g grid) grid {
		return sampled(g, g.w, g.h, filter.Linear, filter.Mirror, func(x, y float64) (u, v float64) {
			x, y = (x-l.CentreX)/l.FocalX, (y-l.CentreY)/l.FocalY
			r2 := x*x + y*y
			radial := 1 + l.K1*r2 + l.K2*r2*r2 + l.K3*r2*r2*r2
			return (x*radial+2*l.P1*x*y+l.P2*(r2+2*x*x))*l.FocalX + l.CentreX, (y*radial+l.P1*(r2+2*y*y)+2*l.P2*x*y)*l.FocalY + l.CentreY
		})
	}, 1e-5)
}

func TestRemapTakesAnyPlace(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	places := []float32{0, 0.25, -0.5, 1.5, 11.75, 82, 82.5, nan, inf, -inf, 3e9, -3e9}
	x, y := lux.NewVar("x"), lux.NewVar("y")
	table := lux.NewTable("places", places...)
	along := func(v lux.Var) *lux.Func[float32] {
		return lux.Define("map", lux.Vars{x, y}, table.At(v.ModK(12))).Sized(lux.I(36), lux.I(12))
	}
	matches(t, func(in lux.Source[float32]) *lux.Func[float32] {
		return filter.Remap(fromOrigin(in), along(x), along(y), sevens)
	}, func(g grid) grid {
		finite := func(i float64) float64 {
			if p := float64(places[int(i)%12]); math.Abs(p) < 100 {
				return p
			}
			return -100
		}
		return sampled(g, 36, 12, filter.Linear, sevens, func(x, y float64) (u, v float64) { return finite(x), finite(y) })
	}, 2e-6, luxtest.CPU)
}

func TestWarpsRefuse(t *testing.T) {
	in, same := lux.NewInput[uint8]("in", 2), filter.Affine(1, 0, 0, 0, 1, 0)
	refused(t, filter.WarpAffine(in, filter.Affine(1, 2, 0, 2, 4, 0), 4, 4), "no inverse")
	refused(t, filter.WarpAffine(in, filter.Matrix{1, 0, 0, 0, 1, 0, 1, 0, 1}, 4, 4), "use WarpPerspective")
	refused(t, filter.WarpAffine(in, filter.Rotation(0, 0, math.NaN(), 1), 4, 4), "must be finite")
	refused(t, filter.WarpAffine(in, nil, 4, 4), "the transform is nil")
	refused(t, filter.WarpAffine(in, filter.MatrixOf(lux.F(1)), 4, 4), "has 1 entries")
	refused(t, filter.WarpAffine(in, same, 4, 4, filter.Area), "Nearest, Linear or Cubic")
	refused(t, filter.WarpAffine(in, same, 4, 4, filter.NoBorder), "needs a border")
	refused(t, filter.Undistort(in, filter.Lens{}), "focal lengths")
	refused(t, filter.Remap(in, nil, lux.NewInput[float32]("ys", 2)), "xs is nil")

	b, _ := noise[uint8](t, awkward[0], 1)
	zoom, zero := lux.NewParam[float32]("zoom", 0), lux.F(0)
	refusedRun(t, filter.WarpAffine(in, filter.MatrixOf(zoom, zero, zero, zero, zoom, zero), 4, 4), "no inverse", in.Bind(b))
}

// refusedRun checks that a run over f's own region fails with the words.
func refusedRun[T lux.Scalar](t *testing.T, f *lux.Func[T], words string, args ...lux.Arg) {
	t.Helper()
	p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{f}}, luxtest.Options(t, luxtest.Eval))
	outputs, err := p.NewOutputs(args...)
	if err == nil {
		err = p.Run(t.Context(), append(args, f.Untyped().Bind(outputs[0]))...)
	}
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}
