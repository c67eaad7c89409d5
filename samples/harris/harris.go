// Package harris computes the Harris corner response of a colour image.
package harris

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In *lux.Input[float32]
	// Out is four pixels narrower and shorter than In.
	Out *lux.Func[float32]
}

// New builds the pipeline.
func New() *Pipeline {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	xy := lux.Vars{x, y}
	in := lux.NewInput[float32]("in", 3)
	gray := lux.Define("gray", xy, common.Luma(in, x, y))
	g := func(i, j int32) lux.Expr[float32] { return gray.At(x.AddK(i), y.AddK(j)) }
	sobel := func(slope func(across int32) lux.Expr[float32]) lux.Expr[float32] {
		return slope(-1).Add(slope(1), slope(0).MulK(2)).DivK(12)
	}
	ix := lux.Define("ix", xy, sobel(func(j int32) lux.Expr[float32] { return g(1, j).Sub(g(-1, j)) }))
	iy := lux.Define("iy", xy, sobel(func(i int32) lux.Expr[float32] { return g(i, 1).Sub(g(i, -1)) }))

	// The window around x+2, y+2, summed along rows first.
	box := func(a, b *lux.Func[float32]) lux.Expr[float32] {
		i, j := lux.Range("i", lux.I(1), lux.I(3)), lux.Range("j", lux.I(1), lux.I(3))
		return lux.Sum(lux.Sum(a.At(x.Add(i), y.Add(j)).Mul(b.At(x.Add(i), y.Add(j))), i), j)
	}
	xx, yy, both := box(ix, ix), box(iy, iy), box(ix, iy)
	trace := xx.Add(yy)
	out := lux.Define("out", xy, xx.Mul(yy).Sub(both.Mul(both), trace.Mul(trace).MulK(0.04))).
		Sized(in.Extent(0).SubK(4), in.Extent(1).SubK(4))

	gpu := func(m schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		common.Workgroups(s.Func(out).Vectorize(x, common.ByDevice(m, 4, 8)).Unroll(y, 8), m, x, y)
		return s
	}
	cpu := func(m schedule.Machine) *schedule.Schedule {
		s, lanes := schedule.New(), m.VectorBytes/4
		for _, f := range []*lux.Func[float32]{out, gray, ix, iy} {
			s.Func(f).Vectorize(x, lanes).Unroll(y, 2)
		}
		common.Strips(s, out, y, 32, gray, ix, iy)
		return s
	}
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}, GPU: gpu, CPU: cpu}, in, out}
}
