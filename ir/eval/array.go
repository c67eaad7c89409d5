package eval

import (
	"unsafe"

	"github.com/lux/lux/ir"
)

// A Dim is one dimension of an Array; the stride counts elements.
type Dim struct{ Min, Extent, Stride int }

// An Array is a view of memory. Data points at the element whose coordinates
// are the minima.
type Array struct {
	Type ir.Type
	Dims []Dim
	Data unsafe.Pointer
}

// size is the number of elements.
func (a *Array) size() int {
	size := 1
	for _, d := range a.Dims {
		size *= max(d.Extent, 0)
	}
	return size
}

// newArray allocates a dense array with the given minima and extents.
func newArray(t ir.Type, dims []Dim) Array {
	a, size := Array{Type: t}, 1
	for _, d := range dims {
		a.Dims = append(a.Dims, Dim{d.Min, d.Extent, size})
		size *= max(d.Extent, 0)
	}
	a.Data = unsafe.Pointer(&make([]uint64, size*t.Bytes()/8+1)[0])
	return a
}

// TableArray holds the values of a constant table.
func TableArray(f *ir.Func) Array {
	a := newArray(f.Type, []Dim{{Extent: len(f.Table)}})
	for i, bits := range f.Table {
		a.set(i, bits)
	}
	return a
}

func (a *Array) get(offset int) uint64 {
	p := unsafe.Add(a.Data, offset*a.Type.Bytes())
	switch a.Type.Bits {
	case 8:
		return a.Type.Wrap(uint64(*(*uint8)(p)))
	case 16:
		return a.Type.Wrap(uint64(*(*uint16)(p)))
	case 32:
		return a.Type.Wrap(uint64(*(*uint32)(p)))
	}
	return *(*uint64)(p)
}

func (a *Array) set(offset int, bits uint64) {
	p := unsafe.Add(a.Data, offset*a.Type.Bytes())
	switch a.Type.Bits {
	case 8:
		*(*uint8)(p) = uint8(bits)
	case 16:
		*(*uint16)(p) = uint16(bits)
	case 32:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
}

// eachPoint calls visit with every point of dims, the first dimension fastest,
// until it returns false.
func eachPoint(dims []Dim, visit func(at []int) bool) {
	at := make([]int, len(dims))
	for d, dim := range dims {
		if at[d] = dim.Min; dim.Extent <= 0 {
			return
		}
	}
	for visit(at) {
		d := 0
		for ; d < len(dims) && at[d] == dims[d].Min+dims[d].Extent-1; d++ {
			at[d] = dims[d].Min
		}
		if d == len(dims) {
			return
		}
		at[d]++
	}
}

func (a *Array) offset(at []int) int {
	offset := 0
	for d, dim := range a.Dims {
		offset += (at[d] - dim.Min) * dim.Stride
	}
	return offset
}
