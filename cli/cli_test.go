package cli_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/media"
)

// pair takes two inputs, and gives their scaled sum and their difference.
var pair = cli.Entry{
	Name: "pair", Summary: "add and subtract",
	Program: func() lux.Program {
		x, y := lux.NewVar("x"), lux.NewVar("y")
		a, b := lux.NewInput[uint8]("a", 2), lux.NewInput[uint8]("b", 2)
		gain, offsets := lux.NewParam[uint8]("gain", 1).Within(1, 4), lux.NewParamArray[uint8]("offsets", 0, 0)
		sum := lux.Define("sum", lux.Vars{x, y}, a.At(x, y).Add(b.At(x, y)).Mul(gain).Add(offsets.At(x)))
		difference := lux.Define("difference", lux.Vars{x, y}, a.At(x, y).Sub(b.At(x, y)))
		return lux.Program{Outputs: []lux.Output{sum.SizedLike(a), difference.SizedLike(a)}}
	},
	Metadata: func(*media.File) (cli.Settings, error) { return cli.Settings{"gain": "2", "offsets": "1,2"}, nil },
}

type reply struct {
	status         int
	stdout, stderr string
}

func command(ctx context.Context, entry cli.Entry, line string) reply {
	var stdout, stderr strings.Builder
	status := cli.Run(ctx, strings.Fields("tool "+line), &stdout, &stderr, entry)
	return reply{status, stdout.String(), stderr.String()}
}

// enterFolder moves to a new folder that holds two inputs for pair.
func enterFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, values := range map[string][]uint8{"a.png": {10, 20}, "-b.npy": {3, 4}} {
		if err := media.Write(name, buffer.Must(buffer.From(values, 2, 1)).Untyped(), media.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
	}
}

func expectPixels(t *testing.T, path string, want ...uint8) {
	t.Helper()
	file, err := media.Read(path, media.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, buffer.Must(file.Buffer.Bytes())); diff != "" {
		t.Errorf("%s: %s", path, diff)
	}
}

func TestRunTakesMetadataUnlessSet(t *testing.T) {
	enterFolder(t)
	for set, want := range map[string][]uint8{"": {27, 50}, "--set gain=4 --set gain=3": {40, 74}, "--set offsets=5,6": {31, 54}} {
		r := command(t.Context(), pair, "run pair --target eval -o sum.png -o difference.npy "+set+" -- a.png -b.npy")
		if r.status != 0 || r.stdout != "" || !strings.HasPrefix(r.stderr, "pair ran on eval, the reference evaluator, in ") {
			t.Fatalf("%+v", r)
		}
		expectPixels(t, "sum.png", want...)
		expectPixels(t, "difference.npy", 7, 16)
	}
}

func TestOneFileCannotTakeTwoOutputs(t *testing.T) {
	enterFolder(t)
	if r := command(t.Context(), pair, "run pair a.png a.png -o x.png -o ./x.png"); r.status != 2 || !strings.Contains(r.stderr, "given twice") {
		t.Errorf("%+v", r)
	}
}

func TestList(t *testing.T) {
	want := `pair: add and subtract
  input   a           uint8     2 dimensions
  input   b           uint8     2 dimensions
  output  sum         uint8     2 dimensions
  output  difference  uint8     2 dimensions
  param   gain        uint8     default 1, from 1 to 4
  param   offsets     [2]uint8  default 0,0
`
	if diff := cmp.Diff(want, command(t.Context(), pair, "list pair").stdout); diff != "" {
		t.Error(diff)
	}
}

func TestPanicIsAMessage(t *testing.T) {
	enterFolder(t)
	t.Setenv("GOTRACEBACK", "")
	broken := cli.Entry{Name: "broken", Program: func() lux.Program { panic("no way") }}
	want := reply{status: 1, stderr: "tool: internal error: no way (set GOTRACEBACK=1 to see where)\n"}
	for _, line := range []string{"list", "run broken -o x.png", "bench --target eval"} {
		if r := command(t.Context(), broken, line); r != want {
			t.Errorf("%s: %+v", line, r)
		}
	}
}

func TestInterruptDoesNotWaitOrWrite(t *testing.T) {
	enterFolder(t)
	ctx, cancel := context.WithCancel(t.Context())
	stuck := pair
	stuck.Metadata = func(*media.File) (cli.Settings, error) {
		cancel()
		<-t.Context().Done()
		return nil, context.Canceled
	}
	for _, line := range []string{"run pair a.png a.png -o x.png -o y.png", "bench --json x.json"} {
		if r := command(ctx, stuck, line+" --target eval"); r != (reply{status: 130, stderr: "tool: interrupted\n"}) {
			t.Errorf("%s: %+v", line, r)
		}
	}
	if files, err := os.ReadDir("."); len(files) != 2 {
		t.Errorf("the folder holds %v (%v), not just the inputs", files, err)
	}
}

// Users store these files, so the names are spelt out here rather than taken from the report's types.
func TestBenchJSON(t *testing.T) {
	enterFolder(t)
	r := command(t.Context(), pair, "bench --target eval --size 30x20 --time 1ms --json r.json")
	if r.status != 0 || !strings.Contains(r.stdout, "pair      30x20  auto") {
		t.Fatalf("%+v", r)
	}
	var report struct {
		Version int
		Machine struct{ OS string }
		Results []map[string]json.RawMessage
	}
	text := buffer.Must(os.ReadFile("r.json"))
	if err := json.Unmarshal(text, &report); err != nil || report.Version != 1 || report.Machine.OS == "" || len(report.Results) != 1 {
		t.Fatalf("%v in %s", err, text)
	}
	for key, want := range map[string]string{
		"workload": `"pair"`, "size": "[30,20]", "target": `"eval"`, "device": "evaluator", "schedule": `"auto"`,
		"ms": ".", "min_ms": ".", "compile_ms": ".", "correct": "true", "peers": "[]",
	} {
		if got := strings.Join(strings.Fields(string(report.Results[0][key])), ""); !strings.Contains(got, want) {
			t.Errorf("%s is %q, which lacks %q", key, got, want)
		}
	}
}

func TestWrongResultFailsBench(t *testing.T) {
	var built int32
	fickle := cli.Entry{Name: "fickle", Program: func() lux.Program {
		built++
		return lux.Program{Outputs: []lux.Output{lux.Define("out", lux.Vars{lux.NewVar("x")}, lux.I(built)).Sized(lux.I(4))}}
	}}
	r := command(t.Context(), fickle, "bench --target eval --json -")
	if r.status != 1 || !strings.Contains(r.stderr, "fickle on eval: wrong result: the value at [0] is off by 1") {
		t.Errorf("%+v", r)
	}
	if !strings.Contains(r.stdout, `"correct": false`) || strings.Contains(r.stdout, `"ms"`) {
		t.Errorf("a wrong result must be recorded, with no time: %s", r.stdout)
	}
}
