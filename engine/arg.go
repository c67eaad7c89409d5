package engine

import (
	"context"
	"fmt"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// An Arg gives one input, output or parameter its value for a run. Bind and Into make them.
type Arg struct {
	f      *ir.Func
	buffer *buffer.Untyped
	// region, if not nil, stands in for a buffer.
	region []buffer.Range

	param *ir.Var
	bits  uint64
	array []uint64
	// handle points to the value of a Handle.
	handle any
}

// BufferArg gives an input or an output its buffer.
func BufferArg(f *ir.Func, b *buffer.Untyped) Arg { return Arg{f: f, buffer: b} }

// RegionArg stands in for a buffer, where only its shape counts.
func RegionArg(f *ir.Func, region []buffer.Range) Arg {
	return Arg{f: f, region: append([]buffer.Range{}, region...)}
}

// ScalarArg gives a parameter the bits of its value.
func ScalarArg(v *ir.Var, bits uint64) Arg { return Arg{param: v, bits: bits} }

// ArrayArg gives their bits to all the elements of the array that starts with first.
func ArrayArg(first *ir.Var, bits []uint64) Arg { return Arg{param: first, array: bits} }

// HandleArg puts a pointer in the run's context, under the key v.
func HandleArg[T any](v *ir.Var, value *T) Arg { return Arg{param: v, bits: 1, handle: value} }

// Overrides reports whether a and b are for the same input, output or parameter.
func (a Arg) Overrides(b Arg) bool { return a.f == b.f && a.param == b.param }

// Buffer gives the input or output that a is for, and its buffer. Both are nil for a parameter.
func (a Arg) Buffer() (*ir.Func, *buffer.Untyped) { return a.f, a.buffer }

// Param gives the parameter that a is for, or nil.
func (a Arg) Param() *ir.Var { return a.param }

func (a Arg) isRegion() bool { return a.region != nil }

// An ArgError says which argument a run was refused for: one that is missing,
// unknown, out of range, too small or of the wrong kind. Nothing has been changed.
type ArgError struct {
	Name string
	Err  error
}

func (e *ArgError) Error() string { return e.Name + ": " + e.Err.Error() }

// Unwrap gives the cause.
func (e *ArgError) Unwrap() error { return e.Err }

func argErrorf(name, format string, args ...any) error {
	return &ArgError{name, fmt.Errorf(format, args...)}
}

// WithHandles gives extern stages the handles among args.
func WithHandles(ctx context.Context, args []Arg) context.Context {
	for _, arg := range args {
		if arg.handle != nil {
			ctx = context.WithValue(ctx, arg.param, arg.handle)
		}
	}
	return ctx
}

// CheckRange refuses a value that a parameter may not have.
func CheckRange(v *ir.Var, bits uint64) error {
	if v.Min == nil || lessOrEqual(v.Type, v.Min.Bits, bits) && lessOrEqual(v.Type, bits, v.Max.Bits) {
		return nil
	}
	return fmt.Errorf("%s is outside its range, %v to %v", v.Type.Format(bits), v.Min, v.Max)
}

func lessOrEqual(t ir.Type, a, b uint64) bool {
	switch {
	case t.IsFloat():
		return t.FloatOf(a) <= t.FloatOf(b)
	case t.IsSigned():
		return int64(a) <= int64(b)
	}
	return a <= b
}
