package vk_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got the error %v, want %v", got, want)
	}
}

func failure[T any](_ T, err error) error { return err }

// onlyOn gives a buffer of consecutive numbers that are on the device and not the host.
func onlyOn(t *testing.T, d *vk.Device, extents ...int) *words {
	b := buffer.Must(buffer.New[uint32](extents...))
	must(t, run(t, executor(t, d), chain(t, b.Len(), "d"), wrapped(ramp(0, b.Len())), b, 0))
	return b
}

func moved(t *testing.T, b *words, uploaded, downloaded int64) {
	t.Helper()
	if got := b.Traffic(); got.Uploaded != uploaded || got.Downloaded != downloaded {
		t.Errorf("got %+v, want %d bytes up and %d down", got, uploaded, downloaded)
	}
}

func TestCopiesOnlyWhenNeeded(t *testing.T) {
	vktest.EachMode(t, func(t *testing.T, d *vk.Device) {
		middle, out := onlyOn(t, d, 64, 64), buffer.Must(buffer.New[uint32](64, 64))
		must(t, out.Fill(1))
		must(t, run(t, executor(t, d), chain(t, 64*64, "d"), middle, out, 1))
		moved(t, middle, 0, 0)
		moved(t, out, 0, 0)

		patch := buffer.Must(out.CropBox(buffer.Range{Min: 3, Extent: 2}, buffer.Range{Min: 10, Extent: 2}))
		for range 2 {
			expect(t, patch, []uint32{644, 645, 708, 709})
			moved(t, out, 0, 16)
		}
		must(t, patch.Fill(0))
		if patch.NewerOnDevice() || !patch.NewerOnHost(d) || !out.NewerOnDevice() || middle.NewerOnHost(d) {
			t.Error("a buffer is wrong about where it is newer")
		}
		must(t, out.CopyToDevice(d))
		moved(t, out, 16, 16)
	})
}

func TestManySmallReadsGiveWayToOneFetch(t *testing.T) {
	d := vktest.Open(t, vk.Options{ForceStaging: true})
	b := onlyOn(t, d, 64, 64)
	for i := range 1000 {
		if index := i * 37 % 4096; buffer.Must(b.At(index%64, index/64)) != uint32(index) {
			t.Fatalf("element %d is wrong", index)
		}
	}
	if got := b.Traffic(); got.Submissions > 64 || got.Downloaded != 4*64*64 {
		t.Errorf("got %+v", got)
	}
}

func TestTransfersChangeOnlyTheirOwnElements(t *testing.T) {
	vktest.EachMode(t, func(t *testing.T, d *vk.Device) {
		const width, height = 512, 800 // several parts, and too many runs to copy one by one
		b, want := onlyOn(t, d, 3, width, height), ramp(0, 3*width*height)
		plane, columns := buffer.Must(b.Slice(0, 1)), buffer.Must(b.Crop(1, 50, 2))
		must(t, errors.Join(plane.Fill(7), columns.Fill(8), b.CopyToDevice(d)))
		for i := range want {
			if x := i / 3 % width; x == 50 || x == 51 {
				want[i] = 8
			} else if i%3 == 1 {
				want[i] = 7
			}
		}
		out := buffer.Must(buffer.NewLike[uint32](b))
		must(t, run(t, executor(t, d), chain(t, len(want), "d"), b, out, 0))
		must(t, buffer.Must(out.Slice(0, 2)).CopyToHost())
		expect(t, out, want)
	})
}

func TestCopyStaysOnTheDevice(t *testing.T) {
	vktest.EachMode(t, func(t *testing.T, d *vk.Device) {
		src := onlyOn(t, d, 4, 3)
		dst := buffer.Must(buffer.Must(buffer.Must(src.Crop(0, 1, 2)).Flip(1)).Copy())
		moved(t, src, 0, 0)
		moved(t, dst, 0, 0)
		expect(t, dst, []uint32{9, 10, 5, 6, 1, 2})
	})
}

func TestTwoDevices(t *testing.T) {
	first, second := vktest.Open(t, vk.Options{}), vktest.Open(t, vk.Options{ForceStaging: true})
	src, dst := onlyOn(t, first, n), buffer.Must(buffer.NewWith[uint32](buffer.Options{Device: second}, n))
	out := allocated(ramp(0, n))
	must(t, dst.CopyFrom(src))
	for _, in := range []*words{src, dst} {
		must(t, run(t, executor(t, second), chain(t, n, "d"), in, out, 1))
		expect(t, out, ramp(1, n))
	}
	moved(t, src, 4*n, 4*n)
}

func TestMappedBufferIsNeverCopied(t *testing.T) {
	d := vktest.Open(t, vk.Options{ForceStaging: true})
	b := buffer.Must(buffer.NewWith[uint32](buffer.Options{Device: d, Mapped: true}, n))
	expect(t, b, make([]uint32, n))
	must(t, run(t, executor(t, d), chain(t, n, "d"), allocated(ramp(0, n)), b, 1))
	expect(t, b, ramp(1, n))
	if moved(t, b, 0, 0); b.Ownership() != buffer.DeviceAndHost {
		t.Errorf("it is %v", b.Ownership())
	}
}

func TestBuffersOutliveTheirDevice(t *testing.T) {
	d := vktest.Open(t, vk.Options{ForceStaging: true})
	e, b := executor(t, d), chain(t, n, "d")
	result, mapped := onlyOn(t, d, n), buffer.Must(buffer.NewWith[uint32](buffer.Options{Device: d, Mapped: true}, n))
	must(t, run(t, e, b, result, mapped, 1))
	is(t, mapped.Borrow(func(buffer.Loan[uint32]) error { return d.Close() }), buffer.ErrBorrowed)
	must(t, errors.Join(d.Sync(), d.Close(), d.Close()))
	expect(t, result, ramp(0, n))
	expect(t, mapped, ramp(1, n))
	is(t, run(t, e, b, result, wrapped(ramp(0, n)), 1), plan.ErrClosed)
	is(t, result.CopyToDevice(d), plan.ErrClosed)
}

func TestFreeDeviceKeepsTheValues(t *testing.T) {
	d := vktest.Open(t, vk.Options{})
	b := onlyOn(t, d, 1024)
	before := d.Stats().BytesInUse
	must(t, b.FreeDevice(d))
	if expect(t, b, ramp(0, 1024)); d.Stats().BytesInUse != before-4096 {
		t.Errorf("%d bytes are in use, after %d", d.Stats().BytesInUse, before)
	}
}

func TestPressureFreesForgottenBuffers(t *testing.T) {
	const size = 1 << 18
	d := vktest.Open(t, vk.Options{MemoryLimit: 4 * 4 * size})
	e, b, in := executor(t, d), chain(t, size, "dd"), allocated(ramp(0, size))
	for range 12 {
		must(t, run(t, e, b, in, buffer.Must(buffer.New[uint32](size)), 1))
	}
	kept := []*words{allocated(ramp(0, size)), allocated(ramp(0, size)), allocated(ramp(5, size))}
	for i, want := range []error{nil, nil, buffer.ErrOutOfMemory} {
		is(t, run(t, e, b, in, kept[i], 1), want)
	}
	is(t, failure(buffer.NewWith[uint8](buffer.Options{Device: d}, 1<<25, 1<<25)), buffer.ErrOutOfMemory)
	for i, first := range []uint32{2, 2, 5} {
		expect(t, kept[i], ramp(first, size))
	}
}

func TestForgottenExecutorIsCollected(t *testing.T) {
	d := vktest.Open(t, vk.Options{})
	must(t, run(t, plan.NewExecutor(d), chain(t, n, "dd"), wrapped(ramp(0, n)), wrapped(ramp(0, n)), 1))
	for d.Stats().BytesInUse > 0 { // the test's timeout is the failure
		runtime.GC()
	}
}

func TestFreshMemoryIsPoisonedButBuffersAreZero(t *testing.T) {
	vktest.EachMode(t, func(t *testing.T, d *vk.Device) {
		e, b, out := executor(t, d), chain(t, n, "dd"), allocated(ramp(0, n))
		must(t, run(t, e, chain(t, n, "d"), buffer.Must(buffer.New[uint32](n)), out, 0))
		expect(t, out, make([]uint32, n))
		b.Tasks = b.Tasks[1:] // reads a temp that nothing wrote
		must(t, run(t, e, b, allocated(ramp(0, n)), out, 0))
		expect(t, out, slices.Repeat([]uint32{0xffa5ffa5}, n))
	})
}
