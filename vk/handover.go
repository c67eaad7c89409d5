package vk

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// A Semaphore is one of the application's VkSemaphores.
type Semaphore struct {
	Handle uint64
	// Value is the point on a timeline semaphore. It is 0 for a binary one.
	Value uint64
}

// A wait for a timeline wakes this often, to see whether it is still wanted.
const timelineSlice = 20 * time.Millisecond

// After makes every later use of the buffers by lux, on any target or on the host,
// wait for a semaphore. It does not wait itself: the job ends once the semaphore has
// been seen. A binary one's signal must have been submitted; a timeline's need not.
// Cancelling ctx ends a timeline's wait, for those later uses too.
func (d *Device) After(ctx context.Context, s Semaphore, buffers ...buffer.Any) (*plan.Job, error) {
	lease, err := d.reserveFor(s, buffers, func(*buffer.Untyped) buffer.Mode { return buffer.Modify })
	if err != nil {
		return nil, err
	}
	return plan.Go(func() error {
		defer lease.Release()
		return d.catchUp(ctx, s)
	}), nil
}

// Signal signals a semaphore once lux has finished all that it has so far been asked
// to do with the buffers, successfully or not. Work that waits for it on another queue
// may be submitted at once if it is a timeline. Otherwise wait for the job first, as
// Vulkan does not let a queue pass over a batch that is waiting.
func (d *Device) Signal(ctx context.Context, s Semaphore, buffers ...buffer.Any) (*plan.Job, error) {
	lease, err := d.reserveFor(s, buffers, fullUse)
	if err != nil {
		return nil, err
	}
	return plan.Go(func() error {
		defer lease.Release()
		if err := lease.Wait(ctx); err != nil {
			return err
		}
		return d.sync(func(info *raw.SubmitInfo) {
			info.SignalSemaphoreCount, info.PSignalSemaphores = 1, new(raw.Semaphore(s.Handle))
			if s.Value > 0 {
				values := raw.TimelineSemaphoreSubmitInfo{SignalSemaphoreValueCount: 1, PSignalSemaphoreValues: &s.Value}
				info.PNext = unsafe.Pointer(raw.New(values))
			}
		})
	}), nil
}

// fullUse is the most that can be done through a view.
func fullUse(b *buffer.Untyped) buffer.Mode {
	if b != nil && b.IsReadOnly() {
		return buffer.Read
	}
	return buffer.Modify
}

func (d *Device) checkSemaphore(s Semaphore) error {
	switch {
	case s.Handle == 0:
		return errors.New("the semaphore is null")
	case s.Value > 0 && !d.timelines:
		return errors.New("a timeline semaphore needs Application.Enabled.TimelineSemaphore")
	}
	return nil
}

func (d *Device) reserveFor(s Semaphore, buffers []buffer.Any, mode func(*buffer.Untyped) buffer.Mode) (*buffer.Lease, error) {
	if err := d.checkSemaphore(s); err != nil {
		return nil, err
	}
	claims := make([]buffer.Claim, len(buffers))
	for i, b := range buffers {
		if b != nil {
			claims[i] = buffer.Claim{Buffer: b.Untyped(), Mode: mode(b.Untyped()), OnDevice: true}
		}
	}
	return buffer.Reserve(claims...)
}

// catchUp returns once the semaphore is signalled and the writes before it are
// visible to the host. Later runs count on that, whatever becomes of the job.
func (d *Device) catchUp(ctx context.Context, s Semaphore) error {
	return d.insist(func() error { return d.awaitSemaphore(ctx, s) })
}

func (d *Device) awaitSemaphore(ctx context.Context, s Semaphore) error {
	if s.Value == 0 {
		return d.sync(func(info *raw.SubmitInfo) {
			info.WaitSemaphoreCount, info.PWaitSemaphores = 1, new(raw.Semaphore(s.Handle))
			info.PWaitDstStageMask = new(uint32(raw.PipelineStageAllCommandsBit))
		})
	}
	// The host waits for a timeline, so that the queue stays free for whatever will signal it.
	info := raw.New(raw.SemaphoreWaitInfo{SemaphoreCount: 1, PSemaphores: new(raw.Semaphore(s.Handle)), PValues: &s.Value})
	for first := true; ctx.Err() == nil; first = false {
		if err := d.enter(first); err != nil {
			return err
		}
		result := d.api.WaitSemaphores(d.device, info, uint64(timelineSlice))
		d.leave()
		if result == raw.Success {
			return d.Sync()
		}
		if err := d.check("vkWaitSemaphores", result); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Taken is one of lux's buffers in the application's hands. Until it is returned,
// whatever conflicts with the application's use is [buffer.ErrBorrowed].
type Taken struct {
	// Handle is a VkBuffer that allows storage, uniform and transfer use on lux's
	// queue family. Other buffers share it.
	Handle uint64
	// Offset is where in it the element at the minimum of every dimension is, in
	// bytes. The strides are the buffer's.
	Offset int

	d        *Device
	lease    *buffer.Lease
	writable bool
	returned atomic.Bool
}

// Take waits for a buffer's values, puts them on the device, and lends that memory
// to the application. Unless the view is read-only, the application may change them.
func (d *Device) Take(ctx context.Context, b buffer.Any) (*Taken, error) {
	claim := buffer.Claim{OnDevice: true}
	if b != nil {
		claim.Buffer, claim.Mode = b.Untyped(), fullUse(b.Untyped())
	}
	lease, err := buffer.ReserveLoan(claim)
	if err != nil {
		return nil, err
	}
	t := &Taken{d: d, lease: lease, writable: claim.Mode != buffer.Read}
	if err := t.locate(ctx, claim.Buffer); err != nil {
		lease.Release()
		return nil, err
	}
	return t, nil
}

func (t *Taken) locate(ctx context.Context, b *buffer.Untyped) error {
	if err := t.lease.Wait(ctx); err != nil {
		return err
	}
	if !t.lease.Lives(0, t.d) {
		return fmt.Errorf("%w: %v is empty, or wraps memory that is not on this device", buffer.ErrOwnership, b)
	}
	on, base, err := t.lease.Device(0, t.d)
	if err != nil {
		return err
	}
	m := on.(*memory)
	t.Handle, t.Offset = uint64(m.block.buffer), m.offset+base+b.Placement().Origin
	return nil
}

// Return waits for all that the application has submitted to lux's queue, and gives
// the buffer back.
func (t *Taken) Return() error {
	if t.returned.Swap(true) {
		return nil
	}
	return t.giveBack(t.d.insist(t.d.Sync))
}

// ReturnAfter gives the buffer back at once, and makes its later uses wait for a
// semaphore, as [Device.After] does.
func (t *Taken) ReturnAfter(ctx context.Context, s Semaphore) (*plan.Job, error) {
	if err := t.d.checkSemaphore(s); err != nil {
		return nil, err
	}
	if t.returned.Swap(true) {
		return nil, errors.New("the buffer was already returned")
	}
	t.lease.EndLoan()
	return plan.Go(func() error { return t.giveBack(t.d.catchUp(ctx, s)) }), nil
}

func (t *Taken) giveBack(err error) error {
	if err == nil && t.writable {
		err = t.lease.Wrote(0, t.d)
	}
	if err != nil {
		t.lease.Abandon()
		return err
	}
	t.lease.Release()
	return nil
}
