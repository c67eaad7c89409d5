package lower

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/formula"
)

// expandMaths writes out the maths functions, and what else a device has no instruction for.
func expandMaths(l *lowering, launch *ir.Launch) {
	k := launch.Kernel
	if !k.Device {
		rewrite(k, func(e *ir.Expr) *ir.Expr {
			if e.Op == ir.OpFastInverse || e.Op == ir.OpFastInverseSqrt {
				return e // the processor may have an estimate of its own
			}
			return formula.Maths(e)
		})
		return
	}
	k.Body = ir.NewRewriter(l.forStrictness).Stmt(k.Body)
	rewrite(k, formula.Maths)
	rewrite(k, func(e *ir.Expr) *ir.Expr {
		if (e.Op == ir.OpPopCount || e.Op == ir.OpBitLen) && e.Type.Bits == 64 {
			return formula.CountInWords(e)
		}
		if e.Op == ir.OpSqrt && l.s.FloatRange(e.Args[0]).Min < 0 {
			// SPIR-V leaves the root of a negative number undefined.
			return e.Args[0].Lt(e.K(0)).Select(ir.Float(e.Type, math.NaN()), e)
		}
		return e
	})
}

// forStrictness is forDrivers, but rounds a strict division or square root correctly.
func (l *lowering) forStrictness(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	if e.Op != ir.OpStrict {
		return l.forDrivers(r.Operands(e))
	}
	x := r.Operands(e.Args[0])
	switch safe := l.forDrivers(x); {
	case safe != x, e.Type.Bits == 64 && !l.Device.Int64:
		return ir.Strict(safe)
	case x.Op == ir.OpDiv:
		return formula.Quotient(x.Args[0], x.Args[1])
	case x.Op == ir.OpSqrt:
		return formula.Root(x.Args[0])
	}
	return ir.Strict(x)
}

// forDrivers avoids the float operations that drivers are known to get wrong.
func (l *lowering) forDrivers(e *ir.Expr) *ir.Expr {
	if !e.Type.IsFloat() {
		return e
	}
	keepsNaN := e.Type.Bits == 32 && l.Device.PreserveNaN32 || e.Type.Bits == 64 && l.Device.PreserveNaN64
	switch {
	case e.Op == ir.OpRound && e.Type.Bits == 64:
		// Lavapipe rounds these ties the wrong way.
		return formula.RoundToEven(e.Args[0])
	case (e.Op == ir.OpMul || e.Op == ir.OpDiv) && slices.ContainsFunc(e.Args, isZero):
		// Lavapipe folds these without regard to NaN and infinity.
		return withoutZero(e)
	case !keepsNaN && e.Op == ir.OpDiv && isInfinite(e.Args[1]):
		// NVIDIA's driver multiplies by zero instead, and then folds that.
		return withoutZero(e.Args[0].Mul(e.K(0)))
	case !keepsNaN && (e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul):
		// Nothing else stops such a device from taking x - x to be 0.
		return ir.Strict(e)
	}
	return e
}

func isZero(e *ir.Expr) bool {
	c, ok := e.AsFloat()
	return ok && c == 0
}

func isInfinite(e *ir.Expr) bool {
	c, ok := e.AsFloat()
	return ok && math.IsInf(c, 0)
}

// withoutZero rewrites a product or a quotient that has a constant zero operand.
func withoutZero(e *ir.Expr) *ir.Expr {
	x, zero, nan := e.Args[0], e.Args[1], ir.Float(e.Type, math.NaN())
	if isZero(x) {
		x, zero = zero, x
	}
	size := ir.New(ir.OpAbs, x)
	switch c, _ := zero.AsFloat(); {
	case e.Op == ir.OpMul:
		return size.Lt(ir.Float(e.Type, math.Inf(1))).Select(zero, nan)
	case zero == e.Args[0]:
		return zero.Lt(size).Select(zero, nan)
	default:
		return ir.Strict(x.Mul(ir.Float(e.Type, 1/c)))
	}
}
