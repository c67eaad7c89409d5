package lower_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

func checkTaps[T lux.Number](t *testing.T, lanes, loads int, offsets ...int32) {
	t.Helper()
	edge, sum := lux.RepeatEdge(lux.NewInput[T]("in", 2)), lux.K[T](0)
	for i, dx := range offsets {
		sum = sum.Add(edge.At(x.AddK(dx), y).MulK(T(2*i + 3)))
	}
	out := lux.Define("out", xy, sum)
	s := vectorized(out, lanes)
	all := inputLoads(lowered(t, out, s, nil, "taps", withPermutes))
	if vectors := slices.DeleteFunc(all, func(e *ir.Expr) bool { return !e.Type.IsVector() }); len(vectors) > 2*loads {
		t.Errorf("the taps %v take the loads %v, want %d in each of at most two loops", offsets, vectors, loads)
	}
	agrees(t, out, s, everyLevel()...)
}

func TestMiddleTapsArePickedFromTheOuterOnes(t *testing.T) {
	checkTaps[uint16](t, 32, 2, -2, -1, 0, 1, 2)
	checkTaps[uint8](t, 64, 2, -3, -2, 0, 1, 3)
	checkTaps[int32](t, 16, 3, -9, -8, -1, 0, 7, 8, 9)
}

func TestFusedStagesAskForTheNextRowOfALargeInput(t *testing.T) {
	wide, narrow := lux.NewInput[float32]("in", 2), lux.NewInput[uint8]("in", 2) // 2 MiB, and a quarter of that
	for rows, want := range map[*lux.Func[float32]]bool{
		lux.Define("rows", xy, wide.At(x, y).MulK(2)):              true,
		lux.Define("rows", xy, lux.Cast[float32](narrow.At(x, y))): false,
	} {
		out, s := lux.Define("out", xy, rows.At(x, lux.Max(y.SubK(1), lux.I(0))).Add(rows.At(x, y))), schedule.New()
		s.Func(out).Split(y, y, yi, 64).Parallel(y).Vectorize(x, 16)
		s.Func(rows).StoreAt(out, y).ComputeAt(out, yi).Vectorize(x, 16)
		body := kernel(lowered(t, out, s, nil, lower.LastPass), 0).Body
		if got := len(ir.All[*ir.Prefetch](body)) > 0; got != want {
			t.Errorf("reading ahead is %v:\n%s", got, ir.Print(body))
		}
	}
}

func TestSumsOfShortProductsAndTheirHighBytesAreExact(t *testing.T) {
	edge := lux.RepeatEdge(lux.NewInput[uint8]("in", 2))
	tap := func(dx int32) lux.Expr[int32] {
		return lux.Cast[int32](lux.Cast[int16](edge.At(x.AddK(dx), y)).MulK(257).Xor(lux.K[int16](-32768)))
	}
	sum := tap(-1).MulK(-32768).Add(tap(0).MulK(-32768), tap(1).Mul(tap(2)), tap(3).MulK(32767), y)
	out := lux.Define("out", xy, lux.Cast[uint8](sum.ShrK(8)).Xor(lux.Cast[uint8](sum.ShrK(24))))
	agrees(t, out, vectorized(out, 64), everyLevel()...)
}

func TestSingleInvocationsAreGangedOnASoftwareDevice(t *testing.T) {
	out, s := cross("out", lux.RepeatEdge(lux.NewInput[uint16]("in", 2))), schedule.New()
	s.Func(out).Vectorize(x, 8).GPUTile(x, y, xi, yi, 1, 1)
	for _, launch := range ir.All[*ir.Launch](lowered(t, out, s, software, "gang")) {
		if k := launch.Kernel; k.Threads < 32 || len(k.Blocks) != 1 || len(launch.Blocks) != 1 {
			t.Errorf("%s has %d invocations a workgroup, and the grids %v", k.Name, k.Threads, launch.Blocks)
		}
	}
	agrees(t, out, s, luxtest.Vulkan)
}

func TestStreamedChannelsStayWholeVectors(t *testing.T) {
	const side = 1216 // two such pictures are past the cache
	c, in := lux.NewVar("c"), lux.NewInput[float32]("in", 3)
	out, s := lux.Define("out", lux.Vars{c, x, y}, in.At(c, x, y).Add(in.At(c, x, y.AddK(1)))), schedule.New()
	s.Func(out).Fuse(c, x, x).Vectorize(x, 48).Unroll(y, 2).Parallel(y)
	src := buffer.Must(buffer.New[float32](3, side, side+1))
	rng := rand.New(rand.NewPCG(1, 2))
	luxtest.Fill(t, src.Untyped(), func() uint64 { return ir.Int(ir.Float32, rng.Int64N(4096)).Bits })
	values := buffer.Must(src.Values())
	luxtest.Each(t, everyLevel(), func(t *testing.T, opts lux.Options) {
		opts.Schedule = s
		p, dst := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{out}}, opts), buffer.Must(buffer.New[float32](3, side, side))
		if err := p.Run(t.Context(), in.Bind(src), out.Into(dst)); err != nil {
			t.Fatal(err)
		}
		for i, got := range buffer.Must(dst.Values()) {
			if want := values[i] + values[i+3*side]; got != want {
				t.Fatalf("value %d is %v, want %v", i, got, want)
			}
		}
		code := buffer.Must(p.Inspect(in.Bind(src), out.Into(dst))).Kernels[0].Assembly
		if runtime.GOARCH == "amd64" && (!strings.Contains(code, "movntps") || strings.Contains(code, "insertps")) {
			t.Errorf("the stores are not streamed from whole registers:\n%s", code)
		}
	})
}
