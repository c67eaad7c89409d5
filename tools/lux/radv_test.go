package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
)

// families are AMD's GCN 4, RDNA 2 and RDNA 3, as Mesa's RADV names them.
var families = []string{"polaris10", "navi21", "gfx1100"}

// A kernel is what RADV made of one.
type kernel struct {
	name, family string
	vk.Inspection
}

// A compileOnly device has RADV compile each shader for each family. It can prepare a pipeline, but not run one.
type compileOnly struct {
	plan.Device
	inspectors []*vk.Inspector
	// interiors makes a kernel of each grid's interior, which is otherwise one side of a branch, and gets the assembly of those alone.
	interiors bool

	mu      sync.Mutex
	kernels []kernel
}

type noShader struct{}

func (noShader) Free() {}

func (d *compileOnly) Info() vk.Info { return d.inspectors[0].Info() }

func (d *compileOnly) Capabilities() plan.Capabilities {
	caps := d.Info().Limits
	caps.RunsBothBranches = d.interiors
	return caps
}

func (d *compileOnly) NewShader(code *plan.Code, storage int) (plan.Shader, error) {
	if strings.HasSuffix(code.Name, ".border") {
		return noShader{}, nil
	}
	for _, inspector := range d.inspectors {
		family := inspector.Info().Name
		inspection, err := inspector.Inspect(code, storage, d.interiors)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", family, err)
		}
		d.mu.Lock()
		d.kernels = append(d.kernels, kernel{code.Name, family, inspection})
		d.mu.Unlock()
	}
	return noShader{}, nil
}

func openFamilies(t *testing.T) (inspectors []*vk.Inspector) {
	for _, family := range families {
		t.Setenv("RADV_FORCE_FAMILY", family)
		inspector, err := vk.OpenInspector("RADV " + family)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(inspector.Close)
		inspectors = append(inspectors, inspector)
	}
	return inspectors
}

// prepare compiles a sample at the size of its benchmark.
func (d *compileOnly) prepare(t *testing.T, e cli.Entry, schedule bench.Schedule) []kernel {
	program, opts := schedule.Apply(e.Program(), "")
	opts.Device = d
	p := luxtest.Compile(t, program, opts)
	inputs, err := e.Bench.Inputs(p, bench.Size{})
	if err != nil {
		t.Fatal(err)
	}
	var args []lux.Arg
	for i, in := range p.Inputs() {
		args = append(args, in.Bind(inputs[i]))
	}
	if err := p.Prepare(args...); err != nil {
		t.Fatal(err)
	}
	if len(d.kernels) == 0 {
		t.Fatal("no kernel was compiled")
	}
	slices.SortStableFunc(d.kernels, func(a, b kernel) int { return strings.Compare(a.name, b.name) })
	return d.kernels
}

func (k kernel) statistic(t *testing.T, name string) float64 {
	value, ok := k.Statistics[name]
	if !ok {
		t.Fatalf("RADV has no statistic %q among %v", name, k.Statistics)
	}
	return value
}

// maxRegisters leaves room for two subgroups on each of GCN's SIMDs, so that one can run while the other waits.
const maxRegisters = 128

func (k kernel) checkRegisters(t *testing.T) {
	for _, waste := range []string{"Spilled VGPRs", "Spilled SGPRs", "Scratch size"} {
		if n := k.statistic(t, waste); n > 0 {
			t.Errorf("%s, on %s: %s is %v", k.name, k.family, waste, n)
		}
	}
	registers, occupancy := k.statistic(t, "VGPRs"), k.statistic(t, "Subgroups per SIMD")
	report := t.Logf
	if registers > maxRegisters || occupancy < 2 {
		report = t.Errorf
	}
	report("%s, on %s: %v registers, %v subgroups on a SIMD, %v instructions", k.name, k.family, registers, occupancy, k.statistic(t, "Instructions"))
}

// loadInstruction gives the number of words, as GCN and RDNA 2 write it, or of bits, as RDNA 3 does.
var loadInstruction = regexp.MustCompile(`(?m)^\s*(?:buffer|global)_load_(?:dwordx(\d)|b(\d+)|\w+)`)

// bytesPerLoad is the mean over all the kernels' instructions.
func bytesPerLoad(kernels []kernel) float64 {
	var loads, words float64
	for _, k := range kernels {
		for _, match := range loadInstruction.FindAllStringSubmatch(k.Listings["Assembly"], -1) {
			n, _ := strconv.Atoi(match[1])
			bits, _ := strconv.Atoi(match[2])
			loads, words = loads+1, words+float64(max(n, bits/32, 1))
		}
	}
	return 4 * words / loads
}

// stencils are the samples that look up little in tables, which is done a word at a time.
// The hand schedule of nl_means fills shared memory, with a word from each invocation.
var stencils = []string{
	"blur", "unsharp", "harris", "stencil_chain", "bilateral_grid", "nl_means/auto", "conv_layer", "matmul",
	"camera", "guided_filter", "canny", "lucas_kanade", "temporal_denoise",
}

// With -v, this lists the registers and the occupancy of every kernel.
func TestSamplesCompileWellForAMD(t *testing.T) {
	luxtest.Apart(t, []string{"MESA_SHADER_CACHE_DISABLE=true"}, func(t *testing.T) {
		inspectors := openFamilies(t)
		for _, e := range sampleEntries() {
			for _, schedule := range []bench.Schedule{bench.Auto, bench.Manual} {
				if schedule == bench.Manual && e.Program().GPU == nil {
					continue
				}
				name := fmt.Sprint(e.Name, "/", schedule)
				t.Run(name, func(t *testing.T) {
					for _, k := range (&compileOnly{inspectors: inspectors}).prepare(t, e, schedule) {
						k.checkRegisters(t)
					}
					if slices.Contains(stencils, e.Name) || slices.Contains(stencils, name) {
						checkLoads(t, (&compileOnly{inspectors: inspectors, interiors: true}).prepare(t, e, schedule))
					}
				})
			}
		}
	})
}

// checkLoads allows each 16-byte load a single word on either side, as a 3×3 stencil takes.
func checkLoads(t *testing.T, interiors []kernel) {
	const least = (16 + 4 + 4) / 3
	byFamily := map[string][]kernel{}
	for _, k := range interiors {
		byFamily[k.family] = append(byFamily[k.family], k)
	}
	for family, kernels := range byFamily {
		mean, report := bytesPerLoad(kernels), t.Logf
		if !(mean >= least) {
			report = t.Errorf
		}
		report("on %s, a load in an interior takes %.1f bytes on average; the least allowed is %v", family, mean, least)
	}
}
