package buffer

import (
	"slices"
	"unsafe"

	"github.com/lux/lux/ir"
)

// WrapLent makes a buffer of memory that a running pipeline lends to Go code. The
// run's lease covers it, so its users wait for no other buffer's. Detach ends the loan.
// Only executors need it.
func WrapLent(a ir.Array, readOnly bool) (*Untyped, error) {
	dims, low, high := make([]Dim, len(a.Dims)), 0, 1
	for d, dim := range a.Dims {
		reach := max(dim.Extent-1, 0) * dim.Stride
		dims[d], low, high = Dim(dim), low+min(reach, 0), high+max(reach, 0)
	}
	var memory []byte
	if size := a.Type.Bytes(); !isEmpty(dims) {
		memory = unsafe.Slice((*byte)(unsafe.Add(a.Data, low*size)), (high-low)*size)
	} else {
		low = 0
	}
	u, err := WrapBytes(a.Type, memory, -low, dims...)
	if err != nil {
		return nil, err
	}
	u.alloc.ownership, u.alloc.leased, u.readOnly = Unmanaged, true, readOnly
	return u, nil
}

func isEmpty(dims []Dim) bool {
	return slices.ContainsFunc(dims, func(d Dim) bool { return d.Extent == 0 })
}
