package lux

import (
	"errors"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
)

// declaredRegion is the region that Sized or SizedLike gave f, or else its required extents. It may lack dimensions.
func declaredRegion(f *ir.Func) (box ir.Box) {
	own := ir.Contains(func(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Owner == f })
	for d, dim := range f.Dims {
		switch extent := required(f.Spec, dim.Extent); {
		case d < len(f.Sizes):
			box = append(box, ir.Sized(bounds.Coordinate(f.Starts[d]), bounds.Coordinate(f.Sizes[d])))
		case extent != nil && !own(extent):
			box = append(box, ir.Sized(ir.Coord(0), extent))
		default:
			return box
		}
	}
	return box
}

// NewOutputs allocates a buffer for each output, of the size that [Func.Sized] declared, given the
// inputs and parameters of a run. It has whatever minimums, extents, strides and alignment are required of it.
func (p *Pipeline) NewOutputs(args ...Arg) (list []*buffer.Untyped, err error) {
	if err := p.usable(); err != nil {
		return nil, err
	}
	s, k := &p.takes, p.blankSketch()
	if err := s.fill(k.call, args, s.inputs); err != nil {
		return nil, err
	}
	// An output that is passed lends only its region.
	for i := s.inputs; i < s.inputs+s.outputs; i++ {
		for _, dim := range k.shapes[i].Dims {
			k.regions[i] = append(k.regions[i], buffer.Range{Min: dim.Min, Extent: dim.Extent})
		}
	}
	if err := k.sizeOutputs("it has no size; declare one with Sized or SizedLike"); err != nil {
		return nil, err
	}
	for i := s.inputs; i < s.inputs+s.outputs; i++ {
		b, err := k.allocate(i)
		if err != nil {
			for _, made := range list {
				err = errors.Join(err, made.Close())
			}
			return nil, &ArgError{s.buffers[i].Name, err}
		}
		list = append(list, b)
	}
	return list, nil
}

func (k *sketch) allocate(i int) (*buffer.Untyped, error) {
	options, err := k.arrange(i)
	if err != nil {
		return nil, err
	}
	if alignment := k.p.takes.specs[i].Alignment; alignment > usualAlignment {
		options.Allocator = alignedHeap(alignment)
	}
	_, extents := unzip(k.regions[i])
	b, err := buffer.NewUntyped(k.p.takes.buffers[i].Type, options, extents...)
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
