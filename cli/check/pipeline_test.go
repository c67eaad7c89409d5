package check

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

var x, y, xi, yi = lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("xi"), lux.NewVar("yi")

// Each stage has a constant of its own, by which a fault can find it.
const inScaled, inRows, inColumns, inOut = 1001, 1002, 1003, 1004

// chain has a stage whose values index a table, so that a cut must keep their bounds. Its input is x+y.
func chain(opts lux.Options) Pipeline {
	in := lux.NewInput[float32]("in", 2)
	edge := lux.RepeatEdge(in)
	scaled := lux.Define("scaled", lux.Vars{x, y}, lux.Min(edge.At(x, y).MulK(50), lux.F(inScaled)))
	unit := lux.Define("unit", lux.Vars{x, y}, lux.Clamp(scaled.At(x, y).DivK(2048), lux.F(0), lux.F(1)))
	index := lux.Define("index", lux.Vars{x, y}, lux.Cast[int32](unit.At(x, y).MulK(512)))
	table := lux.Define("table", lux.Vars{x}, lux.Cast[float32](x.MulK(4)))
	rows := lux.Define("rows", lux.Vars{x, y}, lux.Min(table.At(index.At(x, y)).Add(scaled.At(x.AddK(1), y)), lux.F(inRows)))
	columns := lux.Define("columns", lux.Vars{x, y}, lux.Max(rows.At(x, y).Add(rows.At(x, y.AddK(1))), lux.F(inColumns)))
	out := lux.Define("out", lux.Vars{x, y}, columns.At(x, y).Add(lux.Max(scaled.At(x, y), lux.F(inOut)))).SizedLike(in)
	fused := func(schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(out).GPUTile(x, y, xi, yi, 8, 8)
		s.Func(scaled).GPUTile(x, y, xi, yi, 8, 8)
		s.Func(columns).GPUTile(x, y, xi, yi, 8, 8)
		s.Func(rows).ComputeAt(columns, x).GPUThreads(x, y)
		return s
	}
	return Pipeline{
		Program: lux.Program{Outputs: []lux.Output{out}, GPU: fused, CPU: fused}, Options: opts,
		Inputs: map[lux.Untyped]*buffer.Untyped{in.Untyped(): ramp().Untyped()}, Tolerance: bench.Tolerance{Max: 1e-3},
	}
}

func ramp() *buffer.Buffer[float32] {
	b := buffer.Must(buffer.New[float32](24, 16))
	return buffer.Must(b, b.FillFunc(func(at []int) float32 { return float32(at[0] + at[1]) }))
}

// plant adds to a constant in each kernel that also holds the others.
func plant(by float64, constant float64, others ...float64) func(string, ir.Stmt) error {
	return func(pass string, program ir.Stmt) error {
		if pass != lux.LastPass {
			return nil
		}
		for _, l := range ir.All[*ir.Launch](program) {
			var seen []float64
			faulty := ir.BottomUp(func(e *ir.Expr) *ir.Expr {
				if e.Op != ir.OpConst || !e.Type.IsFloat() {
					return e
				}
				if seen = append(seen, e.Type.FloatOf(e.Bits)); seen[len(seen)-1] == constant {
					return ir.Float(e.Type, constant+by)
				}
				return e
			}).Stmt(l.Kernel.Body)
			if !slices.ContainsFunc(others, func(c float64) bool { return !slices.Contains(seen, c) }) {
				l.Kernel.Body = faulty
			}
		}
		return nil
	}
}

func expect(t *testing.T, p Pipeline, stage string, texts ...string) {
	t.Helper()
	f, _, err := p.Check(t.Context())
	if err != nil || f.Stage != stage || texts == nil && f != (Finding{}) {
		t.Errorf("got %+v, %v; want the stage %q", f, err, stage)
	}
	for _, text := range texts {
		if !strings.Contains(f.Summary+"\n"+f.Detail, text) {
			t.Errorf("%+v lacks %q", f, text)
		}
	}
}

func TestPlantedFaultsAreTraced(t *testing.T) {
	t.Parallel()
	try := func(target, name, stage string, texts string, faults ...func(string, ir.Stmt) error) {
		t.Run(target+"/"+name, func(t *testing.T) {
			opts := luxtest.Options(t, target)
			opts.Observe = func(pass string, program ir.Stmt) error {
				for _, fault := range faults {
					_ = fault(pass, program) // none fails
				}
				return nil
			}
			expect(t, chain(opts), stage, strings.FieldsFunc(texts, func(r rune) bool { return r == '|' })...)
		})
	}
	try(luxtest.CPU, "none", "", "")
	try(luxtest.CPU, "first", "scaled", "out has a wrong result|scaled(21, 0) is 1011, and should be 1001", plant(10, inScaled))
	try(luxtest.CPU, "last", "out", "out is the first stage that differs|out(0, 0) is 2017, and should be 2007", plant(10, inOut))
	try(luxtest.CPU, "two", "rows", "rows is the first stage that differs|rows(10, 0) is 1012", plant(10, inRows), plant(10, inOut))
	try(luxtest.CPU, "after a harmless one", "columns", "columns(0, 0) is 1013", plant(1e-4, inRows), plant(10, inColumns))
	try(luxtest.CPU, "infinite", "columns", "columns(0, 0) is +Inf, and should be 1003", plant(math.Inf(1), inColumns))
	for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
		try(target, "fused", "rows", "only in one pipeline with those up to columns|columns(9, 0) is", plant(10, inRows, inColumns))
	}
}

func TestANaNIsFollowedToItsSource(t *testing.T) {
	in := lux.NewInput[float32]("in", 2)
	edge := lux.RepeatEdge(in)
	unread := lux.Define("unread", lux.Vars{x, y}, lux.Sqrt(edge.At(x, y).SubK(2)))
	guarded := lux.Define("guarded", lux.Vars{x, y}, lux.Select(edge.At(x, y).GeK(2), unread.At(x, y), lux.F(0)))
	root := lux.Define("root", lux.Vars{x, y}, lux.Sqrt(lux.F(20).Sub(edge.At(x, y))))
	out := lux.Define("out", lux.Vars{x, y}, root.At(x.AddK(2), y).Add(guarded.At(x.SubK(19), y))).SizedLike(in)
	src := ramp()
	p := Pipeline{
		Program: lux.Program{Outputs: []lux.Output{out}}, Options: luxtest.Options(t, luxtest.CPU),
		Inputs: map[lux.Untyped]*buffer.Untyped{in.Untyped(): src.Untyped()}, Tolerance: bench.Tolerance{Max: 1e-3},
	}
	expect(t, p, "root", "out(19, 0) is NaN", "root(21, 0) first gives it")
	if err := src.FillFunc(func(at []int) float32 { return map[[2]int]float32{{7, 3}: float32(math.NaN())}[[2]int(at)] }); err != nil {
		t.Fatal(err)
	}
	expect(t, p, "in", "out(5, 3) is NaN", "in(7, 3) is NaN")
}
