// Package check compares the generated packages with their source. It runs with no LLVM.
package check

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/engine/generated"
	"github.com/lux/lux/plan/native"

	"shop/first/twin"
	"shop/source"
	"shop/tinting"
)

var hasVulkan = flag.Bool("vulkan", true, "run on Vulkan too")

func ok[T any](v T, err error) T { return buffer.Must(v, err) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onVulkan(targets ...string) []string {
	if !*hasVulkan {
		return nil
	}
	return targets
}

// each runs at every level that this processor has, and on a device of each kind.
func each(t *testing.T, test func(*testing.T, generated.Options)) {
	targets := onVulkan("vulkan", "vulkan@intel", "vulkan@moltenvk", "vulkan@minimum")
	for _, level := range native.Levels() {
		targets = append(targets, "cpu:"+level)
	}
	for _, target := range targets {
		t.Run(target, func(t *testing.T) { test(t, generated.Options{Target: target}) })
	}
}

// A reference is the evaluator on a program's source.
type reference struct{ *lux.Pipeline }

func evaluator(program lux.Program) reference {
	return reference{ok(program.Compile(lux.Options{Target: "eval"}))}
}

// run takes the buffers in order, and parameters as name=value.
func (r reference) run(t *testing.T, settings []string, buffers ...buffer.Any) error {
	var args []lux.Arg
	for i, info := range slices.Concat(r.Inputs(), r.Outputs()) {
		args = append(args, info.Bind(buffers[i].Untyped()))
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		arg, err := r.Params()[slices.IndexFunc(r.Params(), func(p lux.ParamInfo) bool { return p.Name == name })].Parse(value)
		if err != nil {
			return err
		}
		args = append(args, arg)
	}
	return r.Run(t.Context(), args...)
}

type picture = *buffer.Buffer[uint8]

func noisy(b picture) picture {
	random := rand.New(rand.NewPCG(1, 2))
	return ok(b, b.FillFunc(func([]int) uint8 { return uint8(random.Uint32()) }))
}

var layouts = map[string]func(w, h int) picture{
	"planar":  func(w, h int) picture { return ok(buffer.New[uint8](w, h, 3)) },
	"rgb":     func(w, h int) picture { return ok(buffer.NewInterleaved[uint8](w, h, 3)) },
	"rgba":    func(w, h int) picture { return ok(ok(buffer.NewInterleaved[uint8](w, h, 4)).Crop(2, 0, 3)) },
	"columns": func(w, h int) picture { return ok(ok(buffer.New[uint8](h, w, 3)).Transpose(0, 1)) },
	"flipped": func(w, h int) picture { return ok(ok(ok(buffer.New[uint8](w, h, 3)).Flip(0)).WithMin(0, 0, 0)) },
	"cropped": func(w, h int) picture {
		return ok(ok(ok(buffer.New[uint8](w+3, h, 3)).Crop(0, 1, w)).WithMin(0, 0, 0))
	},
}

func TestEveryLayoutAndSizeIsRight(t *testing.T) {
	want := evaluator(source.Tint())
	each(t, func(t *testing.T, opts generated.Options) {
		p := ok(tinting.OpenTint(opts))
		defer p.Close()
		pairs := [][2]string{{"planar", "planar"}, {"rgb", "rgb"}, {"rgb", "planar"}, {"planar", "rgb"}, {"rgba", "columns"}, {"flipped", "rgba"}, {"cropped", "cropped"}}
		if strings.Contains(opts.Target, "@") {
			pairs = pairs[3:5] // each shader takes lavapipe long to compile
		}
		for _, pair := range pairs {
			for _, size := range [][2]int{{1, 1}, {7, 3}, {64, 16}, {131, 37}, {0, 5}} {
				in, got, right := noisy(layouts[pair[0]](size[0], size[1])), layouts[pair[1]](size[0], size[1]), layouts["planar"](size[0], size[1])
				must(t, p.Run(t.Context(), in, got, tinting.TintOffsets([3]uint8{5, 6, 250})))
				must(t, want.run(t, []string{"offsets=5,6,250"}, in, right))
				if !slices.Equal(ok(got.Values()), ok(right.Values())) {
					t.Errorf("%v at %v is wrong", pair, size)
				}
			}
		}
		if stats := p.Stats(); p.Device() != nil && (stats.HostStages > 0 || stats.Dispatches == 0) {
			t.Errorf("it did not run on the device: %+v", stats)
		}
	})
}

func ramp(n int) *buffer.Buffer[int32] {
	b := ok(buffer.New[int32](n))
	return ok(b, b.FillFunc(func(at []int) int32 { return int32(at[0] * at[0] % 997) }))
}

func TestLongLoopsHostStagesAndPrints(t *testing.T) {
	in, want := ramp(200_000), evaluator(source.Odd())
	rightSteps, rightTotal := ok(buffer.New[int32](in.Len()-1)), buffer.Scalar[float64](0)
	must(t, want.run(t, nil, in, rightSteps, rightTotal))
	each(t, func(t *testing.T, opts generated.Options) {
		var lines strings.Builder
		opts.Print = &lines
		p := ok(twin.OpenPipeline2OddÉ(opts))
		defer p.Close()
		steps, total, err := p.NewOutputs(in)
		must(t, err)
		must(t, p.Run(t.Context(), in, steps, total, twin.Pipeline2OddÉFuncInitPanic0(true)))
		if !slices.Equal(ok(steps.Values()), ok(rightSteps.Values())) || ok(total.At()) != ok(rightTotal.At()) || !strings.HasSuffix(lines.String(), ": first: 1\n") {
			t.Errorf("the total is %v, not %v, or the steps or %q are wrong", ok(total.At()), ok(rightTotal.At()), &lines)
		}
		if p.Device() != nil && p.Stats().Dispatches == 0 {
			t.Error("nothing ran on the device")
		}
	})
}

func TestErrorsAreThoseOfTheSource(t *testing.T) {
	odd, tint, total := evaluator(source.Odd()), evaluator(source.Tint()), buffer.Scalar[float64](0)
	same := func(t *testing.T, got, want error) {
		t.Helper()
		if want == nil || fmt.Sprintf("%T %[1]v", got) != fmt.Sprintf("%T %[1]v", want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	for _, target := range append(onVulkan("vulkan"), "cpu") {
		p, q := ok(twin.OpenPipeline2OddÉ(generated.Options{Target: target})), ok(tinting.OpenTint(generated.Options{Target: target}))
		falling, shared := ok(buffer.From([]int32{5000, 0}, 2)), ramp(4)
		for _, pair := range [][2]*buffer.Buffer[int32]{
			{ramp(4), ramp(4)}, {ramp(5), ramp(4)}, {falling, ramp(1)}, {shared, ok(shared.Crop(0, 0, 3))}, {ramp(4), ok(buffer.New[int32](1, 1))}, {nil, ramp(1)},
		} {
			same(t, p.Run(t.Context(), pair[0], pair[1], total), odd.run(t, nil, pair[0], pair[1], total))
		}
		in, out := layouts["rgb"](2, 2), layouts["rgb"](2, 2)
		same(t, q.Run(t.Context(), in, out, tinting.TintGain(5)), tint.run(t, []string{"gain=5"}, in, out))
		if _, refused := errors.AsType[*engine.ArgError](q.Run(t.Context(), in, out, twin.TrailDecay(1))); !refused {
			t.Error("another pipeline's parameter was taken")
		}
		must(t, errors.Join(p.Close(), q.Close()))
		if err := q.Run(t.Context(), in, out); !errors.Is(err, engine.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
}

func TestWhatADeviceCannotHoldRunsOnTheCPU(t *testing.T) {
	for _, target := range onVulkan("vulkan@1MiB", "vulkan@minimum") {
		// The rows are so far apart that the picture spans more than the device's memory, and than a binding.
		const stride = 70 << 20
		dims := []buffer.Dim{{Extent: 9, Stride: 3}, {Extent: 3, Stride: stride}, {Extent: 3, Stride: 1}}
		in, got, right := noisy(ok(buffer.WrapStrided(make([]uint8, 2*stride+27), 0, dims...))), layouts["rgb"](9, 3), layouts["rgb"](9, 3)
		p := ok(tinting.OpenTint(generated.Options{Target: target}))
		must(t, errors.Join(p.Run(t.Context(), in, got), evaluator(source.Tint()).run(t, nil, in, right)))
		if !slices.Equal(ok(got.Values()), ok(right.Values())) || p.Stats().HostStages == 0 {
			t.Errorf("%s is wrong, with %+v", target, p.Stats())
		}
		must(t, p.Close())
	}
}

func TestGeneratedCodeStandsInForItsSource(t *testing.T) {
	program := source.Tint()
	program.Generated = tinting.TintCode
	p := reference{ok(program.Compile(lux.Options{Target: "cpu"}))}
	defer p.Close()
	in, got, right := noisy(layouts["rgb"](9, 9)), layouts["rgb"](9, 9), layouts["rgb"](9, 9)
	must(t, errors.Join(p.run(t, []string{"gain=2"}, in, got), evaluator(source.Tint()).run(t, []string{"gain=2"}, in, right)))
	if !p.IsGenerated() || !slices.Equal(ok(got.Values()), ok(right.Values())) {
		t.Error("it is wrong, or is not the generated code")
	}
	needs := ok(p.Bounds(p.Inputs()[0].Bind(in.Untyped()), p.Outputs()[0].Buffer().Sized(4, 4, 1)))
	if want := []buffer.Range{{Extent: 4}, {Extent: 5}, {Extent: 1}}; !slices.Equal(needs[0].Region, want) {
		t.Errorf("it needs %v, not %v", needs[0].Region, want)
	}
	other := source.Trail()
	other.Generated = tinting.TintCode
	if _, err := other.Compile(lux.Options{Target: "cpu"}); err == nil || !strings.Contains(err.Error(), "LLVM") {
		t.Errorf("another algorithm gives %v", err)
	}
}
