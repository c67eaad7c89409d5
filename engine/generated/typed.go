package generated

import (
	"cmp"
	"io"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/engine"
)

// What follows is called by generated Go files.

// Options says where to run. The zero value takes a real GPU if there is one, and otherwise the CPU.
type Options struct {
	// Target is "cpu", "cpu:LEVEL", or a Vulkan target such as "vulkan" or "vulkan:1". If it is empty, LUX_TARGET is used.
	Target string
	// Device, if not nil, is the Vulkan device to run on. Closing a pipeline leaves it open.
	Device engine.Device
	// Print takes the lines that the pipeline prints. The default is standard error.
	Print io.Writer
}

// Open makes the pipeline ready to run.
func (c *Code) Open(opts Options) (*engine.Pipeline, error) {
	contents, err := c.Contents()
	if err != nil {
		return nil, err
	}
	return contents.Plain.Open(contents.Plain.Interface, opts)
}

// Shared gives the one pipeline with the zero Options. It is opened anew after a failure, or the loss of its device.
func (c *Code) Shared() (p *engine.Pipeline, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if device := c.shared.Device(); device != nil && device.Err() != nil {
		_ = c.shared.Close() // its runs have reported the loss
		c.shared = nil
	}
	if c.shared == nil {
		c.shared, err = c.Open(Options{})
	}
	return c.shared, err
}

// takes is empty if the code cannot be used, which Open reports.
func (c *Code) takes() *engine.Interface {
	contents, err := c.Contents()
	if err != nil {
		return &engine.Interface{}
	}
	return contents.Plain.Interface
}

// Buffer gives the i'th of the inputs and outputs its buffer.
func Buffer[T buffer.Element](c *Code, i int, b *buffer.Buffer[T]) engine.Arg {
	switch all := c.takes().Buffers; {
	case i >= len(all):
		return engine.Arg{}
	case b == nil:
		return engine.BufferArg(all[i], nil)
	default:
		return engine.BufferArg(all[i], b.Untyped())
	}
}

// Param gives the parameter that starts at the i'th scalar its value, or an array's values.
// The scalars are those of the unit that has the most.
func Param[T buffer.Element](c *Code, i int, values ...T) engine.Arg {
	contents, err := c.Contents()
	if err != nil {
		return engine.Arg{}
	}
	all := cmp.Or(contents.Carrying, contents.Plain).Interface.Params
	bits := make([]uint64, len(values))
	for j, value := range values {
		bits[j] = buffer.Bits(value)
	}
	if all[i].Array == nil {
		return engine.ScalarArg(all[i], bits[0])
	}
	return engine.ArrayArg(all[i], bits)
}

// Output gives the i'th of some new outputs its type. It is nil if there are none.
func Output[T buffer.Element](outputs []*buffer.Untyped, i int) *buffer.Buffer[T] {
	if outputs == nil {
		return nil
	}
	return buffer.Must(buffer.As[T](outputs[i]))
}
