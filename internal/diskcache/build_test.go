package diskcache

import (
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"
)

func TestTheBuildIsTheGoCommandsID(t *testing.T) {
	want, err := exec.CommandContext(t.Context(), "go", "tool", "buildid", os.Args[0]).Output()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Build(); got != strings.TrimSpace(string(want)) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAProgramWithoutAnIDIsHashedWhole(t *testing.T) {
	names := map[string]bool{}
	for _, last := range "ab" {
		name, err := contentName(strings.NewReader("Go\x00\x00redacted" + strings.Repeat(" ", 1<<17) + string(last)))
		if err != nil || names[name] {
			t.Errorf("got %q, %v", name, err)
		}
		names[name] = true
	}
}

func TestOnlyADownloadedModuleIsKnownByItsChecksum(t *testing.T) {
	for name, test := range map[string]struct {
		lux        debug.Module
		mode, want string
	}{
		"downloaded": {debug.Module{Path: module, Version: "v1.0.0", Sum: "h1:a"}, "exe", "h1:a"},
		"a fork":     {debug.Module{Path: module, Sum: "h1:a", Replace: &debug.Module{Sum: "h1:b"}}, "c-shared", "h1:b"},
		"a checkout": {debug.Module{Path: module, Sum: "h1:a", Replace: &debug.Module{Path: "../lux"}}, "pie", "program"},
		"vendored":   {debug.Module{Path: module, Version: "v1.0.0"}, "exe", "program"},
		"a library":  {debug.Module{Path: module}, "c-shared", ""},
		"a plug-in":  {debug.Module{Path: "other", Sum: "h1:c"}, "exe", ""},
	} {
		info := &debug.BuildInfo{Deps: []*debug.Module{&test.lux}, Settings: []debug.BuildSetting{{Key: "-buildmode", Value: test.mode}}}
		got, err := identify(info, func() (string, error) { return "program", nil })
		if first, _, _ := strings.Cut(got, " "); first != test.want || (err == nil) != (test.want != "") {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}
}
