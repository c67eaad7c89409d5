package buffer

import (
	"fmt"
	"math/bits"

	"github.com/lux/lux/ir"
)

const (
	// maxSize bounds sizes and coordinates, far enough below the limit of int that
	// sums of a few of them cannot overflow.
	maxSize = 1 << 56

	// Rows of paddedRow bytes or more are padded to a multiple of rowAlign, so that
	// kernels can use wide accesses on every row.
	paddedRow = 256
	rowAlign  = 64
	// A densest dimension up to this long counts as the channels of a pixel, not as a row.
	pixelChannels = 4
)

// product multiplies sizes, and reports whether the result is at most maxSize.
func product(a, b int) (int, bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int(low), high == 0 && low <= maxSize
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// checkDims refuses dimensions whose coordinates, count or span could overflow.
func checkDims(dims []Dim, size int) error {
	if len(dims) > MaxRank {
		return fmt.Errorf("%w: %d dimensions, and the most is %d", ErrRank, len(dims), MaxRank)
	}
	bytes := size
	for i, d := range dims {
		if d.Extent < 0 {
			return fmt.Errorf("%w: dimension %d has the negative extent %d", ErrShape, i, d.Extent)
		}
		var countFits bool
		bytes, countFits = product(bytes, max(d.Extent, 1))
		_, spanFits := product(max(d.Stride, -d.Stride), max(d.Extent-1, 1)*size)
		if !countFits || !spanFits || d.Min < -maxSize || d.Min > maxSize {
			return fmt.Errorf("%w: dimension %d (min %d, extent %d, stride %d) overflows",
				ErrShape, i, d.Min, d.Extent, d.Stride)
		}
	}
	return nil
}

// checkPermutation refuses an order that does not list each of rank dimensions once.
func checkPermutation(order []int, rank int) error {
	seen := 0
	for _, dim := range order {
		if dim >= 0 && dim < rank {
			seen |= 1 << dim
		}
	}
	if len(order) != rank || seen != 1<<rank-1 {
		return fmt.Errorf("%w: the order %v does not list each of %d dimensions once",
			ErrRank, append([]int{}, order...), rank)
	}
	return nil
}

// A layout places an array's elements one after another in a storage order.
type layout struct {
	dims  []Dim
	order []int // densest first
	bytes int
	// rowRank of the densest dimensions make up a padded row. It is 0 without padding.
	rowRank int
}

// newLayout follows the order, the minimums and the strides of options.
func newLayout(size int, extents []int, options Options, pad bool) (layout, error) {
	mins, order, strides := options.Mins, options.Order, options.Strides
	if strides != nil && len(strides) != len(extents) {
		return layout{}, fmt.Errorf("%w: %d strides for %d extents", ErrRank, len(strides), len(extents))
	}
	if mins != nil && len(mins) != len(extents) {
		return layout{}, fmt.Errorf("%w: %d minimums for %d extents", ErrRank, len(mins), len(extents))
	}
	l := layout{dims: make([]Dim, len(extents)), order: make([]int, len(extents))}
	for i, extent := range extents {
		l.dims[i].Extent, l.order[i] = extent, i
		if mins != nil {
			l.dims[i].Min = mins[i]
		}
		if strides != nil {
			l.dims[i].Stride = strides[i]
		}
	}
	if err := checkDims(l.dims, size); err != nil {
		return layout{}, err
	}
	if order != nil {
		if err := checkPermutation(order, len(extents)); err != nil {
			return layout{}, err
		}
		copy(l.order, order)
	}
	err := l.setStrides(size, pad)
	return l, err
}

// setStrides fills in those that are 0.
func (l *layout) setStrides(size int, pad bool) error {
	rowRank := 1
	if len(l.dims) > 2 && l.dims[l.order[0]].Extent <= pixelChannels {
		rowRank = 2
	}
	l.bytes = size
	for i, dim := range l.order {
		d := &l.dims[dim]
		if d.Stride == 0 {
			if pad && i == rowRank && l.bytes >= paddedRow && l.bytes%rowAlign != 0 {
				l.bytes, l.rowRank = roundUp(l.bytes, rowAlign), rowRank
			}
			d.Stride = l.bytes / size
		}
		if d.Stride < 0 || d.Stride*size < l.bytes && d.Extent > 1 {
			return fmt.Errorf("%w: dimension %d has the stride %d, but the denser ones take %d elements", ErrShape, dim, d.Stride, l.bytes/size)
		}
		var fits bool
		if l.bytes, fits = product(max(d.Stride*size, l.bytes), d.Extent); !fits {
			return fmt.Errorf("%w: dimension %d (extent %d, stride %d) overflows", ErrShape, dim, d.Extent, d.Stride)
		}
	}
	return nil
}

// interleavedOrder makes dimension 2 the densest of rank dimensions.
func interleavedOrder(rank int) []int {
	order := []int{2, 0, 1}
	for dim := 3; dim < rank; dim++ {
		order = append(order, dim)
	}
	return order
}

// Layout gives the dimensions that [NewUntyped] would give a buffer.
func Layout(t ir.Type, options Options, extents ...int) ([]Dim, error) {
	l, err := newLayout(max(t.Bytes(), 1), extents, options, true)
	return l.dims, err
}

// Reach counts the elements from an array's first to its lowest in memory, and to just
// past its highest. Both are 0 if it is empty.
func Reach(dims []Dim) (low, high int) {
	for _, d := range dims {
		if d.Extent == 0 {
			return 0, 0
		}
		reach := (d.Extent - 1) * d.Stride
		low, high = low+min(reach, 0), high+max(reach, 0)
	}
	return low, high + 1
}

// Alignment is the largest power of two that the host address of the first element is
// sure to be a multiple of. For memory that lux allocates, that is at most 128.
func (v *view) Alignment() int {
	a := v.alloc
	if a == nil || v.empty() {
		return hostAlign
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	address := v.first | hostAlign
	switch {
	case a.native != nil:
		address = (v.first - v.low) | hostAlign // its copy on the host starts at its lowest byte
	case a.ownership != Allocated || a.allocator != nil:
		address = addressOf(a.host) + v.first
	}
	return max(address&-address, v.typ.Bytes())
}
