package shaders

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/schedule"
)

// Lavapipe gets these right with or without the care that they need, so only the interpreter can tell.
func TestHazardsThatLavapipeForgives(t *testing.T) {
	const width, height = 21, 11
	x, y, xi, yi := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("xi"), lux.NewVar("yi")
	in := lux.NewInput[int32]("in", 2)
	edge := lux.RepeatEdge(in)
	twice := lux.Define("twice", lux.Vars{x, y}, edge.At(x, y).MulK(2))
	out := lux.Define("out", lux.Vars{x, y}, twice.At(x.AddK(1), y).Add(in.At(x, y)))
	src, want := buffer.Must(buffer.New[int32](width, height)), buffer.Must(buffer.New[int32](width, height))
	value := func(x, y int) int32 { return int32(min(x, width-1) + 100*y) }
	if src.FillFunc(func(at []int) int32 { return value(at[0], at[1]) }) != nil ||
		want.FillFunc(func(at []int) int32 { return 2*value(at[0]+1, at[1]) + value(at[0], at[1]) }) != nil {
		t.Fatal("the buffers cannot be filled")
	}
	for name, arrange := range map[string]func(*schedule.Schedule){
		"threads shifted inwards": func(s *schedule.Schedule) { s.Func(out).GPUTile(x, y, xi, yi, 8, 4).Tail(x, schedule.ShiftInwards) },
		"threads rounded up":      func(s *schedule.Schedule) { s.Func(out).GPUTile(x, y, xi, yi, 8, 4).Tail(y, schedule.RoundUp) },
		"vectors shifted inwards": func(s *schedule.Schedule) {
			s.Func(out).Vectorize(x, 4).Tail(x, schedule.ShiftInwards).GPUTile(x, y, xi, yi, 4, 4)
		},
		"spare lanes": func(s *schedule.Schedule) { s.Func(out).Vectorize(x, 8).Unroll(y, 4).GPUTile(x, y, xi, yi, 2, 2) },
		"shared memory in a loop": func(s *schedule.Schedule) {
			s.Func(out).Tile(x, y, xi, yi, 8, 4).Reorder(xi, yi, x, y).GPUBlocks(y).GPUThreads(xi)
			s.Func(twice).ComputeAt(out, x).GPUThreads(x, y)
		},
	} {
		t.Run(name, func(t *testing.T) {
			opts := luxtest.Options(t, luxtest.Interpreter)
			opts.Schedule = schedule.New()
			arrange(opts.Schedule)
			got := buffer.Must(buffer.New[int32](width, height))
			if err := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts).Run(t.Context(), in.Bind(src), out.Into(got)); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(buffer.Must(want.Values()), buffer.Must(got.Values())); diff != "" {
				t.Error(diff)
			}
		})
	}
}
