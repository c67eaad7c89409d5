// Package matmul multiplies two matrices.
package matmul

import (
	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	// The first coordinate of a matrix is its column. A is as wide as B is high.
	A, B *lux.Input[float32]
	Out  *lux.Func[float32]
}

// New builds the pipeline.
func New() *Pipeline {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	a, b := lux.NewInput[float32]("a", 2), lux.NewInput[float32]("b", 2)
	b.Buffer().Require(b.Extent(1).Eq(a.Extent(0)), "b must have as many rows as a has columns", b.Extent(1), a.Extent(0)).
		RequireMin(1, a.Min(0))
	k := lux.Range("k", a.Min(0), a.Extent(0))
	product := lux.Sum(a.At(k, y).Mul(b.At(x, k)), k)
	out := lux.Define("out", lux.Vars{x, y}, product).
		Spanning([]lux.Value[int32]{b.Min(0), a.Min(1)}, []lux.Value[int32]{b.Extent(0), a.Extent(1)})

	gpu := func(m schedule.Machine) *schedule.Schedule {
		s, thread := schedule.New(), lux.NewVar("thread")
		block := common.Block{Across: x, Down: y, Terms: k, Width: 8, Height: 8, Depth: 4}
		common.Threads(block.Shape(s.Func(out)), m, x, y, thread)
		block.Sum(s, product, out, thread)
		return s
	}
	cpu := func(m schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		block := common.Block{Across: x, Down: y, Terms: k, Width: 2 * m.VectorBytes / 4, Height: 6, Depth: 1}
		block.Shape(s.Func(out)).Tail(y, schedule.ShiftInwards).Reorder(y, x).Parallel(x)
		block.Sum(s, product, out, y)
		// The columns of b that a block needs are a page apart, until they are copied together.
		s.Func(s.Wrapper(b, x, y)).ComputeAt(out, x).Vectorize(x, block.Width)
		return s
	}
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}, GPU: gpu, CPU: cpu}, a, b, out}
}
