package simplify_test

import (
	"math/rand/v2"
	"testing"

	"github.com/lux/lux/internal/edges"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
	"github.com/lux/lux/ir/eval/evaltest"
	"github.com/lux/lux/ir/simplify"
)

func eachRule(t *testing.T, test func(t *testing.T, r simplify.Rule, typ ir.Type)) {
	for _, r := range simplify.Rules() {
		t.Run(r.Text, func(t *testing.T) {
			covered := false
			for _, typ := range evaltest.Types {
				if r.Covers(typ) {
					covered = true
					test(t, r, typ)
				}
			}
			if !covered {
				t.Error("it covers no type")
			}
		})
	}
}

func variables(t ir.Type) map[byte]*ir.Expr {
	wildcards := map[byte]*ir.Expr{}
	for _, letter := range []byte("xyzcd") {
		wildcards[letter] = ir.NewVar(string(letter), t, ir.Param).Expr()
	}
	for _, letter := range []byte("pq") {
		wildcards[letter] = ir.NewVar(string(letter), ir.Bool, ir.Param).Expr()
	}
	return wildcards
}

func TestRulesKeepValues(t *testing.T) {
	eachRule(t, func(t *testing.T, r simplify.Rule, typ ir.Type) {
		before, after := r.Sides(typ, variables(typ))
		if err := ir.Check(before, after); err != nil || before.Type != after.Type {
			t.Fatalf("%v: %v becomes %v: %v", typ, before.Type, after.Type, err)
		}
		eachAssignment(ir.Find(ir.OpVar, before), func(env *eval.Env) {
			if a, b := env.Bits(before), env.Bits(after); !evaltest.Same(before.Type, a, b) {
				t.Fatalf("%v: at%s, %s becomes %s", typ, evaltest.Describe(env, before), before.Type.Format(a), before.Type.Format(b))
			}
		})
	})
}

// eachAssignment tries all pairs of edge values in the last two variables, then random values in all.
func eachAssignment(vars []*ir.Expr, try func(*eval.Env)) {
	rng, env := rand.New(rand.NewPCG(1, 2)), eval.NewEnv()
	a, b := vars[max(len(vars)-2, 0)], vars[len(vars)-1]
	as, bs := edges.Of(a.Type), edges.Of(b.Type)
	for i := range len(as)*len(bs) + 300 {
		for _, v := range vars {
			env.Set(v.Var, edges.Random(rng, v.Type))
		}
		if i < len(as)*len(bs) {
			env.Set(a.Var, as[i/len(bs)])
			env.Set(b.Var, bs[i%len(bs)])
		}
		try(env)
	}
}

// A rule that an earlier one hides, or that matches only a form that is never normal, is dead.
func TestRulesFire(t *testing.T) {
	eachRule(t, func(t *testing.T, r simplify.Rule, typ ir.Type) {
		wildcards := variables(typ)
		wildcards['c'], wildcards['d'] = ir.Int(typ, 5), ir.Int(typ, 3)
		before, after := r.Sides(typ, wildcards)
		if got := simplify.ByRules(before); got == nil || got.String() != after.String() {
			t.Errorf("%v: the rules turn %v into %v, not %v", typ, before, got, after)
		}
		if s := simplify.New(); s.Expr(before) != s.Expr(after) {
			t.Errorf("%v: %v simplifies to %v, not %v", typ, before, s.Expr(before), s.Expr(after))
		}
	})
}

func TestFloatsKeepTheirEdgeCases(t *testing.T) {
	x := ir.NewVar("x", ir.Float32, ir.Param).Expr()
	for _, e := range []*ir.Expr{x.Sub(x), x.MulK(0), x.Div(x), x.Eq(x), x.Ne(x), x.Le(x), x.Lt(x.K(1)).Not(), x.AddK(1).AddK(1)} {
		if got := simplify.New().Expr(e); got.String() != e.String() {
			t.Errorf("%v becomes %v", e, got)
		}
	}
}
