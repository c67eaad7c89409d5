package buffer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
)

// Options says how to allocate a buffer. The zero value gives Go memory, made when
// the host first needs it, with dimension 0 densest and coordinates from 0.
type Options struct {
	// Order lists the dimensions from the densest in memory to the sparsest.
	Order []int
	// Mins lists the first coordinate of each dimension.
	Mins []int
	// Strides lists the stride of each dimension, or 0 for the usual one. Each must
	// leave room for the denser dimensions.
	Strides []int
	// Allocator supplies the host memory in place of Go's heap.
	Allocator Allocator
	// Device, if set, gets memory for the buffer at once.
	Device Device
	// Mapped makes one allocation on Device that the host uses too, so that
	// nothing is ever copied between them.
	Mapped bool
}

// An Allocator supplies host memory, aligned at least for the element type. Free
// is called once for each Alloc that succeeded, on any goroutine.
type Allocator interface {
	Alloc(bytes int) ([]byte, error)
	Free(memory []byte)
}

// New allocates a buffer of zeros, with dimension 0 densest. Its memory is aligned
// to 128 bytes, and rows of 256 bytes or more are padded to a multiple of 64.
func New[T Element](extents ...int) (*Buffer[T], error) { return NewWith[T](Options{}, extents...) }

// NewWith is [New] with options.
func NewWith[T Element](options Options, extents ...int) (*Buffer[T], error) {
	return typed[T](NewUntyped(TypeOf[T](), options, extents...))
}

// NewInterleaved allocates an image with coordinates x, y, c, and c densest in memory.
func NewInterleaved[T Element](width, height, channels int) (*Buffer[T], error) {
	return NewWith[T](Options{Order: interleavedOrder(3)}, width, height, channels)
}

// NewLike allocates a buffer with the coordinates and the storage order of another.
func NewLike[T Element](other Any) (*Buffer[T], error) {
	v, err := viewOf(other)
	if err != nil {
		return nil, err
	}
	return typed[T](v.newLike(TypeOf[T](), v.storageOrder()))
}

// Scalar allocates a buffer with no dimensions that holds value.
func Scalar[T Element](value T) *Buffer[T] {
	b := Must(New[T]())
	b.alloc.host = alignedBytes(b.alloc.bytes)
	valuesOf[T](b.alloc.host)[0] = value
	return b
}

// From allocates a buffer and copies values into it. The arguments are those of [Wrap].
func From[T Element](values []T, extents ...int) (*Buffer[T], error) {
	source, err := Wrap(values, extents...)
	if err != nil {
		return nil, err
	}
	return source.ToPlanar()
}

// NewUntyped is [NewWith] for a type chosen at run time.
func NewUntyped(t ir.Type, options Options, extents ...int) (*Untyped, error) {
	if !isElement(t) {
		return nil, fmt.Errorf("%w: a buffer cannot hold %v", ErrType, t)
	}
	l, err := newLayout(t.Bytes(), extents, options, true)
	if err != nil {
		return nil, err
	}
	a := newAllocation(t, l)
	if err := a.provide(options); err != nil {
		return nil, err
	}
	a.track()
	return newView(a, 0, l.dims), nil
}

// provide makes the memory that options ask for at once.
func (a *allocation) provide(options Options) error {
	a.allocator = options.Allocator
	switch {
	case options.Mapped && (options.Device == nil || options.Allocator != nil):
		return fmt.Errorf("%w: a mapped buffer needs a Device and no Allocator", ErrOwnership)
	case a.bytes == 0:
		return nil
	case options.Mapped:
		return a.makeMapped(options.Device)
	case options.Device != nil:
		_, err := a.locate(options.Device, new(Traffic))
		return err
	case options.Allocator != nil:
		return a.makeHost()
	}
	return checkHostMemory(a.bytes)
}

func (v *view) newLike(t ir.Type, order []int) (*Untyped, error) {
	mins := make([]int, len(v.dims))
	for i, d := range v.dims {
		mins[i] = d.Min
	}
	return NewUntyped(t, Options{Order: order, Mins: mins}, v.Extents()...)
}

// storageOrder lists the dimensions from the densest. Those without a stride go last.
func (v *view) storageOrder() []int {
	order := make([]int, len(v.dims))
	for i := range order {
		order[i] = i
	}
	key := func(dim int) uint { return uint(max(v.dims[dim].Stride, -v.dims[dim].Stride) - 1) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	return order
}
