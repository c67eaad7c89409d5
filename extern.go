package lux

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// Extern makes a Func that Go code computes, on the host. Each run calls compute once,
// with a buffer whose coordinates are the region that is needed, and it must write all
// of that. It may use only what is listed, each through its In method.
//
// The buffers are valid until compute returns. An error or a panic fails the run.
// Runs that overlap call compute from several goroutines.
func Extern[T Scalar](name string, vars Vars, compute func(call *Call, out *buffer.Buffer[T]) error, used ...Use) *Func[T] {
	f := Define(name, vars, K(*new(T)))
	makeExtern(compute != nil, used, []*ir.Func{f.f}, func(c *Call) error { return compute(c, bufferIn[T](c, 0)) })
	return f
}

// Extern2 is [Extern] with two results, whose buffers have the same coordinates.
func Extern2[A, B Scalar](name string, vars Vars, compute func(call *Call, a *buffer.Buffer[A], b *buffer.Buffer[B]) error, used ...Use) (*Func[A], *Func[B]) {
	a, b := Define(name, vars, K(*new(A))), Define(name+".1", vars, K(*new(B)))
	makeExtern(compute != nil, used, []*ir.Func{a.f, b.f}, func(c *Call) error { return compute(c, bufferIn[A](c, 0), bufferIn[B](c, 1)) })
	return a, b
}

// Inspect gives a Func with the values and the size of src. Each run first shows
// look all of them that it needs, in a buffer that is valid until look returns.
func Inspect[T Scalar](name string, src Source[T], look func(call *Call, values *buffer.Buffer[T]) error, used ...Use) *Func[T] {
	if isNil(src) {
		src = &Func[T]{}
	}
	vars := newVars(src.Rank())
	var spans []Span
	for _, v := range vars {
		spans = append(spans, Only(v))
	}
	window := Reads(src, spans...)
	var compute func(*Call, *buffer.Buffer[T]) error
	if look != nil {
		compute = func(call *Call, out *buffer.Buffer[T]) error {
			if err := out.CopyFrom(window.In(call)); err != nil {
				return err
			}
			return look(call, window.In(call))
		}
	}
	f := Extern(name, vars, compute, append([]Use{window}, used...)...)
	if source := window.first.Func; source != nil {
		f.f.Starts, f.f.Sizes = source.Starts, source.Sizes
	}
	return f
}

// makeExtern turns Funcs that have placeholders for definitions into the results of one stage.
func makeExtern(hasCode bool, used []Use, results []*ir.Func, compute func(*Call) error) {
	stage := results[0].Stages[0]
	all := usesOf(stage.Name, used)
	if !hasCode {
		all.scalars = append(all.scalars, mistake[bool]("extern stage %s has a nil function; pass the code that computes it", stage.Name).node)
	}
	first, args := stage.Writes[0], all.operands()
	if first.Value.Op == ir.OpMistake {
		args = append(args, first.Value)
	}
	stage.Writes = nil
	for _, f := range results {
		value := &ir.Expr{Op: ir.OpExtern, Type: f.Type, Func: f, Args: args}
		stage.Writes, f.Stages = append(stage.Writes, ir.Write{Func: f, Args: first.Args, Value: value}), []*ir.Stage{stage}
	}
	stage.Routine = &ir.Routine{Name: stage.Name, Pos: stage.Pos, Run: func(ctx context.Context, arrays []ir.Array, scalars []uint64) error {
		call := &Call{ctx: ctx, stage: stage, uses: all, results: len(results), scalars: scalars}
		return call.blame(func() error { return call.run(arrays, compute) })
	}}
}

// A Call is one call of an extern stage's code.
type Call struct {
	ctx     context.Context
	stage   *ir.Stage
	uses    uses
	results int
	buffers []*buffer.Untyped // the results, then the windows
	scalars []uint64
}

// Context is the run's. It is also cancelled when a stage that runs beside this one fails.
func (c *Call) Context() context.Context { return c.ctx }

// OnSuccess puts off an effect, such as writing a file, until every stage has succeeded and
// every [Require] has held. The call's buffers are closed by then. An error from do fails the run.
func (c *Call) OnSuccess(do func() error) {
	plan.OnSuccess(c.ctx, func() error { return c.blame(do) })
}

// blame runs the user's code, and names the stage in its error or its panic.
func (c *Call) blame(code func() error) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case error:
			err = fmt.Errorf("panic at %v: %w", ir.Caller(), p)
		default:
			err = fmt.Errorf("panic at %v: %v", ir.Caller(), p)
		}
		if err != nil {
			err = fmt.Errorf("%v: %s: %w", c.stage.Pos, c.stage.Name, err)
		}
	}()
	return code()
}

func (c *Call) run(arrays []ir.Array, compute func(*Call) error) (err error) {
	defer func() {
		for _, b := range c.buffers {
			err = errors.Join(err, b.Detach())
		}
	}()
	for i, a := range arrays {
		b, err := buffer.WrapLent(a, i >= c.results)
		if err != nil {
			return err
		}
		c.buffers = append(c.buffers, b)
	}
	if c.buffers[0].Len() == 0 {
		return nil
	}
	return compute(c)
}

func bufferIn[T Scalar](c *Call, i int) *buffer.Buffer[T] {
	return buffer.Must(buffer.As[T](c.buffers[i]))
}

const unlisted = "%v is not among what this stage uses; list it after the function"

func (c *Call) scalar(e *ir.Expr) uint64 {
	i := slices.Index(c.uses.scalars, e)
	if i < 0 {
		panic(fmt.Sprintf(unlisted, e))
	}
	return c.scalars[i]
}
