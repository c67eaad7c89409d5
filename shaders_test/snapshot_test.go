package shaders

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/conformance"
	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
	"github.com/lux/lux/spirv"
)

var x, xi = lux.NewVar("x"), lux.NewVar("xi")

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

// plain is a device with no optional feature. Being fixed, it gives the same shaders on every machine.
var plain = plan.Capabilities{
	Class: plan.Discrete, MaxThreads: 128, MaxGroups: 65535, MaxSharedBytes: 16 << 10,
	MaxStorageBuffers: 4, MaxBindingBytes: 128 << 20, SubgroupSize: 32,
}

// emit gives the one shader that computes out, with every input and the output dense and of the given extents.
func emit(t *testing.T, caps plan.Capabilities, out lux.Output, s *schedule.Schedule, inExtents, outExtents []int) []uint32 {
	t.Helper()
	g, err := ir.NewGraph(out.IRStage().Writes[0].Func)
	if err != nil {
		t.Fatal(err)
	}
	cfg := lower.Config{Graph: bounds.Normalize(g), Device: &caps, Known: map[*ir.Var]*ir.Expr{}}
	setDense(cfg.Known, g.Inputs[0], inExtents)
	setDense(cfg.Known, g.Outputs[0], outExtents)
	whole, err := auto.Complete(cfg.Graph, s, auto.Target{Machine: schedule.Machine{GPU: true, VectorBytes: 16}})
	if err != nil {
		t.Fatal(err)
	}
	cfg.Graph, cfg.Schedule = whole.Graph, whole.Schedule
	program, err := lower.Lower(cfg)
	if err != nil {
		t.Fatal(err)
	}
	launches := ir.All[*ir.Launch](program)
	if len(launches) != 1 || !launches[0].Kernel.Device {
		t.Fatalf("want one dispatch, got\n%s", ir.Print(program))
	}
	return spirv.Emit(launches[0].Kernel, caps).SPIRV
}

func setDense(known map[*ir.Var]*ir.Expr, f *ir.Func, extents []int) {
	stride := 1
	known[f.Origin] = ir.Coord(0)
	for d, dim := range f.Dims {
		known[dim.Min], known[dim.Extent], known[dim.Stride] = ir.Coord(0), ir.Coord(extents[d]), ir.Coord(stride)
		stride *= extents[d]
	}
}

func disassemble(t *testing.T, words []uint32) string {
	t.Helper()
	if os.Getenv("LUX_TEST_NO_VALIDATION") != "" {
		t.Skip("this machine is said to lack SPIRV-Tools")
	}
	if _, err := luxtest.SPIRVTool(words, "spirv-val", "--target-env", "vulkan1.1"); err != nil {
		t.Fatal(err)
	}
	text, err := luxtest.SPIRVTool(words, "spirv-dis", "--no-header", "--no-indent", "--no-color")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// snapshot compares a shader with its file. It must hold the given text, so that
// an update cannot lose what the snapshot is there to show.
func snapshot(t *testing.T, words []uint32, holds ...string) {
	t.Helper()
	got, path := disassemble(t, words), filepath.Join("testdata", filepath.Base(t.Name())+".spvasm")
	for _, text := range holds {
		if !strings.Contains(got, text) {
			t.Errorf("the shader has no %q", text)
		}
	}
	if n := strings.Count(got, "OpCapability"); n != 1 {
		t.Errorf("the shader needs %d capabilities, not Shader alone", n)
	}
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; if that is meant, run with -update:\n%s", path, diff)
	}
}

func TestSnapshots(t *testing.T) {
	t.Run("stencil", func(t *testing.T) {
		in, s := lux.NewInput[uint16]("in", 1), schedule.New()
		out := lux.Define("out", lux.Vars{x}, in.At(x).Add(in.At(x.AddK(1))))
		s.Func(out).Vectorize(x, 8).GPUSplit(x, xi, 32)
		snapshot(t, emit(t, plain, out, s, []int{1032}, []int{1024}), "OpLoad %v4uint", "OpCompositeConstruct %v4uint")
	})
	t.Run("shared", func(t *testing.T) {
		in, s := lux.NewInput[float32]("in", 1), schedule.New()
		squares := lux.Define("squares", lux.Vars{x}, in.At(x).Mul(in.At(x)))
		out := lux.Define("out", lux.Vars{x}, squares.At(x).Add(squares.At(x.AddK(1))))
		s.Func(out).GPUSplit(x, xi, 32)
		s.Func(squares).ComputeAt(out, x).GPUThreads(x)
		snapshot(t, emit(t, plain, out, s, []int{1025}, []int{1024}), "Workgroup", "OpControlBarrier")
	})
	t.Run("narrow_stores", func(t *testing.T) {
		in, s := lux.NewInput[uint8]("in", 1), schedule.New()
		out := lux.Define("out", lux.Vars{x}, in.At(x).Not())
		s.Func(out).GPUSplit(x, xi, 32)
		snapshot(t, emit(t, plain, out, s, []int{1023}, []int{1023}), "OpAtomicAnd", "OpAtomicOr")
	})
	t.Run("spans", func(t *testing.T) {
		in, s, capped := lux.NewInput[int32]("in", 1), schedule.New(), plain
		capped.MaxLoopTrips = 65535
		out := lux.Define("out", lux.Vars{x}, in.At(x).AddK(1))
		s.Func(out).GPUSingleThread()
		// The push constants' fifth word is the end of the span.
		snapshot(t, emit(t, capped, out, s, []int{1 << 20}, []int{1 << 20}), "OpLoopMerge", "4 Offset 16")
	})
}

// Drivers disagree on these instructions for negative operands.
func TestNoShaderDividesWithSigns(t *testing.T) {
	const header, opUDiv, opSDiv, opSRem, opSMod = 5, 134, 135, 138, 139
	opts, modules := luxtest.Options(t, luxtest.Vulkan), 0
	errSeen := errors.New("there is no need to run it")
	opts.Observe = func(pass string, program ir.Stmt) error {
		if pass != lux.LastPass {
			return nil
		}
		var ops []uint32
		for _, l := range ir.All[*ir.Launch](program) {
			for words := spirv.Emit(l.Kernel, opts.Device.Capabilities()).SPIRV[header:]; len(words) > 0; words = words[words[0]>>16:] {
				ops = append(ops, words[0]&0xffff)
			}
		}
		if slices.Contains(ops, opUDiv) {
			modules++
		}
		for _, op := range []uint32{opSDiv, opSRem, opSMod} {
			if slices.Contains(ops, op) {
				t.Errorf("a shader has opcode %d", op)
			}
		}
		return errSeen
	}
	integers := regexp.MustCompile(`^(u?int\d+|coordinates)/scalar`)
	for _, c := range conformance.Groups[0].Cases() {
		if !integers.MatchString(c.Name) {
			continue
		}
		if _, err := c.Run(t.Context(), opts); !errors.Is(err, errSeen) {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
	if modules != 9 {
		t.Errorf("%d shaders divide, want 9", modules)
	}
}

// Lavapipe fuses nothing and divides exactly, so only the shader shows what another driver may do.
func TestStrictShadersForbidContraction(t *testing.T) {
	caps := plain
	caps.PreserveNaN32 = true
	count := func(value func(a, b lux.Expr[float32]) lux.Expr[float32], word string) int {
		in, s := lux.NewInput[float32]("in", 2), schedule.New()
		out := lux.Define("out", lux.Vars{x}, value(in.At(x, lux.I(0)), in.At(x, lux.I(1))))
		s.Func(out).GPUSplit(x, xi, 8)
		return strings.Count(disassemble(t, emit(t, caps, out, s, []int{64, 2}, []int{64})), word)
	}
	if n := count(func(a, b lux.Expr[float32]) lux.Expr[float32] { return lux.Strict(a.Mul(b).Add(a).Sub(b)).Mul(a) }, "NoContraction"); n != 3 {
		t.Errorf("%d operations may not be contracted, want 3", n)
	}
	if count(func(a, b lux.Expr[float32]) lux.Expr[float32] { return lux.Strict(a.Div(b)) }, "OpConvertFToS") == 0 {
		t.Error("a strict quotient is not corrected in integers")
	}
}
