package lux

import (
	"fmt"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
)

// A Param is a scalar that each run may set. A new value never causes a compile.
type Param[T Scalar] struct{ Expr[T] }

// NewParam declares a parameter, with the value that it has in a run that leaves it out.
func NewParam[T Scalar](name string, fallback T) Param[T] {
	return Param[T]{Expr[T]{newParam(name, K(fallback).node).Expr()}}
}

func newParam(name string, fallback *ir.Expr) *ir.Var {
	v := ir.NewVar(name, fallback.Type, ir.Param)
	v.Pos, v.Default = ir.Caller(), fallback
	return v
}

const unsetParam = "a parameter is not set; make it with lux.NewParam or lux.NewParamArray"

// paramOf is the parameter that e reads, or nil if e is anything else.
func paramOf(e *ir.Expr) *ir.Var {
	if e == nil || e.Op != ir.OpVar || e.Var.Role != ir.Param {
		return nil
	}
	return e.Var
}

// Within returns a parameter like p that a run refuses outside lo…hi. The range
// also bounds the coordinates that are computed from it.
func (p Param[T]) Within(lo, hi T) Param[T] {
	old := paramOf(p.node)
	if old == nil {
		return Param[T]{mistake[T](unsetParam)}
	}
	v := newParam(old.Name, old.Default)
	v.Min, v.Max = K(lo).node, K(hi).node
	v.Default, v.Estimate = inRange(v, "default", old.Default), inRange(v, "estimate", old.Estimate)
	return Param[T]{Expr[T]{v.Expr()}}
}

// inRange is value, which may be nil, or a mistake if v cannot have it.
func inRange(v *ir.Var, what string, value *ir.Expr) *ir.Expr {
	if value == nil || value.Op != ir.OpConst {
		return value
	}
	if err := engine.CheckRange(v, value.Bits); err != nil {
		return ir.Mistake(v.Type, ir.Caller(), fmt.Sprintf("the %s of %s: %v", what, v.Name, err))
	}
	return value
}

// Estimate gives a typical value, which [Pipeline.Prepare] takes if it has no other, and returns p.
func (p Param[T]) Estimate(value T) Param[T] {
	if v := paramOf(p.node); v != nil {
		v.Estimate = inRange(v, "estimate", K(value).node)
	}
	return p
}

// Bind sets the parameter for one run.
func (p Param[T]) Bind(value T) Arg { return engine.ScalarArg(paramOf(p.node), buffer.Bits(value)) }

// maxParamArray is the most elements of a ParamArray. Longer arrays are inputs.
const maxParamArray = 256

// A ParamArray is a small array that each run may set, such as a colour matrix.
type ParamArray[T Scalar] struct{ elements []Value[T] }

// NewParamArray declares an array, with the values that it has in a run that leaves it out.
func NewParamArray[T Scalar](name string, fallback ...T) ParamArray[T] {
	if len(fallback) == 0 || len(fallback) > maxParamArray {
		return ParamArray[T]{[]Value[T]{mistake[T]("%s has %d values; it may have 1 to %d, and more belong in an Input", name, len(fallback), maxParamArray)}}
	}
	var a ParamArray[T]
	vars := make([]*ir.Var, len(fallback))
	for i, k := range fallback {
		vars[i] = newParam(name, K(k).node)
		vars[i].Array, a.elements = vars, append(a.elements, Expr[T]{vars[i].Expr()})
	}
	return a
}

// At is the i'th element. An index outside the array gives the nearest one.
func (a ParamArray[T]) At(i Value[int32]) Expr[T] {
	if len(a.elements) == 0 {
		return mistake[T](unsetParam).around(node(i))
	}
	return Mux(i, a.elements...)
}

// Bind sets all the elements for one run.
func (a ParamArray[T]) Bind(values ...T) Arg {
	if len(a.elements) == 0 {
		return Arg{}
	}
	bits := make([]uint64, len(values))
	for i, v := range values {
		bits[i] = buffer.Bits(v)
	}
	return engine.ArrayArg(paramOf(node(a.elements[0])), bits)
}
