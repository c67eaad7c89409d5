package bench

import (
	"context"
	"fmt"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/device"
)

// The evaluator is too slow for whole outputs, so it computes the four corners and some seeded patches.
const (
	patchSide     = 24
	seededPatches = 4
)

// A reference is a subject's inputs, and what the evaluator makes of them.
type reference struct {
	inputs []*buffer.Untyped
	// outputs hold values only within patches, each of which is a box on every output.
	outputs   []*buffer.Untyped
	patches   [][]box
	tolerance Tolerance
}

type box = []buffer.Range

// build fills in r, which must be closed even if it fails.
func (r *reference) build(ctx context.Context, s Subject, size Size) error {
	p, err := lux.Compile(lux.Options{Target: device.Eval, Dynamic: true}, s.Program().Outputs...)
	if err != nil {
		return err
	}
	defer p.Close()
	for _, in := range p.Inputs() {
		if err := r.addInput(s.Input, in, size); err != nil {
			return err
		}
	}
	if r.outputs, err = p.NewOutputs(bind(p.Inputs(), r.inputs)...); err != nil {
		return err
	}
	r.patches, r.tolerance = choosePatches(r.outputs), s.Tolerance
	for _, boxes := range r.patches {
		if err := r.evaluate(ctx, p, boxes); err != nil {
			return err
		}
	}
	return nil
}

func (r *reference) addInput(synthesise InputFunc, in lux.BufferInfo, size Size) error {
	if synthesise == nil {
		synthesise = Photo
	}
	values, err := synthesise(in, size)
	if err != nil {
		return err
	}
	defer values.Close()
	// Only memory that lux allocated stays on a device between runs.
	resident, err := values.Copy()
	if err == nil {
		r.inputs = append(r.inputs, resident)
	}
	return err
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

// choosePatches crops the first two dimensions, and leaves the others whole.
func choosePatches(outputs []*buffer.Untyped) (patches [][]box) {
	places := [][2]float64{{0, 0}, {1, 0}, {0, 1}, {1, 1}}
	random := seeded()
	for range seededPatches {
		places = append(places, [2]float64{random.Float64(), random.Float64()})
	}
	for _, place := range places {
		boxes := make([]box, len(outputs))
		for i, out := range outputs {
			for d := range min(out.Rank(), len(place)) {
				side := min(patchSide, out.Extent(d))
				boxes[i] = append(boxes[i], buffer.Range{Min: out.Min(d) + int(place[d]*float64(out.Extent(d)-side)), Extent: side})
			}
		}
		patches = append(patches, boxes)
	}
	return patches
}

// check says how outputs disagree with the evaluator's, or is nil.
func (r *reference) check(outputs []*buffer.Untyped) error {
	for i, want := range r.outputs {
		got := outputs[i]
		if got.Type() != want.Type() || !slices.Equal(got.Extents(), want.Extents()) {
			return wrongError{fmt.Errorf("the output is %v, not %v", got, want)}
		}
		var d differences
		for _, boxes := range r.patches {
			if err := d.add(got, want, boxes[i]); err != nil {
				return err
			}
		}
		if err := d.judge(r.tolerance); err != nil {
			return wrongError{err}
		}
	}
	return nil
}

// A wrongError is a result that disagrees with the evaluator.
type wrongError struct{ error }

func (e wrongError) Error() string { return "wrong result: " + e.error.Error() }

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
