package buffer

import (
	"errors"
	"fmt"
)

// The causes of this package's errors, for [errors.Is]. A call that fails with one
// of them leaves every buffer as it was.
var (
	// ErrShape is a negative or overflowing size, or a shape that does not fit its memory.
	ErrShape = errors.New("bad buffer shape")
	// ErrRank is a wrong number of dimensions, or a dimension that does not exist.
	ErrRank = errors.New("wrong buffer rank")
	// ErrBounds is a coordinate or a crop outside the buffer.
	ErrBounds = errors.New("outside the buffer")
	// ErrType is a wrong element type.
	ErrType = errors.New("wrong element type")
	// ErrReadOnly is a write to a read-only view, or to one whose elements share memory.
	ErrReadOnly = errors.New("buffer is read-only")
	// ErrClosed is the use of a buffer that is closed or detached, or a nil one as an argument.
	ErrClosed = errors.New("buffer is closed")
	// ErrBorrowed is a call that conflicts with a loan of the memory, as to a Borrow callback.
	ErrBorrowed = errors.New("buffer is lent out")
	// ErrUnfinished is a read of elements that a failed or cancelled run left unwritten.
	ErrUnfinished = errors.New("buffer was left unfinished by a failed or cancelled run")
	// ErrOwnership is an operation that the buffer's kind of memory does not allow.
	ErrOwnership = errors.New("wrong buffer ownership")
	// ErrDeviceLost means that the driver gave up on a device, as after a watchdog
	// timeout. The device and what was only in its memory are gone: open a new one.
	ErrDeviceLost = errors.New("the device was lost")
	// ErrOutOfMemory is exhausted host or device memory.
	ErrOutOfMemory = errors.New("out of memory")
)

var errNoBuffer = fmt.Errorf("%w: it is nil, or was not made by this package", ErrClosed)
