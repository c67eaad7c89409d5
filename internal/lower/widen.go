package lower

import "github.com/lux/lux/ir"

func isNarrow(t ir.Type) bool { return t.IsInteger() && t.Bits < 32 }

// A widener holds 8- and 16-bit integers in 32 bits. Sums and products need only
// their operands' low bits, so a value is cut back to size only where it matters.
type widener struct {
	*lowering
	// exact gives each value as it is; loose may leave rubbish in the high bits.
	exact, loose *ir.Rewriter
	varies       func(*ir.Expr) bool
}

// widen leaves a device kernel no narrow arithmetic. Narrow values remain only where
// they are uniform, and so are hoisted, and as a cast of what a store writes to a buffer.
func widen(l *lowering, launch *ir.Launch) {
	w := &widener{lowering: l, varies: l.varying()}
	w.exact, w.loose = ir.NewRewriter(w.exactly), ir.NewRewriter(w.loosely)
	launch.Kernel.Body = w.stmt(launch.Kernel.Body)
}

func (w *widener) stmt(s ir.Stmt) ir.Stmt {
	if let, ok := s.(*ir.Let); ok && isNarrow(let.Var.Type) {
		held := ir.NewVar(let.Var.Name, let.Var.Type.WithBits(32), ir.Local)
		w.exact.Replace(let.Var.Expr(), held.Expr())
		return &ir.Let{Var: held, Value: w.exact.Expr(let.Value), Body: w.stmt(let.Body)}
	}
	out := ir.MapChildren(w.exact.Own(s), w.stmt)
	if store, ok := s.(*ir.Store); ok && isNarrow(store.Value.Type) && w.layouts[store.Func].global {
		out.(*ir.Store).Value = ir.Cast(store.Value.Type, w.loose.Expr(store.Value))
	}
	return out
}

// lowBitsOnly reports whether the low bits of op's result depend only on its operands' low bits.
func lowBitsOnly(op ir.Op) bool {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpNot, ir.OpCast, ir.OpReinterpret:
		return true
	}
	return false
}

// inWord is e's operation on 32 bits, with operands from r.
func inWord(e *ir.Expr, r *ir.Rewriter) *ir.Expr {
	t := e.Type.WithBits(32)
	switch e.Op {
	case ir.OpConst:
		return ir.Const(t, e.Bits)
	case ir.OpCast, ir.OpReinterpret:
		return ir.Cast(t, r.Expr(e.Args[0]))
	}
	wide := *r.Operands(e)
	wide.Type = t
	return &wide
}

func (w *widener) loosely(_ *ir.Rewriter, e *ir.Expr) *ir.Expr {
	switch {
	case !isNarrow(e.Type), w.isOpaque(e):
		return w.exact.Expr(e)
	case e.Op == ir.OpCast && e.Args[0].Type.Bits < e.Type.Bits, !lowBitsOnly(e.Op), w.cannotWrap(e):
		return inWord(e, w.exact)
	}
	return inWord(e, w.loose)
}

// isOpaque reports whether e is widened only once it has been computed. The host
// computes what is uniform, and a cast from a float must saturate at its own type.
func (w *widener) isOpaque(e *ir.Expr) bool {
	return e.Op == ir.OpVar || e.Op != ir.OpConst && !w.varies(e)
}

func (w *widener) cannotWrap(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpConst, ir.OpSelect, ir.OpMin, ir.OpMax, ir.OpMod:
		return true
	case ir.OpLoad:
		// A kernel's own memory has a word for each value, and a spare lane may load one that was
		// never written. The guards of divisions and conversions rely on the range of its type.
		return false
	case ir.OpReinterpret, ir.OpNot:
		return false
	}
	return w.s.Exact(e).Fits(e.Type)
}

func (w *widener) exactly(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	switch {
	case !isNarrow(e.Type) && e.Op == ir.OpCast:
		return ir.Cast(e.Type, r.Expr(e.Args[0]))
	case !isNarrow(e.Type):
		return r.Operands(e)
	case w.isOpaque(e):
		return ir.Cast(e.Type.WithBits(32), e)
	case w.cannotWrap(e):
		return inWord(e, r)
	}
	value := w.loose.Expr(e)
	if !e.Type.IsSigned() {
		return value.And(value.K(1<<e.Type.Bits - 1))
	}
	spare := value.K(int64(32 - e.Type.Bits))
	return value.Shl(spare).Shr(spare)
}
