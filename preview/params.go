package preview

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/preview/internal/render"
	"github.com/lux/lux/preview/internal/ui"
)

// Set changes parameters, and moves their sliders. If it gives an error, nothing has changed.
func (w *Window) Set(args ...lux.Arg) error {
	for _, arg := range args {
		i := slices.IndexFunc(w.params, func(p lux.ParamInfo) bool { return p.Takes(arg) })
		if i < 0 {
			return errors.New("an argument is for none of the program's parameters")
		}
		// This checks the range, and an array's length.
		if _, err := w.params[i].Parse(w.params[i].In([]lux.Arg{arg})); err != nil {
			return err
		}
	}
	w.setting.Lock()
	defer w.setting.Unlock()
	w.mu.Lock()
	player := w.player
	w.mu.Unlock()
	if player != nil {
		if err := player.set(args); err != nil {
			return err
		}
	}
	return w.tell(func() { w.values = w.changed(w.values.Args, args) })
}

// Args gives the parameters that have been set, whether by the options, a file, a slider or Set.
func (w *Window) Args() []lux.Arg {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.values.Args)
}

// changed is called under w.mu.
func (w *Window) changed(old, args []lux.Arg) *render.Params {
	w.versions++
	next := &render.Params{Args: slices.Clone(old), Version: w.versions}
	for _, arg := range args {
		next.Args = append(slices.DeleteFunc(next.Args, arg.Overrides), arg)
	}
	return next
}

// without gives the arguments whose parameters the others leave alone.
func without(args, others []lux.Arg) []lux.Arg {
	return slices.DeleteFunc(slices.Clone(args), func(arg lux.Arg) bool { return slices.ContainsFunc(others, arg.Overrides) })
}

func find(params []lux.ParamInfo, name string) (lux.ParamInfo, error) {
	i := slices.IndexFunc(params, func(p lux.ParamInfo) bool { return p.Name == name })
	if i < 0 {
		return lux.ParamInfo{}, fmt.Errorf("there is no parameter %q", name)
	}
	return params[i], nil
}

// sliders makes those that the options ask for, among the parameters that have an effect.
func (w *Window) sliders(effective []lux.ParamInfo) (list []*ui.Slider, err error) {
	params := slices.SortedStableFunc(slices.Values(effective), func(a, b lux.ParamInfo) int { return strings.Compare(a.Name, b.Name) })
	if w.options.Sliders != nil {
		params = nil
	}
	for _, name := range w.options.Sliders {
		param, err := find(w.params, name)
		if err != nil {
			return nil, err
		}
		if ui.NewSlider(param) == nil {
			return nil, fmt.Errorf("%s can have no slider; it must be a scalar, with a range from Within", name)
		}
		if slices.Contains(effective, param) {
			params = append(params, param)
		}
	}
	for _, param := range params {
		if s := ui.NewSlider(param); s != nil {
			list = append(list, s)
		}
	}
	return list, nil
}
