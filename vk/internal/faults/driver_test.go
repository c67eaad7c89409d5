//go:build linux

package faults

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"unsafe"

	"github.com/lux/lux/vk/internal/raw"
)

// A site is one call of a scenario. Calls are counted along each path, which goroutines do not disturb.
type site struct {
	*command
	path string
	nth  int
}

// A fault is a result to give at a site.
type fault struct {
	site
	result raw.Result
	// lasting makes every later call that may give the result do so, until relent.
	lasting bool
}

func (f fault) String() string {
	return fmt.Sprintf("%s (lasting: %v) from %s, call %d by %s", injected[f.result], f.lasting, f.Name, f.nth+1, f.path)
}

type object struct {
	kind   string
	handle uintptr
}

// A driver passes calls on to the real one, keeps its books, and fails as it is told.
// Like a real one, it leaves garbage wherever a failure makes something undefined.
type driver struct {
	timelines sync.Mutex

	mu         sync.Mutex
	objects    map[object]int // how many have that handle
	memory     map[uintptr]*memory
	deviceOf   map[uintptr]uintptr // by queue or device
	lost       map[uintptr]bool    // by device
	complaints []string
	// discrete makes every device say that it is a card.
	discrete bool
	// newest has the handles that were made or chosen last, by kind.
	newest map[string]uintptr

	counts  map[site]int // nil unless armed
	sites   []site
	fault   fault
	fired   bool
	failing bool // a lasting fault has fired
}

type memory struct {
	device  uintptr
	bytes   int
	mapping []byte
}

var vulkan = &driver{
	objects: map[object]int{}, memory: map[uintptr]*memory{},
	deviceOf: map[uintptr]uintptr{}, lost: map[uintptr]bool{}, newest: map[string]uintptr{},
}

const (
	garbage = 0x5A5A5A5A5A5A5A50
	// spoilt is how much of each mapping a loss overwrites. The scenarios' buffers are within it.
	spoilt = 256 << 10
)

// arm starts to list the calls that can fail. The zero fault never fires.
func (d *driver) arm(f fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.counts, d.sites, d.fault, d.fired, d.failing = map[site]int{}, nil, f, false, false
}

// disarm gives the calls since arm. A lost device stays lost.
func (d *driver) disarm() (sites []site, fired bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.counts, d.failing = nil, false
	return d.sites, d.fired
}

// exhaust makes memory short from now on.
func (d *driver) exhaust() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault, d.failing = fault{result: raw.ErrorOutOfHostMemory}, true
}

func (d *driver) relent() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failing = false
}

func (d *driver) hasFired() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.fired
}

func (d *driver) handle(c *call) uintptr {
	result := d.decide(c)
	if result == raw.Success {
		return d.pass(c)
	}
	if takesEffect(c, result) {
		for raw.Result(c.forward()) == raw.NotReady { // a lost device has stopped working
		}
	}
	if out := c.creates(); out >= 0 && c.Name != "vkCreateComputePipelines" {
		*pointer[uintptr](c, out) = garbage
	}
	if result == raw.ErrorDeviceLost {
		d.lose(c.args[0])
	}
	return uintptr(result)
}

// takesEffect reports whether a call with that result still does its work, by the specification.
func takesEffect(c *call, result raw.Result) bool {
	switch c.Name {
	case "vkEndCommandBuffer":
		return true
	case "vkWaitForFences", "vkGetFenceStatus", "vkQueueWaitIdle":
		return result == raw.ErrorDeviceLost
	case "vkQueuePresentKHR":
		return result != raw.ErrorOutOfDeviceMemory && result != raw.ErrorOutOfHostMemory
	}
	return result == raw.SuboptimalKHR
}

func (d *driver) decide(c *call) raw.Result {
	if theApplications := c.Name == "vkSignalSemaphore" || c.Name == "vkCreateXlibSurfaceKHR"; theApplications || c.Failures == "" {
		return raw.Success
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.lost[d.deviceOf[c.args[0]]] && c.allows(raw.ErrorDeviceLost):
		return raw.ErrorDeviceLost
	case d.failing && c.allows(d.fault.result):
		return d.fault.result
	case d.counts == nil || d.fired:
		return raw.Success
	}
	path := site{command: c.command, path: callPath()}
	s := site{path.command, path.path, d.counts[path]}
	if s.path == "" { // the test's own call
		return raw.Success
	}
	d.counts[path]++
	if d.sites = append(d.sites, s); s != d.fault.site {
		return raw.Success
	}
	d.fired, d.failing = true, d.fault.lasting
	return d.fault.result
}

// lose loses the device of a handle, and all that is in its memory.
func (d *driver) lose(handle uintptr) {
	d.mu.Lock()
	defer d.mu.Unlock()
	device := d.deviceOf[handle]
	if device == 0 || d.lost[device] {
		return
	}
	d.lost[device] = true
	for _, m := range d.memory {
		for i := 0; m.device == device && i < min(len(m.mapping), spoilt); i++ {
			m.mapping[i] = garbage >> 56
		}
	}
}

func (d *driver) pass(c *call) uintptr {
	if c.destroys() >= 0 && !d.destroy(c) {
		return 0
	}
	if c.Name == "vkSignalSemaphore" || c.Name == "vkWaitSemaphores" {
		// Validation layer 1.3.239 stalls if a wait ends before it has recorded the signal.
		d.timelines.Lock()
		defer d.timelines.Unlock()
	}
	result := c.forward()
	if c.Failures == "" || raw.Result(result) >= 0 {
		d.note(c)
	}
	return result
}

// destroy reports whether the object exists.
func (d *driver) destroy(c *call) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	o := object{c.Params[c.destroys()], c.args[c.destroys()]}
	if d.objects[o] == 0 {
		if o.handle != 0 {
			d.complaints = append(d.complaints, fmt.Sprintf("%s of %#x, which does not exist, by %s", c.Name, o.handle, callPath()))
		}
		return false
	}
	if d.objects[o]--; d.objects[o] == 0 {
		delete(d.objects, o)
	}
	switch o.kind {
	case "VkDeviceMemory":
		delete(d.memory, o.handle)
	case "VkDevice":
		delete(d.lost, o.handle)
		maps.DeleteFunc(d.deviceOf, func(_, device uintptr) bool { return device == o.handle })
	}
	return true
}

// note enters a call that succeeded in the books.
func (d *driver) note(c *call) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var made uintptr
	if out := c.creates(); out >= 0 {
		made = *pointer[uintptr](c, out)
		d.objects[object{c.Params[out], made}]++
		d.newest[c.Params[out]] = made
	}
	switch c.Name {
	case "vkCreateDevice":
		d.deviceOf[made], d.newest["VkPhysicalDevice"] = made, c.args[0]
	case "vkGetDeviceQueue":
		d.deviceOf[*pointer[uintptr](c, 3)] = c.args[0]
	case "vkAllocateMemory":
		d.memory[made] = &memory{device: c.args[0], bytes: int(pointer[raw.MemoryAllocateInfo](c, 1).AllocationSize)}
	case "vkMapMemory":
		m := d.memory[c.args[1]]
		m.mapping = unsafe.Slice(*pointer[*byte](c, 5), m.bytes)
	case "vkGetPhysicalDeviceProperties":
		if d.discrete {
			pointer[raw.PhysicalDeviceProperties](c, 1).DeviceType = raw.PhysicalDeviceTypeDiscreteGpu
		}
	}
}

func (d *driver) latest(kind string) uintptr {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.newest[kind]
}

func (d *driver) hasLost() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.lost) > 0
}

// census counts the objects that exist, by kind.
func (d *driver) census() map[string]int {
	d.mu.Lock()
	defer d.mu.Unlock()
	counts := map[string]int{}
	for o, n := range d.objects {
		counts[o.kind] += n
	}
	return counts
}

// bytesHeld is the size of all device memory.
func (d *driver) bytesHeld() (bytes int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, m := range d.memory {
		bytes += m.bytes
	}
	return bytes
}

func (d *driver) takeComplaints() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	list := slices.Clone(d.complaints)
	d.complaints = nil
	return list
}
