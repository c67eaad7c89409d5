package plan

import "github.com/lux/lux/buffer"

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
