package samples_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
	"github.com/lux/lux/samples/blur"
	"github.com/lux/lux/samples/camera"
	"github.com/lux/lux/samples/harris"
	"github.com/lux/lux/samples/isp"
	"github.com/lux/lux/samples/stencilchain"
	"github.com/lux/lux/samples/unsharp"
	"github.com/lux/lux/schedule"
)

type sample struct {
	name    string
	program lux.Program
	// input names the array whose result is known.
	input string
	// All values agree within tolerance, and at least the share exact are equal.
	tolerance, exact float64
	// smallest is the least legal size of input, and brightest its greatest value.
	smallest  [2]int
	brightest float64
}

var samples = []sample{
	{"blur", blur.New().Program, "gray_u16", 0, 1, [2]int{3, 3}, 65535},
	{"unsharp", unsharp.New().Program, "rgb_f32", 1e-5, 0, [2]int{1, 1}, 1},
	{"harris", harris.New().Program, "rgb_f32", 1e-7, 0, [2]int{5, 5}, 1},
	{"isp", isp.New().Program, "bayer_u16", 3, 0.995, [2]int{96, 56}, 1023},
	{"stencil_chain", stencilchain.New().Program, "gray_u16", 0, 1, [2]int{1, 1}, 65535},
	{"camera", camera.New().Program, "", 1, 0.99, [2]int{1, 1}, 65535},
}

// compile uses the schedule for a real GPU under the minimum profile, so that it
// is tested where there is only a software one.
func (s sample) compile(t *testing.T, opts lux.Options) *lux.Pipeline {
	if path.Base(t.Name()) == luxtest.Minimum {
		opts.Schedule = s.program.GPU(schedule.Machine{GPU: true, VectorBytes: 16})
	}
	return luxtest.Compile(t, s.program, opts)
}

func run(t *testing.T, p *lux.Pipeline, in *buffer.Untyped) *buffer.Untyped {
	t.Helper()
	arg := p.Inputs()[0].Bind(in)
	outs, err := p.NewOutputs(arg)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Run(t.Context(), arg, p.Outputs()[0].Bind(outs[0])); err != nil {
		t.Fatal(err)
	}
	if kind, _ := p.Target(); kind == "vulkan" && p.Stats().HostStages != 0 {
		t.Error("a stage ran on the host")
	}
	return outs[0]
}

func (s sample) compare(t *testing.T, what string, got, want *buffer.Untyped) {
	t.Helper()
	if !slices.Equal(got.Extents(), want.Extents()) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
	a, b, equal := luxtest.Floats(t, got), luxtest.Floats(t, want), 0
	for i := range a {
		if !(math.Abs(a[i]-b[i]) <= s.tolerance) {
			t.Fatalf("%s: element %d of %v is %v, want %v", what, i, got, a[i], b[i])
		}
		if a[i] == b[i] {
			equal++
		}
	}
	// A share says nothing of a handful of values.
	if len(a)-equal > 1 && float64(equal) < s.exact*float64(len(a)) {
		t.Errorf("%s: only %d of %d values are exact", what, equal, len(a))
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
			luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
				s.compare(t, "hand schedule", run(t, s.compile(t, opts), in), want)
				if opts.Target != luxtest.Eval {
					opts.Schedule = schedule.New()
					s.compare(t, "default schedule", run(t, luxtest.Compile(t, s.program, opts), in), want)
				}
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

func TestSamplesMatchTheEvaluatorAtAwkwardShapes(t *testing.T) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			reference := luxtest.Compile(t, s.program, lux.Options{Target: luxtest.Eval})
			info := reference.Inputs()[0]
			// In this order, one pipeline is specialized, then left open to any size, then specialized again.
			inputs := []*buffer.Untyped{
				s.randomInput(t, info, [2]int{307, 67}, false),
				s.randomInput(t, info, [2]int{163, 131}, false),
				s.randomInput(t, info, s.smallest, false),
				s.randomInput(t, info, [2]int{229, 59}, true),
			}
			var want []*buffer.Untyped
			for _, in := range inputs {
				want = append(want, run(t, reference, in))
			}
			luxtest.Each(t, luxtest.Compiled, func(t *testing.T, opts lux.Options) {
				p := s.compile(t, opts)
				for i, in := range inputs {
					s.compare(t, fmt.Sprint(in.Dims()), run(t, p, in), want[i])
				}
				s.compare(t, "specialized to the smallest", run(t, s.compile(t, opts), inputs[2]), want[2])
			})
		})
	}
}

func TestUnsharpKeepsBlackPixels(t *testing.T) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		in := buffer.Must(buffer.From([]float32{0, 1, 0, 1, 0, 1}, 2, 1, 3))
		out := luxtest.Floats(t, run(t, luxtest.Compile(t, unsharp.New().Program, opts), in.Untyped()))
		if out[0] != 0 || out[2] != 0 || out[4] != 0 || !(out[1] > 1) {
			t.Errorf("black and white became %v", out)
		}
	})
}
