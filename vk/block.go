package vk

import (
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/pages"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

const bufferUsage = raw.BufferUsageStorageBufferBit | raw.BufferUsageUniformBufferBit | raw.BufferUsageUniformTexelBufferBit |
	raw.BufferUsageTransferSrcBit | raw.BufferUsageTransferDstBit

// A block is one VkDeviceMemory with one VkBuffer over all of it. For an
// application's buffer, it has only the handle and the size.
type block struct {
	buffer  raw.Buffer
	size    int
	memory  raw.DeviceMemory
	purpose purpose
	free    freeList

	host     []byte // what the host reads and writes, or nil if it is not mapped
	coherent bool
	// Under ForceNonCoherent, host plays the cache in front of this, the real mapping.
	behindCache []byte
}

func (b *block) empty() bool { return len(b.free) == 1 && b.free[0].size == b.size }

func (d *Device) newBuffer(size int) (handle raw.Buffer, needs raw.MemoryRequirements, err error) {
	info := raw.New(raw.BufferCreateInfo{Size: uint64(size), Usage: bufferUsage})
	if err = d.check("vkCreateBuffer", d.api.CreateBuffer(d.device, info, nil, &handle)); err == nil {
		d.api.GetBufferMemoryRequirements(d.device, handle, &needs)
	}
	return handle, needs, err
}

func (d *Device) newBlock(p purpose, choice memoryChoice, size int) (*block, error) {
	handle, needs, err := d.newBuffer(size)
	if err != nil {
		return nil, err
	}
	b := &block{buffer: handle, size: size, purpose: p, free: freeList{{0, size}}}
	info := raw.New(raw.MemoryAllocateInfo{AllocationSize: needs.Size, MemoryTypeIndex: uint32(choice.index)})
	var allocated raw.DeviceMemory
	if err = d.check("vkAllocateMemory", d.api.AllocateMemory(d.device, info, nil, &allocated)); err == nil {
		b.memory = allocated
		err = d.check("vkBindBufferMemory", d.api.BindBufferMemory(d.device, handle, b.memory, 0))
	}
	if err == nil && choice.mapped {
		b.coherent = d.memory.MemoryTypes[choice.index].PropertyFlags&coherent != 0
		err = d.mapBlock(b)
	}
	if err != nil {
		d.destroyBlock(b)
		return nil, err
	}
	return b, nil
}

func (d *Device) mapBlock(b *block) (err error) {
	var address unsafe.Pointer
	if err := d.check("vkMapMemory", d.api.MapMemory(d.device, b.memory, 0, raw.WholeSize, 0, &address)); err != nil {
		return err
	}
	b.host = unsafe.Slice((*byte)(address), b.size)
	if d.class == plan.Software { // whose memory is the process's own
		pages.PreferHuge(b.host)
	}
	if d.options.ForceNonCoherent && b.purpose != forSharing {
		b.behindCache, b.coherent = b.host, false
		b.host, err = buffer.HostBytes(b.size)
	}
	return err
}

func (d *Device) destroyBlock(b *block) {
	d.api.DestroyBuffer(d.device, b.buffer, nil)
	d.api.FreeMemory(d.device, b.memory, nil)
}

// flush makes the host's writes to part of a block available to the device.
func (d *Device) flush(b *block, s span) error {
	if b.coherent || s.size == 0 {
		return nil
	}
	s = s.atoms()
	if b.behindCache != nil {
		copy(b.behindCache[s.offset:s.end()], b.host[s.offset:])
	}
	return d.check("vkFlushMappedMemoryRanges", d.api.FlushMappedMemoryRanges(d.device, 1, b.mappedRange(s)))
}

// invalidate makes the device's writes to part of a block visible to the host.
func (d *Device) invalidate(b *block, s span) error {
	if b.coherent || s.size == 0 {
		return nil
	}
	s = s.atoms()
	err := d.check("vkInvalidateMappedMemoryRanges", d.api.InvalidateMappedMemoryRanges(d.device, 1, b.mappedRange(s)))
	if b.behindCache != nil {
		copy(b.host[s.offset:s.end()], b.behindCache[s.offset:])
	}
	return err
}

// atoms widens s to whole non-coherent atoms, of the largest size that a device may have.
func (s span) atoms() span {
	start := s.offset &^ (buffer.DeviceAlign - 1)
	return span{start, alignUp(s.end()) - start}
}

func (b *block) mappedRange(s span) *raw.MappedMemoryRange {
	return raw.New(raw.MappedMemoryRange{Memory: b.memory, Offset: uint64(s.offset), Size: uint64(s.size)})
}
