package plan

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// A Layout is how the buffers of rank 3 store their pixels: the stride of dimension 0, whose channels are then
// neighbours unless it is 1. Other buffers are dense along dimension 0.
type Layout struct{ Inputs, Outputs int }

// UsualLayouts are planar, RGB and RGBA, each to itself and to planes; and planes to the other two.
var UsualLayouts = []Layout{{1, 1}, {3, 3}, {4, 4}, {3, 1}, {4, 1}, {1, 3}, {1, 4}}

// Layouts gives signatures with open sizes, as Specialize would, for buffers that are stored in the given ways.
// For a device, each comes first for rows at multiples of 16 bytes. The last one accepts any shapes.
func Layouts(buffers []*ir.Func, onDevice bool, layouts ...Layout) (list []Signature) {
	add := func(s Signature) {
		if !slices.ContainsFunc(list, func(old Signature) bool { return slices.Equal(old.fields, s.fields) }) {
			list = append(list, s)
		}
	}
	const aligned, odd = 64, 61
	for _, layout := range layouts {
		if onDevice {
			add(Specialize(buffers, layout.example(buffers, aligned), nil, true, true))
		}
		add(Specialize(buffers, layout.example(buffers, odd), nil, false, true))
	}
	anything := exactSignature(buffers, Layout{1, 1}.example(buffers, odd))
	anything.openAll()
	add(anything)
	return list
}

// example gives shapes in the layout, with the given width and height.
func (l Layout) example(buffers []*ir.Func, size int) (shapes []Shape) {
	for _, f := range buffers {
		step, dims := l.Inputs, make([]buffer.Dim, f.Rank())
		if f.Stages != nil {
			step = l.Outputs
		}
		for d := range dims {
			dims[d] = buffer.Dim{Extent: size, Stride: size}
		}
		if len(dims) > 0 {
			dims[0].Stride = 1
		}
		if len(dims) == 3 {
			dims[2].Extent = 3
		}
		if len(dims) == 3 && step > 1 {
			dims[0].Stride, dims[2].Stride = step, 1
		}
		shapes = append(shapes, Shape{Dims: dims})
	}
	return shapes
}
