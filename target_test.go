package lux_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
)

func expectTarget(t *testing.T, opts lux.Options, want string) {
	t.Helper()
	_, out := blur()
	p := compile(t, opts, out)
	if kind, device := p.Target(); kind != want || device == "" {
		t.Errorf("the target is %s on %q, want %s", kind, device, want)
	}
	runBlur(t, p, out, 9, 4)
}

func compileError(opts lux.Options) error {
	_, err := lux.Compile(opts, over(x))
	return err
}

func TestTargetsByName(t *testing.T) {
	devices, err := vk.Devices()
	check(t, err)
	for name, kind := range map[string]string{"eval": "eval", "cpu": "cpu", "vulkan": "vulkan", "vulkan:0": "vulkan", "vulkan:" + devices[0].Name[1:6]: "vulkan"} {
		expectTarget(t, lux.Options{Target: name}, kind)
	}
	expectError(t, compileError(lux.Options{Target: "cuda"}), `there is no target "cuda"; choose vulkan`)
	expectError(t, compileError(lux.Options{Target: "vulkan:99"}), `no device matches "99"`, devices[0].Name)
	both := luxtest.Options(t, luxtest.Vulkan)
	both.Target = "cpu"
	expectError(t, compileError(both), "both a Device and the target")
}

func TestProfilesByName(t *testing.T) {
	device := func(target string) *vk.Device { return compile(t, lux.Options{Target: target}, over(x)).Device() }
	t.Setenv("LUX_TARGET", "vulkan@pi@256MiB")
	expectTarget(t, lux.Options{}, "vulkan")
	small := device("")
	if info := small.Info(); info.Limits.MaxThreads != 256 || info.MemoryBytes != 256<<20 {
		t.Errorf("the device is %+v", info)
	}
	if _, name := compile(t, lux.Options{}, over(x)).Target(); !strings.HasSuffix(name, " @pi@256MiB") {
		t.Errorf("the device's name is %q", name)
	}
	if device(fmt.Sprintf("vulkan:%d@0.25GiB@Pi", small.Info().Index)) != small {
		t.Error("two names for one device opened two")
	}
	for _, other := range []string{"vulkan", "vulkan@pi", "vulkan@256MiB", "vulkan@mali@256MiB"} {
		if device(other) == small {
			t.Errorf("%s shares the device of vulkan@pi@256MiB", other)
		}
	}
	expectError(t, compileError(lux.Options{Target: "vulkan@voodoo"}), `no device profile "voodoo"; choose from minimum, pi`)
	expectError(t, compileError(lux.Options{Target: "cpu@pi"}), "goes after vulkan")
	expectError(t, compileError(lux.Options{Target: "vulkanpi"}), "there is no target")
}

func TestTheEnvironmentOverridesOnlyTheDefaultTarget(t *testing.T) {
	t.Setenv("LUX_TARGET", "eval")
	expectTarget(t, lux.Options{}, "eval")
	expectTarget(t, lux.Options{Target: "cpu"}, "cpu")
	t.Setenv("LUX_TARGET", "abacus")
	expectError(t, compileError(lux.Options{}), `LUX_TARGET: there is no target "abacus"`)
}

func TestAProgramHasAScheduleForEachMachine(t *testing.T) {
	var asked []string
	note := func(kind string) func(schedule.Machine) *schedule.Schedule {
		return func(schedule.Machine) *schedule.Schedule { asked = append(asked, kind); return nil }
	}
	prog := lux.Program{Outputs: []lux.Output{over(x)}, GPU: note("gpu"), CPU: note("cpu")}
	for _, opts := range []lux.Options{{Target: "vulkan"}, {Target: "cpu"}, {Target: "cpu", Schedule: schedule.New()}} {
		luxtest.Compile(t, prog, opts)
	}
	if got := strings.Join(asked, " "); got != "gpu cpu" {
		t.Errorf("the schedules asked for were %q", got)
	}
}

// without runs test in a child process in which the given variables name a file
// that does not exist, since a library is looked for only once. The parent gets
// what the child printed.
func without(t *testing.T, variables []string, test func()) (output string) {
	t.Helper()
	if os.Getenv("LUX_TEST_CHILD") != "" {
		test()
		t.SkipNow()
	}
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "LUX_TEST_CHILD=1", "LUX_TARGET=")
	for _, name := range variables {
		cmd.Env = append(cmd.Env, name+"="+filepath.Join(t.TempDir(), "missing"))
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	return string(out)
}

var (
	noLLVM   = []string{"LUX_LLVM"}
	noVulkan = []string{"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}
)

func TestWithoutLLVM(t *testing.T) {
	without(t, noLLVM, func() {
		expectError(t, compileError(lux.Options{Target: "cpu"}), "LUX_LLVM", "apt install")
		// Any attempt to load LLVM would fail these.
		expectTarget(t, lux.Options{Target: "vulkan"}, "vulkan")
		expectTarget(t, lux.Options{}, "vulkan")

		f, s := over(x), schedule.New()
		s.Func(f).Parallel(x)
		p := compile(t, lux.Options{Target: "vulkan", Schedule: s}, f)
		expectError(t, p.Run(t.Context(), f.Into(blank[int32](3))), "f runs on the host", "LUX_LLVM")
	})
}

func TestWithoutVulkan(t *testing.T) {
	output := without(t, noVulkan, func() {
		expectError(t, compileError(lux.Options{Target: "vulkan"}), "vulkan is unavailable", "mesa-vulkan-drivers")
		expectTarget(t, lux.Options{}, "cpu")
	})
	if strings.Contains(output, "lux:") {
		t.Errorf("the processor is no cause for a warning:\n%s", output)
	}
}

func TestFallingBackToTheEvaluatorIsSaidOnce(t *testing.T) {
	output := without(t, append(noLLVM, noVulkan...), func() {
		expectTarget(t, lux.Options{}, "eval")
		expectTarget(t, lux.Options{}, "eval")
	})
	if strings.Count(output, "run slowly on the reference evaluator") != 1 || !strings.Contains(output, "mesa-vulkan-drivers") || !strings.Contains(output, "LLVM") {
		t.Errorf("want one warning that says what to install, not:\n%s", output)
	}
}

func TestProcessorLevels(t *testing.T) {
	_, err := lux.Compile(lux.Options{Target: "cpu:mmx"}, over(x))
	expectError(t, err, `has no level "mmx"; choose cpu:`)
	v := lux.Cast[float32](image.At(x, y))
	whole := lux.Cast[float32](lux.Cast[lux.Float16](lux.Max(lux.Round(v.MulK(0.25).Add(v)), lux.Floor(lux.Sqrt(v).AddK(0.01)))))
	out := lux.Define("out", lux.Vars{x, y}, lux.Cast[uint8](whole)).SizedLike(image)
	for _, level := range regexp.MustCompile(`cpu:\w+`).FindAllString(err.Error(), -1) {
		p := agree(t, luxtest.Options(t, level), noisy(blank[int32](77, 3)), out)
		if _, name := p.Target(); !strings.HasPrefix(name, "x86-64-v") && !strings.HasPrefix(name, "generic") {
			t.Errorf("%s compiles for %s", level, name)
		}
	}
}
