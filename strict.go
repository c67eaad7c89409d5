package lux

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/formula"
)

// Strict is v with every float operation in it done as it is written, and correctly rounded:
// none is fused, reordered or turned into a product with a reciprocal. The result is then
// bit-identical on every target, but for denormals, the sign of a zero and the bits of a NaN.
//
// That includes maths functions, fast or not, and reductions such as [Sum], which add one term
// after another however many there are. To schedule one, write Reduction(Strict(sum)).
// Strict does not reach into the Funcs that v reads, inlined or not: make their definitions Strict too.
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
	case e.Op == ir.OpCall && e.Func.Reduction && s.reduction(e.Func) != e.Func:
		return ir.Call(s.copies[e.Func], r.Operands(e).Args...)
	}
	return ir.Strict(r.Operands(e))
}

// reduction is the Func behind a Sum or the like, or a strict copy of it if it rounds anything.
func (s *strictener) reduction(f *ir.Func) *ir.Func {
	if s.copies[f] != nil {
		return s.copies[f]
	}
	// The update may write other Funcs too, as that of ArgMin does.
	update := f.Stages[len(f.Stages)-1]
	for _, w := range update.Writes {
		s.copies[w.Func] = w.Func
	}
	rounds := ir.Contains(func(e *ir.Expr) bool {
		return e.Type.IsFloat() && (e.Op.Rounds() || e.Op.IsMaths()) || e.Op == ir.OpCall && e.Func.Reduction && s.reduction(e.Func) != e.Func
	})
	if !slices.ContainsFunc(update.Exprs(), rounds) {
		return f
	}
	for _, w := range update.Writes {
		s.copies[w.Func] = ir.NewFunc(w.Func.Name, w.Func.Type, w.Func.Rank(), w.Func.Pos)
	}
	strict := s.stage(update)
	for i, w := range update.Writes {
		c := strict.Writes[i].Func
		c.Reduction, c.Stages = true, []*ir.Stage{s.stage(w.Func.Stages[0]), strict}
	}
	return s.copies[f]
}

func (s *strictener) stage(stage *ir.Stage) *ir.Stage {
	strict := stage.Map(s.Expr)
	for i, w := range strict.Writes {
		strict.Writes[i].Func = s.copies[w.Func]
	}
	return strict
}
