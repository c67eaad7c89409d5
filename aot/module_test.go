package aot_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/internal/bundle"
	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/plan/native"
)

const (
	module = "github.com/lux/lux"
	here   = runtime.GOOS + "/" + runtime.GOARCH
)

var (
	platforms  = flag.String("platforms", here, "the platforms to link for, with spaces between them")
	emulator   = flag.String("emulator", "", "the command that runs the programs of another platform")
	buildFlags = flag.String("link-gcflags", "", "the compiler's flags for another platform")
)

// A shop is a user's module, outside the checkout.
type shop struct {
	testing.TB
	dir string
}

func newShop(tb testing.TB) shop {
	s, root := shop{tb, tb.TempDir()}, fixtures.ModuleRoot(tb)
	must(tb, os.CopyFS(s.dir, os.DirFS("testdata/shop")))
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		must(tb, err)
		must(tb, os.WriteFile(filepath.Join(s.dir, name), content, 0o666))
	}
	s.run(nil, "go", "mod", "edit", "-module=shop", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	return s
}

func (s shop) run(env []string, words ...string) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = s.dir, slices.Concat(os.Environ(), []string{"CGO_ENABLED=0", "GOWORK=off", "LUX_CACHE=off", "LUX_TARGET=", "ODD=2 odd/é*"}, env)
	var messages strings.Builder
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		s.Fatalf("%v: %v\n%s%s", words, err, output, &messages)
	}
	return string(output)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func filesIn(tb testing.TB, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	must(tb, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(tb, err)
		files[entry.Name()] = string(content)
	}
	return files
}

func TestAUsersModule(t *testing.T) {
	s, all := newShop(t), strings.Fields(*platforms)
	runs := func(platform string) bool { return platform == here || *emulator != "" }
	packages := map[bool]string{false: "twin"}[slices.ContainsFunc(all, runs)]
	s.run([]string{"PLATFORMS=" + strings.Join(all, ",")}, "go", "generate", "-run="+packages, ".")

	if !maps.Equal(filesIn(t, s.dir+"/first/twin"), filesIn(t, s.dir+"/second/twin")) {
		t.Error("two generations differ")
	}
	for dependency := range strings.FieldsSeq(s.run(nil, "go", "list", "-deps", "./app")) {
		rest, ours := strings.CutPrefix(dependency+"/", module+"/")
		if ours && (rest == "" || regexp.MustCompile(`^(schedule|internal/lower|spirv|hostcodegen)/`).MatchString(rest)) {
			t.Errorf("generated code imports %s", dependency)
		}
	}
	for _, platform := range all {
		env := []string{"GOOS=" + filepath.Dir(platform), "GOARCH=" + filepath.Base(platform), "LUX_LLVM=" + filepath.Join(s.dir, "nothing")}
		s.run(env, "go", "build", "-gcflags="+*buildFlags, "-o", "app.exe", "./app")
		s.checkLinked(platform)
		if runs(platform) {
			s.checkRuns(env, strings.Fields(*emulator))
		}
	}
}

// checkLinked finds the machine code in the program, aligned as hostcodegen requires.
func (s shop) checkLinked(platform string) {
	index, err := bundle.ReadIndex([]byte(filesIn(s, s.dir+"/first/twin")["2_odd_lux.bin"]))
	must(s, err)
	symbol := regexp.MustCompile(fmt.Sprintf(`([0-9a-f]+) [Tt] _?lux_%x\n`, index.Stamp[:12])).FindStringSubmatch(s.run(nil, "go", "tool", "nm", "app.exe"))
	if symbol == nil {
		s.Fatalf("%s: the machine code is not among the program's text", platform)
	}
	if address, err := strconv.ParseUint(symbol[1], 16, 64); err != nil || address%map[string]uint64{"amd64": 32, "arm64": 16}[filepath.Base(platform)] != 0 {
		s.Errorf("%s: the machine code is at %s", platform, symbol[1])
	}
}

func (s shop) checkRuns(env, emulator []string) {
	noVulkan := []string{"VK_ICD_FILENAMES=nothing", "VK_DRIVER_FILES=nothing"}
	if diff := cmp.Diff("<nil> [3 5 7] [15]\n<nil> [3 5 7] [60]\n", s.run(append(noVulkan, env...), append(emulator, "./app.exe")...)); diff != "" {
		s.Error(diff)
	}
	s.run(env, "go", "test", "-vet=off", "-exec="+strings.Join(emulator, " "), "./check", fmt.Sprint("-vulkan=", len(emulator) == 0))
}

// BenchmarkReady starts a process for each run. It reports the median time from main to a prepared pipeline, and that of the whole process.
func BenchmarkReady(b *testing.B) {
	s, names := newShop(b), []string{"blur", "camera", "local_laplacian"}
	s.run(nil, slices.Concat([]string{"go", "run", module + "/tools/lux", "gen", "-o=samples", "--platforms=" + here, "--frames=none", "--levels=" + native.Levels()[0]}, names)...)
	s.run(nil, "go", "build", "-o", "ready.exe", "./ready")
	for _, name := range names {
		b.Run(name, func(b *testing.B) {
			var ready, whole []float64
			for b.Loop() {
				start := time.Now()
				ms, err := strconv.ParseFloat(strings.TrimSpace(shop{b, s.dir}.run([]string{"LUX_LLVM=nothing"}, "./ready.exe", name)), 64)
				must(b, err)
				ready, whole = append(ready, ms), append(whole, time.Since(start).Seconds()*1e3)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Sorted(slices.Values(ready))[len(ready)/2], "ready-ms")
			b.ReportMetric(slices.Sorted(slices.Values(whole))[len(whole)/2], "process-ms")
		})
	}
}
