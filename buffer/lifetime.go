package buffer

import "fmt"

// Ownership says whose memory a buffer is, and so what closing it does.
type Ownership uint8

// The kinds of ownership.
const (
	// Allocated memory is lux's. It is freed, on the host and on every device, when
	// its last view is closed or collected.
	Allocated Ownership = iota
	// DeviceAndHost is one allocation that a device maps for the host. It is freed likewise.
	DeviceAndHost
	// Wrapped memory is a Go slice, an image or a device buffer of the caller's.
	// Closing leaves it as it is.
	Wrapped
	// Unmanaged memory is about to be freed by someone else, so closing detaches it.
	Unmanaged
	// Cropped is any view of another buffer. Closing gives up its share of the memory.
	Cropped
)

// String gives the ownership in lower case.
func (o Ownership) String() string {
	names := [...]string{"allocated", "device-and-host", "wrapped", "unmanaged", "cropped"}
	if int(o) >= len(names) {
		return fmt.Sprintf("Ownership(%d)", o)
	}
	return names[o]
}

// Ownership says what closing the buffer does.
func (v *view) Ownership() Ownership {
	switch {
	case v.derived || v.alloc == nil:
		return Cropped
	case v.alloc.ownership == Allocated && v.alloc.shared.Load():
		return Wrapped
	case v.alloc.ownership == DeviceAndHost && v.alloc.mapped.Load() == nil:
		return Allocated // its device has let go
	}
	return v.alloc.ownership
}

// checkOpen needs the queue's lock.
func (v *view) checkOpen() error {
	switch {
	case v.alloc == nil:
		return errNoBuffer
	case v.closed:
		return ErrClosed
	case v.alloc.detached:
		return fmt.Errorf("%w: its memory was detached", ErrClosed)
	}
	return nil
}

// retain counts another view of v's allocation.
func (v *view) retain() error {
	queue.Lock()
	err := v.checkOpen()
	if err == nil {
		v.alloc.refs++
	}
	queue.Unlock()
	return err
}

// Close ends the use of this view. The memory is freed once no other view or
// running job needs it. Closing twice does nothing, and a buffer that is never
// closed is freed by the garbage collector.
func (v *view) Close() error {
	if v.Ownership() == Unmanaged {
		return v.Detach()
	}
	v.drop()
	return nil
}

// drop closes the view and gives up its share of the allocation.
func (v *view) drop() {
	unused := false
	queue.Lock()
	if v.checkOpen() == nil {
		v.closed = true
		v.alloc.refs--
		unused = v.alloc.refs == 0
	}
	queue.Unlock()
	if unused {
		v.alloc.free()
	}
}

// Detach hands wrapped or unmanaged memory back: it closes every view of this
// wrap and waits for the jobs that use them. Lux never touches the memory again.
func (v *view) Detach() error {
	if v.alloc == nil {
		return errNoBuffer
	}
	if v.alloc.tracked() {
		return fmt.Errorf("%w: only wrapped memory can be detached", ErrOwnership)
	}
	return v.alloc.detach()
}

func (a *allocation) detach() error {
	l, err := a.exclusive(true)
	if l == nil {
		return err
	}
	l.Release()
	a.free()
	return nil
}

func (a *allocation) claimAll() Claim {
	return Claim{&Untyped{view{alloc: a, high: a.bytes, dense: true, typ: a.typ}}, Modify, true}
}

// lent reports whether any part of a is lent out.
func (a *allocation) lent() bool {
	queue.Lock()
	defer queue.Unlock()
	return new(a.claimAll()).lent()
}

// exclusive waits for a lease on all of a, after which no more are given if final
// is set. The lease is nil if a is already freed.
func (a *allocation) exclusive(final bool) (*Lease, error) {
	claims := []Claim{a.claimAll()}
	queue.Lock()
	if a.refs == 0 {
		queue.Unlock()
		return nil, nil
	}
	if claims[0].lent() {
		queue.Unlock()
		return nil, ErrBorrowed
	}
	a.detached = a.detached || final
	l := enqueue(false, claims)
	queue.Unlock()
	l.await()
	return l, nil
}
