package stream

import (
	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
)

// Config describes a stream.
type Config struct {
	Program lux.Program
	Options lux.Options
	// In has at least one source. The first gives the frames their Stamps.
	In []In
	// Outputs that go to no sink and no collector are still computed.
	Out     []Out
	Collect []Collector
	// Args are parameters, and the inputs that no source feeds. Those are copied, and uploaded once.
	Args []lux.Arg
	// PerFrame, if not nil, is called just before each frame's run. It appends to its list
	// the parameters for that frame alone, which override all others.
	PerFrame func(stamp frame.Stamp, list []lux.Arg) []lux.Arg
	// Frames, unless it is 0, ends the stream once the sources have given that many.
	Frames int
}

// An In connects a source to a program.
type In struct {
	source frame.Source
	inputs []lux.Untyped
}

// From feeds a source to one input: as grey if that has rank 2, and as RGB if it has rank 3, with white at 1
// or an integer type's greatest value. A mosaic keeps its samples. With no input named, it is the next that is free.
//
// Three inputs get the components as they are: Y′, Cb and Cr, each at its own resolution, or red, green and blue.
func From(source frame.Source, inputs ...lux.Any) In { return In{source, untyped(inputs)} }

// An Out connects a program to a sink.
type Out struct {
	sink    frame.Sink
	outputs []lux.Untyped
}

// To sends a sink one output, which is grey, RGB or RGBA. With no output named, it is the next that is free.
// One that declares no size has the first source's.
//
// Three outputs are Y′, Cb and Cr, with the first source's depth and colour.
func To(sink frame.Sink, outputs ...lux.Output) Out { return Out{sink, untyped(outputs)} }

// A Collector hands values to Go.
type Collector struct {
	of  []lux.Untyped
	use func(frame.Stamp, []*buffer.Untyped) error
}

// Collect calls use for each frame, in order, with the values of f, which must declare its size.
// The buffer is still on the device, and is valid until use returns. An error ends the stream.
func Collect[T lux.Scalar](f *lux.Func[T], use func(frame.Stamp, *buffer.Buffer[T]) error) Collector {
	return CollectAll(func(stamp frame.Stamp, values []*buffer.Untyped) error {
		return use(stamp, buffer.Must(buffer.As[T](values[0])))
	}, f)
}

// CollectAll is [Collect] for several Funcs of any types. An input that a source feeds may be among them.
func CollectAll(use func(frame.Stamp, []*buffer.Untyped) error, of ...lux.Any) Collector {
	return Collector{untyped(of), use}
}

// untyped leaves a nil as one that is not set, which is reported later.
func untyped[T lux.Any](list []T) []lux.Untyped {
	all := make([]lux.Untyped, len(list))
	for i, item := range list {
		if lux.Any(item) != nil {
			all[i] = item.Untyped()
		}
	}
	return all
}
