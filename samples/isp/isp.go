// Package isp is a fixed-point camera pipeline for 10-bit GRBG data: hot pixel
// removal, demosaic, colour correction, a tone curve and sharpening.
package isp

import (
	"github.com/lux/lux"
)

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In *lux.Input[uint16]
	// Out has three channels, and leaves out a margin of In.
	Out *lux.Func[uint8]

	ColorTemp, Gamma, Contrast, Sharpen lux.Param[float32]
	Black, White                        lux.Param[int32]

	x, y, c lux.Var
	// The stages that the schedules place.
	denoised       *lux.Func[uint16]
	planes, greens []*lux.Func[uint16]
	curve, toned   *lux.Func[uint8]
}

type (
	plane  = *lux.Func[uint16]
	sample = lux.Expr[uint16]
)

// New builds the pipeline.
func New() *Pipeline {
	p := &Pipeline{
		In:        lux.NewInput[uint16]("in", 2),
		ColorTemp: lux.NewParam[float32]("color_temp", 3700).Within(1500, 15000),
		Gamma:     lux.NewParam[float32]("gamma", 2).Within(0.1, 10),
		Contrast:  lux.NewParam[float32]("contrast", 50).Within(0, 100),
		Sharpen:   lux.NewParam[float32]("sharpen", 1).Within(0, 4),
		Black:     lux.NewParam[int32]("black", 25).Within(0, 1023),
		White:     lux.NewParam[int32]("white", 1023).Within(0, 1023),
		x:         lux.NewVar("x"), y: lux.NewVar("y"), c: lux.NewVar("c"),
	}
	p.denoised = p.denoise()
	r, g, b := p.demosaic(p.denoised)
	p.curve = p.toneCurve()
	p.toned = lux.Define("toned", lux.Vars{p.x, p.y, p.c}, p.curve.At(lux.Cast[int32](lux.ClampK(p.correct(r, g, b), 0, 1023))))
	p.Out = p.sharpen(p.toned).Sized(p.In.Extent(0).SubK(32).DivK(64).MulK(64), p.In.Extent(1).SubK(24).DivK(32).MulK(32), lux.I(3))
	p.Program = lux.Program{Outputs: []lux.Output{p.Out}, GPU: p.gpu, CPU: p.cpu}
	return p
}

func (p *Pipeline) define(name string, value sample) plane {
	return lux.Define(name, lux.Vars{p.x, p.y}, value)
}

func (p *Pipeline) at(f lux.Source[uint16], i, j int32) sample { return f.At(p.x.AddK(i), p.y.AddK(j)) }

// denoise caps each pixel at the brightest of its neighbours of the same colour.
func (p *Pipeline) denoise() plane {
	s := p.define("shifted", p.at(p.In, 16, 12))
	return p.define("denoised", lux.Min(p.at(s, 0, 0), lux.Max(p.at(s, -2, 0), p.at(s, 2, 0), p.at(s, 0, -2), p.at(s, 0, 2))))
}

// A pair is two offsets, i and j then k and l, on opposite sides of a site.
type pair [4]int32

func (p *Pipeline) mean(f plane, o pair) sample {
	return lux.Average(p.at(f, o[0], o[1]), p.at(f, o[2], o[3]))
}

func (p *Pipeline) gap(f plane, o pair) sample {
	return lux.AbsDiff(p.at(f, o[0], o[1]), p.at(f, o[2], o[3]))
}

func (p *Pipeline) demosaic(d plane) (red, green, blue sample) {
	site := func(name string, i, j int32) plane {
		return p.define(name, d.At(p.x.MulK(2).AddK(i), p.y.MulK(2).AddK(j)))
	}
	gr, r, b, gb := site("Gr", 0, 0), site("R", 1, 0), site("B", 0, 1), site("Gb", 1, 1)
	greenAt := func(name string, across plane, h pair, down plane, v pair) plane {
		return p.define(name, lux.Select(p.gap(across, h).Lt(p.gap(down, v)), p.mean(across, h), p.mean(down, v)))
	}
	greenAtR := greenAt("g@R", gr, pair{1, 0, 0, 0}, gb, pair{0, -1, 0, 0})
	greenAtB := greenAt("g@B", gb, pair{-1, 0, 0, 0}, gr, pair{0, 1, 0, 0})
	p.planes, p.greens = []plane{gr, r, b, gb}, []plane{greenAtR, greenAtB}

	greenOf := map[plane]plane{r: greenAtR, b: greenAtB}
	fill := func(g, colour plane, o pair) sample {
		return p.at(g, 0, 0).Sub(p.mean(greenOf[colour], o)).Add(p.mean(colour, o))
	}
	diagonal := func(g, colour plane, one, other pair) sample {
		return lux.Select(p.gap(colour, one).Lt(p.gap(colour, other)), fill(g, colour, one), fill(g, colour, other))
	}
	here := func(f plane) sample { return p.at(f, 0, 0) }
	red = p.interleave("red", fill(gr, r, pair{0, 0, -1, 0}), here(r),
		diagonal(greenAtB, r, pair{0, 0, -1, 1}, pair{-1, 0, 0, 1}), fill(gb, r, pair{0, 0, 0, 1}))
	green = p.interleave("green", here(gr), here(greenAtR), here(greenAtB), here(gb))
	blue = p.interleave("blue", fill(gr, b, pair{0, 0, 0, -1}), diagonal(greenAtR, b, pair{0, 0, 1, -1}, pair{1, 0, 0, -1}),
		here(b), fill(gb, b, pair{0, 0, 1, 0}))
	return red, green, blue
}

// interleave puts the values of the four sites, by rows, back at full size.
func (p *Pipeline) interleave(name string, sites ...sample) sample {
	var at [4]sample
	for i, value := range sites {
		at[i] = p.define(name, value).At(p.x.DivK(2), p.y.DivK(2))
	}
	left, top := p.x.ModK(2).EqK(0), p.y.ModK(2).EqK(0)
	return lux.Select(top, lux.Select(left, at[0], at[1]), lux.Select(left, at[2], at[3]))
}

// The colour matrices, with an offset in the last column, at 7000 K and 3200 K.
var (
	cool = [3][4]float32{{1.6697, -0.2693, -0.4004, -42.4346}, {-0.3576, 1.0615, 1.5949, -37.1158}, {-0.2175, -1.8751, 6.9640, -26.6970}}
	warm = [3][4]float32{{2.2997, -0.4478, 0.1706, -39.0923}, {-0.3826, 1.5906, -0.2080, -25.4311}, {-0.0888, -0.7344, 2.2832, -20.0826}}
)

func (p *Pipeline) correct(rgb ...sample) lux.Expr[int16] {
	t := lux.F(1).Div(p.ColorTemp).SubK(1.0 / 3200).DivK(1.0/7000 - 1.0/3200)
	var channels []lux.Value[int16]
	for c := range cool {
		m := func(i int) lux.Expr[int32] {
			return lux.Cast[int32](lux.Cast[int16](t.MulK(cool[c][i]).Add(lux.F(1).Sub(t).MulK(warm[c][i])).MulK(256)))
		}
		sum := m(3)
		for i, v := range rgb {
			sum = sum.Add(m(i).Mul(lux.Cast[int32](lux.Cast[int16](v))))
		}
		channels = append(channels, lux.Cast[int16](sum.DivK(256)))
	}
	return lux.Mux(p.c, channels...)
}

func (p *Pipeline) toneCurve() *lux.Func[uint8] {
	v, one := p.x, lux.F(1)
	u := lux.Pow(lux.Cast[float32](v.Sub(p.Black)).Div(lux.Cast[float32](p.White.Sub(p.Black))), one.Div(p.Gamma))
	q := lux.F(2).Sub(lux.Pow(lux.F(2), p.Contrast.DivK(100)))
	f := func(w lux.Expr[float32]) lux.Expr[float32] { return lux.F(2).Sub(q.MulK(2)).Mul(w, w).Add(q.Mul(w)) }
	z := lux.Select(u.GtK(0.5), one.Sub(f(one.Sub(u))), f(u))
	return lux.Define("curve", lux.Vars{v},
		lux.Select(v.Le(p.Black), lux.K[uint8](0), lux.Select(v.Gt(p.White), lux.K[uint8](255), lux.FromUnit[uint8](z))))
}

func (p *Pipeline) sharpen(in *lux.Func[uint8]) *lux.Func[uint8] {
	x, y, c := p.x, p.y, p.c
	down := lux.Define("down", lux.Vars{x, y, c}, lux.Average(lux.Average(in.At(x, y.SubK(1), c), in.At(x, y.AddK(1), c)), in.At(x, y, c)))
	blurred := lux.Average(lux.Average(down.At(x.SubK(1), y, c), down.At(x.AddK(1), y, c)), down.At(x, y, c))
	v, strength := lux.Cast[int16](in.At(x, y, c)), lux.Cast[int16](lux.Cast[uint8](p.Sharpen.MulK(32)))
	return lux.Define("out", lux.Vars{x, y, c}, lux.SaturatingCast[uint8](v.Add(v.Sub(lux.Cast[int16](blurred)).Mul(strength).DivK(32))))
}
