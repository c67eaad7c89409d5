package luxtest

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Apart runs a test in a process of its own with more in its environment, as NAME=value, since
// drivers read theirs only once. The test is started again there, so what leads up to Apart runs twice.
func Apart(t *testing.T, environment []string, test func(t *testing.T)) {
	t.Helper()
	const variable = "LUX_TEST_APART"
	if os.Getenv(variable) == t.Name() {
		test(t)
		return
	}
	var levels []string
	for name := range strings.SplitSeq(t.Name(), "/") {
		levels = append(levels, "^"+regexp.QuoteMeta(name)+"$")
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	own := slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-test.") && strings.Contains(arg, "=") })
	cmd := exec.CommandContext(t.Context(), program, append(own, "-test.v", "-test.run="+strings.Join(levels, "/"))...)
	cmd.Env = slices.Concat(os.Environ(), environment, []string{variable + "=" + t.Name()})
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Errorf("with %v: %v", environment, err)
	}
	t.Logf("%s", progress.ReplaceAll(output, nil))
}

var progress = regexp.MustCompile(`(?m)^\s*(=== |--- PASS).*\n`)
