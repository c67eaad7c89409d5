package main

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/lux/lux/internal/dynlib"
	"github.com/lux/lux/samples/embed/internal/vulkan"
)

const vulkan12 = 1<<22 | 2<<12

// An application is an ordinary Vulkan program. Nothing in this file knows of lux.
type application struct {
	api       *vulkan.Commands
	instance  vulkan.Instance
	physical  vulkan.PhysicalDevice
	device    vulkan.Device
	family    uint32
	queue     vulkan.Queue
	queueLock sync.Mutex
	pool      vulkan.CommandPool
	timeline  vulkan.Semaphore

	bytes         uint64
	frame, screen allocation
}

type allocation struct {
	buffer vulkan.Buffer
	memory vulkan.DeviceMemory
}

func check(what string, result vulkan.Result) error {
	if result < 0 {
		return fmt.Errorf("%s: %v", what, result)
	}
	return nil
}

func newApplication(frameBytes uint64) (*application, error) {
	a := &application{bytes: frameBytes}
	for _, step := range []func() error{
		a.createInstance, a.createDevice, a.createPoolAndTimeline,
		func() error { return a.allocate(&a.frame, vulkan.MemoryPropertyDeviceLocalBit) },
		func() error {
			return a.allocate(&a.screen, vulkan.MemoryPropertyHostVisibleBit|vulkan.MemoryPropertyHostCoherentBit)
		},
	} {
		if err := step(); err != nil {
			a.destroy()
			return nil, err
		}
	}
	return a, nil
}

func (a *application) createInstance() error {
	loader, err := dynlib.Open("libvulkan.so.1", "libvulkan.1.dylib", "vulkan-1.dll")
	if err != nil {
		return err
	}
	getProc, err := loader.Symbol("vkGetInstanceProcAddr")
	if err != nil {
		return err
	}
	info := vulkan.New(vulkan.InstanceCreateInfo{PApplicationInfo: vulkan.New(vulkan.ApplicationInfo{ApiVersion: vulkan12})})
	if err := check("creating the instance", vulkan.Load(getProc, 0).CreateInstance(info, nil, &a.instance)); err != nil {
		return err
	}
	a.api = vulkan.Load(getProc, a.instance)
	return nil
}

// createDevice takes the first device, and enables only timeline semaphores.
func (a *application) createDevice() error {
	count := uint32(1)
	if a.api.EnumeratePhysicalDevices(a.instance, &count, &a.physical) < 0 || count == 0 {
		return errors.New("there is no Vulkan device")
	}
	var families [16]vulkan.QueueFamilyProperties
	a.api.GetPhysicalDeviceQueueFamilyProperties(a.physical, new(uint32(len(families))), &families[0])
	a.family = uint32(max(0, slices.IndexFunc(families[:], func(f vulkan.QueueFamilyProperties) bool {
		return f.QueueFlags&vulkan.QueueComputeBit != 0
	})))
	info := vulkan.New(vulkan.DeviceCreateInfo{
		PNext:                unsafe.Pointer(vulkan.New(vulkan.PhysicalDeviceTimelineSemaphoreFeatures{TimelineSemaphore: 1})),
		QueueCreateInfoCount: 1,
		PQueueCreateInfos: vulkan.New(vulkan.DeviceQueueCreateInfo{
			QueueFamilyIndex: a.family, QueueCount: 1, PQueuePriorities: new(float32(1)),
		}),
	})
	if err := check("creating the device", a.api.CreateDevice(a.physical, info, nil, &a.device)); err != nil {
		return err
	}
	a.api = a.api.ForDevice(a.device)
	a.api.GetDeviceQueue(a.device, a.family, 0, &a.queue)
	return nil
}

func (a *application) createPoolAndTimeline() error {
	pool := vulkan.New(vulkan.CommandPoolCreateInfo{QueueFamilyIndex: a.family})
	timeline := vulkan.New(vulkan.SemaphoreCreateInfo{
		PNext: unsafe.Pointer(vulkan.New(vulkan.SemaphoreTypeCreateInfo{SemaphoreType: vulkan.SemaphoreTypeTimeline})),
	})
	return errors.Join(
		check("creating a command pool", a.api.CreateCommandPool(a.device, pool, nil, &a.pool)),
		check("creating a semaphore", a.api.CreateSemaphore(a.device, timeline, nil, &a.timeline)))
}

func (a *application) allocate(to *allocation, flags uint32) error {
	const usage = vulkan.BufferUsageStorageBufferBit | vulkan.BufferUsageTransferSrcBit | vulkan.BufferUsageTransferDstBit
	info := vulkan.New(vulkan.BufferCreateInfo{Size: a.bytes, Usage: usage})
	if err := check("creating a buffer", a.api.CreateBuffer(a.device, info, nil, &to.buffer)); err != nil {
		return err
	}
	var needs vulkan.MemoryRequirements
	var memory vulkan.PhysicalDeviceMemoryProperties
	a.api.GetBufferMemoryRequirements(a.device, to.buffer, &needs)
	a.api.GetPhysicalDeviceMemoryProperties(a.physical, &memory)
	for i, t := range memory.MemoryTypes[:memory.MemoryTypeCount] {
		if needs.MemoryTypeBits>>i&1 == 0 || t.PropertyFlags&flags != flags {
			continue
		}
		request := vulkan.New(vulkan.MemoryAllocateInfo{AllocationSize: needs.Size, MemoryTypeIndex: uint32(i)})
		if err := check("allocating memory", a.api.AllocateMemory(a.device, request, nil, &to.memory)); err != nil {
			return err
		}
		return check("binding memory", a.api.BindBufferMemory(a.device, to.buffer, to.memory, 0))
	}
	return errors.New("no memory type suits the buffer")
}

// submit runs some commands between two points on the timeline.
func (a *application) submit(after, signal uint64, commands func(vulkan.CommandBuffer)) error {
	var cb vulkan.CommandBuffer
	request := vulkan.New(vulkan.CommandBufferAllocateInfo{CommandPool: a.pool, CommandBufferCount: 1})
	if err := check("allocating commands", a.api.AllocateCommandBuffers(a.device, request, &cb)); err != nil {
		return err
	}
	if err := check("beginning commands", a.api.BeginCommandBuffer(cb, vulkan.New(vulkan.CommandBufferBeginInfo{}))); err != nil {
		return err
	}
	commands(cb)
	if err := check("ending commands", a.api.EndCommandBuffer(cb)); err != nil {
		return err
	}
	points := vulkan.New(vulkan.TimelineSemaphoreSubmitInfo{
		WaitSemaphoreValueCount: 1, PWaitSemaphoreValues: &after, SignalSemaphoreValueCount: 1, PSignalSemaphoreValues: &signal,
	})
	a.queueLock.Lock()
	defer a.queueLock.Unlock()
	return check("submitting", a.api.QueueSubmit(a.queue, 1, vulkan.New(vulkan.SubmitInfo{
		PNext: unsafe.Pointer(points), CommandBufferCount: 1, PCommandBuffers: &cb,
		WaitSemaphoreCount: 1, PWaitSemaphores: &a.timeline, PWaitDstStageMask: new(uint32(vulkan.PipelineStageTransferBit)),
		SignalSemaphoreCount: 1, PSignalSemaphores: &a.timeline,
	}), 0))
}

// draw paints the top half of the frame 20 and the bottom half 100.
func (a *application) draw(signal uint64) error {
	return a.submit(0, signal, func(cb vulkan.CommandBuffer) {
		a.api.CmdFillBuffer(cb, a.frame.buffer, 0, a.bytes/2, 20*0x01010101)
		a.api.CmdFillBuffer(cb, a.frame.buffer, a.bytes/2, a.bytes/2, 100*0x01010101)
	})
}

func (a *application) copyToScreen(from uint64, offset int, after, signal uint64) error {
	return a.submit(after, signal, func(cb vulkan.CommandBuffer) {
		a.api.CmdCopyBuffer(cb, vulkan.Buffer(from), a.screen.buffer, 1, &vulkan.BufferCopy{SrcOffset: uint64(offset), Size: a.bytes})
		toHost := vulkan.New(vulkan.MemoryBarrier{SrcAccessMask: vulkan.AccessTransferWriteBit, DstAccessMask: vulkan.AccessHostReadBit})
		a.api.CmdPipelineBarrier(cb, vulkan.PipelineStageTransferBit, vulkan.PipelineStageHostBit, 0, 1, toHost, 0, nil, 0, nil)
	})
}

func (a *application) readScreen(after uint64) ([]byte, error) {
	wait := vulkan.New(vulkan.SemaphoreWaitInfo{SemaphoreCount: 1, PSemaphores: &a.timeline, PValues: &after})
	if err := check("waiting", a.api.WaitSemaphores(a.device, wait, ^uint64(0))); err != nil {
		return nil, err
	}
	var address unsafe.Pointer
	if err := check("mapping", a.api.MapMemory(a.device, a.screen.memory, 0, a.bytes, 0, &address)); err != nil {
		return nil, err
	}
	defer a.api.UnmapMemory(a.device, a.screen.memory)
	return slices.Clone(unsafe.Slice((*byte)(address), a.bytes)), nil
}

func (a *application) destroy() {
	if a.device != 0 {
		a.api.DeviceWaitIdle(a.device)
		for _, each := range []allocation{a.frame, a.screen} {
			a.api.DestroyBuffer(a.device, each.buffer, nil)
			a.api.FreeMemory(a.device, each.memory, nil)
		}
		a.api.DestroySemaphore(a.device, a.timeline, nil)
		a.api.DestroyCommandPool(a.device, a.pool, nil)
		a.api.DestroyDevice(a.device, nil)
	}
	if a.instance != 0 {
		a.api.DestroyInstance(a.instance, nil)
	}
}
