package plan

import (
	"math"

	"github.com/lux/lux/ir"
)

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

// Within gives what both c and another have, with the other's class. How c really runs, its subgroups and its cap on loops, stays.
func (c Capabilities) Within(to Capabilities) Capabilities {
	return Capabilities{
		Class: to.Class, SubgroupSize: c.SubgroupSize, MaxLoopTrips: c.MaxLoopTrips,

		MaxWork:           min(c.MaxWork, to.MaxWork),
		MaxSerialWork:     min(c.MaxSerialWork, to.MaxSerialWork),
		MaxThreads:        min(c.MaxThreads, to.MaxThreads),
		MaxGroups:         min(c.MaxGroups, to.MaxGroups),
		MaxSharedBytes:    min(c.MaxSharedBytes, to.MaxSharedBytes),
		MaxStorageBuffers: min(c.MaxStorageBuffers, to.MaxStorageBuffers),
		MaxBindingBytes:   min(c.MaxBindingBytes, to.MaxBindingBytes),
		MaxTexelBuffers:   min(c.MaxTexelBuffers, to.MaxTexelBuffers),
		MaxTexelBytes:     min(c.MaxTexelBytes, to.MaxTexelBytes),

		Storage8:           c.Storage8 && to.Storage8,
		Storage16:          c.Storage16 && to.Storage16,
		Int64:              c.Int64 && to.Int64,
		Float64:            c.Float64 && to.Float64,
		Atomics64:          c.Atomics64 && to.Atomics64,
		AtomicFloatAdd:     c.AtomicFloatAdd && to.AtomicFloatAdd,
		SubgroupArithmetic: c.SubgroupArithmetic && to.SubgroupArithmetic,
		PreserveNaN32:      c.PreserveNaN32 && to.PreserveNaN32,
		PreserveNaN64:      c.PreserveNaN64 && to.PreserveNaN64,
		RoundToEven32:      c.RoundToEven32 && to.RoundToEven32,
		RoundToEven64:      c.RoundToEven64 && to.RoundToEven64,
	}
}

// Runs reports whether kernels that were made for a kind of device are right on this one, and suit it.
// The limits that only binding consults play no part.
func (c Capabilities) Runs(made Capabilities) bool {
	made.MaxGroups, made.MaxBindingBytes, made.MaxTexelBytes, made.MaxWork, made.MaxSerialWork = 0, 0, 0, 0, 0
	all := c.Within(made)
	asked := made.Within(made)
	asked.SubgroupSize, asked.MaxLoopTrips = all.SubgroupSize, all.MaxLoopTrips
	// A kernel counts its loops only if it might reach the cap that it was made for.
	capped := c.MaxLoopTrips == 0 || made.MaxLoopTrips > 0 && made.MaxLoopTrips <= c.MaxLoopTrips
	return all == asked && capped && (c.PrefersTexels || !made.PrefersTexels)
}

// Running gives the limits by which to bind such kernels on this device.
func (c Capabilities) Running(made Capabilities) Capabilities {
	if c.MaxTexelBuffers = made.MaxTexelBuffers; made.MaxTexelBuffers == 0 {
		c.MaxTexelBytes = math.MaxInt64 // no size calls for another version of a kernel
	}
	return c
}
