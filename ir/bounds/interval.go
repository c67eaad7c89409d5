// Package bounds finds the intervals that expressions stay within, and from them
// the regions of Funcs that a computation needs.
package bounds

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// A Scope bounds expressions in which some variables range over intervals. Every
// other variable stands for itself. The ends of an integer's interval are exact
// coordinates, and those of a float's have its own type.
type Scope struct {
	s      *simplify.Simplifier
	values map[*ir.Func]ir.Interval
	vars   map[*ir.Var]ir.Interval
	varies func(*ir.Expr) bool
	known  map[*ir.Expr]ir.Interval
	// whole, if not nil, is a Scope whose variables range over all that these can.
	whole *Scope
}

// NewScope makes a Scope in which vars range over their intervals.
func NewScope(s *simplify.Simplifier, vars map[*ir.Var]ir.Interval) *Scope {
	return &Scope{s: s, vars: vars, known: map[*ir.Expr]ir.Interval{}, varies: ir.Contains(func(e *ir.Expr) bool {
		_, ranges := vars[e.Var]
		return ranges || e.Func != nil || e.Op == ir.OpReport
	})}
}

// Over makes a Scope in which loop variables, outermost first, take all their values.
func Over(s *simplify.Simplifier, loops ...*ir.Var) *Scope {
	vars := map[*ir.Var]ir.Interval{}
	for _, v := range loops {
		outer := NewScope(s, vars)
		span := v.Span().Map(s.Expr)
		if span.Bounded() {
			span = ir.Interval{Min: outer.Of(span.Min).Min, Max: outer.Of(span.Max).Max}
		}
		vars[v] = span
	}
	return NewScope(s, vars)
}

// Of gives an interval that holds every value of e, NaN aside.
func (sc *Scope) Of(e *ir.Expr) ir.Interval {
	i, ok := sc.known[e]
	if !ok {
		i = sc.s.Interval(sc.of(e))
		sc.known[e] = i
	}
	return i
}

func (sc *Scope) of(e *ir.Expr) ir.Interval {
	if lo, hi, ok := lookupLimits(e); ok {
		return ir.Interval{Min: both(ir.OpMin, sc.Of(lo).Min, sc.Of(hi).Min), Max: sc.Of(hi).Max}
	}
	switch t := e.Type; {
	case t.IsBool():
		return typeInterval(t)
	case !sc.varies(e) && (t.IsFloat() || t.IsIndex()):
		return ir.Point(e)
	case !sc.varies(e) && (sc.s.Range(e).Fits(ir.Int32)):
		return ir.Point(ir.Cast(ir.Index, e))
	case e.Op == ir.OpVar:
		return sc.vars[e.Var]
	case e.Func != nil:
		if i, ok := sc.values[e.Func]; ok {
			return i
		}
		return typeInterval(t)
	case e.Op == ir.OpCast:
		return sc.cast(e)
	case t.IsFloat() || t.IsIndex():
		return sc.arithmetic(e)
	}
	return sc.wrapped(e, sc.arithmetic(e))
}

// typeInterval treats the range of a type of 32 bits or more as unbounded: no
// buffer is that large.
func typeInterval(t ir.Type) ir.Interval {
	switch lo, hi := t.Limits(); {
	case t.IsFloat():
	case t.Bits < 32:
		return ir.Interval{Min: ir.Coord(lo), Max: ir.Coord(hi)}
	case lo == 0:
		return ir.Interval{Min: ir.Coord(0)}
	}
	return ir.Interval{}
}

// wrapped gives exact, the interval of e's operation without overflow, if there is none.
func (sc *Scope) wrapped(e *ir.Expr, exact ir.Interval) ir.Interval {
	switch e.Op {
	case ir.OpMin, ir.OpMax, ir.OpSelect, ir.OpIf, ir.OpPromise, ir.OpReport, ir.OpMod, ir.OpAnd:
		return exact
	}
	// The ends are coordinates, so they must fit those too.
	if exact.Bounded() && sc.limits(exact).Fits(e.Type) && sc.limits(exact).Fits(ir.Int32) {
		return exact
	}
	if r := sc.s.Range(e); r.Min >= -ir.MaxCoordinate && r.Max <= ir.MaxCoordinate {
		return sc.withinWhole(e, ir.Interval{Min: ir.Coord(r.Min), Max: ir.Coord(r.Max)})
	}
	return sc.withinWhole(e, typeInterval(e.Type))
}

// withinWhole narrows an interval that may be loose for want of a proof. One that
// succeeds for a whole region can fail for a part, which must still need no more.
func (sc *Scope) withinWhole(e *ir.Expr, i ir.Interval) ir.Interval {
	if sc.whole == nil {
		return i
	}
	return Intersect(i, sc.whole.Of(e))
}

func (sc *Scope) limits(i ir.Interval) simplify.Range {
	return simplify.Range{Min: sc.s.Range(i.Min).Min, Max: sc.s.Range(i.Max).Max}
}

func (sc *Scope) cast(e *ir.Expr) ir.Interval {
	from, to := e.Args[0].Type, e.Type
	i := sc.Of(e.Args[0])
	switch {
	case to.IsFloat():
		return i.Map(func(end *ir.Expr) *ir.Expr { return ir.Cast(to, end) })
	case from.IsFloat():
		return sc.truncated(to, i)
	case to.IsIndex(), to.IsSigned() && (to.Bits > from.Bits || to.Bits == from.Bits && from.IsSigned()):
		return i
	}
	return sc.wrapped(e, i)
}

// truncated bounds a cast to integer type t of the floats in i. The cast
// saturates, so it keeps their order.
func (sc *Scope) truncated(t ir.Type, i ir.Interval) ir.Interval {
	all, via := typeInterval(t), t
	if t.Bits >= 32 {
		via = ir.Int32
	}
	i = i.Map(func(end *ir.Expr) *ir.Expr { return ir.Cast(ir.Index, ir.Cast(via, end)) })
	if i.Bounded() {
		// An end that is NaN gives 0, and a region must not be left with its ends crossed.
		i = Union(i, ir.Interval{Min: i.Max, Max: i.Min})
	}
	// An end that may have stopped at a limit of int32 does not bound a wider type.
	lo, hi := ir.Int32.Limits()
	if via != t && i.Max != nil && sc.s.Range(i.Max).Max >= hi {
		i.Max = nil
	}
	if via != t && i.Min != nil && t.IsSigned() && sc.s.Range(i.Min).Min <= lo {
		i.Min = nil
	}
	return Intersect(i.Map(func(end *ir.Expr) *ir.Expr { return tighter(ir.OpMax, end, all.Min) }), all)
}

// both applies op to two ends, if both are known.
func both(op ir.Op, a, b *ir.Expr) *ir.Expr {
	if a == nil || b == nil {
		return nil
	}
	return ir.New(op, a, b)
}

// tighter applies op to two ends, either of which is a bound without the other.
func tighter(op ir.Op, a, b *ir.Expr) *ir.Expr {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return ir.New(op, a, b)
}

// Union is the smallest interval that holds a and b.
func Union(a, b ir.Interval) ir.Interval {
	return ir.Interval{Min: both(ir.OpMin, a.Min, b.Min), Max: both(ir.OpMax, a.Max, b.Max)}
}

// Intersect is the interval that a and b share.
func Intersect(a, b ir.Interval) ir.Interval {
	return ir.Interval{Min: tighter(ir.OpMax, a.Min, b.Min), Max: tighter(ir.OpMin, a.Max, b.Max)}
}
