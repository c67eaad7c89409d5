//go:build linux

package faults

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/internal/raw"
)

// embed is a step that puts the trial on the device of an application, once that has made what it needs.
func (t *trial) embed(setUp func(*application)) {
	var app *application
	t.given(func() {
		t.must(t.open(vk.Options{}))
		app = newApplication(t)
		setUp(app)
	})
	t.step(func() error {
		device, err := vk.Adopt(app.handles, vk.Options{})
		if err == nil {
			t.use(device)
		}
		return err
	})
}

func wait(job *plan.Job, err error) error {
	if err != nil {
		return err
	}
	return job.Wait()
}

// A run that was told to wait for the application's values must never take those from before.
func TestRunningAfterTheApplication(t *testing.T) {
	sweep(t, func(t *trial) {
		var (
			app     *application
			native  vk.NativeBuffer
			mapping []int32
			ready   = vk.Semaphore{Value: 1}
		)
		t.embed(func(a *application) {
			app, ready.Handle = a, a.newSemaphore(raw.SemaphoreTypeTimeline)
			native, mapping = a.newBuffer()
			copy(mapping, ramp(100, n))
		})
		p, out := t.compile(plain()), t.output(n)
		in := &content{Buffer: buffer.Must(vk.Wrap[int32](t.device, native, 0, buffer.Dim{Extent: n, Stride: 1}))}
		t.later(in.Detach)
		t.step(func() error { return p.Prepare(p.args(in, out, 1)...) })
		after, err := t.device.After(t.Context(), ready, in)
		t.must(err)
		run, err := p.Start(t.Context(), p.args(in, out, 1)...)
		t.must(err)
		select {
		case <-after.Done(): // it has failed
			_ = run.Wait()
		case <-time.After(5 * time.Millisecond):
		}
		copy(mapping, ramp(1, n))
		app.signal(ready)
		if out.values = nil; run.Wait() == nil {
			out.values = expected(ramp(1, n), 1)
		}
		if err := errors.Join(after.Wait(), run.Wait()); err != nil {
			t.failed(err)
			return
		}
		t.read(out)
		t.step(func() error {
			return wait(t.device.Signal(t.Context(), vk.Semaphore{Handle: ready.Handle, Value: 2}, out))
		})
		t.step(func() error { return in.Fill(7) })
		if !t.over && slices.Max(mapping) != 7 {
			t.Errorf("the application sees %v", mapping)
		}
	})
}

func TestLendingToTheApplication(t *testing.T) {
	sweep(t, func(t *trial) {
		var done vk.Semaphore
		t.embed(func(a *application) { done.Handle = a.newSemaphore(raw.SemaphoreTypeBinary) })
		b := t.watch(buffer.Must(buffer.From(ramp(1, n))), ramp(1, n))
		var taken *vk.Taken
		take := func() (err error) {
			taken, err = t.device.Take(t.Context(), b)
			return err
		}
		t.step(take)
		t.step(func() error { return taken.Return() })
		t.step(func() error { return wait(t.device.Signal(t.Context(), done, b)) })
		t.step(take)
		t.step(func() error { return wait(taken.ReturnAfter(t.Context(), done)) })
		t.read(b)
	})
}
