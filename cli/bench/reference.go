package bench

import (
	"context"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/device"
)

// The evaluator is slow, so it computes only the four corners and some seeded patches.
const (
	patchSide     = 24
	corners       = 4
	seededPatches = 4
)

// A reference is a subject's inputs, and what the evaluator, or a peer, makes of them.
type reference struct {
	inputs []*buffer.Untyped
	// outputs hold values only within patches, each of which is a box on every output.
	outputs   []*buffer.Untyped
	patches   [][]box
	tolerance Tolerance
}

type box = []buffer.Range

// build fills in r, which must be closed even if it fails. For a subject with a judge, it makes only the inputs.
func (r *reference) build(ctx context.Context, s Subject, size Size) error {
	p, err := s.Program().Unscheduled().Compile(lux.Options{Target: device.Eval, Dynamic: true})
	if err != nil {
		return err
	}
	defer p.Close()
	r.tolerance = s.Tolerance
	if r.inputs, err = s.Inputs(p, size); err != nil || s.Judge != nil {
		return err
	}
	if r.outputs, err = p.NewOutputs(bind(p.Inputs(), r.inputs)...); err != nil {
		return err
	}
	r.patches = choosePatches(r.outputs, s.Sides())
	for _, boxes := range r.patches {
		if err := r.evaluate(ctx, p, boxes); err != nil {
			return err
		}
	}
	return nil
}

func (r *reference) evaluate(ctx context.Context, p *lux.Pipeline, boxes []box) error {
	args := bind(p.Inputs(), r.inputs)
	for i, out := range p.Outputs() {
		crop, err := r.outputs[i].CropBox(boxes[i]...)
		if err != nil {
			return err
		}
		defer crop.Close()
		args = append(args, out.Bind(crop))
	}
	return p.Run(ctx, args...)
}

// choosePatches places boxes with the given sides at the corners of the first two
// dimensions, and at seeded places. It lists none twice.
func choosePatches(outputs []*buffer.Untyped, sides []int) (patches [][]box) {
	random := seeded()
	for n := range corners + seededPatches {
		place := make([]float64, len(sides))
		for d := range place {
			if place[d] = float64(n >> min(d, 1) & 1); n >= corners {
				place[d] = random.Float64()
			}
		}
		var boxes []box
		for _, out := range outputs {
			boxes = append(boxes, patchOf(out, sides, place))
		}
		if !slices.ContainsFunc(patches, func(old []box) bool { return slices.EqualFunc(old, boxes, slices.Equal) }) {
			patches = append(patches, boxes)
		}
	}
	return patches
}

// patchOf is the box that lies the given share of the way along each dimension.
func patchOf(out *buffer.Untyped, sides []int, place []float64) (patch box) {
	for d := range min(out.Rank(), len(sides)) {
		side := min(max(sides[d], 1), out.Extent(d))
		patch = append(patch, buffer.Range{Min: out.Min(d) + int(place[d]*float64(out.Extent(d)-side)), Extent: side})
	}
	return patch
}

// check says how outputs disagree with the evaluator's, or is nil.
func (r *reference) check(outputs []*buffer.Untyped) error {
	for i, want := range r.outputs {
		var patches []box
		for _, boxes := range r.patches {
			patches = append(patches, boxes[i])
		}
		if err := r.tolerance.checkPatches(outputs[i], want, patches); err != nil {
			return err
		}
	}
	return nil
}

func (r *reference) close() { closeAll(slices.Concat(r.inputs, r.outputs)) }

func closeAll(buffers []*buffer.Untyped) {
	for _, b := range buffers {
		b.Close()
	}
}

func bind(infos []lux.BufferInfo, buffers []*buffer.Untyped) (args []lux.Arg) {
	for i, info := range infos {
		args = append(args, info.Bind(buffers[i]))
	}
	return args
}
