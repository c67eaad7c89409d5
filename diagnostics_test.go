package lux_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

// place is the file and line of the caller, or of its caller for a skip of 1.
func place(skip int) string {
	_, file, number, _ := runtime.Caller(skip + 1)
	return fmt.Sprintf("%s:%d: ", filepath.Base(file), number)
}

// expectOnly wants one mistake, at the given place, with the given words.
func expectOnly(t *testing.T, err error, at, words string) {
	t.Helper()
	if expectError(t, err, words); err != nil && (!strings.HasPrefix(err.Error(), at) || strings.Contains(err.Error(), "\n")) {
		t.Errorf("the error is: %v\nwant just one, at %s", err, at)
	}
}

// refused wants out to have one mistake, made on the caller's line.
func refused(t *testing.T, out lux.Output, words string) {
	t.Helper()
	_, err := lux.Compile(evaluator, out)
	expectOnly(t, err, place(1), words)
}

func over[T lux.Scalar](v lux.Value[T]) *lux.Func[T] { return lux.Define("f", lux.Vars{x}, v) }

func TestMistakesInExpressions(t *testing.T) {
	refused(t, over(image.At(x)), "image has 2 dimensions, but is given 1 coordinates")
	refused(t, over(image.Extent(2)), "image has 2 dimensions, counted from 0, so there is no dimension 2")
	refused(t, over(image.Min(-1)), "there is no dimension -1")
	refused(t, over(over(x).Extent(0)), "f has no size; declare one with Sized or SizedLike")
	refused(t, lux.Wrap(over(x)), "f has no size")
	refused(t, over(lux.F(1).ShlK(2)), "Shl does not apply to float32; convert it with lux.Cast")
	refused(t, over(lux.F(1).Not()), "Not does not apply to float32")
	refused(t, over(lux.K(true).AddK(true)), "Add does not apply to bool")
	refused(t, over(lux.K(true).Neg()), "Neg does not apply to bool")
	refused(t, over(lux.Reinterpret[uint8](x)), "Reinterpret needs types of one size, not int32 and uint8")
	refused(t, over(lux.Mux[int32](x)), "Mux has no values")
	refused(t, over(lux.Mux(image.At(x), x)), "is given 1 coordinates")
	refused(t, over(lux.NewTable[int32]("none").At(x)), "table none has no values")
	refused(t, over(lux.NewInput[int32]("in", -1).At()), "input in has -1 dimensions; it may have 0 to")
	refused(t, over(lux.NewParam[int32]("k", 9).Within(0, 4)), "the default of k: 9 is outside its range, 0 to 4")
	refused(t, over(lux.NewParamArray[int32]("m").At(x)), "m has 0 values; it may have 1 to 256")
	refused(t, over(lux.NewParamArray("m", make([]int32, 257)...).At(x)), "more belong in an Input")
}

func TestMistakesInDefinitions(t *testing.T) {
	r, n := lux.Range("r", lux.I(0), lux.I(4)), lux.NewParam[int32]("n", 1)
	long := lux.Range("long", lux.I(0), n)
	refused(t, lux.Define("f", lux.Vars{x}, y), "f: uses y, which is not one of its Vars")
	refused(t, lux.Define("f", lux.Vars{x}, lux.NewVar("x")), "told apart by identity, not by name")
	refused(t, lux.Define("f", lux.Vars{x, x}, x), "f: x is listed twice")
	refused(t, lux.Define("f", lux.Vars{x}, r), "f: uses range r, which it does not run over; reduce it with Sum")
	refused(t, lux.Define("f", lux.Vars{x}, line.At(line.At(x))), "f: its coordinate in dimension 0 of line has no bounds; limit it with lux.Clamp")
	refused(t, over(lux.Sum(r, r, r)), "sum: r is listed twice")
	refused(t, over(lux.Sum(lux.F(1), long, long)), "sum: long is listed twice")
	refused(t, over(lux.Sum(lux.F(1), lux.Range("r", lux.I(0), x))), "sum: the bounds of range r may use only constants, parameters and extents")
	refused(t, over(lux.Sum(x, lux.Range("r", line.At(n), n))), "run over a fixed range")
	refused(t, over(lux.Sum(lux.F(1), lux.Range("r", lux.I(0), line.Extent(1)))), "there is no dimension 1")
	refused(t, over(x).Sized(n, n), "f has 1 dimensions, but is given a size in 2")
	refused(t, over(over(x).Sized().At(x)), "f has 1 dimensions, but is given a size in 0")
	refused(t, over(x).Spanning(nil, []lux.Value[int32]{n}), "is given minima in 0")
	refused(t, over(x).Sized(x), "the size of f may use only constants, parameters and extents")
	refused(t, lux.Define("f", lux.Vars{x, y}, x).SizedLike(line), "line has 1 dimensions")
}

func TestMistakesInUpdates(t *testing.T) {
	r := lux.Range("r", lux.I(0), lux.I(4))
	var f *lux.Func[int32]
	// cell starts on a new Func, which after gives back once it is updated.
	cell := func(at ...lux.Value[int32]) lux.Cell[int32] { f = over(x); return f.Cell(at...) }
	after := func(any) lux.Output { return f }
	refused(t, after(cell(x).Set(x)), "this write to f is in no update, so it would never happen; pass it to lux.Update")
	f = lux.Wrap(line)
	refused(t, after(lux.Update("u", nil, f.Cell(x).Add(x))), "wrap is a boundary condition, which cannot be updated")
	f = over(x)
	refused(t, after(lux.Update("u", nil, f.Cell(x, y).Set(x))), "f has 1 dimensions, but is given 2 coordinates")
	refused(t, after(lux.Update("u", nil, cell(r).Set(r))), "u: uses range r, which it does not run over")
	refused(t, after(lux.Update("u", nil, cell(x).Set(x)).Where(r.GtK(0))), "u: uses range r")
	refused(t, after(lux.Update("u", nil, cell(x.AddK(1)).Set(x))), "u: uses x, which is not by itself a coordinate of the cell written; use a Range")
	refused(t, after(lux.Update("u", nil, cell(x).Set(f.At(x.SubK(1))))), "u: x must stand alone, in the same position, wherever this update reads or writes f")
	refused(t, after(lux.Update("u", nil, cell(x).Set(x), f.Cell(lux.I(0)).Set(x))), "u: x must stand alone")
	refused(t, after(lux.Update("u", lux.Over{r, r}, cell(r).Set(r))), "u: r is listed twice")
	refused(t, after(lux.Update("u", lux.Over{r}, cell(line.At(r)).Set(r))), "u: its coordinate in dimension 0 of f has no bounds")
	refused(t, after(lux.Update("u", nil, cell(x).Set(lux.Define("g", lux.Vars{x}, f.At(x)).At(x)))), "f depends on its own final value (u → g → f)")
	refused(t, after(lux.Update("u", nil, cell(x).Set(lux.Sum(f.At(r), r)))), "not through another Func or a Sum")
	refused(t, after(lux.Update("u", nil, cell(x).Set(x), lux.Write{})), "one of u's writes is not set")
	refused(t, after(lux.Update("u", lux.Over{{}}, cell(x).Set(x))), "a range is not set; make it with lux.Range")
}

func TestMistakesInTheListOfOutputs(t *testing.T) {
	f, many := over(x), make(lux.Vars, 40)
	for d := range many {
		many[d] = lux.NewVar("v")
	}
	for words, outputs := range map[string][]lux.Output{
		"there are no outputs":           nil,
		"output 1 is not set":            {f, nil},
		"output 0 is not set":            {(*lux.Func[bool])(nil)},
		"output 2 is not set":            {f, over(x), &lux.Func[bool]{}},
		"f is listed twice as an output": {f, f},
		"output wide has 40 dimensions":  {lux.Define("wide", many, lux.I(0))},
	} {
		failure := func(_ *lux.Pipeline, err error) error { return err }
		expectOnly(t, failure(lux.Compile(evaluator, outputs...)), place(0), words)
	}
}

func TestMistakesInSchedules(t *testing.T) {
	rx, ry := lux.Range("rx", lux.I(0), lux.I(4)), lux.Range("ry", lux.I(0), lux.I(4))
	a := lux.Define("a", lux.Vars{x, y}, x.Add(y))
	b := lux.Define("b", lux.Vars{x, y}, a.At(x, y))
	sum := lux.Define("sum", lux.Vars{x}, lux.I(0))
	step := lux.Update("step", lux.Over{rx, ry}, sum.Cell(x).Set(sum.At(x).MulK(3).Add(rx, ry)))
	out := lux.Define("out", lux.Vars{x, y}, b.At(x, y).Add(a.At(x, y), sum.At(x)))
	each(t, []string{luxtest.Eval, luxtest.CPU, luxtest.Vulkan}, func(t *testing.T, opts lux.Options) {
		s := schedule.New()
		// illegal wants the schedule so far to have one mistake, on the caller's line, and starts another.
		illegal := func(_ *schedule.Stage, words string) {
			t.Helper()
			opts.Schedule, s = s, schedule.New()
			_, err := lux.Compile(opts, out)
			expectOnly(t, err, place(1), words)
		}
		illegal(s.Func(nil), "a Func or an update that is nil")
		illegal(s.Func(over(x)), "names f, which none of the outputs needs")
		illegal(s.Func(out).Parallel(nil), "Parallel of out: a Var is not set")
		illegal(s.Func(out).Unroll(lux.Var{}, 2), "Unroll of out: a Var is not set")
		illegal(s.Func(out).Vectorize(z, 4), "Vectorize of out: out has no loop z")
		illegal(s.Func(out).Split(x, x, xi, 0), "the factor for x is 0; it must be from 1")
		illegal(s.Func(out).Split(x, xi, xi, 2), "xi cannot name both the outer and the inner loop")
		illegal(s.Func(out).Split(x, x, y, 2), "y already names another of its loops")
		illegal(s.Func(out).Reorder(x, x), "x is listed twice")
		illegal(s.Func(out).Parallel(y).Fuse(x, y, z), "must both be serial")
		illegal(s.Func(out).Vectorize(x, 64).Unroll(y, 64), "over 1024 points together")
		illegal(s.Func(out).Vectorize(x, 4).Vectorize(y, 4), "vectorize one loop of a stage")
		illegal(s.Func(out).GPUBlocks(y).Parallel(x), "use GPU loops or Parallel, not both")
		illegal(s.Func(out).GPUBlocks(x).GPUThreads(y), "a kernel has one run of block loops")
		illegal(s.Func(out).Inline(), "an output, an extern stage or a Func with updates needs storage")
		illegal(s.Func(sum).Inline(), "needs storage; use ComputeRoot")
		illegal(s.Func(out).ComputeAt(sum, x), "an output is computed and stored at the root")
		illegal(s.Func(b).Inline().Unroll(x, 2), "an inlined Func has no loops")
		illegal(s.Func(b).Inline().ComputeRoot(), "it is also inlined")
		illegal(s.Func(b).ComputeRoot().ComputeAt(out, y), "it is already computed elsewhere")
		illegal(s.Func(b).ComputeAt(nil, y), "the consumer is not part of this pipeline")
		illegal(s.Func(a).ComputeAt(b, y), "b is inlined, so it has no loops")
		illegal(s.Func(b).ComputeAt(out, y).StoreAt(out, x), "which is not around")
		illegal(s.Update(step).ComputeRoot(), "an update is computed with its Func; place sum instead")
		illegal(s.Update(step).Parallel(rx), "would race")
		illegal(s.Update(step).Reorder(ry, rx), "would change the order")
		illegal(s.Update(step).Fuse(ry, rx, z), "would change the order")
		illegal(s.Update(step).Fuse(ry, x, z), "only one of ry and x runs over a range")
		illegal(s.Func(out).Atomic(), "Atomic of out: it is not an update; name one with Schedule.Update")
		illegal(s.Update(step).Atomic(), "does not combine the cell with one value")
		s.Func(b).ComputeRoot()
		illegal(s.Func(a).ComputeAt(b, y), "but out reads it outside that loop")
		s.Func(out).Parallel(y)
		illegal(s.Func(b).ComputeAt(out, x).StoreRoot(), "would race; store it at that loop")
		s.Func(out).GPUThreads(x)
		illegal(s.Func(b).ComputeAt(out, y).StoreRoot(), "stored outside the GPU kernel of out")
		s.Func(out).GPUTile(x, y, xi, yi, 8, 8)
		illegal(s.Func(b).ComputeAt(out, y), "use the innermost of them, x")
		s.Func(out).Serial(y)
		illegal(s.Func(b).ComputeAt(out, y).GPUThreads(x), "it is in no GPU block")
	})
}

func TestAllMistakesAreReportedAtOnce(t *testing.T) {
	deep := lux.Define("deep", lux.Vars{x}, y)
	value := lux.Cast[float32](deep.At(x, image.Extent(5))).ShlK(2)
	for range 3 {
		value = value.Add(nil)
	}
	out := lux.Define("out", lux.Vars{x}, value)
	s := schedule.New()
	s.Func(out).Vectorize(z, 4)
	s.Func(deep).Split(x, x, xi, -1)
	_, err := lux.Compile(lux.Options{Target: "abacus", Schedule: s}, out)
	want := []string{
		"deep: uses y", "no dimension 5", "deep has 1 dimensions", "Shl does not apply", "an operand is not set",
		"out has no loop z", "the factor for x is -1", `there is no target "abacus"`,
	}
	if expectError(t, err, want...); strings.Count(fmt.Sprint(err), "\n") != len(want)-1 {
		t.Errorf("want just %d mistakes, not:\n%v", len(want), err)
	}
}

func TestUnboundedReadsAreReportedWithTheRest(t *testing.T) {
	out, s := over(image.At(line.At(x), line.At(x))), schedule.New()
	s.Func(out).Vectorize(z, 4)
	_, err := lux.Compile(lux.Options{Target: "abacus", Schedule: s}, out)
	expectError(t, err, "dimension 0 of image has no bounds", "dimension 1 of image", "has no loop z", "abacus")
}
