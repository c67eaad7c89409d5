package plan

import (
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
)

// ErrDeviceLost is [buffer.ErrDeviceLost].
var ErrDeviceLost = buffer.ErrDeviceLost

// A Device runs SPIR-V kernels. Its methods may be called from many goroutines.
type Device interface {
	buffer.Device
	Capabilities() Capabilities
	// Admit keeps the device from closing until a matching Dismiss. It fails once closing has begun.
	Admit() error
	Dismiss()
	// NewShader compiles code that has the given number of storage bindings.
	NewShader(code *Code, storage int) (Shader, error)
	// MallocStaged allocates memory for storage bindings that the host fills or
	// reads on every run.
	MallocStaged(bytes int) (Staged, error)
	// MallocUniform allocates memory for uniform bindings, which needs no Transfer.
	MallocUniform(bytes int) (Staged, error)
	// Record turns a batch into one submission, with barriers where there are hazards.
	Record(batch Batch) (Recording, error)
}

// A Shader is a kernel that a device has compiled.
type Shader interface{ Free() }

// Staged is device memory that the host reaches without a submission of its own.
// What it writes arrives with a batch's Uploads, and what it reads left with a
// batch's Downloads. The slices start at the region's lowest byte.
type Staged interface {
	buffer.Memory
	Write(region strided.Region, src []byte) error
	Read(dst []byte, region strided.Region) error
}

// A Batch is device work that takes effect as if done in order.
type Batch struct {
	Uploads    []Transfer
	Dispatches []Dispatch
	Downloads  []Transfer
	Timing
}

// Timing says what a device's own clock is to measure of a batch. Timestamps are not free, so by default it is nothing.
type Timing struct {
	// Clocked asks for the whole, as the recording's Elapsed.
	Clocked bool
	// Timed asks for a [TimedRecording], whose dispatches do not overlap.
	Timed bool
}

// A Transfer moves a region of staged memory, and perhaps the gaps in it.
type Transfer struct {
	Memory Staged
	Region strided.Region
}

// A Dispatch is a device task with its memory.
type Dispatch struct {
	Task     *Task
	Shader   Shader
	Uniforms Staged
	// Bases holds, for each of the task's Uses, the place from which its Offset counts.
	Bases []Address
	// Slots are the Binding's, which say what each Use holds.
	Slots []Slot
}

// An Address is a place in device memory.
type Address struct {
	Memory buffer.Memory
	Offset int
}

// A Recording is a batch that is ready to submit, any number of times but once at a time.
type Recording interface {
	// Run submits the batch and waits for it.
	Run() error
	// Elapsed is how long the last Run took, by the device's own clock if it has one.
	Elapsed() time.Duration
	Free()
}
