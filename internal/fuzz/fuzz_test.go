package fuzz

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
)

func TestMain(m *testing.M) {
	library().stock(ir.Int32, misdeeds)
	ServeIfWorker()
	os.Exit(m.Run())
}

// shortSet is the number of seeds that always run on each target.
var shortSet = map[string]uint64{luxtest.CPU: 280, luxtest.Vulkan: 130, luxtest.Minimum: 100}

func TestRandomPipelinesMatchTheEvaluator(t *testing.T) {
	for _, target := range Targets {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			s := Campaign{Target: target, Count: shortSet[target], Shrinks: 300}.Run()
			t.Log(s)
			for _, f := range s.Failures {
				t.Error(f)
			}
			for _, g := range rewriteGoals() {
				if s.reached[g.key] == 0 && len(s.Failures) == 0 {
					t.Errorf("lux made no rewrite of the kind %s", g.name)
				}
			}
			if s.Refused() > s.Passed/2 {
				t.Errorf("%d schedules were refused, for %d that ran", s.Refused(), s.Passed)
			}
		})
	}
}

// Each has seeds of its own. `make soak` runs many more.
func TestRandomPipelinesOnOtherDevices(t *testing.T) {
	const seeds = 6
	first := uint64(1000)
	campaign := func(t *testing.T, target string) {
		first += seeds
		for _, f := range (Campaign{Target: target, First: first, Count: seeds, Shrinks: 300}).Run().Failures {
			t.Error(f)
		}
	}
	for _, profile := range luxtest.Profiles() {
		if !slices.Contains(Targets, profile) {
			t.Run(profile, func(t *testing.T) { campaign(t, profile) })
		}
	}
	for _, size := range []int{4, 16} {
		t.Run(fmt.Sprint("subgroups of ", size), func(t *testing.T) {
			t.Setenv("LP_NATIVE_VECTOR_WIDTH", fmt.Sprint(32*size)) // for the workers
			campaign(t, luxtest.Vulkan)
		})
	}
}

func TestRandomPipelinesOnTheInterpreter(t *testing.T) {
	for _, f := range (Campaign{Target: luxtest.Interpreter, Count: 130, Shrinks: 300}).Run().Failures {
		t.Error(f)
	}
}

// BenchmarkCases runs cases in this process, so that they can be profiled.
func BenchmarkCases(b *testing.B) {
	for _, target := range Targets {
		b.Run(target, func(b *testing.B) {
			for seed := uint64(0); b.Loop(); seed++ {
				c := draw(target, seed, 0)
				judge(request{c.source(), c.outputs, c.setup, Campaign{}.rigourOf(seed)})
			}
		})
	}
}
