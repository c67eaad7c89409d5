package vk

import (
	"errors"
	"fmt"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
	"github.com/lux/lux/vk/internal/raw"
)

// A long transfer goes in parts of this size, two at a time, so that the host copies
// one while the device copies the other.
const transferPart = 4 << 20

// CopyToDevice changes exactly the region's bytes of dst. Src has the same strides,
// and starts at the region's lowest byte.
func (d *Device) CopyToDevice(dst buffer.Memory, region strided.Region, src []byte) (buffer.Traffic, error) {
	m, err := d.enterTransfer(dst, region.Offset, region.Span(), src, false)
	if m == nil {
		return buffer.Traffic{}, err
	}
	defer d.leave()
	if m.block.host == nil {
		return (&transfer{memory: m, region: region, host: src, upload: true}).run()
	}
	// A flush writes whole atoms, so the host must first see what else is in them.
	if err = d.invalidate(m.block, m.within(&region)); err == nil {
		err = m.store(&region, src)
	}
	bytes := int64(region.Bytes())
	d.uploaded.Add(bytes)
	return buffer.Traffic{Uploaded: bytes}, err
}

// CopyToHost is the reverse. It changes no byte of dst between the region's runs.
func (d *Device) CopyToHost(dst []byte, src buffer.Memory, region strided.Region) (buffer.Traffic, error) {
	m, err := d.enterTransfer(src, region.Offset, region.Span(), dst, true)
	if m == nil {
		return buffer.Traffic{}, err
	}
	defer d.leave()
	if m.block.host == nil {
		return (&transfer{memory: m, region: region, host: dst}).run()
	}
	bytes := int64(region.Bytes())
	d.downloaded.Add(bytes)
	return buffer.Traffic{Downloaded: bytes}, m.load(dst, &region)
}

// enterTransfer checks both ends of a transfer, and enters the device. It gives nil,
// without entering, if there is an error or nothing to copy.
func (d *Device) enterTransfer(on buffer.Memory, offset, size int, host []byte, draining bool) (*memory, error) {
	m, err := d.own(on, offset, size)
	if err != nil || size == 0 {
		return nil, err
	}
	if len(host) < size {
		return nil, fmt.Errorf("%w: a region of %d bytes in a slice of %d", buffer.ErrBounds, size, len(host))
	}
	if err := d.enter(draining); err != nil {
		return nil, err
	}
	return m, nil
}

// A transfer is one copy between the host and the device, through staging memory.
type transfer struct {
	memory *memory
	region strided.Region
	host   []byte
	upload bool
	cost   buffer.Traffic
}

func (t *transfer) count(r strided.Region, upload bool) {
	bytes := int64(r.Bytes())
	if upload {
		t.cost.Uploaded += bytes
		t.memory.d.uploaded.Add(bytes)
	} else {
		t.cost.Downloaded += bytes
		t.memory.d.downloaded.Add(bytes)
	}
}

// A lane carries one part of a transfer at a time. Its staging memory has the
// part's own strides, from offset 0.
type lane struct {
	staging    *memory
	submission *submission
	part       strided.Region
	inFlight   bool
}

func (t *transfer) run() (_ buffer.Traffic, err error) {
	var lanes [2]lane
	width := len(lanes)
	if !t.region.Covered() {
		width = 1 // the covers of two parts may overlap
	}
	for i, part := range t.region.Split(transferPart) {
		l := &lanes[i%width]
		if err = t.finish(l); err == nil {
			err = t.begin(l, part)
		}
		if err != nil {
			break
		}
	}
	for i := range lanes {
		l := &lanes[i]
		err = errors.Join(err, t.finish(l))
		if l.staging != nil {
			l.staging.Free()
		}
		if l.submission != nil {
			t.memory.d.commands.put(l.submission)
		}
	}
	return t.cost, err
}

func (t *transfer) equip(l *lane) (err error) {
	d := t.memory.d
	err = buffer.Allocate(func() (err error) {
		l.staging, err = d.heap.malloc(forStaging, min(t.region.Span(), transferPart))
		return err
	})
	if err != nil {
		return err
	}
	l.submission, err = d.commands.get()
	return err
}

func (t *transfer) begin(l *lane, part strided.Region) error {
	if l.staging == nil {
		if err := t.equip(l); err != nil {
			return err
		}
	}
	l.part = part
	if t.upload {
		if err := t.fill(l); err != nil {
			return err
		}
	}
	err := t.submit(l, t.upload)
	l.inFlight = err == nil
	return err
}

// fill puts a part in the lane's staging memory. If the device will copy the gaps
// in it too, they first get the device's own bytes.
func (t *transfer) fill(l *lane) error {
	part := l.part.At(0)
	if !part.Covered() {
		err := t.submit(l, false)
		if err == nil {
			err = l.submission.wait()
		}
		if err == nil {
			err = t.memory.d.invalidate(l.staging.block, l.staging.within(&part))
		}
		if err != nil {
			return err
		}
	}
	return l.staging.store(&part, t.host[l.part.Offset-t.region.Offset:])
}

// submit has the device copy the cover of the lane's part.
func (t *transfer) submit(l *lane, upload bool) error {
	d, cover := t.memory.d, l.part.Cover()
	err := l.submission.record(raw.CommandBufferUsageOneTimeSubmitBit, func(cb raw.CommandBuffer) {
		if upload {
			d.copyRegion(cb, t.memory, l.staging, cover.Offset, 0, cover)
		} else {
			d.copyRegion(cb, l.staging, t.memory, 0, cover.Offset, cover)
		}
	})
	if err != nil {
		return err
	}
	t.count(cover, upload)
	t.cost.Submissions++
	return l.submission.submit()
}

func (t *transfer) finish(l *lane) error {
	if !l.inFlight {
		return nil
	}
	l.inFlight = false
	if err := l.submission.wait(); err != nil || t.upload {
		return err
	}
	return l.staging.load(t.host[l.part.Offset-t.region.Offset:], new(l.part.At(0)))
}

// copyRegion records a copy of a pattern of bytes, which starts at the given offsets.
func (d *Device) copyRegion(cb raw.CommandBuffer, dst, src *memory, to, from int, pattern strided.Region) {
	copies := make([]raw.BufferCopy, 0, pattern.Count())
	for offset := range pattern.At(0).Runs() {
		copies = append(copies, bufferCopy(dst, src, to+offset, from+offset, pattern.Run))
	}
	d.recordCopies(cb, dst, src, copies)
}

func bufferCopy(dst, src *memory, to, from, size int) raw.BufferCopy {
	return raw.BufferCopy{DstOffset: uint64(dst.offset + to), SrcOffset: uint64(src.offset + from), Size: uint64(size)}
}

func (d *Device) recordCopies(cb raw.CommandBuffer, dst, src *memory, copies []raw.BufferCopy) {
	if len(copies) > 0 {
		d.api.CmdCopyBuffer(cb, src.block.buffer, dst.block.buffer, uint32(len(copies)), &copies[0])
	}
}

// CopyOnDevice copies between two places on the device that share no byte.
func (d *Device) CopyOnDevice(dst, src buffer.Memory, c strided.Copy) (buffer.Traffic, error) {
	var copies []raw.BufferCopy
	var to, from *memory
	for dstOffset, srcOffset := range c.Runs() {
		var dstErr, srcErr error
		to, dstErr = d.own(dst, dstOffset, c.Run)
		from, srcErr = d.own(src, srcOffset, c.Run)
		if err := errors.Join(dstErr, srcErr); err != nil {
			return buffer.Traffic{}, err
		}
		copies = append(copies, bufferCopy(to, from, dstOffset, srcOffset, c.Run))
	}
	if err := d.enter(false); err != nil {
		return buffer.Traffic{}, err
	}
	defer d.leave()
	return buffer.Traffic{Submissions: 1}, d.once(func(cb raw.CommandBuffer) { d.recordCopies(cb, to, from, copies) })
}
