package vk_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/profile"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

const n = 1001

func allocated(values []uint32) *words { return buffer.Must(buffer.From(values)) }
func wrapped(values []uint32) *words   { return buffer.Must(buffer.Wrap(values)) }

// kinds gives a constructor for each kind of memory.
func kinds(t *testing.T, d *vk.Device) map[string]func([]uint32) *words {
	return map[string]func([]uint32) *words{
		"allocated": allocated,
		"wrapped":   wrapped,
		"mapped": func(values []uint32) *words {
			b := buffer.Must(buffer.NewWith[uint32](buffer.Options{Device: d, Mapped: true}, len(values)))
			must(t, b.CopyFrom(wrapped(values)))
			return b
		},
	}
}

func TestStagesOnEitherSide(t *testing.T) {
	vktest.EachMode(t, func(t *testing.T, d *vk.Device) {
		e := executor(t, d)
		for _, sides := range []string{"d", "ddddd", "h", "dh", "hd", "dhd", "hddhhd"} {
			b := chain(t, n, sides)
			for _, makeIn := range kinds(t, d) {
				for _, makeOut := range kinds(t, d) {
					in, out := makeIn(ramp(5, n)), makeOut(ramp(0, n))
					for addend := range uint64(2) {
						must(t, run(t, e, b, in, out, addend+1))
						expect(t, out, ramp(5+uint32(addend+1)*uint32(len(sides)), n))
					}
				}
			}
		}
	})
}

func TestWarmRunIsOneSubmission(t *testing.T) {
	vktest.EachMode(t, func(t *testing.T, d *vk.Device) {
		e, b := executor(t, d), chain(t, n, "ddd")
		for kind, create := range kinds(t, d) {
			in, out := create(ramp(0, n)), create(ramp(0, n))
			must(t, run(t, e, b, in, out, 1))
			want, device := e.Stats(), d.Stats()
			if kind == "wrapped" { // other Go memory needs no other commands
				in, out = wrapped(ramp(0, n)), wrapped(ramp(0, n))
				want.Uploaded, want.Downloaded = want.Uploaded+4*n, want.Downloaded+4*n
			}
			must(t, run(t, e, b, in, out, 2))
			got := e.Stats()
			want.Runs, want.Submissions, want.Dispatches = want.Runs+1, want.Submissions+1, want.Dispatches+3
			if want.DeviceTime = got.DeviceTime; got != want || got.DeviceTime <= 0 || got.HostStages != 0 {
				t.Errorf("%s: got %+v, want %+v", kind, got, want)
			}
			if now := d.Stats(); now.Submissions != device.Submissions+1 || now.Allocations != device.Allocations {
				t.Errorf("%s: the device went from %+v to %+v", kind, device, now)
			}
			expect(t, out, ramp(6, n))
		}
	})
}

func TestOutputWrittenOnBothSides(t *testing.T) {
	vktest.EachMode(t, func(t *testing.T, d *vk.Device) {
		e := executor(t, d)
		for _, sides := range [][2]string{{"h", "d"}, {"d", "h"}} {
			// The first task writes the first 64 words, or all of them; the second, the other.
			b := chain(t, 128, sides[0])
			b.Tasks = append(b.Tasks, chain(t, 128, sides[1]).Tasks...)
			for i := range b.Tasks {
				b.Tasks[i].Count, b.Tasks[i].Groups[0], b.Tasks[i].Push[0] = 64, 1, 64
			}
			out := allocated(ramp(0, 128))
			must(t, run(t, e, b, allocated(ramp(0, 128)), out, 7))
			expect(t, out, ramp(7, 128))
		}
	})
}

func TestConcurrentRuns(t *testing.T) {
	vktest.EachMode(t, func(t *testing.T, d *vk.Device) {
		e, b, in := executor(t, d), chain(t, n, "dddhd"), allocated(ramp(0, n))
		var all sync.WaitGroup
		for worker := range uint32(8) {
			all.Go(func() {
				out := allocated(ramp(0, n))
				for i := range uint32(10) {
					if err := run(t, e, b, in, out, uint64(worker*100+i)); err != nil {
						t.Error(err)
					}
					expect(t, out, ramp(5*(worker*100+i), n))
				}
			})
		}
		all.Wait()
	})
}

func TestArenaIsReusedAndFreed(t *testing.T) {
	const words = 1 << 16
	d := vktest.Open(t, vk.Options{})
	e, b := executor(t, d), chain(t, words, strings.Repeat("d", 20))
	in, out := allocated(ramp(0, words)), allocated(ramp(0, words))
	must(t, run(t, e, b, in, out, 1))
	expect(t, out, ramp(20, words))
	if got, most := d.Stats().BytesInUse, int64(4*4*words+256); got > most {
		t.Errorf("%d bytes are in use, and two buffers with two temps need %d", got, most)
	}
	e.Forget(b)
	must(t, errors.Join(in.Close(), out.Close()))
	if got := d.Stats().BytesInUse; got != 0 {
		t.Errorf("%d bytes are still in use", got)
	}
}

// barrierCounter notes the barriers of the last recording.
type barrierCounter struct {
	*vk.Device
	barriers int
}

func (c *barrierCounter) Record(batch plan.Batch) (plan.Recording, error) {
	r, err := c.Device.Record(batch)
	if err == nil {
		c.barriers = vk.Barriers(r)
	}
	return r, err
}

func TestBarriersOnlyOnHazards(t *testing.T) {
	d := vktest.Open(t, vk.Options{})
	independent := chain(t, n, "dd") // both stages read the input
	independent.Tasks[1].Uses[0].Slot = 0
	independent.Tasks = append(independent.Tasks, independent.Tasks[0])
	independent.Tasks[2].Uses = []plan.Use{independent.Tasks[0].Uses[0], {Slot: 2, Bytes: 16, Read: true}}
	independent.Tasks[2].Groups[0], independent.Tasks[2].Push = 1, []int32{n}
	overwritten := chain(t, n, "dd") // the first stage comes again, while the second may still be reading
	overwritten.Tasks = append(overwritten.Tasks, overwritten.Tasks[0])
	pieces := chain(t, 128, "d")
	pieces.Tasks[0].Groups[0] = 1
	pieces.Tasks = append(pieces.Tasks, pieces.Tasks[0])
	pieces.Tasks[1].Push, pieces.Tasks[1].Disjoint = []int32{64}, true
	for _, c := range []struct {
		name     string
		binding  *plan.Binding
		n        int
		barriers int
	}{{"chain", chain(t, n, "dddd"), n, 3}, {"independent", independent, n, 1}, {"overwritten", overwritten, n, 2}, {"pieces", pieces, 128, 0}} {
		counter := &barrierCounter{Device: d}
		out := allocated(ramp(9, c.n))
		must(t, run(t, executor(t, counter), c.binding, allocated(ramp(0, c.n)), out, 0))
		if expect(t, out, ramp(0, c.n)); counter.barriers != c.barriers {
			t.Errorf("%s has %d barriers, want %d", c.name, counter.barriers, c.barriers)
		}
	}
}

func TestValidationReportsAMissingBarrier(t *testing.T) {
	d, err := vk.Open(vk.Options{Validate: true})
	must(t, err)
	defer d.Close()
	b := chain(t, n, "dd")
	b.Tasks[0].Uses[1].Write = false // a lie
	must(t, run(t, executor(t, d), b, allocated(ramp(0, n)), allocated(ramp(0, n)), 1))
	for _, want := range []string{"SYNC-HAZARD-READ-AFTER-WRITE", "a barrier is missing: command 1, a dispatch, writes"} {
		if got := strings.Join(d.Messages(), "\n"); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLimitsAreEnforced(t *testing.T) {
	e := executor(t, vktest.Open(t, vk.Options{Profile: vk.Minimum}))
	for want, spoil := range map[string]func(*plan.Task){
		"workgroups exceed":  func(task *plan.Task) { task.Groups[1] = 65536 },
		"binds 5 buffers":    func(task *plan.Task) { task.Uses = append(task.Uses, task.Uses[0], task.Uses[0], task.Uses[0]) },
		"to a larger buffer": func(task *plan.Task) { task.Uses[0].Bytes += 16 },
		"not SPIR-V":         func(task *plan.Task) { task.Code = &plan.Code{SPIRV: []uint32{1}} },
	} {
		b := chain(t, n, "d")
		spoil(&b.Tasks[0])
		err := run(t, e, b, allocated(ramp(0, n)), allocated(ramp(0, n)), 1)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLostDevice(t *testing.T) {
	d, err := vk.Open(vk.Options{})
	must(t, err)
	e, b := executor(t, d), chain(t, n, "d")
	in, out := allocated(ramp(0, n)), allocated(ramp(0, n))
	must(t, run(t, e, b, in, out, 1))
	d.Lose()
	if err := run(t, e, b, in, allocated(ramp(0, n)), 1); !errors.Is(err, plan.ErrDeviceLost) {
		t.Errorf("running: %v", err)
	}
	if err := d.Close(); !errors.Is(err, plan.ErrDeviceLost) {
		t.Errorf("closing with the only copy of a buffer: %v", err)
	}
	if _, err := out.Values(); !errors.Is(err, buffer.ErrUnfinished) {
		t.Errorf("reading what was lost: %v", err)
	}
	expect(t, in, ramp(0, n))
}

func TestClosingWaitsForStartedJobs(t *testing.T) {
	d := vktest.Open(t, vk.Options{})
	e, b := executor(t, d), chain(t, n, "dhd")
	from := allocated(ramp(0, n))
	var jobs []*plan.Job
	for range 8 {
		to := allocated(ramp(0, n))
		job, err := e.Start(t.Context(), b, []*buffer.Untyped{from.Untyped(), to.Untyped()}, []uint64{1})
		must(t, err)
		from, jobs = to, append(jobs, job)
	}
	must(t, d.Close())
	for _, job := range jobs {
		must(t, job.Wait())
	}
	expect(t, from, ramp(3*8, n))
	// A run that comes too late is refused, and leaves its output alone.
	if err := run(t, e, b, allocated(ramp(0, n)), from, 1); !errors.Is(err, plan.ErrClosed) {
		t.Errorf("a run on the closed device gave %v", err)
	}
	expect(t, from, ramp(3*8, n))
}

func TestOnlyARunThatAsksHasTimestamps(t *testing.T) {
	d := &batchKeeper{Device: buffer.Must(vk.Open(vk.Options{}))}
	t.Cleanup(func() { must(t, d.Close()) })
	e, b := executor(t, d), chain(t, n, "d")
	buffers := []*buffer.Untyped{allocated(ramp(0, n)).Untyped(), allocated(ramp(0, n)).Untyped()}
	for i, ctx := range []context.Context{t.Context(), profile.WithDeviceClock(t.Context())} {
		must(t, e.Run(ctx, b, buffers, []uint64{1}))
		if stats := e.Stats(); d.batch.Clocked != (i == 1) || d.batch.Timed || stats.DeviceTime <= 0 || stats.Recordings != int64(i+1) {
			t.Errorf("run %d has %+v and %+v", i, d.batch.Timing, stats)
		}
	}
}
