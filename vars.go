package lux

import (
	"fmt"

	"github.com/lux/lux/ir"
)

// A Var is a coordinate to define Funcs in terms of, and the name of a loop in a
// schedule. Vars are told apart by identity: the name is only for messages.
type Var struct {
	Expr[int32]
	v *ir.Var
}

// NewVar makes a Var.
func NewVar(name string) Var { return newVar(name, ir.Pure) }

func newVar(name string, role ir.Role) Var { return varOf(ir.NewVar(name, ir.Index, role)) }

func varOf(v *ir.Var) Var { return Var{Expr[int32]{ir.Cast(ir.Int32, v.Expr())}, v} }

// IRVar implements schedule.Var.
func (v Var) IRVar() *ir.Var { return v.v }

// Vars are the coordinates of a Func, the one that is densest in memory first.
type Vars []Var

func (vars Vars) coords() (list []Value[int32]) {
	for _, v := range vars {
		list = append(list, v)
	}
	return list
}

func newVars(rank int) Vars {
	vars := make(Vars, rank)
	for d := range vars {
		vars[d] = NewVar(fmt.Sprint("d", d))
	}
	return vars
}

// An RVar is a coordinate that runs over a range, in an [Update] or a [Sum].
type RVar struct {
	Expr[int32]
	r ir.Range
}

// Range makes an RVar with extent values from min upwards. Both may use
// constants, parameters and the shapes of inputs.
func Range(name string, min, extent Value[int32]) RVar {
	v := newVar(name, ir.Ranged)
	return RVar{v.Expr, ir.Range{Var: v.v, Min: node(min), Extent: node(extent)}}
}

// Reversed is the same variable, run from its last value to its first.
func (r RVar) Reversed() RVar {
	r.r.Reversed = !r.r.Reversed
	return r
}

// IRVar implements schedule.Var.
func (r RVar) IRVar() *ir.Var { return r.r.Var }

// Over lists the ranges of an update, innermost first.
type Over []RVar

func (over Over) ranges() []ir.Range {
	var list []ir.Range
	for _, r := range over {
		if r.r.Var == nil {
			r = Range("?", mistake[int32]("a range is not set; make it with lux.Range"), I(1))
		}
		list = append(list, r.r)
	}
	return list
}
