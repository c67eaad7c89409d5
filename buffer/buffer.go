// Package buffer holds the arrays that pipelines read and write.
//
// A buffer is a view (a minimum, an extent and a stride for each dimension) on an
// allocation. The allocation records where each element's newest value is, on the
// host or on a device, so views always agree and nothing is ever marked dirty by
// hand: reading fetches what is newer elsewhere.
//
// Memory passed to [Wrap] stays the caller's. It is taken as changed before every
// run, and an output in it is complete when the run returns.
//
// All methods may be called from many goroutines. Operations on elements that
// overlap take effect in the order in which they were called.
package buffer

import (
	"fmt"
	"unsafe"
)

// A Buffer is a view of an array of T, with 0 to [MaxRank] dimensions.
type Buffer[T Element] struct {
	_ [0]T // keeps buffers of different types from converting to each other
	view
}

// Untyped is a buffer whose element type is known only at run time.
type Untyped struct{ view }

// Any is a buffer of any element type: a *[Buffer] or an *[Untyped].
type Any interface{ Untyped() *Untyped }

// Untyped gives the same buffer without its static type. Closing either closes both.
func (b *Buffer[T]) Untyped() *Untyped { return (*Untyped)(unsafe.Pointer(b)) }

// Untyped returns u, so that it satisfies [Any].
func (u *Untyped) Untyped() *Untyped { return u }

// As gives the same buffer with its static type, or [ErrType]. Closing either closes both.
func As[T Element](u *Untyped) (*Buffer[T], error) {
	if u == nil || u.alloc == nil {
		return nil, errNoBuffer
	}
	if want := TypeOf[T](); u.typ != want {
		return nil, fmt.Errorf("%w: the buffer holds %v, not %v", ErrType, u.typ, want)
	}
	return typed[T](u, nil)
}

func typed[T Element](u *Untyped, err error) (*Buffer[T], error) {
	return (*Buffer[T])(unsafe.Pointer(u)), err
}

// Must returns b, and panics if err is not nil. It suits sizes that are known to be good.
func Must[B any](b B, err error) B {
	if err != nil {
		panic(err)
	}
	return b
}

// viewOf gives the view of a buffer that a caller passed, which may be nil.
func viewOf(b Any) (*view, error) {
	if b == nil || b.Untyped() == nil || b.Untyped().alloc == nil {
		return nil, errNoBuffer
	}
	return &b.Untyped().view, nil
}

func (v *view) untyped() *Untyped { return (*Untyped)(unsafe.Pointer(v)) }
