package lux

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
)

// interfaceOf says what a graph takes, as it is now. Planned is its normal form, and outputs are the user's.
func interfaceOf(g, planned *ir.Graph, outputs []*ir.Func) *engine.Interface {
	takes := &engine.Interface{
		Buffers: slices.Concat(g.Inputs, outputs, g.Tables), Planned: slices.Concat(planned.Inputs, planned.Outputs, planned.Tables),
		Inputs: len(g.Inputs), Outputs: len(outputs), Params: g.Params, Reports: len(planned.Reports()) > 0,
	}
	for i, f := range slices.Concat(g.Inputs, outputs) {
		spec := specOf(g.SpecOf(f))
		if spec.Texture = f.Texture; i >= len(g.Inputs) {
			spec.Region = declaredRegion(f).Map(g.Replaced(f))
		}
		takes.Specs = append(takes.Specs, spec)
	}
	for _, v := range g.Params {
		takes.Estimates = append(takes.Estimates, v.Estimate)
	}
	return takes
}

func specOf(declared ir.Spec) engine.Spec {
	spec := engine.Spec{Alignment: declared.Alignment}
	for _, c := range declared.Constraints {
		if spec.Requirements = append(spec.Requirements, c.String()); c.Field != nil {
			spec.Fixed = append(spec.Fixed, ir.Constraint{Field: c.Field, Value: bounds.Coordinate(c.Value)})
		}
	}
	for _, d := range declared.Estimate {
		spec.Estimate = append(spec.Estimate, buffer.Range{Min: d.Min, Extent: d.Extent})
	}
	return spec
}

// declaredRegion is the region that Sized or SizedLike gave f, or else its required extents. It may lack dimensions.
func declaredRegion(f *ir.Func) (box ir.Box) {
	own := ir.Contains(func(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var.Owner == f })
	spec := specOf(f.Spec)
	for d, dim := range f.Dims {
		switch extent := spec.Required(dim.Extent); {
		case d < len(f.Sizes):
			box = append(box, ir.Sized(bounds.Coordinate(f.Starts[d]), bounds.Coordinate(f.Sizes[d])))
		case extent != nil && !own(extent):
			box = append(box, ir.Sized(ir.Coord(0), extent))
		default:
			return box
		}
	}
	return box
}
