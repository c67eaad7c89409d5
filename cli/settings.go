package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lux/lux"
)

// Settings holds the values of parameters by name, as they are written after --set.
type Settings map[string]string

// parseSettings reads param=value words. Of two for one parameter, the last counts.
func parseSettings(words []string) (Settings, error) {
	s := Settings{}
	for _, word := range words {
		name, value, ok := strings.Cut(word, "=")
		if !ok {
			return nil, usageError{fmt.Errorf("--set takes param=value, not %q", word)}
		}
		s[name] = value
	}
	return s, nil
}

// under gives the settings of both, with those of over counting.
func (s Settings) under(over Settings) Settings {
	both := Settings{}
	maps.Copy(both, s)
	maps.Copy(both, over)
	return both
}

// args checks the settings against a pipeline's parameters, and passes over its choices.
func (s Settings) args(params []lux.ParamInfo, choices []choice) (args []lux.Arg, err error) {
	known := append(namesOf(params, func(p lux.ParamInfo) string { return p.Name }), namesOf(choices, func(c choice) string { return c.name })...)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		i := slices.Index(known, name)
		switch {
		case len(known) == 0:
			return nil, fmt.Errorf("there is no parameter %q; this pipeline has none", name)
		case i < 0:
			return nil, fmt.Errorf("there is no parameter %q; choose from %s", name, strings.Join(slices.Sorted(slices.Values(known)), ", "))
		case i >= len(params):
			continue
		}
		arg, err := params[i].Parse(s[name])
		if err != nil {
			return nil, fmt.Errorf("cannot set %w", err)
		}
		args = append(args, arg)
	}
	return args, nil
}
