// Package lanczosresize resizes a colour image with a three-lobed Lanczos filter.
package lanczosresize

import (
	"github.com/lux/lux"
	"github.com/lux/lux/filter"
)

// Pipeline is the algorithm, which lux schedules.
type Pipeline struct {
	lux.Program
	In    *lux.Input[float32]
	Scale lux.Param[float32]
	// Out has In's width and height times Scale, rounded, and at least 1. Its values are clamped to 0…1.
	Out *lux.Func[float32]
}

// New builds the pipeline.
func New() *Pipeline {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	in := lux.NewInput[float32]("in", 3)
	scale := lux.NewParam[float32]("scale", 0.75).Within(0.0625, 8)
	resized := filter.Scale(in, scale, filter.Lanczos3)
	out := lux.Define("out", lux.Vars{x, y, c}, lux.ClampK(resized.At(x, y, c), 0, 1)).SizedLike(resized)
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}}, in, scale, out}
}
