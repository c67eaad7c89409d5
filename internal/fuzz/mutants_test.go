package fuzz

import (
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/internal/mutation"
)

var plant = flag.Bool("mutants", false, "build the fuzzer with each planted bug, and require that it finds it")

// A mutant is a bug to plant: one edit of one file.
type mutant struct{ name, target, file, right, wrong string }

var mutants = []mutant{
	{"simplifier rule", luxtest.CPU, "ir/simplify/rules.go", "=> x + (c + d)", "=> x + (c | d)"},
	{"simplifier quotient", luxtest.CPU, "ir/simplify/linear.go", "eval.Div(r.Min, c) == eval.Div(r.Max, c)", "eval.Div(r.Min, c) == eval.Div(r.Max-1, c)"},
	{"bounds of a difference", luxtest.CPU, "ir/bounds/arithmetic.go", "both(ir.OpSub, a.Min, b.Max)", "both(ir.OpSub, a.Min, b.Min)"},
	{"bounds of a choice", luxtest.CPU, "ir/bounds/arithmetic.go", "Union(sc.Of(e.Args[1]), sc.Of(e.Args[2]))", "sc.Of(e.Args[1])"},
	{"narrowed minimum", luxtest.CPU, "schedule/narrowing.go", "ir.OpXor, ir.OpNot, ir.OpSelect, ir.OpIf:\n\t\treturn onLowBits\n\tcase ir.OpMin, ir.OpMax,", "ir.OpXor, ir.OpNot, ir.OpSelect, ir.OpIf, ir.OpMax:\n\t\treturn onLowBits\n\tcase ir.OpMin,"},
	{"separated offset", luxtest.CPU, "schedule/sliders.go", "still, k-s.offset)", "still, k)"},
	{"LLVM maximum", luxtest.CPU, "hostcodegen/expr.go", `"smax", "umax"`, `"smax", "smax"`},
	{"LLVM comparison", luxtest.CPU, "hostcodegen/expr.go", `"fcmp olt"`, `"fcmp ult"`},
	{"SPIR-V shift", luxtest.Vulkan, "spirv/expr.go", "opShiftRightArithmetic, opShiftRightLogical", "opShiftRightLogical, opShiftRightLogical"},
	{"SPIR-V that is invalid", luxtest.Vulkan, "spirv/expr.go", "opBitwiseOr, opBitwiseOr, opLogicalOr", "opBitwiseOr, opBitwiseOr, opBitwiseOr"},
	{"missing barrier", luxtest.Vulkan, "internal/lower/threads.go", "return ir.Seq(c, ir.Barrier{})", "return c"},
}

func (m mutant) overlay(t *testing.T) string {
	return mutation.Edit{File: m.file, Right: m.right, Wrong: m.wrong}.Overlay(t)
}

func TestMutantsStillApply(t *testing.T) {
	for _, m := range mutants {
		m.overlay(t)
	}
}

// build builds the command.
func build(t *testing.T, flags ...string) {
	t.Helper()
	if out, err := exec.Command("go", slices.Concat([]string{"build"}, flags, []string{"./luxfuzz"})...).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
}

var firstFailure = regexp.MustCompile(`seed (\d+): (.*)`)

func TestPlantedBugsAreFound(t *testing.T) {
	if !*plant {
		t.Skip("it takes minutes; pass -mutants")
	}
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			program := filepath.Join(t.TempDir(), "luxfuzz.exe")
			// The fuzzer's many generic instances build much sooner unoptimized.
			build(t, m.overlay(t), "-gcflags", "github.com/lux/lux/internal/fuzz=-N -l", "-o", program)
			out, _ := exec.Command(program, "-targets", m.target, "-seeds", "0:1000", "-failures", "1", "-shrinks", "0", "-jobs", "1",
				"-source", fixtures.ModuleRoot(t)).CombinedOutput()
			found := firstFailure.FindSubmatch(out)
			if found == nil {
				t.Fatalf("the bug was not found:\n%s", out)
			}
			seed, _ := strconv.ParseUint(string(found[1]), 10, 64)
			if s := (Campaign{Target: m.target, First: seed, Count: 1}).Run(); s.Passed != 1 {
				t.Fatalf("%s, but it fails without the bug too", found[0])
			}
			t.Logf("%s: %s", m.target, found[0])
		})
	}
}
