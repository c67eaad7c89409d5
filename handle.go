package lux

import (
	"context"
	"reflect"
	"sync/atomic"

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

// handleBindings numbers the calls of Bind. The number is the handle's scalar, so
// that what is memoized is computed again for another value.
var handleBindings atomic.Uint64

// Bind sets the handle for one run.
func (h Handle[T]) Bind(value T) Arg {
	return Arg{param: h.v, bits: handleBindings.Add(1), handle: &value}
}

// handleKey finds a handle's value in the context of a run.
type handleKey struct{ binding uint64 }

func withHandles(ctx context.Context, args []Arg) context.Context {
	for _, arg := range args {
		if arg.handle != nil {
			ctx = context.WithValue(ctx, handleKey{arg.bits}, arg.handle)
		}
	}
	return ctx
}

// In gives the handle's value, in an extern stage that lists it.
func (h Handle[T]) In(call *Call) T {
	if value, ok := call.ctx.Value(handleKey{call.scalar(h.uses().scalars[0])}).(*T); ok {
		return *value
	}
	return h.fallback
}

func (h Handle[T]) uses() uses {
	if h.v == nil {
		return uses{scalars: []*ir.Expr{mistake[uint64]("a handle is not set; make it with lux.NewHandle").node}}
	}
	return uses{scalars: []*ir.Expr{h.v.Expr()}}
}
