// Package halide converts buffers to and from Halide's halide_buffer_t, without a copy and without cgo.
// That is what a C library of lux's or of Halide's takes. With cgo, convert the pointers through unsafe.Pointer.
package halide

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// A Buffer is laid out as halide_buffer_t.
type Buffer struct {
	Device          uint64
	DeviceInterface *DeviceInterface
	// Host points at the element whose coordinates are the minima.
	Host       unsafe.Pointer
	Flags      uint64
	Type       Type
	Dimensions int32
	Dim        *Dimension
	_          uintptr
}

// The bits of a Buffer's Flags say which of its copies is the newer.
const (
	HostDirty = 1 << iota
	DeviceDirty
)

// A Dimension is laid out as halide_dimension_t.
type Dimension struct {
	Min, Extent, Stride int32
	Flags               uint32
}

// A Type is laid out as halide_type_t.
type Type struct {
	Code, Bits uint8
	Lanes      uint16
}

// A DeviceInterface is the start of a halide_device_interface_t, whose fields are C functions.
type DeviceInterface struct{ Malloc, Free, Sync, Release, CopyToHost uintptr }

// TypeOf gives Halide's form of an element type.
func TypeOf(t ir.Type) Type {
	if t.IsBool() {
		return Type{1, 1, 1}
	}
	return Type{map[ir.Kind]uint8{ir.KindInt: 0, ir.KindUint: 1, ir.KindFloat: 2, ir.KindBFloat: 4}[t.Kind], t.Bits, 1}
}

// Wrap makes a buffer that shares h's host memory, after fetching what is newer on h's device. It marks
// h as newer on the host. Until the result is closed, the memory must stay, and h's device must not use it.
func Wrap[T buffer.Element](h *Buffer) (*buffer.Buffer[T], error) {
	switch t := buffer.TypeOf[T](); {
	case h == nil || h.Host == nil:
		return nil, fmt.Errorf("%w: the halide_buffer_t is nil, or has no host memory", buffer.ErrShape)
	case h.Type != TypeOf(t):
		return nil, fmt.Errorf("%w: the halide_buffer_t has %+v, but %v is %+v", buffer.ErrType, h.Type, t, TypeOf(t))
	case h.Dimensions < 0 || h.Dimensions > buffer.MaxRank || h.Dimensions > 0 && h.Dim == nil:
		return nil, fmt.Errorf("%w: the halide_buffer_t has %d dimensions at %p", buffer.ErrRank, h.Dimensions, h.Dim)
	}
	var dims []buffer.Dim
	for _, d := range unsafe.Slice(h.Dim, h.Dimensions) {
		dims = append(dims, buffer.Dim{Min: int(d.Min), Extent: int(d.Extent), Stride: int(d.Stride)})
	}
	low, high := buffer.Reach(dims)
	b, err := buffer.WrapUnmanaged((*T)(unsafe.Add(h.Host, low*buffer.TypeOf[T]().Bytes())), high-low, -low, dims...)
	if err != nil {
		return nil, err
	}
	if err := h.fetch(); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	h.Flags |= HostDirty
	return b, nil
}

// fetch makes the host's copy current.
func (h *Buffer) fetch() error {
	switch {
	case h.Flags&DeviceDirty == 0:
		return nil
	case h.Flags&HostDirty != 0:
		return errors.New("the halide_buffer_t is marked as newer both on the host and on a device")
	case h.DeviceInterface == nil:
		return errors.New("the halide_buffer_t is newer on a device, but has no device_interface")
	}
	if err := h.call("copy_to_host", h.DeviceInterface.CopyToHost); err != nil {
		return err
	}
	h.Flags &^= DeviceDirty
	return nil
}

// call calls a function of the device's interface, with no user context.
func (h *Buffer) call(name string, function uintptr) error {
	result, _, _ := purego.SyscallN(function, 0, uintptr(unsafe.Pointer(h)))
	if code := int32(result); code != 0 {
		return fmt.Errorf("the halide_buffer_t's %s failed with error %d", name, code)
	}
	return nil
}

// Borrow lends a buffer's current values to read, as [buffer.Buffer.Borrow] does. The Buffer and all that it
// points to are pinned until read returns, and must not be kept. Nest calls to lend several buffers.
func Borrow(b *buffer.Untyped, read func(*Buffer) error) error {
	return b.Borrow(func(l buffer.Loan[byte]) error { return lend(b, l, read) })
}

// BorrowWrite is [Borrow] for a callback that may change the values, on the host or on a device of Halide's.
func BorrowWrite(b *buffer.Untyped, write func(*Buffer) error) error {
	return b.BorrowWrite(func(l buffer.Loan[byte]) error {
		return lend(b, l, func(h *Buffer) error {
			err := write(h)
			return errors.Join(err, h.fetch())
		})
	})
}

func lend(b *buffer.Untyped, l buffer.Loan[byte], callback func(*Buffer) error) error {
	dims := make([]Dimension, b.Rank()+1) // one more, so that there is something to point at
	for i, d := range b.Dims() {
		if d.Min < math.MinInt32 || max(d.Max(), d.Extent, d.Stride, -d.Stride) > math.MaxInt32 {
			return fmt.Errorf("%w: dimension %d of %v does not fit the 32 bits of a halide_dimension_t", buffer.ErrShape, i, b)
		}
		dims[i] = Dimension{Min: int32(d.Min), Extent: int32(d.Extent), Stride: int32(d.Stride)}
	}
	// A null host would make a call a bounds query.
	h := &Buffer{Host: unsafe.Pointer(new([2]uint64)), Flags: HostDirty, Type: TypeOf(b.Type()), Dimensions: int32(b.Rank()), Dim: &dims[0]}
	if len(l.Data) > 0 {
		h.Host = unsafe.Pointer(&l.Data[l.First])
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(h)
	pins.Pin(h.Dim)
	pins.Pin(h.Host)
	err := callback(h)
	if h.Device != 0 && h.DeviceInterface != nil {
		err = errors.Join(err, h.call("device_free", h.DeviceInterface.Free))
	}
	return err
}
