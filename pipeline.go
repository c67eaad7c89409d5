package lux

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
)

var (
	// ErrDeviceLost means that the driver gave up on the device. Compile again to open a new one.
	ErrDeviceLost = plan.ErrDeviceLost
	// ErrClosed is the use of a pipeline after its Close.
	ErrClosed = plan.ErrClosed
	// ErrOverlap is the cause of the ArgError for an output that shares memory with another argument.
	ErrOverlap = plan.ErrOverlap
)

// A Pipeline is a compiled algorithm. Its methods may be called from many goroutines.
type Pipeline struct {
	takes     signature
	graph     *ir.Graph
	declared  []ir.Box // the region that each output was sized to, or nil
	scheduled scheduled
	target    target
	dynamic   bool
	executor  *plan.Executor
	printer   plan.Printer // nil if nothing is reported
	// idle is the binding for runs whose outputs are all empty.
	idle *plan.Binding
	// memory is the device's, past which a run takes tiles.
	memory int64
	tiles  tiles

	// variants is replaced whole, under compiling, so that runs never wait for a compile of other shapes.
	variants  atomic.Pointer[[]*variant]
	compiling sync.Mutex
	compiles  atomic.Int64
	tunings   tunings
	calls     sync.Pool
	closed    atomic.Bool
	// leaveDevice ends its use of a shared device.
	leaveDevice func()
}

var errNoPipeline = errors.New("the pipeline is not set; make it with lux.Compile")

// isSet reports whether p came from a Compile that succeeded.
func (p *Pipeline) isSet() bool { return p != nil && p.executor != nil }

// usable says why p cannot run, if it cannot.
func (p *Pipeline) usable() error {
	switch {
	case !p.isSet():
		return errNoPipeline
	case p.closed.Load():
		return fmt.Errorf("the pipeline was %w", ErrClosed)
	}
	return nil
}

// context adds to a run's what its Go code needs.
func (p *Pipeline) context(ctx context.Context, args []Arg) context.Context {
	if ctx == nil {
		ctx = context.Background()
	}
	if p.printer != nil {
		ctx = plan.WithPrinter(ctx, p.printer)
	}
	return withHandles(ctx, args)
}

// Run computes the outputs, and returns when they are complete. Every input and
// output needs an Arg; a parameter without one takes its default.
func (p *Pipeline) Run(ctx context.Context, args ...Arg) error {
	return p.with(args, func(b *plan.Binding, c *call) error {
		return p.executor.Run(p.context(ctx, args), b, c.buffers, c.scalars)
	})
}

// Prepare compiles for the shapes of args, so that the first run need not. It
// neither reads nor writes the buffers, and [BufferSpec.Sized] may stand in for any.
// What is left out takes its estimate, or else the size that follows from the rest.
func (p *Pipeline) Prepare(args ...Arg) error {
	k, err := p.newSketch(args)
	if err == nil {
		err = k.complete()
	}
	if err != nil {
		return err
	}
	b, err := p.binding(k.call)
	if err == nil {
		err = p.executor.Prepare(b)
	}
	return p.report(err)
}

// A Job is a run in the background.
type Job struct {
	p   *Pipeline
	job *plan.Job
}

// Start is Run without the wait. Whatever is later done to the buffers takes
// effect after the job, but wrapped memory must be left alone until Wait returns.
func (p *Pipeline) Start(ctx context.Context, args ...Arg) (*Job, error) {
	j := &Job{p: p}
	err := p.with(args, func(b *plan.Binding, c *call) (err error) {
		j.job, err = p.executor.Start(p.context(ctx, args), b, c.buffers, c.scalars)
		return err
	})
	if err != nil {
		return nil, err
	}
	return j, nil
}

// Wait returns the result of the job, once it has ended.
func (j *Job) Wait() error {
	if j == nil || j.job == nil {
		return errors.New("the job is not set; make it with Pipeline.Start")
	}
	return j.p.report(j.job.Wait())
}

// with checks args, and calls use with the binding for them.
func (p *Pipeline) with(args []Arg, use func(*plan.Binding, *call) error) error {
	if err := p.usable(); err != nil {
		return err
	}
	c, ok := p.calls.Get().(*call)
	if !ok {
		c = p.takes.newCall()
	}
	defer func() {
		clear(c.buffers)
		p.calls.Put(c)
	}()
	if err := p.takes.fill(c, args, len(p.takes.buffers)); err != nil {
		return err
	}
	b, err := p.binding(c)
	if err == nil {
		err = use(b, c)
	}
	return p.report(err)
}

// report puts an error in this package's terms.
func (p *Pipeline) report(err error) error {
	if err == nil {
		return nil
	}
	// A Close that overtakes a run takes its tables away, which are no arguments of the user's.
	if closed := p.usable(); closed != nil && errors.Is(err, buffer.ErrClosed) {
		return closed
	}
	if slot, ok := errors.AsType[*plan.SlotError](err); ok {
		return &ArgError{slot.Name, slot.Err}
	}
	return err
}

// Target gives the kind of target that was chosen, "vulkan", "cpu" or "eval", and the name of its device.
func (p *Pipeline) Target() (kind, device string) {
	if !p.isSet() {
		return "", ""
	}
	return p.target.names()
}

// Device is the Vulkan device that p runs on, or nil. One that was chosen by a target's name is shared: leave it open.
// If that is lost, it closes after the last pipeline on it.
func (p *Pipeline) Device() *vk.Device {
	if !p.isSet() {
		return nil
	}
	device, _ := p.target.device.(*vk.Device)
	return device
}

// Stats counts what a pipeline has done.
type Stats struct {
	plan.Stats
	// Compiles is the number of times that code was generated for new shapes.
	Compiles int64
	// Tuned is how many of those followed a tuned schedule.
	Tuned int64
	// Tiles is the number that were computed for runs too large for the device.
	Tiles int64
}

// Stats gives the counts so far, for runs that have ended.
func (p *Pipeline) Stats() Stats {
	if !p.isSet() {
		return Stats{}
	}
	return p.tiles.addTo(Stats{Stats: p.executor.Stats(), Compiles: p.compiles.Load(), Tuned: p.tunings.compiles.Load()})
}

// Close waits for runs in flight and frees what the pipeline holds. The buffers
// that it wrote stay valid. Closing twice does nothing.
func (p *Pipeline) Close() error {
	if !p.isSet() {
		return nil
	}
	p.closed.Store(true)
	err := p.executor.Close()
	p.variants.Store(nil)
	p.tunings.versions.Store(nil)
	defer p.leaveDevice()
	return errors.Join(err, p.closeTables())
}

func (p *Pipeline) closeTables() (err error) {
	for _, table := range p.takes.tables {
		err = errors.Join(err, table.Close())
	}
	return err
}
