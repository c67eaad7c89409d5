package lux_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// chain is a pipeline of the given number of small stencils.
func chain(stages int) (funcs []*lux.Func[int32]) {
	last := lux.RepeatEdge(image)
	for i := range stages {
		last = lux.Define(fmt.Sprint("stage", i), lux.Vars{x, y}, last.At(x.SubK(1), y).Add(last.At(x.AddK(1), y), last.At(x, y.AddK(1)).MulK(int32(i+2))))
		funcs = append(funcs, last)
	}
	return funcs
}

// chainSchedules are the usual ways to run a chain.
var chainSchedules = map[string]func(s *schedule.Schedule, funcs []*lux.Func[int32]){
	"default": func(*schedule.Schedule, []*lux.Func[int32]) {},
	"root": func(s *schedule.Schedule, funcs []*lux.Func[int32]) {
		for _, f := range funcs {
			s.Func(f).ComputeRoot()
		}
	},
	"tiles": func(s *schedule.Schedule, funcs []*lux.Func[int32]) {
		for group := range slices.Chunk(funcs, 4) {
			s.Func(group[3]).GPUTile(x, y, xi, yi, 16, 8)
			for _, f := range group[:3] {
				s.Func(f).ComputeAt(group[3], x).GPUThreads(x, y)
			}
		}
	},
	"pairs": func(s *schedule.Schedule, funcs []*lux.Func[int32]) {
		for pair := range slices.Chunk(funcs, 2) {
			s.Func(pair[0]).ComputeAt(pair[1], y)
			s.Func(pair[1]).ComputeRoot()
		}
	},
	"lines": func(s *schedule.Schedule, funcs []*lux.Func[int32]) {
		out := funcs[len(funcs)-1]
		s.Func(out).Split(y, z, y, 64).Parallel(z).Vectorize(x, 8)
		for _, f := range funcs[:len(funcs)-1] {
			s.Func(f).StoreAt(out, z).ComputeAt(out, y).Vectorize(x, 8)
		}
	},
}

// deep reuses its subexpressions, so that as a tree it would have 2⁶⁰ nodes.
func deep(kind string) *lux.Func[int32] {
	v, at := image.At(x, y), x.AddK(0)
	for i := range int32(60) {
		switch kind {
		case "values":
			v = v.Mul(v).Add(v.ShrK(3)).XorK(i)
		case "sums":
			v = v.Add(v)
		case "selects":
			v = lux.Select(v.GtK(i), v.SubK(i), v.MulK(3))
		case "coordinates":
			at = lux.Max(at.SubK(1), at.DivK(2))
			v = lux.RepeatEdge(image).At(at, y)
		case "funcs":
			f := lux.Define("f", lux.Vars{x, y}, v)
			v = f.At(x, y).Mul(f.At(x, y).AddK(i))
		}
	}
	return lux.Define("deep", lux.Vars{x, y}, v)
}

var deepKinds = []string{"values", "sums", "selects", "coordinates", "funcs"}

// prepare compiles out down to the device's or the processor's code.
func prepare(tb testing.TB, opts lux.Options, out *lux.Func[int32]) {
	p, err := lux.Compile(opts, out)
	if err == nil {
		err = errors.Join(p.Prepare(image.Bind(blank[int32](640, 480)), out.Into(blank[int32](640, 480))), p.Close())
	}
	if err != nil {
		tb.Fatal(err)
	}
}

// Allocations stand in for time, which BenchmarkCompile measures.
func TestCompilingGrowsLinearly(t *testing.T) {
	for name, direct := range chainSchedules {
		var allocations [2]float64
		for i, stages := range []int{16, 160} {
			funcs, s := chain(stages), schedule.New()
			direct(s, funcs)
			opts := lux.Options{Target: luxtest.CPU, Schedule: s, Observe: func(pass string, _ ir.Stmt) error {
				return map[string]error{lux.LastPass: errors.ErrUnsupported}[pass] // the rest is LLVM's
			}}
			allocations[i] = testing.AllocsPerRun(1, func() {
				err := compile(t, opts, funcs[stages-1]).Prepare(image.Bind(blank[int32](640, 480)), funcs[stages-1].Into(blank[int32](640, 480)))
				if !errors.Is(err, errors.ErrUnsupported) {
					t.Fatal(err)
				}
			})
		}
		if allocations[1] > 15*allocations[0] {
			t.Errorf("%s: ten times the stages take %.1f times the allocations", name, allocations[1]/allocations[0])
		}
	}
}

func TestDeepExpressionsCompile(t *testing.T) {
	each(t, []string{luxtest.CPU, luxtest.Vulkan}, func(t *testing.T, opts lux.Options) {
		for _, kind := range deepKinds {
			agree(t, opts, noisy(blank[int32](32, 3)), deep(kind).SizedLike(image))
		}
	})
}

func BenchmarkCompile(b *testing.B) {
	for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
		for _, name := range slices.Sorted(maps.Keys(chainSchedules)) {
			for _, stages := range []int{32, 320} {
				funcs, s := chain(stages), schedule.New()
				chainSchedules[name](s, funcs)
				b.Run(fmt.Sprint(target, "/", name, "/", stages), func(b *testing.B) {
					for b.Loop() {
						prepare(b, lux.Options{Target: target, Schedule: s}, funcs[stages-1])
					}
				})
			}
		}
		for _, kind := range deepKinds {
			b.Run(target+"/deep/"+kind, func(b *testing.B) {
				for b.Loop() {
					prepare(b, lux.Options{Target: target}, deep(kind))
				}
			})
		}
	}
}
