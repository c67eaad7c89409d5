package lux

import (
	"cmp"
	"math"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/plan"
)

// required is what a spec fixes a shape variable to, or nil.
func required(spec ir.Spec, field *ir.Var) *ir.Expr {
	for _, c := range spec.Constraints {
		if c.Field == field {
			return bounds.Coordinate(c.Value)
		}
	}
	return nil
}

// required gives the value that a field of a buffer must have, if there is one and the shapes so far settle it.
func (k *sketch) required(i int, field *ir.Var) (int, bool) {
	value := required(k.p.takes.specs[i].Spec, field)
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
func (k *sketch) conform(i int, region []buffer.Range) error {
	if err := k.set(i, region); err != nil {
		return err
	}
	for d, dim := range k.p.takes.buffers[i].Dims {
		r := &region[d]
		if first, ok := k.required(i, dim.Min); ok {
			if i < k.p.takes.inputs {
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
func (k *sketch) requiredStrides(i int) map[int]int {
	strides := map[int]int{}
	for d, dim := range k.p.takes.buffers[i].Dims {
		if stride, ok := k.required(i, dim.Stride); ok {
			strides[d] = stride
		}
	}
	return strides
}

// layOut gives a buffer that is only a region the shape that the options would.
func (k *sketch) layOut(i int, options buffer.Options) error {
	t := k.p.takes.buffers[i].Type
	mins, extents := unzip(k.regions[i])
	options.Mins = mins
	dims, err := buffer.Layout(t, options, extents...)
	if err == nil {
		k.shapes[i] = plan.ShapeFor(t, dims)
	}
	return err
}

// arrange lays out a buffer that is only a region with the sizes of its required strides, and says how to allocate it.
func (k *sketch) arrange(i int) (options buffer.Options, err error) {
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
func (k *sketch) storageOrders(i int) [2][]int {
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
func (k *sketch) assumeStrides(i int) {
	if k.regions[i] == nil {
		return
	}
	_, _ = k.arrange(i) // it may overlap itself, as an input can
	for d, stride := range k.requiredStrides(i) {
		k.shapes[i].Dims[d].Stride = stride
	}
	k.shapes[i] = plan.ShapeFor(k.p.takes.buffers[i].Type, k.shapes[i].Dims)
}
