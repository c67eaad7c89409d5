//go:build linux

package faults

import (
	"slices"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/internal/loader"
	"github.com/lux/lux/vk/internal/raw"
)

// An application is a program with a VkDevice of its own, in which it embeds lux.
type application struct {
	t        *trial
	api      *raw.Commands
	physical raw.PhysicalDevice
	device   raw.Device
	handles  vk.Application
}

// newApplication makes its device on the instance of the trial's, which collects what validation says.
func newApplication(t *trial) *application {
	instance := vulkan.latest("VkInstance")
	a := &application{t: t, physical: raw.PhysicalDevice(vulkan.latest("VkPhysicalDevice"))}
	a.api = raw.Load(buffer.Must(loader.Entry()), raw.Instance(instance))
	a.check(a.api.CreateDevice(a.physical, raw.New(raw.DeviceCreateInfo{
		PNext:                unsafe.Pointer(raw.New(raw.PhysicalDeviceTimelineSemaphoreFeatures{TimelineSemaphore: 1})),
		QueueCreateInfoCount: 1, PQueueCreateInfos: raw.New(raw.DeviceQueueCreateInfo{QueueCount: 1, PQueuePriorities: new(float32(1))}),
		EnabledExtensionCount: 1, PpEnabledExtensionNames: new(raw.CString(raw.KHRTimelineSemaphoreExtensionName)),
	}), nil, &a.device))
	a.api = a.api.ForDevice(a.device)
	a.atEnd(func() { a.api.DestroyDevice(a.device, nil) })
	var queue raw.Queue
	a.api.GetDeviceQueue(a.device, 0, 0, &queue)
	a.handles = vk.Application{
		Instance: instance, PhysicalDevice: uintptr(a.physical), Device: uintptr(a.device), Queue: uintptr(queue),
		Enabled: vk.Features{TimelineSemaphore: true},
	}
	return a
}

func (a *application) check(result raw.Result) {
	a.t.Helper()
	if result != raw.Success {
		a.t.Fatal(result)
	}
}

func (a *application) atEnd(destroy func()) {
	a.t.shutdowns = append(a.t.shutdowns, func() error {
		destroy()
		return nil
	})
}

func (a *application) newSemaphore(kind uint32) uint64 {
	var s raw.Semaphore
	info := raw.New(raw.SemaphoreCreateInfo{PNext: unsafe.Pointer(raw.New(raw.SemaphoreTypeCreateInfo{SemaphoreType: kind}))})
	a.check(a.api.CreateSemaphore(a.device, info, nil, &s))
	a.atEnd(func() { a.api.DestroySemaphore(a.device, s, nil) })
	return uint64(s)
}

// signal moves a timeline on, from the host. It finds memory even while lux does not.
func (a *application) signal(s vk.Semaphore) {
	a.check(a.api.SignalSemaphore(a.device, raw.New(raw.SemaphoreSignalInfo{Semaphore: raw.Semaphore(s.Handle), Value: s.Value})))
}

// newBuffer gives a VkBuffer of n values, and its mapping.
func (a *application) newBuffer() (vk.NativeBuffer, []int32) {
	const usage = raw.BufferUsageStorageBufferBit | raw.BufferUsageTransferSrcBit | raw.BufferUsageTransferDstBit
	const mappable = raw.MemoryPropertyHostVisibleBit | raw.MemoryPropertyHostCoherentBit
	var (
		b       raw.Buffer
		needs   raw.MemoryRequirements
		types   raw.PhysicalDeviceMemoryProperties
		memory  raw.DeviceMemory
		mapping unsafe.Pointer
	)
	a.check(a.api.CreateBuffer(a.device, raw.New(raw.BufferCreateInfo{Size: 4 * n, Usage: usage}), nil, &b))
	a.api.GetBufferMemoryRequirements(a.device, b, &needs)
	a.api.GetPhysicalDeviceMemoryProperties(a.physical, &types)
	index := slices.IndexFunc(types.MemoryTypes[:], func(t raw.MemoryType) bool { return t.PropertyFlags&mappable == mappable })
	a.check(a.api.AllocateMemory(a.device, raw.New(raw.MemoryAllocateInfo{AllocationSize: needs.Size, MemoryTypeIndex: uint32(index)}), nil, &memory))
	a.check(a.api.BindBufferMemory(a.device, b, memory, 0))
	a.check(a.api.MapMemory(a.device, memory, 0, raw.WholeSize, 0, &mapping))
	a.atEnd(func() {
		a.api.DestroyBuffer(a.device, b, nil)
		a.api.FreeMemory(a.device, memory, nil)
	})
	return vk.NativeBuffer{Handle: uint64(b), Bytes: 4 * n}, unsafe.Slice((*int32)(mapping), n)
}
