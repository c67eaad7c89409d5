package auto_test

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
)

var (
	x, y, c = lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	in      = lux.NewInput[float32]("in", 2)

	cpu      = schedule.Machine{VectorBytes: 32, Cores: 4}
	gpu      = schedule.Machine{GPU: true, VectorBytes: 16}
	machines = map[string]schedule.Machine{
		"cpu": cpu, "discrete": gpu, "integrated": {GPU: true, Integrated: true, VectorBytes: 16},
		"software": {GPU: true, Software: true, VectorBytes: 16, Cores: 4},
	}
)

func define(name string, v lux.Value[float32]) *lux.Func[float32] {
	return lux.Define(name, lux.Vars{x, y}, v)
}

// complete schedules out for dense buffers of 2048×2048, with three channels if they have any.
func complete(t *testing.T, out lux.Output, given *schedule.Schedule, target auto.Target) *auto.Result {
	t.Helper()
	return completeFor(t, out, given, target, []int{2048, 2048, 3})
}

func completeFor(t *testing.T, out lux.Output, given *schedule.Schedule, target auto.Target, size []int) *auto.Result {
	t.Helper()
	g, err := ir.NewGraph(out.IRStage().Writes[0].Func)
	if err != nil {
		t.Fatal(err)
	}
	target.Known = map[*ir.Var]*ir.Expr{}
	for _, f := range slices.Concat(g.Inputs, g.Outputs) {
		stride := 1
		for d, dim := range f.Dims {
			target.Known[dim.Min], target.Known[dim.Extent] = ir.Coord(0), ir.Coord(size[d])
			target.Known[dim.Stride], stride = ir.Coord(stride), stride*size[d]
		}
	}
	r, err := auto.Complete(bounds.Normalize(g), given, target)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// expect wants the schedule's source to have each of the words, but for those that start with "!".
func expect(t *testing.T, out lux.Output, given *schedule.Schedule, m schedule.Machine, words ...string) {
	t.Helper()
	expectIn(t, complete(t, out, given, auto.Target{Machine: m}).Source(), words...)
}

func expectIn(t *testing.T, source string, words ...string) {
	t.Helper()
	for _, w := range words {
		if text, absent := strings.CutPrefix(w, "!"); strings.Contains(source, text) == absent {
			t.Errorf("want %q of:\n%s", w, source)
		}
	}
}

func stencil(f lux.Source[float32]) lux.Expr[float32] {
	i, j := lux.Range("i", lux.I(-3), lux.I(7)), lux.Range("j", lux.I(-3), lux.I(7))
	return lux.Sum(f.At(x.Add(i), y.Add(j)), i, j)
}

func costly() *lux.Func[float32] {
	return define("costly", lux.Pow(lux.RepeatEdge(in).At(x, y), lux.Exp(lux.RepeatEdge(in).At(x.AddK(1), y))))
}

func TestOnlyCostlyRepeatedWorkIsStored(t *testing.T) {
	for name, m := range machines {
		t.Run(name, func(t *testing.T) {
			expect(t, define("out", costly().At(x, y).AddK(1)), nil, m, "// costly: inlined")
			expect(t, define("out", stencil(costly())), nil, m, "!// costly: inlined")
			warp := lux.Cast[int32](lux.Cast[uint16](in.At(x, y)))
			expect(t, define("out", costly().At(warp, warp)), nil, m, "// costly: inlined, as its readers may touch little of a large region")
		})
	}
}

func TestAFunctionOfASmallDomainBecomesATable(t *testing.T) {
	curve := lux.Define("curve", lux.Vars{x}, lux.Pow(lux.Cast[float32](x), lux.NewParam[float32]("gamma", 2)))
	for _, m := range machines {
		expect(t, define("out", curve.At(lux.Cast[int32](lux.Cast[uint8](in.At(x, y))))), nil, m, "// curve: stored")
	}
}

func TestStencilsAreLineBufferedOnCores(t *testing.T) {
	out := define("out", stencil(costly()))
	expect(t, out, nil, cpu, `StoreAt(n.Stage("out"), strip).ComputeAt(n.Stage("out"), y)`, "Parallel(strip)")
	// A mirror's coordinate goes back at the edge, so no window could slide.
	expect(t, define("out", stencil(lux.Mirror(costly().SizedLike(in)))), nil, cpu, `!n.Stage("costly")).StoreAt`)
}

func TestAStripAdvancesByFewRows(t *testing.T) {
	out := define("out", stencil(costly()))
	expect(t, out, nil, schedule.Machine{VectorBytes: 64, Cores: 2}, "Parallel(strip)", "!Unroll(y, 8)")
}

func TestChannelsShareTheirWork(t *testing.T) {
	out := lux.Define("out", lux.Vars{x, y, c}, costly().At(x, y).Mul(lux.Cast[float32](c)))
	for _, m := range machines {
		expect(t, out, nil, m, "Unroll(c, 3)")
	}
}

func TestAMatrixProductIsSummedInBlocks(t *testing.T) {
	k := lux.Range("k", lux.I(0), in.Extent(0))
	b := lux.NewInput[float32]("b", 2)
	out := define("out", lux.Sum(in.At(k, y).Mul(b.At(x, k)), k))
	expect(t, out, nil, cpu, "Vectorize(x, 16)", "summed in registers", `s.Wrapper(n.Source("b"), d0, d1).For(n.Stage("sum#2"))`)
	expect(t, out, nil, gpu, "summed in registers", "Unroll(k, 4)", "!Wrapper")
}

func TestWhatTheUserFixedIsKept(t *testing.T) {
	f := costly()
	out := define("out", stencil(f))
	s := schedule.New()
	s.Func(out).Parallel(y)
	expect(t, out, s, gpu, "// costly: inlined, as the loops that read it are the user's", `!n.Stage("out")`)

	s = schedule.New()
	s.Func(f).ComputeAt(out, y)
	expect(t, out, s, gpu, `s.Func(n.Stage("out")).Parallel(y)`)
	// This would be refused if the last Complete had left its loop in s.
	s.Func(f).GPUThreads(x)
	expect(t, out, s, cpu, `s.Func(n.Stage("out")).GPUBlocks(y)`)
}

func TestAHistogramIsAtomic(t *testing.T) {
	rx, ry := lux.Range("rx", in.Min(0), in.Extent(0)), lux.Range("ry", in.Min(1), in.Extent(1))
	bins := lux.Define("bins", lux.Vars{x}, lux.I(0))
	lux.Update("count", lux.Over{rx, ry}, bins.Cell(lux.Cast[int32](lux.Cast[uint8](in.At(rx, ry)))).Add(lux.I(1)))
	for _, m := range machines {
		expect(t, bins, nil, m, `s.Update(n.Stage("count")).Atomic()`)
	}
}

func TestLongReductionsAreCut(t *testing.T) {
	r := lux.Range("r", lux.I(0), lux.I(100_000))
	expect(t, define("out", lux.Maximum(in.At(x.Add(r), y), r)), nil, gpu, "// maximum: stored, as its loops are too long for one invocation", "!RFactor")
	expect(t, define("out", lux.Sum(in.At(x.Add(r), y), r)), nil, cpu, "RFactor(r)")
	expect(t, lux.Define("total", nil, lux.Maximum(in.At(r, lux.I(0)), r)), nil, gpu, "RFactor(ri, r)")
}

func TestChoicesOverrideTheModel(t *testing.T) {
	out := define("out", stencil(costly()))
	for name, m := range machines {
		r := complete(t, out, nil, auto.Target{Machine: m})
		if diff := cmp.Diff(r.Choices(), complete(t, out, nil, auto.Target{Machine: m, Choices: r.Choices()}).Choices()); diff != "" {
			t.Errorf("%s: its own choices give others: %s", name, diff)
		}
		sources := map[string]bool{}
		for choices := range r.Variations() {
			sources[fmt.Sprint(complete(t, out, nil, auto.Target{Machine: m, Choices: choices}).Choices())] = true
		}
		if len(sources) < 6 {
			t.Errorf("%s: there are only %d variations", name, len(sources))
		}
	}
}

func TestForeignChoicesAreRefused(t *testing.T) {
	g, _ := ir.NewGraph(costly().IRFunc())
	for _, c := range []auto.Choice{{Stage: "nowhere"}, {Stage: "costly", Lanes: -1}, {Stage: "costly", Lanes: 4}, {Stage: "costly", Place: "attic"}} {
		_, err := auto.Complete(bounds.Normalize(g), nil, auto.Target{Machine: cpu, Known: map[*ir.Var]*ir.Expr{}, Choices: []auto.Choice{c}})
		if !errors.Is(err, auto.ErrForeignChoice) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	v := lux.NewVar("func")
	out := lux.Define("a\nos.Exit(1) // \"", lux.Vars{v, lux.NewVar("s")}, in.At(v, v))
	source := complete(t, out, nil, auto.Target{Machine: cpu}).Source()
	if _, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+source, 0); err != nil || strings.Contains(source, "\nos.Exit") {
		t.Errorf("%v in:\n%s", err, source)
	}
}

func TestLargeIntermediatesTakeBands(t *testing.T) {
	d, k := lux.NewVar("d"), lux.Range("k", lux.I(0), lux.I(100))
	edge := lux.RepeatEdge(in)
	volume := lux.Define("volume", lux.Vars{x, y, d}, lux.Pow(edge.At(x, y), lux.Exp(edge.At(x.Add(d), y))))
	dy := lux.Range("dy", lux.I(-4), lux.I(9))
	out := define("out", lux.Minimum(volume.At(x, y.Add(dy), k).Add(volume.At(x.AddK(1), y, k)), k, dy))
	expect(t, out, nil, gpu, `s.Func(n.Stage("volume")).ComputeAt(n.Stage("out"), band)`)
	expect(t, define("out", stencil(costly())), nil, gpu, "!band")
}
