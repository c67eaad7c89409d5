package lux

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/tuning"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule/auto"
)

// trials builds the candidates of one Tune. All write the same outputs, which are not the user's.
type trials struct {
	p *Pipeline
	*call
	args    []Arg
	outputs []*buffer.Untyped
	// right has the bytes of each output of the untuned schedule.
	right    [][]byte
	rounding bool
}

func (p *Pipeline) newTrials(k *sketch, args []Arg) (*trials, error) {
	t := &trials{p: p, call: k.call, args: args, rounding: tuning.Rounds(p.graph)}
	for i := p.takes.inputs; i < p.takes.inputs+p.takes.outputs; i++ {
		b, err := standIn(p.takes.buffers[i].Type, k.shapes[i].Dims, max(p.takes.specs[i].Alignment, usualAlignment))
		if err != nil {
			t.close()
			return nil, &ArgError{p.takes.buffers[i].Name, err}
		}
		t.outputs, t.buffers[i], t.shapes[i] = append(t.outputs, b), b, plan.ShapeOf(b)
	}
	return t, nil
}

// standIn makes a buffer with the given dimensions: if it can, one that lux owns, as only that stays on a device.
func standIn(t ir.Type, dims []buffer.Dim, alignment int) (*buffer.Untyped, error) {
	options, extents := buffer.Options{Order: plan.StorageOrder(dims)}, []int{}
	for _, d := range dims {
		options.Mins, options.Strides, extents = append(options.Mins, d.Min), append(options.Strides, d.Stride), append(extents, d.Extent)
	}
	if alignment > usualAlignment {
		options.Allocator = alignedHeap(alignment)
	}
	if b, err := buffer.NewUntyped(t, options, extents...); err == nil {
		if slices.Equal(b.Dims(), dims) {
			return b, nil
		}
		b.Close()
	}
	low, high := buffer.Reach(dims)
	first := (-low*t.Bytes() + alignment - 1) / alignment * alignment / t.Bytes()
	memory, err := alignedHeap(alignment).Alloc((first + high) * t.Bytes())
	if err != nil {
		return nil, err
	}
	return buffer.WrapBytes(t, memory, first, dims...)
}

func (t *trials) close() {
	for _, b := range t.outputs {
		b.Close()
	}
}

// Settle implements tuning.Subject.
func (t *trials) Settle(choices []auto.Choice) (point tuning.Point, err error) {
	defer refuseOnPanic(&err)
	return t.p.scheduled.choosing(choices).complete(t.p.exactSignature(t.call).Known(), false)
}

// Build implements tuning.Subject.
func (t *trials) Build(ctx context.Context, choices []auto.Choice) (tuning.Runner, error) {
	if err := t.p.usable(); err != nil {
		return nil, err
	}
	_, b, err := t.p.withChoices(t.call, choices)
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

var discardLines = printerTo(io.Discard)

// Time implements tuning.Runner.
func (t *trial) Time(ctx context.Context) (time.Duration, error) {
	ctx = withHandles(plan.WithPrinter(ctx, discardLines), t.args)
	start := time.Now()
	err := t.executor.Run(ctx, t.binding, t.buffers, t.scalars)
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
