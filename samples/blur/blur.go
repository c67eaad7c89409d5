// Package blur is a 3×3 box blur of a 16-bit image, in wrapping arithmetic.
package blur

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In *lux.Input[uint16]
	// Out is two pixels narrower and shorter than In.
	Out *lux.Func[uint16]
}

// New builds the pipeline.
func New() *Pipeline {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint16]("in", 2)
	rows := lux.Define("rows", lux.Vars{x, y}, in.At(x, y).Add(in.At(x.AddK(1), y), in.At(x.AddK(2), y)).DivK(3))
	out := lux.Define("out", lux.Vars{x, y}, rows.At(x, y).Add(rows.At(x, y.AddK(1)), rows.At(x, y.AddK(2))).DivK(3)).
		Sized(in.Extent(0).SubK(2), in.Extent(1).SubK(2))

	gpu := func(m schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		common.Workgroups(s.Func(out).Vectorize(x, common.ByDevice(m, 8, 16)).Unroll(y, common.ByDevice(m, 4, 8)), m, x, y)
		return s
	}
	cpu := func(m schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(out).Vectorize(x, m.VectorBytes/2).Unroll(y, 8)
		common.Strips(s, out, y, 4)
		return s
	}
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}, GPU: gpu, CPU: cpu}, in, out}
}
