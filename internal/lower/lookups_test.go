package lower_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// everyLevel lists the sets of instructions that this processor has.
func everyLevel() (targets []string) {
	for _, level := range hostcodegen.Levels(runtime.GOARCH) {
		if _, err := hostcodegen.OpenLevel(level); err == nil {
			targets = append(targets, luxtest.CPU+":"+level)
		}
	}
	return targets
}

func vectorized(out lux.Output, lanes int) *schedule.Schedule {
	s := schedule.New()
	s.Func(out).Vectorize(x, lanes)
	return s
}

func withPermutes(cfg *lower.Config) { cfg.Host = schedule.Machine{VectorBytes: 64, PermuteBytes: 1} }

func checkLookups[T lux.Number](t *testing.T, entries, lanes int) {
	t.Helper()
	in, values := lux.NewInput[T]("in", 2), make([]T, entries)
	for i := range values {
		values[i] = T(i * 7 % 127 * (1 + i%3*257))
	}
	key := lux.Cast[int32](in.At(x, y)).MulK(17).Add(x).ModK(int32(entries))
	edge, shrunk := lux.RepeatEdge(in), x.MulK(10).DivK(7).SubK(9)
	for name, value := range map[string]lux.Expr[T]{
		"a table":  lux.NewTable("table", values...).At(key),
		"a resize": edge.At(shrunk, y).Sub(edge.At(lux.I(50).Sub(shrunk), y)),
	} {
		out := lux.Define("out", xy, value)
		s := vectorized(out, lanes)
		program := lowered(t, out, s, nil, "mask", withPermutes)
		if count(kernel(program, 0).Body, ir.OpLookup) == 0 {
			t.Errorf("%s of %T is not looked up:\n%s", name, values, ir.Print(program))
		}
		agrees(t, out, s, everyLevel()...)
	}
}

func TestGathersFromNearbyAreLookups(t *testing.T) {
	checkLookups[uint8](t, 256, 32)
	checkLookups[int16](t, 150, 24)
	checkLookups[float32](t, 27, 32)
	checkLookups[uint8](t, 1000, 64)  // whose indices are wider than its entries
	checkLookups[float32](t, 250, 64) // a byte at a time
	checkLookups[uint16](t, 256, 64)
}

func TestALevelThatEachPixelChoosesIsLookedUp(t *testing.T) {
	in, k := lux.NewInput[uint8]("in", 2), lux.NewVar("k")
	levels := lux.Define("levels", lux.Vars{k, x, y}, lux.Cast[float32](x.MulK(7).Add(y, k.Mul(k))))
	level := lux.Cast[int32](in.At(x, y)).ModK(6)
	out := lux.Define("out", xy, levels.At(level, x.DivK(2), y).Sub(levels.At(level.AddK(1), x.DivK(2).AddK(1), y)))
	s := vectorized(out, 16)
	s.Func(levels).ComputeRoot()
	if program := lowered(t, out, s, nil, "mask", withPermutes); count(kernel(program, 1).Body, ir.OpLookup) == 0 {
		t.Errorf("nothing is looked up:\n%s", ir.Print(program))
	}
	agrees(t, out, s, everyLevel()...)
}

func checkPacks[T lux.Integer](t *testing.T, lanes int) {
	t.Helper()
	inf := float32(math.Inf(1))
	edges := lux.NewTable("edges", float32(math.NaN()), inf, -inf, 3e9, -3e9, -0.5, 0.5, 1.5, 2.5, -1.5, 127.5, 254.5, 255.5, -128.6, 32767.5, 65535.4, 70000)
	v := edges.At(lux.Cast[int32](lux.NewInput[uint8]("in", 2).At(x, y)).Add(x).ModK(17))
	// The last two are no saturation: one sends NaN to the top, and the other wraps.
	out := lux.Define("out", xy, lux.Mux(y.ModK(4),
		lux.Cast[T](lux.Round(v)), lux.Cast[T](v), lux.Cast[T](lux.Min(v, lux.F(255))), lux.Cast[T](lux.Cast[int32](v))))
	agrees(t, out, vectorized(out, lanes), everyLevel()...)
}

func TestFloatsAreRoundedAndSaturatedAtEveryLevel(t *testing.T) {
	checkPacks[uint8](t, 40)
	checkPacks[int8](t, 4)
	checkPacks[uint16](t, 32)
	checkPacks[int16](t, 12)
}

func inputLoads(program ir.Stmt) (loads []*ir.Expr) {
	for _, launch := range ir.All[*ir.Launch](program) {
		loads = append(loads, loadsOf(launch.Kernel.Body, "in")...)
	}
	return loads
}

func TestLoadsUnderALetAreDense(t *testing.T) {
	in, r := lux.NewInput[uint8]("in", 2), lux.Range("r", lux.I(0), lux.I(100))
	sum, most := lux.Define("sum", xy, lux.K[uint8](0)), lux.Define("most", xy, lux.K[uint8](0))
	v := in.At(x.MulK(3), r)
	both := lux.Update("both", lux.Over{r}, sum.Cell(x, y).Add(v), most.Cell(x, y).Set(lux.Max(most.At(x, y), v)))
	out, s := lux.Define("out", xy, sum.At(x, y).Xor(most.At(x, y))), schedule.New()
	s.Func(sum).ComputeRoot()
	s.Update(both).Vectorize(x, 16)
	loads := inputLoads(lowered(t, out, s, nil, "mask"))
	if len(loads) == 0 || slices.ContainsFunc(loads, func(e *ir.Expr) bool { return !e.Args[0].IsDense() }) {
		t.Errorf("the loads are %v", loads)
	}
}

func TestAWarpOfALargePicturePrefetches(t *testing.T) {
	for rank, want := range map[int]bool{2: false, 3: true} { // 2 MiB and 6
		in, vars := lux.NewInput[float32]("in", rank), lux.Vars{x, y}
		at := func(dx int32) lux.Expr[float32] {
			coords := []lux.Value[int32]{lux.ClampK(x, 0, 1000).AddK(dx), lux.ClampK(y.Add(lux.Cast[int32](lux.Cast[float32](x).MulK(0.3))), 0, 511)}
			if rank == 3 {
				coords = []lux.Value[int32]{lux.ClampK(x, 0, 1000), coords[1], lux.I(dx)}
			}
			return in.At(coords...)
		}
		out := lux.Define("out", vars, at(0).Add(at(1)))
		loads := inputLoads(lowered(t, out, vectorized(out, 8), nil, lower.LastPass))
		if got := slices.ContainsFunc(loads, func(e *ir.Expr) bool { return e.Bits == 2*3*1024 }); got != want {
			t.Errorf("with %d dimensions, prefetching two rows ahead is %v", rank, got)
		}
	}
}
