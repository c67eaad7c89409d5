package lux

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/formula"
)

// Strict is v with every float operation in it done as it is written, and correctly rounded:
// none is fused, reordered or turned into a product with a reciprocal. The result is then
// bit-identical on every target, but for denormals, the sign of a zero and the bits of a NaN.
//
// That includes maths functions, fast or not, and reductions such as [Sum], which then run in order.
// It does not reach into the Funcs that v reads, inlined or not: make their definitions Strict too.
func Strict[T Scalar](v Value[T]) Expr[T] {
	s := &strictener{copies: map[*ir.Func]*ir.Func{}}
	s.Rewriter = ir.NewRewriter(s.expr)
	return Expr[T]{s.Expr(node(v))}
}

type strictener struct {
	*ir.Rewriter
	copies map[*ir.Func]*ir.Func
}

func (s *strictener) expr(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	switch {
	case e.Op == ir.OpStrict:
		return r.Expr(e.Args[0])
	case e.Op.IsMaths() && e.Type.IsFloat():
		// The evaluator, and the host for what is uniform, then follow the formula too.
		return r.Expr(formula.Maths(e))
	case e.Op == ir.OpCall && e.Func.Reduction:
		return ir.Call(s.reduction(e.Func), r.Operands(e).Args...)
	}
	return ir.Strict(r.Operands(e))
}

// reduction is a strict copy of the Func behind a Sum or the like.
func (s *strictener) reduction(f *ir.Func) *ir.Func {
	if s.copies[f] == nil {
		c := ir.NewFunc(f.Name, f.Type, f.Rank(), f.Pos)
		c.Reduction, s.copies[f] = true, c
		for _, stage := range f.Stages {
			stage = stage.Map(s.Expr)
			for i, w := range stage.Writes {
				if w.Func == f {
					stage.Writes[i].Func = c
				}
			}
			c.Stages = append(c.Stages, stage)
		}
	}
	return s.copies[f]
}
