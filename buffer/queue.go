package buffer

import (
	"context"
	"fmt"
	"sync"

	"github.com/lux/lux/buffer/strided"
)

// The queue holds every lease in the process, oldest first. There is only one
// because separate wraps can overlap, and because a lease that joins a single
// queue with all its claims at once can never be part of a deadlock.
var queue struct {
	sync.Mutex
	newest *Lease
	loans  int // leases that run a user's callback
	spare  []*Lease
}

const maxSpareLeases = 64

// Mode says what a claim does to the elements of a view.
type Mode uint8

// The modes of a claim.
const (
	// Read needs the current values and changes none.
	Read Mode = 1 << iota
	// Overwrite writes every element before it reads it.
	Overwrite
	// Modify needs the current values and may change any.
	Modify = Read | Overwrite
)

// A Claim is the use of one buffer by some operation.
type Claim struct {
	Buffer *Untyped
	Mode   Mode
	// OnDevice says that a device may touch the buffer.
	OnDevice bool
}

// A ClaimError says which of a lease's claims was refused.
type ClaimError struct {
	Index int
	Err   error
}

func (e *ClaimError) Error() string { return e.Err.Error() }

// Unwrap gives the cause.
func (e *ClaimError) Unwrap() error { return e.Err }

// A Lease gives one operation, such as a run of a pipeline, the use of some buffers.
// It keeps their memory alive, and orders the operation after earlier ones that
// conflict with it. Only executors of kernels need it.
type Lease struct {
	// Traffic is what placing the buffers has cost so far.
	Traffic Traffic

	claims       []Claim
	mirrors      [][]byte // by claim: the host's temporary copy of native memory
	loan         bool
	blocked      bool
	older, newer *Lease
	released     chan struct{} // made when another lease first waits for this one
}

// Reserve takes a place in the queue, without waiting. Its error is a *[ClaimError].
// The caller then calls Wait, and in any case Release.
func Reserve(claims ...Claim) (*Lease, error) { return reserve(false, claims) }

// ReserveLoan is Reserve for memory that is lent to a user's code. Nothing ever waits
// for a loan, since the waiter might be that very code: a conflict is [ErrBorrowed].
func ReserveLoan(claims ...Claim) (*Lease, error) { return reserve(true, claims) }

// EndLoan makes a loan an ordinary lease, for which others wait.
func (l *Lease) EndLoan() {
	queue.Lock()
	defer queue.Unlock()
	if l.loan {
		l.loan = false
		queue.loans--
	}
}

func reserve(loan bool, claims []Claim) (*Lease, error) {
	queue.Lock()
	for i := range claims {
		if err := claims[i].check(); err != nil {
			queue.Unlock()
			return nil, &ClaimError{i, err}
		}
	}
	l := enqueue(loan, claims)
	queue.Unlock()
	return l, nil
}

func enqueue(loan bool, claims []Claim) *Lease {
	l := spareLease()
	for _, c := range claims {
		l.claims = append(l.claims, c)
		c.Buffer.alloc.refs++
		c.Buffer.alloc.claims++
	}
	if l.loan = loan; loan {
		queue.loans++
	}
	if l.older, queue.newest = queue.newest, l; l.older != nil {
		l.older.newer = l
	}
	l.blocked = l.older != nil && l.blocker() != nil
	return l
}

func spareLease() *Lease {
	last := len(queue.spare) - 1
	if last < 0 {
		return new(Lease)
	}
	l := queue.spare[last]
	queue.spare = queue.spare[:last]
	return l
}

func (c *Claim) check() error {
	if c.Buffer == nil {
		return errNoBuffer
	}
	v := &c.Buffer.view
	if err := v.checkOpen(); err != nil {
		return err
	}
	if c.Mode != Read {
		if v.readOnly {
			return ErrReadOnly
		}
		if v.alloc.aliased && v.aliased() {
			return fmt.Errorf("%w: some of its elements share memory", ErrReadOnly)
		}
	}
	if queue.loans > 0 && c.lent() {
		return ErrBorrowed
	}
	return nil
}

// lent reports whether c conflicts with a loan.
func (c *Claim) lent() bool {
	for l := queue.newest; l != nil; l = l.older {
		if l.loan && l.conflicts(c) {
			return true
		}
	}
	return false
}

// blocker gives the newest of the older leases that conflict with l.
func (l *Lease) blocker() *Lease {
	for other := l.older; other != nil; other = other.older {
		for i := range l.claims {
			if other.conflicts(&l.claims[i]) {
				return other
			}
		}
	}
	return nil
}

func (l *Lease) conflicts(c *Claim) bool {
	for i := range l.claims {
		other := &l.claims[i]
		if (c.Mode != Read || other.Mode != Read) && (sharesWords(c, other) || Overlap(c.Buffer, other.Buffer)) {
			return true
		}
	}
	return false
}

// sharesWords reports whether a device might touch both claims' elements at once.
// Devices write whole words and flush whole cache lines, which is safe only while
// nothing else writes to the same memory nearby.
func sharesWords(a, b *Claim) bool {
	u, v := a.Buffer, b.Buffer
	if !sameDeviceMemory(u.alloc, v.alloc) || u.low >= v.high+DeviceAlign || v.low >= u.high+DeviceAlign {
		return false
	}
	mapped := u.alloc.mapped.Load() != nil
	return u.alloc.native != nil || a.OnDevice && b.OnDevice || mapped && (a.OnDevice || b.OnDevice)
}

func sameDeviceMemory(a, b *allocation) bool {
	if a.native != nil && b.native != nil {
		m, n := a.native, b.native
		return m.Device == n.Device && m.Handle == n.Handle && (m.Handle != 0 || m.Memory == n.Memory)
	}
	return a == b && !a.shared.Load()
}

// Overlap reports whether two buffers share an element's memory. It goes by
// address, so it also holds between separate wraps of one array.
func Overlap(a, b *Untyped) bool {
	if a == nil || b == nil || a.empty() || b.empty() {
		return false
	}
	shift := 0
	switch {
	case a.alloc == b.alloc:
	case a.alloc.leased || b.alloc.leased:
		return false
	case a.alloc.shared.Load() && b.alloc.shared.Load():
		shift = addressOf(b.alloc.host) - addressOf(a.alloc.host)
	case !sameDeviceMemory(a.alloc, b.alloc):
		return false
	}
	if a.low >= b.high+shift || b.low+shift >= a.high {
		return false
	}
	return a == b || overlapExactly(&a.view, &b.view, shift)
}

func overlapExactly(a, b *view, shift int) bool {
	var roomA, roomB [MaxRank]strided.Axis
	return strided.Overlap(a.region(&roomA), b.region(&roomB).At(b.low+shift))
}

// Wait returns once no older lease conflicts with l, or with ctx's error.
func (l *Lease) Wait(ctx context.Context) error {
	for l.blocked {
		queue.Lock()
		other := l.blocker()
		if other == nil {
			l.blocked = false
			queue.Unlock()
			break
		}
		if other.released == nil {
			other.released = make(chan struct{})
		}
		released := other.released
		queue.Unlock()
		select {
		case <-released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// await waits however long it takes.
func (l *Lease) await() {
	if l.blocked {
		_ = l.Wait(context.Background()) // fails only with its context
	}
}

// acquire reserves and waits.
func acquire(loan bool, claims ...Claim) (*Lease, error) {
	l, err := reserve(loan, claims)
	if err == nil {
		l.await()
	}
	return l, err
}

// Release ends the lease, which must not be used again.
func (l *Lease) Release() {
	var unused []*allocation
	queue.Lock()
	for i := range l.claims {
		a := l.claims[i].Buffer.alloc
		a.claims--
		if a.refs--; a.refs == 0 {
			unused = append(unused, a)
		}
		l.claims[i].Buffer = nil
	}
	l.leave()
	queue.Unlock()
	for _, a := range unused {
		a.free()
	}
}

func (l *Lease) leave() {
	if l.older != nil {
		l.older.newer = l.newer
	}
	if l.newer != nil {
		l.newer.older = l.older
	} else {
		queue.newest = l.older
	}
	if l.loan {
		queue.loans--
	}
	if l.released != nil {
		close(l.released)
	}
	*l = Lease{claims: l.claims[:0]}
	if len(queue.spare) < maxSpareLeases {
		queue.spare = append(queue.spare, l)
	}
}

// soleClaim reports whether just one claim in the whole queue is on a.
func (a *allocation) soleClaim() bool {
	queue.Lock()
	defer queue.Unlock()
	return a.claims == 1
}

// unclaimed reports whether v is open and no claim is on its allocation.
func (v *view) unclaimed() bool {
	queue.Lock()
	defer queue.Unlock()
	return v.alloc.claims == 0 && v.checkOpen() == nil
}
