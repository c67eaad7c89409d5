package render

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lux/lux"
)

// Stages is all that can be shown of a program: its first output, then its inputs and other Funcs.
// Each is compiled when it is first asked for.
type Stages struct {
	program lux.Program
	options lux.Options
	inputs  []lux.Untyped
	list    []*stage
	// whole has all of the program's parameters, and holds the target. It never runs.
	whole *lux.Pipeline
}

type stage struct {
	name string
	of   lux.Untyped
	// input is its place among the inputs, or -1 if it is computed.
	input    int
	pipeline *lux.Pipeline
	// scheduled says that the pipeline follows a schedule that was written for the program.
	scheduled bool
	// probe is the program with the input standIn in this stage's place. What it needs of that is the stage's region.
	probe   *lux.Pipeline
	standIn lux.Untyped
	// perPixel is what computing and sampling took when it was last measured, in nanoseconds.
	perPixel float64
}

// unmeasured is the cost of a pixel until one has been computed: about that of a camera pipeline on two cores.
const unmeasured = 5 * float64(time.Nanosecond)

// NewStages checks a program. One with no outputs stands for showing a buffer as it is.
func NewStages(program lux.Program, options lux.Options) (s *Stages, err error) {
	options.Dynamic = true // the region changes with every zoom
	s = &Stages{program: program, options: options}
	if len(program.Outputs) == 0 {
		s.list = []*stage{{name: "picture"}}
		s.whole, err = lux.Compile(options, lux.Define("nothing", lux.Vars{lux.NewVar("x")}, lux.I(0)))
		return s, err
	}
	if s.whole, err = program.Compile(options); err != nil {
		return nil, err
	}
	s.inputs = program.Inputs()
	funcs := program.Funcs()
	if s.whole.IsGenerated() {
		funcs = nil // it computes only its outputs
	}
	for _, f := range slices.Concat([]lux.Untyped{program.Outputs[0].Untyped()}, s.inputs, funcs) {
		if !slices.ContainsFunc(s.list, func(st *stage) bool { return st.of == f }) {
			s.list = append(s.list, &stage{name: s.unusedName(f.Name()), of: f, input: slices.Index(s.inputs, f), perPixel: unmeasured})
		}
	}
	return s, nil
}

func (s *Stages) unusedName(base string) string {
	name, taken := base, s.Names()
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s#%d", base, n)
	}
	return name
}

// Names has a different one for each stage.
func (s *Stages) Names() (names []string) {
	for _, st := range s.list {
		names = append(names, st.name)
	}
	return names
}

// Inputs lists the program's.
func (s *Stages) Inputs() []lux.Untyped { return s.inputs }

// Pipeline gives the program's parameters and target. It is not to be run.
func (s *Stages) Pipeline() *lux.Pipeline { return s.whole }

// Beside gives the options for the window's own kernels, which run where the program does.
// The evaluator is too slow to draw with, generated code may have no LLVM beside it, and a window needs Vulkan anyway.
func (s *Stages) Beside() lux.Options {
	options := s.options
	if kind, _ := s.whole.Target(); kind == "eval" || kind == "cpu" && s.whole.IsGenerated() {
		options.Target = "vulkan"
	}
	return options
}

// Close frees the pipelines.
func (s *Stages) Close() error {
	err := s.whole.Close()
	for _, st := range s.list {
		err = errors.Join(err, st.pipeline.Close(), st.probe.Close())
	}
	return err
}

// compile gives a stage its pipeline. The program's own schedule is for its outputs as a whole.
func (s *Stages) compile(st *stage) (err error) {
	switch {
	case st.pipeline != nil:
	case st == s.list[0] && s.whole.IsGenerated():
		st.pipeline, err = s.program.Compile(s.options)
	case st == s.list[0] && len(s.program.Outputs) == 1:
		st.pipeline, err = s.program.Compile(s.options)
		st.scheduled = true
	default:
		err = s.compileAutomatic(st)
	}
	return err
}

func (s *Stages) compileAutomatic(st *stage) error {
	options := s.options
	options.Schedule = nil
	p, err := lux.Program{Outputs: []lux.Output{st.of}, Replace: s.program.Replace}.Compile(options)
	if err != nil {
		return err
	}
	st.pipeline, p, st.scheduled = p, st.pipeline, false
	return p.Close()
}

func (s *Stages) compileProbe(st *stage) (err error) {
	if st.probe == nil {
		st.standIn = lux.NewUntypedInput(st.name, st.of.Type(), st.of.Rank())
		replace := append(slices.Clone(s.program.Replace), lux.Replace(st.of, st.standIn))
		st.probe, err = lux.Program{Outputs: s.program.Outputs, Replace: replace}.Compile(lux.Options{Target: "eval"})
	}
	return err
}
