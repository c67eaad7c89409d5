// Package unsharp sharpens a colour image by the difference between its
// brightness and a Gaussian blur of that.
package unsharp

import (
	"math"

	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

const (
	sigma  = 1.5
	radius = 3
)

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In  *lux.Input[float32]
	Out *lux.Func[float32]
}

// gaussian weighs the taps on either side of a point.
func gaussian(tap func(i int32) lux.Expr[float32]) lux.Expr[float32] {
	weight := func(i int32) float32 {
		return float32(math.Exp(-float64(i*i)/(2*sigma*sigma)) / (sigma * math.Sqrt(2*math.Pi)))
	}
	sum := tap(0).MulK(weight(0))
	for i := int32(1); i <= radius; i++ {
		sum = sum.Add(tap(-i).Add(tap(i)).MulK(weight(i)))
	}
	return sum
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	xy := lux.Vars{x, y}
	in := lux.NewInput[float32]("in", 3)
	gray := lux.Define("gray", xy, common.Luma(lux.RepeatEdge(in), x, y))
	down := lux.Define("down", xy, gaussian(func(i int32) lux.Expr[float32] { return gray.At(x, y.AddK(i)) }))
	blurred := gaussian(func(i int32) lux.Expr[float32] { return down.At(x.AddK(i), y) })
	// Black stays black, where the formula would divide by zero.
	g := gray.At(x, y)
	ratio := lux.Define("ratio", xy, lux.Select(g.EqK(0), lux.F(1), g.MulK(2).Sub(blurred).Div(g)))
	out := lux.Define("out", lux.Vars{x, y, c}, in.At(x, y, c).Mul(ratio.At(x, y))).SizedLike(in)

	gpu := func(m schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(out).Vectorize(x, 4).Unroll(c, 3)
		s.Func(gray).Vectorize(x, 4)
		if m.Software { // where shared memory is slower than a second pass
			common.Workgroups(s.Func(out).Unroll(y, 4), m, x, y)
			common.Workgroups(s.Func(gray), m, x, y)
		} else {
			s.Func(out).GPUTile(x, y, lux.NewVar("thread_x"), lux.NewVar("thread_y"), 32, 16)
			s.Func(gray).ComputeAt(out, x).GPUThreads(x, y)
		}
		return s
	}
	cpu := func(m schedule.Machine) *schedule.Schedule {
		s, lanes := schedule.New(), m.VectorBytes/4
		s.Func(out).Vectorize(x, lanes).Unroll(c, 3)
		s.Func(gray).Vectorize(x, lanes)
		s.Func(down).Vectorize(x, lanes)
		common.Strips(s, out, y, 64, gray, down)
		return s
	}
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}, GPU: gpu, CPU: cpu}, in, out}
}
