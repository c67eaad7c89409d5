//go:build unix

package aot_test

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/aot"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine/generated"
	"github.com/lux/lux/internal/aottest"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
)

var x, y = lux.NewVar("x"), lux.NewVar("y")

func doubler(name string) aot.Pipeline {
	in := lux.NewInput[int32](name, 1)
	out := lux.Define(name, lux.Vars{x}, in.At(x).Mul(lux.NewParam[int32](name, 2))).SizedLike(in)
	return aot.Pipeline{Name: name, Summary: name, Program: lux.Program{Outputs: []lux.Output{out}}}
}

// portable needs no LLVM, and so is quick.
var portable = aot.Options{Package: "p", Platforms: []string{}, Vulkan: []string{"minimum"}}

func ExampleGo() {
	in := lux.NewInput[uint8]("in", 2)
	out := lux.Define("out", lux.Vars{x, y}, in.At(x, y).Not()).SizedLike(in)
	opts := aot.Options{Package: "imaging", Platforms: []string{"linux/arm64"}, Vulkan: []string{"mobile"}, Frames: []frame.Format{frame.Grey}}
	files, err := aot.Go(context.Background(), opts, aot.Pipeline{Name: "invert", Program: lux.Program{Outputs: []lux.Output{out}}})
	fmt.Println(slices.Sorted(maps.Keys(files)), err) // aot.Write puts them in a folder
	// Output: [invert_lux.bin invert_lux.go invert_lux.s invert_lux_linux_arm64.syso] <nil>
}

func TestAnyNamesGiveDistinctIdentifiers(t *testing.T) {
	var pipelines []aot.Pipeline
	for _, name := range []string{"", "a", "A", "a code", "open a", "a a", "_", "1", "func", "nil", "p", "模糊", "\xff", "x\n//go:embed y", "%s", "\ufeff\x00"} {
		pipelines = append(pipelines, doubler(name))
	}
	files, err := aot.Go(t.Context(), portable, pipelines...)
	must(t, err)
	file, err := parser.ParseFile(token.NewFileSet(), "", files["pipeline_lux.go"], parser.DeclarationErrors)
	must(t, err)
	functions := 0
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Name.IsExported() {
			functions++
		}
	}
	if directives := strings.Count(string(files["pipeline_lux.go"]), "\n//go:"); functions != 6*len(pipelines) || directives != 1 {
		t.Errorf("there are %d exported functions and %d directives:\n%s", functions, directives, files["pipeline_lux.go"])
	}
}

func TestWhatCannotBeGeneratedIsNamed(t *testing.T) {
	extern := lux.Extern("by hand", lux.Vars{x}, func(*lux.Call, *buffer.Buffer[int32]) error { return nil })
	_, err := aot.Go(t.Context(), portable, aot.Pipeline{Name: "p", Program: lux.Program{Outputs: []lux.Output{extern}}})
	expectError(t, err, "by hand is an extern stage")
	_, err = aot.Go(t.Context(), portable, doubler("p"), doubler("p"))
	expectError(t, err, "listed twice")
	for want, opts := range map[string]aot.Options{
		`"a b" cannot be the name`:  {Package: "a b"},
		`no platform "plan9/amd64"`: {Package: "p", Platforms: []string{"plan9/amd64"}},
		`no level "mmx"`:            {Package: "p", Levels: []string{"mmx"}},
		"nothing to generate for":   {Package: "p", Platforms: []string{}, Vulkan: []string{}},
	} {
		_, err := aot.Go(t.Context(), opts, doubler("p"))
		expectError(t, err, want)
	}
}

func TestAKindOfDeviceThatIsTooSmallIsLeftOut(t *testing.T) {
	in, xi := lux.NewInput[float32]("in", 1), lux.NewVar("xi")
	wide := lux.Define("wide", lux.Vars{x}, in.At(x).MulK(2))
	out := lux.Define("out", lux.Vars{x}, wide.At(x).Add(wide.At(x.AddK(6000))))
	p := aot.Pipeline{Name: "p", Program: lux.Program{Outputs: []lux.Output{out}, GPU: func(schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(out).Split(x, x, xi, 64).GPUBlocks(x).GPUThreads(xi)
		s.Func(wide).ComputeAt(out, x).GPUThreads(x)
		return s
	}}}
	_, err := aot.Go(t.Context(), portable, p)
	expectError(t, err, "shared memory")
	opts, notes := portable, ""
	opts.Vulkan, opts.Note = []string{"desktop", "minimum"}, func(note string) { notes += note }
	if _, err := aot.Go(t.Context(), opts, p); err != nil || !strings.HasPrefix(notes, "p has no code for minimum Vulkan devices") {
		t.Errorf("got %v, and the notes %q", err, notes)
	}
}

func TestEveryDeviceGetsCodeThatItCanRun(t *testing.T) {
	kindFor := func(c plan.Capabilities) string {
		for _, kind := range aot.DeviceKinds() {
			if c.Runs(aot.Device(kind)) {
				return kind
			}
		}
		return "none"
	}
	for profile, want := range map[vk.Profile]string{
		vk.Intel: "desktop", vk.AMD: "desktop", vk.NVIDIA: "desktop", vk.Minimum: "minimum",
		vk.RaspberryPi: "mobile", vk.Adreno: "mobile", vk.Mali: "mobile", vk.MoltenVK: "mobile",
	} {
		if got := kindFor(profile.Capabilities()); got != want {
			t.Errorf("%s gets %s, not %s", profile, got, want)
		}
	}
	for want, change := range map[string]func(*plan.Capabilities){
		"software": func(*plan.Capabilities) {},
		"desktop":  func(c *plan.Capabilities) { c.AtomicFloatAdd = false },
		"mobile":   func(c *plan.Capabilities) { c.MaxTexelBuffers = 0 },
		"minimum":  func(c *plan.Capabilities) { c.PreserveNaN32 = false },
		"none":     func(c *plan.Capabilities) { c.MaxLoopTrips = 1000 },
	} {
		c := aot.Device("software")
		if change(&c); kindFor(c) != want {
			t.Errorf("%+v gets %s, not %s", c, kindFor(c), want)
		}
	}
}

func TestFilesThatAreDamagedOrMixedAreRefused(t *testing.T) {
	files, err := aot.Go(t.Context(), portable, doubler("p"))
	must(t, err)
	plans := files["p_lux.bin"]
	flipped := func(at int) []byte { return slices.Concat(plans[:at], []byte{^plans[at]}, plans[at+1:]) }
	prepare := func(data []byte, kernels *generated.Kernels) error {
		code := generated.NewLibrary(data, kernels).Code(0)
		p, err := code.Open(generated.Options{Target: "vulkan"})
		if err != nil {
			return err
		}
		defer p.Close()
		return p.Prepare(generated.Buffer(code, 0, buffer.Must(buffer.New[int32](4))), generated.Param[int32](code, 0, 3))
	}
	must(t, prepare(plans, nil))
	for _, data := range [][]byte{nil, plans[:len(plans)-1], flipped(100), flipped(len(plans) - 50), flipped(len(plans) - 400), flipped(len(plans) - 1)} {
		expectError(t, prepare(data, nil), "run lux gen again")
	}
	expectError(t, prepare(plans, &generated.Kernels{}), "not generated together")
	_, err = generated.NewLibrary(plans, nil).Code(0).Open(generated.Options{Target: "cpu"})
	expectError(t, err, "no code for "+here)
}

func TestAGeneratedProgramSaysWhatItCannotDo(t *testing.T) {
	program := aottest.Program(t, aottest.Least(), doubler("p"))
	for target, want := range map[string]string{"eval": "the evaluator cannot run", "vulkan": "add to the --vulkan", "cpu:mmx": `no code at the level "mmx"`} {
		_, err := program.Compile(lux.Options{Target: target})
		expectError(t, err, want)
	}
	_, err := program.Compile(lux.Options{Schedule: schedule.New()})
	expectError(t, err, "runs only as it is")
	_, err = lux.Compile(lux.Options{Target: "eval"}, lux.Define("more", lux.Vars{x}, lux.As[int32](program.Outputs[0].Untyped()).At(x)))
	expectError(t, err, "p is generated code")
	p := luxtest.Compile(t, program, lux.Options{Target: "cpu"})
	_, err = p.Explain(p.Inputs()[0].Buffer().Sized(4))
	expectError(t, err, "no definitions or schedule")
	_, err = lux.FromGenerated(nil)
	expectError(t, err, "not set")
}
