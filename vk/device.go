// Package vk runs lux's kernels on Vulkan, and keeps buffers in a device's memory.
// It loads Vulkan at run time, without cgo.
package vk

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/audit"
	"github.com/lux/lux/vk/internal/raw"
)

// A Device is an open Vulkan device with one queue. It implements [plan.Device],
// and its methods may be called from many goroutines.
type Device struct {
	*adapter
	instance  *instance
	api       *audit.Layer
	device    raw.Device
	options   Options
	adopted   bool // the application made it
	timelines bool // and enabled timeline semaphores

	family    uint32
	queue     raw.Queue
	queueLock sync.Locker

	heap     heap
	commands commandPool

	runs     sync.WaitGroup // admitted, and not yet dismissed
	refusing bool           // no run is admitted; guarded by mu

	closeMu sync.Mutex   // lets one Close work at a time
	gate    sync.RWMutex // read-locked by every call that uses the VkDevice
	closing atomic.Bool  // no new work is accepted
	closed  bool         // guarded by gate
	lost    atomic.Bool
	// stranded says that lux gave the device up. Its work may still be running, so nothing is destroyed before Close.
	stranded atomic.Bool

	mu       sync.Mutex
	layouts  map[bindings]shaderLayout
	children map[child]struct{}

	submissions, uploaded, downloaded atomic.Int64
}

var _ plan.Device = (*Device)(nil)

// A child is a Vulkan object that must be destroyed before its device.
type child interface{ destroy() }

// Open opens a device. Each call makes a separate one, with its own memory.
func Open(options Options) (*Device, error) {
	in, err := plainInstance()
	if err == nil && options.Validate {
		in, err = newInstance(true)
	}
	if err != nil {
		return nil, err
	}
	d, err := in.open(options)
	if err != nil {
		in.release()
		return nil, err
	}
	return d, nil
}

func (in *instance) open(options Options) (*Device, error) {
	adapters, err := in.adapters()
	if err != nil {
		return nil, err
	}
	a, err := choose(adapters, options.Select)
	if err != nil {
		return nil, err
	}
	if err := options.apply(&a.info); err != nil {
		return nil, err
	}
	d := &Device{adapter: a, instance: in, options: options, family: uint32(a.computeFamily()), queueLock: new(sync.Mutex)}
	if err := check("vkCreateDevice", in.api.CreateDevice(a.handle, d.createInfo(), nil, &d.device)); err != nil {
		return nil, err
	}
	d.api = in.commandsFor(d.device)
	d.api.GetDeviceQueue(d.device, d.family, 0, &d.queue)
	if err := d.start(); err != nil {
		d.api.DestroyDevice(d.device, nil)
		return nil, err
	}
	return d, nil
}

// createInfo enables exactly the features that the capabilities name, presenting, and any more extensions.
func (d *Device) createInfo(more ...string) *raw.DeviceCreateInfo {
	features, extensions := featuresOf(d.info.Limits)
	extensions = append(extensions, more...)
	if d.has(raw.KHRPortabilitySubsetExtensionName) {
		extensions = append(extensions, raw.KHRPortabilitySubsetExtensionName)
	}
	if d.offersSwapchains() {
		extensions = append(extensions, raw.KHRSwapchainExtensionName)
	}
	info := raw.New(raw.DeviceCreateInfo{
		PNext:                unsafe.Pointer(features),
		QueueCreateInfoCount: 1,
		PQueueCreateInfos: raw.New(raw.DeviceQueueCreateInfo{
			QueueFamilyIndex: d.family, QueueCount: 1, PQueuePriorities: new(float32(1)),
		}),
	})
	info.EnabledExtensionCount, info.PpEnabledExtensionNames = cStrings(extensions)
	return info
}

// start sets up what lux needs on a VkDevice.
func (d *Device) start() error {
	d.layouts, d.children = map[bindings]shaderLayout{}, map[child]struct{}{}
	if err := d.heap.start(d); err != nil {
		return err
	}
	return d.commands.start(d)
}

// Info describes the device.
func (d *Device) Info() Info { return d.info }

// Capabilities gives the limits and features that kernels may use.
func (d *Device) Capabilities() plan.Capabilities { return d.info.Limits }

// Stats counts what a device has done, for all its users.
type Stats struct {
	Submissions int64
	Uploaded    int64 // bytes
	Downloaded  int64 // bytes
	Allocations int64 // made so far
	BytesInUse  int64 // by the allocations that are not freed
	BytesHeld   int64 // from the driver, for those and for later ones
}

// Stats gives the counts so far.
func (d *Device) Stats() Stats {
	s := d.heap.stats()
	s.Submissions, s.Uploaded, s.Downloaded = d.submissions.Load(), d.uploaded.Load(), d.downloaded.Load()
	return s
}

// enter begins a call that uses the VkDevice, and leave ends it. Calls do not nest.
// While the device closes, only those that drain it are let in.
func (d *Device) enter(draining bool) error {
	d.gate.RLock()
	err := d.checkLoss()
	if err == nil && (d.closed || !draining && d.closing.Load()) {
		err = errClosed
	}
	if err != nil {
		d.gate.RUnlock()
	}
	return err
}

func (d *Device) leave() { d.gate.RUnlock() }

func (d *Device) adopt(c child) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.children[c] = struct{}{}
}

// disown destroys a child, unless that has been done.
func (d *Device) disown(c child) {
	d.gate.RLock()
	defer d.gate.RUnlock()
	d.mu.Lock()
	_, alive := d.children[c]
	delete(d.children, c)
	d.mu.Unlock()
	if alive {
		c.destroy()
	}
}

// discard is disown for a child that the device's work uses.
func (d *Device) discard(c child) {
	if !d.stranded.Load() {
		d.disown(c)
	}
}

// Sync waits for everything submitted to the device's queue.
func (d *Device) Sync() error { return d.sync(func(*raw.SubmitInfo) {}) }

// sync submits nothing but barriers, with any semaphores that adjust adds, and waits.
// Unlike vkQueueWaitIdle, that does not hold the queue's lock meanwhile.
func (d *Device) sync(adjust func(*raw.SubmitInfo)) error {
	if err := d.enter(true); err != nil {
		return err
	}
	defer d.leave()
	return d.onceWith(adjust, func(raw.CommandBuffer) {})
}

// Admit keeps the device open for one run of an executor.
func (d *Device) Admit() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.refusing {
		return cmp.Or(d.checkLoss(), errClosed)
	}
	d.runs.Add(1)
	return nil
}

// Dismiss ends what Admit began.
func (d *Device) Dismiss() { d.runs.Done() }

func (d *Device) refuseRuns(on bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refusing = on
}

// Close waits for work in flight, moves to the host the values of buffers that are
// only on this device, and frees everything. Those buffers stay usable; pipelines on
// the device do not. While one of its buffers is lent, or there is no memory to move values with,
// Close fails and the device stays open. On a lost device, it fails if values are lost, but closes.
func (d *Device) Close() error {
	d.closeMu.Lock()
	defer d.closeMu.Unlock()
	if d.closing.Load() {
		return nil
	}
	d.refuseRuns(true)
	d.runs.Wait()
	d.closing.Store(true)
	err := buffer.Release(d)
	if d.stranded.Load() {
		if running := d.drain(); errors.Is(running, buffer.ErrOutOfMemory) {
			err = errors.Join(err, running)
		}
	}
	if errors.Is(err, buffer.ErrBorrowed) || errors.Is(err, buffer.ErrOutOfMemory) {
		d.closing.Store(false)
		d.refuseRuns(false)
		return err
	}
	d.gate.Lock()
	defer d.gate.Unlock()
	d.closed = true
	d.destroy()
	return err
}

func (d *Device) destroy() {
	for c := range d.children {
		c.destroy()
	}
	clear(d.children)
	for _, l := range d.layouts {
		d.destroyLayout(l)
	}
	d.commands.destroy()
	d.heap.destroy()
	if !d.adopted {
		d.api.DestroyDevice(d.device, nil)
		d.instance.release()
	}
}
