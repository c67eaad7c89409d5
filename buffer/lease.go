package buffer

import (
	"fmt"
	"slices"

	"github.com/lux/lux/buffer/strided"
)

// Host gives the host memory of claim i, from the view's lowest byte to its
// highest, with its values current if the claim reads them.
func (l *Lease) Host(i int) ([]byte, error) {
	v := &l.claims[i].Buffer.view
	a := v.alloc
	switch {
	case v.empty():
		return nil, nil
	case a.hostOnly.Load() && a.checkMapping() == nil:
	case a.native != nil:
		return l.mirror(i)
	default:
		if _, err := l.place(i, nil); err != nil {
			return nil, err
		}
	}
	return a.host[v.low:v.high:v.high], nil
}

// Lives reports whether claim i's buffer can be kept on a device. If it cannot, as
// with wrapped Go memory, the caller copies between Host and memory of its own.
func (l *Lease) Lives(i int, device Device) bool {
	v := &l.claims[i].Buffer.view
	if native := v.alloc.native; native != nil {
		return native.Device == device && !v.empty()
	}
	return v.alloc.tracked() && !v.empty()
}

// Device gives the memory of claim i on a device where it Lives, and the offset
// there of its [Placement]'s base. Its values are current if the claim reads them.
func (l *Lease) Device(i int, device Device) (memory Memory, base int, err error) {
	v := &l.claims[i].Buffer.view
	if native := v.alloc.native; native != nil {
		return native.Memory, v.base(), nil
	}
	memory, err = l.place(i, device)
	return memory, v.base(), err
}

// place readies claim i on a device, or on the host for nil.
func (l *Lease) place(i int, device Device) (Memory, error) {
	c := &l.claims[i]
	a := c.Buffer.alloc
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.checkMapping(); err != nil {
		return nil, err
	}
	at, err := a.locate(device, &l.Traffic)
	if err == nil && at == host {
		err = a.makeHost()
	}
	if err == nil && a.residency.fragmented(at) && a.soleClaim() {
		_ = a.gather(at, &l.Traffic) // the claim may need none of what cannot be moved, as from a lost device
	}
	if err == nil && c.Mode&Read != 0 && !a.residency.uniform(at.only()) {
		var room [MaxRank]interval
		err = a.bring(a.grid.box(&c.Buffer.view, &room), at, &l.Traffic)
	}
	if a.noteHostOnly(); err != nil || device == nil {
		return nil, err
	}
	if at == host {
		return a.mapped.Load().memory, nil
	}
	return a.replicas[at-1].memory, nil
}

// Vacate frees the memory that the buffers have on a device, where nobody else is using it and it has no values of its own.
func (l *Lease) Vacate(device Device) {
	for _, c := range l.claims {
		a := c.Buffer.alloc
		a.mu.Lock()
		at, _ := a.find(device)
		onlyThere := func(p piece) bool { return p.places == at.only() }
		if at != host && a.soleClaim() && !slices.ContainsFunc(a.residency.pieces, onlyThere) {
			_ = a.dropReplica(at, &l.Traffic) // it fails only in moving values
		}
		a.mu.Unlock()
	}
}

// Wrote records that claim i's elements have new values in the memory that Device
// gave, or for a nil device in the memory that Host gave.
func (l *Lease) Wrote(i int, device Device) error {
	v := &l.claims[i].Buffer.view
	switch a := v.alloc; {
	case v.empty() || device == nil && a.hostOnly.Load():
	case a.native == nil:
		a.mu.Lock()
		at, _ := a.find(device)
		v.record(at.only())
		a.mu.Unlock()
	case device == nil:
		return l.moveNative(i, true)
	}
	return nil
}

func (v *view) record(p places) {
	if a := v.alloc; !a.residency.uniform(p) {
		var room [MaxRank]interval
		a.record(a.grid.box(v, &room), p)
	}
}

// Abandon is Release for an operation that failed. Whatever it was to write in
// memory that lux allocated is [ErrUnfinished] until it is written again.
func (l *Lease) Abandon() {
	if l.blocked {
		// Older writers must finish first, but nobody need wait for that.
		go func() {
			l.await()
			l.Abandon()
		}()
		return
	}
	for _, c := range l.claims {
		if a := c.Buffer.alloc; c.Mode != Read && a.tracked() && !c.Buffer.empty() {
			a.mu.Lock()
			c.Buffer.record(nowhere)
			a.mu.Unlock()
		}
	}
	l.Release()
}

// mirror gives the host a copy of native memory, for the length of the lease.
func (l *Lease) mirror(i int) ([]byte, error) {
	if l.mirrors == nil {
		l.mirrors = make([][]byte, len(l.claims))
	}
	if l.mirrors[i] != nil {
		return l.mirrors[i], nil
	}
	memory, err := HostBytes(l.claims[i].Buffer.ByteSpan())
	if l.mirrors[i] = memory; err == nil && l.claims[i].Mode&Read != 0 {
		err = l.moveNative(i, false)
	}
	return memory, err
}

func (l *Lease) moveNative(i int, upload bool) (err error) {
	v := &l.claims[i].Buffer.view
	native, region := v.alloc.native, v.region(new([MaxRank]strided.Axis))
	var t Traffic
	if upload {
		t, err = native.Device.CopyToDevice(native.Memory, region, l.mirrors[i])
	} else {
		t, err = native.Device.CopyToHost(l.mirrors[i], native.Memory, region)
	}
	l.Count(i, t)
	if err != nil {
		return fmt.Errorf("reaching the application's device memory: %w", err)
	}
	return nil
}

// Count adds to the traffic of the lease and of claim i's allocation.
func (l *Lease) Count(i int, t Traffic) {
	a := l.claims[i].Buffer.alloc
	a.mu.Lock()
	a.count(t, &l.Traffic)
	a.mu.Unlock()
}

// onHost starts an operation on the host memory of one view, as Lease.Host gives it.
func (v *view) onHost(mode Mode, loan bool) (*Lease, []byte, error) {
	l, err := acquire(loan, Claim{Buffer: v.untyped(), Mode: mode})
	if err != nil {
		return nil, nil, err
	}
	memory, err := l.Host(0)
	if err != nil {
		l.Release()
		return nil, nil, err
	}
	return l, memory, nil
}

// commit ends an operation that wrote claim 0 on the host.
func (l *Lease) commit() error {
	err := l.Wrote(0, nil)
	l.Release()
	return err
}
