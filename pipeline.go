package lux

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/internal/plancache"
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
	// core checks the arguments and runs. All else here makes its code.
	core      *engine.Pipeline
	takes     *engine.Interface
	graph     *ir.Graph
	scheduled scheduled
	target    target
	dynamic   bool
	tiles     tiles

	// variants is replaced whole, under compiling, so that runs never wait for a compile of other shapes.
	variants  atomic.Pointer[[]*engine.Variant]
	compiling sync.Mutex
	compiles  atomic.Int64
	tunings   tunings
	cache     *plancache.Cache
	cached    atomic.Int64
}

// engine is nil, which it answers for, unless p came from a Compile that succeeded.
func (p *Pipeline) engine() *engine.Pipeline {
	if p == nil {
		return nil
	}
	return p.core
}

// Run computes the outputs, and returns when they are complete. Every input and
// output needs an Arg; a parameter without one takes its default.
func (p *Pipeline) Run(ctx context.Context, args ...Arg) error { return p.engine().Run(ctx, args...) }

// Prepare compiles for the shapes of args, so that the first run need not. It
// neither reads nor writes the buffers, and [BufferSpec.Sized] may stand in for any.
// What is left out takes its estimate, or else the size that follows from the rest.
func (p *Pipeline) Prepare(args ...Arg) error { return p.engine().Prepare(args...) }

// A Job is a run in the background.
type Job = engine.Job

// Start is Run without the wait. Whatever is later done to the buffers takes
// effect after the job, but wrapped memory must be left alone until Wait returns.
func (p *Pipeline) Start(ctx context.Context, args ...Arg) (*Job, error) {
	return p.engine().Start(ctx, args...)
}

// NewOutputs allocates a buffer for each output, of the size that [Func.Sized] declared, given the
// inputs and parameters of a run. It has whatever minimums, extents, strides and alignment are required of it.
func (p *Pipeline) NewOutputs(args ...Arg) ([]*buffer.Untyped, error) {
	return p.engine().NewOutputs(args...)
}

// NewBuffer allocates for an input or an output, given its [BufferSpec.Sized] or [BufferSpec.Region].
// The buffer has whatever strides and alignment are required of it.
func (p *Pipeline) NewBuffer(region Arg) (*buffer.Untyped, error) {
	return p.engine().NewBuffer(region)
}

// Target gives the kind of target that was chosen, "vulkan", "cpu" or "eval", and the name of its device.
func (p *Pipeline) Target() (kind, device string) { return p.engine().Target() }

// Device is the Vulkan device that p runs on, or nil. One that was chosen by a target's name is shared: leave it open.
// If that is lost, it closes after the last pipeline on it.
func (p *Pipeline) Device() *vk.Device { return p.engine().Device() }

// Stats counts what a pipeline has done.
type Stats = engine.Stats

// Stats gives the counts so far, for runs that have ended.
func (p *Pipeline) Stats() Stats {
	if p.engine() == nil {
		return Stats{}
	}
	stats := p.core.Stats()
	stats.Compiles, stats.Tuned, stats.Cached = p.compiles.Load(), p.tunings.compiles.Load(), p.cached.Load()
	return p.tiles.addTo(stats)
}

// Close waits for runs in flight and frees what the pipeline holds. The buffers
// that it wrote stay valid. Closing twice does nothing.
func (p *Pipeline) Close() error {
	if p.engine() == nil {
		return nil
	}
	err := p.core.Close()
	p.variants.Store(nil)
	p.tunings.versions.Store(nil)
	return err
}
