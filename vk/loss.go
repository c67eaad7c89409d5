package vk

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// A wait that finds no memory is tried again after a pause, which doubles from the first of these to the last.
const firstPause, lastPause = time.Millisecond, 32 * time.Millisecond

var _ buffer.Fallible = (*Device)(nil)

// Err is [plan.ErrDeviceLost] once a call has found the device lost, or else [plan.ErrClosed] once it closes.
func (d *Device) Err() error {
	if err := d.checkLoss(); err != nil || !d.closing.Load() {
		return err
	}
	return errClosed
}

func (d *Device) checkLoss() error {
	if d.lost.Load() {
		return plan.ErrDeviceLost
	}
	return nil
}

// check is the package's check, and remembers a loss.
func (d *Device) check(command string, result raw.Result) error {
	if result == raw.ErrorDeviceLost {
		d.lost.Store(true)
	}
	return check(command, result)
}

// insist makes a wait that cannot be done without. If it keeps failing, nobody can tell when
// the device's memory is safe to use, so the device is given up.
func (d *Device) insist(wait func() error) error {
	err := wait()
	for pause := firstPause; errors.Is(err, buffer.ErrOutOfMemory) && pause <= lastPause; pause *= 2 {
		time.Sleep(pause)
		err = wait()
	}
	if err == nil || isInterruption(err) {
		return err
	}
	d.stranded.Store(true)
	d.lost.Store(true)
	return fmt.Errorf("%w, as it cannot be waited for (%v)", plan.ErrDeviceLost, err) //nolint:errorlint // more memory will not bring it back
}

// isInterruption reports whether a wait ended because its reason has gone.
func isInterruption(err error) bool {
	return errors.Is(err, plan.ErrDeviceLost) || errors.Is(err, plan.ErrClosed) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// drain waits for the whole queue, before something that it may be using is destroyed.
// After any error but ErrOutOfMemory, nothing is running.
func (d *Device) drain() (err error) {
	_ = d.insist(func() error {
		d.queueLock.Lock()
		defer d.queueLock.Unlock()
		err = d.check("vkQueueWaitIdle", d.api.QueueWaitIdle(d.queue))
		return err
	})
	return err
}
