package media

import (
	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Dump gives a Func with the values of src. Each run that reads it first writes all of
// them that it needs to path, as [Write] does. An .npy file takes any type and rank.
func Dump[T lux.Scalar](src lux.Source[T], path string, options WriteOptions) *lux.Func[T] {
	return lux.Inspect("dump", src, func(_ *lux.Call, values *buffer.Buffer[T]) error {
		return Write(path, values.Untyped(), options)
	})
}
