package auto_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/schedule/auto"
)

var (
	x, y = lux.NewVar("x"), lux.NewVar("y")
	in   = lux.NewInput[float32]("in", 2)

	gpu, cpu = schedule.Machine{GPU: true, VectorBytes: 16}, schedule.Machine{VectorBytes: 32}
)

func define(name string, v lux.Value[float32]) *lux.Func[float32] {
	return lux.Define(name, lux.Vars{x, y}, v)
}

// expect compares the completed schedule with want, which gives each stored Func
// with the kinds of its last stage's loops, innermost first.
func expect(t *testing.T, out lux.Output, given *schedule.Schedule, m schedule.Machine, want string) {
	t.Helper()
	g, err := ir.NewGraph(out.IRStage().Writes[0].Func)
	if err != nil {
		t.Fatal(err)
	}
	g, r, err := auto.Complete(bounds.Normalize(g), given, auto.Target{Machine: m})
	if err != nil {
		t.Fatal(err)
	}
	letters := map[ir.LoopKind]string{ir.Serial: "s", ir.Parallel: "p", ir.Vectorized: "v", ir.GPUThread: "t", ir.GPUBlock: "b"}
	var got []string
	for _, u := range slices.DeleteFunc(g.Units, func(u *ir.Unit) bool { return r.Place(u).Inline }) {
		text, loops := u.Name()+":", r.Nest(u.Stages[len(u.Stages)-1]).Loops
		for _, loop := range loops[:len(loops)-1] {
			text += letters[loop.Kind]
		}
		got = append(got, text)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the schedule is %v, want %s", got, want)
	}
}

func TestOnlyCostlyRepeatedWorkIsStored(t *testing.T) {
	cheap, costly := define("cheap", in.At(x, y).MulK(2)), define("costly", lux.Exp(in.At(x, y)))
	twice := func(f *lux.Func[float32]) lux.Output { return define("out", f.At(x, y).Add(f.At(x.AddK(1), y))) }
	expect(t, twice(cheap), nil, gpu, "out:vttbb")
	expect(t, define("out", costly.At(x, y)), nil, gpu, "out:vttbb")
	expect(t, twice(costly), nil, gpu, "costly:vttbb out:vttbb")
	expect(t, twice(costly), nil, cpu, "costly:vsp out:vsp")

	warp := lux.Cast[int32](lux.Cast[uint8](in.At(x, y)))
	expect(t, define("out", costly.At(warp, y).Add(costly.At(x, y))), nil, gpu, "out:vttbb")
}

func TestWhatTheUserFixedIsKept(t *testing.T) {
	costly := define("costly", lux.Exp(in.At(x, y)))
	out := define("out", costly.At(x, y).Add(costly.At(x.AddK(1), y)))
	s := schedule.New()
	s.Func(out).Parallel(y)
	expect(t, out, s, gpu, "out:sp")

	s = schedule.New()
	s.Func(costly).ComputeAt(out, y)
	expect(t, out, s, gpu, "costly:ss out:sp")
	// This would be refused if the last Complete had left its loop in s.
	s.Func(costly).GPUThreads(x)
	expect(t, out, s, cpu, "costly:ts out:sb")
}

func TestAHistogramIsAtomicOnAGPU(t *testing.T) {
	rx, ry := lux.Range("rx", in.Min(0), in.Extent(0)), lux.Range("ry", in.Min(1), in.Extent(1))
	bins := lux.Define("bins", lux.Vars{x}, lux.I(0))
	lux.Update("count", lux.Over{rx, ry}, bins.Cell(lux.Cast[int32](lux.Cast[uint8](in.At(rx, ry)))).Add(lux.I(1)))
	expect(t, bins, nil, gpu, "bins:sttbb")
	expect(t, bins, nil, cpu, "bins:ss")
}

func TestLongSumsGetKernelsOfTheirOwn(t *testing.T) {
	sum := func(n int32) lux.Output {
		r := lux.Range("r", lux.I(0), lux.I(n))
		return define("out", lux.Maximum(in.At(x.Add(r), y), r))
	}
	expect(t, sum(100), nil, gpu, "out:vttbb")
	expect(t, sum(10000), nil, gpu, "maximum:sttbb out:vttbb")

	r := lux.Range("r", lux.I(0), in.Extent(0))
	expect(t, lux.Define("total", nil, lux.Sum(in.At(r, lux.I(0)), r)), nil, gpu, "sum.partial:sttbb sum.partial:stb sum.partial:stb sum.partial:stb sum:s total:")
}
