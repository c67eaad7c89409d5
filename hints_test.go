package lux_test

import (
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

func TestIfEvaluatesOneSide(t *testing.T) {
	v := line.At(x)
	chain := v
	for range 60 {
		chain = lux.If(chain.AndK(1).EqK(0), chain.DivK(2), chain.MulK(3).AddK(1))
	}
	out := lux.Define("out", lux.Vars{x}, lux.If(v.GtK(9), lux.Require(v.GtK(9), chain, "too small"), v))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expect(t, realize(t, opts, out, blank[int32](300), line.Bind(noisy(blank[int32](300)))), func(at ...int) int32 {
			v := noise(at...)
			for i := 0; i < 60 && noise(at...) > 9; i++ {
				v = []int32{v / 2, 3*v + 1}[v&1]
			}
			return v
		})
	})
}

func TestLikelyConditionsLeaveTheInterior(t *testing.T) {
	out := lux.Define("out", lux.Vars{x}, lux.Select(lux.Likely(x.GeK(5)), line.At(x), lux.I(-77)))
	s := schedule.New()
	s.Func(out).Vectorize(x, 4)
	opts, passes := traced(luxtest.Options(t, luxtest.CPU), s)
	expect(t, realize(t, opts, out, blank[int32](64), line.Bind(noisy(blank[int32](64)))), func(at ...int) int32 {
		return map[bool]int32{true: noise(at...), false: -77}[at[0] >= 5]
	})
	stores := ir.All[*ir.Store](ir.All[*ir.Launch](passes[lux.LastPass])[0].Kernel.Body)
	if !slices.ContainsFunc(stores, func(s *ir.Store) bool { return s.Value.Op == ir.OpLoad }) {
		t.Errorf("no loop merely copies:\n%s", ir.Print(passes[lux.LastPass]))
	}
}

func TestAPromiseBoundsACoordinate(t *testing.T) {
	table := lux.NewInput[int32]("table", 1)
	out := lux.Define("out", lux.Vars{x}, table.At(lux.UnsafePromiseClamped(line.At(x), lux.I(0), table.Extent(0).SubK(1))))
	src := noisy(blank[int32](50))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		expect(t, realize(t, opts, out, blank[int32](50), line.Bind(src), table.Bind(noisy(blank[int32](256)))), func(at ...int) int32 { return noise(int(noise(at...))) })
	})
	err := compile(t, evaluator, out).Run(t.Context(), line.Bind(src), table.Bind(blank[int32](9)), out.Into(blank[int32](50)))
	expectError(t, err, "table is accessed at", "outside its inferred region 0…8")
}

func TestAnUndefinedFuncHasOnlyItsUpdates(t *testing.T) {
	r := lux.Range("r", lux.I(0), line.Extent(0))
	out := lux.Undefined[int32]("out", lux.Vars{x})
	lux.Update("reverse", lux.Over{r}, out.Cell(line.Extent(0).SubK(1).Sub(r)).Set(line.At(r)))
	each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		opts, passes := traced(opts, nil)
		expect(t, realize(t, opts, out, blank[int32](20), line.Bind(noisy(blank[int32](20)))), func(at ...int) int32 { return noise(19 - at[0]) })
		if kernels := len(ir.All[*ir.Launch](passes["kernels"])); kernels > 1 {
			t.Errorf("there are %d kernels, want only the update's", kernels)
		}
	})
}
