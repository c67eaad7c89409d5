package vk

import (
	"time"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// A thread that sleeps on a fence wakes tens of microseconds late, which is as long
// as a whole run on a fast card. So the wait polls for this long first.
const pollTime = time.Millisecond

// A fence is a VkFence that is used over and over.
type fence struct {
	handle raw.Fence
	// signalled says that it needs a reset before its next use.
	signalled bool
}

func (d *Device) newFence() (fence, error) {
	var handle raw.Fence
	if err := d.check("vkCreateFence", d.api.CreateFence(d.device, raw.New(raw.FenceCreateInfo{}), nil, &handle)); err != nil {
		return fence{}, err
	}
	return fence{handle: handle}, nil
}

// rearm comes before each use.
func (f *fence) rearm(d *Device) (err error) {
	if f.signalled {
		err = d.check("vkResetFences", d.api.ResetFences(d.device, 1, &f.handle))
		f.signalled = err != nil
	}
	return err
}

// wait fails only if the device is lost.
func (f *fence) wait(d *Device) error {
	f.signalled = true
	if d.class != plan.Software { // there, polling would take a core from the kernels
		if result := f.poll(d); result == raw.Success || result == raw.ErrorDeviceLost {
			return d.check("vkGetFenceStatus", result)
		}
	}
	return d.insist(func() error {
		for {
			if result := d.api.WaitForFences(d.device, 1, &f.handle, 1, uint64(time.Hour)); result != raw.Timeout {
				return d.check("vkWaitForFences", result)
			}
		}
	})
}

func (f *fence) poll(d *Device) raw.Result {
	for start := time.Now(); ; {
		if result := d.api.GetFenceStatus(d.device, f.handle); result != raw.NotReady || time.Since(start) >= pollTime {
			return result
		}
	}
}
