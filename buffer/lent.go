package buffer

import (
	"unsafe"

	"github.com/lux/lux/ir"
)

// WrapLent makes a buffer of memory that a running pipeline lends to Go code. The
// run's lease covers it, so its users wait for no other buffer's. Detach ends the loan.
// Only executors need it.
func WrapLent(a ir.Array, readOnly bool) (*Untyped, error) {
	dims := make([]Dim, len(a.Dims))
	for d, dim := range a.Dims {
		dims[d] = Dim(dim)
	}
	low, high := Reach(dims)
	size := a.Type.Bytes()
	u, err := WrapBytes(a.Type, unsafe.Slice((*byte)(unsafe.Add(a.Data, low*size)), (high-low)*size), -low, dims...)
	if err != nil {
		return nil, err
	}
	u.alloc.ownership, u.alloc.leased, u.readOnly = Unmanaged, true, readOnly
	return u, nil
}
