package clib_test

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/aot/clib"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/samples/blur"
	"github.com/lux/lux/schedule"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// command runs a program in a folder, and gives what it wrote.
func command(t testing.TB, dir string, words ...string) string {
	t.Helper()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", words[0], err, out)
	}
	return string(out)
}

func generate(t testing.TB, dir, name string, program lux.Program, opts clib.Options) {
	t.Helper()
	files, err := clib.Generate(t.Context(), name, program, opts)
	must(t, err)
	for file, data := range files {
		must(t, os.WriteFile(filepath.Join(dir, file), data, 0o600))
	}
}

// newMix has a bit of everything that a plan can: a fork, a table, scratch memory, a requirement and a Require.
func newMix() (_ lux.Program, in *lux.Input[uint8], gain lux.Param[int32], out *lux.Func[uint8]) {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	in = lux.NewInput[uint8]("in", 3)
	gain = lux.NewParam[int32]("gain", 1).Within(0, 9)
	in.Buffer().RequireExtent(2, lux.I(3)).Estimate(640, 480, 3)
	edge, xyc := lux.RepeatEdge(in), lux.Vars{x, y, c}
	left := lux.Define("left", xyc, edge.At(x.SubK(1), y, c).Xor(edge.At(x, y.Add(gain), c)))
	below := lux.Define("below", xyc, edge.At(x, y.AddK(1), c).Add(lux.NewTable[uint8]("offsets", 1, 20, 40).At(lux.Clamp(c, lux.I(0), lux.I(2)))))
	rows := lux.Define("rows", xyc, left.At(x, y, c).Add(below.At(x, y, c)))
	out = lux.Define("out", xyc, lux.Require(gain.NeK(7), rows.At(x, y.SubK(1), c).Add(rows.At(x, y, c)), "100% unlucky", gain, lux.Cast[float32](gain).DivK(10), gain.GtK(0)))
	return lux.Program{Outputs: []lux.Output{out}, CPU: func(schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(left).ComputeRoot().Async().Parallel(y)
		s.Func(below).ComputeRoot().Parallel(y)
		s.Func(rows).ComputeAt(out, y).StoreIn(schedule.Heap)
		s.Func(out).Parallel(y)
		return s
	}}, in, gain, out
}

// prepare fills a folder with the two libraries that the programs in testdata use, and with their inputs and expected outputs.
func prepare(t *testing.T, opts clib.Options) (dir string) {
	const w, h = 157, 93
	dir = t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	evaluate := func(name string, program lux.Program, in, out *buffer.Untyped, args ...lux.Arg) {
		luxtest.Fill(t, in, random.Uint64)
		p := luxtest.Compile(t, program, lux.Options{Target: luxtest.Eval})
		must(t, p.Run(t.Context(), append(args, p.Inputs()[0].Bind(in), p.Outputs()[0].Bind(out))...))
		for suffix, b := range map[string]*buffer.Untyped{".in": in, ".out": out} {
			var data []byte
			for _, bits := range luxtest.Bits(t, b) {
				data = append(data, binary.LittleEndian.AppendUint64(nil, bits)[:b.Type().Bytes()]...)
			}
			must(t, os.WriteFile(filepath.Join(dir, name+suffix), data, 0o600))
		}
		generate(t, dir, name, program, opts)
	}
	evaluate("blur", blur.New().Program, buffer.Must(buffer.New[uint16](w, h)).Untyped(), buffer.Must(buffer.New[uint16](w-2, h-2)).Untyped())
	opts.UserContext, opts.Layouts = true, []plan.Layout{{Inputs: 1, Outputs: 1}, {Inputs: 3, Outputs: 3}}
	mix, _, gain, _ := newMix()
	evaluate("mix", mix, buffer.Must(buffer.New[uint8](w, h, 3)).Untyped(), buffer.Must(buffer.New[uint8](w, h, 3)).Untyped(), gain.Bind(3))
	return dir
}

// build compiles a program of testdata with a command line, which is followed by the source and the libraries.
func build(t *testing.T, dir, source string, compiler ...string) {
	path, err := filepath.Abs(filepath.Join("testdata", source))
	must(t, err)
	command(t, dir, append(compiler, "-Wall", "-Werror", "-pthread", "-I.", "-o", "program.exe", path, "-L.", "-lmix", "-lblur")...)
}

func passes(t *testing.T, dir string, emulator ...string) {
	if out := command(t, dir, append(emulator, "./program.exe")...); strings.TrimSpace(out) != "passed" {
		t.Fatal(out)
	}
}

func TestACProgramUsesTwoLibraries(t *testing.T) {
	dir := prepare(t, clib.Options{})
	build(t, dir, "program.c", "cc", "-std=gnu11")
	passes(t, dir)
}

func write(t testing.TB, dir, name, text string) (path string) {
	path = filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
