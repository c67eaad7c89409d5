package spv_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/aot/spv"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newProgram has temporaries, a reduction, a table, a texture, parameters, a Require, and a loop around dispatches.
func newProgram() lux.Program {
	x, y, xi, yi, band := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("xi"), lux.NewVar("yi"), lux.NewVar("band")
	in := lux.NewInput[uint8]("in", 2)
	in.Buffer().Texture()
	gain := lux.NewParam[float32]("gain", 1).Within(0, 8)
	offsets := lux.NewParamArray[uint8]("offsets", 3, 5)
	r := lux.Range("r", in.Min(1), in.Extent(1))
	columns := lux.Define("columns", lux.Vars{x}, lux.Sum(in.At(x, r), r))
	rows := lux.Define("rows", lux.Vars{x, y}, in.At(x, y).Add(in.At(x.AddK(1), y), lux.NewTable[uint8]("steps", 1, 20, 40).At(y.ModK(3))))
	value := rows.At(x, y).Add(rows.At(x, y.AddK(1)), columns.At(x), offsets.At(x.ModK(2)), lux.Cast[uint8](lux.Sqrt(gain).MulK(10)))
	out := lux.Define("out", lux.Vars{x, y}, lux.Require(gain.NeK(7), value, "unlucky", lux.Cast[int32](gain))).Sized(in.Extent(0).SubK(1), in.Extent(1).SubK(1))
	return lux.Program{Outputs: []lux.Output{out}, GPU: func(schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(columns).ComputeRoot().GPUSplit(x, xi, 32)
		s.Func(out).Split(y, band, y, 16).GPUTile(x, y, xi, yi, 16, 4)
		s.Func(rows).ComputeAt(out, band).GPUTile(x, y, xi, yi, 16, 4)
		return s
	}}
}

func TestAnEngineRunsTheFilesAlone(t *testing.T) {
	t.Run("minimum", func(t *testing.T) { runTheFiles(t, "minimum", vk.Minimum) })
	t.Run("desktop", func(t *testing.T) { runTheFiles(t, "desktop", vk.Native) })
}

func runTheFiles(t *testing.T, kind string, profile vk.Profile) {
	program := newProgram()
	files, err := spv.Generate("p", program, spv.Options{Device: kind})
	must(t, err)
	again, err := spv.Generate("p", newProgram(), spv.Options{Device: kind})
	if err != nil || !maps.EqualFunc(files, again, bytes.Equal) {
		t.Errorf("a second run differs: %v", err)
	}
	e := newEngine(t, vktest.Open(t, vk.Options{Profile: profile}), files, "p")
	reference := luxtest.Compile(t, program, lux.Options{Target: luxtest.Eval})
	gain, err := reference.Params()[slices.IndexFunc(reference.Params(), func(p lux.ParamInfo) bool { return p.Name == "gain" })].Parse("4")
	must(t, err)
	e.set("gain", nil, "4")

	// Rows at multiples of 16 bytes, other rows, and every second pixel from the right: each has its own shaders.
	for _, c := range []struct{ width, height, origin, step, row int }{{49, 20, 0, 1, 64}, {37, 41, 3, 1, 37}, {21, 5, 40, -2, 43}} {
		data := make([]byte, c.origin+c.row*c.height)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		in := buffer.Must(buffer.WrapStrided(data, c.origin, buffer.Dim{Extent: c.width, Stride: c.step}, buffer.Dim{Extent: c.height, Stride: c.row}))
		e.shape(0, c.origin, in.Dims())
		e.fill(0, data)

		region := e.Buffers[1].Region
		want := make([]byte, e.int(region[0].Extent)*e.int(region[1].Extent))
		out := buffer.Must(buffer.Wrap(want, e.int(region[0].Extent), e.int(region[1].Extent)))
		e.shape(1, 0, out.Dims())
		e.fill(1, want)
		must(t, e.run(e.Steps))
		must(t, reference.Run(t.Context(), reference.Inputs()[0].Bind(in.Untyped()), gain, reference.Outputs()[0].Bind(out.Untyped())))
		if len(want) != (c.width-1)*(c.height-1) || !bytes.Equal(e.read(1)[:len(want)], want) {
			t.Errorf("%+v: the result differs from the evaluator's", c)
		}
	}
	if e.loops < 6 || len(e.shaders) < 6 {
		t.Errorf("only %d iterations and %d shaders ran", e.loops, len(e.shaders))
	}

	refuses := func(want string) {
		if err := e.run(e.Steps); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
	for value, want := range map[string]string{"7": "unlucky: 7", "9": "gain: it is outside its range"} {
		e.set("gain", nil, value)
		e.compute()
		refuses(want)
	}
	e.set("gain", nil, "1")
	e.shape(1, 0, []buffer.Dim{{Extent: 21, Stride: 1}, {Extent: 4, Stride: 21}})
	refuses("in: the input is too small: it covers [0..20, 0..4], but [0..21, 0..4]")
}

func TestAStageOnTheHostIsRefused(t *testing.T) {
	x := lux.NewVar("x")
	wide := lux.Program{Outputs: []lux.Output{lux.Define("wide", lux.Vars{x}, lux.Cast[float64](x))}}
	if _, err := spv.Generate("p", wide, spv.Options{}); err == nil || !strings.Contains(err.Error(), "wide would run on the host") {
		t.Errorf("got %v", err)
	}
	files, err := spv.Generate("p", wide, spv.Options{Device: "desktop"})
	if err != nil || !bytes.Contains(files["p.json"], []byte(`"shaderFloat64"`)) {
		t.Errorf("got %v", err)
	}
}
