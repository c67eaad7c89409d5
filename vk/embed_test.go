package vk_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

// embedded gives a validated device that plays the application, and lux's device on it.
func embedded(t *testing.T, options vk.Options) (app, d *vk.Device) {
	app = vktest.Open(t, vk.Options{})
	handles := app.AsApplication()
	handles.Enabled.ShaderInt64 = true
	d, err := vk.Adopt(handles, options)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	return app, d
}

func TestAdoptedDeviceUsesOnlyWhatWasEnabled(t *testing.T) {
	app, d := embedded(t, vk.Options{})
	if c := d.Capabilities(); c.Int64 != app.Capabilities().Int64 || c.Float64 || c.Storage8 || c.Storage16 || c.PreserveNaN32 {
		t.Errorf("got %+v", c)
	}
	if _, err := d.After(t.Context(), vk.Semaphore{Handle: 1, Value: 1}); err == nil {
		t.Error("a timeline was accepted")
	}
	wrongFamily := app.AsApplication()
	wrongFamily.QueueFamily = 99
	for _, bad := range []vk.Application{{}, wrongFamily} {
		if _, err := vk.Adopt(bad, vk.Options{}); err == nil {
			t.Errorf("%+v was adopted", bad)
		}
	}
	must(t, errors.Join(d.Close(), app.Sync())) // the application's device lives on
}

func TestNativeBuffers(t *testing.T) {
	for _, mode := range vktest.Modes() {
		app, d := embedded(t, mode.Options)
		native, memory, err := app.NewNative(1024)
		must(t, err)
		wrap := func(first int) *words {
			return buffer.Must(vk.Wrap[uint32](d, native, first, buffer.Dim{Extent: 64, Stride: 1}))
		}
		e, b, in, out := executor(t, d), chain(t, 64, "d"), wrap(0), wrap(128)
		for value := range uint32(2) { // the application changes its memory, and says nothing
			must(t, app.FillNative(native.Handle, 0, 1024, value))
			must(t, run(t, e, b, in, out, 5))
			expect(t, out, slices.Repeat([]uint32{value + 5}, 64))
		}
		if stats := e.Stats(); stats.Uploaded+stats.Downloaded != 0 || stats.Submissions != 2 {
			t.Errorf("got %+v", stats)
		}
		is(t, run(t, e, b, in, wrap(0), 5), plan.ErrOverlap)
		must(t, errors.Join(in.CopyFrom(wrapped(ramp(0, 64))), run(t, e, chain(t, 64, "h"), in, out, 2)))
		if memory[512+4] != 3 || memory[512+256] != 1 {
			t.Errorf("the application sees %v", memory[512:])
		}
		is(t, failure(vk.Wrap[uint32](d, native, 200, buffer.Dim{Extent: 64, Stride: 1})), buffer.ErrShape)
		view := buffer.Must(in.Alias())
		must(t, errors.Join(in.Detach(), d.Close()))
		is(t, view.Fill(0), buffer.ErrClosed)
		is(t, out.Fill(0), buffer.ErrClosed)
	}
}

func TestTakingOurBuffer(t *testing.T) {
	for _, mode := range vktest.Modes() {
		app, d := embedded(t, mode.Options)
		b, done := allocated(ramp(0, 6)), buffer.Must(app.NewSemaphore())
		taken := buffer.Must(d.Take(t.Context(), buffer.Must(b.Crop(0, 1, 3))))
		is(t, b.CopyToHost(), buffer.ErrBorrowed)
		must(t, errors.Join(app.FillNative(taken.Handle, taken.Offset, 4, 77), taken.Return(), taken.Return()))
		expect(t, b, []uint32{0, 77, 2, 3, 4, 5})

		taken = buffer.Must(d.Take(t.Context(), b))
		must(t, errors.Join(app.FillNative(taken.Handle, taken.Offset+20, 4, 88), buffer.Must(app.Signal(t.Context(), done)).Wait()))
		job := buffer.Must(taken.ReturnAfter(t.Context(), done))
		expect(t, b, []uint32{0, 77, 2, 3, 4, 88})
		must(t, job.Wait())
		is(t, failure(d.Take(t.Context(), wrapped(ramp(0, 6)))), buffer.ErrOwnership)
	}
}
