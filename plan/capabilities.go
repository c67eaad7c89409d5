package plan

import "github.com/lux/lux/ir"

// Class is the broad kind of a Vulkan device.
type Class uint8

// The classes of device.
const (
	Discrete Class = iota + 1
	Integrated
	// Software is Vulkan on the processor, such as lavapipe.
	Software
)

// Capabilities holds every limit and feature of a Vulkan device that the
// compiler consults. Nothing reads them from anywhere else, so a profile can
// make one device stand in for a weaker one.
type Capabilities struct {
	Class Class

	MaxThreads        int   // invocations in a one-dimensional workgroup
	MaxGroups         int   // workgroups along any axis of one dispatch
	MaxSharedBytes    int   // shared memory per workgroup
	MaxStorageBuffers int   // storage buffers that one kernel may bind
	MaxBindingBytes   int64 // range of one storage buffer binding
	// MaxTexelBuffers is how many of the buffers that a kernel only reads it may bind
	// as texel buffers, and MaxTexelBytes how large each may be.
	MaxTexelBuffers int
	MaxTexelBytes   int64
	// PrefersTexels says that the device reads those faster than storage buffers.
	PrefersTexels bool
	// MaxLoopTrips is the number of loop iterations, summed over all loops, after
	// which the device silently stops an invocation. Zero means no such limit.
	MaxLoopTrips int64
	// MaxWork is about how many operations one submission may hold, and MaxSerialWork how many
	// of those may follow one another, so that a slow device of the kind stays well within its
	// driver's watchdog. Zero means no such limit.
	MaxWork, MaxSerialWork int64
	SubgroupSize           int
	// RunsBothBranches says that a branch that is not taken costs nearly as much as one that is.
	RunsBothBranches bool

	Storage8, Storage16 bool // narrow loads and stores in storage buffers
	Int64, Float64      bool
	// Atomics64 and AtomicFloatAdd, which is of float32, hold for both buffers and shared memory.
	Atomics64, AtomicFloatAdd bool
	// SubgroupArithmetic is the votes and the reductions of a subgroup.
	SubgroupArithmetic bool
	// PreserveNaN32 and PreserveNaN64 say that a shader may ask for the
	// SignedZeroInfNanPreserve mode, through SPV_KHR_float_controls.
	PreserveNaN32, PreserveNaN64 bool
	// RoundToEven32 and RoundToEven64 say the same of RoundingModeRTE.
	RoundToEven32, RoundToEven64 bool
}

// Fetches reports whether a kernel reads a buffer, whose first binding is its use'th, as texels.
func (c *Capabilities) Fetches(buf ir.KernelBuffer, use int) bool {
	return buf.Texture && !buf.Write && buf.Parts == 1 && buf.Func.Type.Bits <= 32 && use < c.MaxTexelBuffers
}
