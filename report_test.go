package lux_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

func lineOf(values ...int32) lux.Arg { return line.Bind(buffer.Must(buffer.From(values))) }

func expectBroken(t *testing.T, err error, want string) {
	t.Helper()
	if broken, ok := errors.AsType[*lux.RequireError](err); !ok || broken.Error() != want {
		t.Errorf("the error is %T: %v\nwant a RequireError: %s", err, err, want)
	}
}

// expectLines compares the distinct lines that have been printed, in any order, and forgets them.
func expectLines(t *testing.T, printed *strings.Builder, want ...string) {
	t.Helper()
	got := slices.Compact(slices.Sorted(strings.SplitSeq(strings.TrimSuffix(printed.String(), "\n"), "\n")))
	if printed.Reset(); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("it printed %q, want %q", got, want)
	}
}

func TestRequire(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		v := image.At(x, y)
		checked, at := lux.Require(v.GeK(0), v.AddK(1), "100%d is negative", v, x, y), place(0)
		out := lux.Define("out", lux.Vars{x, y}, checked)
		p, src, dst := compile(t, opts, out), noisy(blank[int32](70, 9)), blank[int32](67, 8)
		// What lies past the output's region is not checked.
		check(t, errors.Join(src.Set(-1, 67, 3), src.Set(-1, 3, 8), src.Set(-5, 66, 7)))
		expectBroken(t, p.Run(t.Context(), image.Bind(src), out.Into(dst)), at+"100%d is negative: -5, 66, 7")
		if _, err := dst.Values(); !errors.Is(err, buffer.ErrUnfinished) {
			t.Errorf("reading the output of a failed run gave %v", err)
		}
		check(t, src.Set(noise(66, 7), 66, 7))
		run(t, p, image.Bind(src), out.Into(dst))
		expect(t, dst, func(at ...int) int32 { return noise(at...) + 1 })
		check(t, src.Fill(-1))
		expectError(t, p.Run(t.Context(), image.Bind(src), out.Into(dst)), "is negative: -1, ")
	})
}

func TestRequireInAStoredFuncChecksOnlyItsRegion(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		f := lux.Define("f", lux.Vars{x, y}, lux.Require(x.LtK(71).And(x.GeK(0), y.GeK(0), y.LtK(6)), x.Add(y), "outside", x, y))
		out := lux.Define("out", lux.Vars{x, y}, f.At(x, y).Add(f.At(x.AddK(1), y.AddK(1))))
		for _, directives := range []func(s *schedule.Schedule){
			func(s *schedule.Schedule) { s.Func(f).ComputeRoot() },
			func(s *schedule.Schedule) { s.Func(f).ComputeRoot().Vectorize(x, 8) },
			func(s *schedule.Schedule) { s.Func(f).StoreRoot().ComputeAt(out, y) },
			func(s *schedule.Schedule) {
				s.Func(out).GPUTile(x, y, xi, yi, 16, 4)
				s.Func(f).ComputeAt(out, x).GPUThreads(x, y)
			},
		} {
			opts.Schedule = schedule.New()
			directives(opts.Schedule)
			p := compile(t, opts, out)
			runMixed(t, p, out.Into(blank[int32](70, 5)))
			expectError(t, p.Run(t.Context(), out.Into(moved(blank[int32](70, 5), 1, 0))), "outside: 71, ")
		}
	})
}

func TestReportsFollowLazyChoices(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		var printed strings.Builder
		opts.Print = &printed
		shared, at := lux.Print(x, "shared"), place(0)
		inner := lux.If(x.EqK(1), shared, lux.Require(x.EqK(0), x, "never"))
		out := over(lux.If(x.LtK(2), inner, lux.If(x.LtK(8), x, shared.Neg())))
		expectValues(t, realize(t, opts, out, blank[int32](9)), 0, 1, 2, 3, 4, 5, 6, 7, -8)
		expectLines(t, &printed, at+"shared: 1", at+"shared: 8")
	})
}

func TestNestedChoicesStaySmall(t *testing.T) {
	each(t, []string{luxtest.Eval, luxtest.CPU}, func(t *testing.T, opts lux.Options) {
		v := lux.Require(x.LtK(4), line.At(x), "far")
		for i := range int32(40) {
			v = lux.If(v.GtK(i), v.SubK(1), v.AddK(1))
		}
		out := over(v)
		p := compile(t, opts, out)
		run(t, p, lineOf(0, 1, 2, 3), out.Into(blank[int32](4)))
		expectError(t, p.Run(t.Context(), lineOf(0, 1, 2, 3, 4), out.Into(blank[int32](5))), "far")
	})
}

func TestPromiseClamped(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		r := lux.Range("r", lux.I(0), line.Extent(0))
		bin, at := lux.PromiseClamped(line.At(r), lux.I(0), lux.I(3)), place(0)
		counts := over(lux.I(0))
		lux.Update("count", lux.Over{r}, counts.Cell(bin).Add(lux.I(1))).Where(line.At(r).GeK(0))
		p, dst := compile(t, opts, counts), blank[int32](4)
		run(t, p, lineOf(1, -9, 3, 1), counts.Into(dst))
		expectValues(t, dst, 0, 2, 0, 1)
		expectBroken(t, p.Run(t.Context(), lineOf(1, -9, 4, 1), counts.Into(dst)), at+"a value is outside its promised range (value, min, max): 4, 0, 3")
	})
}

func TestRequireInALongSum(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		const n = 70_001
		r := lux.Range("r", lux.I(0), line.Extent(0))
		term, at := lux.Require(line.At(r).GeK(0).And(r.LtK(n)), line.At(r), "", r), place(0)
		out, src, dst := lux.Define("out", nil, lux.Sum(term, r)), noisy(blank[int32](n)), blank[int32]()
		p := compile(t, opts, out)
		run(t, p, line.Bind(src), out.Into(dst))
		expectValues(t, dst, sumOf(0, n, func(i int) int32 { return noise(i) }))
		check(t, src.Set(-1, n-1))
		expectBroken(t, p.Run(t.Context(), line.Bind(src), out.Into(dst)), fmt.Sprint(at, n-1))
	})
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestAPrintThatIsLostFailsTheRun(t *testing.T) {
	out := over(lux.Print(x, ""))
	err := compile(t, lux.Options{Target: luxtest.Eval, Print: brokenWriter{}}, out).Run(t.Context(), out.Into(blank[int32](1)))
	expectError(t, err, "printing: "+io.ErrClosedPipe.Error())
}

func TestAReportKeepsACoordinatesBounds(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		out := over(line.At(lux.Require(x.NeK(5), x.AddK(1), "five").MulK(2)))
		expectValues(t, realize(t, opts, out, blank[int32](2), lineOf(0, 1, 2, 3, 4)), 2, 4)
		expectError(t, compile(t, opts, out).Run(t.Context(), line.Bind(blank[int32](13)), out.Into(blank[int32](6))), "five")
	})
}

func TestAReportOutlivesSimplifying(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		n := lux.NewParam[int32]("n", 0)
		broken := lux.Require(n.GtK(0), lux.I(1), "n must be positive")
		point := line.At(lux.Clamp(broken, lux.I(0), line.Extent(0).SubK(1)))
		for _, e := range []lux.Expr[int32]{broken.MulK(0), broken.Sub(broken), lux.Select(lux.K(true), x, broken), point} {
			out := over(e.Add(line.At(lux.I(0))))
			p := compile(t, opts, out)
			run(t, p, lineOf(1), n.Bind(1), out.Into(blank[int32](3)))
			expectError(t, p.Run(t.Context(), lineOf(1), out.Into(blank[int32](3))), "n must be positive")
		}
	})
}

func TestPrintShowsEveryType(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		var printed strings.Builder
		opts.Print = &printed
		v := line.At(x)
		f := lux.Cast[float32](v).DivK(4)
		shown := []lux.Operand{v.LtK(0), lux.Cast[int8](v), lux.Cast[uint16](v), lux.Cast[lux.Float16](f), lux.Cast[int64](v).ShlK(33), lux.Cast[float64](f), lux.F(float32(math.Inf(1)))}
		out, at := over(lux.PrintWhen(x.NeK(1), f, "%s", shown...)), place(0)
		dst := blank[float32](3)
		runMixed(t, compile(t, opts, out), lineOf(-1, 0, 2), out.Into(dst))
		expectValues(t, dst, -0.25, 0, 0.5)
		expectLines(t, &printed, at+"%s: -0.25, true, -1, 65535, -0.25, -8589934592, -0.25, +Inf", at+"%s: 0.5, false, 2, 2, 0.5, 17179869184, 0.5, +Inf")
	})
}

func TestPrintsCannotCrowdOutAFailure(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		var printed strings.Builder
		opts.Print = &printed
		const n = 100_000
		out, at := over(lux.Require(x.LtK(n-1), lux.Print(x, "", x.Neg()), "the last", x)), place(0)
		expectBroken(t, compile(t, opts, out).Run(t.Context(), out.Into(blank[int32](n))), fmt.Sprint(at, "the last: ", n-1))
		lines := slices.Collect(strings.Lines(printed.String()))
		if len(lines) < n/2 || !strings.Contains(lines[len(lines)-1], "prints were dropped") {
			t.Fatalf("it printed %d lines, and did not say that others were dropped", len(lines))
		}
		for _, text := range lines[:len(lines)-1] {
			if a, b, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(text, at)), ", "); a != strings.TrimPrefix(b, "-") {
				t.Fatalf("it printed %q", text)
			}
		}
	})
}

func TestMistakesInReports(t *testing.T) {
	refused(t, over(lux.Print(x, "", nil)), "a value to report is nil")
	nothing, promised := func(*lux.Call, *ints) error { return nil }, lux.PromiseClamped(x, lux.I(0), lux.I(3))
	refused(t, lux.Extern("e", lux.Vars{x}, nothing, lux.Reads(line, lux.Only(promised))), "so it cannot check or print; use lux.Clamp")
	refused(t, over(lux.Require(nil, x, "")), "an operand is not set")
	refused(t, lux.Define("f", lux.Vars{x}, lux.Print(x, "", y)), "uses y, which is not one of its Vars")
	refused(t, over(x).Sized(lux.Print(lux.I(1), "")), "the size of f may use only constants, parameters and extents")
}

func TestNoExternStageRunsAfterAFailure(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		var seen []string
		look := func(name string, src lux.Source[int32]) *lux.Func[int32] {
			return lux.Inspect(name, src, func(call *lux.Call, _ *ints) error {
				seen = append(seen, name)
				call.OnSuccess(func() error { seen = append(seen, name+" succeeded"); return nil })
				return nil
			})
		}
		v := look("before", line).At(x)
		checked, at := over(lux.Require(v.GeK(0), v, "negative", v)), place(0)
		out, dst := over(look("after", checked).At(x)), blank[int32](2)
		p := compile(t, opts, out)
		expectBroken(t, p.Run(t.Context(), lineOf(1, -2), out.Into(dst)), at+"negative: -2")
		runMixed(t, p, lineOf(1, 2), out.Into(dst))
		if expectValues(t, dst, 1, 2); !slices.Equal(seen, []string{"before", "before", "after", "before succeeded", "after succeeded"}) {
			t.Errorf("a run that failed and one that did not saw %q", seen)
		}
	})
}

func TestPrintsOutliveAFailedExternStage(t *testing.T) {
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		var printed strings.Builder
		opts.Print, opts.Schedule = &printed, schedule.New()
		shown, at := over(lux.Print(x, "x")), place(0)
		fail := func(*lux.Call, *ints) error { return io.EOF }
		a, b := lux.Inspect("a", shown, fail), lux.Inspect("b", shown, fail)
		opts.Schedule.Func(a).Async()
		out := over(a.At(x).Add(b.At(x)))
		if err := compile(t, opts, out).Run(t.Context(), out.Into(blank[int32](1))); !errors.Is(err, io.EOF) || printed.String() != at+"x: 0\n" {
			t.Errorf("the run gave %v, and printed %q", err, printed.String())
		}
	})
}
