//go:build unix

package clib_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/aot/clib"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/hostcodegen"
)

func TestScalarsOfEveryKindArriveAndNamesStayText(t *testing.T) {
	const odd = "*/ #error \"%s\" ??/\n/* é\\"
	x := lux.NewVar("x")
	on := lux.NewParam("int", false)
	small := lux.NewParam[int8](odd, 0)
	wide := lux.NewParam[uint64]("", 0)
	half := lux.NewParam("int", lux.Float16{})
	pair := lux.NewParamArray[float64]("2 values", 0, 0)
	single := lux.NewParam[float32]("single", 0)
	out := lux.Define(odd, lux.Vars{x}, lux.PrintWhen(x.EqK(1), x, odd, on, small, wide, half, pair.At(lux.I(0)), pair.At(lux.I(1)), single))
	dir, opts := t.TempDir(), quick
	opts.Summary = odd
	generate(t, dir, "f", programOf(out), opts)
	source := write(t, dir, "main.c", `#include "f.h"
int main(void) {
    int32_t values[3];
    halide_dimension_t dim = {0, 3, 1, 0};
    halide_buffer_t out = {0, 0, (uint8_t *)values, 0, {halide_type_int, 32, 1}, 1, &dim, 0};
    return f(true, -5, UINT64_MAX, 0xbe00, 1e300, -0.001234, 16777216.0f, &out) || values[2] != 2;
}
`)
	command(t, dir, "cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-pthread", source, "libf.a")
	want := ": " + odd + ": 1, true, -5, 18446744073709551615, -1.5, 1e300, -0.001234, 16777216\n"
	if got := command(t, dir, "./a.out"); !strings.HasPrefix(got, "text_test.go:") || !strings.HasSuffix(got, want) {
		t.Errorf("it printed %q, not %q", got, want)
	}
}

func TestEachPlatformHasOneResult(t *testing.T) {
	for _, platform := range [][2]string{{"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}} {
		opts := quick
		opts.OS, opts.Arch, opts.Levels = platform[0], platform[1], hostcodegen.Levels(platform[1])[:1]
		var results [2]map[string][]byte
		for i := range results {
			program, _, _, _ := newMix()
			var err error
			results[i], err = clib.Generate(t.Context(), "mix", program, opts)
			must(t, err)
		}
		if len(results[0]) != 2 || !maps.EqualFunc(results[0], results[1], bytes.Equal) {
			t.Errorf("%v: two runs differ", platform)
		}
	}
}

func TestArgumentsCanBePutInOrder(t *testing.T) {
	program, _, _, _ := newMix()
	opts := quick
	opts.Order = []string{"gain", "out", "in"}
	files, err := clib.Generate(t.Context(), "mix", program, opts)
	must(t, err)
	const want = "int mix( int32_t gain_value, struct halide_buffer_t *out_buffer, struct halide_buffer_t *in_buffer);"
	if header := strings.Join(strings.Fields(string(files["mix.h"])), " "); !strings.Contains(header, want) {
		t.Errorf("the header lacks %s:\n%s", want, files["mix.h"])
	}
}

func TestWhatCannotBeGeneratedIsNamed(t *testing.T) {
	x := lux.NewVar("x")
	ramp := lux.Define("ramp", lux.Vars{x}, x)
	twice := lux.Define("twice", lux.Vars{x}, ramp.At(x).MulK(2))
	nothing := func(*lux.Call, *buffer.Buffer[int32]) error { return nil }
	for _, c := range []struct {
		want, name string
		program    lux.Program
		opts       clib.Options
	}{
		{"outside is an extern stage", "f", programOf(lux.Extern("outside", lux.Vars{x}, nothing)), quick},
		{"the handle model", "f", programOf(lux.Extern("outside", lux.Vars{x}, nothing, lux.NewHandle("model", 0))), quick},
		{`"a-b" cannot name`, "a-b", programOf(twice), quick},
		{`"class" cannot name`, "class", programOf(twice), quick},
		{`"write" cannot name`, "write", programOf(twice), quick},
		{`"close" cannot name`, "close", programOf(twice), quick},
		{`"memcpy" cannot name`, "memcpy", programOf(twice), quick},
		{"each of these once: twice", "f", programOf(twice), clib.Options{Order: []string{"ramp"}}},
		{`"riscv64"`, "f", programOf(twice), clib.Options{Arch: "riscv64"}},
		{`"mmx"`, "f", programOf(twice), clib.Options{Levels: []string{"mmx"}}},
	} {
		if _, err := clib.Generate(t.Context(), c.name, c.program, c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %s", err, c.want)
		}
	}
}

func TestTheRuntimeIsCompiledFromItsSources(t *testing.T) {
	read := func(pattern string) (texts [][]byte) {
		paths, err := filepath.Glob("runtime/" + pattern)
		must(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must(t, err)
			texts = append(texts, text)
		}
		return texts
	}
	sum := fmt.Appendf(nil, "%x", sha256.Sum256(slices.Concat(append(read("*.c"), read("*.h")...)...)))
	modules := read("*.ll")
	if len(modules) != len(read("*.c")) || slices.ContainsFunc(modules, func(text []byte) bool { return !bytes.Contains(text, sum) }) {
		t.Error("run go generate ./aot/clib")
	}
}
