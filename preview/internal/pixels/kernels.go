// Package pixels holds the window's own pipelines, which take values of any type to the pixels
// of the screen. They run where the values are, so a result on a device never leaves it.
package pixels

import (
	"context"
	"errors"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// Kernels compiles each pipeline on first use, once for all sizes. It is for one goroutine at a time.
type Kernels struct {
	options lux.Options
	made    map[variety]*kernel
	// The rest is kept from call to call, so that a stream's frames need no new memory.
	layers  Pool
	samples []float32
	tents   map[tent][]buffer.Any
}

// New gives kernels that run on the target or the device of options.
func New(options lux.Options) *Kernels {
	options.Dynamic, options.Untuned, options.Schedule = true, true, nil
	return &Kernels{options: options, made: map[variety]*kernel{}, tents: map[tent][]buffer.Any{}}
}

// Close frees the pipelines.
func (k *Kernels) Close() (err error) {
	for _, made := range k.made {
		err = errors.Join(err, made.pipeline.Close())
	}
	return err
}

// A variety is what a pipeline is built for.
type variety struct {
	job      string
	elem     ir.Type
	channels int
}

// A kernel is a pipeline with one output, whose other arguments are some buffers and an array of numbers.
type kernel struct {
	program  lux.Program
	inputs   []lux.Untyped
	numbers  lux.ParamArray[float32]
	pipeline *lux.Pipeline
}

// newKernel begins one that takes so many numbers.
func newKernel(numbers int) *kernel {
	return &kernel{numbers: lux.NewParamArray("numbers", make([]float32, numbers)...)}
}

func (k *kernel) input(name string, elem ir.Type, rank int) lux.Untyped {
	k.inputs = append(k.inputs, lux.NewUntypedInput(name, elem, rank))
	return k.inputs[len(k.inputs)-1]
}

func (k *kernel) number(i int) float { return k.numbers.At(lux.I(int32(i))) }

func (k *kernel) giving(out lux.Output) *kernel {
	k.program.Outputs = []lux.Output{out}
	return k
}

// A call is one run of a kernel.
type call struct {
	variety
	build   func(variety) *kernel
	inputs  []buffer.Any
	numbers []float32
	out     buffer.Any
}

// run closes the output if it fails.
func (k *Kernels) run(ctx context.Context, c call) (err error) {
	defer func() {
		if err != nil {
			c.out.Untyped().Close()
		}
	}()
	made, err := k.compiled(c)
	if err != nil {
		return err
	}
	args := []lux.Arg{made.numbers.Bind(c.numbers...), made.pipeline.Outputs()[0].Bind(c.out.Untyped())}
	for i, in := range made.inputs {
		args = append(args, in.Bind(c.inputs[i].Untyped()))
	}
	return made.pipeline.Run(ctx, args...)
}

func (k *Kernels) compiled(c call) (made *kernel, err error) {
	if made = k.made[c.variety]; made == nil {
		made = c.build(c.variety)
		if made.pipeline, err = made.program.Compile(k.options); err != nil {
			return nil, err
		}
		k.made[c.variety] = made
	}
	return made, nil
}

// Compiles counts the times that code was generated.
func (k *Kernels) Compiles() (n int64) {
	for _, made := range k.made {
		n += made.pipeline.Stats().Compiles
	}
	return n
}

type (
	float = lux.Expr[float32]
	word  = lux.Expr[uint32]
)

// tile gives each point of a stage an invocation of its own.
func tile(stage *schedule.Stage, x, y schedule.Var) {
	stage.GPUTile(x, y, lux.NewVar("across"), lux.NewVar("down"), 32, 4)
}

// clamped is the coordinate of a dimension of src that is nearest to at.
func clamped(at lux.Value[int32], src lux.Shaped, dim int) lux.Expr[int32] {
	return lux.Clamp(at, src.Min(dim), src.Min(dim).Add(src.Extent(dim)).SubK(1))
}
