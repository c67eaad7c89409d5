package vk

import (
	"fmt"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// A Shuttle is memory that the host and kernels take turns with, such as a video frame's. The host
// never copies it: where memory is unified nothing moves, and elsewhere the device fetches it.
//
// Its owner keeps the turns, with Upload after the host's writes and Download before its reads.
type Shuttle struct {
	// Host is the host's end. It starts as zeros, and is valid until Free or the device's Close.
	Host []byte

	memory *memory
	lent   *memory // the device's end, for wraps, which do not free it
	// up and down are nil where memory is unified.
	up, down plan.Recording
}

// NewShuttle allocates one.
func (d *Device) NewShuttle(bytes int) (_ *Shuttle, err error) {
	m, err := d.mallocStaged(bytes)
	if err != nil {
		return nil, err
	}
	end := m.hostEnd()
	s := &Shuttle{Host: end.block.host[end.offset:][:bytes:bytes], memory: m}
	s.lent = &memory{d: d, block: m.block, span: m.span, borrowed: true}
	if whole := []plan.Transfer{{Memory: m, Region: strided.Region{Run: bytes}}}; m.transit != nil {
		if s.up, err = d.Record(plan.Batch{Uploads: whole}); err == nil {
			s.down, err = d.Record(plan.Batch{Downloads: whole})
		}
	}
	if clear(s.Host); err == nil {
		err = s.Upload()
	}
	if err != nil {
		s.Free()
		return nil, err
	}
	return s, nil
}

// Moves reports whether Upload and Download take a transfer.
func (s *Shuttle) Moves() bool { return s.up != nil }

// Wrap makes a buffer of the device's end, as [buffer.WrapBytes] would of Host. Close it before Free.
func (s *Shuttle) Wrap(t ir.Type, first int, dims ...buffer.Dim) (*buffer.Untyped, error) {
	if _, err := buffer.WrapBytes(t, s.Host, first, dims...); err != nil {
		return nil, fmt.Errorf("wrapping a shuttle: %w", err)
	}
	// Shuttles share a VkBuffer but no atom of it. With its handle, neighbours would wait for each other.
	return buffer.WrapNative(t, buffer.Native{Device: s.lent.d, Memory: s.lent, Bytes: s.lent.size}, first, dims...)
}

// Upload lets kernels see what the host wrote.
func (s *Shuttle) Upload() error {
	if err := s.sync(s.memory.d.flush); err != nil || !s.Moves() {
		return err
	}
	s.memory.d.uploaded.Add(int64(len(s.Host)))
	return s.up.Run()
}

// Download lets the host see what finished runs wrote.
func (s *Shuttle) Download() error {
	if s.Moves() {
		s.memory.d.downloaded.Add(int64(len(s.Host)))
		if err := s.down.Run(); err != nil {
			return err
		}
	}
	return s.sync(s.memory.d.invalidate)
}

func (s *Shuttle) sync(caches func(*block, span) error) error {
	d, end := s.memory.d, s.memory.hostEnd()
	if err := d.enter(false); err != nil {
		return err
	}
	defer d.leave()
	return caches(end.block, end.span)
}

// Free gives the memory back.
func (s *Shuttle) Free() {
	for _, r := range []plan.Recording{s.up, s.down} {
		if r != nil {
			r.Free()
		}
	}
	s.memory.Free()
}
