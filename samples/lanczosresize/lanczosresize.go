// Package lanczosresize resizes a colour image with a three-lobed Lanczos filter.
package lanczosresize

import (
	"math"

	"github.com/lux/lux"
)

const lobes = 3

// Pipeline is the algorithm, which lux schedules.
type Pipeline struct {
	lux.Program
	In    *lux.Input[float32]
	Scale lux.Param[float32]
	// Out has In's width and height times Scale, rounded, and at least 1. Its values are clamped to 0…1.
	Out *lux.Func[float32]
}

func lanczos(t lux.Expr[float32]) lux.Expr[float32] {
	angle := t.MulK(math.Pi)
	value := lux.Sin(angle).Mul(lux.Sin(angle.DivK(lobes))).MulK(lobes).Div(angle.Mul(angle))
	return lux.Select(lux.Abs(t).LtK(1e-4), lux.F(1), lux.Select(lux.Abs(t).LtK(lobes), value, lux.F(0)))
}

// An axis says which samples, along one dimension of the input, make a coordinate of the output.
type axis struct {
	extent lux.Expr[int32]
	tap    lux.RVar
	// source is the coordinate of a tap, and weight its share.
	source lux.Expr[int32]
	weight lux.Expr[float32]
}

func newAxis(name string, at lux.Var, in lux.Shaped, dim int, scale lux.Param[float32]) axis {
	length := lux.Cast[float32](in.Extent(dim))
	extent := lux.Max(lux.Cast[int32](length.Mul(scale).AddK(0.5)), lux.I(1))
	// To shrink without aliasing, the filter is stretched to the output's spacing.
	stretch := lux.Max(lux.F(1).Div(scale), lux.F(1))
	centre := lux.Cast[float32](at).AddK(0.5).Div(scale).SubK(0.5)
	first := lux.Cast[int32](lux.Ceil(centre.Sub(stretch.MulK(lobes))))
	tap := lux.Range("tap_"+name, lux.I(0), lux.Cast[int32](lux.Ceil(stretch.MulK(2*lobes))))

	k := lux.NewVar("k")
	kernel := lux.Define("kernel_"+name, lux.Vars{at, k}, lanczos(lux.Cast[float32](first.Add(k)).Sub(centre).Div(stretch)))
	total := lux.Define("total_"+name, lux.Vars{at}, lux.Sum(kernel.At(at, tap), tap))
	weights := lux.Define("weights_"+name, lux.Vars{at, k}, kernel.At(at, k).Div(total.At(at)))
	return axis{extent, tap, in.Min(dim).Add(first, tap), weights.At(at, tap)}
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	xyc := lux.Vars{x, y, c}
	in := lux.NewInput[float32]("in", 3)
	scale := lux.NewParam[float32]("scale", 0.75).Within(0.0625, 8)
	across, down := newAxis("x", x, in, 0, scale), newAxis("y", y, in, 1, scale)

	columns := lux.Define("columns", xyc, lux.Sum(down.weight.Mul(lux.RepeatEdge(in).At(x, down.source, c)), down.tap))
	resized := lux.Sum(across.weight.Mul(columns.At(across.source, y, c)), across.tap)
	out := lux.Define("out", xyc, lux.ClampK(resized, 0, 1)).Sized(across.extent, down.extent, in.Extent(2))
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}}, in, scale, out}
}
