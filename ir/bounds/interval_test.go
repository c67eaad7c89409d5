package bounds_test

import (
	"flag"
	"math"
	"testing"

	"github.com/lux/lux/internal/edges"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/ir/eval/evaltest"
	"github.com/lux/lux/ir/simplify"
)

var seeds = flag.Int("seeds", 8000, "how many random expressions are bounded")

func TestIntervalsHoldEverySample(t *testing.T) {
	bounded := 0
	for seed := range *seeds {
		g := evaltest.New(seed, seed%2 == 0, edges.Random)
		e := g.Expr(g.Type(), 1+seed%5)
		scope := bounds.Over(simplify.New(), g.Loops...)
		i := scope.Of(e)
		if i.Bounded() {
			bounded++
		}
		i.Map(func(end *ir.Expr) *ir.Expr {
			if err := ir.Check(end); err != nil || ir.Uses(g.Loops...)(end) {
				t.Fatalf("seed %d: %v has the end %v: %v", seed, e, end, err)
			}
			return end
		})
		for _, env := range g.Points(e, 8) {
			if !holds(env, i, e) && !meetsNaN(env, e) && !isRefused(env, scope, e) {
				t.Fatalf("seed %d: at%s\n%v is %s, outside\n%v", seed, evaltest.Describe(env, e), e, e.Type.Format(env.Bits(e)), i)
			}
		}
	}
	if bounded < *seeds/2 {
		t.Errorf("only %d of %d expressions have bounds", bounded, *seeds)
	}
}

// meetsNaN reports whether a step of e is NaN. Intervals leave that out, which
// is why an index that is derived from floats is clamped.
func meetsNaN(env *eval.Env, e *ir.Expr) bool {
	return ir.Contains(func(e *ir.Expr) bool { return e.Type.IsFloat() && math.IsNaN(e.Type.FloatOf(env.Bits(e))) })(e)
}

// isRefused reports whether the interval of a coordinate in e is out of range, which a run checks.
func isRefused(env *eval.Env, scope *bounds.Scope, e *ir.Expr) bool {
	return ir.Contains(func(e *ir.Expr) bool {
		i := scope.Of(e)
		return e.Type.IsIndex() && e.Op.IsBinary() && i.Bounded() && max(-env.Int(i.Min), env.Int(i.Max)) > ir.MaxCoordinate
	})(e)
}

func holds(env *eval.Env, i ir.Interval, e *ir.Expr) bool {
	if e.Type == ir.Uint64 && env.Int(e) < 0 {
		return i.Max == nil
	}
	if !e.Type.IsFloat() {
		e = ir.Cast(ir.Index, e)
	}
	return (i.Min == nil || env.Int(e.Lt(i.Min)) == 0) && (i.Max == nil || env.Int(i.Max.Lt(e)) == 0)
}

func TestIntervalsOfWideAndFloatValues(t *testing.T) {
	v := ir.NewLoopVar("x", ir.Sized(ir.Coord(0), ir.Coord(5)))
	as := func(t ir.Type) *ir.Expr { return ir.Cast(t, ir.Cast(ir.Int32, v.Expr())) }
	f, wide := as(ir.Float32), as(ir.Int64).MulK(1<<30)
	for name, e := range map[string]*ir.Expr{
		"a float past int32, scaled down": ir.Cast(ir.Uint32, f.MulK(1e9)).DivK(1 << 24),
		"a float below int32":             ir.Cast(ir.Int64, f.MulK(-1e9)).DivK(1 << 24),
		"a negative float made unsigned":  ir.Cast(ir.Uint32, f.AddK(-10)),
		"a product past int64":            wide.Mul(wide).DivK(1 << 30),
		"a quotient by minus zero":        ir.Cast(ir.Int8, f.AddK(-2).Div(ir.Float(f.Type, math.Copysign(0, -1)))),
		"an end that is NaN":              ir.Cast(ir.Int32, ir.New(ir.OpLog, f).MulK(0).AddK(-3)),
	} {
		i, env := bounds.Over(simplify.New(), v).Of(e), eval.NewEnv()
		for x := range uint64(5) {
			if env.Set(v, x); !holds(env, i, e) {
				t.Errorf("%s: at %d, %v is %d, outside %v", name, x, e, env.Int(e), i)
				break
			}
		}
	}
}
