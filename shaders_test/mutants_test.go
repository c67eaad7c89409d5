package shaders

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/internal/mutation"
	"github.com/lux/lux/shaders_test/interp"
)

// A witness is some quick tests, and what they must say.
type witness struct{ pkg, tests, says string }

func inVK(says string) witness { return witness{"./vk", "", says} }

func interpreted(says string) witness {
	return witness{"./shaders_test", "HazardsThatLavapipeForgives", says}
}

func conforming(cases, says string) witness {
	return witness{"./shaders_test", "InterpretedConformance/^interpreter$/" + cases, says}
}

// safeguards are what a device needs and lavapipe does not, each with the edit that removes it.
var safeguards = []struct {
	name, file, right, wrong string
	witness
}{
	{"workgroup barriers", "internal/lower/threads.go", "return ir.Seq(c, ir.Barrier{})", "return c", interpreted("races with")},
	{"the barrier that ends a loop", "internal/lower/threads.go", "(isBlock || isLoop) &&", "isBlock && !isLoop &&", interpreted("races with|write the same byte")},
	{"the barrier before a private copy is merged", "internal/lower/privatize.go", "c.body, ir.Barrier{},", "c.body,", conforming("kernels/atomics", "races with")},
	{"barriers between dispatches", "vk/recording.go", "if w.hazards.admit(group) {", "if w.hazards.admit(group) && false {", inVK("a barrier is missing: command")},
	{"barriers before memory is reused", "vk/hazards.go", "(a.write || b.write) &&", "b.write &&", inVK("a barrier is missing: .* reads .* writes")},
	{"the barrier for the host", "vk/commands.go", "d.barrier(s.buffer, scope{ourStages, ourWrites}, after)", "_ = after", inVK("the host may not see")},
	{"a flush", "vk/memory.go", "return m.d.flush(m.block, s)", "return nil", inVK("FAIL: .*/noncoherent")},
	{"an invalidate before a read", "vk/memory.go", "m.d.invalidate(m.block, s)", "error(nil)", inVK("FAIL: .*/noncoherent")},
	{"an invalidate before a partial write", "vk/transfer.go", "d.invalidate(m.block, m.within(&region))", "nil", inVK("FAIL: .*/noncoherent")},
	{"the guard of a tail", "internal/lower/domain.go", "cond = cond.And(g.value.Lt(g.limit))", "", interpreted(string(interp.OutOfRange + "|" + interp.Race))},
	{"the predicate of a tail", "internal/lower/unroll.go", "pred.And(s.Cond)", "pred", interpreted(string(interp.OutOfRange + "|" + interp.Race))},
	{"the clamp on a spare lane's load", "internal/lower/words.go", "if clamp {", "if false {", interpreted(string(interp.OutOfRange))},
	{"the guard on a divisor", "internal/lower/division.go", "b = b.Max(b.K(1))", "", conforming("arithmetic", "divided by zero")},
	{"NoContraction", "spirv/expr.go", "e.decorate(result, decorationNoContraction)", "", conforming("strict", "FAIL: .*/strict/")},
}

func TestRemovingASafeguardFailsAQuickTest(t *testing.T) {
	for _, s := range safeguards {
		t.Run(s.name, func(t *testing.T) {
			overlay := mutation.Edit{File: s.file, Right: s.right, Wrong: s.wrong}.Overlay(t)
			if !*soak {
				return // the edit still applies
			}
			// The suite's many generic instances build much sooner unoptimized.
			cmd := exec.Command("go", "test", overlay, "-vet=off", "-gcflags=github.com/lux/lux/internal/conformance=-N -l", "-run="+s.tests, s.pkg)
			cmd.Dir = fixtures.ModuleRoot(t)
			out, err := cmd.CombinedOutput()
			said := regexp.MustCompile(".*(" + s.says + ").*").Find(out)
			if err == nil || said == nil {
				t.Fatalf("no test failed with %q:\n%s", s.says, out)
			}
			t.Logf("%s", said)
		})
	}
}
