package filter_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

var (
	rgbShape  = shape{w: 13, h: 6, channels: 3, interleaved: true, x: -4, y: 9, c: 1}
	rgbaShape = shape{w: 9, h: 5, channels: 4, x: 2, y: -1}
)

func (g grid) pixel(x, y int) (values []float64) {
	for c := range g.channels {
		values = append(values, g.at(x, y, c))
	}
	return values
}

// recoloured applies a function to the first three channels.
func (g grid) recoloured(convert func(pixel []float64) [3]float64) grid {
	return g.like(func(x, y, c int) float64 {
		if c >= 3 {
			return g.at(x, y, c)
		}
		return convert(g.pixel(x, y))[c]
	})
}

// recolours checks a filter of colours: on the evaluator with and without alpha, and on any targets given.
func recolours[T lux.Number](t *testing.T, build func(lux.Source[T]) *lux.Func[T], convert func([]float64) [3]float64, tolerance float64, targets ...string) {
	t.Helper()
	for i, target := range append([]string{luxtest.Eval, luxtest.Eval}, targets...) {
		b, g := noise[T](t, []shape{rgbShape, rgbaShape, roomy}[min(i, 2)], 1)
		in := lux.NewInput[T]("in", 3)
		near[T](t, compute(t, target, build(in), in.Bind(b)), g.recoloured(convert), tolerance)
	}
}

func unchanged(p []float64) [3]float64 { return [3]float64(p) }

func TestGrey(t *testing.T) {
	matches(t, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.Grey(in) }, func(g grid) grid {
		if g.channels == 0 {
			return g
		}
		return gridOf(g.w, g.h, 0, func(x, y, _ int) float64 { return 0.299*g.at(x, y, 0) + 0.587*g.at(x, y, 1) + 0.114*g.at(x, y, 2) })
	}, 0.501, luxtest.CPU, luxtest.Vulkan)
}

func TestYCbCr(t *testing.T) {
	recolours(t, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.ToYCbCr(in, filter.BT709) }, func(p []float64) [3]float64 {
		luma := 0.2126*p[0] + 0.7152*p[1] + 0.0722*p[2]
		return [3]float64{luma, 128 + (p[2]-luma)/1.8556, 128 + (p[0]-luma)/1.5748}
	}, 0.501, luxtest.CPU)
	recolours(t, func(in lux.Source[float32]) *lux.Func[float32] { return filter.FromYCbCr(filter.ToYCbCr(in)) }, unchanged, 1e-6)
}

func hsvOf(p []float64, turn, white float64) [3]float64 {
	value, chroma := slices.Max(p[:3]), slices.Max(p[:3])-slices.Min(p[:3])
	top := slices.Index(p, value)
	sixths := 2*float64(top) + (p[(top+1)%3]-p[(top+2)%3])/chroma
	return [3]float64{math.Mod(sixths+6, 6) * turn / 6, chroma / value * white, value}
}

func TestHSV(t *testing.T) {
	recolours(t, filter.ToHSV[float32], func(p []float64) [3]float64 { return hsvOf(p, 360, 1) }, 1e-4)
	recolours(t, filter.ToHSV[uint8], func(p []float64) [3]float64 {
		hsv := hsvOf(p, 256, 255)
		hsv[0] = math.Mod(hsv[0]+0.5, 256) - 0.5
		return hsv
	}, 0.501)
	recolours(t, func(in lux.Source[float32]) *lux.Func[float32] { return filter.FromHSV(filter.ToHSV(in)) }, unchanged, 2e-6, luxtest.CPU)
	black := func(in lux.Source[float32]) *lux.Func[float32] {
		return filter.ToHSV(filter.ColourMatrix(in, [9]float64{}))
	}
	recolours(t, black, func([]float64) [3]float64 { return [3]float64{} }, 0)
}

func lightOf(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

func TestLinearLight(t *testing.T) {
	matches(t, filter.ToLinear[uint8], func(g grid) grid {
		return g.like(func(x, y, c int) float64 { return lightOf(g.at(x, y, c) / 255) })
	}, 1e-6)
	recolours(t, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.FromLinear[uint8](filter.ToLinear(in)) }, unchanged, 0, luxtest.CPU)
	recolours(t, func(in lux.Source[uint16]) *lux.Func[uint16] { return filter.FromLinear[uint16](filter.ToLinear(in)) }, unchanged, 0)
}

func xyzOf(p []float64) [3]float64 {
	return [3]float64{
		0.412453*p[0] + 0.357580*p[1] + 0.180423*p[2], 0.212671*p[0] + 0.715160*p[1] + 0.072169*p[2], 0.019334*p[0] + 0.119193*p[1] + 0.950227*p[2],
	}
}

func labOf(p []float64, white float64) [3]float64 {
	f, full := xyzOf([]float64{lightOf(p[0] / white), lightOf(p[1] / white), lightOf(p[2] / white)}), xyzOf([]float64{1, 1, 1})
	for i, v := range f {
		if f[i] = math.Cbrt(v / full[i]); v/full[i] < 216.0/24389 {
			f[i] = (24389.0/27*v/full[i] + 16) / 116
		}
	}
	return [3]float64{116*f[1] - 16, 500 * (f[0] - f[1]), 200 * (f[1] - f[2])}
}

func TestXYZAndLab(t *testing.T) {
	recolours(t, filter.ToXYZ[uint16], xyzOf, 0.51)
	recolours(t, func(in lux.Source[float32]) *lux.Func[float32] { return filter.FromXYZ(filter.ToXYZ(in)) }, unchanged, 1e-5)
	recolours(t, filter.ToLab[float32], func(p []float64) [3]float64 { return labOf(p, 1) }, 5e-4)
	recolours(t, filter.ToLab[uint8], func(p []float64) [3]float64 {
		lab := labOf(p, 255)
		return [3]float64{lab[0] * 2.55, lab[1] + 128, lab[2] + 128}
	}, 0.51, luxtest.CPU)
	recolours(t, func(in lux.Source[float32]) *lux.Func[float32] { return filter.FromLab(filter.ToLab(in)) }, unchanged, 1e-4)
}

func TestTone(t *testing.T) {
	each := func(curve func(float64) float64) func([]float64) [3]float64 {
		return func(p []float64) [3]float64 { return [3]float64{curve(p[0]), curve(p[1]), curve(p[2])} }
	}
	recolours(t, func(in lux.Source[uint8]) *lux.Func[uint8] { return filter.Gamma(in, 0.45) },
		each(func(v float64) float64 { return 255 * math.Pow(v/255, 0.45) }), 0.501)
	recolours(t, func(in lux.Source[float32]) *lux.Func[float32] { return filter.ToneMap(in, 3, filter.Reinhard) },
		each(func(v float64) float64 { return 8 * v / (1 + 8*v) }), 1e-6)
	recolours(t, func(in lux.Source[float32]) *lux.Func[float32] { return filter.ToneMap(in, -1) },
		each(func(v float64) float64 { v /= 2; return v * (2.51*v + 0.03) / (v*(2.43*v+0.59) + 0.14) }), 1e-6)
	recolours(t, func(in lux.Source[float32]) *lux.Func[float32] { return filter.ToneMap(in, 64) }, each(func(float64) float64 { return 1 }), 0)
}

func TestColoursRefuse(t *testing.T) {
	grey, colour := lux.NewInput[uint8]("in", 2), lux.NewInput[uint8]("in", 3)
	refused(t, filter.ToHSV(grey), "needs x, y and channels")
	refused(t, filter.Grey(colour, filter.Luma("pal")), `the Luma is "pal"`)
	refused(t, filter.Gamma(grey, 0), "the exponent is 0")
	b, _ := noise[uint8](t, shape{w: 2, h: 2, channels: 2}, 1)
	refusedRun(t, filter.Grey(colour), "too few channels", colour.Bind(b))
}
