package media

import (
	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Dump gives a Func with the values of src. Each run that succeeds writes all of them
// that it needed to path, as [Write] does. An .npy file takes any type and rank.
func Dump[T lux.Scalar](src lux.Source[T], path string, options WriteOptions) *lux.Func[T] {
	return lux.Inspect("dump", src, func(call *lux.Call, values *buffer.Buffer[T]) error {
		kept, err := wrappedCopy(values)
		if err == nil {
			call.OnSuccess(func() error { return Write(path, kept.Untyped(), options) })
		}
		return err
	})
}

// wrappedCopy needs no Close, which a run that fails would never reach.
func wrappedCopy[T lux.Scalar](b *buffer.Buffer[T]) (*buffer.Buffer[T], error) {
	values, err := b.Values()
	if err != nil {
		return nil, err
	}
	if b.Rank() == 0 {
		return buffer.WrapStrided(values, 0)
	}
	return buffer.Wrap(values, b.Extents()...)
}
