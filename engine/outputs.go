package engine

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// NewOutputs allocates a buffer for each output, of the size that was declared, given the
// inputs and parameters of a run. It has whatever minimums, extents, strides and alignment are required of it.
func (p *Pipeline) NewOutputs(args ...Arg) (list []*buffer.Untyped, err error) {
	if err := p.Usable(); err != nil {
		return nil, err
	}
	s, k := p.takes, p.blankSketch()
	if err := p.fill(k.Call, args, s.Inputs); err != nil {
		return nil, err
	}
	// An output that is passed lends only its region.
	for i := s.Inputs; i < s.Inputs+s.Outputs; i++ {
		for _, dim := range k.Shapes[i].Dims {
			k.regions[i] = append(k.regions[i], buffer.Range{Min: dim.Min, Extent: dim.Extent})
		}
	}
	if err := k.sizeOutputs("it has no size; declare one with Sized or SizedLike"); err != nil {
		return nil, err
	}
	for i := s.Inputs; i < s.Inputs+s.Outputs; i++ {
		b, err := k.allocate(i)
		if err != nil {
			return nil, &ArgError{s.Buffers[i].Name, errors.Join(err, closeAll(list))}
		}
		list = append(list, b)
	}
	return list, nil
}

// NewBuffer allocates for the input or output that a region stands in for, with the strides and alignment that are required of it.
func (p *Pipeline) NewBuffer(region Arg) (*buffer.Untyped, error) {
	k, err := p.Sketch([]Arg{region})
	if err != nil {
		return nil, err
	}
	if !region.isRegion() {
		return nil, errors.New("NewBuffer takes a size; make one with Buffer().Sized or Buffer().Region")
	}
	return k.allocate(slices.Index(p.takes.Buffers, region.f))
}

func (k *Sketch) allocate(i int) (*buffer.Untyped, error) {
	options, err := k.arrange(i)
	if err != nil {
		return nil, err
	}
	if alignment := k.p.takes.Specs[i].Alignment; alignment > usualAlignment {
		options.Allocator = alignedHeap(alignment)
	}
	_, extents := unzip(k.regions[i])
	b, err := buffer.NewUntyped(k.p.takes.Buffers[i].Type, options, extents...)
	for d, stride := range k.requiredStrides(i) {
		if err == nil && stride < 0 {
			forwards := b
			b, err = forwards.Flip(d)
			err = errors.Join(err, forwards.Close())
		}
	}
	return b, err
}

// usualAlignment is that of the memory that package buffer allocates.
const usualAlignment = 128

// An alignedHeap allocates Go memory at a multiple of itself.
type alignedHeap int

func (align alignedHeap) Alloc(bytes int) ([]byte, error) {
	memory, err := buffer.HostBytes(bytes + int(align))
	if err != nil {
		return nil, err
	}
	return memory[-uintptr(unsafe.Pointer(&memory[0]))&uintptr(align-1):], nil
}

func (alignedHeap) Free([]byte) {}

// StandIn makes a buffer with the given dimensions: if it can, one that lux owns, as only that stays on a device.
func StandIn(t ir.Type, dims []buffer.Dim, alignment int) (*buffer.Untyped, error) {
	alignment = max(alignment, usualAlignment)
	options, extents := buffer.Options{Order: plan.StorageOrder(dims)}, []int{}
	for _, d := range dims {
		options.Mins, options.Strides, extents = append(options.Mins, d.Min), append(options.Strides, d.Stride), append(extents, d.Extent)
	}
	if alignment > usualAlignment {
		options.Allocator = alignedHeap(alignment)
	}
	if b, err := buffer.NewUntyped(t, options, extents...); err == nil {
		if slices.Equal(b.Dims(), dims) {
			return b, nil
		}
		b.Close()
	}
	low, high := buffer.Reach(dims)
	first := (-low*t.Bytes() + alignment - 1) / alignment * alignment / t.Bytes()
	memory, err := alignedHeap(alignment).Alloc((first + high) * t.Bytes())
	if err != nil {
		return nil, err
	}
	return buffer.WrapBytes(t, memory, first, dims...)
}
