package simplify

import (
	"math"

	"github.com/lux/lux/ir"
)

// A FloatRange holds limits of a float's values other than NaN.
type FloatRange struct {
	Min, Max float64
	NaN      bool
}

var anyFloat = FloatRange{math.Inf(-1), math.Inf(1), true}

// floatDepth is how far into an expression FloatRange looks.
const floatDepth = 12

// FloatRange finds the limits that clamps, integers and parameters put on a float,
// directly or through arithmetic.
func (s *Simplifier) FloatRange(e *ir.Expr) FloatRange {
	return floatRanger{s, map[*ir.Expr]FloatRange{}}.of(e, floatDepth)
}

type floatRanger struct {
	s     *Simplifier
	known map[*ir.Expr]FloatRange
}

func (f floatRanger) of(e *ir.Expr, depth int) FloatRange {
	if c, ok := e.AsFloat(); ok && !math.IsNaN(c) {
		return FloatRange{c, c, false}
	}
	if depth == 0 {
		return anyFloat
	}
	r, ok := f.known[e]
	if !ok {
		r = f.node(e, depth-1)
		f.known[e] = r
	}
	return r
}

func (f floatRanger) node(e *ir.Expr, depth int) FloatRange {
	switch {
	case e.Op == ir.OpVar && e.Var.Role == ir.Param && e.Var.Span().Bounded():
		return f.of(e.Var.Min, depth).union(f.of(e.Var.Max, depth))
	case e.Op == ir.OpStrict, e.Op == ir.OpBroadcast:
		return f.of(e.Args[0], depth)
	case e.Op == ir.OpSelect, e.Op == ir.OpIf:
		return f.of(e.Args[1], depth).union(f.of(e.Args[2], depth))
	case e.Op == ir.OpMin:
		return minRange(f.of(e.Args[0], depth), f.of(e.Args[1], depth))
	case e.Op == ir.OpMax:
		return minRange(f.of(e.Args[0], depth).negated(), f.of(e.Args[1], depth).negated()).negated()
	case e.Type.IsHalf():
		// Its rounding is too coarse for what follows.
	case e.Op == ir.OpFloor, e.Op == ir.OpCeil, e.Op == ir.OpRound, e.Op == ir.OpTrunc:
		r := f.of(e.Args[0], depth)
		return FloatRange{math.Floor(r.Min), math.Ceil(r.Max), r.NaN}
	case e.Op == ir.OpCast && !e.Args[0].Type.IsFloat():
		if r := f.s.Range(e.Args[0]); r.Finite() {
			return FloatRange{float64(r.Min), float64(r.Max), false}.rounded(0)
		}
	case e.Op.IsBinary() && e.Op.Rounds():
		return arithmeticRange(e.Op, f.of(e.Args[0], depth), f.of(e.Args[1], depth))
	}
	return anyFloat
}

func arithmeticRange(op ir.Op, a, b FloatRange) FloatRange {
	const tiny = 1e-20
	switch {
	case a.NaN || b.NaN:
	case op == ir.OpSub:
		return arithmeticRange(ir.OpAdd, a, b.negated())
	case op == ir.OpAdd:
		return FloatRange{a.Min + b.Min, a.Max + b.Max, false}.rounded(max(a.size(), b.size()))
	case op == ir.OpMul:
		p, q, u, v := a.Min*b.Min, a.Min*b.Max, a.Max*b.Min, a.Max*b.Max
		return FloatRange{min(p, q, u, v), max(p, q, u, v), false}.rounded(max(a.size(), b.size()) * tiny)
	case (b.Min > tiny || b.Max < -tiny) && b.size() < 1/tiny:
		return arithmeticRange(ir.OpMul, a, FloatRange{1 / b.Max, 1 / b.Min, false})
	}
	return anyFloat
}

// rounded widens r by more than rounding can, fused or not, if the operands are no larger than size.
func (r FloatRange) rounded(size float64) FloatRange {
	d := max(size, r.size())/(1<<20) + 1e-30
	if !(d < 1e20) {
		return anyFloat
	}
	return FloatRange{r.Min - d, r.Max + d, false}
}

func (r FloatRange) size() float64 { return max(-r.Min, r.Max) }

func (r FloatRange) negated() FloatRange { return FloatRange{-r.Max, -r.Min, r.NaN} }

func (r FloatRange) union(b FloatRange) FloatRange {
	return FloatRange{min(r.Min, b.Min), max(r.Max, b.Max), r.NaN || b.NaN}
}

// minRange allows for the minimum being one operand wherever the other is NaN.
func minRange(a, b FloatRange) FloatRange {
	r := FloatRange{min(a.Min, b.Min), min(a.Max, b.Max), a.NaN && b.NaN}
	if a.NaN {
		r.Max = max(r.Max, b.Max)
	}
	if b.NaN {
		r.Max = max(r.Max, a.Max)
	}
	return r
}
