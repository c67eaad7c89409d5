package simplify

import "github.com/lux/lux/ir"

// byCasts removes casts that change no value, and moves arithmetic on
// coordinates that are used as values into the exact domain, where it is safe.
func byCasts(s *Simplifier, e *ir.Expr) *ir.Expr {
	switch {
	case e.Op == ir.OpCast:
		return s.castOfCast(e)
	case e.Op == ir.OpReinterpret && e.Args[0].Op == ir.OpReinterpret:
		return ir.Reinterpret(e.Type, e.Args[0].Args[0])
	case e.Op == ir.OpStrict && !e.Args[0].Op.Rounds():
		return e.Args[0]
	case len(e.Args) == 2 && e.Args[0].Type == ir.Int32:
		return s.asCoordinates(e)
	}
	return nil
}

func (s *Simplifier) castOfCast(e *ir.Expr) *ir.Expr {
	inner := e.Args[0]
	if inner.Op != ir.OpCast || !inner.Type.IsInteger() || !inner.Args[0].Type.IsInteger() {
		return nil
	}
	x := inner.Args[0]
	lossless := inner.Type.IsIndex() || s.Exact(inner).Fits(inner.Type)
	narrowing := e.Type.IsInteger() && !e.Type.IsIndex() && e.Type.Bits <= inner.Type.Bits
	if lossless || narrowing {
		return ir.Cast(e.Type, x)
	}
	return nil
}

// asCoordinates turns an operation on int32 views of coordinates, such as
// x%2 == 0, into one on the coordinates, if it cannot wrap.
func (s *Simplifier) asCoordinates(e *ir.Expr) *ir.Expr {
	var args [2]*ir.Expr
	for i, a := range e.Args {
		small := a.Op == ir.OpConst && s.rangeOf(a).Fits(ir.Int16)
		if !small && (a.Op != ir.OpCast || !a.Args[0].Type.IsIndex() || !s.facts[a].tame) {
			return nil
		}
		args[i] = ir.Cast(ir.Index, a)
	}
	exact := ir.New(e.Op, args[0], args[1])
	switch e.Op {
	case ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe:
		return exact
	case ir.OpMin, ir.OpMax, ir.OpMod, ir.OpDiv:
		return ir.Cast(ir.Int32, exact)
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		if r := s.Range(exact); r.Min > -ir.MaxCoordinate && r.Max < ir.MaxCoordinate {
			return ir.Cast(ir.Int32, exact)
		}
	}
	return nil
}
