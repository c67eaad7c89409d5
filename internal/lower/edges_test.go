package lower_test

import (
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

func TestATotalOfThreeChannelsIsThreeVectors(t *testing.T) {
	in, r := lux.NewInput[float32]("in", 3), lux.Range("r", lux.I(0), lux.I(100))
	out, s := lux.Define("out", lux.Vars{x, y, c}, lux.Sum(lux.RepeatEdge(in).At(x, y.Add(r), c), r)), schedule.New()
	s.Func(out).Reorder(c, x).Fuse(c, x, x).Vectorize(x, 48)
	loads := ir.Find(ir.OpLoad, ir.Exprs(kernel(lowered(t, out, s, nil, "vectorize"), 0).Body)...)
	if len(loads) == 0 || slices.ContainsFunc(loads, func(e *ir.Expr) bool { return e.Type.Lanes != 16 || !e.Args[0].IsDense() }) {
		t.Errorf("the loads are %v, want dense ones of 16 lanes", loads)
	}
}

// The outputs lie every way on the input: inside it, past one or both of its edges by little or much, and off it.
func TestSweepsCoverEveryPointOfARow(t *testing.T) {
	in := lux.NewInput[uint16]("in", 3)
	edge := lux.Mirror(in)
	value := edge.At(x.SubK(2), y, c).Add(edge.At(x.DivK(2).AddK(1), y, c))
	for range 12 { // so that many points at an edge are better gathered
		value = value.Mul(value.ShrK(3)).Xor(lux.Cast[uint16](c))
	}
	out := lux.Define("out", lux.Vars{x, y, c}, value)
	out.Buffer().RequireExtent(2, lux.I(3))
	src := buffer.Must(buffer.NewInterleaved[uint16](43, 2, 3))
	n := uint64(0)
	luxtest.Fill(t, src.Untyped(), func() uint64 { n += 40503; return n })
	reference := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, luxtest.Options(t, luxtest.Eval))

	for name, direct := range map[string]func(*schedule.Stage){
		"planes":   func(st *schedule.Stage) { st.Vectorize(x, 8).Unroll(y, 2) },
		"pairs":    func(st *schedule.Stage) { st.Unroll(x, 2).Vectorize(x, 8) },
		"channels": func(st *schedule.Stage) { st.Reorder(c, x).Fuse(c, x, x).Vectorize(x, 24) },
		"columns":  func(st *schedule.Stage) { st.Vectorize(x, 8).Split(x, xi, x, 3) },
		"tiles":    func(st *schedule.Stage) { st.Split(x, xi, x, 20).Vectorize(x, 8) },
	} {
		opts := luxtest.Options(t, luxtest.CPU)
		opts.Schedule, opts.Dynamic = schedule.New(), true
		direct(opts.Schedule.Func(out))
		p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts)
		for _, first := range []int{-21, -1, 0, 5, 40, 90} {
			for _, width := range []int{1, 8, 11, 25, 43, 120} {
				var results [2][]uint64
				for i, pipeline := range []*lux.Pipeline{p, reference} {
					dst := buffer.Must(buffer.NewWith[uint16](buffer.Options{Order: []int{2, 0, 1}, Mins: []int{first, 0, 0}}, width, 3, 3))
					if err := pipeline.Run(t.Context(), in.Bind(src), out.Into(dst)); err != nil {
						t.Fatal(err)
					}
					results[i] = luxtest.Bits(t, dst.Untyped())
				}
				if !slices.Equal(results[0], results[1]) {
					t.Fatalf("%s differs from the evaluator for %d points from %d", name, width, first)
				}
			}
		}
	}
}

func TestALoopThatStagesShareIsNoSweep(t *testing.T) {
	edge := lux.RepeatEdge(lux.NewInput[int32]("in", 2))
	a, b := lux.Define("a", xy, edge.At(x.SubK(1), y)), lux.Define("b", xy, edge.At(x.AddK(2), y))
	out, s := lux.Define("out", xy, a.At(x, y).Sub(b.At(x, y))), schedule.New()
	s.Func(a).ComputeRoot().Vectorize(x, 8)
	s.Func(b).ComputeRoot().Vectorize(x, 8).ComputeWith(a, x)
	agrees(t, out, s, luxtest.CPU)
}
