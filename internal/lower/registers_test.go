package lower_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
)

// agrees checks that out, which reads one image of small whole numbers, is exactly what the
// evaluator makes it. The first size is compiled for, and the second runs on open code.
func agrees(t *testing.T, out lux.Output, s *schedule.Schedule, targets ...string) {
	t.Helper()
	program := lux.Program{Outputs: []lux.Output{out}}
	results := func(t *testing.T, opts lux.Options) (all []float64) {
		p := luxtest.Compile(t, program, opts)
		in, rng := p.Inputs()[0], rand.New(rand.NewPCG(1, 2))
		for _, size := range [][]int{{64, 32}, {45, 19}, {203, 5}} {
			src, dst := buffer.Must(buffer.NewUntyped(in.Type, buffer.Options{}, size...)), buffer.Must(buffer.NewUntyped(p.Outputs()[0].Type, buffer.Options{}, size...))
			luxtest.Fill(t, src, func() uint64 { return ir.Int(in.Type, rng.Int64N(16)).Bits })
			if err := p.Run(t.Context(), in.Bind(src), p.Outputs()[0].Bind(dst)); err != nil {
				t.Fatal(err)
			}
			all = append(all, luxtest.Floats(t, dst)...)
		}
		return all
	}
	want := results(t, lux.Options{Target: luxtest.Eval})
	luxtest.Each(t, targets, func(t *testing.T, opts lux.Options) {
		if opts.Schedule = s; !slices.Equal(results(t, opts), want) {
			t.Error("the result is not the evaluator's")
		}
	})
}

func loadsOf(s ir.Stmt, name string) []*ir.Expr {
	return slices.DeleteFunc(ir.Find(ir.OpLoad, ir.Exprs(s)...), func(e *ir.Expr) bool { return e.Func.Name != name })
}

func storesTo(s ir.Stmt, name string) []*ir.Store {
	return slices.DeleteFunc(ir.All[*ir.Store](s), func(s *ir.Store) bool { return s.Func.Name != name })
}

// lastLoop is the innermost loop of the last kernel.
func lastLoop(program ir.Stmt) *ir.For {
	launches := ir.All[*ir.Launch](program)
	loops := ir.All[*ir.For](launches[len(launches)-1].Kernel.Body)
	return loops[len(loops)-1]
}

func TestUnrolledReductionsShareOneLoop(t *testing.T) {
	in := lux.NewInput[float32]("in", 2)
	k := lux.Range("k", lux.I(0), lux.I(100))
	edge := lux.RepeatEdge(in)
	out, s := lux.Define("out", xy, lux.Sum(edge.At(k, y).Mul(edge.At(x, k)), k)), schedule.New()
	s.Func(out).Vectorize(x, 4).Unroll(y, 4).GPUTile(x, y, xi, yi, 4, 2)
	body := kernel(lowered(t, out, s, hardware, "vectorize"), 0).Body
	if loops, loads := ir.All[*ir.For](body), loadsOf(body, "in"); len(loops) != 1 || len(loads) != 5 {
		t.Errorf("four rows have %d loops and %d loads, not 1 and 5", len(loops), len(loads))
	}
	agrees(t, out, s, luxtest.Compiled...)
}

func TestTotalsStayInRegisters(t *testing.T) {
	in := lux.NewInput[int16]("in", 2)
	i, j := lux.Range("i", lux.I(0), in.Extent(0).DivK(8)), lux.Range("j", lux.I(0), lux.I(3))
	out, s := lux.Define("out", xy, in.At(x, y)), schedule.New()
	// The order of the steps shows in the result.
	step := lux.Update("step", lux.Over{i, j}, out.Cell(x, y).Set(out.At(x, y).MulK(3).Add(in.At(i, j), in.At(x, y))))
	s.Update(step).Unroll(i, 2).Vectorize(x, 8).Unroll(y, 2).GPUTile(x, y, xi, yi, 4, 2)
	if loop := lastLoop(lowered(t, out, s, hardware, "words")); len(loadsOf(loop, "out"))+len(storesTo(loop, "out")) > 0 {
		t.Errorf("the loop goes through memory:\n%s", ir.Print(loop))
	}
	agrees(t, out, s, luxtest.Compiled...)
}

// rowScan is a recursive filter along the rows, from the right if step is -1.
func rowScan[T lux.Number](step int32) (*lux.Func[T], *lux.Step, lux.RVar) {
	in := lux.NewInput[T]("in", 2)
	r, last := lux.Range("r", lux.I(0), in.Extent(0)), in.Extent(0).SubK(1)
	if step < 0 {
		r = r.Reversed()
	}
	out := lux.Define("out", xy, lux.K[T](1))
	return out, lux.Update("scan", lux.Over{r}, out.Cell(r, y).Set(in.At(r, y).Sub(out.At(lux.Clamp(r.SubK(step), lux.I(0), last), y)))), r
}

func TestScansForwardTheirValuesAndMoveQuads(t *testing.T) {
	for _, step := range []int32{1, -1} {
		out, scan, r := rowScan[float32](step)
		s := schedule.New()
		s.Update(scan).Unroll(r, 4).GPUSplit(y, yi, 8)
		loop := lastLoop(lowered(t, out, s, hardware, "words"))
		if len(loadsOf(loop, "out")) != 0 || len(loadsOf(loop, "in")) != 1 || len(storesTo(loop, "out")) != 1 {
			t.Errorf("four steps are not one load and one store:\n%s", ir.Print(loop))
		}
		agrees(t, out, s, luxtest.Compiled...)
	}
}

func TestAScanInPlaceReadsEachCellBeforeItChanges(t *testing.T) {
	in := lux.NewInput[int32]("in", 2)
	r := lux.Range("r", lux.I(2), in.Extent(0).SubK(2))
	out, s := lux.Define("out", xy, in.At(x, y)), schedule.New()
	scan := lux.Update("scan", lux.Over{r}, out.Cell(r, y).Set(out.At(r.SubK(1), y).MulK(3).Add(out.At(r, y), out.At(r.SubK(2), y))))
	s.Update(scan).Unroll(r, 4).Vectorize(y, 4).GPUSplit(y, yi, 2)
	agrees(t, out, s, luxtest.Compiled...)
}

func checkTransposes[T lux.Number](t *testing.T, lanes, width int) {
	t.Run(fmt.Sprint(buffer.TypeOf[T](), lanes, width), func(t *testing.T) {
		out, scan, r := rowScan[T](1)
		s := schedule.New()
		s.Update(scan).Unroll(r, width).Vectorize(y, lanes)
		loop := lastLoop(lowered(t, out, s, nil, "interleave"))
		for _, load := range loadsOf(loop, "in") {
			if !load.Args[0].IsDense() {
				t.Errorf("%v is loaded a lane at a time", load)
			}
		}
		for _, store := range storesTo(loop, "out") {
			if !store.Index.IsDense() {
				t.Errorf("%v is stored a lane at a time", store.Index)
			}
		}
		agrees(t, out, s, luxtest.CPU)
	})
}

func TestColumnsAreTransposedByShuffles(t *testing.T) {
	checkTransposes[float32](t, 8, 4)
	checkTransposes[float32](t, 4, 2)
	checkTransposes[float64](t, 4, 4)
	checkTransposes[uint16](t, 16, 8)
	checkTransposes[uint8](t, 16, 4)
}

// lookUp reads some neighbouring entries of a table, from a place that floats choose.
func lookUp(stride, entries int32) (*lux.Func[float32], *schedule.Schedule) {
	in := lux.NewInput[float32]("in", 2)
	table := lux.Define("table", lux.Vars{x}, lux.Cast[float32](x.Mul(x)))
	first, sum := lux.ClampK(lux.Cast[int32](lux.ClampK(in.At(x, y), 1, 12).MulK(1.5)), 0, 20).MulK(stride), lux.F(0)
	for i := range entries {
		sum = sum.MulK(3).Add(table.At(first.AddK(i)))
	}
	out, s := lux.Define("out", xy, sum), schedule.New()
	s.Func(table).GPUSplit(x, xi, 8)
	s.Func(out).Vectorize(x, 4).GPUTile(x, y, xi, yi, 4, 2)
	return out, s
}

func TestNeighbouringEntriesAreGatheredTogether(t *testing.T) {
	texels := new(*software)
	texels.MaxTexelBuffers, texels.PrefersTexels = 4, true
	for _, c := range []struct {
		stride, entries int32
		// The loads for each lane.
		host, device int
	}{{1, 4, 1, 2}, {2, 2, 1, 1}, {1, 6, 2, 3}} {
		out, s := lookUp(c.stride, c.entries)
		for device, want := range map[*plan.Capabilities]int{nil: c.host, texels: c.device} {
			launches := ir.All[*ir.Launch](lowered(t, out, s, device, "atomics"))
			if loads := loadsOf(launches[len(launches)-1].Kernel.Body, "table"); len(loads) != 4*want {
				t.Errorf("%+v: four lanes have %d loads, not %d", c, len(loads), 4*want)
			}
		}
		agrees(t, out, s, luxtest.CPU, luxtest.Vulkan)
	}
}

func TestFusedLoopsLoadWholeVectors(t *testing.T) {
	in := lux.NewInput[uint16]("in", 3)
	out, s := lux.Define("out", lux.Vars{x, y, c}, in.At(x, y, c).AddK(1)), schedule.New()
	s.Func(out).Reorder(c, x, y).Fuse(c, x, x).Vectorize(x, 16).Parallel(y)
	loop := lastLoop(lowered(t, out, s, nil, "vectorize"))
	if !loadsOf(loop, "in")[0].Args[0].IsDense() || !storesTo(loop, "out")[0].Index.IsDense() {
		t.Errorf("interleaved pixels are not dense:\n%s", ir.Print(loop))
	}
}

func TestSeveralTotalsWithSumsOfTheirOwnStayInRegisters(t *testing.T) {
	in := lux.NewInput[int32]("in", 2)
	edge, c := lux.RepeatEdge(in), lux.NewVar("c")
	i, j := lux.Range("i", lux.I(0), in.Extent(0).DivK(8)), lux.Range("j", lux.I(0), lux.NewParam[int32]("taps", 3).Within(0, 9))
	total, weight := lux.Define("total", lux.Vars{x, y, c}, lux.I(1)), lux.Sum(edge.At(x.Add(j), y.Add(i)), j)
	first, second := total.At(x, y, lux.I(0)), total.At(x, y, lux.I(1))
	step := lux.Update("step", lux.Over{i}, total.Cell(x, y, lux.I(0)).Set(second.Add(weight)), total.Cell(x, y, lux.I(1)).Set(first.MulK(3).Sub(second)))
	out, s := lux.Define("out", xy, first.Xor(second)), schedule.New()
	s.Update(step).Vectorize(x, 4).GPUTile(x, y, xi, yi, 4, 2)
	for _, loop := range ir.All[*ir.For](kernel(lowered(t, out, s, hardware, "carry"), 1).Body) {
		if loop.Ordered && len(loadsOf(loop, "total"))+len(storesTo(loop, "total")) > 0 {
			t.Errorf("the loop %s goes to memory for the totals", loop.Var.Name)
		}
	}
	agrees(t, out, s, luxtest.Compiled...)
}

func TestAShiftedTailDoesNotKeepClampsInALongLoop(t *testing.T) {
	in := lux.NewInput[float32]("in", 2)
	j := lux.Range("j", lux.I(0), lux.NewParam[int32]("taps", 3).Within(0, 9))
	sums := lux.Define("sums", xy, lux.Sum(lux.RepeatEdge(in).At(x, y.Add(j)), j))
	out, s := lux.Define("out", xy, sums.At(x.SubK(1), y).Add(sums.At(x.AddK(2), y))), schedule.New()
	s.Func(sums).Vectorize(x, 8)
	if !slices.ContainsFunc(loadsOf(kernel(lowered(t, out, s, nil, "vectorize"), 0).Body, "in"), func(e *ir.Expr) bool { return e.Args[0].IsDense() }) {
		t.Error("every vector is gathered")
	}
	agrees(t, out, s, luxtest.CPU)
}

func TestEachTapOfAWindowAtNaNIsClamped(t *testing.T) {
	in, i := lux.NewInput[int32]("in", 2), lux.Range("i", lux.I(0), lux.I(4))
	start := lux.Cast[int32](lux.Sin(lux.Sqrt(lux.Cast[float32](x).SubK(3))).MulK(4).AddK(20))
	agrees(t, lux.Define("out", xy, lux.Sum(in.At(start.Add(i), y), i)), nil, luxtest.CPU)
}

// Each of these takes one load for each element. A real GPU gains nothing from the quads around an
// unaligned word, and no device from the two words around an element that has no neighbour.
func TestUnalignedElementsTakeNoSpareLoads(t *testing.T) {
	hardware := new(vk.AMD.Capabilities())
	loads := func(out lux.Output, s *schedule.Schedule, of string) []*ir.Expr {
		launches := ir.All[*ir.Launch](lowered(t, out, s, hardware, "atomics"))
		return loadsOf(launches[len(launches)-1].Kernel.Body, of)
	}
	out, s := lookUp(1, 6)
	if n := len(loads(out, s, "table")); n != 4*6 {
		t.Errorf("four lanes have %d loads for 6 entries each", n)
	}
	stored := lux.Define("stored", xy, lux.Cast[uint16](x.Add(y)))
	column := lux.Define("out", xy, stored.At(x.AndK(63), y).Add(stored.At(x.AndK(63), y.AddK(1)), stored.At(x.AndK(63), y.AddK(2))))
	s = schedule.New()
	s.Func(stored).GPUTile(x, y, xi, yi, 8, 2)
	s.Func(column).GPUTile(x, y, xi, yi, 8, 2)
	if n := len(loads(column, s, "stored")); n != 3 {
		t.Errorf("a column of three has %d loads", n)
	}
}
