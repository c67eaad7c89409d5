package buffer

import (
	"fmt"
	"slices"
)

// Each calls f once for every coordinate of some buffers that all have the same
// ones, with their elements there. What f leaves in values is stored to the buffers
// that are not read-only. The order is the first buffer's order in memory.
func Each[T Element](f func(values []T), buffers ...*Buffer[T]) error {
	claims := make([]Claim, len(buffers))
	for i, b := range buffers {
		claims[i] = Claim{Buffer: b.Untyped(), Mode: Modify}
		if b != nil && b.readOnly {
			claims[i].Mode = Read
		}
	}
	values, data := make([]T, len(buffers)), make([][]T, len(buffers))
	return eachLine(claims, func(memory [][]byte, l *line) {
		for i := range data {
			data[i] = valuesOf[T](memory[i])
		}
		for n := range l.length {
			for i := range values {
				values[i] = data[i][l.first[i]+n*l.strides[i]]
			}
			f(values)
			for i, value := range values {
				if claims[i].Mode != Read {
					data[i][l.first[i]+n*l.strides[i]] = value
				}
			}
		}
	})
}

// Map sets each element of dst to f of src's at the same coordinates. The two must
// have the same coordinates, and either be the same buffer or share no memory.
func Map[D, S Element](dst *Buffer[D], src *Buffer[S], f func(S) D) error {
	to, from := dst.Untyped(), src.Untyped()
	if to != from && Overlap(to, from) {
		return fmt.Errorf("%w: mapping %v to %v, which overlaps it", ErrShape, from, to)
	}
	claims := []Claim{{Buffer: to, Mode: Overwrite}, {Buffer: from, Mode: Read}}
	return eachLine(claims, func(memory [][]byte, l *line) {
		out, in := valuesOf[D](memory[0]), valuesOf[S](memory[1])
		for n := range l.length {
			out[l.first[0]+n*l.strides[0]] = f(in[l.first[1]+n*l.strides[1]])
		}
	})
}

// A line is length elements in each of several buffers.
type line struct {
	length         int
	first, strides []int // by buffer, in elements
}

// eachLine lends some buffers, and visits them along lines that are as long as all
// their layouts allow.
func eachLine(claims []Claim, visit func(memory [][]byte, l *line)) error {
	if len(claims) == 0 {
		return nil
	}
	views := make([]*view, len(claims))
	for i, c := range claims {
		var err error
		if views[i], err = viewOf(c.Buffer); err != nil {
			return err
		}
		if !views[i].sameCoords(views[0]) {
			return fmt.Errorf("%w: %v and %v have different coordinates", ErrShape, views[0], views[i])
		}
	}
	return lendAll(claims, func(memory [][]byte) error {
		if !views[0].empty() {
			axes := mergedAxes(views)
			axes[0].first = make([]int, len(views))
			for i, v := range views {
				axes[0].first[i] = (v.first - v.low) / v.typ.Bytes()
			}
			axes[0].sweep(axes[1:], func() { visit(memory, &axes[0]) })
		}
		return nil
	})
}

// mergedAxes gives the dimensions from the densest, joined wherever every view allows.
func mergedAxes(views []*view) []line {
	axes := []line{{length: 1, strides: make([]int, len(views))}}
	for _, dim := range views[0].storageOrder() {
		next := line{length: views[0].dims[dim].Extent}
		for _, v := range views {
			next.strides = append(next.strides, v.dims[dim].Stride)
		}
		switch last := &axes[len(axes)-1]; {
		case next.length == 1:
		case last.length == 1:
			*last = next
		case slices.EqualFunc(last.strides, next.strides, func(inner, outer int) bool { return outer == inner*last.length }):
			last.length *= next.length
		default:
			axes = append(axes, next)
		}
	}
	return axes
}

// sweep moves the line over the outer axes, and leaves it where it was.
func (l *line) sweep(outer []line, visit func()) {
	if len(outer) == 0 {
		visit()
		return
	}
	axis := outer[len(outer)-1]
	move := func(n int) {
		for i, stride := range axis.strides {
			l.first[i] += n * stride
		}
	}
	for range axis.length {
		l.sweep(outer[:len(outer)-1], visit)
		move(1)
	}
	move(-axis.length)
}
