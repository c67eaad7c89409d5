//go:build soak

package clib_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/lux/lux/aot/clib"
	"github.com/lux/lux/tools/peers"
)

func TestACppProgramUsesHalidesOwnBuffers(t *testing.T) {
	installed, err := peers.Install(t.Context(), t.Output())
	must(t, err)
	const find = "import importlib.util; print(importlib.util.find_spec('halide').submodule_search_locations[0])"
	halide := strings.TrimSpace(command(t, ".", installed.Command(t.Context()).Path, "-c", find))
	dir := prepare(t, clib.Options{})
	build(t, dir, "halide.cpp", "c++", "-std=c++17", "-I"+filepath.Join(halide, "include"))
	passes(t, dir)
}

func TestNothingLeaksOrStrays(t *testing.T) {
	dir := prepare(t, clib.Options{})
	build(t, dir, "program.c", "cc", "-fsanitize=address")
	// Kept memory is reachable, so globals must not count if Release is to be tested.
	passes(t, dir, "env", "LSAN_OPTIONS=use_globals=0:suppressions="+write(t, dir, "known", "leak:_IO_file_doallocate\nleak:libstdc++\n")+":print_suppressions=0")
}

func TestOnArm64(t *testing.T) {
	dir := prepare(t, clib.Options{OS: "linux", Arch: "arm64"})
	build(t, dir, "program.c", "aarch64-linux-gnu-gcc", "-static", "-DEMULATED")
	passes(t, dir, "qemu-aarch64")
}

func TestOnOlderProcessors(t *testing.T) {
	dir := prepare(t, clib.Options{OS: "linux", Arch: "amd64"})
	build(t, dir, "program.c", "cc", "-DEMULATED")
	for _, model := range []string{"Nehalem", "max"} {
		passes(t, dir, "qemu-x86_64", "-cpu", model)
	}
}

func TestOnWindows(t *testing.T) {
	dir := prepare(t, clib.Options{OS: "windows", Arch: "amd64"})
	build(t, dir, "program.c", "x86_64-w64-mingw32-gcc", "-static")
	t.Setenv("WINEPREFIX", t.TempDir())
	t.Setenv("WINEDEBUG", "-all")
	command(t, dir, "wine", "wineboot")
	defer command(t, dir, "wineserver", "--wait")
	passes(t, dir, "wine")
}

// There are no system libraries here, so what is imported stays unresolved.
func TestApplesAndMicrosoftsFormatsLink(t *testing.T) {
	for arch, names := range map[string][2]string{"amd64": {"x86_64", "x64"}, "arm64": {"arm64", "arm64"}} {
		command(t, prepare(t, clib.Options{OS: "darwin", Arch: arch}), "lld", "-flavor", "darwin", "-arch", names[0], "-platform_version", "macos", "11.0", "11.0", "-dylib",
			"-undefined", "dynamic_lookup", "-fatal_warnings", "-exported_symbol", "_mix", "-exported_symbol", "_blur", "-u", "_mix", "-u", "_blur", "libmix.a", "libblur.a")
		out := command(t, prepare(t, clib.Options{OS: "windows", Arch: arch}), "lld-link", "/machine:"+names[1], "/dll", "/noentry", "/force:unresolved",
			"/export:mix", "/export:blur", "/out:both.dll", "mix.lib", "blur.lib")
		if strings.Contains(out, "symbol: mix") || strings.Contains(out, "symbol: lux_") || !strings.Contains(out, "symbol: CreateThread") {
			t.Errorf("%s: %s", arch, out)
		}
	}
}
