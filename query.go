package lux

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/simplify"
	"github.com/lux/lux/plan"
)

// A Need is the region of an input that some outputs depend on.
type Need struct {
	BufferInfo
	// Region is empty in every dimension if none of the input's values is read.
	Region []buffer.Range
}

// Needs has a Need for each of a pipeline's inputs.
type Needs []Need

// Of gives the region of one input, or nil if the pipeline does not use it.
func (needs Needs) Of(input interface{ Buffer() BufferSpec }) []buffer.Range {
	for _, n := range needs {
		if !isNil(input) && n.f == input.Buffer().f {
			return n.Region
		}
	}
	return nil
}

// Bounds says what a run would need of each input. It compiles, runs and touches nothing.
//
// The arguments are a run's, but [BufferSpec.Region] may stand in for any buffer. An input
// may be left out unless the answer depends on its shape, and so may an output that has a declared size.
func (p *Pipeline) Bounds(args ...Arg) (Needs, error) {
	regions, err := p.engine().Bounds(args...)
	if err != nil {
		return nil, err
	}
	var needs Needs
	for i, in := range p.Inputs() {
		needs = append(needs, Need{in, regions[i]})
	}
	return needs, nil
}

// inferRegions finds what g needs, given the shapes of some buffers. Those can narrow a region.
func inferRegions(g *ir.Graph, funcs []*ir.Func, shapes []plan.Shape) (*ir.Graph, *bounds.Analysis, *bounds.Regions, error) {
	g, known := g.Specialize(plan.Specialize(funcs, shapes, nil, false, false).Known())
	analysis := bounds.Analyze(simplify.New(), g)
	regions, err := analysis.Infer(g, func(f *ir.Func) ir.Box { return f.Extents().Map(known.Expr) })
	return g, analysis, regions, err
}

// inputRegions gives what the outputs need of each input, given the shapes of some buffers. It is nil for one that is not read.
func (s scheduled) inputRegions(funcs []*ir.Func, shapes []plan.Shape) (boxes []ir.Box, err error) {
	_, _, regions, err := inferRegions(s.graph, funcs, shapes)
	if err != nil {
		return nil, err
	}
	// A schedule's Bound can raise what is needed.
	bounded := regions
	if given := s.given; given.Rewrites() {
		g, _, err := given.Rewrite(s.graph)
		if err == nil {
			_, _, bounded, err = inferRegions(g, funcs, shapes)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, f := range s.graph.Inputs {
		box := slices.Clone(regions.Funcs[f])
		for d, span := range bounded.Funcs[f] {
			box[d] = bounds.Union(box[d], span)
		}
		boxes = append(boxes, box)
	}
	return boxes, nil
}
