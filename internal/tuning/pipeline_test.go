package tuning_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/internal/tuning"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
)

var (
	x, y = lux.NewVar("x"), lux.NewVar("y")
	in   = lux.NewInput[int32]("in", 2)
)

func stencil(gain int32) *lux.Func[int32] {
	rows := lux.Define("rows", lux.Vars{x, y}, in.At(x, y).Add(in.At(x.AddK(1), y), in.At(x.AddK(2), y)).MulK(gain))
	return lux.Define("out", lux.Vars{x, y}, rows.At(x, y).Add(rows.At(x, y.AddK(2)))).Sized(in.Extent(0).SubK(2), in.Extent(1).SubK(2))
}

func picture(width int) *buffer.Buffer[int32] {
	b := buffer.Must(buffer.New[int32](width, 34))
	return buffer.Must(b, b.FillFunc(func(at []int) int32 { return int32(at[0]*at[0]*31+at[1]*at[1]*at[0]) % 251 }))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A desk has a user's folder of its own, and catches what is logged.
type desk struct {
	*testing.T
	dir  string
	opts lux.Options
	log  *bytes.Buffer
}

func newDesk(t *testing.T, target string) *desk {
	d := &desk{t, filepath.Join(t.TempDir(), "tuned"), luxtest.Options(t, target), new(bytes.Buffer)}
	d.opts.Untuned = false
	t.Setenv("LUX_TUNED", d.dir)
	log.SetOutput(d.log)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	return d
}

func (d *desk) compile(out lux.Output) *lux.Pipeline {
	return luxtest.Compile(d, lux.Program{Outputs: []lux.Output{out}}, d.opts)
}

func (d *desk) tune(p *lux.Pipeline, candidates int, args ...lux.Arg) lux.Tuning {
	d.Helper()
	result, err := p.Tune(d.Context(), lux.TuneOptions{MinCandidates: candidates}, append(args, in.Bind(picture(66)))...)
	if check(d.T, err); result.Candidates < candidates || result.Refused+result.Wrong > 0 || result.Best > result.Untuned {
		d.Fatalf("%+v", result)
	}
	return result
}

func results(t *testing.T, p *lux.Pipeline, input *buffer.Buffer[int32]) []byte {
	t.Helper()
	out := buffer.Must(p.NewOutputs(in.Bind(input)))[0]
	check(t, p.Run(t.Context(), in.Bind(input), p.Outputs()[0].Bind(out)))
	return buffer.Must(out.Bytes())
}

// expect runs a stencil, checks its result, and counts the tuned versions that it has by then.
func (d *desk) expect(p *lux.Pipeline, gain int32, width int, tuned int64) {
	d.Helper()
	right := results(d.T, buffer.Must(lux.Compile(lux.Options{Target: luxtest.Eval}, stencil(gain))), picture(width))
	if same := bytes.Equal(results(d.T, p, picture(width)), right); !same || p.Stats().Tuned != tuned {
		d.Errorf("at a width of %d, the result is right: %v; and %d versions are tuned, not %d. Log: %s", width, same, p.Stats().Tuned, tuned, d.log)
	}
}

func (d *desk) files() []string { return buffer.Must(filepath.Glob(filepath.Join(d.dir, "*"))) }

func TestTunedScheduleIsFollowed(t *testing.T) {
	for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
		t.Run(target, func(t *testing.T) {
			d, out := newDesk(t, target), stencil(3)
			p, own := d.compile(out), buffer.Must(buffer.New[int32](64, 32))
			d.expect(p, 3, 66, 0)
			result := d.tune(p, 3, out.Into(own))
			if !buffer.Must(own.AllEqual(0)) || !slices.Equal(d.files(), []string{result.File}) {
				t.Errorf("the user's output was written, or the files are %v for %+v", d.files(), result)
			}
			d.expect(p, 3, 66, 1)

			later := d.compile(stencil(3))
			d.expect(later, 3, 40, 0)
			d.expect(later, 3, 50, 0) // this version takes any size
			d.expect(later, 3, 66, 1)
			if e := buffer.Must(later.Explain(in.Buffer().Sized(66, 34))); e.File != result.File || e.Measured == 0 {
				t.Errorf("%+v", e)
			}
			if again := d.tune(later, 1); !slices.Equal(d.files(), []string{again.File}) || d.log.Len() > 0 {
				t.Errorf("the files are %v, and the log has %q", d.files(), d.log)
			}
		})
	}
}

// forge replaces the one file with a sound one that has been changed.
func (d *desk) forge(change func(*tuning.Record)) {
	old := tuning.File{Path: d.files()[0], Dir: d.dir}
	check(d.T, json.Unmarshal(buffer.Must(os.ReadFile(old.Path)), &old.Record))
	change(&old.Record)
	check(d.T, os.Rename(buffer.Must(tuning.Save(d.dir, old.Record, nil)).Path, old.Path))
}

func TestOptionsChooseTheFiles(t *testing.T) {
	d := newDesk(t, luxtest.CPU)
	d.tune(d.compile(stencil(3)), 1)
	d.forge(func(r *tuning.Record) { r.Choices = []auto.Choice{{Stage: "rows", Place: auto.Root}} })
	d.opts.Untuned = true
	untuned := d.compile(stencil(3))
	d.expect(untuned, 3, 66, 0)
	if result := d.tune(untuned, 1); result.File != "" {
		t.Errorf("an Untuned pipeline wrote %s", result.File)
	}
	t.Setenv("LUX_TUNED", t.TempDir())
	d.opts.Untuned, d.opts.Tuned = false, os.DirFS(filepath.Dir(d.dir))
	embedded := d.compile(stencil(3))
	d.expect(embedded, 3, 66, 1)
	if stats, source := embedded.Stats(), buffer.Must(embedded.Explain(in.Bind(picture(66)))).Source; stats.HostStages != 2 || !strings.Contains(source, "rows: stored") {
		t.Errorf("rows is not stored: %+v\n%s", stats, source)
	}
}

func TestBadFilesAreReportedOnceAndLeft(t *testing.T) {
	d := newDesk(t, luxtest.CPU)
	path := d.tune(d.compile(stencil(3)), 1).File
	good := string(buffer.Must(os.ReadFile(path)))
	write := func(text string) func() { return func() { check(t, os.WriteFile(path, []byte(text), 0o600)) } }
	forge := func(change func(*tuning.Record)) func() { return func() { d.forge(change) } }
	for _, c := range []struct {
		words string
		gain  int32
		spoil func()
	}{
		{"it is damaged: unexpected end", 3, write(good[:len(good)/2])},
		{"it is damaged: json: cannot", 3, write("[1]")},
		{"checksum is wrong", 3, write(strings.Replace(good, `"stage":"out"`, `"stage":"out","vector":1`, 1))},
		{"version 2, and this lux reads version 1", 3, write(`{"version": 2, "shapes": 7}`)},
		{"it is stale", 5, func() {}},
		{`for the device "abacus"`, 3, forge(func(r *tuning.Record) { r.Device = "abacus" })},
		{"for another pipeline", 3, forge(func(r *tuning.Record) { r.Outline = "other" })},
		{`the choice for "ghost"`, 3, forge(func(r *tuning.Record) { r.Choices = []auto.Choice{{Stage: "ghost"}} })},
		{`the choice for "out"`, 3, forge(func(r *tuning.Record) { r.Choices = []auto.Choice{{Stage: "out", Lanes: -4}} })},
	} {
		write(good)()
		c.spoil()
		d.log.Reset()
		before := buffer.Must(os.ReadFile(path))
		d.expect(d.compile(stencil(c.gain)), c.gain, 66, 0)
		buffer.Must(d.compile(stencil(c.gain)).Explain(in.Bind(picture(66))))
		if said := d.log.String(); strings.Count(said, "\n") != 1 || !strings.Contains(said, c.words) || !strings.Contains(said, path) {
			t.Errorf("want one line with %q, got %q", c.words, said)
		}
		if !bytes.Equal(before, buffer.Must(os.ReadFile(path))) {
			t.Errorf("the file for %q was changed", c.words)
		}
	}
	write("junk")()
	if d.tune(d.compile(stencil(3)), 1); len(d.files()) != 2 || string(buffer.Must(os.ReadFile(path))) != "junk" {
		t.Errorf("tuning did not leave the bad file: %v", d.files())
	}
	d.expect(d.compile(stencil(3)), 3, 66, 1)
}

func TestRefusedRunIsNotTheFilesFault(t *testing.T) {
	d, out := newDesk(t, luxtest.CPU), stencil(3)
	p := d.compile(out)
	d.tune(p, 1)
	for range 2 {
		moved := buffer.Must(buffer.Must(buffer.New[int32](64, 32)).WithMin(9, 9))
		if _, refused := errors.AsType[*lux.ArgError](p.Run(t.Context(), in.Bind(picture(66)), out.Into(moved))); !refused || d.log.Len() > 0 {
			t.Errorf("refused: %v, with %q", refused, d.log)
		}
		d.expect(p, 3, 66, 1)
	}
}

func TestTuneWithPartialScheduleAndOddOutput(t *testing.T) {
	d, out := newDesk(t, luxtest.CPU), stencil(3)
	d.opts.Schedule = schedule.New()
	d.opts.Schedule.Specialize(in.Extent(0).LtK(9)).Func(out).Parallel(y)
	flipped := buffer.Must(buffer.Must(buffer.New[int32](32, 64)).Flip(1))
	d.tune(d.compile(out), 2, out.Into(buffer.Must(flipped.Transpose(0, 1))))
	if text := string(buffer.Must(os.ReadFile(d.files()[0]))); !strings.Contains(text, "out: int32 [64 32], order [1 0]") {
		t.Error(text)
	}
}

func TestInterruptKeepsTheBest(t *testing.T) {
	d := newDesk(t, luxtest.CPU)
	p := d.compile(stencil(3))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := p.Tune(ctx, lux.TuneOptions{Progress: func(lux.Tuning) { cancel() }}, in.Bind(picture(66)))
	if !errors.Is(err, context.Canceled) || !slices.Equal(d.files(), []string{result.File}) {
		t.Errorf("%v, with %+v and the files %v", err, result, d.files())
	}
	d.expect(p, 3, 66, 1)
}

func TestTuneRefuses(t *testing.T) {
	d, out := newDesk(t, luxtest.CPU), stencil(3)
	p, input := d.compile(out), in.Bind(picture(66))
	tune := func(p *lux.Pipeline, opts lux.TuneOptions, args ...lux.Arg) error {
		_, err := p.Tune(t.Context(), opts, args...)
		return err
	}
	none := lux.TuneOptions{}
	for words, err := range map[string]error{
		"not set":                    tune(nil, none),
		"in: this input has no buff": tune(p, none, in.Buffer().Sized(9, 9)),
		"negative":                   tune(p, lux.TuneOptions{Budget: -1}, input),
		"nothing to tune":            tune(p, none, input, out.Buffer().Sized(0, 4)),
		"in: ":                       tune(p, none, input, out.Buffer().Sized(99, 4)),
		"cannot write in doc.go":     tune(p, lux.TuneOptions{Dir: "doc.go"}, input),
		"is Dynamic":                 tune(buffer.Must(lux.Compile(lux.Options{Target: luxtest.CPU, Dynamic: true}, out)), none, input),
		"follows no schedule":        tune(buffer.Must(lux.Compile(lux.Options{Target: luxtest.Eval}, out)), none, input),
	} {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("want %q, got %v", words, err)
		}
	}
	if len(d.files()) > 0 {
		t.Errorf("%v were written", d.files())
	}
}

func TestCandidateWithAnotherResultNeverWins(t *testing.T) {
	d := newDesk(t, luxtest.CPU)
	// From the second compile on, the compiler seems to be broken.
	compiles := 0
	d.opts.Observe = func(pass string, program ir.Stmt) error {
		if pass != lux.LastPass {
			return nil
		}
		if compiles++; compiles > 1 {
			for _, l := range ir.All[*ir.Launch](program) {
				l.Kernel.Body = ir.Block{}
			}
		}
		return nil
	}
	p := d.compile(stencil(3))
	automatic := buffer.Must(p.Explain(in.Bind(picture(66)))).Predicted
	result, err := p.Tune(t.Context(), lux.TuneOptions{MinCandidates: 3}, in.Bind(picture(66)))
	if err != nil || result.Wrong != 2 || buffer.Must(p.Explain(in.Bind(picture(66)))).Predicted != automatic {
		t.Errorf("%v, with %+v", err, result)
	}
}

func TestAProfileHasFilesOfItsOwn(t *testing.T) {
	d := newDesk(t, "pi")
	profiled := d.opts
	d.tune(d.compile(stencil(3)), 2)
	for _, other := range []string{luxtest.Vulkan, "mali"} {
		d.opts.Device = luxtest.Options(t, other).Device
		d.opts.Observe = nil
		d.expect(d.compile(stencil(3)), 3, 66, 0)
	}
	d.opts = profiled
	d.expect(d.compile(stencil(3)), 3, 66, 1)
	if d.log.Len() > 0 {
		t.Errorf("another device's file was complained of: %s", d.log)
	}
}
