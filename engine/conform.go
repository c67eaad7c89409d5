package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// required gives the value that a field of a buffer must have, if there is one and the shapes so far settle it.
func (k *Sketch) required(i int, field *ir.Var) (int, bool) {
	value := k.p.takes.Specs[i].Required(field)
	if value == nil {
		return 0, false
	}
	at, unknown := k.evaluate(ir.Box{{Min: value, Max: value}})
	if unknown != nil {
		return 0, false
	}
	return at[0].Min, true
}

// conform is set, but with the minimums and extents that are required. Those may refer to the region itself.
func (k *Sketch) conform(i int, region []buffer.Range) error {
	if err := k.set(i, region); err != nil {
		return err
	}
	for d, dim := range k.p.takes.Buffers[i].Dims {
		r := &region[d]
		if first, ok := k.required(i, dim.Min); ok {
			if i < k.p.takes.Inputs {
				r.Extent += max(r.Min-first, 0) // it still covers what is needed
			}
			r.Min = first
		}
		if extent, ok := k.required(i, dim.Extent); ok {
			r.Extent = extent
		}
	}
	return k.set(i, region)
}

// requiredStrides maps dimensions to the strides that the shapes so far require of them.
func (k *Sketch) requiredStrides(i int) map[int]int {
	strides := map[int]int{}
	for d, dim := range k.p.takes.Buffers[i].Dims {
		if stride, ok := k.required(i, dim.Stride); ok {
			strides[d] = stride
		}
	}
	return strides
}

// layOut gives a buffer that is only a region the shape that the options would.
func (k *Sketch) layOut(i int, options buffer.Options) error {
	t := k.p.takes.Buffers[i].Type
	mins, extents := unzip(k.regions[i])
	options.Mins = mins
	dims, err := buffer.Layout(t, options, extents...)
	if err == nil {
		k.Shapes[i] = plan.ShapeFor(t, dims)
	}
	return err
}

// arrange lays out a buffer that is only a region with the sizes of its required strides, and says how to allocate it.
func (k *Sketch) arrange(i int) (options buffer.Options, err error) {
	options.Mins, _ = unzip(k.regions[i])
	for _, options.Order = range k.storageOrders(i) {
		options.Strides = make([]int, len(options.Order))
		// A stride may be required in terms of the denser ones.
		err = k.layOut(i, options)
		for _, d := range options.Order {
			if stride, ok := k.requiredStrides(i)[d]; ok && err == nil {
				options.Strides[d] = max(stride, -stride)
				err = k.layOut(i, options)
			}
		}
		if err == nil {
			break
		}
	}
	return options, err
}

// storageOrders gives two ways to list a buffer's dimensions, densest first: as they are, but for one
// that must be dense; and by their required strides, with the others last.
func (k *Sketch) storageOrders(i int) [2][]int {
	strides := k.requiredStrides(i)
	by := func(most int) (order []int) {
		step := func(d int) int {
			if stride, ok := strides[d]; ok {
				return min(max(stride, -stride), most)
			}
			return most
		}
		for d := range k.regions[i] {
			order = append(order, d)
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(step(a), step(b)) })
		return order
	}
	return [2][]int{by(2), by(math.MaxInt)}
}

// assumeStrides gives a buffer that is only a region its required strides, even those that no allocation has.
func (k *Sketch) assumeStrides(i int) {
	if k.regions[i] == nil {
		return
	}
	_, _ = k.arrange(i) // it may overlap itself, as an input can
	for d, stride := range k.requiredStrides(i) {
		k.Shapes[i].Dims[d].Stride = stride
	}
	k.Shapes[i] = plan.ShapeFor(k.p.takes.Buffers[i].Type, k.Shapes[i].Dims)
}
