package main

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	expect := func(r reply, status int, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if r.status != status || !strings.Contains(r.stdout+r.stderr, text) {
				t.Errorf("got %+v, want status %d and %q", r, status, text)
			}
		}
	}
	// As a process of its own, the command has a worker.
	expect(without(t, "", "check --target vulkan@pi --only kernels/atomics.*int(8|64)/odd"), 0, " @pi\n", "MaxThreads:256", "kernels  1       0       1\n")
	expect(command(t, "check", "--target", "cpu", "--only", "widening/uint8"), 0, "widening  4 ")
	expect(command(t, "check", "blur", "--target", "vulkan", "--size", "34x12"), 0, "agrees with the evaluator in all 320 values")
	expect(command(t, "check", "nl_means", "--target", "cpu", "--size", "20x12", "--tolerance", "0", "--set", "search=3"), 1, "the first stage")
	expect(command(t, "check", "blur", "--set", "sigma=0"), 1, `no parameter "sigma"`)

	expect(command(t, "check", "--target", "eval", "--only", "nothing"), 1, `no case matches "nothing"`)
	expect(command(t, "check", "--only", "("), 2, "missing closing )")
	expect(command(t, "check", "--size", "9x9"), 2, "--size is for a check with a pipeline's name")
	expect(command(t, "check", "blur", "--only", "x"), 2, "--only is for a check without")
	expect(command(t, "check", "blur", "--tolerance", "-1"), 2, "must not be negative")
	expect(command(t, "check", "blurb"), 1, `there is no pipeline "blurb"`)
}
