package stream

import (
	"context"
	"errors"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/filter/planes"
	"github.com/lux/lux/media/frame"
)

// A port is where frames enter or leave the fused program.
type port struct {
	layout frame.Layout
	views  []planes.View
	// feeds lists the inputs that a source is connected to.
	feeds []lux.Untyped
}

// A result is an output of the fused program that is no frame.
type result struct {
	output lux.Untyped
	// like is the Func of which it is a copy, or else itself.
	like lux.Untyped
}

// An assembly is a user's program, with the stages around it that a stream needs.
type assembly struct {
	Config
	fused   lux.Program
	sources []frame.Source
	// first is what the first source shows.
	first planes.Picture
	// fed maps an input to the Func in its place.
	fed       map[lux.Untyped]lux.Untyped
	sizer     sizer
	ins, outs []port
	// carried has one result for each State. Results starts with those of the collectors, in order.
	carried, results []result
	// body is the user's program if that is generated code. The chain then takes the place of fusing.
	body *lux.Pipeline
	chain
}

// assemble opens the sinks, last, since they may start processes.
func assemble(ctx context.Context, c Config, sources []frame.Source, body *lux.Pipeline) (*assembly, error) {
	a := &assembly{Config: c, body: body, sources: sources, fused: c.Program, fed: map[lux.Untyped]lux.Untyped{}}
	a.fused.Outputs, a.fused.Replace = nil, slices.Clone(c.Program.Replace)
	steps := []func() error{a.pairSinks, a.feed, a.openSizer, a.keepResults}
	if body != nil {
		steps = []func() error{a.pairSinks, a.feed, a.wireInputs, a.wireOutputs, a.checkWired}
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return a, err
		}
	}
	for _, out := range a.Out {
		var images []planes.Image
		for _, u := range out.outputs {
			im, err := a.image(u)
			if images = append(images, im); err != nil {
				return a, err
			}
		}
		if err := a.deliver(ctx, out.sink, images); err != nil {
			return a, err
		}
	}
	return a, nil
}

// pairSinks gives an output to each sink that names none.
func (a *assembly) pairSinks() error {
	a.Out = slices.Clone(a.Out)
	outputs := untyped(a.Program.Outputs)
	for i, out := range a.Out {
		if len(out.outputs) > 0 {
			continue
		}
		free := slices.IndexFunc(outputs, func(u lux.Untyped) bool { return !a.isSent(u) })
		if free < 0 && len(outputs) != 1 {
			return errors.New("the pipeline has no output left for a sink")
		}
		a.Out[i].outputs = []lux.Untyped{outputs[max(free, 0)]}
	}
	return nil
}

func (a *assembly) isSent(u lux.Untyped) bool {
	return slices.ContainsFunc(a.Out, func(out Out) bool { return slices.Contains(out.outputs, u) })
}

// collected lists what the collectors take, in order.
func (a *assembly) collected() (list []lux.Untyped) {
	for _, c := range a.Collect {
		for _, u := range c.of {
			if with, ok := a.fed[u]; ok {
				u = with
			}
			list = append(list, u)
		}
	}
	return list
}

// wanted lists, once each, all that the user's program computes in a stream.
func (a *assembly) wanted() (list []lux.Output) {
	all := untyped(a.Program.Outputs)
	for _, out := range a.Out {
		all = append(all, out.outputs...)
	}
	for _, state := range a.Program.State {
		all = append(all, state.Next)
	}
	for _, u := range append(all, a.collected()...) {
		if !slices.Contains(list, lux.Output(u)) {
			list = append(list, u)
		}
	}
	return list
}

// keepResults makes outputs of the state, of what is collected, and of what goes nowhere.
func (a *assembly) keepResults() error {
	for _, state := range a.Program.State {
		a.carried = append(a.carried, a.keep(state.Next))
		a.fused.Replace = append(a.fused.Replace, state.Recall)
	}
	for _, u := range a.collected() {
		a.results = append(a.results, a.keep(u))
	}
	for _, u := range untyped(a.Program.Outputs) {
		if !a.isSent(u) && !slices.Contains(a.fused.Outputs, lux.Output(u)) {
			a.results = append(a.results, a.keep(u))
		}
	}
	return nil
}

func (a *assembly) keep(u lux.Untyped) result {
	r := result{u, u}
	if slices.Contains(a.fused.Outputs, lux.Output(u)) {
		r.output = u.Cast(u.Type()) // a copy, since an output has one buffer
	}
	a.fused.Outputs = append(a.fused.Outputs, r.output)
	return r
}

// closeArgs closes the buffers among some arguments.
func closeArgs(args []lux.Arg) (err error) {
	for _, arg := range args {
		if _, b := arg.Buffer(); b != nil {
			err = errors.Join(err, b.Close())
		}
	}
	return err
}
