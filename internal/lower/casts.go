package lower

import (
	"math"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/formula"
)

// expandCasts leaves only the conversions that processors have: none to or from
// a boolean, and from a float only if it is in range. A device has no saturating
// arithmetic either.
func expandCasts(l *lowering, launch *ir.Launch) {
	varies := l.varying()
	// narrowed marks the casts that lose nothing, as their operand has been clamped.
	narrowed := map[*ir.Expr]bool{}
	rewrite(launch.Kernel, func(e *ir.Expr) *ir.Expr {
		if len(e.Args) == 0 || !varies(e) {
			return e
		}
		x := e.Args[0]
		switch {
		case e.Op == ir.OpLikely:
			return x
		case e.Op == ir.OpEq && x.Type.IsBool():
			return x.Xor(e.Args[1]).Not()
		case e.Op == ir.OpNe && x.Type.IsBool():
			return x.Xor(e.Args[1])
		case launch.Kernel.Device && (e.Op == ir.OpSaturatingAdd || e.Op == ir.OpSaturatingSub):
			return formula.Saturating(e)
		case e.Op != ir.OpCast:
		case narrowed[x] && e.Type.IsInteger():
			return ir.Cast(e.Type, x.Args[0])
		case e.Type.IsBool():
			return x.Ne(x.K(0))
		case x.Type.IsBool():
			return x.Select(e.K(1), e.K(0))
		case x.Type.IsFloat() && e.Type.IsInteger():
			whole := l.saturate(e.Type, x)
			narrowed[whole] = e.Type.Bits < 32
			return whole
		}
		return e
	})
}

// saturate converts x to integer type t, with only the tests that its range needs.
func (l *lowering) saturate(t ir.Type, x *ir.Expr) *ir.Expr {
	lo, _ := t.Limits()
	top, bits := ir.Int(t, lo-1), int(t.Bits) // lo-1 wraps round to the greatest value
	if t.IsSigned() {
		bits--
	}
	// hi is the greatest float that fits. If it is not top itself, nothing between them exists.
	precision := x.Type.Mantissa() + 1
	hi := math.Ldexp(1, bits) - math.Ldexp(1, max(bits-precision, 0))
	r, safe := l.s.FloatRange(x), x
	if r.NaN && lo < 0 {
		safe = x.Eq(x).Select(x, x.K(0))
	}
	if r.Min <= float64(lo)-1 || r.NaN && lo == 0 {
		safe = safe.Max(x.K(lo))
	}
	if r.Max > hi {
		safe = safe.Min(ir.Float(x.Type, hi))
	}
	if t.Bits < 32 {
		return ir.Cast(t, ir.Cast(ir.Int32, safe))
	}
	if r.Max > hi && bits > precision {
		return ir.Float(x.Type, hi).Lt(x).Select(top, ir.Cast(t, safe))
	}
	return ir.Cast(t, safe)
}
