package buffer_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got the error %v, want %v", got, want)
	}
}

func holds[T buffer.Element](t *testing.T, b *buffer.Buffer[T], want ...T) {
	t.Helper()
	if got, err := b.Values(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}

func failure[T any](_ T, err error) error { return err }

func checkType[T buffer.Element](t *testing.T, want ir.Type, value T) {
	var zero T
	b := buffer.Must(buffer.New[T](2, 2))
	is(t, buffer.Must(b.Slice(0, 1)).Fill(value), nil)
	holds(t, buffer.Must(b.Transpose(0, 1)), zero, zero, value, value)
	is(t, b.Borrow(func(l buffer.Loan[T]) error {
		if b.Type() != want || uintptr(unsafe.Pointer(&l.Data[0]))%128 != 0 {
			t.Errorf("%v is at %p, and should be of %v", b, l.Data, want)
		}
		return nil
	}), nil)
}

func TestEveryType(t *testing.T) {
	checkType(t, ir.Bool, true)
	checkType[int8](t, ir.Int8, -1)
	checkType[int16](t, ir.Int16, -300)
	checkType[int32](t, ir.Int32, -70000)
	checkType[int64](t, ir.Int64, math.MinInt64+1)
	checkType[uint8](t, ir.Uint8, 255)
	checkType[uint16](t, ir.Uint16, 300)
	checkType[uint32](t, ir.Uint32, 70000)
	checkType[uint64](t, ir.Uint64, 1<<63+1)
	checkType(t, ir.Float16, buffer.NewFloat16(1.5))
	checkType(t, ir.BFloat16, buffer.NewBFloat16(1.5))
	checkType[float32](t, ir.Float32, 0.1)
	checkType(t, ir.Float64, 0.1)
}

func TestBFloat16Rounding(t *testing.T) {
	for bits, want := range map[uint32]uint16{
		0x3f807fff: 0x3f80, 0x3f808000: 0x3f80, 0x3f818000: 0x3f82, 0x3f808001: 0x3f81,
		0x7f7fffff: 0x7f80, 0x80000000: 0x8000, 0x7f800001: 0x7fc0,
	} {
		if got := buffer.NewBFloat16(math.Float32frombits(bits)); got != buffer.BFloat16FromBits(want) {
			t.Errorf("%#x became %#x, want %#x", bits, got.Bits(), want)
		}
	}
}

func TestRanksFromZeroToSixteen(t *testing.T) {
	for rank := range buffer.MaxRank + 1 {
		b := buffer.Must(buffer.New[uint8](slices.Repeat([]int{2}, rank)...))
		is(t, b.Set(7, slices.Repeat([]int{1}, rank)...), nil)
		for dim := range rank {
			b = buffer.Must(buffer.Must(b.Flip(dim)).Transpose(dim, 0))
		}
		holds(t, buffer.Must(b.ToPlanar()), append([]uint8{7}, make([]uint8, 1<<rank-1)...)...)
		if n := testing.AllocsPerRun(10, func() { buffer.Must(b.Alias()) }); n != 1 {
			t.Errorf("a view of rank %d takes %v allocations", rank, n)
		}
	}
}

func TestEmptyBuffers(t *testing.T) {
	for _, b := range []*buffer.Buffer[uint8]{
		buffer.Must(buffer.New[uint8](0, 3)), buffer.Must(buffer.Wrap([]uint8(nil))),
		buffer.Must(buffer.Must(buffer.New[uint8](3, 3)).Crop(1, 3, 0)),
	} {
		is(t, b.Fill(1), nil)
		is(t, buffer.Each(func([]uint8) { t.Error("it has an element") }, b), nil)
		holds(t, buffer.Must(buffer.Must(b.Flip(0)).Copy()))
	}
}

func TestBadInput(t *testing.T) {
	six, cell := make([]int32, 6), int32(0)
	b := buffer.Must(buffer.From([]int32{1, 2, 3, 4, 5, 6}, 3, 2))
	broadcast := buffer.Must(buffer.WrapStrided(six, 0, buffer.Dim{Extent: 3}))
	window := buffer.Must(buffer.WrapStrided(six, 0, buffer.Dim{Extent: 3, Stride: 1}, buffer.Dim{Extent: 2, Stride: 2}))
	for want, errs := range map[error][]error{
		buffer.ErrShape: {
			failure(buffer.New[uint8](3, -1)), failure(buffer.New[uint8](1<<40, 1<<40)), failure(buffer.New[uint8](0, math.MaxInt)),
			failure(buffer.Wrap(six, 7)), failure(buffer.From(six, 4, 2)), failure(buffer.WrapStrided(six, 6)),
			failure(buffer.WrapStrided(six, 1, buffer.Dim{Extent: 3, Stride: -1})),
			failure(buffer.WrapStrided(six, 0, buffer.Dim{Extent: 3, Stride: math.MinInt})),
			failure(buffer.WrapStrided(six, math.MaxInt)), failure(buffer.WrapUnmanaged(&cell, -1, 0)),
			failure(buffer.WrapBytes(ir.Int32, buffer.Must(buffer.HostBytes(9))[1:], 0)),
			failure(b.Crop(0, 1, -1)), failure(b.Translate(0, math.MaxInt)), failure(b.WithMin(math.MinInt)),
			failure(buffer.NewWith[uint8](buffer.Options{Strides: []int{2, 5}}, 3, 2)), failure(buffer.NewWith[uint8](buffer.Options{Strides: []int{-1}}, 1)),
			failure(buffer.NewWith[uint8](buffer.Options{Strides: []int{1 << 50, 0}}, 2, 1<<20)),
			b.CopyTo(six[:5]), buffer.Each(func([]int32) {}, b, broadcast),
			buffer.Map(b, buffer.Must(b.Flip(0)), func(v int32) int32 { return v }),
		},
		buffer.ErrRank: {
			failure(buffer.New[uint8](make([]int, 17)...)), failure(buffer.NewWith[uint8](buffer.Options{Order: []int{0, 0}}, 1, 1)),
			failure(buffer.NewWith[uint8](buffer.Options{Mins: []int{0}}, 1, 1)), failure(b.Crop(2, 0, 1)), failure(b.Slice(-1, 0)),
			failure(buffer.NewWith[uint8](buffer.Options{Strides: []int{1}}, 1, 1)),
			failure(b.Permute(0)), failure(b.Embed(3, 0)), failure(b.At(0)), failure(b.ToInterleaved()), b.CopyFrom(broadcast),
		},
		buffer.ErrBounds: {
			failure(b.Crop(0, -1, 2)), failure(b.Crop(0, 2, 2)), failure(b.Crop(0, math.MaxInt, 2)), failure(b.Crop(0, 1, math.MaxInt)),
			failure(b.Slice(1, 2)), b.Set(0, 3, 0),
		},
		buffer.ErrType: {
			failure(buffer.NewUntyped(ir.Index, buffer.Options{})), failure(buffer.As[uint32](b.Untyped())),
			b.Untyped().CopyFrom(buffer.Must(buffer.New[float32](3, 2)).Untyped()),
		},
		buffer.ErrReadOnly:    {broadcast.Fill(1), window.Fill(1)},
		buffer.ErrOwnership:   {b.Detach(), failure(buffer.NewWith[uint8](buffer.Options{Mapped: true}, 1))},
		buffer.ErrOutOfMemory: {failure(buffer.New[uint8](1<<25, 1<<25))},
		buffer.ErrClosed: {
			b.CopyFrom(nil), failure(buffer.As[uint8](nil)), failure(buffer.NewLike[uint8](nil)), buffer.Each[uint8](nil, nil),
			new(buffer.Buffer[uint8]).Fill(1), failure(new(buffer.Untyped).Bytes()), failure(new(buffer.Untyped).Alias()),
		},
	} {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("case %d of %q gave %v", i, want, err)
			}
		}
	}
	holds(t, b, 1, 2, 3, 4, 5, 6)
	is(t, buffer.Must(window.Slice(1, 1)).Fill(1), nil)
	holds(t, window, 0, 0, 1, 1, 1, 1)
}

func TestCopyToItsOwnMemory(t *testing.T) {
	values := []uint8{1, 2, 3, 4}
	is(t, buffer.Must(buffer.Must(buffer.Wrap(values)).Flip(0)).CopyTo(values), nil)
	holds(t, buffer.Must(buffer.Wrap(values)), 4, 3, 2, 1)
}

// countingAllocator gives dirty memory, and counts what is out.
type countingAllocator struct{ out atomic.Int32 }

func (a *countingAllocator) Alloc(bytes int) ([]byte, error) {
	if bytes > 1<<20 {
		return nil, errors.New("too much")
	}
	a.out.Add(1)
	return slices.Repeat([]byte{0xee}, bytes), nil
}

func (a *countingAllocator) Free([]byte) { a.out.Add(-1) }

func TestMemoryLivesUntilItsLastViewCloses(t *testing.T) {
	allocator := new(countingAllocator)
	options := buffer.Options{Allocator: allocator}
	is(t, failure(buffer.NewWith[uint8](options, 1<<21)), buffer.ErrOutOfMemory)
	b := buffer.Must(buffer.NewWith[uint8](options, 4))
	view := buffer.Must(b.Crop(0, 1, 2))
	is(t, errors.Join(b.Close(), b.Close()), nil)
	is(t, b.Fill(1), buffer.ErrClosed)
	is(t, failure(b.Alias()), buffer.ErrClosed)
	holds(t, view, 0, 0)
	is(t, view.Borrow(func(buffer.Loan[uint8]) error {
		if is(t, view.Close(), nil); allocator.out.Load() != 1 {
			t.Error("the memory was freed while it was lent")
		}
		return nil
	}), nil)
	if allocator.out.Load() != 0 || b.Ownership() != buffer.Allocated || view.Ownership() != buffer.Cropped {
		t.Errorf("%d allocations remain of %v and %v", allocator.out.Load(), b.Ownership(), view.Ownership())
	}
}

func TestForgottenBufferIsCollected(t *testing.T) {
	allocator := new(countingAllocator)
	buffer.Must(buffer.NewWith[uint8](buffer.Options{Allocator: allocator}, 4))
	for allocator.out.Load() > 0 { // the test's timeout is the failure
		runtime.GC()
	}
}

func TestClosingUnmanagedMemoryDetachesItsViews(t *testing.T) {
	var memory [4]uint8
	b := buffer.Must(buffer.WrapUnmanaged(&memory[0], 4, 0, buffer.Dim{Extent: 4, Stride: 1}))
	view := buffer.Must(b.Crop(0, 2, 2))
	is(t, view.BorrowWrite(func(l buffer.Loan[uint8]) error {
		l.Data[0] = 5
		return b.Close()
	}), buffer.ErrBorrowed)
	is(t, errors.Join(b.Close(), b.Close()), nil)
	if is(t, view.Fill(1), buffer.ErrClosed); memory != [4]uint8{0, 0, 5, 0} || b.Ownership() != buffer.Unmanaged {
		t.Errorf("the %v memory is %v", b.Ownership(), memory)
	}
}

func TestPanicEndsALoan(t *testing.T) {
	b := buffer.Must(buffer.New[uint8](2))
	func() {
		defer func() { _ = recover() }()
		_ = b.FillFunc(func([]int) uint8 { panic("half way") })
	}()
	is(t, failure(b.Values()), buffer.ErrUnfinished)
	is(t, b.Set(1, 0), nil)
	is(t, failure(b.At(0)), nil)
	is(t, failure(b.At(1)), buffer.ErrUnfinished)
}

func TestEachAgreesWithCoordinates(t *testing.T) {
	dense := buffer.Must(buffer.New[int32](70, 3, 2))
	is(t, dense.FillFunc(func(c []int) int32 { return int32(c[0] + 100*c[1] + 1000*c[2]) }), nil)
	for _, order := range [][]int{{0, 1, 2}, {2, 0, 1}, {1, 2, 0}} {
		dst := buffer.Must(buffer.Must(buffer.NewWith[int32](buffer.Options{Order: order}, 70, 3, 2)).Flip(1))
		is(t, buffer.Each(func(v []int32) { v[0] += v[1] }, dst, dense), nil)
		holds(t, dst, buffer.Must(dense.Values())...)
	}
}

func TestLeaksNameTheirPlace(t *testing.T) {
	buffer.TrackLeaks(true)
	defer buffer.TrackLeaks(false)
	is(t, buffer.Must(buffer.New[uint8](1)).Close(), nil)
	buffer.Must(buffer.From([]uint16{1, 2, 3}))
	if leaks := buffer.Leaks(); len(leaks) != 1 || leaks[0].Bytes != 6 || !strings.Contains(leaks[0].String(), "buffer_test.go:") {
		t.Errorf("got %v", leaks)
	}
}

// A smallPool has room for a few allocations at a time.
type smallPool struct{ countingAllocator }

func (p *smallPool) Alloc(bytes int) ([]byte, error) {
	if p.out.Load() >= 4 {
		return nil, errors.New("full")
	}
	return p.countingAllocator.Alloc(bytes)
}

func TestAFullAllocatorGetsForgottenBuffersBack(t *testing.T) {
	pool := new(smallPool)
	for range 20 {
		b, err := buffer.NewWith[uint8](buffer.Options{Allocator: pool}, 1024)
		if err == nil {
			err = b.Fill(1)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestOrderedWrapOfHalves(t *testing.T) {
	one, two := buffer.Float16FromBits(0x3c00), buffer.Float16FromBits(0x4000)
	b := buffer.Must(buffer.WrapOrdered([]buffer.Float16{one, two, one, one}, []int{1, 0}, 2, 2))
	view := buffer.Must(b.ReadOnly())
	if v, err := view.At(0, 1); err != nil || v.Float32() != 2 || b.IsReadOnly() || !view.IsReadOnly() {
		t.Errorf("got %v, %v", v, err)
	}
}
