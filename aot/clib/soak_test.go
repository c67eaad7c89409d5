//go:build soak

package clib_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/lux/lux/aot/clib"
)

func TestACppProgramUsesHalidesOwnBuffers(t *testing.T) {
	headers, err := filepath.Glob(filepath.Join(os.Getenv("LUX_PEERS"), "venv/lib/*/site-packages/halide/include"))
	if err != nil || len(headers) == 0 {
		t.Fatal("LUX_PEERS must name the folder that tools/peers/install.sh has filled")
	}
	dir := prepare(t, clib.Options{})
	build(t, dir, "halide.cpp", "c++", "-std=c++17", "-I"+headers[0])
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
