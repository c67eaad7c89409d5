package lower

import "github.com/lux/lux/ir"

// vectorize turns each vectorized loop into vector operations. Where a guard
// would switch off some lanes, the loop runs one lane at a time instead.
func vectorize(l *lowering, launch *ir.Launch) {
	launch.Kernel.Body = ir.Transform(launch.Kernel.Body, func(s ir.Stmt) ir.Stmt {
		loop, ok := s.(*ir.For)
		if !ok || loop.Kind != ir.Vectorized {
			return s
		}
		v := l.newVectorizer(loop)
		body, serial := v.stmt(loop.Body), &ir.For{Var: loop.Var, Masked: loop.Masked, Body: compact(loop.Body)}
		if v.diverges {
			return serial
		}
		return l.s.Stmt(&ir.If{Cond: v.full, Then: body, Else: serial})
	})
}

// compact keeps, of each pair that unrolling made, the side that suits any case.
func compact(s ir.Stmt) ir.Stmt {
	return ir.Transform(s, func(s ir.Stmt) ir.Stmt {
		if pair, ok := s.(*ir.If); ok && pair.Else != nil {
			return pair.Else
		}
		return s
	})
}

type vectorizer struct {
	*lowering
	lane  *ir.Var
	lanes int
	exprs *ir.Rewriter
	// private marks what is allocated inside the loop, once for each lane.
	private map[*ir.Func]bool
	// inside reports whether an expression has a value only inside the loop's body.
	inside func(*ir.Expr) bool
	// full is the condition that every lane passes every guard.
	full *ir.Expr
	// diverges says that the lanes' control flow differs in some other way.
	diverges bool
}

func (l *lowering) newVectorizer(loop *ir.For) *vectorizer {
	v := &vectorizer{lowering: l, lane: loop.Var, lanes: l.fixedExtent(loop), private: map[*ir.Func]bool{}, full: ir.True}
	v.exprs = ir.NewRewriter(v.expr)
	bound := boundIn(loop.Body)
	v.inside = ir.Contains(func(e *ir.Expr) bool { return e.Func != nil || bound[e.Var] })
	return v
}

func (v *vectorizer) wide(e *ir.Expr) *ir.Expr { return ir.Broadcast(v.exprs.Expr(e), v.lanes) }

// index is the vector of the places in f that the lanes reach at e.
func (v *vectorizer) index(f *ir.Func, e *ir.Expr) *ir.Expr {
	if v.private[f] {
		e = v.s.Expr(e.MulK(int64(v.lanes)).Add(v.lane.Expr()))
	}
	if whole := v.withoutRemainders(e); v.isAffine(whole) {
		e = whole
	} else if ramp := v.stridedBy(e); ramp != nil {
		return ramp
	}
	return v.exprs.Expr(e)
}

// stridedBy gives index as a ramp, if its lanes are a run-time distance apart. Otherwise it is nil.
func (v *vectorizer) stridedBy(index *ir.Expr) *ir.Expr {
	moving, base := v.s.Separate(index, ir.Uses(v.lane))
	if ir.ReadsMemory()(moving) {
		return nil
	}
	step := v.s.Expr(ir.Substitute(v.lane, ir.Coord(1)).Expr(moving))
	if !v.s.Proves(moving.Eq(step.Mul(v.lane.Expr()))) || v.exprs.Expr(base).Type.IsVector() || v.exprs.Expr(step).Type.IsVector() {
		return nil
	}
	return ir.Ramp(base, step, v.lanes)
}

// withoutRemainders writes x % k as x - k*(x/k). In an index, that cancels the
// quotient of a fused loop whose parts are neighbours in memory.
func (v *vectorizer) withoutRemainders(index *ir.Expr) *ir.Expr {
	return v.s.Expr(ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		switch {
		case e.Op == ir.OpAdd, e.Op == ir.OpMul:
			return r.Operands(e)
		case e.Op == ir.OpMod && v.s.Range(e.Args[1]).Min > 0 && ir.Uses(v.lane)(e):
			return e.Args[0].Sub(e.Args[0].Div(e.Args[1]).Mul(e.Args[1]))
		}
		return e
	}).Expr(index))
}

func (v *vectorizer) isAffine(e *ir.Expr) bool {
	_, _, affine := v.s.Affine(e, v.lane)
	return affine
}

// expr leaves what all lanes share as a scalar.
func (v *vectorizer) expr(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpLoad {
		index := v.index(e.Func, e.Args[0])
		return ir.Load(e.Type.WithLanes(int(index.Type.Lanes)), e.Func, index)
	}
	if e.Type.IsIndex() {
		if step, rest, ok := v.s.Affine(e, v.lane); ok && step != 0 && !r.Expr(rest).Type.IsVector() {
			return ir.Ramp(rest, ir.Coord(step), v.lanes)
		}
	}
	for _, a := range e.Args {
		if r.Expr(a).Type.IsVector() {
			return &ir.Expr{Op: e.Op, Type: e.Type.WithLanes(v.lanes), Args: ir.MapExprs(e.Args, v.wide)}
		}
	}
	return r.Operands(e)
}

func (v *vectorizer) stmt(s ir.Stmt) ir.Stmt {
	switch s := s.(type) {
	case *ir.Store:
		store := &ir.Store{Func: s.Func, Index: ir.Broadcast(v.index(s.Func, s.Index), v.lanes), Value: v.wide(s.Value), Atomic: s.Atomic}
		if s.Pred != nil {
			store.Pred = v.wide(s.Pred)
		}
		return store
	case *ir.Append:
		return ir.MapOwnExprs(s, v.wide)
	case *ir.Let:
		held := ir.NewVar(s.Var.Name, s.Var.Type.WithLanes(v.lanes), ir.Local)
		v.exprs.Replace(s.Var.Expr(), held.Expr())
		return &ir.Let{Var: held, Value: v.wide(s.Value), Body: v.stmt(s.Body)}
	case *ir.Allocate:
		v.private[s.Func] = true
		return &ir.Allocate{Func: s.Func, Size: s.Size.MulK(int64(v.lanes)), Memory: s.Memory, Body: v.stmt(s.Body)}
	case *ir.For:
		span := s.Var.Span().Map(v.exprs.Expr)
		v.diverges = v.diverges || span.Min.Type.IsVector() || span.Max.Type.IsVector()
	case *ir.If:
		if s.Else == nil {
			return &ir.If{Cond: v.guard(s.Cond), Then: v.stmt(s.Then)}
		}
	}
	return ir.MapChildren(s, v.stmt)
}

// guard returns what is left of cond once all lanes are known to pass it.
func (v *vectorizer) guard(cond *ir.Expr) *ir.Expr {
	if scalar := v.exprs.Expr(cond); !scalar.Type.IsVector() {
		return scalar
	}
	if cond.Op == ir.OpAnd {
		return v.guard(cond.Args[0]).And(v.guard(cond.Args[1]))
	}
	v.diverges = v.diverges || v.inside(cond)
	for lane := range v.lanes {
		if lane == 0 || lane == v.lanes-1 || !v.isMonotonic(cond) {
			v.full = v.full.And(ir.Substitute(v.lane, ir.Coord(lane)).Expr(cond))
		}
	}
	return ir.True
}

func (v *vectorizer) isMonotonic(cond *ir.Expr) bool {
	return cond.Op == ir.OpLt && cond.Args[0].Type.IsIndex() && v.isAffine(cond.Args[0].Sub(cond.Args[1]))
}
