package lower

import (
	"math/bits"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// expandDivision defines integer division and shifts for every operand, in terms
// of unsigned division by a divisor that is not zero, and shifts that are in range.
func expandDivision(l *lowering, launch *ir.Launch) {
	k := launch.Kernel
	// Ranges are asked of the original operands, of which more is known.
	k.Body = ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		out := r.Operands(e)
		switch {
		case !e.Type.IsInteger():
		case e.Op == ir.OpDiv, e.Op == ir.OpMod:
			d := division{out.Args[0], out.Args[1], l.s.Range(e.Args[0]), l.s.Range(e.Args[1]), k.Device}
			return d.expand(e.Op)
		case e.Op == ir.OpShl, e.Op == ir.OpShr:
			return shift(e.Op, out.Args[0], out.Args[1], l.s.Range(e.Args[1]))
		}
		return out
	}).Stmt(k.Body)
	k.Body = simplify.Interner().Stmt(k.Body)
}

type division struct {
	a, b           *ir.Expr
	aRange, bRange simplify.Range
	// multiply says that the back end is not trusted to find a cheap form itself.
	multiply bool
}

func (d division) expand(op ir.Op) *ir.Expr {
	if c, ok := d.b.AsInt(); ok && c > 0 && c&(c-1) == 0 {
		if op == ir.OpMod {
			return d.a.And(d.a.K(c - 1))
		}
		return d.a.Shr(d.a.K(int64(bits.TrailingZeros64(uint64(c)))))
	}
	result := d.quotient()
	if op == ir.OpMod {
		result = d.a.Sub(result.Mul(d.b))
	}
	if d.bRange.Min <= 0 && d.bRange.Max >= 0 {
		return d.b.Eq(d.b.K(0)).Select(d.b.K(0), result)
	}
	return result
}

func unsigned(e *ir.Expr) *ir.Expr {
	if c, ok := e.AsInt(); ok {
		return ir.Int(e.Type.WithKind(ir.KindUint), c)
	}
	return ir.Cast(e.Type.WithKind(ir.KindUint), e)
}

// quotient rounds down for a positive divisor by dividing the complement of a
// negative number, and negates that for a negative divisor.
func (d division) quotient() *ir.Expr {
	t, a, b := d.a.Type, d.a, d.b
	sign := a.Shr(a.K(int64(t.Bits) - 1))
	if d.aRange.Min < 0 {
		a = a.Xor(sign)
	}
	if d.bRange.Min < 0 {
		b = ir.New(ir.OpAbs, b)
	}
	a, b = unsigned(a), unsigned(b)
	if d.bRange.Min <= 0 {
		b = b.Max(b.K(1))
	}
	q := ir.Cast(t, d.unsignedQuotient(a, b))
	if d.aRange.Min < 0 {
		q = q.Xor(sign)
	}
	if d.bRange.Min < 0 {
		q = d.b.Lt(d.b.K(0)).Select(q.K(0).Sub(q), q)
	}
	return q
}

// unsignedQuotient divides a small number by a constant with one 32-bit multiplication.
func (d division) unsignedQuotient(a, b *ir.Expr) *ir.Expr {
	c, constant := b.AsInt()
	most := max(d.aRange.Max, -d.aRange.Min-1)
	if !d.multiply || !constant || a.Type.Bits != 32 || most >= 1<<24 {
		return a.Div(b)
	}
	for shift := range int64(32) {
		factor := (1<<shift + c - 1) / c
		if (factor*c-1<<shift)*most < 1<<shift && factor*most < 1<<32 {
			return a.MulK(factor).Shr(a.K(shift))
		}
	}
	return a.Div(b)
}

func shift(op ir.Op, x, count *ir.Expr, r simplify.Range) *ir.Expr {
	if r.Min >= 0 && r.Max < int64(x.Type.Bits) {
		return ir.New(op, x, count)
	}
	if r.Min >= 0 {
		return longShift(op, x, unsigned(count))
	}
	n := unsigned(ir.New(ir.OpAbs, count))
	return count.Lt(count.K(0)).Select(longShift(ir.OpShl+ir.OpShr-op, x, n), longShift(op, x, n))
}

// longShift shifts by an unsigned count, which may be the width or more.
func longShift(op ir.Op, x, count *ir.Expr) *ir.Expr {
	most := count.K(int64(x.Type.Bits) - 1)
	shifted := ir.New(op, x, ir.Cast(x.Type, count.Min(most)))
	if op == ir.OpShr && x.Type.IsSigned() {
		return shifted
	}
	return count.Le(most).Select(shifted, x.K(0))
}
