package lower_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/lower"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
)

var (
	x, y, c, xi, yi = lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c"), lux.NewVar("xi"), lux.NewVar("yi")
	xy              = lux.Vars{x, y}

	hardware = &plan.Capabilities{Class: plan.Discrete, MaxThreads: 256, MaxSharedBytes: 16 << 10}
	software = &plan.Capabilities{Class: plan.Software, RunsBothBranches: true, MaxThreads: 256, MaxSharedBytes: 16 << 10}
)

// lowered gives the program after one pass, for dense 1024×512 buffers. One with
// channels has three, interleaved.
func lowered(t *testing.T, out lux.Output, s *schedule.Schedule, device *plan.Capabilities, pass string, changes ...func(*lower.Config)) (program ir.Stmt) {
	t.Helper()
	g, err := ir.NewGraph(out.IRStage().Writes[0].Func)
	if err != nil {
		t.Fatal(err)
	}
	cfg := lower.Config{Graph: bounds.Normalize(g), Device: device, Known: map[*ir.Var]*ir.Expr{}}
	if cfg.Schedule, err = s.Resolve(cfg.Graph); err != nil {
		t.Fatal(err)
	}
	for _, f := range slices.Concat(g.Inputs, g.Outputs) {
		cfg.Known[f.Origin] = ir.Coord(0)
		strides := map[int][]int{2: {1, 1024}, 3: {3, 3 * 1024, 1}}[f.Rank()]
		for d, dim := range f.Dims {
			cfg.Known[dim.Min], cfg.Known[dim.Extent], cfg.Known[dim.Stride] = ir.Coord(0), ir.Coord([]int{1024, 512, 3}[d]), ir.Coord(strides[d])
		}
	}
	for _, change := range changes {
		change(&cfg)
	}
	cfg.Observe = func(name string, s ir.Stmt) error {
		if name == pass {
			// Later passes replace the bodies of the kernels.
			program = ir.Transform(s, func(s ir.Stmt) ir.Stmt {
				if l, ok := s.(*ir.Launch); ok {
					return &ir.Launch{Kernel: new(*l.Kernel), Blocks: l.Blocks, Spans: l.Spans}
				}
				return s
			})
		}
		return ir.CheckStmt(s)
	}
	if _, err := lower.Lower(cfg); err != nil {
		t.Fatal(err)
	}
	return program
}

func kernel(program ir.Stmt, i int) *ir.Kernel { return ir.All[*ir.Launch](program)[i].Kernel }

func count(s ir.Stmt, ops ...ir.Op) (n int) {
	for _, op := range ops {
		n += len(ir.Find(op, ir.Exprs(s)...))
	}
	return n
}

func cross(name string, f lux.Source[uint16]) *lux.Func[uint16] {
	return lux.Define(name, xy, f.At(x.SubK(1), y).Add(f.At(x.AddK(1), y), f.At(x, y.SubK(1)), f.At(x, y.AddK(1))))
}

var boundaries = map[string]func(lux.Source[uint16], ...int) *lux.Func[uint16]{
	"repeat": lux.RepeatEdge[uint16], "wrap": lux.Wrap[uint16], "mirror": lux.Mirror[uint16], "mirror interior": lux.MirrorInterior[uint16],
	"constant": func(src lux.Source[uint16], _ ...int) *lux.Func[uint16] { return lux.Constant(src, lux.K[uint16](0)) },
}

func TestHostInteriorsLoadWholeVectors(t *testing.T) {
	for name, extend := range boundaries {
		out, s := cross("out", extend(lux.NewInput[uint16]("in", 2))), schedule.New()
		s.Func(out).Vectorize(x, 16).Parallel(y)
		loops := ir.All[*ir.For](kernel(lowered(t, out, s, nil, "interleave"), 0).Body)
		interior, edges := loops[1], loops[len(loops)-1]
		if !interior.Var.Min.IsInt(1) || !interior.Var.Max.IsInt(62) || !edges.Var.Min.IsInt(0) || !edges.Var.Max.IsInt(1) {
			t.Errorf("%s: the interior is %v and the edges %v, want all vectors but the first and the last, and 2 points", name, interior.Var.Span(), edges.Var.Span())
		}
		for _, load := range ir.Find(ir.OpLoad, ir.Exprs(loops[0])...) {
			if load.Type.IsVector() && !load.Args[0].IsDense() {
				t.Errorf("%s: a row has the load %v", name, load)
			}
		}
	}
}

func TestDeviceInteriorsHaveNoClampsAndMoveQuads(t *testing.T) {
	for name, extend := range boundaries {
		out, s := cross("out", extend(lux.NewInput[uint16]("in", 2))), schedule.New()
		s.Func(out).Vectorize(x, 8).Unroll(y, 4).GPUTile(x, y, xi, yi, 8, 4)
		for device, interior := range map[*plan.Capabilities]func(ir.Stmt) ir.Stmt{
			software: func(body ir.Stmt) ir.Stmt { return body },
			hardware: func(body ir.Stmt) ir.Stmt { return ir.All[*ir.If](body)[0].Then },
		} {
			body := interior(kernel(lowered(t, out, s, device, "words"), 0).Body)
			if n := count(body, ir.OpMin, ir.OpMax, ir.OpSelect) + len(ir.All[*ir.If](body)); n > 0 {
				t.Errorf("%s: the interior has %d clamps and branches:\n%s", name, n, ir.Print(body))
			}
			// Six rows of one quad, and a word on each side of four of them.
			if loads, stores := count(body, ir.OpLoad), ir.All[*ir.Store](body); loads != 14 || len(stores) != 4 || stores[0].Value.Type.Lanes != 4 {
				t.Errorf("%s: %d loads and %d stores for 32 pixels:\n%s", name, loads, len(stores), ir.Print(body))
			}
		}
	}
}

func TestAChainOfSlidingWindowsKeepsThreeRowsEach(t *testing.T) {
	chain := []*lux.Func[uint16]{lux.RepeatEdge(lux.NewInput[uint16]("in", 2))}
	for range 5 {
		chain = append(chain, cross("f", chain[len(chain)-1]))
	}
	out, s := chain[5], schedule.New()
	s.Func(out).Split(y, y, yi, 100).Parallel(y)
	for _, f := range chain[1:5] {
		s.Func(f).StoreAt(out, y).ComputeAt(out, yi)
	}
	windows := ir.All[*ir.Realize](lowered(t, out, s, nil, "nest"))
	for _, r := range windows {
		if !r.Folded[1] || !r.Extents[1].IsInt(3) {
			t.Errorf("a window holds %v rows", r.Extents[1])
		}
	}
	if len(windows) != 4 {
		t.Errorf("there are %d windows, want 4", len(windows))
	}
}

func TestStorageHoldsWhatAWarmUpComputes(t *testing.T) {
	first := lux.Define("first", xy, x.Add(y))
	rows := lux.Define("rows", xy, first.At(x, y))
	out, s := lux.Define("out", xy, rows.At(x, lux.Min(y.SubK(3), lux.I(0))).Add(rows.At(x, lux.Min(y.AddK(3), lux.I(0))))), schedule.New()
	s.Func(rows).StoreRoot().ComputeAt(out, y)
	s.Func(first).StoreAt(out, y).ComputeAt(rows, x)
	loop := ir.All[*ir.For](lowered(t, out, s, nil, "factor"))[0]
	storage, env := ir.All[*ir.Realize](loop)[0], eval.NewEnv()
	for i := env.Int(loop.Var.Min); i <= 0; i++ {
		env.Set(loop.Var, uint64(i))
		if n, room := env.Int(storage.Box[1].Extent()), env.Int(storage.Extents[1]); n > room {
			t.Errorf("iteration %d spans %d rows, but there is room for %d", i, n, room)
		}
	}
}

func TestSharedMemoryHoldsATileAndItsHalo(t *testing.T) {
	first := cross("first", lux.RepeatEdge(lux.NewInput[uint16]("in", 2)))
	out, s := cross("out", first), schedule.New()
	s.Func(out).GPUTile(x, y, xi, yi, 32, 8)
	s.Func(first).ComputeAt(out, x).GPUThreads(x, y)
	k := kernel(lowered(t, out, s, hardware, "threads"), 0)
	a := ir.All[*ir.Allocate](k.Body)[0]
	// The 340 points of the first stage take two rounds of the 256 that the device allows.
	if barriers := len(ir.All[ir.Barrier](k.Body)); a.Memory != ir.Shared || !a.Size.IsInt(34*10) || barriers != 1 || k.Threads != 170 {
		t.Errorf("%d threads:\n%s", k.Threads, ir.Print(k.Body))
	}
}

func TestInterleavedPixelsAreLoadedAndStoredDensely(t *testing.T) {
	in := lux.NewInput[uint8]("in", 3)
	out, s := lux.Define("out", lux.Vars{x, y, c}, in.At(x, y, lux.I(2).Sub(c))), schedule.New()
	s.Func(out).Vectorize(x, 16).Unroll(c, 3).Parallel(y)
	body := kernel(lowered(t, out, s, nil, lower.LastPass), 0).Body
	if stores := ir.All[*ir.Store](body); count(body, ir.OpLoad) != 3 || len(stores) != 1 || !stores[0].Index.IsDense() {
		t.Errorf("want three loads and one store:\n%s", ir.Print(body))
	}
}

func TestRowsOfASeparableStencilAreShared(t *testing.T) {
	in, sum := lux.RepeatEdge(lux.NewInput[uint16]("in", 2)), lux.K[uint16](0)
	for j, across := range []uint16{3, 10, 3} {
		for i, along := range []uint16{5, 7, 5} {
			sum = sum.Add(in.At(x.AddK(int32(i)), y.AddK(int32(j))).MulK(across * along))
		}
	}
	out, s := lux.Define("out", xy, sum), schedule.New()
	s.Func(out).Unroll(y, 8).Parallel(y)
	additions := 0
	for _, e := range ir.Find(ir.OpAdd, ir.Exprs(ir.All[*ir.For](kernel(lowered(t, out, s, nil, "unroll"), 0).Body)[1])...) {
		if e.Type == ir.Uint16 {
			additions++
		}
	}
	// Two for each of ten rows and of eight results, in place of eight for each result.
	if additions != 36 {
		t.Errorf("eight points take %d additions, want 36", additions)
	}
}

func TestWorkOnParametersAloneLeavesTheKernel(t *testing.T) {
	in, stops := lux.NewInput[float32]("in", 2), lux.NewParam[float32]("stops", 1)
	out, s := lux.Define("out", xy, in.At(x, y).Div(lux.Pow(lux.F(2), stops))), schedule.New()
	s.Func(out).GPUTile(x, y, xi, yi, 32, 8)
	k := kernel(lowered(t, out, s, hardware, "hoist"), 0)
	if len(k.Scalars) != 1 || count(k.Body, ir.OpPow) > 0 || slices.ContainsFunc(ir.Find(ir.OpDiv, ir.Exprs(k.Body)...), func(e *ir.Expr) bool { return e.Type.IsFloat() }) {
		t.Errorf("want one multiplication by one scalar:\n%s", ir.Print(k.Body))
	}
}

func TestALoopTooLongToNumberIsRefused(t *testing.T) {
	rx, ry := lux.Range("rx", lux.I(0), lux.I(70000)), lux.Range("ry", lux.I(0), lux.I(70000))
	total := lux.Define("total", nil, lux.I(0))
	count := lux.Update("count", lux.Over{rx, ry}, total.Cell().Add(rx.Xor(ry)))
	fused, parallel := schedule.New(), schedule.New()
	fused.Update(count).Fuse(rx, ry, xi)
	parallel.Update(count).Atomic().Parallel(rx, ry)
	for _, s := range []*schedule.Schedule{fused, parallel} {
		p := luxtest.Compile(t, lux.Program{Outputs: []lux.Output{total}}, lux.Options{Target: "cpu", Schedule: s})
		if err := p.Prepare(total.Into(buffer.Scalar[int32](0))); err == nil || !strings.Contains(err.Error(), "loop of 4900000000 iterations") {
			t.Errorf("got %v", err)
		}
	}
}
