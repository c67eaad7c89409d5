package lux

import (
	"slices"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/simplify"
)

// Cut gives a program that reads inputs in the place of some of prog's Funcs, and those inputs, in the
// same order. So the parts of a program can be run apart, on different targets. Each input is taken to
// stay within the bounds of its Func's values, so that what it indexes keeps its region. What is no Func, or
// has more dimensions than a buffer, is left as it is and has the zero Untyped.
func (prog Program) Cut(funcs ...Untyped) (rest Program, inputs []Untyped) {
	values := bounds.Analyze(simplify.New(), bounds.Normalize(prog.graph())).Scope(nil)
	prog.Replace = slices.Clone(prog.Replace)
	for _, u := range funcs {
		if u.IRStage() == nil || u.Rank() > buffer.MaxRank {
			inputs = append(inputs, Untyped{})
			continue
		}
		in := Untyped{newInput(u.Name(), u.Type(), u.Rank())}
		inputs = append(inputs, in)
		span := values.Of(ir.Call(u.f, slices.Repeat([]*ir.Expr{ir.Coord(0)}, u.Rank())...))
		read := in.converted(u.Name(), func(e *ir.Expr) *ir.Expr { return within(e, span) }).f
		read.Starts, read.Sizes = u.f.Starts, u.f.Sizes
		prog.replaceAll(u.f, read)
	}
	return prog, inputs
}

// within tells the compiler the bounds of e. A clamp would turn a float's NaN into a number.
func within(e *ir.Expr, span ir.Interval) *ir.Expr {
	if !span.Bounded() || e.Type.IsBool() {
		return e
	}
	lo, hi := ir.Cast(e.Type, span.Min), ir.Cast(e.Type, span.Max)
	if e.Type.IsFloat() {
		return ir.New(ir.OpPromise, e, lo, hi)
	}
	return e.Clamp(lo, hi)
}

// replaceAll also takes over where old was itself the replacement. If old is replaced already, that stays.
func (prog *Program) replaceAll(old, with *ir.Func) {
	taken := false
	for i, r := range prog.Replace {
		if taken = taken || r.old == old; r.with == old {
			prog.Replace[i].with = with
		}
	}
	if !taken {
		prog.Replace = append(prog.Replace, Replacement{old, with, with.Pos})
	}
}
