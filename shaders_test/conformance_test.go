package shaders

import (
	"errors"
	"flag"
	"regexp"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/conformance"
	"github.com/lux/lux/internal/luxtest"
)

func init() {
	flag.IntVar(&conformance.Samples, "samples", conformance.Samples, "how many operands of each kind the maths functions are tried on")
}

// conform runs the cases whose names, as group/case/form, match a pattern.
func conform(t *testing.T, opts lux.Options, pattern string) {
	wanted, count := regexp.MustCompile(pattern), 0
	for _, g := range conformance.Groups {
		for _, c := range g.Cases() {
			if name := g.Name + "/" + c.Name; wanted.MatchString(name) {
				count++
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					notes, err := c.Run(t.Context(), opts)
					if err != nil && !errors.Is(err, conformance.ErrLacking) {
						t.Fatal(err)
					}
					for _, note := range notes {
						t.Log(note)
					}
				})
			}
		}
	}
	if count == 0 {
		t.Errorf("no case matches %q", pattern)
	}
}

func TestConformance(t *testing.T) {
	luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) { conform(t, opts, "") })
	t.Run(luxtest.Eval, func(t *testing.T) { conform(t, luxtest.Options(t, luxtest.Eval), "^maths/") })
}
