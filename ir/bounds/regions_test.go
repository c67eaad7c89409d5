package bounds_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/ir/simplify"
)

type (
	coord = lux.Expr[int32]
	named = map[string]string
)

var (
	x     = lux.NewVar("x")
	in    = lux.NewInput[uint8]("in", 1)
	words = lux.NewInput[int32]("words", 1)
	reals = lux.NewInput[float32]("reals", 1)
)

// infer finds what computing out over 10…19 needs.
func infer(t *testing.T, out lux.Output) (*ir.Graph, *bounds.Analysis, *bounds.Regions, error) {
	t.Helper()
	g, err := ir.NewGraph(out.IRStage().Writes[0].Func)
	if err != nil {
		t.Fatal(err)
	}
	g = bounds.Normalize(g)
	a := bounds.Analyze(simplify.New(), g)
	r, err := a.Infer(g, func(*ir.Func) ir.Box { return ir.Box{ir.Sized(ir.Coord(10), ir.Coord(10))} })
	return g, a, r, err
}

func requireRegions(t *testing.T, out lux.Output, want named) {
	t.Helper()
	_, _, r, err := infer(t, out)
	if err != nil {
		t.Fatal(err)
	}
	got := named{}
	for f, box := range r.Funcs {
		got[f.Name] = fmt.Sprint(box[0])
	}
	for name, region := range want {
		if got[name] != region {
			t.Errorf("%s is needed in %s, want %s", name, got[name], region)
		}
	}
}

func reading(at coord) *lux.Func[uint8] { return lux.Define("out", lux.Vars{x}, in.At(at)) }

func TestRegionsOfCoordinates(t *testing.T) {
	pixel := lux.Cast[int32](lux.NewInput[uint8]("guide", 1).At(x))
	scaled := lux.Define("scaled", lux.Vars{x}, lux.Cast[int32](lux.ClampK(reals.At(x), 0, 1).MulK(15)))
	for _, c := range []struct {
		name, want string
		at         coord
		clamped    bool
	}{
		{"shift", "[7, 16]", x.SubK(3), false},
		{"mirror", "[-14, -5]", lux.I(5).Sub(x), false},
		{"downsample", "[21, 39]", x.MulK(2).AddK(1), false},
		{"upsample", "[-2, 1]", x.SubK(15).DivK(4), false},
		{"upsample by shifting", "[5, 9]", x.ShrK(1), false},
		{"pyramid level", "[(10 / index((1 << level))), (19 / index((1 << level)))]", x.Shr(lux.NewParam[int32]("level", 0).Within(0, 5)), false},
		{"neighbour in a cell", "[10, 21]", x.AddK(1).XorK(1), false},
		{"end of a cell", "[8, 19]", x.OrK(3), false},
		{"start of a cell", "[8, 16]", x.AndK(-4), false},
		{"negative divisor", "[-9, -5]", x.DivK(-2), false},
		{"wrap round", "[0, 6]", x.ModK(7), false},
		{"fold", "[0, 7]", lux.Abs(x.SubK(12)), false},
		{"clamp", "[12, 15]", lux.ClampK(x, 12, 15), false},
		{"both sides of a select", "[10, 119]", lux.Select(x.LtK(0), x.AddK(100), x), false},
		{"parameter", "[(index(p) + 10), (index(p) + 19)]", x.Add(lux.NewParam[int32]("p", 0)), false},
		{"byte", "[0, 255]", pixel, false},
		{"displacement", "[-118, 146]", x.Add(pixel).SubK(128), false},
		{"byte that wraps", "[0, 255]", lux.Cast[int32](lux.Cast[uint8](x).AddK(240)), false},
		{"masked word", "[0, 63]", words.At(x).AndK(63), false},
		{"clamped word", "[-4, 4]", lux.ClampK(words.At(x), -4, 4), false},
		{"table", "[2, 9]", lux.NewTable[int32]("table", 9, 2, 4).At(x.ModK(3)), false},
		{"resize", "[15, 28]", lux.Cast[int32](lux.Floor(lux.Cast[float32](x).MulK(1.5))), true},
		{"clamped float", "[0, 15]", lux.Cast[int32](lux.ClampK(reals.At(x), 0, 1).MulK(15)), true},
		{"float through a Func", "[0, 15]", scaled.At(x), true},
		// These are clamped as integers already, the first for fear of a NaN.
		{"float as a byte", "[0, 255]", lux.Cast[int32](lux.Cast[uint8](reals.At(x))), false},
		{"lookup", "[0, 20]", lux.ClampK(lux.Cast[int32](lux.ClampK(reals.At(x), 0, 1).MulK(15)), 0, 20), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			requireRegions(t, reading(c.at), named{"in": c.want})
			g, a, _, _ := infer(t, reading(c.at))
			if at := g.Units[len(g.Units)-1].Stages[0].Writes[0].Value.Args[0]; a.FromFloats(at) != c.clamped {
				t.Errorf("FromFloats(%v) is %v", at, !c.clamped)
			}
		})
	}
}

func TestRegionsGrowThroughStencils(t *testing.T) {
	r := lux.Range("r", lux.I(-2), lux.I(5))
	rows := lux.Define("rows", lux.Vars{x}, lux.Sum(in.At(x.Add(r)), r))
	out := lux.Define("out", lux.Vars{x}, rows.At(x.SubK(1)).Add(rows.At(x.MulK(2))))
	requireRegions(t, out, named{"out": "[10, 19]", "rows": "[9, 38]", "in": "[7, 40]"})
}

func TestRegionsOfUpdates(t *testing.T) {
	r := lux.Range("r", lux.I(1), lux.I(30))
	t.Run("histogram", func(t *testing.T) {
		hist := lux.Define("hist", lux.Vars{x}, words.At(x))
		lux.Update("count", lux.Over{r}, hist.Cell(lux.Cast[int32](in.At(r))).Add(lux.I(1)))
		requireRegions(t, hist, named{"hist": "[0, 255]", "words": "[0, 255]", "in": "[1, 30]"})
	})
	t.Run("scan", func(t *testing.T) {
		sums := lux.Define("sums", lux.Vars{x}, in.At(x))
		lux.Update("scan", lux.Over{r}, sums.Cell(r).Add(sums.At(r.SubK(1))))
		requireRegions(t, sums, named{"sums": "[0, 30]", "in": "[0, 30]"})
	})
	t.Run("an update outgrows the first values", func(t *testing.T) {
		at := lux.Define("at", lux.Vars{x}, lux.K[uint8](0))
		lux.Update("raise", lux.Over{r}, at.Cell(x).Add(lux.K[uint8](1)))
		requireRegions(t, reading(lux.Cast[int32](at.At(x))), named{"at": "[10, 19]", "in": "[0, 255]"})
	})
}

func TestUnboundedCoordinatesAreRefused(t *testing.T) {
	for _, at := range []coord{words.At(x), lux.Max(words.At(x), lux.I(0)), lux.Cast[int32](reals.At(x)), lux.Abs(words.At(x))} {
		const want = "out: its coordinate in dimension 0 of in has no bounds; limit it with lux.Clamp"
		if _, _, _, err := infer(t, reading(at)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", at, err)
		}
	}
}

func TestReachCoversEveryStep(t *testing.T) {
	g, _, r, _ := infer(t, reading(x.MulK(1<<28).DivK(1<<28)))
	if got, want := r.Reach(g.Units[0].Stages[0]).String(), fmt.Sprintf("[0, %d]", int64(19)<<28); got != want {
		t.Errorf("the reach is %s, want %s", got, want)
	}
}

func TestAnEmptyRangeTakesNoPartOutsideTheWhole(t *testing.T) {
	n, k := lux.NewParam[int32]("n", 0), lux.NewParam[int32]("k", 1)
	r, f := lux.Range("r", lux.I(0), n), lux.Define("f", lux.Vars{x}, lux.I(0))
	step := lux.Update("step", lux.Over{r}, f.Cell(x).Add(words.At(x.Add(r).Mul(k))))
	g, a, whole, err := infer(t, f)
	if err != nil {
		t.Fatal(err)
	}
	s, part, env := g.Unit(step.IRStage().Writes[0].Func).Stages[1], a.Regions(whole), eval.NewEnv()
	part.Access(s, bounds.Domain(s, ir.Box{ir.Point(ir.Coord(10))}))
	for _, p := range g.Params {
		env.Set(p, map[string]uint64{"n": 0, "k": 1}[p.Name])
	}
	if got, least := env.Int(part.Funcs[g.Inputs[0]][0].Min), env.Int(whole.Funcs[g.Inputs[0]][0].Min); got < least {
		t.Errorf("a part needs the input from %d, but the whole only from %d", got, least)
	}
}
