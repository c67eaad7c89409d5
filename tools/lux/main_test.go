package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
)

// asCommand in the environment makes the test binary act as lux.
const asCommand = "LUX_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Setenv("LUX_TUNED", filepath.Join("testdata", "missing")) // and never the user's own
	m.Run()
}

type reply struct {
	status         int
	stdout, stderr string
}

func command(t *testing.T, args ...string) reply {
	var stdout, stderr strings.Builder
	status := cli.Run(t.Context(), append([]string{"lux"}, args...), &stdout, &stderr, entries()...)
	return reply{status, stdout.String(), stderr.String()}
}

func succeed(t *testing.T, args ...string) reply {
	t.Helper()
	r := command(t, args...)
	if r.status != 0 {
		t.Fatalf("%v: %+v", args, r)
	}
	return r
}

// without runs the command as a new process, since a library stays loaded, with some variables naming a missing file.
func without(t *testing.T, variables, line string) reply {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), buffer.Must(os.Executable()), strings.Fields(line)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), asCommand+"=1", "LUX_TARGET=", "LUX_PEERS="+t.TempDir()), &stdout, &stderr
	for name := range strings.FieldsSeq(variables) {
		cmd.Env = append(cmd.Env, name+"=/missing")
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return reply{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

const noVulkan = "VK_ICD_FILENAMES VK_DRIVER_FILES"

func TestDevices(t *testing.T) {
	var all struct{ Devices []device.Device }
	if err := json.Unmarshal([]byte(succeed(t, "devices", "--json").stdout), &all); err != nil {
		t.Fatal(err)
	}
	text := succeed(t, "devices").stdout
	for _, target := range []string{"vulkan:0", "cpu", "eval"} {
		i := slices.IndexFunc(all.Devices, func(d device.Device) bool { return d.Target == target })
		if i < 0 || !strings.Contains(text, all.Devices[i].Name) {
			t.Errorf("%s is not in both %+v and %s", target, all, text)
		}
	}
	r := without(t, noVulkan+" LUX_LLVM", "devices")
	if r.status != 0 || strings.Count(r.stdout, " missing: ") != 2 || !strings.Contains(r.stdout, "install") {
		t.Errorf("on a bare machine: %+v", r)
	}
}

func decodeReport(t *testing.T, r reply) (report bench.Report) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil || r.status != 0 {
		t.Fatalf("%v: %+v", err, r)
	}
	return report
}

func TestEveryEntryIsCorrectInBench(t *testing.T) {
	report := decodeReport(t, command(t, "bench", "--probes=false", "--target", "cpu", "--schedule", "manual", "--size", "101x59", "--time", "1ms", "--json", "-"))
	if len(report.Results) != len(scheduledEntries()) {
		t.Fatalf("%d results", len(report.Results))
	}
	for i, r := range report.Results {
		size := [2]int{101, 59}
		if own := entries()[i].Bench; own.Fixed {
			size = [2]int{own.Size.Width, own.Size.Height}
		}
		if !r.Correct || r.Schedule != bench.Manual || r.Size != size || len(r.Peers) != 0 {
			t.Errorf("%+v", r)
		}
	}
}

func TestBenchRunsASuiteByName(t *testing.T) {
	report := decodeReport(t, command(t, "bench", "blur", unscheduled, "--target", "cpu", "--size", "45x27", "--time", "1ms", "--json", "-"))
	var names []string
	for _, r := range report.Results {
		if names = append(names, r.Workload); !r.Correct || r.Schedule != bench.Auto {
			t.Errorf("%+v", r)
		}
	}
	if got := strings.Join(names, " "); got != "blur guided_filter lanczos_resize canny stereo lucas_kanade clahe" {
		t.Errorf("it measured %s", got)
	}
	if r := command(t, "bench", "unshceduled"); r.status != 1 || !strings.Contains(r.stderr, "or a suite: filters, opencv_16_bits, opencv_chains, opencv_filters, stateful, unscheduled") {
		t.Errorf("%+v", r)
	}
}

func TestOpenCVsCasesAreUnlistedAndNeedTheirJudge(t *testing.T) {
	if r := command(t, "list"); strings.Contains(r.stdout, "u8c3") {
		t.Errorf("%+v", r)
	}
	r := without(t, "LUX_PEERS_PYTHON", "bench box3_u8* --target cpu --size 64x64")
	if r.status != 1 || !strings.Contains(r.stderr, "box3_u8c3 on cpu: opencv, which gives the right result: LUX_PEERS_PYTHON") {
		t.Errorf("%+v", r)
	}
}

func TestBenchNeedsNeitherLLVMNorPeers(t *testing.T) {
	report := decodeReport(t, without(t, "LUX_LLVM LUX_PEERS_PYTHON", "bench blur --peers --size 64x64 --time 1ms --json -"))
	if len(report.Results) != 1 {
		t.Fatalf("%+v", report.Results)
	}
	if r := report.Results[0]; r.Target != "vulkan" || !r.Correct || len(r.Peers) == 0 || !strings.Contains(r.Peers[0].Error, "LUX_PEERS_PYTHON") {
		t.Errorf("%+v", r)
	}
}
