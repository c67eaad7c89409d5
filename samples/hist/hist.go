// Package hist equalizes the histogram of a colour image's brightness.
package hist

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

const bins = 256

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In  *lux.Input[uint8]
	Out *lux.Func[uint8]
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, c, b := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c"), lux.NewVar("b")
	in := lux.NewInput[uint8]("in", 3)
	in.Buffer().RequireExtent(2, lux.I(3))
	rgb := lux.Define("rgb", lux.Vars{x, y, c}, lux.Cast[float32](in.At(x, y, c)))
	luma := common.Luma(rgb, x, y)
	cr, cb := rgb.At(x, y, lux.I(0)).Sub(luma).MulK(0.713), rgb.At(x, y, lux.I(2)).Sub(luma).MulK(0.564)
	// The casts to uint8 clamp and truncate.
	bin := lux.Define("bin", lux.Vars{x, y}, lux.Cast[uint8](luma))

	rx, ry := lux.Range("rx", in.Min(0), in.Extent(0)), lux.Range("ry", in.Min(1), in.Extent(1))
	histogram := lux.Define("histogram", lux.Vars{b}, lux.I(0)).Sized(lux.I(bins))
	count := lux.Update("count", lux.Over{rx, ry}, histogram.Cell(lux.Cast[int32](bin.At(rx, ry))).Add(lux.I(1)))
	cdf, _, _ := lux.RunningSum(histogram, 0)
	pixels := lux.Cast[float32](in.Extent(0)).Mul(lux.Cast[float32](in.Extent(1)))
	curve := lux.Define("curve", lux.Vars{b}, lux.ClampK(lux.Cast[float32](cdf.At(b)).Mul(lux.F(255).Div(pixels)), 0, 255))

	e := curve.At(lux.Cast[int32](bin.At(x, y)))
	colour := lux.Mux(c, e.Add(cr.MulK(1.4)), e.Sub(cb.MulK(0.343), cr.MulK(0.711)), e.Add(cb.MulK(1.765)))
	out := lux.Define("out", lux.Vars{x, y, c}, lux.Cast[uint8](colour)).SizedLike(in)

	gpu := func(m schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		// A workgroup counts 16,384 pixels in its own copy of the histogram.
		rows := lux.NewVar("rows")
		s.Update(count).Atomic().Vectorize(rx, 16).Split(ry, ry, rows, 8).GPUTile(rx, ry, x, y, 32, 4).Reorder(rows, x, y, rx, ry)
		s.Func(curve).ComputeRoot()
		common.Workgroups(s.Func(out).Vectorize(x, 16).Unroll(c, 3), m, x, y)
		return s
	}
	cpu := func(m schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Update(count).Atomic().Unroll(rx, 4).Parallel(ry)
		s.Func(bin).Vectorize(x, m.VectorBytes)
		common.Strips(s, bin, y, 32)
		s.Func(curve).ComputeRoot()
		s.Func(out).Vectorize(x, m.VectorBytes).Unroll(c, 3)
		common.Strips(s, out, y, 32)
		return s
	}
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}, GPU: gpu, CPU: cpu}, in, out}
}
