// Package stencilchain applies a 5×5 stencil 32 times over, in wrapping 16-bit arithmetic.
package stencilchain

import (
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/samples/internal/common"
	"github.com/lux/lux/schedule"
)

const stages = 32

// Pipeline is the algorithm with its schedules.
type Pipeline struct {
	lux.Program
	In  *lux.Input[uint16]
	Out *lux.Func[uint16]
}

func stencil(prev *lux.Func[uint16], x, y lux.Var) lux.Expr[uint16] {
	sum := lux.K[uint16](0)
	for j := int32(-2); j <= 2; j++ {
		for i := int32(-2); i <= 2; i++ {
			sum = sum.Add(prev.At(x.AddK(i), y.AddK(j)).MulK(uint16((i + 3) * (j + 3))))
		}
	}
	return sum
}

// New builds the pipeline.
func New() *Pipeline {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint16]("in", 2)
	out := lux.RepeatEdge(in)
	var chain []schedule.Definition
	for i := range stages {
		name := fmt.Sprint("stage", i)
		if i == stages-1 {
			name = "out"
		}
		out = lux.Define(name, lux.Vars{x, y}, stencil(out, x, y))
		chain = append(chain, out)
	}
	out.SizedLike(in)

	gpu := func(m schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		for _, f := range chain {
			common.Workgroups(s.Func(f).Vectorize(x, 8).Unroll(y, 4), m, x, y)
		}
		return s
	}
	cpu := func(m schedule.Machine) *schedule.Schedule {
		// The rows of an unrolled tile share their sums, which saves more than fusing stages would.
		s := schedule.New()
		for _, f := range chain {
			s.Func(f).Vectorize(x, m.VectorBytes/2).Unroll(y, 8)
			common.Strips(s, f, y, 4)
		}
		return s
	}
	return &Pipeline{lux.Program{Outputs: []lux.Output{out}, GPU: gpu, CPU: cpu}, in, out}
}
