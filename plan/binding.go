package plan

import (
	"context"
	"unsafe"
)

// BindingAlign is the alignment of every storage and uniform binding, in bytes.
// No Vulkan device may ask for more.
const BindingAlign = 256

// MaxPush is the most push constants that a dispatch carries.
const MaxPush = 32

// A Binding is a plan applied to concrete shapes: a flat list of tasks over
// numbered slots of memory. It is immutable and names no particular buffer.
type Binding struct {
	// Slots lists the caller's buffers first, then the intermediates.
	Slots []Slot
	// Tasks take effect as if run in order.
	Tasks []Task
	// Memos lists the tasks whose results are kept from run to run.
	Memos []Memo
	// ArgBytes is the size of the block that holds all the tasks' scalars.
	ArgBytes int
	// WriteArgs fills that block for one run, given the bits of the parameters.
	WriteArgs func(block []byte, scalars []uint64)
	// Frugal, if not nil, gives a Binding with the same results, for a run that finds no memory for this one.
	Frugal func(scalars []uint64) (*Binding, error)
}

// A Memo is a stretch of tasks that a run skips if the last one had the same Key.
type Memo struct {
	First, End int
	// Slots are the Temps that hold the results.
	Slots []int
	// Key lists the scalars on which they depend.
	Key []int
}

// Role says what a slot holds.
type Role uint8

// The roles of a slot.
const (
	// Input is a caller's buffer that is only read.
	Input Role = iota + 1
	// Output is a caller's buffer. Every element of the view is written before it is read.
	Output
	// Temp is an intermediate, live from the first task that uses it to the last.
	Temp
)

// A Slot is memory that tasks read or write.
type Slot struct {
	Name  string
	Role  Role
	Bytes int64 // of a Temp
}

// A Use is one buffer argument of a task.
//
// On the host, a kernel receives the address of the view's first element (the
// one at the minimum of every dimension), or of the start of a Temp.
//
// On a device, it is a storage binding of Bytes bytes that starts Offset bytes
// after the slot's base. The base of a view is its lowest byte, rounded down to
// BindingAlign. Offset is a multiple of BindingAlign and Bytes of 16; a buffer
// past the device's binding range takes several Uses.
type Use struct {
	Slot          int
	Offset, Bytes int64
	Read, Write   bool
}

// A Task is one dispatch of a device kernel, or one parallel loop on the host.
type Task struct {
	Code *Code
	Uses []Use
	// ArgOffset, a multiple of BindingAlign, and ArgBytes, a positive multiple
	// of 16, locate the task's scalars in the argument block.
	ArgOffset, ArgBytes int

	// Groups is the number of workgroups of a dispatch; none is zero.
	Groups [3]uint32
	// Push holds the dispatch's push constants.
	Push []int32
	// Disjoint says that the dispatch is another piece of the same grid as the
	// task before it, so that no barrier is needed between the pieces.
	Disjoint bool
	// Load is the share of one submission's time that the dispatch is taken to need.
	Load float64

	// Count is the number of independent iterations of a host kernel.
	Count int64
	// ScratchBytes is the private memory that each worker lends a host kernel.
	ScratchBytes int64
	// Fork, unless it is 0, numbers a set of host tasks that may run beside the others.
	Fork int
}

// Code is a compiled kernel: SPIR-V, a host function, or Go code.
type Code struct {
	Name string
	// SPIRV has the entry point "main". In descriptor set 0, binding 0 is a
	// uniform buffer with the task's scalars and binding 1+i is its Use i.
	SPIRV []uint32
	// Texels marks, by bit, the Uses that are uniform texel buffers of four 32-bit
	// unsigned integers. The others are storage buffers.
	Texels uint64
	Host   HostFunc
	// Object is the machine code that Host was loaded from, if it was.
	Object []byte
	// Routine is called once, with the run's context.
	Routine func(ctx context.Context, buffers []unsafe.Pointer, args []byte) error
	// Chore marks Go code that is no stage of the algorithm.
	Chore bool
}

// A HostFunc runs iterations begin to end-1 of a host kernel. It may be called
// from several goroutines at once, each with its own 64-byte aligned scratch.
// One address follows the buffers: that of an int32 which is set if the run is cancelled.
// A brief call is expected to end within milliseconds, and may keep other goroutines waiting.
type HostFunc func(buffers []unsafe.Pointer, args []byte, scratch unsafe.Pointer, begin, end int64, brief bool) error
