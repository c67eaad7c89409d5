package simplify

import (
	"math"
	"math/bits"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// Infinity stands for any magnitude from here up.
const Infinity = 1 << 61

// A Range holds constant, inclusive limits of an integer.
type Range struct{ Min, Max int64 }

var everything = Range{-Infinity, Infinity}

// Finite reports whether both limits are known.
func (r Range) Finite() bool { return r.Min > -Infinity && r.Max < Infinity }

// Fits reports whether every value in r is a value of t.
func (r Range) Fits(t ir.Type) bool {
	lo, hi := t.Limits()
	return r.Finite() && r.Min >= lo && r.Max <= hi
}

// saturated makes a Range of limits that may be out of bounds, widening it if need be.
func saturated(lo, hi int64) Range {
	return Range{min(max(lo, -Infinity), Infinity-1), max(min(hi, Infinity), 1-Infinity)}
}

func (r Range) add(b Range) Range {
	sum := saturated(r.Min+b.Min, r.Max+b.Max)
	if min(r.Min, b.Min) == -Infinity {
		sum.Min = -Infinity
	}
	if max(r.Max, b.Max) == Infinity {
		sum.Max = Infinity
	}
	return sum
}

func (r Range) negated() Range { return Range{-r.Max, -r.Min} }

func (r Range) abs() Range { return Range{max(r.Min, -r.Max, 0), max(r.Max, -r.Min)} }

func (r Range) union(b Range) Range { return Range{min(r.Min, b.Min), max(r.Max, b.Max)} }

func (r Range) mul(b Range) Range {
	times := func(x, y int64) int64 {
		if p := float64(x) * float64(y); math.Abs(p) >= Infinity {
			return int64(math.Copysign(Infinity, p))
		}
		return x * y
	}
	p, q, u, v := times(r.Min, b.Min), times(r.Min, b.Max), times(r.Max, b.Min), times(r.Max, b.Max)
	return saturated(min(p, q, u, v), max(p, q, u, v))
}

func (r Range) div(b Range) Range {
	if b.Min <= 0 || !b.Finite() {
		if r.Min >= 0 && b.Min >= 0 {
			return Range{0, r.Max}
		}
		return r.union(r.negated())
	}
	q := r
	if r.Min > -Infinity {
		q.Min = min(eval.Div(r.Min, b.Min), eval.Div(r.Min, b.Max))
	}
	if r.Max < Infinity {
		q.Max = max(eval.Div(r.Max, b.Min), eval.Div(r.Max, b.Max))
	}
	return q
}

func typeRange(t ir.Type) Range {
	if t.IsIndex() || t.IsFloat() {
		return everything
	}
	return saturated(t.Limits())
}

// Range gives constant limits of every lane of an integer or boolean expression.
func (s *Simplifier) Range(e *ir.Expr) Range { return s.rangeOf(s.Expr(e)) }

// Exact gives the limits that e's own operation would have if it did not wrap.
func (s *Simplifier) Exact(e *ir.Expr) Range {
	return s.exact(e.With(ir.MapExprs(e.Args, s.Expr)...))
}

func (s *Simplifier) rangeOf(e *ir.Expr) Range {
	f := s.facts[e]
	if f.rng == nil {
		var r Range
		if e.Type == ir.Index && (e.Op == ir.OpAdd || e.Op == ir.OpSub) {
			r = s.bound(s.linear(e))
		} else {
			r = s.exact(e)
		}
		// A loop that never runs has its limits crossed; nothing is concluded from it.
		if r.Min > r.Max || !e.Type.IsIndex() && !r.Fits(e.Type) {
			r = typeRange(e.Type)
		}
		f.rng = &r
	}
	return *f.rng
}

func (s *Simplifier) exact(e *ir.Expr) Range {
	if e.Type.IsFloat() {
		return everything
	}
	if e.Op == ir.OpMul && e.Args[0] == e.Args[1] {
		size := s.rangeOf(e.Args[0]).abs()
		return size.mul(size)
	}
	if e.Op.IsBinary() {
		return binaryRange(e.Op, s.rangeOf(e.Args[0]), s.rangeOf(e.Args[1]))
	}
	switch e.Op {
	case ir.OpConst:
		if c, ok := e.AsInt(); ok {
			return saturated(c, c)
		}
	case ir.OpVar:
		return s.varRange(e.Var)
	case ir.OpCast:
		return s.castRange(e)
	case ir.OpSelect, ir.OpIf:
		return s.rangeOf(e.Args[1]).union(s.rangeOf(e.Args[2]))
	case ir.OpAbs:
		return s.rangeOf(e.Args[0]).abs()
	case ir.OpPopCount, ir.OpBitLen:
		return Range{0, int64(e.Type.Bits)}
	case ir.OpBroadcast, ir.OpShuffle, ir.OpPromise:
		return s.rangeOf(e.Args[0])
	case ir.OpRamp:
		return s.rangeOf(e.Args[0]).add(s.rangeOf(e.Args[1]).mul(Range{0, int64(e.Type.Lanes) - 1}))
	}
	return typeRange(e.Type)
}

func (s *Simplifier) varRange(v *ir.Var) Range {
	r := typeRange(v.Type)
	if v.Min != nil {
		r.Min = s.Range(v.Min).Min
	}
	if v.Max != nil {
		r.Max = s.Range(v.Max).Max
	}
	return r
}

func (s *Simplifier) castRange(e *ir.Expr) Range {
	from, all := e.Args[0], typeRange(e.Type)
	switch {
	case e.Type.IsBool():
		return all
	case from.Type.IsFloat():
		f := s.FloatRange(from)
		limit := func(v float64) int64 { return int64(min(max(v, float64(all.Min)), float64(all.Max))) }
		r := saturated(limit(f.Min), limit(f.Max))
		if f.NaN {
			return r.union(Range{})
		}
		return r
	case from.Type.IsIndex():
		r, fits := s.rangeOf(from), typeRange(ir.Int32)
		return Range{max(r.Min, fits.Min), min(r.Max, fits.Max)}
	}
	return s.rangeOf(from)
}

func binaryRange(op ir.Op, a, b Range) Range {
	natural := a.Min >= 0 && b.Min >= 0
	switch {
	case op == ir.OpAdd, op == ir.OpSaturatingAdd:
		return a.add(b)
	case op == ir.OpSub, op == ir.OpSaturatingSub:
		return a.add(b.negated())
	case op == ir.OpMul:
		return a.mul(b)
	case op == ir.OpDiv:
		return a.div(b)
	case op == ir.OpMod && b.Finite():
		return Range{0, max(b.Max-1, -b.Min-1, 0)}
	case op == ir.OpMod:
		return Range{0, Infinity}
	case op == ir.OpMin:
		return Range{min(a.Min, b.Min), min(a.Max, b.Max)}
	case op == ir.OpMax:
		return Range{max(a.Min, b.Min), max(a.Max, b.Max)}
	case op == ir.OpAnd && natural:
		return Range{0, min(a.Max, b.Max)}
	case op == ir.OpAnd && b.Min >= 0:
		return Range{0, b.Max}
	case (op == ir.OpOr || op == ir.OpXor) && natural:
		return saturated(0, 1<<bits.Len64(uint64(a.Max|b.Max))-1)
	case op == ir.OpShl && b.Min >= 0 && b.Max < 60:
		return a.mul(Range{1 << b.Min, 1 << b.Max})
	case op == ir.OpShr && b.Min >= 0 && b.Max < 60:
		return a.div(Range{1 << b.Min, 1 << b.Max})
	}
	return everything
}

// byRange decides what the ranges of integer operands decide.
func byRange(s *Simplifier, e *ir.Expr) *ir.Expr {
	if e.Type.IsInteger() {
		if r := s.rangeOf(e); r.Min == r.Max {
			return ir.Int(e.Type, r.Min)
		}
	}
	if len(e.Args) != 2 || !e.Args[0].Type.IsInteger() {
		return nil
	}
	x, y := e.Args[0], e.Args[1]
	a, b := s.rangeOf(x), s.rangeOf(y)
	switch {
	case !a.Finite() || !b.Finite():
	case e.Op == ir.OpMin && a.Max <= b.Min, e.Op == ir.OpMax && a.Min >= b.Max, e.Op == ir.OpMod && a.Min >= 0 && a.Max < b.Min:
		return x
	case e.Op == ir.OpMin && a.Min >= b.Max, e.Op == ir.OpMax && a.Max <= b.Min:
		return y
	case e.Op == ir.OpLt && a.Max < b.Min, e.Op == ir.OpLe && a.Max <= b.Min:
		return ir.True
	case e.Op == ir.OpLt && a.Min >= b.Max, e.Op == ir.OpLe && a.Min > b.Max:
		return ir.False
	case (e.Op == ir.OpEq || e.Op == ir.OpNe) && (a.Max < b.Min || b.Max < a.Min):
		return ir.Int(ir.Bool, map[ir.Op]int64{ir.OpNe: 1}[e.Op])
	}
	return nil
}
