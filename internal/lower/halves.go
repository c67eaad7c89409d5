package lower

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/formula"
)

// A halver holds 16-bit floats as the uint16 of their bits.
type halver struct {
	*ir.Rewriter
	varies func(*ir.Expr) bool
	device bool
}

// expandHalves leaves a kernel no 16-bit floats: they are moved as bits, and computed in
// float32. They remain only where they are uniform, and so are hoisted, and on the host
// in a Float16's conversion to or from float32, which the processor may have.
func expandHalves(l *lowering, launch *ir.Launch) {
	h := &halver{varies: l.varying(), device: launch.Kernel.Device}
	h.Rewriter = ir.NewRewriter(h.expr)
	launch.Kernel.Body = h.stmt(launch.Kernel.Body)
}

func (h *halver) stmt(s ir.Stmt) ir.Stmt {
	if let, ok := s.(*ir.Let); ok && let.Var.Type.IsHalf() {
		held := ir.NewVar(let.Var.Name, ir.Uint16, ir.Local)
		h.Replace(let.Var.Expr(), held.Expr())
		return &ir.Let{Var: held, Value: h.Expr(let.Value), Body: h.stmt(let.Body)}
	}
	return ir.MapChildren(h.Own(s), h.stmt)
}

func (h *halver) expr(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	half := e.Type.IsHalf()
	switch {
	case !half && (len(e.Args) == 0 || !e.Args[0].Type.IsHalf()):
		return r.Operands(e)
	case !h.varies(e) && half:
		return ir.Reinterpret(ir.Uint16, e)
	case !h.varies(e):
		return e
	case e.Op == ir.OpReinterpret && !half:
		return ir.Reinterpret(e.Type, r.Expr(e.Args[0]))
	case e.Op == ir.OpCast && !half:
		return ir.Cast(e.Type, h.value(e.Args[0]))
	case !half:
		return h.inFloat32(e)
	}
	return h.bits(e)
}

// bits rewrites an expression whose type is a 16-bit float.
func (h *halver) bits(e *ir.Expr) *ir.Expr {
	const sign = 0x8000
	switch x := e.Args[0]; {
	case e.Op == ir.OpReinterpret:
		return ir.Reinterpret(ir.Uint16, h.Expr(x))
	case e.Op == ir.OpCast:
		return h.rounded(e.Type, formula.ForHalf(e.Type, h.value(x)))
	case e.Op == ir.OpNeg:
		return h.Expr(x).Xor(ir.Int(ir.Uint16, sign))
	case e.Op == ir.OpAbs:
		return h.Expr(x).And(ir.Int(ir.Uint16, sign-1))
	case e.Op == ir.OpPromise:
		return h.Expr(x)
	case e.Op == ir.OpStrict && !x.Op.Rounds():
		return h.Expr(x)
	case e.Op == ir.OpStrict:
		return h.rounded(e.Type, ir.Strict(h.inFloat32(x)))
	case e.Op.IsBinary(), e.Op.IsUnary():
		return h.rounded(e.Type, h.inFloat32(e))
	}
	moved := *h.Operands(e)
	moved.Type = ir.Uint16
	return &moved
}

func (h *halver) inFloat32(e *ir.Expr) *ir.Expr { return ir.New(e.Op, ir.MapExprs(e.Args, h.value)...) }

// value rewrites e, as a float32 if it is a 16-bit float.
func (h *halver) value(e *ir.Expr) *ir.Expr {
	switch {
	case !e.Type.IsHalf():
		return h.Expr(e)
	case !h.varies(e):
		return ir.Cast(ir.Float32, e)
	case h.leavesToBackEnd(e.Type):
		return ir.Cast(ir.Float32, ir.Reinterpret(e.Type, h.Expr(e)))
	}
	return formula.FromHalf(e.Type, h.Expr(e))
}

func (h *halver) rounded(t ir.Type, x *ir.Expr) *ir.Expr {
	if h.leavesToBackEnd(t) {
		return ir.Reinterpret(ir.Uint16, ir.Cast(t, x))
	}
	return formula.ToHalf(t, x)
}

func (h *halver) leavesToBackEnd(t ir.Type) bool { return !h.device && t == ir.Float16 }
