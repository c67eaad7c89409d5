package vk

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk/internal/raw"
)

const (
	// Allocations of up to half a block share one. A larger one has a block to itself.
	blockBytes        = 32 << 20
	uniformBlockBytes = 1 << 20
	// Empty blocks are kept up to this total, since asking the driver is slow.
	maxSpareBytes = 256 << 20
)

// A heap hands out pieces of large blocks of device memory.
type heap struct {
	d       *Device
	choices [purposes]memoryChoice

	mu          sync.Mutex
	blocks      []*block // empty ones in the order in which they became so
	inUse       [purposes]int
	allocations int64
}

func (h *heap) start(d *Device) error {
	// All buffers with the same usage allow the same memory types.
	probe, needs, err := d.newBuffer(buffer.DeviceAlign)
	if err != nil {
		return err
	}
	d.api.DestroyBuffer(d.device, probe, nil)
	h.d = d
	h.choices = memoryTypes{&d.memory, needs.MemoryTypeBits}.choose(d.class, d.options.ForceStaging)
	if slices.ContainsFunc(h.choices[:], func(c memoryChoice) bool { return c.index < 0 }) {
		return fmt.Errorf("%s has no memory that the host can map", d.info.Name)
	}
	return nil
}

// malloc gives memory whose offset and size are multiples of buffer.DeviceAlign.
// No two allocations therefore share a non-coherent atom.
func (h *heap) malloc(p purpose, bytes int) (*memory, error) {
	if bytes < 0 || uint64(bytes) > h.largest(p) {
		return nil, fmt.Errorf("%w: %s cannot allocate %d bytes at once; the most is %d",
			buffer.ErrOutOfMemory, h.d.info.Name, bytes, h.largest(p))
	}
	size := alignUp(max(bytes, 1))
	h.mu.Lock()
	defer h.mu.Unlock()
	used := h.inUse[forStorage] + h.inUse[forSharing]
	if limit := h.d.options.MemoryLimit; limit > 0 && (p == forStorage || p == forSharing) && used+size > limit {
		return nil, fmt.Errorf("%w: %d bytes are needed on the device, and %d of its limit of %d are in use",
			buffer.ErrOutOfMemory, size, used, limit)
	}
	b, offset := h.carve(p, size)
	if b == nil {
		var err error
		if b, err = h.grow(p, size); err != nil {
			return nil, fmt.Errorf("allocating %d bytes on %s: %w", size, h.d.info.Name, err)
		}
		offset, _ = b.free.take(size)
	}
	h.inUse[p] += size
	h.allocations++
	return &memory{d: h.d, block: b, span: span{offset, size}}, nil
}

func (h *heap) largest(p purpose) uint64 {
	heapSize := h.d.memory.MemoryHeaps[h.d.memory.MemoryTypes[h.choices[p].index].HeapIndex].Size
	return min(heapSize, h.d.maxMalloc) &^ (buffer.DeviceAlign - 1)
}

func alignUp(n int) int { return (n + buffer.DeviceAlign - 1) &^ (buffer.DeviceAlign - 1) }

func (h *heap) carve(p purpose, size int) (*block, int) {
	for _, b := range h.blocks {
		// A small allocation must not pin a block that was made for a large one.
		if b.purpose != p || b.size > max(blockBytes, size+size/2) {
			continue
		}
		if offset, ok := b.free.take(size); ok {
			return b, offset
		}
	}
	return nil, 0
}

// grow adds a block. Short of memory, it frees the spare ones and asks for no more than size.
func (h *heap) grow(p purpose, size int) (*block, error) {
	roomy := blockBytes
	if p == forUniform {
		roomy = uniformBlockBytes
	}
	if size > roomy/2 || uint64(roomy) > h.largest(p) {
		roomy = size
	}
	b, err := h.newBlock(p, roomy)
	if errors.Is(err, buffer.ErrOutOfMemory) {
		h.trim(0)
		b, err = h.newBlock(p, size)
	}
	if err == nil {
		h.blocks = append(h.blocks, b)
	}
	return b, err
}

func (h *heap) newBlock(p purpose, size int) (*block, error) {
	if uint32(len(h.blocks)) >= h.d.limits.MaxMemoryAllocationCount {
		return nil, check("vkAllocateMemory", raw.ErrorTooManyObjects)
	}
	return h.d.newBlock(p, h.choices[p], size)
}

// free does nothing the second time, or once the device is closed.
func (h *heap) free(m *memory) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i := slices.Index(h.blocks, m.block)
	if m.freed || i < 0 {
		return
	}
	m.freed = true
	h.inUse[m.block.purpose] -= m.size
	if m.block.free.give(m.span); m.block.empty() {
		h.blocks = append(slices.Delete(h.blocks, i, i+1), m.block)
		h.trim(maxSpareBytes)
	}
}

// trim frees empty blocks, the longest unused first, down to a total size.
func (h *heap) trim(keep int) {
	for i, b := range slices.Backward(h.blocks) {
		switch {
		case !b.empty() || h.d.stranded.Load():
		case b.size <= keep:
			keep -= b.size
		default:
			h.d.destroyBlock(b)
			h.blocks = slices.Delete(h.blocks, i, i+1)
		}
	}
}

func (h *heap) stats() Stats {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := Stats{Allocations: h.allocations}
	for _, bytes := range h.inUse {
		s.BytesInUse += int64(bytes)
	}
	for _, b := range h.blocks {
		s.BytesHeld += int64(b.size)
	}
	return s
}

func (h *heap) destroy() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, b := range h.blocks {
		h.d.destroyBlock(b)
	}
	h.blocks, h.inUse = nil, [purposes]int{}
}
