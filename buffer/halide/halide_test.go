package halide_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/halide"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/ir"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ExampleBorrowWrite() {
	values := []int16{1, 2, 3, 4, 5, 6}
	upsideDown := buffer.Must(buffer.WrapStrided(values, 3, buffer.Dim{Min: 10, Extent: 2, Stride: 1}, buffer.Dim{Extent: 2, Stride: -3}))
	err := halide.BorrowWrite(upsideDown.Untyped(), func(h *halide.Buffer) error {
		// A C function would be given h here.
		fmt.Println(h.Type, unsafe.Slice(h.Dim, h.Dimensions))
		*(*int16)(h.Host) = -1
		return nil
	})
	fmt.Println(values, err)
	// Output:
	// {0 16 1} [{10 2 1 0} {0 2 -3 0}]
	// [1 2 3 -1 5 6] <nil>
}

func ExampleWrap() {
	// This would come from C.
	values, dims := []int16{1, 2, 3, 4, 5, 6}, []halide.Dimension{{Min: 10, Extent: 2, Stride: 1}, {Extent: 2, Stride: -3}}
	h := &halide.Buffer{Host: unsafe.Pointer(&values[3]), Type: halide.TypeOf(ir.Int16), Dimensions: 2, Dim: &dims[0]}

	b := buffer.Must(halide.Wrap[int16](h))
	err := errors.Join(b.Set(-1, 11, 1), b.Close())
	fmt.Println(values, err)
	// Output: [1 -1 3 4 5 6] <nil>
}

func TestWhatIsNewerOnADeviceOfLuxsIsFetched(t *testing.T) {
	x := lux.NewVar("x")
	ramp := lux.Define("ramp", lux.Vars{x}, lux.Cast[uint8](x.AddK(7)))
	b := buffer.Must(buffer.New[uint8](3))
	must(t, luxtest.Compile(t, lux.Program{Outputs: []lux.Output{ramp}}, luxtest.Options(t, luxtest.Minimum)).Run(t.Context(), ramp.Into(b)))
	if !b.NewerOnDevice() {
		t.Fatal("the result is already on the host")
	}
	must(t, halide.Borrow(b.Untyped(), func(h *halide.Buffer) error {
		if got := unsafe.Slice((*uint8)(h.Host), 3); !slices.Equal(got, []uint8{7, 8, 9}) {
			t.Errorf("got %v", got)
		}
		return nil
	}))
	must(t, b.Close())
}

func TestWhatIsNewerOnADeviceOfHalidesIsFetched(t *testing.T) {
	freed := 0
	device := &halide.DeviceInterface{
		Free: purego.NewCallback(func(_ uintptr, h *halide.Buffer) uintptr { freed, h.Device = freed+1, 0; return 0 }),
		CopyToHost: purego.NewCallback(func(_ uintptr, h *halide.Buffer) uintptr {
			*(*uint8)(h.Host) = uint8(h.Device)
			return uintptr(h.Device >> 8)
		}),
	}
	values := []uint8{0}
	leave := func(value uint64) func(*halide.Buffer) error {
		return func(h *halide.Buffer) error {
			h.Device, h.DeviceInterface, h.Flags = value, device, halide.DeviceDirty
			return nil
		}
	}
	b := buffer.Must(buffer.Wrap(values)).Untyped()
	if err := halide.BorrowWrite(b, leave(5)); err != nil || values[0] != 5 || freed != 1 {
		t.Errorf("got %v and %v, and freed %d", values, err, freed)
	}
	if err := halide.BorrowWrite(b, leave(1<<8)); err == nil || freed != 2 {
		t.Errorf("a failed copy gave %v, and freed %d", err, freed)
	}
	h := &halide.Buffer{Host: unsafe.Pointer(&values[0]), Type: halide.TypeOf(ir.Uint8)}
	must(t, leave(6)(h))
	if wrapped, err := halide.Wrap[uint8](h); err != nil || wrapped.Rank() != 0 || values[0] != 6 || h.Flags != halide.HostDirty {
		t.Errorf("got %v, %v and the flags %d", values, err, h.Flags)
	}
}

func TestBadBuffersAreRefused(t *testing.T) {
	host, byteType := unsafe.Pointer(new(uint64)), halide.TypeOf(ir.Uint8)
	for _, c := range []struct {
		h    *halide.Buffer
		want error
	}{
		{nil, buffer.ErrShape},
		{&halide.Buffer{Type: byteType}, buffer.ErrShape},
		{&halide.Buffer{Host: host, Type: halide.TypeOf(ir.Bool)}, buffer.ErrType},
		{&halide.Buffer{Host: host, Type: byteType, Dimensions: 2}, buffer.ErrRank},
		{&halide.Buffer{Host: host, Type: byteType, Dimensions: 1, Dim: &halide.Dimension{Extent: -4, Stride: 1}}, buffer.ErrShape},
	} {
		if _, err := halide.Wrap[uint8](c.h); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v", c.h, err)
		}
	}
	far := buffer.Must(buffer.WrapStrided([]uint8{1}, 0, buffer.Dim{Min: 1 << 31, Extent: 1, Stride: 1}))
	if err := halide.Borrow(far.Untyped(), nil); !errors.Is(err, buffer.ErrShape) {
		t.Errorf("got %v", err)
	}
	must(t, halide.Borrow(buffer.Must(buffer.New[uint8](0)).Untyped(), func(h *halide.Buffer) error {
		if h.Host == nil {
			t.Error("an empty buffer looks like a bounds query")
		}
		return nil
	}))
}
