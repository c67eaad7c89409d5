package buffer

import "github.com/lux/lux/buffer/strided"

// DeviceAlign is the alignment of every device allocation, in bytes.
const DeviceAlign = 256

// A Device has memory of its own. Its methods may be called from many goroutines,
// and a copy is complete when its method returns.
//
// A device sees only whole allocations and regions of them, so crops and slices
// need nothing from it. Before it shuts down, it calls [Release].
type Device interface {
	// Malloc allocates uninitialized memory, or fails with [ErrOutOfMemory].
	Malloc(bytes int) (Memory, error)
	// MallocMapped allocates memory that the host can use at the same time, without copies.
	MallocMapped(bytes int) (Memory, []byte, error)
	// CopyToDevice changes exactly the region's bytes of dst. Src has the same
	// strides, and starts at the region's lowest byte.
	CopyToDevice(dst Memory, region strided.Region, src []byte) (Traffic, error)
	// CopyToHost is the reverse. It changes no byte of dst between the region's runs.
	CopyToHost(dst []byte, src Memory, region strided.Region) (Traffic, error)
	// CopyOnDevice copies between two places on the device that share no byte.
	CopyOnDevice(dst, src Memory, c strided.Copy) (Traffic, error)
	// Sync waits for all work given to the device.
	Sync() error
}

// A Fallible device can go out of use, and its mapped memory with it.
type Fallible interface {
	// Err is [ErrDeviceLost] after a loss, another error once the device has begun to shut down, and otherwise nil.
	Err() error
}

func errOf(device Device) error {
	if fallible, ok := device.(Fallible); ok {
		return fallible.Err()
	}
	return nil
}

// Memory is an allocation on a device.
type Memory interface {
	// Free gives the memory back. No work may still be using it.
	Free()
}

// Traffic counts what keeping data in the right place has cost.
type Traffic struct {
	Uploaded    int64 // bytes from the host to a device
	Downloaded  int64 // bytes from a device to the host
	Submissions int64 // to a device's queue
	Allocations int64 // of device memory
}

// Add adds other's counts to t's.
func (t *Traffic) Add(other Traffic) {
	t.Uploaded += other.Uploaded
	t.Downloaded += other.Downloaded
	t.Submissions += other.Submissions
	t.Allocations += other.Allocations
}

// A Placement says where a kernel on a device finds a view's elements. The base
// is an address aligned to [DeviceAlign], at or before the view's lowest byte.
type Placement struct {
	Dims   []Dim // the view's own slice, which must not be changed
	Origin int   // bytes from the base to the first element
	Lowest int   // bytes from the base to the lowest element
	Bytes  int   // from the base to the end of the highest element
}

// Placement is for executors of kernels. It allocates nothing.
func (v *view) Placement() Placement {
	base := v.base()
	return Placement{v.dims, v.first - base, v.low - base, v.high - base}
}

func (v *view) base() int {
	if a := v.alloc; a != nil && a.native == nil && (a.ownership == Wrapped || a.ownership == Unmanaged) {
		return v.low // its copy on a device can start anywhere, so it starts aligned
	}
	return v.low &^ (DeviceAlign - 1)
}

// Region gives the bytes of the view's elements, counted from the base of its [Placement].
func (v *view) Region(room *[MaxRank]strided.Axis) strided.Region {
	return v.region(room).At(v.low - v.base())
}
