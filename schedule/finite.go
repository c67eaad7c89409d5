package schedule

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// A reach holds rough limits of a float's values other than NaN. Unlike the simplifier's
// ranges it mostly ignores rounding, and so can keep signs: that a Gaussian is at most 1, say.
type reach struct{ lo, hi float64 }

var anyReach = reach{math.Inf(-1), math.Inf(1)}

// hull is the reach of some values. A NaN among them comes of a limit that is only approached.
func hull(values ...float64) reach {
	for i, v := range values {
		if math.IsNaN(v) {
			values[i] = 0
		}
	}
	r := reach{slices.Min(values), slices.Max(values)}
	if r.lo < -1e30 {
		r.lo = anyReach.lo
	}
	if r.hi > 1e30 {
		r.hi = anyReach.hi
	}
	return r
}

func (r reach) times(b reach) reach { return hull(r.lo*b.lo, r.lo*b.hi, r.hi*b.lo, r.hi*b.hi) }

func (r reach) abs() reach { return hull(max(r.lo, -r.hi, 0), max(r.hi, -r.lo)) }

// isNeverInfinite reports whether a float is always NaN or finite.
func (sc valueScope) isNeverInfinite(e *ir.Expr) bool {
	return !math.IsInf(sc.reachOf(e).abs().hi, 0)
}

func (sc valueScope) reachOf(e *ir.Expr) reach {
	return reacher{sc, map[*ir.Expr]reach{}}.of(simplify.Interner().Expr(sc.expanded(e)))
}

type reacher struct {
	scope valueScope
	known map[*ir.Expr]reach
}

func (f reacher) of(e *ir.Expr) reach {
	r, ok := f.known[e]
	if !ok {
		r = f.node(e)
		f.known[e] = r
	}
	return r
}

func (f reacher) node(e *ir.Expr) reach {
	switch {
	case !e.Type.IsFloat():
		r := f.scope.of(e)
		return hull(float64(r.Min), float64(r.Max))
	case e.Op == ir.OpConst:
		return hull(e.Type.FloatOf(e.Bits))
	case e.Op == ir.OpVar && e.Var.Span().Bounded():
		return hull(f.of(e.Var.Min).lo, f.of(e.Var.Max).hi)
	case e.Op == ir.OpCall && e.Func.Table != nil:
		var values []float64
		for _, bits := range e.Func.Table {
			values = append(values, e.Type.FloatOf(bits))
		}
		return hull(values...)
	case e.Op == ir.OpCall && e.Func.Reduction && e.Func.Rank() == 0:
		return f.total(f.scope.g.Unit(e.Func))
	case e.Op == ir.OpMul:
		return f.product(factorsOf(e))
	case e.Type.IsHalf() || !e.Op.IsLanewise():
		return anyReach
	}
	return arithmeticReach(e.Op, f.of(e.Args[max(len(e.Args)-2, 0)]), f.of(e.Args[len(e.Args)-1]))
}

// total bounds a Sum that normalizes weights: if none of its terms is negative, it is at least the one in the middle.
func (f reacher) total(u *ir.Unit) reach {
	update := u.Stages[len(u.Stages)-1]
	fold, err := FoldOf(update)
	if err != nil || fold.Where != nil || !slices.Equal(fold.Ops, []ir.Op{ir.OpAdd}) || !isIdentity(u.Stages[0].Writes[0].Value, ir.OpAdd) ||
		!f.scope.isNeverEmpty(update) || f.scope.over(update.Ranges...).reachOf(fold.Terms[0]).lo < 0 {
		return anyReach
	}
	middle := ir.Substitution()
	for _, r := range update.Ranges {
		middle.Replace(r.Var.Expr(), r.Min.Add(r.Extent.DivK(2)))
	}
	return reach{max(f.scope.over().reachOf(middle.Expr(fold.Terms[0])).lo, 0), anyReach.hi}
}

// product knows that a square is not negative.
func (f reacher) product(factors []*ir.Expr) reach {
	all := hull(1)
	for len(factors) > 0 {
		r := f.of(factors[0])
		if twin := slices.Index(factors[1:], factors[0]); twin >= 0 {
			r, factors = r.abs().times(r.abs()), slices.Delete(factors, twin+1, twin+2)
		}
		all, factors = all.times(r), factors[1:]
	}
	return all
}

// cancelled bounds the rounding of a sum where that could bring it to zero.
func cancelled(a, b float64) float64 {
	if a*b < 0 {
		return min(math.Abs(a), math.Abs(b)) / (1 << 16)
	}
	return 0
}

// arithmeticReach takes the reaches of an operation's last two operands.
func arithmeticReach(op ir.Op, a, b reach) reach {
	switch op {
	case ir.OpCast, ir.OpStrict, ir.OpSelect, ir.OpIf, ir.OpMin, ir.OpMax:
		return hull(a.lo, a.hi, b.lo, b.hi)
	case ir.OpSqrt:
		return hull(math.Sqrt(a.lo), math.Sqrt(a.hi))
	case ir.OpNeg:
		return hull(-a.lo, -a.hi)
	case ir.OpAbs:
		return a.abs()
	case ir.OpAdd:
		return reach{hull(a.lo + b.lo - cancelled(a.lo, b.lo)).lo, hull(a.hi + b.hi + cancelled(a.hi, b.hi)).hi}
	case ir.OpSub:
		return arithmeticReach(ir.OpAdd, a, reach{-b.hi, -b.lo})
	case ir.OpDiv:
		if b.lo >= 0 || b.hi <= 0 {
			sign, size := math.Copysign(1, b.lo+b.hi), b.abs()
			return a.times(hull(sign/size.lo, sign/size.hi))
		}
	case ir.OpExp, ir.OpFastExp:
		return hull(math.Exp(a.lo)/2, 2*math.Exp(a.hi))
	case ir.OpSin, ir.OpCos, ir.OpTanh, ir.OpErf:
		return hull(-1, 1)
	}
	return anyReach
}
