// Package eval defines what programs mean. It runs an algorithm as it was
// written, with no schedule and none of the compiler's rewrites.
//
// Every value is held as 64 bits, in the form that ir.Type.Wrap gives.
package eval

import "github.com/lux/lux/ir"

// Fold is the value of a lanewise node whose operands are all constants.
func Fold(e *ir.Expr) uint64 {
	var v [3]uint64
	for i, a := range e.Args {
		v[i] = a.Bits
	}
	return operatorOf(e)(v[0], v[1], v[2])
}

// An Env evaluates scalar expressions that read no memory.
type Env struct {
	// Threads is the value of any variable of that role. Set it before evaluating.
	Threads int

	vars map[*ir.Var]uint64
	done map[*ir.Expr]uint64
}

// NewEnv makes an Env in which no variable is set.
func NewEnv() *Env { return &Env{vars: map[*ir.Var]uint64{}, done: map[*ir.Expr]uint64{}} }

// Set gives v a value.
func (env *Env) Set(v *ir.Var, bits uint64) {
	env.vars[v] = bits
	clear(env.done)
}

// Lookup returns v's value, if it has one.
func (env *Env) Lookup(v *ir.Var) (uint64, bool) {
	bits, ok := env.vars[v]
	return bits, ok
}

// Int is the value of an integer or boolean expression.
func (env *Env) Int(e *ir.Expr) int64 { return int64(env.Bits(e)) }

// Bits is the value of e, all of whose variables must be set.
func (env *Env) Bits(e *ir.Expr) uint64 {
	switch e.Op {
	case ir.OpConst:
		return e.Bits
	case ir.OpVar:
		if e.Var.Role == ir.Threads {
			return uint64(max(env.Threads, 1))
		}
		bits, ok := env.vars[e.Var]
		if !ok {
			panic("eval: " + e.Var.Name + " has no value")
		}
		return bits
	}
	bits, ok := env.done[e]
	if !ok {
		var v [3]uint64
		for i, a := range e.Args {
			v[i] = env.Bits(a)
		}
		bits = operatorOf(e)(v[0], v[1], v[2])
		env.done[e] = bits
	}
	return bits
}
