// Package engine runs a pipeline whose code comes from elsewhere: from the compiler, through package
// lux, or from a package that lux gen wrote. It checks arguments, sizes outputs, chooses and shares
// devices, and remembers bindings. It imports no compiler.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/profile"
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

// A Source gives a pipeline its code.
type Source struct {
	// Bind finds or makes the tasks for a call that wants some output. It must not keep the call.
	Bind func(*Call) (*plan.Binding, error)
	// Needs gives the region that is read of each input, or nil, given the shapes of some of the planned buffers.
	Needs func(funcs []*ir.Func, shapes []plan.Shape) ([]ir.Box, error)
}

// A Pipeline runs an algorithm on one target. Its methods may be called from many goroutines.
type Pipeline struct {
	takes    *Interface
	source   Source
	target   Target
	tables   []*buffer.Untyped
	executor *plan.Executor
	printer  plan.Printer // nil if nothing is reported
	// idle is the binding for runs whose outputs are all empty.
	idle   *plan.Binding
	memory int64
	calls  sync.Pool
	closed atomic.Bool
	// leaveDevice ends its use of a shared device.
	leaveDevice func()
}

// New makes a pipeline. What it prints goes to lines, or to standard error if that is nil.
func New(takes *Interface, target Target, lines io.Writer, source Source) (*Pipeline, error) {
	tables, err := takes.newTables()
	if err != nil {
		return nil, err
	}
	p := &Pipeline{takes: takes, source: source, target: target, tables: tables, idle: plan.Idle(takes.Planned), memory: math.MaxInt64}
	if p.executor = plan.NewExecutor(target.Device); takes.Reports {
		p.printer = PrinterTo(lines)
	}
	if device := p.Device(); device != nil {
		p.memory = device.Info().MemoryBytes
	}
	p.useSharedDevice()
	return p, nil
}

var errNoPipeline = errors.New("the pipeline is not set; make it with lux.Compile")

// isSet reports whether p came from [New].
func (p *Pipeline) isSet() bool { return p != nil && p.executor != nil }

// Usable says why p cannot run, if it cannot.
func (p *Pipeline) Usable() error {
	switch {
	case !p.isSet():
		return errNoPipeline
	case p.closed.Load():
		return fmt.Errorf("the pipeline was %w", ErrClosed)
	}
	return nil
}

// Context adds to a run's what its Go code needs.
func (p *Pipeline) Context(ctx context.Context, args []Arg) context.Context {
	if ctx == nil {
		ctx = context.Background()
	}
	if p.printer != nil {
		ctx = plan.WithPrinter(ctx, p.printer)
	}
	return WithHandles(ctx, args)
}

// Run computes the outputs, and returns when they are complete. Every input and
// output needs an Arg; a parameter without one takes its default.
func (p *Pipeline) Run(ctx context.Context, args ...Arg) error {
	return p.with(ctx, args, func(b *plan.Binding, c *Call) error {
		return p.executor.Run(p.Context(ctx, args), b, c.Buffers, c.Scalars)
	})
}

// Prepare gets ready for the shapes of args, so that the first run need not. It
// neither reads nor writes the buffers, and a region may stand in for any.
// What is left out takes its estimate, or else the size that follows from the rest.
func (p *Pipeline) Prepare(args ...Arg) error {
	k, err := p.Sketch(args)
	if err == nil {
		err = k.Complete()
	}
	if err != nil {
		return err
	}
	b, err := p.binding(k.Call)
	if err == nil {
		err = p.executor.Prepare(b)
	}
	return p.Report(err)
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
	err := p.with(ctx, args, func(b *plan.Binding, c *Call) (err error) {
		j.job, err = p.executor.Start(p.Context(ctx, args), b, c.Buffers, c.Scalars)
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
	return j.p.Report(j.job.Wait())
}

// with checks args, and calls use with the binding for them.
func (p *Pipeline) with(ctx context.Context, args []Arg, use func(*plan.Binding, *Call) error) error {
	if err := p.Usable(); err != nil {
		return err
	}
	c, ok := p.calls.Get().(*Call)
	if !ok {
		c = p.takes.newCall()
	}
	defer func() {
		clear(c.Buffers)
		p.calls.Put(c)
	}()
	if err := p.fill(c, args, len(p.takes.Buffers)); err != nil {
		return err
	}
	b, err := p.timedBinding(ctx, c)
	if err == nil {
		err = use(b, c)
	}
	return p.Report(err)
}

// timedBinding has the driver compile too, if there is a profile, so that no such time counts as the run's.
func (p *Pipeline) timedBinding(ctx context.Context, c *Call) (*plan.Binding, error) {
	if ctx == nil || profile.From(ctx) == nil {
		return p.binding(c)
	}
	defer profile.From(ctx).Since(time.Now(), profile.Compile, "")
	b, err := p.binding(c)
	if err == nil {
		err = p.executor.Prepare(b)
	}
	return b, err
}

func (p *Pipeline) binding(c *Call) (*plan.Binding, error) {
	if p.takes.WantsNothing(c) {
		return p.idle, nil
	}
	return p.source.Bind(c)
}

// Report puts an error in this package's terms.
func (p *Pipeline) Report(err error) error {
	if err == nil {
		return nil
	}
	// A Close that overtakes a run takes its tables away, which are no arguments of the user's.
	if closed := p.Usable(); closed != nil && errors.Is(err, buffer.ErrClosed) {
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
	return p.target.Names()
}

// Device is the Vulkan device that p runs on, or nil. One that was chosen by a target's name is shared: leave it open.
// If that is lost, it closes after the last pipeline on it.
func (p *Pipeline) Device() *vk.Device {
	if !p.isSet() {
		return nil
	}
	device, _ := p.target.Device.(*vk.Device)
	return device
}

// Interface is what p takes. It is empty if p is not set.
func (p *Pipeline) Interface() *Interface {
	if !p.isSet() {
		return &Interface{}
	}
	return p.takes
}

// Executor is the one that runs p's bindings.
func (p *Pipeline) Executor() *plan.Executor { return p.executor }

// Tables are the buffers that follow the outputs in each run.
func (p *Pipeline) Tables() []*buffer.Untyped { return p.tables }

// Stats counts what a pipeline has done.
type Stats struct {
	plan.Stats
	// Compiles is the number of times that code was generated for new shapes.
	Compiles int64
	// Tuned is how many of those followed a tuned schedule.
	Tuned int64
	// Cached is how many of them found their code in the disk cache.
	Cached int64
	// Tiles is the number that were computed for runs too large for the device.
	Tiles int64
}

// Stats gives the counts so far, for runs that have ended.
func (p *Pipeline) Stats() Stats {
	if !p.isSet() {
		return Stats{}
	}
	return Stats{Stats: p.executor.Stats()}
}

// Close waits for runs in flight and frees what the pipeline holds. The buffers
// that it wrote stay valid. Closing twice does nothing.
func (p *Pipeline) Close() error {
	if !p.isSet() {
		return nil
	}
	p.closed.Store(true)
	err := p.executor.Close()
	defer p.leaveDevice()
	return errors.Join(err, closeAll(p.tables))
}

// PrinterTo lets runs that overlap share a writer.
func PrinterTo(w io.Writer) plan.Printer {
	if isNil(w) {
		w = os.Stderr
	}
	var mu sync.Mutex
	return func(lines string) error {
		mu.Lock()
		defer mu.Unlock()
		_, err := io.WriteString(w, lines)
		return err
	}
}

// isNil also sees a nil pointer in an interface.
func isNil[T any](v T) bool {
	value := reflect.ValueOf(v)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}
