package buffer

import "fmt"

// CopyToDevice makes the view's elements current on a device ahead of a run. It is
// never needed for correctness, and does nothing for memory that cannot stay there.
func (v *view) CopyToDevice(device Device) error {
	if device == nil {
		return v.CopyToHost()
	}
	if done, err := v.moveIdle(device); done {
		return err
	}
	l, err := acquire(false, Claim{Buffer: v.untyped(), Mode: Read, OnDevice: true})
	if err != nil {
		return err
	}
	defer l.Release()
	if l.Lives(0, device) {
		_, _, err = l.Device(0, device)
	}
	return err
}

// CopyToHost fetches whatever is newer on a device, as any read would.
func (v *view) CopyToHost() error {
	if done, err := v.moveIdle(nil); done {
		return err
	}
	l, _, err := v.onHost(Read, false)
	if err == nil {
		l.Release()
	}
	return err
}

// moveIdle copies a whole allocation that nothing else is using, which needs no
// place in the queue: whoever claims it next must first take its lock.
func (v *view) moveIdle(device Device) (done bool, err error) {
	a := v.alloc
	if a == nil || !a.tracked() || a.mapped.Load() != nil || v.low != 0 || v.high != a.grid.all.Run || v.empty() {
		return false, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	at, found := a.find(device)
	pieces := a.residency.pieces
	if !found || len(pieces) != 1 || pieces[0].places == nowhere || pieces[0].places.has(at) {
		return false, nil
	}
	defer a.noteHostOnly()
	if at != host {
		a.hostOnly.Store(false) // or a new claim could skip the lock
	}
	if !v.unclaimed() {
		return false, nil
	}
	return true, a.bringPiece(&pieces[0], at, new(Traffic))
}

// FreeDevice frees the whole allocation's memory on a device, keeping its values.
// Those that were only on a lost device are then [ErrUnfinished].
func (v *view) FreeDevice(device Device) error {
	if err := v.Sync(); err != nil {
		return err
	}
	if device == nil || v.alloc.native != nil {
		return fmt.Errorf("%w: lux did not allocate that memory on a device", ErrOwnership)
	}
	return v.alloc.leave(device)
}

// Sync waits for the jobs begun so far that write the view's elements.
func (v *view) Sync() error {
	l, err := acquire(false, Claim{Buffer: v.untyped(), Mode: Read})
	if err == nil {
		l.Release()
	}
	return err
}

// NewerOnDevice reports whether reading the view on the host would fetch from a device.
func (v *view) NewerOnDevice() bool {
	if v.alloc != nil && v.alloc.native != nil {
		return true
	}
	return v.somewhere(nil, func(p places, _ places) bool { return p != nowhere && !p.has(host) })
}

// NewerOnHost reports whether reading the view on a device would copy to it.
func (v *view) NewerOnHost(device Device) bool {
	if a := v.alloc; a != nil && !a.tracked() {
		return a.native == nil
	}
	return v.somewhere(device, func(p, there places) bool { return p.has(host) && p&there == 0 })
}

// somewhere reports whether any element's places pass a test, which is also given
// the place of the allocation's memory on device.
func (v *view) somewhere(device Device, test func(p, there places) bool) bool {
	a := v.alloc
	if a == nil || v.empty() || !a.tracked() {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	there := nowhere
	if at, ok := a.find(device); ok {
		there = at.only()
	}
	var room [MaxRank]interval
	return !a.residency.all(a.grid.box(v, &room), func(p places) bool { return !test(p, there) })
}

// Traffic counts the copies and device allocations made so far for the whole
// allocation, through any of its views.
func (v *view) Traffic() Traffic {
	if v.alloc == nil {
		return Traffic{}
	}
	v.alloc.mu.Lock()
	defer v.alloc.mu.Unlock()
	return v.alloc.traffic
}
