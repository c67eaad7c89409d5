package plan

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/lux/lux/buffer"
)

var (
	// ErrClosed is the use of an executor or a device after its Close.
	ErrClosed = errors.New("used after Close")
	// ErrOverlap is an output that shares memory with another argument.
	ErrOverlap = errors.New("an output must not overlap another argument")
)

// A SlotError is a problem with one buffer of a run.
type SlotError struct {
	Name string
	Err  error
}

func (e *SlotError) Error() string { return e.Name + ": " + e.Err.Error() }

// Unwrap gives the cause.
func (e *SlotError) Unwrap() error { return e.Err }

// Stats counts what an executor has done, including the copies that put its
// buffers in place.
type Stats struct {
	Runs              int64 // that succeeded
	Submissions       int64 // to the device's queue
	DeviceAllocations int64
	Recordings        int64 // runs that found no commands to replay
	HostStages        int64
	Dispatches        int64
	Uploaded          int64 // bytes
	Downloaded        int64 // bytes
	// DeviceTime is how long the device worked on the last run that finished. It is taken on the
	// host, from submission to completion, unless that run was under profile.WithDeviceClock.
	DeviceTime time.Duration
}

// Add adds the counts of other.
func (s *Stats) Add(other Stats) {
	s.Runs += other.Runs
	s.Submissions += other.Submissions
	s.DeviceAllocations += other.DeviceAllocations
	s.Recordings += other.Recordings
	s.HostStages += other.HostStages
	s.Dispatches += other.Dispatches
	s.Uploaded += other.Uploaded
	s.Downloaded += other.Downloaded
}

// deviceRuns is the most runs in flight on a device. More would not be faster,
// and each has an arena.
const deviceRuns = 4

// An Executor runs Bindings. Its methods may be called from many goroutines.
type Executor struct {
	device  Device
	nested  bool          // its runs are parts of one that the device has admitted
	tickets chan struct{} // holds one for each workspace in use
	busy    sync.WaitGroup

	mu          sync.Mutex
	closed      bool
	clock       int64
	prepared    map[*Binding]*prepared
	shaders     map[shaderKey]*sharedShader
	idleShaders []*sharedShader // oldest first
	idle        []*workspace    // the most recently used last
	stats       Stats
	untimed     *replay // of the last run, while its workspace is idle and its time unread
}

// NewExecutor makes an executor. The device may be nil if all tasks are on the host.
func NewExecutor(device Device) *Executor {
	inFlight := deviceRuns
	if device == nil {
		inFlight = max(inFlight, runtime.GOMAXPROCS(0))
	}
	e := &Executor{
		device:   device,
		tickets:  make(chan struct{}, inFlight),
		prepared: map[*Binding]*prepared{},
		shaders:  map[shaderKey]*sharedShader{},
	}
	if device != nil {
		// The device outlives a forgotten executor, and would keep its memory for ever.
		runtime.SetFinalizer(e, (*Executor).Close)
	}
	return e
}

// NewNestedExecutor is for a Routine that has runs of its own. A device that is closing lets them finish.
func NewNestedExecutor(device Device) *Executor {
	e := NewExecutor(device)
	e.nested = true
	return e
}

// Prepare compiles b's kernels for the device, so that its first run need not.
func (e *Executor) Prepare(b *Binding) error {
	p, err := e.use(b)
	if err == nil {
		e.finish(&execution{prepared: p}, buffer.Traffic{})
	}
	return err
}

// Run runs b on the caller's buffers, one for each Input and Output slot, with the
// shapes to which it was bound. It first waits for earlier runs that conflict with it.
//
// A run that is refused, or finds no memory before it begins, changes nothing. After any other error,
// outputs that lux allocated are [buffer.ErrUnfinished]. Work that the device has
// begun is not interrupted by ctx. Once Run returns, nothing touches wrapped memory.
func (e *Executor) Run(ctx context.Context, b *Binding, buffers []*buffer.Untyped, scalars []uint64) error {
	x, err := e.admit(b, buffers)
	if err != nil {
		return err
	}
	return e.complete(ctx, &x, scalars)
}

// A Job is a run in the background.
type Job struct {
	done chan struct{}
	err  error
}

// Start is Run without the wait. Anything that is later done to the buffers takes
// effect after the job, so any failure of the job leaves its outputs unfinished.
func (e *Executor) Start(ctx context.Context, b *Binding, buffers []*buffer.Untyped, scalars []uint64) (*Job, error) {
	x, err := e.admit(b, slices.Clone(buffers))
	if err != nil {
		return nil, err
	}
	values := slices.Clone(scalars)
	x.promised = true
	return Go(func() error { return e.complete(ctx, &x, values) }), nil
}

// Go makes a job of any function.
func Go(work func() error) *Job {
	job := &Job{done: make(chan struct{}), err: errExited}
	go func() {
		defer close(job.done)
		job.err = work()
	}()
	return job
}

// Wait gives the job's result, once there is one. It may be called many times.
func (j *Job) Wait() error {
	<-j.done
	return j.err
}

// Done is closed when the job ends.
func (j *Job) Done() <-chan struct{} { return j.done }

// admit checks a run's arguments and gives it its place among the users of its buffers.
func (e *Executor) admit(b *Binding, buffers []*buffer.Untyped) (execution, error) {
	p, err := e.use(b)
	if err != nil {
		return execution{}, err
	}
	x := execution{prepared: p, route: p.route, views: buffers}
	if e.device != nil && !e.nested {
		err = e.device.Admit()
		x.admitted = err == nil
	}
	if err == nil {
		x.lease, err = p.reserve(buffers)
	}
	if err != nil {
		e.finish(&x, buffer.Traffic{})
	}
	return x, err
}

func (r *route) reserve(buffers []*buffer.Untyped) (*buffer.Lease, error) {
	if len(buffers) != r.buffers {
		return nil, fmt.Errorf("the plan takes %d buffers, not %d", r.buffers, len(buffers))
	}
	slots := r.binding.Slots
	claims := make([]buffer.Claim, 0, 8)
	for i, b := range buffers {
		claim := buffer.Claim{Buffer: b, Mode: buffer.Read, OnDevice: r.slots[i].onDevice}
		if slots[i].Role == Output {
			claim.Mode = buffer.Overwrite
			for j, other := range buffers {
				if j != i && buffer.Overlap(b, other) {
					return nil, &SlotError{slots[i].Name, fmt.Errorf("it shares memory with %s: %w", slots[j].Name, ErrOverlap)}
				}
			}
		}
		claims = append(claims, claim)
	}
	lease, err := buffer.Reserve(claims...)
	if refused, ok := errors.AsType[*buffer.ClaimError](err); ok {
		return nil, &SlotError{slots[refused.Index].Name, refused.Err}
	}
	return lease, err
}

func (e *Executor) complete(ctx context.Context, x *execution, scalars []uint64) (err error) {
	defer func() {
		traffic := x.lease.Traffic
		if x.tally.Runs > 0 || x.foundNoMemory(err) && !x.promised {
			x.lease.Release()
		} else {
			x.lease.Abandon()
		}
		e.finish(x, traffic)
	}()
	if err := x.lease.Wait(ctx); err != nil {
		return err
	}
	if x.workspace, err = e.takeWorkspace(ctx); err != nil {
		return err
	}
	err = x.execute(ctx, scalars)
	if x.foundNoMemory(err) && x.binding.Frugal != nil && e.economize(x, scalars) {
		err = x.execute(ctx, scalars)
	}
	if err == nil {
		x.tally.Runs++
	}
	return err
}

// An UnstartedError says that the only task of a run has written nothing.
type UnstartedError struct{ Err error }

func (e UnstartedError) Error() string { return e.Err.Error() }

// Unwrap gives the cause.
func (e UnstartedError) Unwrap() error { return e.Err }

func (x *execution) foundNoMemory(err error) bool {
	_, unstarted := errors.AsType[UnstartedError](err)
	return (!x.started || unstarted) && errors.Is(err, buffer.ErrOutOfMemory)
}

// economize turns a run to its frugal Binding, if that can be had, and frees the memory that no run is using.
func (e *Executor) economize(x *execution, scalars []uint64) bool {
	b, err := x.binding.Frugal(scalars)
	if err != nil {
		return false
	}
	p, err := e.use(b)
	if err != nil {
		return false
	}
	defer e.busy.Done()
	x.lease.Vacate(e.device)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.readDeviceTime()
	for _, w := range append(e.idle, x.workspace) {
		w.free()
	}
	e.unuse(x.prepared)
	x.prepared, x.route, x.replay, x.keep = p, p.route, nil, nil
	return true
}

func (e *Executor) takeWorkspace(ctx context.Context) (*workspace, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case e.tickets <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	last := len(e.idle) - 1
	if last < 0 {
		return &workspace{device: e.device}, nil
	}
	w := e.idle[last]
	e.idle, e.untimed = e.idle[:last], nil
	return w, nil
}

// finish ends what use began.
func (e *Executor) finish(x *execution, traffic buffer.Traffic) {
	e.mu.Lock()
	e.stats.Add(x.tally)
	e.stats.Add(Stats{Submissions: traffic.Submissions, DeviceAllocations: traffic.Allocations, Uploaded: traffic.Uploaded, Downloaded: traffic.Downloaded})
	if x.workspace != nil {
		e.idle = append(e.idle, x.workspace)
		<-e.tickets
	}
	if x.tally.Runs > 0 {
		e.untimed = x.replay
	}
	e.unuse(x.prepared)
	e.mu.Unlock()
	if x.admitted {
		e.device.Dismiss()
	}
	e.busy.Done()
}

// readDeviceTime is put off until someone asks, since asking the device takes time.
func (e *Executor) readDeviceTime() {
	if e.untimed != nil {
		e.stats.DeviceTime, e.untimed = e.untimed.elapsed(), nil
	}
}

// Stats gives the counts so far, for runs that have ended.
func (e *Executor) Stats() Stats {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.readDeviceTime()
	return e.stats
}

// Forget frees what was kept for b, once its runs end. Running b again is allowed.
func (e *Executor) Forget(b *Binding) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if p := e.prepared[b]; p != nil {
		e.forget(p)
	}
}

// Close waits for the runs in flight and frees everything. It leaves the device open.
func (e *Executor) Close() error {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	e.busy.Wait()

	e.mu.Lock()
	defer e.mu.Unlock()
	for _, p := range e.prepared {
		e.forget(p)
	}
	for _, w := range e.idle {
		w.free()
	}
	e.idle = nil
	e.trimShaders(0)
	return nil
}
