package samples_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
	"github.com/lux/lux/samples/bilateralgrid"
	"github.com/lux/lux/samples/blur"
	"github.com/lux/lux/samples/camera"
	"github.com/lux/lux/samples/harris"
	"github.com/lux/lux/samples/hist"
	"github.com/lux/lux/samples/iirblur"
	"github.com/lux/lux/samples/isp"
	"github.com/lux/lux/samples/locallaplacian"
	"github.com/lux/lux/samples/nlmeans"
	"github.com/lux/lux/samples/stencilchain"
	"github.com/lux/lux/samples/unsharp"
	"github.com/lux/lux/schedule"
)

// TestMain spares lavapipe its own optimizer, which takes longer than these small runs.
func TestMain(m *testing.M) {
	if err := os.Setenv("GALLIVM_PERF", "nopt"); err != nil {
		panic(err)
	}
	m.Run()
}

type sample struct {
	name    string
	program lux.Program
	// input names the array whose result is known.
	input     string
	tolerance bench.Tolerance
	// smallest is the least legal size of input, and brightest its greatest value.
	smallest  [2]int
	brightest float64
	// settings, if there are any, are tried at awkward shapes in the place of the defaults.
	settings map[string]string
	trial    trial
}

// A trial says how many forms of a sample are compiled for awkward shapes, which is what takes the time.
type trial int

const (
	// thorough is several sizes and layouts.
	thorough trial = iota
	// specialized is the smallest size, and then any size.
	specialized
	// open is only the form for any size.
	open
)

var samples = []sample{
	{"blur", blur.New().Program, "gray_u16", bench.Tolerance{}, [2]int{3, 3}, 65535, nil, thorough},
	{"unsharp", unsharp.New().Program, "rgb_f32", bench.Tolerance{Max: 1e-5}, [2]int{1, 1}, 1, nil, thorough},
	{"harris", harris.New().Program, "rgb_f32", bench.Tolerance{Max: 1e-7}, [2]int{5, 5}, 1, nil, thorough},
	{"isp", isp.New().Program, "bayer_u16", bench.Tolerance{Max: 3, Share: 0.995}, [2]int{96, 56}, 1023, nil, thorough},
	{"stencil_chain", stencilchain.New().Program, "gray_u16", bench.Tolerance{}, [2]int{1, 1}, 65535, nil, thorough},
	{"hist", hist.New().Program, "rgb_u8", bench.Tolerance{Max: 8, Share: 0.95}, [2]int{1, 1}, 255, nil, specialized},
	{"iir_blur", iirblur.New().Program, "rgb_f32", bench.Tolerance{Max: 1e-5}, [2]int{1, 1}, 1, map[string]string{"alpha": "0.3"}, specialized},
	{
		"bilateral_grid", bilateralgrid.New().Program, "gray_f32", bench.Tolerance{Max: 0.02, Share: 0.999, Near: 1e-5}, [2]int{1, 1}, 1,
		map[string]string{"r_sigma": "0.03"}, specialized,
	},
	{
		"local_laplacian", locallaplacian.New().Program, "rgb_u16", bench.Tolerance{Max: 128, Share: 0.99, Near: 2}, [2]int{1, 1}, 65535,
		map[string]string{"levels": "11", "alpha": "0.2", "beta": "0.5"}, open,
	},
	{
		"nl_means", nlmeans.New().Program, "rgb_f32", bench.Tolerance{Max: 1e-5}, [2]int{1, 1}, 1,
		map[string]string{"patch": "5", "search": "3", "sigma": "0.3"}, specialized,
	},
	{"camera", camera.New().Program, "", bench.Tolerance{Max: 1, Share: 0.99}, [2]int{1, 1}, 65535, nil, thorough},
}

// eachSchedule checks the hand schedule and the default one, on every target.
func eachSchedule(t *testing.T, program lux.Program, check func(t *testing.T, what string, p *lux.Pipeline)) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		check(t, "hand schedule", luxtest.Compile(t, program, opts))
		if opts.Target != luxtest.Eval {
			opts.Schedule = schedule.New()
			check(t, "default schedule", luxtest.Compile(t, program, opts))
		}
	})
}

func run(t *testing.T, p *lux.Pipeline, args ...lux.Arg) *buffer.Untyped {
	t.Helper()
	outs, err := p.NewOutputs(args...)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Run(t.Context(), append(args, p.Outputs()[0].Bind(outs[0]))...); err != nil {
		t.Fatal(err)
	}
	if kind, _ := p.Target(); kind == "vulkan" && p.Stats().HostStages != 0 {
		t.Error("a stage ran on the host")
	}
	return outs[0]
}

// runWith runs a pipeline of one input with the given values of parameters.
func runWith(t *testing.T, p *lux.Pipeline, in *buffer.Untyped, settings map[string]string) *buffer.Untyped {
	t.Helper()
	return runOn(t, p, []*buffer.Untyped{in}, settings)
}

func runOn(t *testing.T, p *lux.Pipeline, inputs []*buffer.Untyped, settings map[string]string) *buffer.Untyped {
	t.Helper()
	var args []lux.Arg
	for i, in := range inputs {
		args = append(args, p.Inputs()[i].Bind(in))
	}
	for _, param := range p.Params() {
		if value, ok := settings[param.Name]; ok {
			args = append(args, buffer.Must(param.Parse(value)))
		}
	}
	if len(args) != len(inputs)+len(settings) {
		t.Fatalf("the pipeline lacks some of %v", settings)
	}
	return run(t, p, args...)
}

func compare(t *testing.T, what string, got, want *buffer.Untyped, tolerance bench.Tolerance) {
	t.Helper()
	// A share says nothing of a handful of values, so one may always differ.
	tolerance.Share = min(tolerance.Share, 1-1.5/float64(want.Len()))
	if err := tolerance.Check(got, want); err != nil {
		t.Errorf("%s: %v", what, err)
	}
}

func readArray(t *testing.T, name string) *buffer.Untyped {
	t.Helper()
	file, err := media.Read(fixtures.Path(t, "workloads/"+name+".npy"), media.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return file.Buffer
}

func TestWorkloadsMatchTheirExpectedFiles(t *testing.T) {
	for _, s := range samples {
		if s.input == "" {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			in, want := readArray(t, s.input), readArray(t, s.name+".expected")
			eachSchedule(t, s.program, func(t *testing.T, what string, p *lux.Pipeline) {
				compare(t, what, runWith(t, p, in, nil), want, s.tolerance)
			})
		})
	}
}

// randomInput makes an image of the given size. Interleaved, a grey one is one
// channel of a colour image.
func (s sample) randomInput(t *testing.T, in lux.BufferInfo, size [2]int, interleaved bool) *buffer.Untyped {
	t.Helper()
	options := buffer.Options{}
	if interleaved {
		options.Order = []int{2, 0, 1}
	}
	b := buffer.Must(buffer.NewUntyped(in.Type, options, size[0], size[1], 3))
	rng := rand.New(rand.NewPCG(1, uint64(size[0])))
	luxtest.Fill(t, b, func() uint64 {
		v := s.brightest * (0.5 + rng.Float64()/2)
		if in.Type.IsFloat() {
			return in.Type.FloatBits(v)
		}
		return uint64(v)
	})
	if in.Rank == 2 {
		return buffer.Must(b.Slice(2, 1))
	}
	return b
}

// awkwardRuns lists, for each of some fresh pipelines, the inputs that it runs on in turn.
func (s sample) awkwardRuns(t *testing.T, info lux.BufferInfo) [][]*buffer.Untyped {
	planar := func(size [2]int) *buffer.Untyped { return s.randomInput(t, info, size, false) }
	switch smallest := planar(s.smallest); s.trial {
	case open:
		return [][]*buffer.Untyped{{planar([2]int{163, 67}), smallest}}
	case specialized:
		return [][]*buffer.Untyped{{smallest, planar([2]int{163, 67})}}
	default:
		// In this order, a pipeline is specialized, then left open to any size, then specialized again.
		return [][]*buffer.Untyped{
			{planar([2]int{307, 67}), planar([2]int{163, 131}), smallest, s.randomInput(t, info, [2]int{229, 59}, true)},
			{smallest},
		}
	}
}

// awkwardTargets gives the i'th sample all that compile under -soak, and otherwise the CPU and each kind of device in turn.
func (s sample) awkwardTargets(i int) []string {
	switch {
	case *soak:
		return luxtest.Compiled
	case s.name == "stencil_chain": // lavapipe takes half a minute over its 64 kernels
		return []string{luxtest.CPU}
	}
	return []string{luxtest.CPU, []string{luxtest.Minimum, luxtest.Vulkan}[i%2]}
}

func TestSamplesMatchTheEvaluatorAtAwkwardShapes(t *testing.T) {
	for i, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			reference := luxtest.Compile(t, s.program, lux.Options{Target: luxtest.Eval})
			runs, want := s.awkwardRuns(t, reference.Inputs()[0]), map[*buffer.Untyped]*buffer.Untyped{}
			for _, in := range slices.Concat(runs...) {
				want[in] = runWith(t, reference, in, s.settings)
			}
			luxtest.Each(t, s.awkwardTargets(i), func(t *testing.T, opts lux.Options) {
				opts.Dynamic = s.trial == open
				for _, inputs := range runs {
					p := luxtest.Compile(t, s.program, opts)
					for _, in := range inputs {
						compare(t, fmt.Sprint(in.Dims()), runWith(t, p, in, s.settings), want[in], s.tolerance)
					}
				}
			})
		})
	}
}

func TestUnsharpKeepsBlackPixels(t *testing.T) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		in := buffer.Must(buffer.From([]float32{0, 1, 0, 1, 0, 1}, 2, 1, 3))
		out := luxtest.Floats(t, runWith(t, luxtest.Compile(t, unsharp.New().Program, opts), in.Untyped(), nil))
		if out[0] != 0 || out[2] != 0 || out[4] != 0 || !(out[1] > 1) {
			t.Errorf("black and white became %v", out)
		}
	})
}
