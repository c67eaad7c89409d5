// Package bilateralgrid smooths a grey image but keeps its edges, by blurring a
// coarse grid over position and brightness.
package bilateralgrid

import (
	"github.com/lux/lux"
)

const (
	// cell is the side of a grid cell, in pixels.
	cell = 8
	// maxBins limits how finely brightness is divided.
	maxBins = 128
)

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In *lux.Input[float32]
	// RSigma is the range of brightness that one bin of the grid covers.
	RSigma lux.Param[float32]
	Out    *lux.Func[float32]

	x, y, z, c                            lux.Var
	rx, ry                                lux.RVar
	value, grid, blurZ, blurX, blurY, row *lux.Func[float32]
	bin                                   *lux.Func[int32]
	// top is the highest bin that a value can fall in.
	top   lux.Expr[int32]
	splat *lux.Step
}

// binomial weighs five taps by 1, 4, 6, 4, 1.
func binomial(tap func(i int32) lux.Expr[float32]) lux.Expr[float32] {
	return tap(-2).Add(tap(2), tap(-1).Add(tap(1)).MulK(4), tap(0).MulK(6))
}

// within is how far across its cell a coordinate is, from 0 to 1.
func within(v lux.Var) lux.Expr[float32] { return lux.Cast[float32](v.ModK(cell)).DivK(cell) }

// New builds the pipeline.
func New() *Pipeline {
	x, y, z, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("z"), lux.NewVar("c")
	p := &Pipeline{In: lux.NewInput[float32]("in", 2), RSigma: lux.NewParam[float32]("r_sigma", 0.1).Within(1.0/maxBins, 1), x: x, y: y, z: z, c: c}
	v := lux.ClampK(lux.RepeatEdge(p.In).At(x, y), 0, 1)
	p.value = lux.Define("value", lux.Vars{x, y}, v)
	perBin := lux.F(1).Div(p.RSigma)
	p.top = lux.Cast[int32](perBin.AddK(0.5))
	binOf := func(depth lux.Expr[float32]) lux.Expr[int32] {
		return lux.Clamp(lux.Cast[int32](depth), lux.I(0), p.top)
	}

	// Each bin holds a pair: the sum of its values, and their number. It picks out its own pixels,
	// which can be vectorized where sending each pixel to its bin cannot.
	axes := lux.Vars{c, z, x, y}
	p.rx, p.ry = lux.Range("rx", lux.I(-cell/2), lux.I(cell)), lux.Range("ry", lux.I(-cell/2), lux.I(cell))
	p.bin = lux.Define("bin", lux.Vars{x, y}, binOf(v.Mul(perBin).AddK(0.5)))
	px, py := x.MulK(cell).Add(p.rx), y.MulK(cell).Add(p.ry)
	p.grid = lux.Define("grid", axes, lux.F(0))
	pair := lux.Select(p.bin.At(px, py).Eq(z), lux.Mux(c, p.value.At(px, py), lux.F(1)), lux.F(0))
	p.splat = lux.Update("splat", lux.Over{p.rx, p.ry}, p.grid.Cell(c, z, x, y).Add(pair))

	p.blurZ = lux.Define("blur_z", axes, binomial(func(i int32) lux.Expr[float32] { return p.grid.At(c, z.AddK(i), x, y) }))
	p.blurX = lux.Define("blur_x", axes, binomial(func(i int32) lux.Expr[float32] { return p.blurZ.At(c, z, x.AddK(i), y) }))
	p.blurY = lux.Define("blur_y", axes, binomial(func(i int32) lux.Expr[float32] { return p.blurX.At(c, z, x, y.AddK(i)) }))

	// The grid is sampled along y, then z, then x.
	p.row = lux.Define("row", axes, lux.Lerp(p.blurY.At(c, z, x, y.DivK(cell)), p.blurY.At(c, z, x, y.DivK(cell).AddK(1)), within(y)))
	depth := v.Mul(perBin)
	below := binOf(depth)
	sample := func(c int32) lux.Expr[float32] {
		column := func(x lux.Expr[int32]) lux.Expr[float32] {
			return lux.Lerp(p.row.At(lux.I(c), below, x, y), p.row.At(lux.I(c), below.AddK(1), x, y), depth.Sub(lux.Cast[float32](below)))
		}
		return lux.Lerp(column(x.DivK(cell)), column(x.DivK(cell).AddK(1)), within(x))
	}
	p.Out = lux.Define("out", lux.Vars{x, y}, sample(0).Div(sample(1))).SizedLike(p.In)
	p.Program = lux.Program{Outputs: []lux.Output{p.Out}, GPU: p.gpu, CPU: p.cpu}
	return p
}
