// Package guidedfilter smooths a grey image but keeps its edges, by the guided filter
// of He, Sun and Tang. The image is its own guide.
package guidedfilter

import (
	"github.com/lux/lux"
	"github.com/lux/lux/filter"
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
	in := lux.NewInput[float32]("in", 2)
	radius := lux.NewParam[int32]("radius", 8).Within(1, 32)
	epsilon := lux.NewParam[float32]("epsilon", 0.01).Within(1e-5, 1)
	// Only the picture is extended, and not the means that the filter takes of it.
	edge := lux.RepeatEdge(in)
	out := filter.Guided(edge, edge, radius, epsilon, filter.NoBorder)
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}}, in, radius, epsilon, out}
}
