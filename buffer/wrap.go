package buffer

import (
	"fmt"
	"unsafe"

	"github.com/lux/lux/ir"
)

// Wrap makes a buffer that shares values, taken as dense with dimension 0 fastest.
// Without extents, it has one dimension of len(values).
func Wrap[T Element](values []T, extents ...int) (*Buffer[T], error) {
	if len(extents) == 0 {
		extents = []int{len(values)}
	}
	return WrapOrdered(values, nil, extents...)
}

// WrapInterleaved shares an image with coordinates x, y, c, and c densest in memory.
func WrapInterleaved[T Element](values []T, width, height, channels int) (*Buffer[T], error) {
	return WrapOrdered(values, interleavedOrder(3), width, height, channels)
}

// WrapOrdered shares dense values. Order lists the dimensions from the densest.
func WrapOrdered[T Element](values []T, order []int, extents ...int) (*Buffer[T], error) {
	l, err := newLayout(sizeOf[T](), extents, Options{Order: order}, false)
	if err != nil {
		return nil, err
	}
	return WrapStrided(values, 0, l.dims...)
}

// WrapStrided shares values with any shape. The element at the minimum of every
// dimension is values[first].
func WrapStrided[T Element](values []T, first int, dims ...Dim) (*Buffer[T], error) {
	return typed[T](WrapBytes(TypeOf[T](), bytesOf(values), first, dims...))
}

// WrapBytes is [WrapStrided] for a type chosen at run time. First and the strides
// count elements, and memory must be aligned for t.
func WrapBytes(t ir.Type, memory []byte, first int, dims ...Dim) (*Untyped, error) {
	u, err := wrap(t, len(memory), first, dims)
	if err != nil {
		return nil, err
	}
	if err := checkAligned(memory, t); err != nil {
		return nil, err
	}
	u.alloc.host = memory
	u.alloc.shared.Store(true)
	u.alloc.hostOnly.Store(true)
	return u, nil
}

// WrapUnmanaged is [WrapStrided] for count elements that Go does not manage, such
// as a C library's. Close on the result is Detach, after which they may be freed.
func WrapUnmanaged[T Element](memory *T, count, first int, dims ...Dim) (*Buffer[T], error) {
	if _, fits := product(count, sizeOf[T]()); !fits || memory == nil {
		return nil, fmt.Errorf("%w: %d elements at %p", ErrShape, count, memory)
	}
	b, err := WrapStrided(unsafe.Slice(memory, count), first, dims...)
	if err != nil {
		return nil, err
	}
	b.alloc.ownership = Unmanaged
	return b, nil
}

// A Native is device memory that belongs to the application.
type Native struct {
	Device Device
	Memory Memory
	// Handle identifies the memory on its device, so that two wraps are known to overlap.
	// Without one, only wraps of the same Memory can.
	Handle uint64
	Bytes  int
}

// WrapNative makes a buffer on an application's device memory, which is taken as
// changed before every use. First and the strides count elements. Device
// implementations call it; applications call theirs, such as vk.Wrap.
func WrapNative(t ir.Type, native Native, first int, dims ...Dim) (*Untyped, error) {
	if native.Device == nil || native.Memory == nil {
		return nil, fmt.Errorf("%w: no device memory to wrap", ErrOwnership)
	}
	u, err := wrap(t, native.Bytes, first, dims)
	if err != nil {
		return nil, err
	}
	u.alloc.native = &native
	u.alloc.nativeHold = u.alloc.hold(native.Device, 0, native.Memory.Free)
	return u, nil
}

// wrap makes a view on someone else's memory of the given size.
func wrap(t ir.Type, bytes, first int, dims []Dim) (*Untyped, error) {
	if !isElement(t) {
		return nil, fmt.Errorf("%w: a buffer cannot hold %v", ErrType, t)
	}
	size := t.Bytes()
	if err := checkDims(dims, size); err != nil {
		return nil, err
	}
	if first < 0 || first > bytes/size {
		return nil, fmt.Errorf("%w: the first element is number %d, of %d", ErrShape, first, bytes/size)
	}
	u := newView(&allocation{typ: t, bytes: bytes, ownership: Wrapped, refs: 1}, first*size, dims)
	if u.low < 0 || u.high > bytes {
		return nil, fmt.Errorf("%w: %v needs elements %d to %d of the memory, which has %d",
			ErrShape, u, u.low/size, u.high/size-1, bytes/size)
	}
	u.alloc.aliased = u.aliased()
	return u, nil
}

func checkAligned(memory []byte, t ir.Type) error {
	if len(memory) > 0 && addressOf(memory)%t.Bytes() != 0 {
		return fmt.Errorf("%w: the memory is not aligned for %v", ErrShape, t)
	}
	return nil
}
