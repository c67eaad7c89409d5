package lux

import (
	"context"
	"errors"
	"slices"

	"github.com/lux/lux/buffer"
)

// Realize compiles f, runs it once into a new buffer of the size that [Func.Sized] declared, and frees the
// code. To compute it many times, or with other outputs, keep the Pipeline that [Compile] gives.
func Realize[T Scalar](ctx context.Context, opts Options, f *Func[T], args ...Arg) (*buffer.Buffer[T], error) {
	p, err := Compile(opts, f)
	if err != nil {
		return nil, err
	}
	outputs, err := p.NewOutputs(args...)
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	out := buffer.Must(buffer.As[T](outputs[0]))
	if err := errors.Join(p.Run(ctx, append(slices.Clip(args), f.Into(out))...), p.Close()); err != nil {
		return nil, errors.Join(err, out.Close())
	}
	return out, nil
}
