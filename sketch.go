package lux

import (
	"cmp"
	"math"
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
)

// A sketch is a call in which some buffers are only shapes, or are yet to be worked out.
type sketch struct {
	*call
	p *Pipeline
	// regions has those of the buffers that are only shapes.
	regions [][]buffer.Range
}

func (p *Pipeline) blankSketch() *sketch {
	return &sketch{p.takes.newCall(), p, make([][]buffer.Range, len(p.takes.buffers))}
}

func (p *Pipeline) newSketch(args []Arg) (*sketch, error) {
	if err := p.usable(); err != nil {
		return nil, err
	}
	s, k := &p.takes, p.blankSketch()
	if err := s.fill(k.call, slices.DeleteFunc(slices.Clone(args), Arg.isRegion), 0); err != nil {
		return nil, err
	}
	for _, arg := range args {
		if !arg.isRegion() {
			continue
		}
		i, err := s.indexOf(arg.f)
		if err == nil && k.has(i) {
			err = argErrorf(arg.f.Name, givenTwice)
		}
		if err == nil {
			err = k.set(i, arg.region, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	return k, nil
}

func (k *sketch) has(i int) bool { return k.buffers[i] != nil || k.regions[i] != nil }

// set gives a buffer the shape that buffer.New would, with its dimensions stored in the given order.
func (k *sketch) set(i int, region []buffer.Range, order []int) error {
	f := k.p.takes.buffers[i]
	if err := checkRegion(f, region); err != nil {
		return &ArgError{f.Name, err}
	}
	dims, err := buffer.Layout(f.Type, order, region...)
	k.regions[i], k.shapes[i] = append([]buffer.Range{}, region...), plan.ShapeFor(f.Type, dims)
	return err
}

// known lists the buffers that have shapes so far.
func (k *sketch) known() (funcs []*ir.Func, shapes []plan.Shape) {
	for i, f := range k.p.planBuffers() {
		if k.has(i) {
			funcs, shapes = append(funcs, f), append(shapes, k.shapes[i])
		}
	}
	return funcs, shapes
}

func (k *sketch) env() *eval.Env {
	funcs, shapes := k.known()
	return k.p.takes.env(funcs, shapes, k.scalars)
}

// evaluate gives the coordinates of a box, or else a buffer whose shape they wait for.
func (k *sketch) evaluate(box ir.Box) ([]buffer.Range, *ir.Func) {
	env, region := k.env(), []buffer.Range{}
	for _, span := range box {
		for _, e := range ir.Find(ir.OpVar, span.Min, span.Max) {
			if _, ok := env.Lookup(e.Var); !ok {
				return nil, e.Var.Owner
			}
		}
		region = append(region, buffer.Range{Min: int(env.Int(span.Min)), Extent: int(env.Int(span.Extent()))})
	}
	return region, nil
}

// sizeOutputs gives the outputs that have no shape their declared sizes.
func (k *sketch) sizeOutputs() error {
	s := &k.p.takes
	for j, box := range k.p.declared {
		i := s.inputs + j
		if k.has(i) {
			continue
		}
		region, unknown := k.evaluate(box)
		switch {
		case len(box) < s.buffers[i].Rank():
			return argErrorf(s.buffers[i].Name, noOutput+", or a size with Buffer().Sized")
		case unknown != nil:
			return argErrorf(unknown.Name, "the size of %s depends on this buffer's shape; give it a buffer, or a size with Buffer().Sized", s.buffers[i].Name)
		}
		if err := k.set(i, region, nil); err != nil {
			return err
		}
	}
	return nil
}

// complete gives everything that was left out its estimate, or else the shape that follows from the rest.
func (k *sketch) complete() error {
	s := &k.p.takes
	for i, estimate := range s.estimates {
		if estimate != nil && !k.call.set[i] {
			k.scalars[i] = estimate.Bits
		}
	}
	for i, spec := range s.specs {
		if spec.Estimate != nil && !k.has(i) {
			if err := k.set(i, estimateOf(spec.Spec), nil); err != nil {
				return err
			}
		}
	}
	if err := k.sizeOutputs(); err != nil {
		return err
	}
	if err := k.sizeInputs(); err != nil {
		return err
	}
	for i := range s.specs {
		if err := k.fixStrides(i); err != nil {
			return err
		}
	}
	return nil
}

func (k *sketch) sizeInputs() error {
	var boxes []ir.Box
	for i := range k.p.graph.Inputs {
		if k.has(i) {
			continue
		}
		var err error
		if boxes == nil {
			if boxes, err = k.inputRegions(); err != nil {
				return err
			}
		}
		region, unknown := k.evaluate(boxes[i])
		if unknown != nil {
			return argErrorf(unknown.Name, noInput+", or a size with Buffer().Sized or Buffer().Estimate")
		}
		if err = k.set(i, region, nil); err != nil {
			return err
		}
	}
	return nil
}

// wantedStrides gives the required stride of each of a buffer's dimensions, or nil.
func (k *sketch) wantedStrides(i int) []*ir.Expr {
	f := k.p.takes.buffers[i]
	wanted := make([]*ir.Expr, f.Rank())
	for _, c := range k.p.takes.specs[i].Constraints {
		if d := slices.IndexFunc(f.Dims, func(dim ir.Dim) bool { return dim.Stride == c.Field }); d >= 0 {
			wanted[d] = bounds.Coordinate(c.Value)
		}
	}
	return wanted
}

// storageOrder lists a buffer's dimensions, densest first, by their required strides.
// The others come last. It needs the shapes of all the buffers.
func (k *sketch) storageOrder(i int) (order []int) {
	env := k.env()
	var steps []int64
	for d, stride := range k.wantedStrides(i) {
		if order, steps = append(order, d), append(steps, math.MaxInt64); stride != nil {
			steps[d] = max(env.Int(stride), -env.Int(stride))
		}
	}
	// Unless some dimension must be the densest, the first stays so.
	if slices.Contains(steps, 1) {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(steps[a], steps[b]) })
	}
	return order
}

// fixStrides lays out a buffer that is only a shape as its requirements say.
func (k *sketch) fixStrides(i int) error {
	if k.regions[i] == nil {
		return nil
	}
	order, wanted := k.storageOrder(i), k.wantedStrides(i)
	if err := k.set(i, k.regions[i], order); err != nil {
		return err
	}
	for _, d := range order {
		if wanted[d] != nil {
			k.shapes[i].Dims[d].Stride = int(k.env().Int(wanted[d]))
		}
	}
	k.shapes[i] = plan.ShapeFor(k.p.takes.buffers[i].Type, k.shapes[i].Dims)
	return nil
}
