package buffer

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"unsafe"

	"github.com/lux/lux/buffer/strided"
)

// At gives the element at coords. For many elements, Borrow is far faster.
func (b *Buffer[T]) At(coords ...int) (value T, err error) {
	point, err := b.point(coords)
	if err != nil {
		return value, err
	}
	defer point.drop()
	err = point.CopyTo(bytesOf(unsafe.Slice(&value, 1)))
	return value, err
}

// Set changes the element at coords. For many elements, BorrowWrite is far faster.
func (b *Buffer[T]) Set(value T, coords ...int) error {
	point, err := b.point(coords)
	if err != nil {
		return err
	}
	defer point.drop()
	return point.fill(bytesOf(unsafe.Slice(&value, 1)))
}

// point gives a view of one element.
func (v *view) point(coords []int) (*Untyped, error) {
	if err := v.checkRank("coordinates", len(coords)); err != nil {
		return nil, err
	}
	if !v.Contains(coords...) {
		return nil, fmt.Errorf("%w: %v is not in %v", ErrBounds, slices.Clone(coords), v)
	}
	d := v.draft()
	for dim, coord := range coords {
		d.skip(dim, coord-d.dims[dim].Min)
	}
	d.rank = 0
	return d.finish()
}

// Fill sets every element to value.
func (b *Buffer[T]) Fill(value T) error { return b.fill(bytesOf(unsafe.Slice(&value, 1))) }

func (v *view) fill(value []byte) error {
	l, memory, err := v.onHost(Overwrite, false)
	if err != nil {
		return err
	}
	if v.dense {
		strided.Region{Run: len(memory)}.Fill(memory, value)
	} else {
		var room [MaxRank]strided.Axis
		v.region(&room).At(0).Fill(memory, value)
	}
	return l.commit()
}

// A Loan is a buffer's host memory, lent for the length of a callback.
type Loan[T Element] struct {
	// Data runs from the view's lowest element to its highest. What lies between
	// the view's own elements is not lent, and may be stale.
	Data []T
	// First is the index in Data of the element at the minimum of every dimension.
	First int
	Dims  []Dim
}

// Index gives the place in Data of the element at coords, which it does not check.
func (l Loan[T]) Index(coords ...int) int {
	index := l.First
	for i, coord := range coords {
		index += (coord - l.Dims[i].Min) * l.Dims[i].Stride
	}
	return index
}

// Borrow lends the current values to read. The memory must not be changed, or kept
// after read returns. Until then, any write to these elements is [ErrBorrowed].
func (b *Buffer[T]) Borrow(read func(Loan[T]) error) error { return b.lend(Read, read) }

// BorrowWrite lends the current values to read and change. The memory must not be
// kept after write returns. Until then, any other use of these elements is [ErrBorrowed].
func (b *Buffer[T]) BorrowWrite(write func(Loan[T]) error) error { return b.lend(Modify, write) }

func (b *Buffer[T]) lend(mode Mode, callback func(Loan[T]) error) error {
	return b.Untyped().lend(mode, func(memory []byte) error { return callback(b.loan(memory)) })
}

func (b *Buffer[T]) loan(memory []byte) Loan[T] {
	return Loan[T]{valuesOf[T](memory), (b.first - b.low) / sizeOf[T](), b.Dims()}
}

// Borrow is [Buffer.Borrow] in bytes: the loan's First and strides count bytes too.
func (u *Untyped) Borrow(read func(Loan[byte]) error) error { return u.lendBytes(Read, read) }

// BorrowWrite is [Buffer.BorrowWrite] in bytes: the loan's First and strides count bytes too.
func (u *Untyped) BorrowWrite(write func(Loan[byte]) error) error { return u.lendBytes(Modify, write) }

func (u *Untyped) lendBytes(mode Mode, callback func(Loan[byte]) error) error {
	dims := u.Dims()
	for i := range dims {
		dims[i].Stride *= u.typ.Bytes()
	}
	return u.lend(mode, func(memory []byte) error { return callback(Loan[byte]{memory, u.first - u.low, dims}) })
}

func (u *Untyped) lend(mode Mode, callback func([]byte) error) error {
	return lendAll([]Claim{{Buffer: u, Mode: mode}}, func(memory [][]byte) error { return callback(memory[0]) })
}

// lendAll runs a callback on the host memory of some claims. What it changed
// counts even if it fails or panics, except that a half-done Overwrite is unfinished.
func lendAll(claims []Claim, callback func([][]byte) error) (err error) {
	l, err := acquire(true, claims...)
	if err != nil {
		return err
	}
	memory := make([][]byte, len(claims))
	for i := range claims {
		if memory[i], err = l.Host(i); err != nil {
			l.Release()
			return err
		}
	}
	returned := false
	defer func() {
		if !returned && claims[0].Mode == Overwrite {
			l.Abandon()
			return
		}
		for i, c := range claims {
			if c.Mode == Read {
				continue
			}
			if failure := l.Wrote(i, nil); failure != nil {
				err = errors.Join(err, failure)
			}
		}
		l.Release()
	}()
	err = callback(memory)
	returned = true
	return err
}

// FillFunc sets every element to f of its coordinates, dimension 0 fastest. The
// slice is reused between calls.
func (b *Buffer[T]) FillFunc(f func(coords []int) T) error {
	return b.lend(Overwrite, func(l Loan[T]) error {
		for coords := range b.Coords() {
			index := l.Index(coords...)
			l.Data[index] = f(coords)
		}
		return nil
	})
}

// Coords yields the coordinates of every element, dimension 0 fastest. The slice is
// reused between iterations.
func (v *view) Coords() iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		counts, coords := make([]int, len(v.dims)), make([]int, len(v.dims))
		for range v.Len() {
			for i, d := range v.dims {
				coords[i] = d.Min + counts[i]
			}
			if !yield(coords) {
				return
			}
			for i, d := range v.dims {
				if counts[i]++; counts[i] < d.Extent {
					break
				}
				counts[i] = 0
			}
		}
	}
}

// AllEqual reports whether every element == value.
func (b *Buffer[T]) AllEqual(value T) (bool, error) {
	l, memory, err := b.onHost(Read, false)
	if err != nil {
		return false, err
	}
	defer l.Release()
	var room [MaxRank]strided.Axis
	region := b.region(&room).At(0)
	for offset := range region.Runs() {
		if slices.ContainsFunc(valuesOf[T](memory[offset:offset+region.Run]), func(v T) bool { return v != value }) {
			return false, nil
		}
	}
	return true, nil
}
