package vk

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// An Application is the Vulkan objects of a program that embeds lux. The instance
// must have been created for Vulkan 1.1 or newer.
type Application struct {
	Instance, PhysicalDevice, Device, Queue uintptr
	// QueueFamily is that of Queue, and must support compute.
	QueueFamily uint32
	// QueueLock is held by lux whenever it uses Queue, and must be by the application.
	// It may be nil if only lux uses the queue.
	QueueLock sync.Locker
	// GetInstanceProcAddr is the address of that function, or 0 for the system loader's.
	GetInstanceProcAddr uintptr
	// Enabled is what the application enabled on Device. Lux uses nothing else.
	Enabled Features
}

// Features are the optional features that lux can use.
type Features struct {
	StorageBuffer8BitAccess, StorageBuffer16BitAccess bool
	ShaderInt64, ShaderFloat64                        bool
	// Each of these is for both buffers and shared memory.
	ShaderInt64Atomics, ShaderFloat32AtomicAdd bool
	// ShaderFloatControls is VK_KHR_shader_float_controls, or Vulkan 1.2.
	ShaderFloatControls bool
	// TimelineSemaphore is needed only to pass lux such semaphores.
	TimelineSemaphore bool
}

func (f Features) restrict(c *plan.Capabilities) {
	c.MaxTexelBuffers = 0 // the application's buffers may lack that usage
	c.Storage8, c.Storage16 = c.Storage8 && f.StorageBuffer8BitAccess, c.Storage16 && f.StorageBuffer16BitAccess
	c.Int64, c.Float64 = c.Int64 && f.ShaderInt64, c.Float64 && f.ShaderFloat64
	c.Atomics64, c.AtomicFloatAdd = c.Atomics64 && f.ShaderInt64Atomics, c.AtomicFloatAdd && f.ShaderFloat32AtomicAdd
	c.PreserveNaN32, c.PreserveNaN64 = c.PreserveNaN32 && f.ShaderFloatControls, c.PreserveNaN64 && f.ShaderFloatControls
	c.RoundToEven32, c.RoundToEven64 = c.RoundToEven32 && f.ShaderFloatControls, c.RoundToEven64 && f.ShaderFloatControls
}

// Adopt makes a Device on the application's own. Closing it frees what lux made and
// leaves the rest, so it must come before the application destroys its VkDevice.
// Options may not set Select or Validate, which are the application's to decide.
//
// Lux's submissions see all work that was submitted to the queue before them, and
// later work sees theirs, with no barriers on the application's part.
func Adopt(app Application, options Options) (*Device, error) {
	if app.Instance == 0 || app.PhysicalDevice == 0 || app.Device == 0 || app.Queue == 0 {
		return nil, errors.New("adopting a device takes its instance, physical device, device and queue")
	}
	if options.Select != "" || options.Validate {
		return nil, errors.New("an adopted device has no Select or Validate option")
	}
	if app.GetInstanceProcAddr == 0 {
		var err error
		if app.GetInstanceProcAddr, err = entryPoint(); err != nil {
			return nil, err
		}
	}
	in := &instance{handle: raw.Instance(app.Instance), api: raw.Load(app.GetInstanceProcAddr, raw.Instance(app.Instance))}
	a, err := in.describe(raw.PhysicalDevice(app.PhysicalDevice))
	if err != nil {
		return nil, err
	}
	if int(app.QueueFamily) >= len(a.families) || !canCompute(a.families[app.QueueFamily]) {
		return nil, fmt.Errorf("queue family %d of %s cannot compute", app.QueueFamily, a.info.Name)
	}
	app.Enabled.restrict(&a.info.Limits)
	if err := options.apply(&a.info); err != nil {
		return nil, err
	}
	d := &Device{
		adapter: a, instance: in, options: options, adopted: true, timelines: app.Enabled.TimelineSemaphore,
		api: in.commandsFor(raw.Device(app.Device)), device: raw.Device(app.Device),
		family: app.QueueFamily, queue: raw.Queue(app.Queue), queueLock: cmp.Or[sync.Locker](app.QueueLock, new(sync.Mutex)),
	}
	if err := d.start(); err != nil {
		return nil, err
	}
	return d, nil
}

// A NativeBuffer is one of the application's VkBuffers. Its usage must include
// storage, transfer source and transfer destination, and lux's queue family must
// have access to it.
type NativeBuffer struct {
	Handle uint64
	Bytes  int
}

// wideAccess is the size of the words in which kernels read and write.
const wideAccess = 16

// Wrap makes a buffer on the application's memory, which stays where it is and is
// taken as changed before every use. First and the strides count elements, and the
// VkBuffer must extend to a multiple of 16 bytes after the last.
//
// Call Detach on the result before destroying the VkBuffer.
func Wrap[T buffer.Element](d *Device, native NativeBuffer, first int, dims ...buffer.Dim) (*buffer.Buffer[T], error) {
	if d == nil || native.Handle == 0 {
		return nil, fmt.Errorf("%w: there is no device or no VkBuffer to wrap", buffer.ErrOwnership)
	}
	if err := d.enter(false); err != nil {
		return nil, err
	}
	d.leave()
	size := max(native.Bytes, 0) &^ (wideAccess - 1)
	m := &memory{d: d, block: &block{buffer: raw.Buffer(native.Handle), size: size}, span: span{0, size}, borrowed: true}
	u, err := buffer.WrapNative(buffer.TypeOf[T](), buffer.Native{Device: d, Memory: m, Handle: native.Handle, Bytes: size}, first, dims...)
	if err != nil {
		if size != native.Bytes {
			err = fmt.Errorf("%w (of the VkBuffer's %d bytes, only whole groups of %d count)", err, native.Bytes, wideAccess)
		}
		return nil, err
	}
	return buffer.As[T](u)
}
