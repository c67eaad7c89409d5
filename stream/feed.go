package stream

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/filter/planes"
	"github.com/lux/lux/media/frame"
)

// freeInputs lists those that neither a source nor an argument is named for.
func (a *assembly) freeInputs() []lux.Untyped {
	var taken []lux.Untyped
	for _, in := range a.In {
		taken = append(taken, in.inputs...)
	}
	for _, arg := range a.Args {
		taken = append(taken, lux.UntypedOf(arg))
	}
	program := lux.Program{Outputs: a.wanted(), Replace: a.Program.Replace}
	if a.body != nil {
		program = a.Program.Carrying()
		for _, state := range a.Program.State {
			taken = append(taken, state.Stored)
		}
	}
	return slices.DeleteFunc(program.Inputs(), func(u lux.Untyped) bool { return slices.Contains(taken, u) })
}

// feed puts the stages that unpack each source in the place of its inputs.
func (a *assembly) feed() error {
	if len(a.wanted()) == 0 {
		return errors.New("there are no outputs; list them in the Program")
	}
	free := a.freeInputs()
	for i, in := range a.In {
		info := in.source.Info()
		if len(in.inputs) == 0 && len(free) > 0 {
			in.inputs, free = free[:1], free[1:]
		}
		if err := info.Check(); err != nil {
			return fmt.Errorf("%s: %w", nameOf(in.source), err)
		}
		picture, views := a.unpack(info.Layout)
		if err := a.connect(picture, in.inputs); err != nil {
			return fmt.Errorf("cannot use %s: %w", nameOf(in.source), err)
		}
		if a.ins = append(a.ins, port{info.Layout, views, in.inputs}); i == 0 {
			a.first = picture
		}
	}
	if len(free) > 0 {
		return fmt.Errorf("nothing feeds the input %s; give it a source or a constant", free[0].Name())
	}
	return nil
}

func (a *assembly) unpack(l frame.Layout) (planes.Picture, []planes.View) {
	if a.body == nil {
		return planes.Unpack(l)
	}
	return unpackPinned(l)
}

func (a *assembly) connect(picture planes.Picture, inputs []lux.Untyped) error {
	switch n := len(inputs); {
	case n == 0:
		return errors.New("the pipeline has no input left for it")
	case slices.Contains(inputs, lux.Untyped{}):
		return errors.New("one of its inputs is not set; make it with lux.NewInput")
	case n > 1 && n != picture.Components():
		return fmt.Errorf("it has %d components, but is given %d inputs", picture.Components(), n)
	}
	for i, u := range inputs {
		var with lux.Untyped
		var err error
		if len(inputs) > 1 {
			with, err = picture.Component(i, u.Type())
		} else {
			with, err = picture.As(u.Type(), u.Rank())
		}
		if err != nil {
			return fmt.Errorf("for the input %s: %w", u.Name(), err)
		}
		if with.Rank() != u.Rank() {
			return fmt.Errorf("a component has 2 dimensions, but the input %s has %d", u.Name(), u.Rank())
		}
		a.fed[u], a.fused.Replace = with, append(a.fused.Replace, lux.Replace(u, with))
	}
	return nil
}

func nameOf(source frame.Source) string {
	if name := source.Info().Name; name != "" {
		return name
	}
	return "a source"
}
