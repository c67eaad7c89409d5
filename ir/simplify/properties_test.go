package simplify_test

import (
	"flag"
	"math"
	"testing"

	"github.com/lux/lux/internal/edges"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval/evaltest"
	"github.com/lux/lux/ir/simplify"
)

var seeds = flag.Int("seeds", 5000, "how many random expressions each property is tried on")

const points = 8

func TestSimplifyingKeepsValues(t *testing.T) {
	for seed := range *seeds {
		g := evaltest.New(seed, seed%2 == 0, edges.Random)
		e := g.Expr(g.Type(), 2+seed%4)
		requireSame(t, seed, g, e, simplify.New().Expr(e))
	}
}

// Kernels hold coordinates in 32 bits. A sum may wrap on its way, but what is
// divided or compared must not, however its terms were moved.
func TestSimplifiedCoordinatesNeedOnly32Bits(t *testing.T) {
	for seed := range *seeds {
		g := evaltest.New(seed, true, edges.Random)
		e := g.Expr([]ir.Type{ir.Index, ir.Bool}[seed%2], 2+seed%3)
		requireSame(t, seed, g, e, in32Bits(simplify.New().Expr(e)))
	}
}

func in32Bits(e *ir.Expr) *ir.Expr {
	return ir.BottomUp(func(e *ir.Expr) *ir.Expr {
		if e.Type.IsIndex() {
			return ir.Cast(ir.Index, ir.Cast(ir.Int32, e))
		}
		return e
	}).Expr(e)
}

func requireSame(t *testing.T, seed int, g *evaltest.Generator, before, after *ir.Expr) {
	t.Helper()
	if err := ir.Check(after); err != nil || after.Type != before.Type {
		t.Fatalf("seed %d: %v becomes the %v %v: %v", seed, before, after.Type, after, err)
	}
	for _, env := range g.Points(before, points) {
		if a, b := env.Bits(before), env.Bits(after); !evaltest.Same(before.Type, a, b) {
			t.Fatalf("seed %d: at%s\n%v is %s, but\n%v is %s", seed, evaltest.Describe(env, before),
				before, before.Type.Format(a), simplify.New().Expr(before), before.Type.Format(b))
		}
	}
}

func TestSimplifyingIsIdempotent(t *testing.T) {
	for seed := range *seeds {
		g, s := evaltest.New(seed, seed%2 == 0, edges.Random), simplify.New()
		e := g.Expr(g.Type(), 2+seed%4)
		once := s.Expr(e)
		s.Forget()
		if twice := s.Expr(once); twice != once {
			t.Fatalf("seed %d: %v becomes\n%v and then\n%v", seed, e, once, twice)
		}
	}
}

func TestRangesHoldEverySample(t *testing.T) {
	for seed := range *seeds {
		g, s := evaltest.New(seed, seed%2 == 0, edges.Random), simplify.New()
		root := g.Expr(g.Type(), 2+seed%4)
		for _, env := range g.Points(root, points) {
			ir.Walk(func(e *ir.Expr) {
				if bits := env.Bits(e); !inRange(s, e, bits) {
					t.Fatalf("seed %d: at%s, %v is %s, outside %v or %v", seed, evaltest.Describe(env, e), e, e.Type.Format(bits), s.Range(e), s.FloatRange(e))
				}
			}, root)
		}
	}
}

func inRange(s *simplify.Simplifier, e *ir.Expr, bits uint64) bool {
	if e.Type.IsFloat() {
		r, v := s.FloatRange(e), e.Type.FloatOf(bits)
		return r.NaN && math.IsNaN(v) || r.Min <= v && v <= r.Max
	}
	if e.Type == ir.Uint64 {
		bits = min(bits, simplify.Infinity)
	}
	r, v := s.Range(e), min(max(int64(bits), -simplify.Infinity), simplify.Infinity)
	return r.Min <= v && v <= r.Max
}

// As a tree, each of these has 2^60 nodes or more.
func TestSharedOperandsAreVisitedOnce(t *testing.T) {
	for name, step := range map[string]func(e *ir.Expr) *ir.Expr{
		"products":  func(e *ir.Expr) *ir.Expr { return e.Mul(e).Add(e).Min(e.K(100)).Sub(e) },
		"extrema":   func(e *ir.Expr) *ir.Expr { return e.AddK(1).Min(e.K(50).Sub(e)).Max(e.DivK(2)) },
		"quotients": func(e *ir.Expr) *ir.Expr { return e.DivK(2).Add(e.AddK(1).DivK(3)).AddK(5) },
		"selects":   func(e *ir.Expr) *ir.Expr { return e.Lt(e.K(9)).Select(e.AddK(2), e.K(20).Sub(e)) },
	} {
		for _, typ := range []ir.Type{ir.Index, ir.Int32, ir.Uint8, ir.Float32} {
			t.Run(name+"/"+typ.String(), func(t *testing.T) {
				g := evaltest.New(0, false, edges.Random)
				e := ir.Cast(typ, ir.Cast(ir.Int32, g.Loops[0].Expr()))
				for range 60 {
					e = step(e)
				}
				if typ.IsFloat() {
					e = ir.Cast(ir.Uint8, e)
				}
				requireSame(t, 0, g, e, simplify.New().Expr(e))
			})
		}
	}
}
