package fuzz_test

// These are shrunk cases that the short set of seeds does not draw.

import (
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/fuzz"
	"github.com/lux/lux/schedule"
)

var x, y, outer, inner = lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("outer"), lux.NewVar("inner")

// compare runs out, which is called so, at one size, on an input called "in" that is no larger than it must be.
func compare(t *testing.T, target string, s *schedule.Schedule, out lux.Output, extents ...int) {
	t.Helper()
	shapes := map[string]fuzz.Shape{"out": {Extents: extents}, "in": {Fit: true}}
	if err := fuzz.Compare(fuzz.Setup{Target: target, Runs: []fuzz.Run{{Shapes: shapes, Seed: 715}}}, s, out); err != nil {
		t.Fatal(err)
	}
}

func TestLanesPastAWorkgroupUseUpNoLoopTrips(t *testing.T) {
	in := lux.NewInput[int64]("in", 2)
	f := lux.Define("f", lux.Vars{x, y}, lux.Cast[int32](lux.Cast[float32](in.At(x, y))))
	i, j := lux.Range("i", lux.I(0), lux.I(4)), lux.Range("j", lux.I(-1), lux.I(4))
	least := lux.Minimum(lux.Cast[int8](f.At(x, lux.I(0).Add(j))), i, j)
	reduction, _ := lux.Reduction(least)
	out := lux.Define("out", lux.Vars{x, y}, least)
	s := schedule.New()
	s.Func(out).Vectorize(x, 16).GPUTile(x, y, outer, inner, 2, 1)
	s.Func(reduction).Vectorize(x, 3).ComputeAt(out, outer)
	compare(t, "vulkan", s, out, 17, 1)
}

func TestATileReadsNoMoreThanTheWhole(t *testing.T) {
	for _, index := range []lux.Expr[int32]{y.ModK(5), lux.I(1).Shl(lux.ClampK(y, 0, 3))} {
		in := lux.NewInput[lux.BFloat16]("in", 2)
		f := lux.Define("f", lux.Vars{x, y}, lux.Cast[bool](in.At(lux.I(0), y)))
		out := lux.Define("out", lux.Vars{x, y}, lux.K[uint8](0))
		r := lux.Range("r", lux.I(-1), lux.I(10))
		u := lux.Update("u", lux.Over{r}, out.Cell(r, y).Set(lux.Cast[uint8](f.At(lux.I(0), index))))
		s := schedule.New()
		s.Update(u).Vectorize(y, 8).GPUSplit(y, outer, 8)
		s.Func(f).ComputeAt(u, r)
		compare(t, "cpu", s, out, 1, 1)
	}
}

func TestOneInvocationStoresAnAverageWithAConstant(t *testing.T) {
	in := lux.NewInput[int32]("in", 1)
	v, wide := lux.Cast[uint8](in.At(x)), lux.Cast[uint16](in.At(x))
	for _, out := range []lux.Output{
		lux.Define("out", lux.Vars{x}, lux.Average(v, lux.K[uint8](0))),
		lux.Define("out", lux.Vars{x}, lux.HalvingAdd(v, lux.K[uint8](1))),
		lux.Define("out", lux.Vars{x}, lux.Average(wide, lux.K[uint16](0))),
		lux.Define("out", lux.Vars{x}, lux.Average(v, lux.Cast[uint8](in.At(x.AddK(1))))),
	} {
		s := schedule.New()
		s.Func(out).GPUSingleThread()
		compare(t, "vulkan", s, out, 1)
	}
}

func TestAPrefetchOutlivesTheSumThatLuxMovesOutOfItsLoop(t *testing.T) {
	in := lux.NewInput[int32]("in", 2)
	r := lux.Range("r", lux.I(0), lux.I(10000))
	out := lux.Define("out", lux.Vars{x}, lux.Maximum(in.At(x, r), r))
	s := schedule.New()
	s.Func(out).Prefetch(in, x, 1)
	compare(t, "vulkan", s, out, 2)
}

func TestASpareLaneFindsNoValuePastItsType(t *testing.T) {
	in := lux.NewInput[uint16]("in", 2)
	staged := lux.Define("staged", lux.Vars{x, y}, in.At(x, y))
	v := staged.At(x, y)
	for _, value := range []lux.Expr[int32]{lux.Cast[int32](lux.Cast[float32](v)), lux.I(1 << 20).Div(lux.Cast[int32](v).AddK(1))} {
		out, s := lux.Define("out", lux.Vars{x, y}, value), schedule.New()
		s.Func(out).Vectorize(x, 8).GPUTile(x, y, outer, inner, 1, 8)
		s.Func(staged).ComputeAt(out, x)
		compare(t, "interpreter", s, out, 9, 8)
	}
}

// lookUp indexes a table by an input of type A, cast to B.
func lookUp[A, B lux.Integer](t *testing.T) {
	in := lux.NewInput[A]("in", 2)
	table := lux.Define("table", lux.Vars{x}, x.MulK(3))
	out := lux.Define("out", lux.Vars{x, y}, table.At(lux.Cast[int32](lux.Cast[B](in.At(x, y)))))
	for _, target := range []string{"cpu", "minimum"} {
		s := schedule.New()
		s.Func(table).ComputeRoot()
		s.Func(out).Vectorize(x, 8).GPUTile(x, y, outer, inner, 8, 1)
		compare(t, target, s, out, 64, 1)
	}
}

func TestAGatherKeepsACastThatChangesTheSign(t *testing.T) {
	lookUp[uint8, int8](t)
	lookUp[int8, uint8](t)
	lookUp[int8, uint16](t)
	lookUp[uint16, int16](t)
	lookUp[int16, uint16](t)
}

func TestALoadWaitsForAMaskedScatter(t *testing.T) {
	one, out, r := lux.Define("one", lux.Vars{x}, lux.I(1)), lux.Define("out", lux.Vars{x}, lux.I(0)), lux.Range("r", lux.I(0), lux.I(17))
	s, last := schedule.New(), lux.Update("last", lux.Over{r}, out.Cell(x).Set(one.At(lux.I(0))))
	s.Func(one).Split(x, x, inner, 2).Tail(x, schedule.Predicate).Vectorize(x, 3).ComputeAt(last, r).StoreIn(schedule.Heap)
	compare(t, "cpu", s, out, 1)
}

func TestAMaskedStoreOfOneNarrowLaneLeavesItsNeighbours(t *testing.T) {
	wide := lux.Define("wide", lux.Vars{x}, lux.NewInput[int32]("in", 1).At(x))
	out, s := lux.Define("out", lux.Vars{x}, lux.Cast[uint8](wide.At(x))), schedule.New()
	// The even points come first, so that a stray write from an odd one stays.
	s.Func(out).Split(x, x, inner, 1).Tail(x, schedule.Predicate).Vectorize(inner, 4).Unroll(inner, 3).Split(x, outer, x, 2).Reorder(outer, x)
	s.Func(wide).ComputeRoot()
	compare(t, "cpu", s, out, 24)
}
