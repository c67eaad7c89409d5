package vk

import (
	"errors"
	"fmt"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// poison is a NaN as a float32 or a float16, and no plausible integer.
const poison = 0xFFA5FFA5

// memory is part of a block. It implements buffer.Memory and plan.Staged.
type memory struct {
	d     *Device
	block *block
	span
	// transit is the host's end of staged memory that it cannot map.
	transit  *memory
	uniform  bool // it holds scalars, which do not count as uploads
	borrowed bool // it is another's to free
	freed    bool // guarded by the heap
}

// Free gives the memory back.
func (m *memory) Free() {
	if m.borrowed {
		return
	}
	m.d.heap.free(m)
	if m.transit != nil {
		m.transit.Free()
	}
}

// own checks that some memory is this device's, and has the given bytes.
func (d *Device) own(m buffer.Memory, offset, size int) (*memory, error) {
	own, ok := m.(*memory)
	if !ok || own.d != d {
		return nil, fmt.Errorf("%w: the memory is not on %s", buffer.ErrOwnership, d.info.Name)
	}
	if offset < 0 || size < 0 || offset+size > own.size {
		return nil, fmt.Errorf("%w: bytes %d to %d of an allocation of %d", buffer.ErrBounds, offset, offset+size, own.size)
	}
	return own, nil
}

// within gives the span of a region of m, in m's block.
func (m *memory) within(r *strided.Region) span { return span{m.offset + r.Offset, r.Span()} }

// store writes a region of mapped memory, and perhaps garbage to the bytes near it.
func (m *memory) store(r *strided.Region, src []byte) error {
	s := m.within(r)
	r.Mirror(m.block.host[s.offset:], src)
	return m.d.flush(m.block, s)
}

// load reads a region of mapped memory.
func (m *memory) load(dst []byte, r *strided.Region) error {
	s := m.within(r)
	if err := m.d.invalidate(m.block, s); err != nil {
		return err
	}
	r.Mirror(dst, m.block.host[s.offset:])
	return m.d.checkLoss() // one during the copy leaves garbage
}

func (m *memory) hostEnd() *memory {
	if m.transit != nil {
		return m.transit
	}
	return m
}

// Write is the host's half of an upload.
func (m *memory) Write(r strided.Region, src []byte) error {
	if err := m.d.enter(false); err != nil {
		return err
	}
	defer m.d.leave()
	if !m.uniform {
		m.d.uploaded.Add(int64(r.Bytes()))
	}
	return m.hostEnd().store(&r, src)
}

// Read is the host's half of a download.
func (m *memory) Read(dst []byte, r strided.Region) error {
	if err := m.d.enter(true); err != nil {
		return err
	}
	defer m.d.leave()
	m.d.downloaded.Add(int64(r.Bytes()))
	return m.hostEnd().load(dst, &r)
}

func (d *Device) malloc(p purpose, bytes int) (*memory, error) {
	if err := d.enter(false); err != nil {
		return nil, err
	}
	defer d.leave()
	m, err := d.heap.malloc(p, bytes)
	if err != nil || !d.options.Poison {
		return m, err
	}
	if err := m.fillWithPoison(); err != nil {
		m.Free()
		return nil, err
	}
	return m, nil
}

func (m *memory) fillWithPoison() error {
	if m.block.host != nil {
		strided.Region{Offset: m.offset, Run: m.size}.Fill(m.block.host, []byte{poison & 0xff, poison >> 24})
		return m.d.flush(m.block, m.span)
	}
	return m.d.once(func(cb raw.CommandBuffer) {
		m.d.api.CmdFillBuffer(cb, m.block.buffer, uint64(m.offset), uint64(m.size), poison)
	})
}

// Malloc allocates uninitialized memory, aligned and padded to 256 bytes.
func (d *Device) Malloc(bytes int) (buffer.Memory, error) {
	m, err := d.malloc(forStorage, bytes)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// MallocMapped allocates memory that the host and the device both use. On a discrete
// card it is the host's, and kernels reach it across the bus.
func (d *Device) MallocMapped(bytes int) (buffer.Memory, []byte, error) {
	m, err := d.malloc(forSharing, bytes)
	if err != nil {
		return nil, nil, err
	}
	return m, m.block.host[m.offset:][:bytes:bytes], nil
}

// MallocStaged allocates storage that recorded batches upload or download.
func (d *Device) MallocStaged(bytes int) (plan.Staged, error) {
	m, err := d.mallocStaged(bytes)
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (d *Device) mallocStaged(bytes int) (*memory, error) {
	m, err := d.malloc(forStorage, bytes)
	if err != nil {
		return nil, err
	}
	if m.block.host == nil {
		if m.transit, err = d.malloc(forStaging, bytes); err != nil {
			m.Free()
			return nil, err
		}
	}
	return m, nil
}

// MallocUniform allocates mapped memory for the scalars of runs.
func (d *Device) MallocUniform(bytes int) (plan.Staged, error) {
	m, err := d.malloc(forUniform, bytes)
	if errors.Is(err, buffer.ErrOutOfMemory) { // a card's mappable memory may be small
		m, err = d.malloc(forStaging, bytes)
	}
	if err != nil {
		return nil, err
	}
	m.uniform = true
	return m, nil
}
