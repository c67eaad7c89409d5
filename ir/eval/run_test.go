package eval_test

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/lux/lux"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/eval"
)

var x = lux.NewVar("x")

// run computes out from 0 to size-1. Every other region is 0…last, right or not.
func run(t *testing.T, out lux.Output, size, last int, clamped bool) ([]int32, error) {
	t.Helper()
	f := out.IRStage().Writes[0].Func
	g, err := ir.NewGraph(f)
	if err != nil {
		t.Fatal(err)
	}
	g = bounds.Normalize(g)
	regions := eval.Regions{Funcs: map[*ir.Func]ir.Box{}, Stages: map[*ir.Stage]ir.Box{}, FromFloats: func(*ir.Expr) bool { return clamped }}
	for _, u := range g.Units {
		box := ir.Box{{Min: ir.Coord(0), Max: ir.Coord(last)}}
		if g.Unit(f) == u {
			box[0].Max = ir.Coord(size - 1)
		}
		for _, s := range u.Stages {
			regions.Funcs[s.Writes[0].Func], regions.Stages[s] = box, box[:len(s.Vars)]
		}
	}
	values := make([]int32, size)
	return values, eval.Run(g, regions, eval.NewEnv(), map[*ir.Func]eval.Array{
		f: {Type: ir.Int32, Dims: []eval.Dim{{Extent: size, Stride: 1}}, Data: unsafe.Pointer(&values[0])},
	}, eval.Host{})
}

func counting(name string) *lux.Func[int32] { return lux.Define(name, lux.Vars{x}, x.AddK(1)) }

func TestUpdatesRunInOrder(t *testing.T) {
	r, q := lux.Range("r", lux.I(1), lux.I(3)), lux.Range("q", lux.I(0), lux.I(2))
	for name, c := range map[string]struct {
		update func(f *lux.Func[int32])
		want   []int32
	}{
		"forwards": {func(f *lux.Func[int32]) {
			lux.Update("u", lux.Over{r}, f.Cell(r).Add(f.At(r.SubK(1))))
		}, []int32{1, 3, 6, 10}},
		"reversed": {func(f *lux.Func[int32]) {
			lux.Update("u", lux.Over{r.Reversed()}, f.Cell(r).Add(f.At(r.SubK(1))))
		}, []int32{1, 3, 5, 7}},
		"the first range is innermost": {func(f *lux.Func[int32]) {
			lux.Update("u", lux.Over{r, q}, f.Cell(lux.I(0)).Set(f.At(lux.I(0)).MulK(10).Add(r, q.MulK(3))))
		}, []int32{1123456, 2, 3, 4}},
		"where": {func(f *lux.Func[int32]) {
			lux.Update("u", lux.Over{r}, f.Cell(r).Set(lux.I(0))).Where(r.NeK(2))
		}, []int32{1, 0, 3, 0}},
		"an empty range": {func(f *lux.Func[int32]) {
			lux.Update("u", lux.Over{lux.Range("none", lux.I(0), lux.I(0))}, f.Cell(x).Set(lux.I(0)))
		}, []int32{1, 2, 3, 4}},
		"reads precede writes": {func(f *lux.Func[int32]) {
			g := lux.Define("g", lux.Vars{x}, x.Neg())
			lux.Update("swap", lux.Over{r}, g.Cell(r).Set(f.At(r)), f.Cell(r).Set(g.At(r)))
		}, []int32{1, -1, -2, -3}},
	} {
		f := counting("f")
		c.update(f)
		if got, err := run(t, f, 4, 3, false); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
}

func TestLongRowsAreComplete(t *testing.T) {
	got, err := run(t, counting("f"), 1001, 0, false)
	if err != nil {
		t.Fatal(err)
	}
	for i, v := range got {
		if int(v) != i+1 {
			t.Fatalf("f(%d) is %d", i, v)
		}
	}
}

func TestAnAccessOutsideItsRegionTraps(t *testing.T) {
	written, r := counting("f"), lux.Range("r", lux.I(0), lux.I(5))
	lux.Update("u", lux.Over{r}, written.Cell(r).Set(lux.I(0)))
	for want, out := range map[string]lux.Output{
		"out: f is accessed at 4 in dimension 0, outside its inferred region 0…3":  lux.Define("out", lux.Vars{x}, counting("f").At(x.AddK(1))),
		"out: f is accessed at -1 in dimension 0, outside its inferred region 0…3": lux.Define("out", lux.Vars{x}, counting("f").At(x.SubK(1))),
		"u: f is accessed at 4 in dimension 0, outside its inferred region 0…3":    written,
	} {
		if _, err := run(t, out, 4, 3, false); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnIndexFromFloatsIsClamped(t *testing.T) {
	out := lux.Define("out", lux.Vars{x}, counting("f").At(lux.Cast[int32](lux.Cast[float32](x).MulK(2).SubK(2))))
	if got, err := run(t, out, 4, 2, true); err != nil || !slices.Equal(got, []int32{1, 1, 3, 3}) {
		t.Errorf("got %v, %v", got, err)
	}
}
