// Package check looks for wrong results on a user's machine: in the conformance suite, or in one pipeline.
package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
)

// A Pipeline is a program with all that a run of it takes.
type Pipeline struct {
	Program lux.Program
	// Options choose the target that is checked.
	Options lux.Options
	Inputs  map[lux.Untyped]*buffer.Untyped
	// Params gives the values of any of these parameters that do not keep their defaults.
	Params    func([]lux.ParamInfo) ([]lux.Arg, error)
	Tolerance bench.Tolerance
	// Corner, if not empty, has the sides of the box at the far end of each output that alone is compared.
	Corner []int
}

// A Finding is what is amiss with a pipeline. The zero value is nothing.
type Finding struct {
	// Summary is about the outputs.
	Summary string
	// Stage is the first stage or input that is wrong or has a NaN, and Detail says where and how.
	// If it could not be found, Stage is empty and Detail says why.
	Stage, Detail string
}

var evaluator = lux.Options{Target: "eval"}

// A want is a region of a Func.
type want struct {
	f      lux.Untyped
	region []buffer.Range
}

// An inquiry is one check in progress.
type inquiry struct {
	Pipeline
	ctx context.Context
	// stages has producers first.
	stages []lux.Untyped
	// outputs are the regions that are compared, and right their values by the evaluator.
	outputs []want
	right   []*buffer.Untyped
	// made is closed at the end.
	made []*buffer.Untyped
}

// Check compares the pipeline's outputs with the evaluator's, and looks for NaNs in them. It also gives the number of values compared.
func (p Pipeline) Check(ctx context.Context) (f Finding, compared int, err error) {
	// A stage of higher rank fits no buffer, and so counts as part of its readers.
	q := &inquiry{Pipeline: p, ctx: ctx, stages: slices.DeleteFunc(p.Program.Funcs(), func(f lux.Untyped) bool { return f.Rank() > buffer.MaxRank })}
	defer q.closeSince(0)
	got, err := q.runWhole()
	if err != nil {
		return f, 0, err
	}
	if q.right, err = q.compute(q.outputs, []part{{0, evaluator}}); err != nil {
		return f, 0, fmt.Errorf("the evaluator: %w", err)
	}
	for _, values := range q.right {
		compared += values.Len()
	}
	if f.Summary = q.judge(got); f.Summary != "" {
		f.Stage, f.Detail, err = q.locate(got)
	} else {
		f, err = q.findNaN()
	}
	if err != nil && f.Summary != "" && ctx.Err() == nil {
		f.Detail, err = fmt.Sprintf("the stage could not be found: %v", err), nil
	}
	return f, compared, err
}

// runWhole runs the pipeline just as `lux run` would, and settles what is compared.
func (q *inquiry) runWhole() (got []*buffer.Untyped, err error) {
	p, err := q.Program.Compile(q.Options)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	args, err := q.known(p)
	if err != nil {
		return nil, err
	}
	whole, err := p.NewOutputs(args...)
	if q.made = append(q.made, whole...); err != nil {
		return nil, err
	}
	for i, out := range p.Outputs() {
		w := want{q.Program.Outputs[i].Untyped(), farCorner(whole[i], q.Corner)}
		crop, err := whole[i].CropBox(w.region...)
		if err != nil {
			return nil, err
		}
		args, got, q.made, q.outputs = append(args, out.Bind(whole[i])), append(got, crop), append(q.made, crop), append(q.outputs, w)
	}
	return got, p.Run(q.ctx, args...)
}

func farCorner(b *buffer.Untyped, sides []int) (box []buffer.Range) {
	for d, dim := range b.Dims() {
		side := dim.Extent
		if d < len(sides) {
			side = min(side, sides[d])
		}
		box = append(box, buffer.Range{Min: dim.Min + dim.Extent - side, Extent: side})
	}
	return box
}

// known gives those of the user's inputs and parameters that p takes.
func (q *inquiry) known(p *lux.Pipeline) (args []lux.Arg, err error) {
	if q.Params != nil {
		args, err = q.Params(p.Params())
	}
	for _, in := range p.Inputs() {
		if values := q.Inputs[in.Untyped()]; values != nil {
			args = append(args, in.Bind(values))
		}
	}
	return args, err
}

// judge says how the first output that is out of tolerance is so, or nothing.
func (q *inquiry) judge(got []*buffer.Untyped) string {
	for i, w := range q.outputs {
		if err := q.Tolerance.Check(got[i], q.right[i]); err != nil {
			return fmt.Sprintf("%s has a %v", w.f.Name(), err)
		}
	}
	return ""
}

func (q *inquiry) closeSince(count int) {
	for _, b := range q.made[count:] {
		b.Close()
	}
	q.made = q.made[:count]
}
