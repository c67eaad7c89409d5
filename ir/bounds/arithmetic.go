package bounds

import (
	"math"

	"github.com/lux/lux/ir"
)

// codomains holds the limits of the functions that have them.
var codomains = map[ir.Op][2]float64{
	ir.OpSin: {-1, 1}, ir.OpCos: {-1, 1}, ir.OpFastSin: {-1, 1}, ir.OpFastCos: {-1, 1}, ir.OpTanh: {-1, 1}, ir.OpErf: {-1, 1},
	ir.OpAsin: {-math.Pi / 2, math.Pi / 2}, ir.OpAtan: {-math.Pi / 2, math.Pi / 2},
	ir.OpAcos: {0, math.Pi}, ir.OpAtan2: {-math.Pi, math.Pi},
}

// arithmetic bounds e's operation as if it could not overflow.
func (sc *Scope) arithmetic(e *ir.Expr) ir.Interval {
	switch e.Op {
	case ir.OpSelect, ir.OpIf:
		return Union(sc.Of(e.Args[1]), sc.Of(e.Args[2]))
	case ir.OpPromise:
		return Intersect(sc.Of(e.Args[0]), ir.Interval{Min: sc.Of(e.Args[1]).Min, Max: sc.Of(e.Args[2]).Max})
	case ir.OpReport:
		return sc.Of(e.Args[0])
	case ir.OpFloor, ir.OpCeil, ir.OpRound, ir.OpTrunc, ir.OpExp, ir.OpFastExp, ir.OpStrict:
		return sc.Of(e.Args[0]).Map(func(end *ir.Expr) *ir.Expr { return e.With(end) })
	case ir.OpSqrt, ir.OpLog, ir.OpFastLog:
		return sc.Of(e.Args[0]).Map(func(end *ir.Expr) *ir.Expr { return e.With(end.Max(end.K(0))) })
	case ir.OpNeg:
		return negated(sc.Of(e.Args[0]))
	case ir.OpAbs:
		return magnitude(sc.Of(e.Args[0]), e.Type)
	}
	if ends, ok := codomains[e.Op]; ok {
		return ir.Interval{Min: ir.Float(e.Type, ends[0]), Max: ir.Float(e.Type, ends[1])}
	}
	if !e.Op.IsBinary() {
		return ir.Interval{}
	}
	return sc.binary(e, sc.Of(e.Args[0]), sc.Of(e.Args[1]))
}

func (sc *Scope) binary(e *ir.Expr, a, b ir.Interval) ir.Interval {
	switch e.Op {
	case ir.OpAdd, ir.OpSaturatingAdd:
		return ir.Interval{Min: both(ir.OpAdd, a.Min, b.Min), Max: both(ir.OpAdd, a.Max, b.Max)}
	case ir.OpSub, ir.OpSaturatingSub:
		return ir.Interval{Min: both(ir.OpSub, a.Min, b.Max), Max: both(ir.OpSub, a.Max, b.Min)}
	case ir.OpMin:
		return ir.Interval{Min: both(ir.OpMin, a.Min, b.Min), Max: tighter(ir.OpMin, a.Max, b.Max)}
	case ir.OpMax:
		return ir.Interval{Min: tighter(ir.OpMax, a.Min, b.Min), Max: both(ir.OpMax, a.Max, b.Max)}
	case ir.OpMul:
		if isPoint(a) && !isPoint(b) {
			a, b = b, a
		}
		return sc.scaled(e, ir.OpMul, a, b)
	case ir.OpDiv:
		return sc.quotient(e, a, b)
	case ir.OpMod:
		return sc.remainder(e, a, b)
	case ir.OpAnd:
		return sc.withinWhole(e, sc.masked(a, b))
	case ir.OpShl, ir.OpShr:
		if e.Args[1].Op == ir.OpConst {
			return sc.shifted(e, a, b)
		}
		return sc.withinWhole(e, sc.shifted(e, a, b))
	}
	return ir.Interval{}
}

func isPoint(i ir.Interval) bool { return i.Bounded() && i.Min == i.Max }

func negated(i ir.Interval) ir.Interval {
	return ir.Interval{Min: i.Max, Max: i.Min}.Map(func(end *ir.Expr) *ir.Expr { return end.K(0).Sub(end) })
}

func magnitude(i ir.Interval, t ir.Type) ir.Interval {
	if !t.IsFloat() {
		t = ir.Index
	}
	flipped := negated(i)
	return ir.Interval{
		Min: tighter(ir.OpMax, tighter(ir.OpMax, i.Min, flipped.Min), ir.Int(t, 0)),
		Max: both(ir.OpMax, i.Max, flipped.Max),
	}
}

// atLeast reports whether all of i is known to be k or more.
func (sc *Scope) atLeast(i ir.Interval, k int64) bool {
	return i.Min != nil && sc.s.Proves(i.Min.K(k).Le(i.Min))
}

// scaled bounds a product, or a quotient whose divisor does not change sign.
func (sc *Scope) scaled(e *ir.Expr, op ir.Op, a, b ir.Interval) ir.Interval {
	by := func(k *ir.Expr) ir.Interval {
		ends := a.Map(func(end *ir.Expr) *ir.Expr { return ir.New(op, end, k) })
		flipped := ir.Interval{Min: ends.Max, Max: ends.Min}
		switch {
		case sc.atLeast(ir.Point(k), 0):
			return ends
		case sc.s.Proves(k.Le(k.K(0))):
			return flipped
		case e.Type.IsIndex():
			// The union uncrosses the ends of an empty interval.
			return sc.withinWhole(e, Union(ends, flipped))
		}
		return Union(ends, flipped)
	}
	if !b.Bounded() {
		return ir.Interval{}
	}
	return Union(by(b.Min), by(b.Max))
}

func (sc *Scope) quotient(e *ir.Expr, a, b ir.Interval) ir.Interval {
	switch {
	case isPoint(b), b.Bounded() && sc.s.Proves(b.Min.K(0).Lt(b.Min)):
		return sc.scaled(e, ir.OpDiv, a, b)
	case e.Type.IsFloat():
		return sc.withinWhole(e, ir.Interval{})
	case sc.atLeast(a, 0) && sc.atLeast(b, 0):
		return sc.withinWhole(e, ir.Interval{Min: ir.Coord(0), Max: a.Max})
	}
	return sc.withinWhole(e, Union(a, negated(a)))
}

func (sc *Scope) remainder(e *ir.Expr, a, b ir.Interval) ir.Interval {
	if isPoint(a) && isPoint(b) {
		return ir.Point(a.Min.Mod(b.Min))
	}
	i := ir.Interval{Min: ir.Coord(0)}
	if size := magnitude(b, ir.Index).Max; size != nil {
		i.Max = size.AddK(-1).Max(i.Min)
	}
	return sc.withinWhole(e, i)
}

func (sc *Scope) masked(a, b ir.Interval) ir.Interval {
	var i ir.Interval
	for _, side := range []ir.Interval{a, b} {
		if sc.atLeast(side, 0) {
			i = ir.Interval{Min: ir.Coord(0), Max: tighter(ir.OpMin, i.Max, side.Max)}
		}
	}
	return i
}

func (sc *Scope) shifted(e *ir.Expr, a, count ir.Interval) ir.Interval {
	if !count.Bounded() {
		return ir.Interval{}
	}
	r := sc.limits(count)
	if r.Min < 0 || r.Max > 30 {
		return ir.Interval{}
	}
	factor := ir.Interval{Min: ir.Coord(1 << r.Min), Max: ir.Coord(1 << r.Max)}
	if e.Op == ir.OpShl {
		return sc.scaled(e, ir.OpMul, a, factor)
	}
	return sc.scaled(e, ir.OpDiv, a, factor)
}
