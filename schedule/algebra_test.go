package schedule_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

var onBoth = []string{luxtest.CPU, luxtest.Vulkan}

func compile(t *testing.T, opts lux.Options, out lux.Output) *lux.Pipeline {
	t.Helper()
	return luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts)
}

// expect wants the automatic schedule to have each of the words, but for those that start with "!".
func expect(t *testing.T, opts lux.Options, out lux.Output, src *buffer.Buffer[uint8], words ...string) {
	t.Helper()
	source := buffer.Must(compile(t, opts, out).Explain(pixels.Bind(src))).Source
	for _, w := range words {
		if text, absent := strings.CutPrefix(w, "!"); strings.Contains(source, text) == absent {
			t.Errorf("want %q of:\n%s", w, source)
		}
	}
}

// agree wants the evaluator's values, to within slack times their size, for each set of parameters.
func agree(t *testing.T, opts lux.Options, out lux.Output, src *buffer.Buffer[uint8], slack float64, runs ...[]lux.Arg) {
	t.Helper()
	pipelines := []*lux.Pipeline{compile(t, opts, out), compile(t, lux.Options{Target: luxtest.Eval}, out)}
	for i, args := range append(runs, nil) {
		var results [2][]float64
		for side, p := range pipelines {
			dst := buffer.Must(p.NewOutputs(pixels.Bind(src)))[0]
			if err := p.Run(t.Context(), append(slices.Clone(args), pixels.Bind(src), p.Outputs()[0].Bind(dst))...); err != nil {
				t.Fatal(err)
			}
			if results[side] = valuesOf(dst); results[side] == nil {
				t.Fatalf("%v has no values to compare", dst)
			}
		}
		for at, want := range results[1] {
			if got := results[0][at]; got != want && !(math.Abs(got-want) <= slack*math.Abs(want)) && !(math.IsNaN(got) && math.IsNaN(want)) {
				t.Fatalf("run %d: element %d is %v, want %v", i, at, got, want)
			}
		}
	}
}

func valuesOf(b *buffer.Untyped) []float64 {
	return slices.Concat(asFloats[uint8](b), asFloats[int32](b), asFloats[float32](b))
}

// asFloats gives b's values if they are of type T.
func asFloats[T lux.Number](b *buffer.Untyped) (list []float64) {
	if typed, err := buffer.As[T](b); err == nil {
		for _, v := range buffer.Must(typed.Values()) {
			list = append(list, float64(v))
		}
	}
	return list
}

func TestExamplesAreRewrittenAndKeepTheirValues(t *testing.T) {
	small, large := picture(19, 9), picture(83, 51)
	gammas := [][]lux.Arg{{gamma.Bind(0.7)}, {gamma.Bind(0.7)}, {gamma.Bind(3)}}
	for name, c := range map[string]struct {
		src   *buffer.Buffer[uint8]
		slack float64
		// cpu and gpu are the words of each explanation.
		cpu, gpu string
		runs     [][]lux.Arg
	}{
		"binomial":       {small, 0, ".Separate(", ".Separate(", nil},
		"gaussian":       {small, 1e-5, ".Separate( !Memoize", ".Separate(", gammas},
		"gaussianRadius": {small, 1e-5, ".Separate( .Memoize(", ".Separate( .Memoize(", [][]lux.Arg{{radius.Bind(0)}, {radius.Bind(3), gamma.Bind(9)}}},
		"mean5":          {small, 0, ".Separate( .Narrow(", ".Separate( .NarrowStorage(", nil},
		"box17":          {small, 0, ".InBlocks(4)", "!InBlocks", nil},
		"box51":          {small, 0, ".InBlocks(", ".Separate(", nil},
		"boxRadius":      {small, 0, ".InBlocks(5)", ".InBlocks(5)", [][]lux.Arg{{radius.Bind(0)}, {radius.Bind(1)}, {radius.Bind(8)}}},
		"dilate":         {small, 0, ".Separate(", ".Separate(", nil},
		"stereo":         {small, 0, `.Separate( "argmin")).Narrow(`, ".Separate(", nil},
		"sobel":          {small, 0, `"gx")).Narrow( "out")).Narrow( !Separate`, `"gx")).NarrowStorage(`, nil},
		"gamma":          {large, 0, ".Tabulate( .Memoize(", ".Tabulate( .Memoize(", gammas},
		"similarity":     {large, 1e-4, ".Tabulate(", ".Tabulate(", gammas},
		"vignette":       {small, 1e-5, ".Memoize(", ".Memoize(", gammas},
	} {
		t.Run(name, func(t *testing.T) {
			luxtest.Each(t, onBoth, func(t *testing.T, opts lux.Options) {
				out := examples[name]()
				expect(t, opts, out, c.src, strings.Fields(map[bool]string{true: c.cpu, false: c.gpu}[opts.Device == nil])...)
				agree(t, opts, out, c.src, c.slack, c.runs...)
			})
		})
	}
}

func TestOtherFormsOfStencilAreSeparated(t *testing.T) {
	i, j := square(lux.I(1))
	table := func(weights ...float32) lux.Output {
		return output(lux.Sum(lux.NewTable("weights", weights...).At(j.MulK(3).Add(i).AddK(4)).Mul(floats.At(x.Add(i), y.Add(j))), i, j))
	}
	from := func(v lux.Var, r lux.RVar) lux.Expr[int32] {
		return lux.Cast[int32](lux.Cast[float32](v).MulK(0.75)).Add(r)
	}
	kernel := lux.Define("kernel", lux.Vars{x}, lux.Exp(lux.Cast[float32](x.Mul(x)).Neg().Div(gamma)))
	for name, out := range map[string]lux.Output{
		"a table":          table(1, 2, 1, 2, 4, 2, -3, -6, -3),
		"rounded products": table(0.1*0.3, 0.1*0.4, 0.1*0.3, 0.7*0.3, 0.7*0.4, 0.7*0.3, 0.2*0.3, 0.2*0.4, 0.2*0.3),
		"a Sum of a Sum":   output(lux.Sum(lux.Sum(wide.At(x.Add(i), y.Add(j)), i), j)),
		"a reduction":      output(lux.Sum(wide.At(x.MulK(2).Add(i), y.MulK(2).Add(j)), i, j)),
		"a resize":         output(lux.Sum(floats.At(from(x, i), from(y, j)).Mul(lux.Cast[float32](x.Add(i)), lux.Cast[float32](y.Sub(j))), i, j)),
		"a kernel Func":    output(lux.Sum(kernel.At(i).Mul(kernel.At(j), floats.At(x.Add(i), y.Add(j))), i, j)),
		"its own clamps":   output(lux.Minimum(pixels.At(lux.ClampK(x.Add(i), 0, 18), lux.ClampK(y.Add(j), 0, 8)), i, j)),
	} {
		t.Run(name, func(t *testing.T) {
			opts := luxtest.Options(t, luxtest.CPU)
			expect(t, opts, out, picture(19, 9), ".Separate(")
			agree(t, opts, out, picture(19, 9), 1e-4)
		})
	}
}

func TestWhatMayNotBeRewrittenIsNot(t *testing.T) {
	i, j := square(lux.I(2))
	tap, ones := floats.At(x.Add(i), y.Add(j)), []float32{1, 1, 1}
	slope := define("slope", wide.At(x, y).DivK(4).Add(wide.At(x.AddK(1), y).DivK(4)))
	pole := func(r lux.RVar) lux.Expr[float32] { return lux.F(1).Div(lux.Cast[float32](r)) }
	stored := lux.Define("stored", lux.Vars{x}, lux.F(1).Div(floats.At(x, x)))
	none := lux.Range("none", lux.I(0), radius.SubK(12))
	for name, c := range map[string]struct {
		out     lux.Output
		absence string
	}{
		"a Strict Sum":          {output(lux.Strict(lux.Sum(tap, i, j))), "!Separate"},
		"Strict taps":           {output(lux.Strict(writtenOut(floats, ones, ones))), "!Separate"},
		"an infinite weight":    {output(lux.Sum(tap.SubK(99).Mul(pole(i), pole(j)), i, j)), "!Separate"},
		"weights from data":     {output(lux.Sum(tap.Mul(stored.At(i), stored.At(j)), i, j)), "!Separate"},
		"NaN times no terms":    {output(lux.Sum(floats.At(none, y.Add(j)).Mul(lux.Sin(pole(j))), none, j)), "!Separate"},
		"weights of rank two":   {output(lux.Sum(tap.Mul(lux.Cast[float32](i.Add(j))), i, j)), "!Separate"},
		"a centre that matters": {output(lux.Sum(lux.Abs(tap.Sub(floats.At(x, y))), i, j)), "!Separate"},
		"a Require":             {output(lux.Sum(lux.Require(tap.GeK(0), tap, "is negative"), i, j)), "!Separate"},
		"a value's own limits":  {output(lux.NewTable("short", make([]int32, 127)...).At(slope.At(x, y))), `!"slope")).Narrow`},
		"a wide product":        {output(wide.At(x, y).Mul(wide.At(x.AddK(1), y).Add(wide.At(x, y.AddK(1)).MulK(300)))), `!"out")).Narrow`},
		"two pixels":            {output(lux.Pow(floats.At(x, y).DivK(255), floats.At(x.AddK(1), y).DivK(255))), "!Tabulate"},
		"a Func of an input":    {output(define("f", lux.Exp(floats.At(x, y).Div(floats.At(y, x).AddK(-300)))).At(x, y)), "!Memoize"},
	} {
		t.Run(name, func(t *testing.T) {
			opts := luxtest.Options(t, luxtest.CPU)
			expect(t, opts, c.out, picture(640, 480), c.absence)
			agree(t, opts, c.out, picture(19, 9), 1e-4)
		})
	}
	expect(t, luxtest.Options(t, luxtest.CPU), examples["gamma"](), picture(19, 9), "!Tabulate")
}

func TestWhatTheUserDirectsIsNotRewritten(t *testing.T) {
	opts := luxtest.Options(t, luxtest.CPU)
	out := examples["mean5"]()
	opts.Schedule = schedule.New()
	opts.Schedule.Func(out).Parallel(y)
	expect(t, opts, out, picture(640, 480), "!Separate", "!Narrow")

	unit := define("unit", lux.ToUnit(pixels.At(x, y)))
	opts.Schedule = schedule.New()
	opts.Schedule.Func(unit).ComputeRoot()
	expect(t, opts, output(lux.Pow(unit.At(x, y), gamma)), picture(640, 480), "!Tabulate")
}

func TestALargeMemoTakesNoBands(t *testing.T) {
	expect(t, luxtest.Options(t, luxtest.Vulkan), vignette(), buffer.Must(buffer.New[uint8](4096, 4096)), ".Memoize(", "!band")
}

func TestRewritesNeedNoMoreInput(t *testing.T) {
	extent := lux.NewParam[int32]("extent", 17)
	i, j := lux.Range("i", lux.I(0), extent), lux.Range("j", lux.I(0), extent)
	out := define("out", lux.Sum(lux.Cast[int32](pixels.At(x.Add(i), y.Add(j))), i, j)).Sized(lux.I(9), lux.I(9))
	luxtest.Each(t, onBoth, func(t *testing.T, opts lux.Options) {
		opts.Dynamic = true
		expect(t, opts, out, picture(25, 25), ".InBlocks(")
		p := compile(t, opts, out)
		for _, n := range []int{-3, 0, 1, 3, 4, 17} {
			for short := range 2 {
				err := p.Run(t.Context(), extent.Bind(int32(n)), pixels.Bind(picture(8+n-short, 8+n)), out.Into(buffer.Must(buffer.New[int32](9, 9))))
				if (err != nil) != (short == 1) {
					t.Errorf("a window of %d, on an input that is short by %d, gives %v", n, short, err)
				}
			}
		}
	})
}

func TestNeighboursShareTheirTaps(t *testing.T) {
	const rows, window = 8, 21
	j := lux.Range("j", lux.I(0), lux.I(window))
	sum := lux.Sum(floats.At(x, y.Add(j)), j)
	for _, c := range []struct {
		value       lux.Expr[float32]
		least, most int
	}{{sum, window, window + 3*rows}, {lux.Strict(sum), rows * (window - 1), rows * window}} {
		out, additions := define("out", c.value).Sized(lux.I(5), lux.I(2*rows)), 0
		opts := lux.Options{Target: luxtest.CPU, Schedule: schedule.New(), Observe: func(pass string, program ir.Stmt) error {
			for _, l := range ir.All[*ir.Launch](program) {
				all := slices.DeleteFunc(ir.Find(ir.OpAdd, ir.Exprs(l.Kernel.Body)...), func(e *ir.Expr) bool { return !e.Type.IsFloat() })
				additions = len(all)
			}
			return nil
		}}
		opts.Schedule.Func(out).Unroll(y, rows)
		if agree(t, opts, out, picture(5, 2*rows+window), 0); additions < c.least || additions > c.most {
			t.Errorf("a tile has %d additions, want from %d to %d", additions, c.least, c.most)
		}
	}
}

// here is the start of a message about the caller's line.
func here() string {
	_, _, line, _ := runtime.Caller(1)
	return fmt.Sprint("algebra_test.go:", line)
}

func TestADirectiveThatCannotApplyIsRefused(t *testing.T) {
	i, j := square(lux.I(2))
	total := lux.Sum(floats.At(x.Add(i), y.Add(j)), i, j)
	_, update := lux.Reduction(total)
	index := define("index", wide.At(x, y).DivK(2))
	loud := define("loud", lux.Print(floats.At(index.At(x, y), y), "value"))
	plain := define("plain", total.Add(loud.At(x, y)))
	blank := lux.Undefined[float32]("blank", lux.Vars{x, y})
	lux.Update("fill", nil, blank.Cell(x, y).Set(plain.At(x, y)))
	for words, direct := range map[string]func(*schedule.Schedule) string{
		"Separate of plain: it has no stencil":     func(s *schedule.Schedule) string { s.Func(plain).Separate(); return here() },
		"Separate of loud: it has a Print":         func(s *schedule.Schedule) string { s.Func(loud).Separate(); return here() },
		"Separate of blank: it has no formula":     func(s *schedule.Schedule) string { s.Func(blank).Separate(); return here() },
		"InBlocks of sum: it does not reduce":      func(s *schedule.Schedule) string { s.Update(update).InBlocks(4); return here() },
		"InBlocks of sum: a block of 1 is not":     func(s *schedule.Schedule) string { s.Update(update).InBlocks(1); return here() },
		"Tabulate of plain: no costly part":        func(s *schedule.Schedule) string { s.Func(plain).Tabulate(x, 256); return here() },
		"Tabulate of plain: a table of 0 is not":   func(s *schedule.Schedule) string { s.Func(plain).Tabulate(x, 0); return here() },
		"Tabulate of plain: a Var is not set":      func(s *schedule.Schedule) string { s.Func(plain).Tabulate(nil, 256); return here() },
		"Narrow of plain: none of its integers":    func(s *schedule.Schedule) string { s.Func(plain).Narrow(); return here() },
		"Narrow of sum: an update is narrowed":     func(s *schedule.Schedule) string { s.Update(update).Narrow(); return here() },
		"Narrow of index: its formula bounds a co": func(s *schedule.Schedule) string { s.Func(index).Narrow(); return here() },
	} {
		s := schedule.New()
		place := direct(s)
		if _, err := lux.Compile(lux.Options{Target: luxtest.Eval, Schedule: s}, blank); err == nil || !strings.Contains(err.Error(), place+": "+words) {
			t.Errorf("got %v, want %s: %s", err, place, words)
		}
	}
}
