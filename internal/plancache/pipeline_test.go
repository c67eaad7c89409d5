package plancache_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/native"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

var x, y = lux.NewVar("x"), lux.NewVar("y")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A job is a pipeline and its one run. The zero of each field is the usual.
type job struct {
	lux.Options
	name             string
	addend, entry    int32
	most, usual      int32
	width, tile, gap int
	otherLine        bool
}

// run builds the pipeline anew, as another process would, and checks it against the evaluator.
func (j job) run(t *testing.T) lux.Stats {
	t.Helper()
	in, gain := lux.NewInput[int32]("in", 2), lux.NewParam[int32]("gain", 3+j.usual).Within(0, 9+j.most)
	value := lux.NewTable("table", 4, 5, j.entry).At(in.At(x, y).ModK(3)).Mul(gain).AddK(j.addend)
	rows := lux.Define(j.name+"rows", lux.Vars{x, y}, value)
	if j.otherLine {
		rows = lux.Define(j.name+"rows", lux.Vars{x, y}, value)
	}
	out := lux.Define("out", lux.Vars{x, y}, rows.At(x, y).Add(rows.At(x, y.AddK(1)))).Sized(in.Extent(0), in.Extent(1).SubK(1))
	if j.tile > 0 {
		j.Schedule = schedule.New()
		j.Schedule.Duplicate(rows)
		j.Schedule.Func(out).Split(x, x, lux.NewVar("xi"), j.tile)
	}
	width := cmp.Or(j.width, 16)
	src := buffer.Must(buffer.Must(buffer.New[int32](width+j.gap, 33)).Crop(0, 0, width))
	check(t, src.FillFunc(func(at []int) int32 { return int32(at[0]*at[0] + 7*at[1]) }))
	result := func(opts lux.Options) ([]byte, lux.Stats) {
		p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts)
		dst := buffer.Must(p.NewOutputs(in.Bind(src)))[0]
		check(t, p.Run(t.Context(), in.Bind(src), p.Outputs()[0].Bind(dst)))
		return buffer.Must(dst.Bytes()), p.Stats()
	}
	got, stats := result(j.Options)
	if want, _ := result(lux.Options{Target: luxtest.Eval}); !bytes.Equal(got, want) {
		t.Errorf("%+v gives a wrong result", j)
	}
	return stats
}

func (j job) expect(t *testing.T, cached int64, when string) {
	t.Helper()
	if stats := j.run(t); stats.Cached != cached || stats.Compiles != 1 {
		t.Errorf("%s, %d of %d plans came from the cache", when, stats.Cached, stats.Compiles)
	}
}

func (j job) files() []string { return buffer.Must(filepath.Glob(filepath.Join(j.Cache, "*"))) }

func on(t *testing.T, target string) job {
	j := job{Options: luxtest.Options(t, target)}
	j.Observe, j.Cache = nil, filepath.Join(t.TempDir(), "cache")
	return j
}

func TestWhateverAffectsTheCodeIsInTheKey(t *testing.T) {
	base := on(t, luxtest.CPU)
	for name, change := range map[string]func(*job){
		"nothing":             func(*job) {},
		"a constant":          func(j *job) { j.addend = 1 },
		"a table's value":     func(j *job) { j.entry = 1 },
		"a parameter's range": func(j *job) { j.most = 1 },
		"a default":           func(j *job) { j.usual = 1 },
		"a name":              func(j *job) { j.name = "my " },
		"a line":              func(j *job) { j.otherLine = true },
		"a size":              func(j *job) { j.width = 17 },
		"a stride":            func(j *job) { j.gap = 1 },
		"Dynamic":             func(j *job) { j.Dynamic = true },
		"a schedule":          func(j *job) { j.tile = 4 },
		"a factor":            func(j *job) { j.tile = 8 },
		"the target":          func(j *job) { j.Target, j.Device = "", on(t, luxtest.Vulkan).Device },
		"the device":          func(j *job) { j.Target, j.Device = "", on(t, luxtest.Minimum).Device },
	} {
		j := base
		change(&j)
		j.expect(t, 0, "with a change of "+name)
		j.expect(t, 1, "again with a change of "+name)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1))
	base.expect(t, 0, "with more cores")
}

// An entry shows what code a target really gets.
func TestEachLevelHasCodeOfItsOwn(t *testing.T) {
	j := on(t, luxtest.CPU)
	j.run(t)
	for _, level := range native.Levels() {
		j.Target = "cpu:" + level
		before, watched := j.files(), j
		j.expect(t, 0, "on "+j.Target)
		added := slices.DeleteFunc(j.files(), func(file string) bool { return slices.Contains(before, file) })
		entry, host := buffer.Must(os.ReadFile(added[0])), buffer.Must(hostcodegen.OpenLevel(level))
		watched.Observe = func(pass string, program ir.Stmt) error {
			if pass != lux.LastPass {
				return nil
			}
			k := ir.All[*ir.Launch](program)[0].Kernel
			if !bytes.Contains(entry, buffer.Must(host.MachineCode(k))) {
				t.Errorf("%s ran code that is not its level's", j.Target)
			}
			if avx := regexp.MustCompile(`\tv\w+\t.*mm`).FindString(buffer.Must(host.Assembly(k))); (avx == "") != (level == "sse4" || level == "neon") {
				t.Errorf("the first AVX instruction of %s is %q", j.Target, avx)
			}
			return nil
		}
		watched.run(t)
	}
}

func TestADamagedEntryIsRebuilt(t *testing.T) {
	j := on(t, luxtest.CPU)
	other := j
	other.addend, other.Cache = 5, t.TempDir()+"/other"
	other.run(t)
	j.run(t)
	file := j.files()[0]
	sound := buffer.Must(os.ReadFile(file))
	flipped := slices.Clone(sound)
	flipped[len(sound)-100] ^= 4
	for name, data := range map[string][]byte{
		"empty": nil, "cut short": sound[:len(sound)/2], "one bit off": flipped, "zeroed": make([]byte, len(sound)),
		"another's": buffer.Must(os.ReadFile(other.files()[0])),
	} {
		check(t, os.WriteFile(file, data, 0o600))
		j.expect(t, 0, "when the entry is "+name)
		if !bytes.Equal(buffer.Must(os.ReadFile(file)), sound) {
			t.Errorf("an entry that is %s was not rebuilt", name)
		}
	}
}

func TestPipelinesShareAnEmptyCache(t *testing.T) {
	j := on(t, luxtest.CPU)
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() { j.run(t) })
	}
	if wg.Wait(); len(j.files()) != 1 {
		t.Errorf("the folder has %v", j.files())
	}
}

func TestWhatMustCompileDoes(t *testing.T) {
	j := on(t, luxtest.CPU)
	t.Setenv("LUX_CACHE", j.Cache)
	for _, option := range []string{"", lux.NoCache} {
		off := j
		off.Cache = option
		if off.run(t); len(j.files()) > 0 {
			t.Errorf("with the option %q, a test filled the user's cache", option)
		}
	}
	j.run(t)
	var last string
	j.Observe = func(pass string, _ ir.Stmt) error {
		last = pass
		return nil
	}
	if j.expect(t, 0, "with Observe"); last != lux.LastPass {
		t.Errorf("the last pass seen is %q", last)
	}
}

func TestACachedPlanGetsKernelsForLargerBuffers(t *testing.T) {
	j := on(t, luxtest.CPU)
	j.Target, j.Dynamic = "", true
	j.Device = vktest.Open(t, vk.Options{Restrict: func(c *plan.Capabilities) { c.MaxBindingBytes, c.MaxTexelBytes = 1<<14, 1<<12 }})
	j.expect(t, 0, "at first")
	j.width = 256
	j.expect(t, 1, "for a buffer of three bindings")
}

func TestTilesAreCached(t *testing.T) {
	j := on(t, luxtest.CPU)
	j.Target, j.Device, j.width = "", vktest.Open(t, vk.Options{MemoryLimit: 1 << 20}), 8192
	j.run(t)
	if stats := j.run(t); stats.Tiles == 0 || stats.Cached != stats.Compiles {
		t.Errorf("%+v", stats)
	}
}

func TestOnlyTheTunersWinnerIsCached(t *testing.T) {
	j := on(t, luxtest.CPU)
	j.Untuned = false
	t.Setenv("LUX_TUNED", t.TempDir())
	in, src := lux.NewInput[int32]("in", 2), buffer.Must(buffer.New[int32](64, 64))
	prog := lux.Program{Outputs: []lux.Output{lux.Define("out", lux.Vars{x, y}, in.At(x, y).AddK(1)).SizedLike(in)}}
	var pipelines []*lux.Pipeline
	for range 3 {
		pipelines = append(pipelines, luxtest.Compile(t, prog, j.Options))
	}
	_, err := pipelines[0].Tune(t.Context(), lux.TuneOptions{MinCandidates: 3}, in.Bind(src))
	if check(t, err); len(j.files()) > 0 {
		t.Errorf("tuning left %d entries", len(j.files()))
	}
	for i, p := range pipelines[1:] {
		if check(t, p.Prepare(in.Bind(src))); p.Stats().Tuned != 1 || p.Stats().Cached != int64(i) {
			t.Errorf("pipeline %d: %+v", i, p.Stats())
		}
	}
}

// Each pipeline calls its own Go code, though the plan is another's.
func TestReportsAndExternStagesAreAsWithoutTheCache(t *testing.T) {
	luxtest.Each(t, []string{luxtest.CPU, luxtest.Vulkan}, func(t *testing.T, opts lux.Options) {
		transcript := func(cache string, first int32) (string, int64) {
			var text strings.Builder
			var sources []*lux.Func[int32]
			for _, value := range []int32{first, 100} { // two with one name and one line
				sources = append(sources, lux.Extern("source", lux.Vars{x}, func(_ *lux.Call, out *buffer.Buffer[int32]) error {
					if value < 0 {
						return errors.New("no luck")
					}
					return out.Fill(value)
				}))
			}
			in, v := lux.NewInput[int32]("in", 1), sources[0].At(x).Sub(sources[1].At(x))
			out := lux.Define("out", lux.Vars{x}, lux.Require(v.LtK(0), lux.Print(v, "difference", lux.F(0.5)), "too large", v).Add(in.At(x)))
			opts.Observe, opts.Cache, opts.Print = nil, cache, &text
			p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts)
			for _, extent := range []int{1, 0} {
				err := p.Run(t.Context(), in.Bind(buffer.Must(buffer.New[int32](extent))), out.Into(buffer.Must(buffer.New[int32](1))))
				fmt.Fprintln(&text, err)
				if failed, ok := errors.AsType[*lux.RequireError](err); ok {
					fmt.Fprintln(&text, failed.Pos.File)
				}
			}
			return text.String(), p.Stats().Cached
		}
		dir := filepath.Join(t.TempDir(), "cache")
		transcript(dir, 1)
		for first, words := range map[int32]string{7: "difference: -93, 0.5", 200: "too large: 100", -1: "no luck"} {
			want, _ := transcript(lux.NoCache, first)
			if got, cached := transcript(dir, first); got != want || cached != 1 || !strings.Contains(got, words) {
				t.Errorf("with %d plans from the cache:\n%s\nwithout:\n%s", cached, got, want)
			}
		}
	})
}
