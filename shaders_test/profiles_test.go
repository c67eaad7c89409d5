package shaders

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

var soak = flag.Bool("soak", false, "run the whole suite under every profile, size of subgroup, level of processor and LLVM")

// unlessSoaking gives a pattern for conform.
func unlessSoaking(quick string) string {
	if *soak {
		return ""
	}
	return quick
}

// The quick part is what turns on the features in which profiles differ. TestConformance has the minimum.
func TestConformanceUnderProfiles(t *testing.T) {
	profiles := slices.DeleteFunc(luxtest.Profiles(), func(p string) bool { return p == luxtest.Minimum })
	luxtest.Each(t, profiles, func(t *testing.T, opts lux.Options) {
		conform(t, opts, unlessSoaking(`^kernels/(shared uint8|stores int16|atomics (uint64|float32)|subgroups float32)/odd|^conversions/uint8 to 64 bits/scalar`))
	})
}

// Lavapipe's subgroup is as many floats as fill its vectors. Its cache of shaders takes no account of that, and would give it code of another size.
func TestConformanceAtEachSubgroupSize(t *testing.T) {
	for _, size := range []int{4, 8, 16} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			luxtest.Apart(t, []string{fmt.Sprint("LP_NATIVE_VECTOR_WIDTH=", 32*size), "LUX_TEST_DEVICE=llvmpipe", "MESA_SHADER_CACHE_DISABLE=true"}, func(t *testing.T) {
				opts := luxtest.Options(t, luxtest.Vulkan)
				if said, counted := opts.Device.Capabilities().SubgroupSize, countLanes(t, opts); said != size || counted != size {
					t.Fatalf("a subgroup is said to have %d invocations, and has %d", said, counted)
				}
				conform(t, opts, unlessSoaking(`^kernels/(shared uint8|atomics float32|subgroups .*)/odd`))
			})
		})
	}
}

// countLanes sums 128 ones, in a kernel that is altered so that each subgroup adds a one in the place of its total.
func countLanes(t *testing.T, opts lux.Options) int {
	const threads = 128
	in, r := lux.NewInput[int32]("in", 1), lux.Range("r", lux.I(0), lux.I(threads))
	total := lux.Sum(in.At(r), r)
	_, step := lux.Reduction(total)
	opts.Schedule = schedule.New()
	opts.Schedule.Update(step).Atomic().Split(r, r, xi, threads).GPUBlocks(r).GPULanes(xi)
	opts.Observe = func(pass string, program ir.Stmt) error {
		for _, l := range ir.All[*ir.Launch](program) {
			for _, c := range ir.All[*ir.Combine](l.Kernel.Body) {
				if pass == lux.LastPass {
					c.Op = ir.OpMax
				}
			}
		}
		return nil
	}
	out := lux.Define("out", nil, total)
	ones, subgroups := buffer.Must(buffer.From(slices.Repeat([]int32{1}, threads), threads)), buffer.Must(buffer.New[int32]())
	if err := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts).Run(t.Context(), in.Bind(ones), out.Into(subgroups)); err != nil {
		t.Fatal(err)
	}
	return threads / int(buffer.Must(subgroups.Values())[0])
}
