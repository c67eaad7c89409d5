package fuzz

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/internal/mutation"
	"github.com/lux/lux/ir"
)

// misdeeds are what a faulty compiler might do to a worker.
var misdeeds = entries{
	"fuzz.Panic": of(func() { panic("planted") }),
	"fuzz.Exit":  of(func() { os.Exit(3) }),
	"fuzz.Hang":  of(func() { time.Sleep(time.Hour) }),
}

func TestAWorkerSurvivesItsCases(t *testing.T) {
	w := &worker{patience: time.Minute}
	defer w.stop() //nolint:errcheck // the verdicts are what is tested
	for _, c := range []struct{ misdeed, cause string }{
		{"fuzz.Panic()", "panic: planted"}, {"fuzz.Exit()", "the process crashed"}, {"fuzz.Hang()", stuck}, {"schedule.New()", ""},
	} {
		if w.patience = time.Minute; c.cause == stuck {
			w.patience = 50 * time.Millisecond
		}
		bad := draw(luxtest.CPU, 0, maxAttempts)
		bad.lines = append(bad.lines, line{term: text("%s", c.misdeed)})
		if v := w.run(bad, rigour{}); v.cause() != c.cause {
			t.Errorf("%s gives %q, want %q", c.misdeed, v.Message, c.cause)
		}
	}
}

func TestDifferencesAreFound(t *testing.T) {
	shape := Shape{Mins: []int{5, -1}, Extents: []int{3, 2}, Pad: 1, Margin: 2, Flips: 2}
	for _, c := range []struct {
		element   int
		got, want float32
		ulps      int
		message   string
	}{
		{3, 1, 2, 0, "a wrong value\nf[6 0] is 1, want 2"},
		{8, float32(math.NaN()), 2, 9, "a wrong value\nf[7 -1] is NaN, want 2"},
		{2, 1, math.Nextafter32(1, 2), 0, "a wrong value\nf[5 0] is 1, want 1.0000001"},
		{2, 1, math.Nextafter32(1, 2), 1, ""},
		{2, 0, float32(math.Copysign(0, -1)), 0, ""},
		{1, 1, 2, 0, "a stray write\nelement 1 of the memory around f is 1, want 2"},
		{5, 1, math.Nextafter32(1, 2), 1, "a stray write\nelement 5 of the memory around f is 1, want 1.0000001"},
	} {
		shape.Ulps = c.ulps
		pair := blocks{buffer.Must(newBlock(ir.Float32, shape)), buffer.Must(newBlock(ir.Float32, shape))}
		pair[0].set(c.element, uint64(math.Float32bits(c.got)))
		pair[1].set(c.element, uint64(math.Float32bits(c.want)))
		if err := pair[0].differs("f", pair[1]); (err == nil) != (c.message == "") || err != nil && err.Error() != c.message {
			t.Errorf("got %q, want %q", err, c.message)
		}
		if err := pair.close(); err != nil {
			t.Error(err)
		}
	}
}

func TestShrinkingLeavesLittleButTheFault(t *testing.T) {
	// The fault is in any legal case that vectorizes and has a Select.
	run := func(c testCase) verdict {
		source := c.source()
		if _, err := runScript(source); err != nil || !strings.Contains(source, "Vectorize") || !strings.Contains(source, "lux.Select") {
			return verdict{}
		}
		return verdict{Message: "planted"}
	}
	shrunk := 0
	for seed := uint64(largeSeeds); shrunk < 3; seed++ {
		c := draw(luxtest.CPU, seed, 0)
		if v := run(c); v.failed() {
			small, _ := shrink(c, v, 2000, run)
			directives := filter(small.lines, func(l line) bool { return l.directs && l.names == nil })
			if shrunk++; len(directives) != 1 || len(small.setup.Runs) != 1 || len(small.source()) > len(c.source())/2 {
				t.Errorf("seed %d shrinks only to\n%s", seed, small.goTest("Test"))
			}
		}
	}
}

func TestPrintedTestsCompile(t *testing.T) {
	file := Show(luxtest.Vulkan, 0)
	for seed := range uint64(60) {
		_, test, _ := strings.Cut(Show(luxtest.CPU, seed), "\n)\n")
		file += test
	}
	// In the place of the command, it may import this package, and nothing else is compiled again.
	build(t, mutation.Replace(t, filepath.Join(fixtures.ModuleRoot(t), "internal", "fuzz", "luxfuzz", "main.go"), file))
}

func TestEveryDirectiveIsDrawn(t *testing.T) {
	list, err := goals(fixtures.ModuleRoot(t))
	if err != nil {
		t.Fatal(err)
	}
	missing := filter(list, func(g goal) bool { return g.group == "directives" })
	if !slices.ContainsFunc(missing, func(g goal) bool { return g.name == "Stage.Split" }) {
		t.Fatalf("reflection missed Split: %v", missing)
	}
	for seed := uint64(0); seed < 3000 && len(missing) > 0; seed++ {
		built, err := runScript(draw(luxtest.Vulkan, seed, 0).source())
		if err != nil {
			t.Fatal(fmt.Errorf("seed %d: %w", seed, err))
		}
		missing = filter(missing, func(g goal) bool { return !built.called[g.key] })
	}
	if len(missing) > 0 {
		t.Errorf("no case has %v; docs/fuzzing.md says how to add it", missing)
	}
}
