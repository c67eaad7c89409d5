package lux

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/tuning"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule/auto"
)

// trials builds the candidates of one Tune. All write the same outputs, which are not the user's.
type trials struct {
	p *Pipeline
	*engine.Call
	args    []Arg
	outputs []*buffer.Untyped
	// right has the bytes of each output of the untuned schedule.
	right    [][]byte
	rounding bool
}

func (p *Pipeline) newTrials(k *engine.Sketch, args []Arg) (*trials, error) {
	t := &trials{p: p, Call: k.Call, args: args, rounding: tuning.Rounds(p.graph)}
	for i := p.takes.Inputs; i < p.takes.Inputs+p.takes.Outputs; i++ {
		b, err := engine.StandIn(p.takes.Buffers[i].Type, k.Shapes[i].Dims, p.takes.Specs[i].Alignment)
		if err != nil {
			t.close()
			return nil, &ArgError{Name: p.takes.Buffers[i].Name, Err: err}
		}
		t.outputs, t.Buffers[i], t.Shapes[i] = append(t.outputs, b), b, plan.ShapeOf(b)
	}
	return t, nil
}

func (t *trials) close() {
	for _, b := range t.outputs {
		b.Close()
	}
}

// Settle implements tuning.Subject.
func (t *trials) Settle(choices []auto.Choice) (point tuning.Point, err error) {
	defer refuseOnPanic(&err)
	usual, _ := t.p.scheduled.withUsual(t.p.exactSignature(t.Call).Known())
	return t.p.scheduled.choosing(choices).complete(usual, false)
}

// Build implements tuning.Subject.
func (t *trials) Build(ctx context.Context, choices []auto.Choice) (tuning.Runner, error) {
	if err := t.p.core.Usable(); err != nil {
		return nil, err
	}
	_, b, err := t.p.withChoices(t.Call, choices, t.p.generate)
	if err != nil {
		return nil, err
	}
	one := &trial{t, b, plan.NewExecutor(t.p.target.device)}
	if err := one.check(ctx); err != nil {
		one.Close()
		return nil, err
	}
	return one, nil
}

// A trial has an executor of its own, so that closing it frees its memory and shaders.
type trial struct {
	*trials
	binding  *plan.Binding
	executor *plan.Executor
}

var discardLines = engine.PrinterTo(io.Discard)

// Time implements tuning.Runner.
func (t *trial) Time(ctx context.Context) (time.Duration, error) {
	ctx = engine.WithHandles(plan.WithPrinter(ctx, discardLines), t.args)
	start := time.Now()
	err := t.executor.Run(ctx, t.binding, t.Buffers, t.Scalars)
	return time.Since(start), errors.Join(err, ctx.Err())
}

// Close implements tuning.Runner.
func (t *trial) Close() { t.executor.Close() }

// check runs once. The first trial's result is the right one.
func (t *trial) check(ctx context.Context) error {
	for _, b := range t.outputs {
		if err := spoil(b); err != nil {
			return err
		}
	}
	if _, err := t.Time(ctx); err != nil {
		return err
	}
	for i, b := range t.outputs {
		switch got, err := b.Bytes(); {
		case err != nil:
			return err
		case i == len(t.right):
			t.right = append(t.right, got)
		case !tuning.Agree(b.Type(), got, t.right[i], t.rounding):
			return tuning.ErrWrong
		}
	}
	return nil
}

// spoil overwrites an output, so that a value that a candidate fails to write does not pass for right.
func spoil(b *buffer.Untyped) error {
	filler := byte(0x55)
	if b.Type().IsBool() {
		filler = 1
	}
	same, err := buffer.WrapBytes(b.Type(), slices.Repeat([]byte{filler}, b.Type().Bytes()), 0, broadcast(b.Dims())...)
	if err != nil {
		return err
	}
	defer same.Close()
	return b.CopyFrom(same)
}

// broadcast makes every coordinate of dims the same element.
func broadcast(dims []buffer.Dim) []buffer.Dim {
	for i := range dims {
		dims[i].Stride = 0
	}
	return dims
}
