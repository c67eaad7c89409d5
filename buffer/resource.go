package buffer

import (
	"errors"
	"runtime"
	"sync"
	"weak"
)

// A resource is memory of an allocation that Go's collector does not see.
type resource struct {
	owner   weak.Pointer[allocation]
	device  Device // nil for an Allocator's memory
	bytes   int
	free    func()
	cleanup runtime.Cleanup
	once    sync.Once
}

// The collector paces itself by Go's heap alone. Resources are paced in the same
// way: a collection runs when they have doubled since the last, or reach this size.
const firstCollection = 128 << 20

var resources = struct {
	sync.Mutex
	held         map[*resource]struct{}
	bytes, limit int
}{held: map[*resource]struct{}{}, limit: firstCollection}

// hold arranges for free to be called once: on release, or when a is collected.
func (a *allocation) hold(device Device, bytes int, free func()) *resource {
	r := &resource{owner: weak.Make(a), device: device, bytes: bytes, free: free}
	r.cleanup = runtime.AddCleanup(a, (*resource).giveBack, r)
	resources.Lock()
	resources.held[r] = struct{}{}
	resources.bytes += bytes
	due := resources.bytes > resources.limit
	resources.Unlock()
	if due {
		collect()
	}
	return r
}

func (r *resource) release() {
	if r != nil {
		r.cleanup.Stop()
		r.giveBack()
	}
}

func (r *resource) giveBack() {
	r.once.Do(func() {
		r.free()
		resources.Lock()
		delete(resources.held, r)
		resources.bytes -= r.bytes
		resources.Unlock()
	})
}

func heldResources() []*resource {
	resources.Lock()
	defer resources.Unlock()
	held := make([]*resource, 0, len(resources.held))
	for r := range resources.held {
		held = append(held, r)
	}
	return held
}

// collect frees the resources of forgotten buffers, and waits until that is done.
func collect() {
	runtime.GC()
	for _, r := range heldResources() {
		if r.owner.Value() == nil {
			r.giveBack()
		}
	}
	resources.Lock()
	resources.limit = max(firstCollection, 2*resources.bytes)
	resources.Unlock()
}

// Allocate calls malloc. If that fails with [ErrOutOfMemory], it frees the memory
// of buffers that were forgotten without being closed, and calls malloc again.
func Allocate(malloc func() error) error {
	err := malloc()
	if errors.Is(err, ErrOutOfMemory) {
		collect()
		err = malloc()
	}
	return err
}

// Release frees the memory of every buffer on a device, after moving to the host
// the values that are nowhere else. Wraps of the device's native memory are detached.
//
// If one of the buffers is lent out it gives [ErrBorrowed], and if there is no memory to move values
// with, [ErrOutOfMemory]. All buffers are then still usable, and the device must stay open.
func Release(device Device) error {
	var residents, wraps []*allocation
	for _, r := range heldResources() {
		switch a := r.owner.Value(); {
		case r.device != device || device == nil:
		case a == nil:
			r.giveBack()
		case a.lent():
			return ErrBorrowed
		case a.native != nil:
			wraps = append(wraps, a)
		default:
			residents = append(residents, a)
		}
	}
	var errs []error
	for _, a := range append(residents, wraps...) { // detaching cannot be undone, so it comes last
		err := a.leave(device)
		if errors.Is(err, ErrOutOfMemory) {
			return err
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// leave takes the allocation off a device.
func (a *allocation) leave(device Device) error {
	if a.native != nil {
		return a.detach()
	}
	l, err := a.exclusive(false)
	if l == nil {
		return err
	}
	defer l.Release()
	a.mu.Lock()
	defer a.mu.Unlock()
	at, ok := a.find(device)
	switch {
	case !ok:
		return nil
	case at == host:
		return a.unmap()
	}
	return a.dropReplica(at, &l.Traffic)
}

// dropReplica frees a replica even if its values can never be saved, as on a lost
// device. They then count as unfinished. Short of memory to save them with, it keeps it.
func (a *allocation) dropReplica(at location, cost *Traffic) (err error) {
	for _, p := range a.residency.lacking(a.grid.whole, host, nil) {
		if p.places == at.only() && err == nil {
			err = a.bring(p.box, host, cost)
		}
	}
	if errors.Is(err, ErrOutOfMemory) {
		return err
	}
	a.residency.drop(at)
	a.noteHostOnly()
	a.replicas[at-1].hold.release()
	a.replicas[at-1] = replica{}
	return err
}

// unmap replaces mapped memory with Go memory.
func (a *allocation) unmap() error {
	memory, err := HostBytes(a.bytes)
	if err != nil {
		return err
	}
	copy(memory, a.host)
	if a.host, err = memory, a.checkMapping(); err != nil {
		a.residency.drop(host)
		a.noteHostOnly()
	}
	a.mapped.Store(nil)
	a.hostHold.release()
	return err
}
