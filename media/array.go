package media

import (
	"slices"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// array is dense elements with dimension 0 fastest. They are little-endian, like every host that lux runs on.
type array struct {
	elem    ir.Type
	extents []int
	data    []byte // aligned for elem
}

// arrayOf copies a buffer of any layout.
func arrayOf(buf *buffer.Untyped) (array, error) {
	data, err := buffer.HostBytes(buf.Len() * buf.Type().Bytes())
	if err != nil {
		return array{}, err
	}
	return array{buf.Type(), buf.Extents(), data}, buf.CopyTo(data)
}

// withArray lends use a buffer's elements to read. They are copied only if they are not dense.
func withArray(buf *buffer.Untyped, use func(array) error) error {
	a := array{elem: buf.Type(), extents: buf.Extents()}
	if buf.Len() > 0 && slices.EqualFunc(buf.Dims(), a.dims(), func(own, dense buffer.Dim) bool { return own.Stride == dense.Stride }) {
		return buf.Borrow(func(l buffer.Loan[byte]) error {
			a.data = l.Data
			return use(a)
		})
	}
	a, err := arrayOf(buf)
	if err != nil {
		return err
	}
	return use(a)
}

// buffer shares a's memory.
func (a array) buffer() (*buffer.Untyped, error) {
	return buffer.WrapBytes(a.elem, a.data, 0, a.dims()...)
}

func (a array) dims() []buffer.Dim {
	dims, stride := make([]buffer.Dim, len(a.extents)), 1
	for i, extent := range a.extents {
		dims[i] = buffer.Dim{Extent: extent, Stride: stride}
		stride *= extent
	}
	return dims
}

// transposed is a copy of a with its dimensions in the opposite order.
func (a array) transposed() (array, error) {
	dims := a.dims()
	slices.Reverse(dims)
	view, err := buffer.WrapBytes(a.elem, a.data, 0, dims...)
	if err != nil {
		return a, err
	}
	return arrayOf(view)
}

// buffer shares p's memory.
func (p planes[T]) buffer() (*buffer.Untyped, error) {
	return array{buffer.TypeOf[T](), p.extents(), reinterpret[byte](p.pix)}.buffer()
}

// reinterpret views a slice's memory as elements of another size.
func reinterpret[To, From word | float32](from []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(from))), len(from)*sizeOf[From]()/sizeOf[To]())
}

func sizeOf[T word | float32]() int { return int(unsafe.Sizeof(T(0))) }
