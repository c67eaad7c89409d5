package buffer

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lux/lux/ir"
)

// An allocation is the memory behind a family of views: at most one copy on the
// host and one on each device, all with the same layout.
type allocation struct {
	typ       ir.Type
	bytes     int
	ownership Ownership
	aliased   bool // some elements share memory
	leased    bool // the memory is covered by a running pipeline's lease
	allocator Allocator
	grid      grid

	native     *Native // set if the memory is an application's, on a device
	nativeHold *resource
	mapped     atomic.Pointer[replica] // set if host is a mapping of device memory
	// shared says that the caller can reach host, which is therefore always the
	// newest copy, and which other allocations may overlap.
	shared atomic.Bool
	// hostOnly says that host is complete and no device's copy is current.
	hostOnly atomic.Bool

	// Guarded by the queue.
	refs     int // open views and claims
	claims   int
	detached bool

	mu        sync.Mutex
	host      []byte
	hostHold  *resource
	replicas  []replica // number i is location i+1
	residency residency
	traffic   Traffic
	leak      *Leak
}

// A replica is an allocation's memory on one device. The zero value is a free slot.
type replica struct {
	device Device
	memory Memory
	hold   *resource
}

func newAllocation(t ir.Type, l layout) *allocation {
	a := &allocation{typ: t, bytes: l.bytes, refs: 1, grid: newGrid(l, t.Bytes())}
	a.residency.reset(a.grid.whole, host.only())
	return a
}

// tracked reports whether the allocation records where its newest values are.
// The other kinds have one true copy, which their owner may change at any time.
func (a *allocation) tracked() bool { return a.native == nil && !a.shared.Load() }

// makeHost gives the allocation host memory, if it has none yet.
func (a *allocation) makeHost() error {
	switch {
	case a.host != nil:
		return nil
	case a.allocator != nil:
		return a.makeCustomHost()
	}
	memory, err := HostBytes(a.bytes)
	a.host = memory
	return err
}

func (a *allocation) makeCustomHost() error {
	allocator := a.allocator
	var memory []byte
	err := Allocate(func() (err error) {
		if memory, err = allocator.Alloc(a.bytes); err != nil {
			return fmt.Errorf("%w: the allocator refused %d bytes: %w", ErrOutOfMemory, a.bytes, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err = checkAligned(memory, a.typ); len(memory) < a.bytes {
		err = fmt.Errorf("%w: the allocator gave %d bytes of %d", ErrOutOfMemory, len(memory), a.bytes)
	}
	if err != nil {
		allocator.Free(memory)
		return err
	}
	a.host = memory[:a.bytes]
	clear(a.host)
	a.hostHold = a.hold(nil, a.bytes, func() { allocator.Free(memory) })
	return nil
}

func (a *allocation) makeMapped(device Device) error {
	a.mu.Lock() // a device that shuts down meanwhile waits for this
	defer a.mu.Unlock()
	var memory Memory
	err := Allocate(func() (err error) {
		memory, a.host, err = device.MallocMapped(a.bytes)
		return err
	})
	if err != nil {
		return err
	}
	a.hostHold = a.hold(device, a.bytes, memory.Free)
	if err := errOf(device); err != nil { // its Release may have come before the hold
		a.hostHold.release()
		return err
	}
	clear(a.host)
	a.ownership = DeviceAndHost
	a.mapped.Store(&replica{device: device, memory: memory})
	return nil
}

// checkMapping refuses the mapped memory of a lost device, whose contents are undefined.
func (a *allocation) checkMapping() error {
	if mapped := a.mapped.Load(); mapped != nil && errors.Is(errOf(mapped.device), ErrDeviceLost) {
		return fmt.Errorf("%w, and the buffer is in its memory", ErrDeviceLost)
	}
	return nil
}

// find gives the location of the allocation's memory on a device, or on the host for nil.
func (a *allocation) find(device Device) (at location, ok bool) {
	if mapped := a.mapped.Load(); device == nil || mapped != nil && mapped.device == device {
		return host, true
	}
	i := slices.IndexFunc(a.replicas, func(r replica) bool { return r.device == device })
	return location(i + 1), i >= 0
}

// locate is find, but allocates on the device if need be.
func (a *allocation) locate(device Device, cost *Traffic) (location, error) {
	if at, ok := a.find(device); ok {
		return at, nil
	}
	i := slices.IndexFunc(a.replicas, func(r replica) bool { return r.device == nil })
	if i < 0 {
		if i = len(a.replicas); i == maxReplicas {
			return 0, fmt.Errorf("%w: a buffer can be on at most %d devices", ErrOutOfMemory, maxReplicas)
		}
		a.replicas = append(a.replicas, replica{})
	}
	var memory Memory
	err := Allocate(func() (err error) {
		memory, err = device.Malloc(a.bytes)
		return err
	})
	if err != nil {
		return 0, err
	}
	a.count(Traffic{Allocations: 1}, cost)
	a.replicas[i] = replica{device, memory, a.hold(device, a.bytes, memory.Free)}
	return location(i + 1), nil
}

func (a *allocation) count(t Traffic, cost *Traffic) {
	a.traffic.Add(t)
	cost.Add(t)
}

// bring makes the elements of b current at a location.
func (a *allocation) bring(b box, to location, cost *Traffic) error {
	if pieces := a.residency.pieces; len(pieces) == 1 && a.grid.isWhole(b) && pieces[0].places != nowhere {
		return a.bringPiece(&pieces[0], to, cost)
	}
	parts := a.residency.lacking(b, to, make([]piece, 0, 4))
	if slices.ContainsFunc(parts, func(p piece) bool { return p.places == nowhere }) {
		return ErrUnfinished
	}
	for _, part := range parts {
		if err := a.bringPiece(&part, to, cost); err != nil {
			return err
		}
		a.residency.set(part.box, part.places)
	}
	return nil
}

// bringPiece copies p to a location, through the host, and adds those to its places.
func (a *allocation) bringPiece(p *piece, to location, cost *Traffic) error {
	if p.places.has(to) {
		return nil
	}
	err := a.makeHost()
	if err == nil && !p.places.has(host) {
		err = a.transfer(p.box, p.places.first(), false, cost)
	}
	if err == nil && to != host {
		err = a.transfer(p.box, to, true, cost)
	}
	if err == nil {
		p.places |= host.only() | to.only()
	}
	return err
}

func (a *allocation) transfer(b box, at location, upload bool, cost *Traffic) (err error) {
	r, region := &a.replicas[at-1], a.grid.region(b)
	var t Traffic
	if memory := a.host[region.Offset:]; upload {
		t, err = r.device.CopyToDevice(r.memory, *region, memory)
	} else {
		t, err = r.device.CopyToHost(memory, r.memory, *region)
	}
	a.count(t, cost)
	return err
}

// record notes where the newest values of b now are.
func (a *allocation) record(b box, p places) {
	a.residency.set(b, p)
	a.noteHostOnly()
}

func (a *allocation) noteHostOnly() {
	// An atomic store would wait for all of a copy's stores before it.
	if now := a.host != nil && a.residency.uniform(host.only()); now != a.hostOnly.Load() {
		a.hostOnly.Store(now)
	}
}

// gather moves everything to one location, which undoes all fragmentation of the
// residency. The caller must have the only claim.
func (a *allocation) gather(to location, cost *Traffic) error {
	for _, p := range slices.Clone(a.residency.pieces) {
		if p.places == nowhere {
			continue
		}
		if err := a.bring(p.box, to, cost); err != nil {
			return err
		}
	}
	a.residency.keepOnly(a.grid.whole, to)
	a.noteHostOnly()
	return nil
}

func (a *allocation) freeReplicas() {
	for _, r := range a.replicas {
		r.hold.release()
	}
	a.replicas = nil
}

// free gives back all memory. No view or claim may remain that could use it.
func (a *allocation) free() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.freeReplicas()
	a.hostHold.release()
	a.nativeHold.release()
	a.hostOnly.Store(false)
	if !a.shared.Load() { // the address of shared memory is read without the lock
		a.host = nil
	}
	a.untrack()
}
