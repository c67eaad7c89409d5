package plan

import (
	"cmp"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// A Shape is all that binding a plan needs to know about a buffer.
type Shape struct {
	// Dims is the buffer's own slice, which never changes and must not be changed.
	Dims []buffer.Dim
	// Origin counts the elements from the view's base on a device (see [Use]) to its
	// first element. It says nothing about alignment on the host.
	Origin int64
	// Bytes is the distance from that base to the end of the view's highest element.
	Bytes int64
}

// ShapeOf describes a buffer, which must not be nil. It allocates nothing.
func ShapeOf(b *buffer.Untyped) Shape {
	p := b.Placement()
	return Shape{p.Dims, int64(p.Origin / max(b.Type().Bytes(), 1)), int64(p.Bytes)}
}

// ShapeFor is the shape of a buffer that would have the given dimensions, and memory of its own.
func ShapeFor(t ir.Type, dims []buffer.Dim) Shape {
	low, high := buffer.Reach(dims)
	return Shape{dims, int64(-low), int64((high - low) * t.Bytes())}
}

// IsEmpty reports whether the buffer has no elements.
func (s Shape) IsEmpty() bool {
	return slices.ContainsFunc(s.Dims, func(d buffer.Dim) bool { return d.Extent == 0 })
}

// StorageOrder lists the dimensions from the densest.
func StorageOrder(dims []buffer.Dim) (order []int) {
	for d := range dims {
		order = append(order, d)
	}
	step := func(d int) int { return max(dims[d].Stride, -dims[d].Stride) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(step(a), step(b)) })
	return order
}
