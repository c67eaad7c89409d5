package vk

import (
	"errors"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// Barriers counts the barriers between a recording's commands.
func Barriers(r plan.Recording) int { return r.(*recording).barriers }

// Lose makes the device behave as after VK_ERROR_DEVICE_LOST.
func (d *Device) Lose() { d.lost.Store(true) }

// bare records commands once, and gives a function that submits them with three plain calls.
func (d *Device) bare(commands func(raw.CommandBuffer)) (func() error, error) {
	s, err := d.commands.get()
	if err != nil {
		return nil, err
	}
	return func() error {
		return errors.Join(
			check("vkResetFences", d.api.ResetFences(d.device, 1, &s.fence.handle)),
			check("vkQueueSubmit", d.api.QueueSubmit(d.queue, 1, &s.info, s.fence.handle)),
			check("vkWaitForFences", d.api.WaitForFences(d.device, 1, &s.fence.handle, 1, 1<<62)))
	}, s.record(0, commands)
}

// BareDispatch submits one dispatch, without timestamps.
func (d *Device) BareDispatch(p plan.Dispatch) (func() error, error) {
	resolved, err := d.resolve(p)
	r, dispatches := &recording{d: d}, []dispatch{resolved}
	if r.submission, _ = d.commands.get(); err != nil {
		return nil, err
	}
	d.adopt(r)
	if err := r.describe(dispatches); err != nil {
		return nil, err
	}
	return d.bare(func(cb raw.CommandBuffer) { (&writer{recording: r, cb: cb}).dispatch(dispatches[0]) })
}

// BareTransfer copies between Go memory and the device's in the plainest way.
func (d *Device) BareTransfer(bytes int) (func(upload bool) error, error) {
	staged, err := d.MallocStaged(bytes)
	if err != nil {
		return nil, err
	}
	m, host, whole := staged.(*memory), buffer.Must(buffer.HostBytes(bytes)), strided.Region{Run: bytes}
	whole.Fill(host, []byte{1})
	mapping := m.hostEnd().block.host[m.hostEnd().offset:][:bytes]
	up := func() error { return nil }
	down := up
	if m.transit != nil {
		var upErr, downErr error
		up, upErr = d.bare(func(cb raw.CommandBuffer) { d.copyRegion(cb, m, m.transit, 0, 0, whole) })
		down, downErr = d.bare(func(cb raw.CommandBuffer) { d.copyRegion(cb, m.transit, m, 0, 0, whole) })
		err = errors.Join(upErr, downErr)
	}
	return func(upload bool) error {
		if upload {
			copy(mapping, host)
			return up()
		}
		err := down()
		copy(host, mapping)
		return err
	}, err
}

// AsApplication lets a device play the program that embeds lux.
func (d *Device) AsApplication() Application {
	return Application{
		Instance: uintptr(d.instance.handle), PhysicalDevice: uintptr(d.handle), Device: uintptr(d.device),
		Queue: uintptr(d.queue), QueueFamily: d.family, QueueLock: d.queueLock,
	}
}

// NewNative makes a VkBuffer, with a mapping, that the device destroys when it closes.
func (d *Device) NewNative(bytes int) (NativeBuffer, []byte, error) {
	d.heap.mu.Lock()
	defer d.heap.mu.Unlock()
	b, err := d.heap.newBlock(forSharing, bytes)
	if err != nil {
		return NativeBuffer{}, nil, err
	}
	b.free, d.heap.blocks = nil, append(d.heap.blocks, b)
	return NativeBuffer{uint64(b.buffer), bytes}, b.host, nil
}

type testSemaphore struct {
	d      *Device
	handle raw.Semaphore
}

func (s testSemaphore) destroy() { s.d.api.DestroySemaphore(s.d.device, s.handle, nil) }

// NewSemaphore makes a binary semaphore that the device destroys when it closes.
func (d *Device) NewSemaphore() (Semaphore, error) {
	s := &testSemaphore{d: d}
	err := check("vkCreateSemaphore", d.api.CreateSemaphore(d.device, raw.New(raw.SemaphoreCreateInfo{}), nil, &s.handle))
	d.adopt(s)
	return Semaphore{Handle: uint64(s.handle)}, err
}

// FillNative submits a fill of part of any VkBuffer.
func (d *Device) FillNative(handle uint64, offset, bytes int, value uint32) error {
	return d.once(func(cb raw.CommandBuffer) {
		d.api.CmdFillBuffer(cb, raw.Buffer(handle), uint64(offset), uint64(bytes), value)
	})
}
