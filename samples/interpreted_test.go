package samples_test

import (
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/samples/convlayer"
	"github.com/lux/lux/samples/matmul"
	"github.com/lux/lux/samples/temporaldenoise"
)

var soak = flag.Bool("soak", false, "run each sample on every device, and interpret it with both schedules")

// An interpreted sample has inputs for one pipeline, which is specialized to the first and then open to any size.
type interpreted struct {
	name      string
	program   lux.Program
	tolerance bench.Tolerance
	inputs    func(p *lux.Pipeline) [][]*buffer.Untyped
}

func interpretedSamples(t *testing.T) (list []interpreted) {
	for _, s := range samples {
		list = append(list, interpreted{s.name, s.program, s.tolerance, func(p *lux.Pipeline) [][]*buffer.Untyped {
			larger := func(dx, dy int) []*buffer.Untyped {
				return []*buffer.Untyped{s.randomInput(t, p.Inputs()[0], [2]int{s.smallest[0] + dx, s.smallest[1] + dy}, false)}
			}
			return [][]*buffer.Untyped{larger(70, 18), larger(10, 36)}
		}})
	}
	pictures := func(input bench.InputFunc) func(*lux.Pipeline) [][]*buffer.Untyped {
		return func(p *lux.Pipeline) [][]*buffer.Untyped {
			w := bench.Workload{Input: input}
			return [][]*buffer.Untyped{buffer.Must(w.Inputs(p, bench.Size{Width: 71, Height: 19})), buffer.Must(w.Inputs(p, bench.Size{Width: 11, Height: 37}))}
		}
	}
	for _, s := range unscheduledSamples {
		list = append(list, interpreted{s.name, s.program, s.tolerance, pictures(s.input)})
	}
	arrays := func(extents ...map[string][]int) func(*lux.Pipeline) [][]*buffer.Untyped {
		return func(p *lux.Pipeline) (sets [][]*buffer.Untyped) {
			for _, each := range extents {
				sets = append(sets, buffer.Must(bench.Workload{Input: bench.Random(each)}.Inputs(p, bench.Size{Width: 1, Height: 1})))
			}
			return sets
		}
	}
	return append(list,
		interpreted{"temporal_denoise", temporaldenoise.New().Program, bench.Tolerance{Max: 1e-5}, pictures(bench.Photo)},
		interpreted{"matmul", matmul.New().Program, bench.Tolerance{Relative: 1e-4}, arrays(
			map[string][]int{"a": {43, 37}, "b": {69, 43}}, map[string][]int{"a": {5, 67}, "b": {3, 5}})},
		interpreted{"conv_layer", convlayer.New().Program, bench.Tolerance{Relative: 1e-4}, arrays(
			map[string][]int{"in": {7, 13, 5, 1}, "filter": {37, 3, 3, 7}, "bias": {37}}, map[string][]int{"in": {2, 4, 7, 2}, "filter": {3, 3, 3, 2}, "bias": {3}})})
}

func (s interpreted) results(t *testing.T, p *lux.Pipeline, sets [][]*buffer.Untyped) (results [][]*buffer.Untyped) {
	for _, inputs := range sets {
		var args []lux.Arg
		for i, in := range inputs {
			args = append(args, p.Inputs()[i].Bind(in))
		}
		outputs := buffer.Must(p.NewOutputs(args...))
		for i, out := range outputs {
			args = append(args, p.Outputs()[i].Bind(out))
		}
		if err := p.Run(t.Context(), args...); err != nil {
			t.Fatal(err)
		}
		results = append(results, outputs)
	}
	return results
}

// Without -soak, each sample has one device, one schedule and one size, in turn.
func TestSamplesAreRightOnTheInterpreter(t *testing.T) {
	// The cramped device would divide some of their intermediates among hundreds of bindings.
	targets := slices.DeleteFunc(luxtest.Interpreted(), func(target string) bool { return target == "interpreter:cramped" })
	for turn, s := range interpretedSamples(t) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			reference := luxtest.Compile(t, s.program, lux.Options{Target: luxtest.Eval})
			sets := s.inputs(reference)
			if !*soak {
				sets = sets[:1]
			}
			want := sync.OnceValue(func() [][]*buffer.Untyped { return s.results(t, reference, sets) })
			programs := []lux.Program{s.program.Unscheduled()}
			if s.program.GPU != nil {
				programs = append(programs, s.program)
			}
			for i, target := range targets {
				for j, program := range programs {
					if *soak || i == turn%len(targets) && j == turn%len(programs) {
						t.Run(target+[]string{"/auto", "/hand"}[j], func(t *testing.T) {
							for k, outputs := range s.results(t, luxtest.Compile(t, program, luxtest.Options(t, target)), sets) {
								for n, got := range outputs {
									compare(t, fmt.Sprint(got.Extents()), got, want()[k][n], s.tolerance)
								}
							}
						})
					}
				}
			}
		})
	}
}
