package engine

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// Bounds gives the region that a run would need of each input, which is zero if none of it is read.
func (p *Pipeline) Bounds(args ...Arg) (regions [][]buffer.Range, err error) {
	k, err := p.Sketch(args)
	if err == nil {
		err = k.sizeOutputs(noOutputSize)
	}
	if err != nil {
		return nil, err
	}
	boxes, err := k.inputRegions()
	if err != nil {
		return nil, err
	}
	for i, box := range boxes {
		region, unknown := k.evaluate(box)
		if unknown != nil {
			return nil, argErrorf(unknown.Name, "what is needed of %s depends on this input's shape; give it with Bind, or with Buffer().Sized", p.takes.Buffers[i].Name)
		}
		if slices.ContainsFunc(region, func(r buffer.Range) bool { return r.Extent <= 0 }) {
			clear(region)
		}
		regions = append(regions, region)
	}
	return regions, nil
}

// inputRegions gives what the outputs, whose shapes are known, need of each input.
func (k *Sketch) inputRegions() ([]ir.Box, error) {
	boxes, err := k.p.source.Needs(k.Known())
	boxes = slices.Clone(boxes)
	for i, box := range boxes {
		if s := k.p.takes; box == nil || s.WantsNothing(k.Call) {
			boxes[i] = slices.Repeat(ir.Box{ir.Sized(ir.Coord(0), ir.Coord(0))}, s.Buffers[i].Rank())
		}
	}
	return boxes, err
}
