package simplify_test

import (
	"testing"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/ir/simplify"
)

func k(v int) *ir.Expr { return ir.Coord(v) }

func loop(name string, lo, hi *ir.Expr) *ir.Expr {
	return ir.NewLoopVar(name, ir.Interval{Min: lo, Max: hi}).Expr()
}

// A buffer of unknown shape, and the loops that splitting it by 8 gives.
var (
	shape  = ir.NewFunc("f", ir.Uint8, 1, ir.Pos{}).Dims[0]
	origin = shape.Min.Expr()
	width  = shape.Extent.Expr()
	last   = origin.Add(width).AddK(-1)
	x      = loop("x", origin, last)
	tile   = loop("tile", k(0), width.CeilDiv(8).AddK(-1))
	whole  = loop("whole", k(0), width.DivK(8).AddK(-1))
	lane   = loop("lane", k(0), k(7))
	start  = tile.MulK(8)
	end    = start.AddK(7).Min(width.AddK(-1))
	pixel  = ir.NewVar("pixel", ir.Uint8, ir.Param).Expr()
)

func TestProofsThatLoweringNeeds(t *testing.T) {
	inner := loop("inner", origin.AddK(1), last.AddK(-1))
	for name, cond := range map[string]*ir.Expr{
		"a loop stays in its bounds":         origin.Le(x).And(x.Le(last)),
		"a tile starts inside":               start.Lt(width),
		"a whole tile needs no guard":        whole.MulK(8).Add(lane).Lt(width),
		"a tail is no longer than a tile":    end.Sub(start).Lt(k(8)),
		"a tail is not empty":                start.Le(end),
		"a halo has a constant size":         end.AddK(1).Sub(start.AddK(-1)).Le(k(9)),
		"a clamped halo has a constant size": start.AddK(8).Clamp(k(0), width).Sub(start.AddK(-1).Clamp(k(0), width)).Le(k(9)),
		"a halved tile has a constant size":  x.AddK(7).DivK(2).Sub(x.DivK(2)).Le(k(4)),
		"an interior needs no clamp":         inner.AddK(1).Clamp(origin, last).Eq(inner.AddK(1)),
		"a split is undone":                  start.Add(lane).DivK(8).Eq(tile).And(start.Add(lane).ModK(8).Eq(lane)),
		"an aligned row stays aligned":       width.DivK(4).MulK(4).Mul(x).Add(start).ModK(4).Eq(k(0)),
		"a fold stays in its window":         x.ModK(4).Lt(k(4)).And(k(0).Le(x.ModK(4))),
		"a window moves on":                  x.AddK(-1).AddK(2).Lt(x.AddK(2)),
		"odd is not even":                    x.MulK(2).AddK(1).Ne(tile.MulK(2)),
		"a byte indexes a table":             ir.Cast(ir.Index, ir.Cast(ir.Int32, pixel)).Lt(k(256)),
		"parity is that of the coordinate":   ir.Cast(ir.Int32, start.AddK(1)).ModK(2).Eq(ir.Int(ir.Int32, 1)),
	} {
		if s := simplify.New(); !s.Proves(cond) {
			t.Errorf("%s: %v is left as %v", name, cond, s.Expr(cond))
		}
	}
}

func TestWhatDependsOnValuesIsLeftOpen(t *testing.T) {
	word := ir.NewVar("word", ir.Int32, ir.Param).Expr()
	for _, cond := range []*ir.Expr{
		start.Add(lane).Lt(width), k(0).Lt(width), k(0).Le(x), x.DivK(2).MulK(2).Eq(x),
		word.Lt(word.AddK(1)), pixel.Le(pixel.AddK(1)), word.MulK(2).DivK(2).Eq(word), word.K(0).Le(ir.New(ir.OpAbs, word)),
	} {
		if got := simplify.New().Expr(cond); got.Op == ir.OpConst {
			t.Errorf("%v is decided as %v", cond, got)
		}
	}
}

func TestFarCoordinatesDoNotOverflow(t *testing.T) {
	const first, extent = 46300, 100
	far := loop("far", k(first), k(first+extent-1))
	square := func(e *ir.Expr) *ir.Expr { return e.Mul(e) }
	known, unknown := square(far.AddK(-46350)), square(x.AddK(-46350))
	for _, e := range []*ir.Expr{
		known.Lt(k(400)), known.DivK(7), known.ModK(7), unknown.DivK(7), unknown.DivK(2),
		square(x.Sub(origin)).DivK(2), k(0).Sub(x).DivK(1 << 16).DivK(1 << 16),
	} {
		got, env := simplify.New().Expr(e), eval.NewEnv()
		env.Set(origin.Var, first)
		for at := uint64(first); at < first+extent; at++ {
			env.Set(far.Var, at)
			if env.Set(x.Var, at); env.Int(in32Bits(got)) != env.Int(e) {
				t.Errorf("at %d, %v is %d, but %v is %d in 32 bits", at, e, env.Int(e), got, env.Int(in32Bits(got)))
				break
			}
		}
	}
}

func TestPartsOfACoordinate(t *testing.T) {
	s, e := simplify.New(), start.Add(lane.MulK(4)).AddK(3)
	if rest, offset := s.Offset(e); offset != 3 || rest != s.Expr(e.AddK(-3)) {
		t.Errorf("Offset gives %v and %d", rest, offset)
	}
	if step, rest, ok := s.Affine(e, lane.Var); !ok || step != 4 || rest != s.Expr(start.AddK(3)) {
		t.Errorf("Affine gives %d, %v, %v", step, rest, ok)
	}
	if _, _, ok := s.Affine(lane.Add(lane.DivK(2)), lane.Var); ok {
		t.Error("a quotient is taken as affine")
	}
	if r, ok := s.Residue(e, 4); !ok || r != 3 {
		t.Errorf("Residue by 4 gives %d, %v", r, ok)
	}
	if r, ok := s.Residue(e, 8); ok {
		t.Errorf("Residue by 8 gives %d", r)
	}
}

func TestStatementsLoseWhatNeverRuns(t *testing.T) {
	store := func(at, pred *ir.Expr) ir.Stmt {
		return &ir.Store{Func: shape.Min.Owner, Index: at, Value: pixel, Pred: pred}
	}
	once, never, always := loop("once", width, width), loop("never", width, width.AddK(-1)), lane.Lt(k(8))
	got := ir.Print(simplify.New().Stmt(ir.Block{
		&ir.Assert{Cond: k(0).Le(width)},
		&ir.For{Var: never.Var, Body: store(never, nil)},
		&ir.For{Var: once.Var, Body: store(once, nil)},
		&ir.For{Var: tile.Var, Body: store(tile, ir.False)},
		&ir.For{Var: lane.Var, Body: ir.Block{
			&ir.If{Cond: always, Then: store(lane, always), Else: store(k(1), nil)},
			&ir.If{Cond: always.Not(), Then: store(k(2), nil)},
		}},
	}))
	if want := "f[f.extent0] = pixel\nserial lane in [0, 7]:\n  f[lane] = pixel\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
