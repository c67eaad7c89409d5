package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
)

func TestMain(m *testing.M) {
	if os.Getenv(asBench) != "" {
		misbehave()
	}
	os.Setenv("LUX_TUNED", "tuned") // within each test's folder, and never the user's own
	m.Run()
}

func TestVerbsFollowWhatWasTuned(t *testing.T) {
	enterFolder(t)
	const run, bench = "run pair a.png a.png -o x.png -o y.png", "bench pair --size 64x16 --time 1ms"
	for _, step := range []struct{ line, words string }{
		{run, "after compiling for"},
		{bench + " --schedule tuned", "64x16  auto"},
		{"tune pair a.png a.png --candidates 1", "after 1 candidate(s); wrote tuned"},
		{run, "after compiling its tuned schedule for"},
		{run + " --schedule auto", "after compiling for"},
		{"explain pair a.png a.png", "// It is tuned"},
		{"explain pair --size 64x16", "about"},
		{"tune pair --size 64x16 --candidates 2", "50%: "},
		{bench, "64x16  auto"},
		{bench + " --schedule tuned", "64x16  tuned"},
	} {
		if r := command(t.Context(), pair, step.line+" --target cpu"); r.status != 0 || !strings.Contains(r.stdout+r.stderr, step.words) {
			t.Errorf("%s: want %q in %+v", step.line, step.words, r)
		}
	}
	expectPixels(t, "x.png", 41, 82)
	if files := buffer.Must(filepath.Glob("tuned/*")); len(files) != 2 {
		t.Errorf("the files are %v", files)
	}
}
