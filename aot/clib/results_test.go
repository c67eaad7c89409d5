//go:build unix

package clib_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/lux/lux"
	"github.com/lux/lux/aot/clib"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/halide"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/plan/native"
	"github.com/lux/lux/schedule"
)

// quick is the least code that runs here.
var quick = clib.Options{Levels: native.Levels()[:1], Layouts: []plan.Layout{}}

func programOf(outputs ...lux.Output) lux.Program { return lux.Program{Outputs: outputs} }

func newBuffer[T buffer.Element](extents ...int) *buffer.Untyped {
	return buffer.Must(buffer.New[T](extents...)).Untyped()
}

// evaluate gives the bits of a program's one output, which has the shape of like.
func evaluate(t *testing.T, program lux.Program, like *buffer.Untyped, args ...lux.Arg) []uint64 {
	out := buffer.Must(like.Copy())
	p := luxtest.Compile(t, program, lux.Options{Target: luxtest.Eval})
	must(t, p.Run(t.Context(), append(args, p.Outputs()[0].Bind(out))...))
	return luxtest.Bits(t, out)
}

// What depends only on parameters is computed by a script, not by a kernel.
func TestScriptsComputeWhatTheEvaluatorDoes(t *testing.T) {
	x := lux.NewVar("x")
	a, b := lux.NewParam[int32]("a", 0), lux.NewParam[int32]("b", 0)
	f, g := lux.NewParam[float32]("f", 0), lux.NewParam[float32]("g", 0)
	half := lux.Cast[lux.Float16](f)
	float := func(v lux.Value[float32]) lux.Value[int32] {
		return lux.Select(lux.IsNaN(v), lux.I(1), lux.Reinterpret[int32](v))
	}
	values := []lux.Value[int32]{
		a.Div(b), a.Mod(b), a.Shl(b), a.Shr(b), a.Mul(b), lux.Cast[int32](lux.Cast[uint8](a).Div(lux.Cast[uint8](b))),
		lux.Cast[int32](f), lux.Cast[int32](lux.Cast[uint8](g)), lux.Cast[int32](f.Lt(g)), lux.Cast[int32](lux.Cast[uint64](f).ShrK(20)),
		float(f.Mul(g).Add(f)), float(f.Div(g)), float(lux.Ceil(f)), float(lux.Exp(f)), float(lux.Pow(f, g)), float(lux.Sin(f)),
		float(lux.FastLog(f)), float(lux.FastInverse(g)), float(lux.Cast[float32](half.Mul(half))),
	}
	program := programOf(lux.Define("out", lux.Vars{x}, lux.Mux(x, values...)))
	l, out := load(t, program, quick), newBuffer[int32](len(values))
	integers := []int32{0, 1, -1, 7, -33, math.MinInt32, math.MaxInt32}
	floats := []float32{0, 0.3, -2.5, 300.7, 3e19, float32(math.Inf(-1)), float32(math.NaN())}
	for i := range len(integers) * len(integers) {
		m, n := i/len(integers), i%len(integers)
		must(t, l.call(operand{bits: uint64(integers[m])}, operand{bits: uint64(integers[n])},
			operand{bits: uint64(math.Float32bits(floats[m]))}, operand{bits: uint64(math.Float32bits(floats[n]))}, operand{buffer: out}))
		want := evaluate(t, program, out, a.Bind(integers[m]), b.Bind(integers[n]), f.Bind(floats[m]), g.Bind(floats[n]))
		if got := luxtest.Bits(t, out); !slices.Equal(got, want) {
			t.Errorf("with %v, %v, %v and %v:\ngot  %x\nwant %x", integers[m], integers[n], floats[m], floats[n], got, want)
		}
	}
}

// Each row is two launches and an allocation, so the tape must grow, and the arena must not.
func TestLoopsAroundLaunches(t *testing.T) {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint8]("in", 2)
	row := lux.Define("row", lux.Vars{x, y}, lux.RepeatEdge(in).At(x, y.SubK(1)).MulK(3))
	out := lux.Define("out", lux.Vars{x, y}, row.At(x.SubK(1), y).Add(row.At(x.AddK(1), y)))
	program := programOf(out)
	program.CPU = func(schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(row).ComputeAt(out, y).Parallel(x)
		s.Func(out).Parallel(x)
		return s
	}
	l := load(t, program, quick)
	for _, height := range []int{1, 700, 3} {
		src, dst := newBuffer[uint8](9, height), newBuffer[uint8](9, height)
		luxtest.Fill(t, src, rand.New(rand.NewPCG(3, 4)).Uint64)
		must(t, l.call(operand{buffer: src}, operand{buffer: dst}))
		if !slices.Equal(luxtest.Bits(t, dst), evaluate(t, program, dst, in.Bind(buffer.Must(buffer.As[uint8](src))))) {
			t.Errorf("%d rows differ", height)
		}
	}
}

func TestMemoizedResultsFollowTheirKey(t *testing.T) {
	x := lux.NewVar("x")
	in := lux.NewInput[int32]("in", 1)
	slope := lux.NewParam[int32]("slope", 0)
	lift := lux.NewParam[int32]("lift", 0)
	curve := lux.Define("curve", lux.Vars{x}, x.Mul(slope))
	program := programOf(lux.Define("out", lux.Vars{x}, curve.At(x).Add(lift, in.At(x))))
	program.CPU = func(schedule.Machine) *schedule.Schedule {
		s := schedule.New()
		s.Func(curve).ComputeRoot().Memoize()
		return s
	}
	l := load(t, program, quick)
	for _, c := range []struct{ slope, lift, n, inPlace int }{{2, 0, 9, 0}, {2, 1, 9, 0}, {3, 1, 9, 0}, {3, 2, 999, 0}, {3, 3, 9, 0}, {3, 4, 9, 1}, {3, 5, 9, 0}} {
		values := make([]int32, 2*c.n)
		dim := &halide.Dimension{Extent: int32(c.n), Stride: 1}
		at := func(i int) operand {
			return operand{raw: &halide.Buffer{Host: unsafe.Pointer(&values[i]), Type: halide.TypeOf(ir.Int32), Dimensions: 1, Dim: dim}}
		}
		must(t, l.call(at((1-c.inPlace)*c.n), operand{bits: uint64(c.slope)}, operand{bits: uint64(c.lift)}, at(0)))
		for i, v := range values[:c.n] {
			if int(v) != i*c.slope+c.lift {
				t.Fatalf("%+v: got %d at %d", c, v, i)
			}
		}
	}
}

func TestBoundsQueriesMeetRequirements(t *testing.T) {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	in := lux.NewInput[float32]("in", 3)
	shift := lux.NewParam[int32]("shift", 0)
	out := lux.Define("out", lux.Vars{x, y, c}, in.At(x.MulK(2), y.Add(shift), c))
	in.Buffer().RequireMin(1, lux.I(0)).RequireExtent(2, lux.I(4)).RequireStride(2, lux.I(1))
	out.Buffer().RequireExtent(2, lux.I(3))
	l := load(t, programOf(out), quick)
	query := func(shift int32) (string, error) {
		dims := [2][3]halide.Dimension{1: {{Min: 5, Extent: 10}, {Extent: 7}}}
		err := l.call(operand{raw: &halide.Buffer{Dimensions: 3, Dim: &dims[0][0]}}, operand{bits: uint64(shift)}, operand{raw: &halide.Buffer{Dimensions: 3, Dim: &dims[1][0]}})
		return fmt.Sprint(dims), err
	}
	const want = "[[{10 19 4 0} {0 9 76 0} {0 4 1 0}] [{5 10 1 0} {0 7 10 0} {0 3 70 0}]]"
	if got, err := query(2); got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if _, err := query(-2); err == nil || !strings.HasPrefix(err.Error(), "-7: f: in: -2..4 is needed in dimension 1") {
		t.Errorf("got %v", err)
	}
}
