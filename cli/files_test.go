package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
)

// layers repeats a picture in some channels, and fails if it is ever run.
var layers = cli.Entry{Name: "layers", Program: func() lux.Program {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	in, width, channels := lux.NewInput[uint8]("in", 2), lux.NewParam[int32]("width", 2), lux.NewParam[int32]("channels", 3)
	out := lux.Define("out", lux.Vars{x, y, c}, in.At(x.AddK(1000), y))
	return lux.Program{Outputs: []lux.Output{out.Sized(width, width, channels)}}
}}

func TestAnOutputThatItsFormatCannotHoldIsRefusedBeforeTheRun(t *testing.T) {
	enterFolder(t)
	for line, cause := range map[string]string{
		"-o out.png --set channels=2":                   "1, 3 or 4 channels",
		"-o out.png --set width=30000 --set channels=1": "over the limit of 500 megapixels",
		"-o out.png": "cannot run layers",
	} {
		if r := command(t.Context(), layers, "run layers a.png --target eval "+line); r.status != 1 || !strings.Contains(r.stderr, cause) {
			t.Errorf("%s: %+v", line, r)
		}
		if left, _ := os.ReadDir("."); len(left) != 2 {
			t.Errorf("%s leaves %v", line, left)
		}
	}
}

func TestRunConvertsColoursUnlessToldNotTo(t *testing.T) {
	enterFolder(t)
	plain := buffer.Must(os.ReadFile("a.png"))
	const afterHeader, linear = 33, "\x00\x00\x00\x04cICP\x01\x08\x00\x01\x9a\xa2\xf9\xd9"
	if err := os.WriteFile("LINEAR.JPG", []byte(string(plain[:afterHeader])+linear+string(plain[afterHeader:])), 0o600); err != nil {
		t.Fatal(err)
	}
	for flag, want := range map[string][]uint8{"": {56 - 10, 79 - 20}, "--ignore-colour": {0, 0}} {
		if r := command(t.Context(), pair, "run pair LINEAR.JPG a.png --target eval -o sum.npy -o DIFFERENCE.PNG "+flag); r.status != 0 {
			t.Fatalf("%+v", r)
		}
		expectPixels(t, "DIFFERENCE.PNG", want...)
	}
}

// FuzzWords gives the same text to a parameter of each kind, and to --size.
func FuzzWords(f *testing.F) {
	for _, seed := range []string{"1", "-0x1p-2", "true", "1e9, 2", "nan", "640x480", ""} {
		f.Add(seed)
	}
	x := lux.NewVar("x")
	program := lux.Program{Outputs: []lux.Output{
		lux.Define("a", lux.Vars{}, lux.NewParam[bool]("bool", false)),
		lux.Define("b", lux.Vars{}, lux.NewParam[int8]("int8", 1).Within(-3, 4)),
		lux.Define("c", lux.Vars{}, lux.NewParam[uint64]("uint64", 1)),
		lux.Define("d", lux.Vars{}, lux.NewParam("float16", buffer.NewFloat16(1))),
		lux.Define("e", lux.Vars{x}, lux.NewParamArray[float32]("array", 1, 2).At(x)),
	}}
	params := program.Params()
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range params {
			if _, err := p.Parse(text); err != nil && (strings.ContainsAny(err.Error(), "\r\n") || !strings.Contains(err.Error(), p.Name)) {
				t.Errorf("the error is not one line that names %s: %q", p.Name, err)
			}
		}
		var size bench.Size
		if size.UnmarshalText([]byte(text)) == nil && (size.Width < 1 || size.Height < 1 || size.Width*size.Height < size.Width) {
			t.Errorf("%q is the size %v", text, size)
		}
	})
}
