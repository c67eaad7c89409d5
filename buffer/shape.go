package buffer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/buffer/strided"
	"github.com/lux/lux/ir"
)

// MaxRank is the most dimensions that a buffer has.
const MaxRank = strided.MaxRank

// A Dim is one dimension of a buffer: coordinates Min to Min+Extent-1, whose
// elements are Stride elements apart. Stride may be negative.
type Dim struct{ Min, Extent, Stride int }

// Max is the last coordinate.
func (d Dim) Max() int { return d.Min + d.Extent - 1 }

func (d Dim) contains(coord int) bool { return coord >= d.Min && coord <= d.Max() }

// A view is what Buffer and Untyped have in common. Only closed ever changes.
type view struct {
	alloc     *allocation
	dims      []Dim
	first     int // byte offset in the allocation of the element at every minimum
	low, high int // the elements lie in these bytes of the allocation
	typ       ir.Type
	dense     bool // no gaps, and dimension 0 fastest
	readOnly  bool
	derived   bool
	closed    bool // guarded by the queue
}

// newView copies dims, and makes one allocation whatever their number.
func newView(a *allocation, first int, dims []Dim) *Untyped {
	var u *Untyped
	switch {
	case len(dims) <= 4:
		both := new(struct {
			Untyped
			room [4]Dim
		})
		u, both.dims = &both.Untyped, both.room[:len(dims):len(dims)]
	default:
		both := new(struct {
			Untyped
			room [MaxRank]Dim
		})
		u, both.dims = &both.Untyped, both.room[:len(dims):len(dims)]
	}
	copy(u.dims, dims)
	u.alloc, u.typ = a, a.typ
	u.place(first)
	return u
}

// place works out which bytes the view covers.
func (v *view) place(first int) {
	size, count := v.typ.Bytes(), 1
	v.first, v.low, v.high, v.dense = first, first, first+size, true
	for _, d := range v.dims {
		reach := (d.Extent - 1) * d.Stride * size
		v.low, v.high = v.low+min(reach, 0), v.high+max(reach, 0)
		v.dense = v.dense && (d.Extent == 1 || d.Stride == count)
		count *= d.Extent
	}
	if count == 0 {
		v.first, v.low, v.high, v.dense = 0, 0, 0, true
	}
}

// Type is the type of the elements.
func (v *view) Type() ir.Type { return v.typ }

// Rank is the number of dimensions.
func (v *view) Rank() int { return len(v.dims) }

// Dims is a copy of the dimensions.
func (v *view) Dims() []Dim { return slices.Clone(v.dims) }

// Dim is dimension i. One that the buffer lacks has the single coordinate 0.
func (v *view) Dim(i int) Dim {
	if i < 0 || i >= len(v.dims) {
		return Dim{Extent: 1}
	}
	return v.dims[i]
}

// Min is the first coordinate of dimension i.
func (v *view) Min(i int) int { return v.Dim(i).Min }

// Extent is the number of coordinates of dimension i.
func (v *view) Extent(i int) int { return v.Dim(i).Extent }

// Stride is the distance in elements between neighbours in dimension i.
func (v *view) Stride(i int) int { return v.Dim(i).Stride }

// Extents lists the extent of every dimension.
func (v *view) Extents() []int {
	extents := make([]int, len(v.dims))
	for i, d := range v.dims {
		extents[i] = d.Extent
	}
	return extents
}

// Width is the extent of dimension 0.
func (v *view) Width() int { return v.Extent(0) }

// Height is the extent of dimension 1.
func (v *view) Height() int { return v.Extent(1) }

// Channels is the extent of dimension 2.
func (v *view) Channels() int { return v.Extent(2) }

// Len is the number of elements.
func (v *view) Len() int {
	count := 1
	for _, d := range v.dims {
		count *= d.Extent
	}
	return count
}

// ByteSpan is the distance from the start of the lowest element to the end of the highest.
func (v *view) ByteSpan() int { return v.high - v.low }

// IsReadOnly reports whether writes through this view are refused.
func (v *view) IsReadOnly() bool { return v.readOnly }

// Contains reports whether the buffer has an element at coords.
func (v *view) Contains(coords ...int) bool {
	return slices.EqualFunc(v.dims, coords, Dim.contains)
}

// String gives the type and the coordinates, such as "uint8[0..639, 0..479]".
func (v *view) String() string {
	ranges := make([]string, len(v.dims))
	for i, d := range v.dims {
		ranges[i] = fmt.Sprintf("%d..%d", d.Min, d.Max())
	}
	return fmt.Sprintf("%v[%s]", v.typ, strings.Join(ranges, ", "))
}

func (v *view) empty() bool { return v.low == v.high }

// region gives the view's bytes in its allocation, using room for the axes.
func (v *view) region(room *[MaxRank]strided.Axis) strided.Region {
	if v.dense {
		return strided.Region{Offset: v.low, Run: v.high - v.low}
	}
	size := v.typ.Bytes()
	for i, d := range v.dims {
		room[i] = strided.Axis{Extent: d.Extent, Stride: d.Stride * size}
	}
	return strided.NewRegion(v.first, size, room[:len(v.dims)])
}

// aliased reports whether two elements share memory, as only wrapped ones can.
func (v *view) aliased() bool {
	var room [MaxRank]strided.Axis
	r := v.region(&room)
	return r.Bytes() != v.Len()*v.typ.Bytes() || r.Aliased()
}

func (v *view) checkDim(dim int) error {
	if dim < 0 || dim >= len(v.dims) {
		return fmt.Errorf("%w: %v has no dimension %d", ErrRank, v, dim)
	}
	return nil
}

func (v *view) checkRank(what string, n int) error {
	if n != len(v.dims) {
		return fmt.Errorf("%w: %d %s for %v", ErrRank, n, what, v)
	}
	return nil
}
