// Package luxtest compiles pipelines for tests, with every check switched on.
package luxtest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/spirv"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

// The targets that tests run on. Minimum is Vulkan with the least limits that the
// specification allows, no optional feature, and forced staging.
const (
	Eval    = "eval"
	CPU     = "cpu"
	Vulkan  = "vulkan"
	Minimum = "minimum"
)

// Compiled lists the targets that generate code.
var Compiled = []string{CPU, Vulkan, Minimum}

// All lists every target.
var All = []string{Eval, CPU, Vulkan, Minimum}

// Profiles lists a target for each device profile.
func Profiles() (targets []string) {
	for _, p := range vk.Profiles() {
		targets = append(targets, string(p))
	}
	return targets
}

// ProfileOf gives the profile of a target that is Vulkan or one of [Profiles].
func ProfileOf(target string) (p vk.Profile, isVulkan bool) {
	if slices.Contains(Profiles(), target) {
		return vk.Profile(target), true
	}
	return vk.Native, target == Vulkan
}

// bare is for a GPU machine that has neither LLVM nor Khronos's tools.
func bare() bool { return os.Getenv("LUX_TEST_NO_VALIDATION") != "" }

// Options selects a target. The IR is checked after every pass, each shader goes
// through spirv-val, and the test fails if Vulkan's validation layers say anything.
func Options(t testing.TB, target string) lux.Options {
	t.Helper()
	opts := lux.Options{Target: target}
	if profile, ok := ProfileOf(target); ok {
		opts = lux.Options{Device: vktest.Open(t, vk.Options{Profile: profile})}
	} else if device := OpenInterpreter(target, uint64(slices.Index(Interpreted(), target))); device != nil {
		opts = lux.Options{Device: closeAfter(t, device)}
	}
	opts.Untuned = true
	opts.Observe = func(pass string, program ir.Stmt) error {
		if err := ir.CheckStmt(program); err != nil || pass != lux.LastPass || opts.Device == nil || bare() {
			return err
		}
		return validate(program, opts.Device.Capabilities())
	}
	return opts
}

// Each runs a subtest on each of the targets.
func Each(t *testing.T, targets []string, test func(t *testing.T, opts lux.Options)) {
	t.Helper()
	for _, target := range targets {
		t.Run(target, func(t *testing.T) { test(t, Options(t, target)) })
	}
}

// Compile compiles a program, and closes it when the test ends.
func Compile(t testing.TB, prog lux.Program, opts lux.Options) *lux.Pipeline {
	t.Helper()
	p, err := prog.Compile(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

func validate(program ir.Stmt, caps plan.Capabilities) error {
	for _, l := range ir.All[*ir.Launch](program) {
		if !l.Kernel.Device {
			continue
		}
		if _, err := SPIRVTool(spirv.Emit(l.Kernel, caps).SPIRV, "spirv-val", "--target-env", "vulkan1.1"); err != nil {
			return fmt.Errorf("%s: %w", l.Kernel.Name, err)
		}
	}
	return nil
}

// SPIRVTool runs one of Khronos's tools on a module.
func SPIRVTool(words []uint32, tool string, args ...string) (string, error) {
	module, err := binary.Append(nil, binary.LittleEndian, words)
	if err != nil {
		return "", err
	}
	cmd := exec.Command(tool, append(args, "-")...)
	cmd.Stdin = bytes.NewReader(module)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", tool, err, out)
	}
	return string(out), nil
}
