package lux

import (
	"reflect"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
)

// A Handle is a parameter that holds any Go value, for extern stages. Kernels never see it.
type Handle[T any] struct {
	v        *ir.Var
	fallback T
}

// NewHandle declares a handle, with the value that it has in a run that leaves it out.
func NewHandle[T any](name string, fallback T) Handle[T] {
	v := newParam(name, ir.Int(ir.Uint64, 0))
	v.Handle = reflect.TypeFor[T]().String()
	return Handle[T]{v, fallback}
}

// Bind sets the handle for one run.
func (h Handle[T]) Bind(value T) Arg { return engine.HandleArg(h.v, &value) }

// In gives the handle's value, in an extern stage that lists it.
func (h Handle[T]) In(call *Call) T {
	// The scalar says whether this run bound it: the context may also be an outer run's.
	if call.scalar(h.uses().scalars[0]) == 0 {
		return h.fallback
	}
	value, _ := call.ctx.Value(h.v).(*T)
	return *value
}

func (h Handle[T]) uses() uses {
	if h.v == nil {
		return uses{scalars: []*ir.Expr{mistake[uint64]("a handle is not set; make it with lux.NewHandle").node}}
	}
	return uses{scalars: []*ir.Expr{h.v.Expr()}}
}
