package cli_test

import (
	"strings"
	"testing"

	"github.com/lux/lux/cli"
)

func TestHelpListAndCompletion(t *testing.T) {
	for line, wants := range map[string][]string{
		"--help":                                 {"Examples:\n  tool list\n  tool run NAME photo.jpg"},
		"--version":                              {"tool version ", "without the window"},
		"run brighten --help":                    {"tool run NAME *.dng", "choice  step  int", "what to add (default 1, from 0 to 9)", "param   lift"},
		"list":                                   {"tone:\n  brighten  add to each value\n", "--set type, rank, step, way, lift"},
		"list Tone":                              {"which way (default up; or down)"},
		"completion bash":                        {"__start_tool"},
		"__complete run b":                       {"brighten\tadd to each value\n:4"},
		"__complete run brighten a":              {":0"},
		"__complete bench brighten b":            {"brighten"},
		"__complete tune brighten --set s":       {"step=\twhat to add", "lift=\tdefault 0\n:6"},
		"__complete run brighten --set way=":     {"way=up\nway=down\n:4"},
		"__complete run nothing --set x":         {":6"},
		"__complete run brighten --input i":      {"in=\n:6"},
		"__complete run brighten --format p":     {"png\n"},
		"__complete explain brighten --target c": {"vulkan\ncpu\neval\n:4"},
		"__complete bench --target vulkan":       {"vulkan:0\t"},
		"__complete check --target vulkan:0@":    {"vulkan:0@pi"},
	} {
		r := command(t.Context(), brighten, line)
		for _, want := range wants {
			if r.status != 0 || !strings.Contains(r.stdout, want) {
				t.Errorf("%s lacks %q: %+v", line, want, r)
			}
		}
	}
}

func TestVersionSaysThatThereIsAWindow(t *testing.T) {
	var out strings.Builder
	c := cli.Command{Version: "v1.2.3", NewWindow: func(cli.View) (cli.Window, error) { return nil, nil }}
	c.Run(t.Context(), []string{"tool", "--version"}, &out, &out)
	if got := out.String(); !strings.HasPrefix(got, "tool version v1.2.3 (go") || !strings.HasSuffix(got, ", with the window\n") {
		t.Error(got)
	}
}
