package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
)

// asBench, in the environment, makes the test binary a command whose pipelines misbehave.
const asBench = "LUX_TEST_AS_BENCH"

// acting is an entry that does something when it runs, as a driver might.
func acting(name string, act func()) cli.Entry {
	return cli.Entry{Name: name, Program: func() lux.Program {
		x := lux.NewVar("x")
		out := lux.Extern("out", lux.Vars{x}, func(_ *lux.Call, out *buffer.Buffer[uint8]) error {
			act()
			return out.Fill(1)
		})
		return lux.Program{Outputs: []lux.Output{out.Sized(lux.I(1))}}
	}}
}

func misbehave() {
	cli.Main(
		acting("crashes", func() {
			go func() { panic("a crash") }()
			time.Sleep(time.Hour)
		}),
		acting("hangs", func() { time.Sleep(time.Hour) }),
		acting("chatters", func() { fmt.Println("a driver's remark") }))
}

func TestACrashOrAHangCostsOneRow(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{"crashes chatters": "its process died", "hangs --limit 300ms": "stopped after 300ms"} {
		cmd := exec.CommandContext(t.Context(), buffer.Must(os.Executable()), strings.Fields("bench --target eval --time 1ms --json r.json "+line)...)
		cmd.Env = append(os.Environ(), asBench+"=1", "TMPDIR="+buffer.Must(os.Getwd()))
		output, _ := cmd.CombinedOutput()
		results := buffer.Must(bench.Load("r.json")).Results
		if cmd.ProcessState.ExitCode() != 1 || strings.Contains(string(output), "goroutine") || !strings.Contains(results[0].Error, want) {
			t.Errorf("%s: %+v after %s", line, results, output)
		}
		if strings.Contains(line, "chatters") && !results[1].Correct {
			t.Errorf("the next row is %+v", results[1])
		}
		if left := buffer.Must(os.ReadDir(".")); len(left) != 1 {
			t.Errorf("it left %v", left)
		}
	}
}

func TestAnInterruptedBenchmarkKeepsItsFinishedRows(t *testing.T) {
	t.Chdir(t.TempDir())
	for names, saved := range map[string]bool{"stops ends": false, "ends stops ends": true} {
		ctx, cancel := context.WithCancel(t.Context())
		var printed strings.Builder
		path := names + ".json"
		args := append(strings.Fields("lux bench --target eval --time 1ms "+names), "--json", path)
		status := cli.Run(ctx, args, &printed, io.Discard, acting("ends", func() {}), acting("stops", cancel))
		report, err := bench.Load(path)
		if status != 130 || (err == nil) != saved || strings.Contains(printed.String(), "ends") != saved {
			t.Fatalf("%s: status %d, %v, after %s", names, status, err, &printed)
		}
		if saved && (!report.Interrupted || len(report.Results) != 1 || !report.Results[0].Correct) {
			t.Errorf("it saved %+v", report)
		}
	}
}

func TestSavedResultsAreCompared(t *testing.T) {
	t.Chdir(t.TempDir())
	command(t.Context(), pair, "bench --target eval --size 30x20 --time 1ms --json a.json")
	printed := command(t.Context(), pair, "bench --target eval --size 8x8 --time 1ms --json -").stdout
	for name, text := range map[string]string{
		"utf16.json": buffer.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(printed, "\n", "\r\n"))),
		"bom.json":   "\ufeff" + printed, "cut.json": printed[:len(printed)/2], "other.json": "{}", "new.json": `{"version": 99, "results": 1}`,
		"bom.html": printed, "odd.json": strings.ReplaceAll(printed, `"pair"`, `"\u001b[2J\npair"`),
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]reply{
		"a.json a.json --html both.html": {0, "(1.00x)", ""},
		"a.json utf16.json bom.json":     {0, "not alike: sizes 30x20, 8x8, 8x8", ""},
		"bom.json --benchstat":           {0, "Benchmark_pair/size=8x8/target=eval/by=lux ", ""},
		"a.json cut.json":                {1, "", "cannot read cut.json: it is not what bench --json writes"},
		"other.json":                     {1, "", "no version"},
		"new.json":                       {1, "", "version 99"},
		"bom.html --html ./bom.html":     {1, "", "would replace the input"},
		"--html a.json bom.json":         {2, "", "must end in .html"},
		"a.json --svg a.png":             {2, "", "must end in .svg"},
		"a.json --svg a.svg":             {1, "", "measure with --peers"},
		"a.json --html -":                {2, "", "must end in .html"},
		"odd.json":                       {0, `"\x1b[2J\npair"`, ""},
		"a.json --size 8x8":              {2, "", "size"},
		"":                               {2, "", "needs the files"},
	} {
		r := command(t.Context(), pair, "bench --compare "+line)
		if r.status != want.status || !strings.Contains(r.stdout, want.stdout) || !strings.Contains(r.stderr, want.stderr) {
			t.Errorf("%s: %+v", line, r)
		}
	}
	if page := string(buffer.Must(os.ReadFile("both.html"))); !strings.Contains(page, "<h3>pair") {
		t.Error(page)
	}
}
