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
			check("vkResetFences", d.api.ResetFences(d.device, 1, &s.fence)),
			check("vkQueueSubmit", d.api.QueueSubmit(d.queue, 1, &s.info, s.fence)),
			check("vkWaitForFences", d.api.WaitForFences(d.device, 1, &s.fence, 1, 1<<62)))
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
