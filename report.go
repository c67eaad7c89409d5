package lux

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// An Operand is a [Value] of any type.
type Operand interface{ operand() *ir.Expr }

func (e Expr[T]) operand() *ir.Expr { return node(e) }

func operands(list []Operand) (exprs []*ir.Expr) {
	for _, o := range list {
		if isNil(o) {
			o = mistake[int32]("a value to report is nil; pass an expression")
		}
		exprs = append(exprs, o.operand())
	}
	return exprs
}

// A RequireError is what a run returns when a [Require] does not hold.
type RequireError = plan.RequireError

// Require is value. If cond is false at a point where that is evaluated, the run fails
// with a [RequireError] that has this line, the message and the values shown. The
// kernels still run to their end, but no later extern stage does, and the outputs are left unfinished.
//
// Both sides of a [Select] are evaluated; only one side of an [If] is.
func Require[T Scalar](cond Value[bool], value Value[T], message string, shown ...Operand) Expr[T] {
	return Expr[T]{ir.Report(true, ir.Caller(), message, node(value), node(cond).Not(), operands(shown)...)}
}

// Print is value. Each time that it is evaluated, a line with the text, the value and
// the others goes to Options.Print. The lines are written when the run ends.
func Print[T Scalar](value Value[T], text string, others ...Operand) Expr[T] {
	return PrintWhen(K(true), value, text, others...)
}

// PrintWhen is [Print] at the points where cond is true.
func PrintWhen[T Scalar](cond Value[bool], value Value[T], text string, others ...Operand) Expr[T] {
	v := node(value)
	return Expr[T]{ir.Report(false, ir.Caller(), text, v, node(cond), append([]*ir.Expr{v}, operands(others)...)...)}
}

// PromiseClamped is v, which must lie from lo to hi, so that it can be a coordinate.
// A run in which it does not fails, as for [Require].
func PromiseClamped[T Number | Half](v, lo, hi Value[T]) Expr[T] {
	value, least, most := Expr[T]{node(v)}, Expr[T]{node(lo)}, Expr[T]{node(hi)}
	within := least.Le(value).And(value.Le(most))
	return Clamp(Require(within, value, "a value is outside its promised range (value, min, max)", value, least, most), least, most)
}
