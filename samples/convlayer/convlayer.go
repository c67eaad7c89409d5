// Package convlayer is a convolutional layer of a neural network, with a bias and a rectifier.
package convlayer

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

const taps = 3

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	// In is (ci, x, y, n), Filter is (co, i, j, ci) with 3×3 taps, and Bias is (co).
	In, Filter, Bias *lux.Input[float32]
	// Out is (co, x, y, n), two pixels narrower and shorter than In.
	Out *lux.Func[float32]
}

// New builds the pipeline.
func New() *Pipeline {
	co, x, y, n := lux.NewVar("co"), lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("n")
	in, filter, bias := lux.NewInput[float32]("in", 4), lux.NewInput[float32]("filter", 4), lux.NewInput[float32]("bias", 1)
	filter.Buffer().RequireExtent(1, lux.I(taps)).RequireExtent(2, lux.I(taps)).RequireExtent(3, in.Extent(0))
	bias.Buffer().RequireExtent(0, filter.Extent(0)).RequireMin(0, filter.Min(0))
	in.Buffer().RequireMin(0, lux.I(0)).Require(lux.Min(in.Extent(1), in.Extent(2)).GeK(taps), "the input is smaller than the filter", in.Extent(1), in.Extent(2))
	ci, i, j := lux.Range("ci", lux.I(0), in.Extent(0)), lux.Range("i", lux.I(0), lux.I(taps)), lux.Range("j", lux.I(0), lux.I(taps))
	products := lux.Sum(in.At(ci, x.Add(i), y.Add(j), n).Mul(filter.At(co, i, j, ci)), ci, i, j)
	out := lux.Define("out", lux.Vars{co, x, y, n}, lux.Max(products.Add(bias.At(co)), lux.F(0))).
		Spanning([]lux.Value[int32]{filter.Min(0), in.Min(1), in.Min(2), in.Min(3)},
			[]lux.Value[int32]{filter.Extent(0), in.Extent(1).SubK(taps - 1), in.Extent(2).SubK(taps - 1), in.Extent(3)})

	gpu := func(m schedule.Machine) *schedule.Schedule {
		s, thread := schedule.New(), lux.NewVar("thread")
		block := common.Block{Across: co, Down: x, Terms: ci, Width: common.ByDevice(m, 4, 8), Height: 5, Depth: 4}
		common.Threads(block.Shape(s.Func(out)), m, co, x, thread).GPUBlocks(y, n)
		block.Sum(s, products, out, thread)
		return s
	}
	cpu := func(m schedule.Machine) *schedule.Schedule {
		s, channel := schedule.New(), lux.NewVar("ci")
		block := common.Block{Across: co, Down: x, Terms: ci, Width: 2 * m.VectorBytes / 4, Height: 5, Depth: 1}
		block.Shape(s.Func(out)).Tail(x, schedule.ShiftInwards).Reorder(x, y, co, n).Parallel(co, n)
		block.Sum(s, products, out, x)
		// A block's weights are copied together, in the order in which it reads them.
		s.Func(s.Wrapper(filter, co, x, y, channel)).ComputeAt(out, co).Vectorize(co, block.Width).ReorderStorage(channel, x, y)
		return s
	}
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}, GPU: gpu, CPU: cpu}, in, filter, bias, out}
}
