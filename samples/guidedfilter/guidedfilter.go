// Package guidedfilter smooths a grey image but keeps its edges, by the guided filter
// of He, Sun and Tang. The image is its own guide.
package guidedfilter

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
)

// Pipeline is the algorithm, which lux schedules.
type Pipeline struct {
	lux.Program
	In     *lux.Input[float32]
	Radius lux.Param[int32]
	// Epsilon is the variance below which a window is smoothed, and above which it is kept.
	Epsilon lux.Param[float32]
	Out     *lux.Func[float32]
}

// New builds the pipeline.
func New() *Pipeline {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	xy := lux.Vars{x, y}
	in := lux.NewInput[float32]("in", 2)
	radius := lux.NewParam[int32]("radius", 8).Within(1, 32)
	epsilon := lux.NewParam[float32]("epsilon", 0.01).Within(1e-5, 1)
	boxMean := func(name string, value lux.Expr[float32]) lux.Expr[float32] {
		return common.BoxMean(name, value, x, y, radius).At(x, y)
	}

	// Each window fits the line a·v + b, and a pixel takes the mean of the lines that cover it.
	v := lux.RepeatEdge(in).At(x, y)
	mean := boxMean("mean", v)
	variance := boxMean("mean_square", v.Mul(v)).Sub(mean.Mul(mean))
	a := lux.Define("a", xy, variance.Div(variance.Add(epsilon))).At(x, y)
	b := mean.Sub(a.Mul(mean))
	out := lux.Define("out", xy, boxMean("mean_a", a).Mul(in.At(x, y)).Add(boxMean("mean_b", b))).SizedLike(in)
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}}, in, radius, epsilon, out}
}
