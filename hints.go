package lux

import "github.com/lux/lux/ir"

// IRExpr implements schedule.Expr.
func (e Expr[T]) IRExpr() *ir.Expr { return e.node }

// If is Select, but evaluates only the side that it takes. That saves time where one
// side is costly and rare, and a [Require] in the other side is not checked. Both still
// count towards the region of input that is needed, and Sums and stored Funcs are computed for both.
func If[T Scalar](cond Value[bool], a, b Value[T]) Expr[T] {
	return Expr[T]{ir.New(ir.OpIf, node(cond), node(a), node(b))}
}

// Likely is cond, with the hint that it holds in all but the edges of the loops.
// Where it compares coordinates, the rest of the loops get code that does not test it.
func Likely(cond Value[bool]) Expr[bool] { return Expr[bool]{ir.New(ir.OpLikely, node(cond))} }

// UnsafePromiseClamped is v, which is taken to lie in lo…hi when regions are inferred.
// Nothing checks that, except on the evaluator: a coordinate that breaks the
// promise reads or writes outside its buffer. [PromiseClamped] is the checked form.
func UnsafePromiseClamped(v, lo, hi Value[int32]) Expr[int32] {
	return Expr[int32]{ir.New(ir.OpPromise, node(v), node(lo), node(hi))}
}

// poison is what the evaluator finds in an undefined cell, so that relying on one shows.
const poison = 0xA5A5A5A5A5A5A5A5

// Undefined is [Define] for a Func whose updates write every cell before it is read,
// so that nothing need be spent on a first value. Any other cell holds an arbitrary one.
func Undefined[T Scalar](name string, vars Vars) *Func[T] {
	f := Define(name, vars, Expr[T]{ir.Const(typeOf[T](), poison)})
	f.IRStage().Undefined = true
	return f
}
