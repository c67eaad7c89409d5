package stream

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter/planes"
	"github.com/lux/lux/media/frame"
)

// Generated code cannot be fused with anything, so its frames are converted by pipelines of their own.
// Those take sizes and colours as parameters, so the few that lux gen adds to a package serve every stream.

// A wire is a buffer of the user's program, with the converters' inputs or output that share it.
type wire struct {
	ends   []lux.Untyped
	buffer *buffer.Untyped
}

// A chain is the converters around a generated program.
type chain struct {
	before, after []lux.Program
	wires         []*wire
}

// find gives the wire of one of the user's inputs or outputs, or nil.
func (c *chain) find(u lux.Untyped) *wire {
	if i := slices.IndexFunc(c.wires, func(w *wire) bool { return w.ends[0] == u }); i >= 0 {
		return c.wires[i]
	}
	return nil
}

func (c *chain) closeWires() (err error) {
	for _, w := range c.wires {
		err = errors.Join(err, w.buffer.Close())
	}
	return err
}

// openApart gives a program's generated code, or nil if it is to be compiled.
func openApart(c Config) (*lux.Pipeline, error) {
	if c.Program.Generated == nil {
		return nil, nil
	}
	p, err := c.Program.Carrying().Compile(c.Options)
	if err != nil || p.IsGenerated() {
		return p, err
	}
	return nil, p.Close()
}

// wireInputs adds the converters from the sources.
func (a *assembly) wireInputs() error {
	for _, in := range a.ins {
		var outputs []lux.Output
		for i, u := range in.feeds {
			width, height := in.layout.ComponentSize(i)
			b, err := a.body.NewBuffer(u.Buffer().Sized([]int{width, height, 3}[:u.Rank()]...))
			if err != nil {
				return err
			}
			a.wires = append(a.wires, &wire{[]lux.Untyped{u, a.fed[u]}, b})
			outputs = append(outputs, pinned(a.fed[u], b.Dims(), true))
		}
		a.before = append(a.before, lux.Program{Outputs: outputs})
	}
	return nil
}

// wireOutputs sizes all that the user's program writes.
func (a *assembly) wireOutputs() (err error) {
	z := &a.sizer
	z.p, z.borrowed = a.body, true
	for _, state := range a.Program.State {
		if uses(z.p, state.Stored) {
			err = errors.Join(err, z.standIn(state.Stored, slices.Repeat([]int{1}, state.Stored.Rank())...))
		}
	}
	err = errors.Join(err, a.sizeOutputs())
	for _, w := range a.wires {
		z.args = append(z.args, w.ends[0].Bind(w.buffer))
	}
	if err != nil {
		return err
	}
	for i, out := range z.p.Outputs() {
		u := out.Untyped()
		if i >= len(a.Program.Outputs) {
			a.carried = append(a.carried, result{u, u})
			continue
		}
		b, err := z.allocate(u)
		if err != nil {
			return err
		}
		a.wires = append(a.wires, &wire{[]lux.Untyped{u}, b})
	}
	return nil
}

func (a *assembly) checkWired() error {
	var named []lux.Untyped
	for _, out := range a.Out {
		named = append(named, out.outputs...)
	}
	for _, c := range a.Collect {
		named = append(named, c.of...)
	}
	for _, u := range named {
		if a.find(u) == nil {
			return fmt.Errorf("generated code gives only its outputs and the inputs that are fed, and %q is neither", u.Name())
		}
	}
	return nil
}

// tap gives a converter's input that has a wire's values.
func (w *wire) tap() planes.Image {
	in := lux.NewUntypedInput("image", w.buffer.Type(), w.buffer.Rank())
	w.ends = append(w.ends, in)
	im := imageOf(pinned(in, w.buffer.Dims(), false), w.buffer)
	im.Any = true
	return im
}

// pinned requires of u's buffer what does not change with the size of a frame, so that one version of the code is enough, and is quick.
func pinned(u lux.Untyped, dims []buffer.Dim, fromZero bool) lux.Untyped {
	spec := u.Buffer()
	for d, dim := range dims {
		if d == 2 {
			spec.RequireExtent(d, lux.I(int32(dim.Extent)))
		}
		if d == 2 || fromZero {
			spec.RequireMin(d, lux.I(int32(dim.Min)))
		}
		if d == 0 || d == 2 && dim.Stride == 1 && dims[0].Stride > 1 {
			spec.RequireStride(d, lux.I(int32(dim.Stride)))
		}
	}
	return u
}

func unpackPinned(l frame.Layout) (planes.Picture, []planes.View) {
	picture, views := planes.UnpackAny(l)
	pinViews(views)
	return picture, views
}

func pinViews(views []planes.View) (outputs []lux.Output) {
	for _, view := range views {
		outputs = append(outputs, pinned(view.Of, view.Dims, true))
	}
	return outputs
}

// compileBeside compiles converters for where the user's program runs. With neither LLVM nor generated code, they run wherever they can.
func (a *assembly) compileBeside(programs []lux.Program) (list []*lux.Pipeline, err error) {
	opts := lux.Options{Target: a.Options.Target, Device: a.Options.Device, Cache: a.Options.Cache}
	kind, _ := a.body.Target()
	if opts.Device == nil && opts.Target == "" && os.Getenv("LUX_TARGET") == "" {
		opts.Target = kind
	}
	for _, program := range programs {
		program.Generated = a.Program.Generated
		p, err := program.Compile(opts)
		if err != nil && kind == "cpu" {
			p, err = program.Compile(lux.Options{})
		}
		if err != nil {
			return list, fmt.Errorf("there is no generated code for these frames, so add their format to the --frames of lux gen: %w", err)
		}
		list = append(list, p)
	}
	return list, nil
}

// wire gives a slot its own buffers for what is collected. The others are needed only while a frame is computed, so all slots share them.
func (s *slot) wire(a *assembly) error {
	var collected []lux.Untyped
	for _, c := range a.Collect {
		collected = append(collected, c.of...)
	}
	s.results = make([]*buffer.Untyped, len(collected))
	for _, w := range a.wires {
		b, err := w.buffer.Alias()
		if slices.Contains(collected, w.ends[0]) && err == nil {
			b.Close()
			b, err = a.body.NewBuffer(w.ends[0].Buffer().Region(imageOf(w.ends[0], w.buffer).Region...))
		}
		if err != nil {
			return err
		}
		for _, end := range w.ends {
			s.args = append(s.args, end.Bind(b))
		}
		for i, u := range collected {
			if u == w.ends[0] {
				s.results[i] = b
			}
		}
	}
	return nil
}

// A step is one converter's run on one slot.
type step struct {
	pipeline *lux.Pipeline
	args     []lux.Arg
}

// takenBy picks the arguments for a pipeline's buffers.
func takenBy(p *lux.Pipeline, args []lux.Arg) []lux.Arg {
	return slices.DeleteFunc(slices.Clone(args), func(arg lux.Arg) bool {
		return !slices.ContainsFunc(slices.Concat(p.Inputs(), p.Outputs()), func(b lux.BufferInfo) bool { return b.Untyped() == lux.UntypedOf(arg) })
	})
}

func (s *slot) steps(converters []*lux.Pipeline) (steps []step, err error) {
	for _, p := range converters {
		args := takenBy(p, s.args)
		steps, err = append(steps, step{p, args}), errors.Join(err, p.Prepare(args...))
	}
	return steps, err
}

func runSteps(ctx context.Context, steps []step) error {
	for _, s := range steps {
		if err := s.pipeline.Run(ctx, s.args...); err != nil {
			return err
		}
	}
	return nil
}
