package cli_test

import (
	"os"
	"strings"
	"testing"
)

func TestGenWritesCAndSPIRVToOneFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	entry := pair
	entry.Name = "2-pair"
	for _, flags := range []string{"--lang c --platforms windows/amd64 --levels avx2 --cores 2 --user-context --args b,a,offsets,gain,sum,difference", "--lang spirv --vulkan mobile"} {
		if r := command(t.Context(), entry, "gen 2-pair -o out "+flags); r.status != 0 {
			t.Fatalf("%+v", r)
		}
	}
	for name, want := range map[string]string{
		"f2_pair.h":   "int f2_pair( void const *user_context, struct halide_buffer_t *b_buffer, struct halide_buffer_t *a_buffer, uint8_t offsets_0_value, uint8_t offsets_1_value,",
		"f2_pair.lib": "f2_pair_argv", "f2_pair.json": `"device": "mobile"`, "f2_pair.0.spv": "GLSL.std.450",
	} {
		if text, err := os.ReadFile("out/" + name); !strings.Contains(strings.Join(strings.Fields(string(text)), " "), want) {
			t.Errorf("%s lacks %s: %v", name, want, err)
		}
	}
}

func TestGenLeavesTheCLibraryItsNames(t *testing.T) {
	t.Chdir(t.TempDir())
	entry := pair
	entry.Name = "close"
	if r := command(t.Context(), entry, "gen close -o out --lang c --platforms linux/amd64 --levels sse4 --layouts planar"); r.status != 0 {
		t.Fatalf("%+v", r)
	}
	expectNames(t, "out", "close_lux_c.sum close_pipeline.h libclose_pipeline.a")
}

func TestGenRefusesFlagsThatALanguageWouldIgnore(t *testing.T) {
	t.Chdir(t.TempDir())
	for flags, want := range map[string]string{
		"--lang c --cores -1":       "--cores must not be negative",
		"--user-context":            "--user-context is only for --lang c",
		"--lang c --vulkan desktop": "--vulkan is only for --lang go or spirv",
		"--lang c --platforms none": "for one platform",
		"--lang spirv --vulkan a,b": "for one kind of device",
	} {
		if r := command(t.Context(), pair, "gen pair -o out "+flags); r.status != 2 || !strings.Contains(r.stderr, want) {
			t.Errorf("%s: %+v", flags, r)
		}
	}
}
