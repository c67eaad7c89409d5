// Package lucaskanade finds the motion of every pixel between two grey frames by Lucas
// and Kanade's method. It has one level and one step, so it suits motions of a pixel or two.
package lucaskanade

import (
	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/samples/internal/common"
)

// radius is that of the window within which the motion is taken to be the same.
const radius = 3

// Pipeline is the algorithm, which lux schedules.
type Pipeline struct {
	lux.Program
	First, Second *lux.Input[float32]
	// Damping draws the motion to 0 where the mean squared gradient is less than it.
	Damping lux.Param[float32]
	// Out has two channels: the pixels moved along x, and along y.
	Out *lux.Func[float32]
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	xy := lux.Vars{x, y}
	first, second := lux.NewInput[float32]("first", 2), lux.NewInput[float32]("second", 2)
	common.RequireSameSize(first, second)
	damping := lux.NewParam[float32]("damping", 1e-5).Within(1e-7, 1)

	before, after := lux.RepeatEdge(first).At(x, y), lux.RepeatEdge(second).At(x, y)
	midway := lux.Define("midway", xy, before.Add(after).MulK(0.5))
	ix := lux.Define("ix", xy, midway.At(x.AddK(1), y).Sub(midway.At(x.SubK(1), y)).MulK(0.5)).At(x, y)
	iy := lux.Define("iy", xy, midway.At(x, y.AddK(1)).Sub(midway.At(x, y.SubK(1))).MulK(0.5)).At(x, y)
	it := lux.Define("it", xy, after.Sub(before)).At(x, y)

	// The least-squares solution of ix·u + iy·v + it = 0 over the window, by Cramer's rule.
	mean := func(name string, a, b lux.Expr[float32]) lux.Expr[float32] {
		return filter.Box(lux.Define(name, xy, a.Mul(b)), radius, filter.NoBorder).At(x, y)
	}
	xx, yy, both := mean("xx", ix, ix).Add(damping), mean("yy", iy, iy).Add(damping), mean("xy", ix, iy)
	xt, yt := mean("xt", ix, it), mean("yt", iy, it)
	determinant := xx.Mul(yy).Sub(both.Mul(both))
	u, v := both.Mul(yt).Sub(yy.Mul(xt)), both.Mul(xt).Sub(xx.Mul(yt))
	out := lux.Define("out", lux.Vars{x, y, c}, lux.Mux(c, u, v).Div(determinant)).
		Spanning([]lux.Value[int32]{first.Min(0), first.Min(1), lux.I(0)}, []lux.Value[int32]{first.Extent(0), first.Extent(1), lux.I(2)})
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}}, first, second, damping, out}
}
