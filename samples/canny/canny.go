// Package canny finds the edges of a grey image by Canny's method, up to the double
// threshold. It does not go on to trace weak edges from strong ones.
package canny

import (
	"github.com/lux/lux"
	"github.com/lux/lux/filter"
)

// The values of the output, besides 0.
const (
	Weak   = 128
	Strong = 255
)

// steepest is more than any gradient's magnitude.
const steepest = 1443

// The directions of a gradient, to the nearest 45°.
const (
	horizontal = iota
	vertical
	falling
	rising
)

// Pipeline is the algorithm, which lux schedules.
type Pipeline struct {
	lux.Program
	In *lux.Input[uint8]
	// An edge is Weak if the magnitude of its Sobel gradient is over Low, and Strong if it is over High.
	Low, High lux.Param[int32]
	Out       *lux.Func[uint8]
}

// gaussian weighs five samples by 1, 4, 6, 4, 1.
func gaussian(at func(offset int32) lux.Expr[uint16]) lux.Expr[uint16] {
	return at(-2).Add(at(2), at(-1).Add(at(1)).MulK(4), at(0).MulK(6))
}

func direction(gx, gy lux.Expr[int32]) lux.Expr[uint8] {
	const one, tangent = 1 << 15, 13573 // of 22.5°
	ax, ay := lux.Abs(gx), lux.Abs(gy)
	diagonal := lux.Select(gx.Mul(gy).GtK(0), lux.K[uint8](falling), lux.K[uint8](rising))
	return lux.Select(ay.MulK(one).Le(ax.MulK(tangent)), lux.K[uint8](horizontal),
		lux.Select(ax.MulK(one).Le(ay.MulK(tangent)), lux.K[uint8](vertical), diagonal))
}

// New builds the pipeline.
func New() *Pipeline {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	xy := lux.Vars{x, y}
	in := lux.NewInput[uint8]("in", 2)
	low, high := lux.NewParam[int32]("low", 30).Within(0, steepest), lux.NewParam[int32]("high", 80).Within(0, steepest)

	edge := lux.RepeatEdge(in)
	rows := lux.Define("rows", xy, gaussian(func(i int32) lux.Expr[uint16] { return lux.Cast[uint16](edge.At(x.AddK(i), y)) }))
	smooth := lux.Define("smooth", xy, lux.Cast[uint8](gaussian(func(j int32) lux.Expr[uint16] { return rows.At(x, y.AddK(j)) }).AddK(128).DivK(256)))

	gx, gy := filter.Sobel[int16](smooth, filter.NoBorder)
	dx, dy := lux.Cast[int32](gx.At(x, y)), lux.Cast[int32](gy.At(x, y))
	// Magnitudes are only compared, so they stay squared, and exact.
	magnitude := lux.Define("magnitude", xy, dx.Mul(dx).Add(dy.Mul(dy)))
	heading := lux.Define("direction", xy, direction(dx, dy)).At(x, y)

	// A pixel stays if it is a peak along its gradient. Of two that are level, the first stays.
	m := magnitude.At(x, y)
	peak := func(i, j int32) lux.Expr[bool] {
		return m.Gt(magnitude.At(x.SubK(i), y.SubK(j))).And(m.Ge(magnitude.At(x.AddK(i), y.AddK(j))))
	}
	stays := lux.Mux(lux.Cast[int32](heading), peak(1, 0), peak(0, 1), peak(1, 1), peak(-1, 1))
	thin := lux.Define("thin", xy, lux.Select(stays, m, lux.I(0))).At(x, y)

	weak := lux.Select(thin.Gt(low.Mul(low)), lux.K[uint8](Weak), lux.K[uint8](0))
	out := lux.Define("out", xy, lux.Select(thin.Gt(high.Mul(high)), lux.K[uint8](Strong), weak)).SizedLike(in)
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}}, in, low, high, out}
}
