package plan

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
)

// total writes the sum of the scalar and the other words.
func total(words []*uint64, scalar uint64) error {
	for _, w := range words[1:] {
		scalar += *w
	}
	*words[0] = scalar
	return nil
}

// rendezvous is total, once n tasks are in it at the same time. Without overlap it hangs.
func rendezvous(n int) kernel {
	var all sync.WaitGroup
	all.Add(n)
	return func(words []*uint64, scalar uint64) error {
		all.Done()
		all.Wait()
		return total(words, scalar)
	}
}

func expectRun(t *testing.T, r *rig, want, in uint64, scalars ...uint64) {
	t.Helper()
	if got, err := r.run(t.Context(), in, scalars...); got != want || err != nil {
		t.Fatalf("got %d and %v, want %d", got, err, want)
	}
}

func TestIndependentStagesOverlap(t *testing.T) {
	// Each adds tasks that write a, b and c; two of them must meet.
	for name, build := range map[string]func(r *rig, meet kernel, a, b, c int){
		"device then host": func(r *rig, meet kernel, a, b, c int) {
			r.add(deviceLane, 0, meet, a, inSlot)
			r.add(hostLane, 0, meet, b, inSlot)
			r.add(deviceLane, 0, total, c, b)
		},
		"the host needs only the first of two dispatches": func(r *rig, meet kernel, a, b, c int) {
			r.add(deviceLane, 0, total, a, inSlot)
			r.add(deviceLane, 0, meet, b, inSlot)
			r.add(hostLane, 0, meet, c, a)
		},
		"a host task passes one that waits": func(r *rig, meet kernel, a, b, c int) {
			r.add(deviceLane, 0, meet, a, inSlot)
			r.add(hostLane, 0, total, b, a)
			r.add(hostLane, 0, meet, c, inSlot)
		},
		"a fork": func(r *rig, meet kernel, a, b, c int) {
			r.add(firstFork, 0, meet, a, inSlot)
			r.add(hostLane, 0, total, b, a)
			r.add(hostLane, 0, meet, c, inSlot)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig()
			a, b, c := r.temp(), r.temp(), r.temp()
			build(r, rendezvous(2), a, b, c)
			r.add(deviceLane, 0, total, outSlot, a, b, c)
			expectRun(t, r, 15, 5, 0)
		})
	}
}

func TestOneSideIsOneSubmission(t *testing.T) {
	r := newRig()
	a, b := r.temp(), r.temp()
	r.add(deviceLane, 0, total, a, inSlot)
	r.Tasks[0].Fork = 1
	r.add(deviceLane, 1, total, b)
	r.Memos = []Memo{{First: 1, End: 2, Slots: []int{b}, Key: []int{1}}}
	r.add(deviceLane, 0, total, outSlot, a, b)
	expectRun(t, r, 12, 5, 0, 7)
	expectRun(t, r, 15, 6, 1, 7)
	if s := r.executor.Stats(); s.Submissions != 2 || s.Dispatches != 3+2 {
		t.Errorf("two runs took %d submissions of %d dispatches", s.Submissions, s.Dispatches)
	}
}

func TestAFailureStopsTheOtherLanes(t *testing.T) {
	failure := errors.New("no")
	for want, fail := range map[error]func() error{
		failure:   func() error { return failure },
		errExited: func() error { runtime.Goexit(); return nil },
	} {
		r, started := newRig(), make(chan struct{})
		a, b := r.temp(), r.temp()
		r.add(firstFork, 0, nil, a)
		r.Tasks[0].Code.Routine = func(ctx context.Context, _ []unsafe.Pointer, _ []byte) error {
			close(started)
			<-ctx.Done()
			return ctx.Err()
		}
		r.add(hostLane, 0, func([]*uint64, uint64) error { <-started; return fail() }, b)
		r.add(deviceLane, 0, func([]*uint64, uint64) error { panic("it ran") }, outSlot, a, b)
		_, err := r.run(t.Context(), 0)
		expectCause(t, err, want)
	}
}

func TestAMemoSkipsWhatOnlyItNeeds(t *testing.T) {
	for _, lane := range []int{hostLane, deviceLane} {
		r, computed, failure := newRig(), 0, error(nil)
		counted := func(words []*uint64, scalar uint64) error { computed++; return total(words, scalar) }
		source, kept := r.temp(), r.temp()
		r.add(lane, 1, counted, source)
		r.add(lane, 1, counted, kept, source)
		r.Memos = []Memo{{First: 1, End: 2, Slots: []int{kept}, Key: []int{1}}}
		r.add(hostLane, 0, func(w []*uint64, s uint64) error { return errors.Join(failure, total(w, s)) }, outSlot, inSlot, kept)
		for i, c := range []struct {
			key      uint64
			fails    bool
			computed int
		}{{1, false, 2}, {1, false, 0}, {1, true, 0}, {1, false, 0}, {2, true, 2}, {1, false, 2}, {2, false, 2}, {2, false, 0}} {
			if computed, failure = 0, nil; c.fails {
				failure = errors.New("no")
			}
			got, err := r.run(t.Context(), 100, uint64(i), c.key)
			if (err != nil) != c.fails || computed != c.computed || err == nil && got != 100+uint64(i)+2*c.key {
				t.Errorf("lane %d, run %d: got %d and %v, after %d tasks", lane, i, got, err, computed)
			}
		}
	}
}

// randomRig has tasks on all lanes that read, write and update slots. Some that
// follow from scalars alone are memoized.
func randomRig(random *rand.Rand, failing *atomic.Bool) *rig {
	r, written := newRig(), []int{inSlot}
	keys := map[int][]int{} // of the slots that follow from scalars alone
	for task := range 3 + random.IntN(20) {
		mix := func(words []*uint64, h uint64) error {
			*words[0] = h // so that a slot that shares memory with what it reads is found out
			for _, w := range words[1:] {
				runtime.Gosched()
				h = (h ^ h>>29 + *w + uint64(task)) * 0x9E3779B97F4A7C15
			}
			*words[0] = h
			return nil
		}
		scalar, to := random.IntN(rigScalars), written[random.IntN(len(written))]
		reads, key, pure := []int(nil), []int{scalar}, true
		for range random.IntN(3) {
			slot := written[random.IntN(len(written))]
			reads, key, pure = append(reads, slot), append(key, keys[slot]...), pure && keys[slot] != nil
		}
		if to == inSlot || keys[to] != nil || slices.Contains(reads, to) || random.IntN(3) > 0 {
			if to = r.temp(); pure {
				keys[to] = key
			}
			written = append(written, to)
		}
		if keys[to] != nil && random.IntN(2) == 0 {
			r.Memos = append(r.Memos, Memo{First: task, End: task + 1, Slots: []int{to}, Key: key})
		}
		r.add(random.IntN(firstFork+2), scalar, mix, to, reads...)
	}
	r.add(random.IntN(firstFork), 0, func(words []*uint64, scalar uint64) error {
		if failing.Load() {
			return errors.New("no")
		}
		return total(words, scalar)
	}, outSlot, written[len(written)*2/3:]...)
	return r
}

// inOrder is the result of running a rig's tasks one after another.
func (r *rig) inOrder(in uint64, scalars []uint64) (uint64, error) {
	slots := make([]uint64, len(r.Slots))
	slots[inSlot] = in
	for i, t := range r.Tasks {
		var words []*uint64
		for _, use := range t.Uses {
			words = append(words, &slots[use.Slot])
		}
		if err := r.kernels[i](words, scalars[t.ArgOffset/BindingAlign]); err != nil {
			return 0, err
		}
	}
	return slots[outSlot], nil
}

func TestTasksTakeEffectAsIfInOrder(t *testing.T) {
	for seed := range uint64(400) {
		var failing atomic.Bool
		random := rand.New(rand.NewPCG(seed, 0))
		r, scalars := randomRig(random, &failing), make([]uint64, rigScalars)
		for run := range uint64(12) {
			scalars[random.IntN(rigScalars)] = random.Uint64N(3)
			failing.Store(random.IntN(5) == 0)
			want, failure := r.inOrder(run, scalars)
			if got, err := r.run(t.Context(), run, scalars...); (err == nil) != (failure == nil) || err == nil && got != want {
				t.Fatalf("seed %d, run %d: got %d and %v, want %d and %v", seed, run, got, err, want, failure)
			}
		}
		expectCause(t, r.executor.Close(), nil)
	}
}
