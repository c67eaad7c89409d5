package filter_test

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

func TestPremultiply(t *testing.T) {
	b, g := noise[uint8](t, shape{w: 83, h: 9, channels: 4, interleaved: true}, 1)
	in := lux.NewInput[uint8]("in", 3)
	scaled := func(p []float64, k float64) [3]float64 { return [3]float64{p[0] * k, p[1] * k, p[2] * k} }
	near[uint8](t, compute(t, luxtest.CPU, filter.Premultiply(in), in.Bind(b)), g.recoloured(func(p []float64) [3]float64 { return scaled(p, p[3]/255) }), 0.501)
	near[uint8](t, compute(t, luxtest.Eval, filter.Unpremultiply(in), in.Bind(b)), g.recoloured(func(p []float64) [3]float64 {
		return scaled(p, 255*min(p[3], 1)/max(p[3], 1))
	}), 0.501)
	b, _ = noise[uint8](t, rgbShape, 1)
	refusedRun(t, filter.Premultiply(in), "too few channels", in.Bind(b))
}

func TestOver(t *testing.T) {
	top, bottom := lux.NewInput[float32]("top", 3), lux.NewInput[float32]("bottom", 3)
	at := shape{w: 40, h: 4, channels: 4, interleaved: true, x: 5, y: 1, c: 2}
	above, a := noise[float32](t, at, 2)
	for target, s := range map[string]shape{luxtest.Eval: rgbaShape, luxtest.CPU: roomy} {
		below, b := noise[float32](t, s, 1)
		near[float32](t, compute(t, target, filter.Over(top, bottom), top.Bind(above), bottom.Bind(below)), b.like(func(x, y, c int) float64 {
			i, j := x+s.x-at.x, y+s.y-at.y
			if i < 0 || i >= a.w || j < 0 || j >= a.h {
				return b.at(x, y, c)
			}
			over := a.at(i, j, 3)
			under := (1 - over) * append(b.pixel(x, y), 1)[3]
			if c == 3 {
				return over + under
			}
			return (over*a.at(i, j, c) + under*b.at(x, y, c)) / (over + under)
		}), 1e-6)
	}
}

func TestBlend(t *testing.T) {
	grey := rgbShape
	grey.channels, grey.interleaved = 0, false
	first, a := noise[uint8](t, rgbShape, 1)
	second, b := noise[uint8](t, rgbShape, 2)
	third, m := noise[uint16](t, grey, 3)
	inA, inB, mask := lux.NewInput[uint8]("a", 3), lux.NewInput[uint8]("b", 3), lux.NewInput[uint16]("mask", 2)
	by := func(share func(x, y int) float64) grid {
		return a.like(func(x, y, c int) float64 { return (1-share(x, y))*a.at(x, y, c) + share(x, y)*b.at(x, y, c) })
	}
	near[uint8](t, compute(t, luxtest.Eval, filter.Blend(inA, inB, 1.3), inA.Bind(first), inB.Bind(second)), by(func(_, _ int) float64 { return 1.3 }), 0.501)
	near[uint8](t, compute(t, luxtest.Eval, filter.BlendBy(inA, inB, mask), inA.Bind(first), inB.Bind(second), mask.Bind(third)),
		by(func(x, y int) float64 { return m.at(x, y, 0) / 65535 }), 0.501)
	refused(t, filter.Blend(inA, lux.NewInput[uint8]("grey", 2), 0.5), "3 and 2 dimensions")
	refused(t, filter.BlendBy(inA, inB, inA), "it must be grey")
}

// A filter's result has values past its region, so reading it there is no error of itself.
func TestSecondPicturesMustMatch(t *testing.T) {
	first, _ := noise[float32](t, shape{w: 4, h: 3}, 1)
	a, b := lux.NewInput[float32]("a", 2), lux.NewInput[float32]("b", 2)
	soft := filter.Box(b, 1)
	for _, s := range []shape{{w: 3, h: 3}, {w: 4, h: 5}, {w: 4, h: 3, x: 1}} {
		second, _ := noise[float32](t, s, 2)
		refusedRun(t, filter.Blend(a, soft, 0.5), "the second picture must have the first's region", a.Bind(first), b.Bind(second))
		refusedRun(t, filter.BlendBy(a, a, soft), "the mask must have the first picture's region", a.Bind(first), b.Bind(second))
		refusedRun(t, filter.Remap(a, a, soft), "ys must have xs's region", a.Bind(first), b.Bind(second))
	}
	flat := lux.Define("flat", lux.Vars{lux.NewVar("x"), lux.NewVar("y")}, lux.F(3))
	near[float32](t, compute(t, luxtest.Eval, filter.Blend(a, flat, 1), a.Bind(first)), gridOf(4, 3, 0, func(_, _, _ int) float64 { return 3 }), 0)
}
