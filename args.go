package lux

import (
	"fmt"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
	"github.com/lux/lux/ir"
)

// An Arg gives one input, output or parameter its value for a run. Bind and Into make them.
type Arg = engine.Arg

// An ArgError says which argument a run was refused for: one that is missing,
// unknown, out of range, too small or of the wrong kind. Nothing has been changed.
type ArgError = engine.ArgError

func bufferArg[T Scalar](f *ir.Func, b *buffer.Buffer[T]) Arg {
	if b == nil {
		return engine.BufferArg(f, nil)
	}
	return engine.BufferArg(f, b.Untyped())
}

func argErrorf(name, format string, args ...any) error {
	return &ArgError{Name: name, Err: fmt.Errorf(format, args...)}
}
