package interp

import (
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
	"github.com/lux/lux/plan"
)

// An allocation is a memory as the executor and buffers hold it. It implements [plan.Staged].
type allocation struct {
	*memory
	d *Device
}

func (d *Device) malloc(bytes int) allocation {
	m := newMemory((max(bytes, 1) + buffer.DeviceAlign - 1) &^ (buffer.DeviceAlign - 1))
	m.forget(0, len(m.data), d.garbage)
	return allocation{m, d}
}

// own checks that some memory is this device's, and has the given bytes.
func (d *Device) own(m buffer.Memory, offset, bytes int) *memory {
	a, ok := m.(allocation)
	switch {
	case !ok || a.d != d || a.freed:
		OutOfRange.trap("the memory is freed, or another device's")
	case offset < 0 || offset+bytes > len(a.data):
		OutOfRange.trap("bytes %d to %d of an allocation of %d are used", offset, offset+bytes, len(a.data))
	}
	return a.memory
}

// Malloc allocates memory that holds nothing known.
func (d *Device) Malloc(bytes int) (buffer.Memory, error) { return d.malloc(bytes), nil }

// MallocMapped allocates memory that counts as written, since the host's writes cannot be seen.
func (d *Device) MallocMapped(bytes int) (buffer.Memory, []byte, error) {
	a := d.malloc(bytes)
	clear(a.unknown)
	return a, a.data[:bytes:bytes], nil
}

// MallocStaged allocates memory whose two ends are joined only by a batch's transfers.
func (d *Device) MallocStaged(bytes int) (plan.Staged, error) {
	a := d.malloc(bytes)
	a.host = d.malloc(bytes).memory
	return a, nil
}

// MallocUniform allocates memory that the host writes directly.
func (d *Device) MallocUniform(bytes int) (plan.Staged, error) { return d.malloc(bytes), nil }

// Free makes any later use a fault.
func (a allocation) Free() {
	a.d.mu.Lock()
	defer a.d.mu.Unlock()
	*a.memory = memory{freed: true}
}

func (a allocation) hostEnd() allocation {
	if a.host != nil {
		return allocation{a.host, a.d}
	}
	return a
}

// Write is the host's half of an upload.
func (a allocation) Write(region strided.Region, src []byte) error {
	_, err := a.d.CopyToDevice(a.hostEnd(), region, src)
	return err
}

// Read is the host's half of a download.
func (a allocation) Read(dst []byte, region strided.Region) error {
	_, err := a.d.CopyToHost(dst, a.hostEnd(), region)
	return err
}

// CopyToDevice makes a region known.
func (d *Device) CopyToDevice(dst buffer.Memory, region strided.Region, src []byte) (buffer.Traffic, error) {
	return buffer.Traffic{Uploaded: int64(region.Bytes())}, d.alone(func() {
		m := d.own(dst, region.Offset, region.Span())
		region.Mirror(m.data[region.Offset:], src)
		region.Fill(m.unknown, []byte{0})
	})
}

// CopyToHost gives garbage for what is unknown, which may be padding.
func (d *Device) CopyToHost(dst []byte, src buffer.Memory, region strided.Region) (buffer.Traffic, error) {
	return buffer.Traffic{Downloaded: int64(region.Bytes())}, d.alone(func() {
		region.Mirror(dst, d.own(src, region.Offset, region.Span()).data[region.Offset:])
	})
}

// CopyOnDevice copies between two places.
func (d *Device) CopyOnDevice(dst, src buffer.Memory, c strided.Copy) (buffer.Traffic, error) {
	return buffer.Traffic{Submissions: 1}, d.alone(func() {
		for to, from := range c.Runs() {
			d.own(dst, to, c.Run).copyFrom(d.own(src, from, c.Run), to, from, c.Run)
		}
	})
}

// transfer is the device's half of an upload or a download. Nothing around the region stays known.
func (d *Device) transfer(t plan.Transfer, upload bool) {
	dst := d.own(t.Memory, t.Region.Offset, t.Region.Span())
	src := dst.host
	if !upload {
		dst, src = src, dst
	}
	dst.forget(0, len(dst.data), d.garbage)
	for at := range t.Region.Runs() {
		dst.copyFrom(src, at, at, t.Region.Run)
	}
}
