// Package temporaldenoise removes noise from a video by averaging each pixel over the frames in which it has not changed.
package temporaldenoise

import (
	"github.com/lux/lux"
	"github.com/lux/lux/filter"
)

// Pipeline is the algorithm with its state. A first frame passes unchanged.
type Pipeline struct {
	lux.Program
	// In and Out are RGB in 0…1.
	In  *lux.Input[float32]
	Out *lux.Func[float32]
	// Noise is the standard deviation of the noise. A change well above it is taken for motion.
	Noise lux.Param[float32]
	// Frames is the most that are averaged.
	Frames lux.Param[float32]
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	xy, xyc := lux.Vars{x, y}, lux.Vars{x, y, c}
	p := &Pipeline{
		In:     lux.NewInput[float32]("in", 3),
		Noise:  lux.NewParam[float32]("noise", 0.03).Within(0.001, 0.25),
		Frames: lux.NewParam[float32]("frames", 8).Within(1, 32),
	}
	p.In.Buffer().RequireMin(2, lux.I(0)).RequireExtent(2, lux.I(3))
	in := lux.RepeatEdge(p.In)
	// History is the last output, and age the number of frames in it.
	history, age := lux.Define("history", xyc, in.At(x, y, c)), lux.Define("age", xy, lux.F(0))

	squared := func(c int32) lux.Expr[float32] {
		d := in.At(x, y, lux.I(c)).Sub(history.At(x, y, lux.I(c)))
		return d.Mul(d)
	}
	change := filter.Box(lux.Define("change", xy, squared(0).Add(squared(1), squared(2)).DivK(3)), 1, filter.NoBorder)
	// Noise alone gives one to two variances. A cut, or a black or blown frame, starts the average again.
	variances := change.At(x, y).Div(p.Noise.Mul(p.Noise))
	still := lux.ClampK(lux.F(5).Sub(variances).DivK(2), 0, 1)
	count := lux.Define("count", xy, lux.Min(age.At(x, y).Mul(still).AddK(1), p.Frames)).SizedLike(p.In)
	p.Out = lux.Define("out", xyc, lux.Lerp(history.At(x, y, c), p.In.At(x, y, c), lux.F(1).Div(count.At(x, y)))).SizedLike(p.In)

	p.Program = lux.Program{Outputs: []lux.Output{p.Out}, State: []lux.State{lux.Carry(history, p.Out), lux.Carry(age, count)}}
	return p
}
