package plan

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/lux/lux/buffer"
)

// hostBinding has an input, an output and one task of count iterations.
func hostBinding(count int64, kernel HostFunc) *Binding {
	return &Binding{
		Slots:    []Slot{{Name: "in", Role: Input}, {Name: "out", Role: Output}},
		ArgBytes: 16,
		Tasks: []Task{{
			Code: &Code{Name: "kernel", Host: kernel}, ArgBytes: 16, Count: count, ScratchBytes: 100,
			Uses: []Use{{Slot: 0, Read: true}, {Slot: 1, Write: true}},
		}},
	}
}

func increment(buffers []unsafe.Pointer, _ []byte, _ unsafe.Pointer, begin, end int64, _ bool) error {
	in, out := unsafe.Slice((*int32)(buffers[0]), end), unsafe.Slice((*int32)(buffers[1]), end)
	for i := begin; i < end; i++ {
		out[i] = in[i] + 1
	}
	return nil
}

// gated is increment, after it has announced itself and the gate has opened.
func gated(entered chan<- struct{}, gate <-chan struct{}) HostFunc {
	return func(buffers []unsafe.Pointer, args []byte, scratch unsafe.Pointer, begin, end int64, _ bool) error {
		entered <- struct{}{}
		<-gate
		return increment(buffers, args, scratch, begin, end, false)
	}
}

func zeros(n int) *buffer.Buffer[int32] { return buffer.Must(buffer.New[int32](n)) }

func pair(in, out *buffer.Buffer[int32]) []*buffer.Untyped {
	return []*buffer.Untyped{in.Untyped(), out.Untyped()}
}

func expectAll(t *testing.T, b *buffer.Buffer[int32], want int32) {
	t.Helper()
	if equal, err := b.AllEqual(want); !equal {
		t.Errorf("not every element is %d (%v)", want, err)
	}
}

func expectCause(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestEveryIterationRunsOnceWithPrivateScratch(t *testing.T) {
	e := NewExecutor(nil)
	var all sync.WaitGroup
	for _, count := range []int64{0, 1, 2, 3, 17, 1000, 4099} {
		all.Go(func() {
			visits := make([]atomic.Int32, count)
			b := hostBinding(count, func(_ []unsafe.Pointer, _ []byte, scratch unsafe.Pointer, begin, end int64, _ bool) error {
				owner := (*atomic.Int32)(scratch)
				if uintptr(scratch)%64 != 0 || owner.Add(1) != 1 {
					return errors.New("the scratch is misaligned or shared")
				}
				for i := begin; i < end; i++ {
					visits[i].Add(1)
				}
				owner.Add(-1)
				return nil
			})
			for range 200 {
				expectCause(t, e.Run(t.Context(), b, pair(zeros(1), zeros(1)), nil), nil)
			}
			for i := range visits {
				if got := visits[i].Load(); got != 200 {
					t.Errorf("iteration %d of %d ran %d times", i, count, got)
				}
			}
		})
	}
	all.Wait()
}

func TestWarmHostRunAllocatesNothing(t *testing.T) {
	e, b, buffers := NewExecutor(nil), hostBinding(64, increment), pair(zeros(64), zeros(64))
	run := func() { expectCause(t, e.Run(t.Context(), b, buffers, nil), nil) }
	run()
	if allocations := testing.AllocsPerRun(100, run); allocations > 0 {
		t.Errorf("%v allocations a run", allocations)
	}
}

func TestOverlapIsRefusedByName(t *testing.T) {
	e, b, memory := NewExecutor(nil), hostBinding(4, increment), make([]int32, 8)
	wrap := func(first int) *buffer.Buffer[int32] { return buffer.Must(buffer.Wrap(memory[first:], 4)) }
	err := e.Run(t.Context(), b, pair(wrap(0), wrap(3)), nil)
	if expectCause(t, err, ErrOverlap); !strings.HasPrefix(err.Error(), "out: it shares memory with in") {
		t.Errorf("got %q", err)
	}
	expectCause(t, e.Run(t.Context(), b, pair(wrap(0), wrap(4)), nil), nil)
	expectAll(t, wrap(4), 1)
}

func TestRefusedRunChangesNothing(t *testing.T) {
	e, b, out, closed := NewExecutor(nil), hostBinding(4, increment), zeros(4), zeros(4)
	expectCause(t, closed.Close(), nil)
	expectCause(t, e.Run(t.Context(), b, pair(closed, out), nil), buffer.ErrClosed)
	expectCause(t, e.Run(t.Context(), b, pair(nil, out), nil), buffer.ErrClosed)
	expectCause(t, e.Run(t.Context(), b, pair(zeros(4), buffer.Must(out.ReadOnly())), nil), buffer.ErrReadOnly)
	expectCause(t, out.Borrow(func(buffer.Loan[int32]) error {
		return e.Run(t.Context(), b, pair(zeros(4), out), nil)
	}), buffer.ErrBorrowed)
	huge := hostBinding(4, increment)
	huge.Slots = append(huge.Slots, Slot{Name: "huge", Role: Temp, Bytes: 1 << 47})
	huge.Tasks[0].Uses = append(huge.Tasks[0].Uses, Use{Slot: 2, Write: true})
	expectCause(t, e.Run(t.Context(), huge, pair(zeros(4), out), nil), buffer.ErrOutOfMemory)
	expectAll(t, out, 0)
}

func TestFailedRunLeavesItsOutputUnfinished(t *testing.T) {
	e, good, failure := NewExecutor(nil), hostBinding(64, increment), errors.New("no")
	for want, kernel := range map[string]HostFunc{
		"no":                  func([]unsafe.Pointer, []byte, unsafe.Pointer, int64, int64, bool) error { return failure },
		"kernel panicked: no": func([]unsafe.Pointer, []byte, unsafe.Pointer, int64, int64, bool) error { panic(failure) },
	} {
		out, next := zeros(64), zeros(64)
		if err := e.Run(t.Context(), hostBinding(64, kernel), pair(zeros(64), out), nil); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
		expectCause(t, e.Run(t.Context(), good, pair(out, next), nil), buffer.ErrUnfinished)
		expectCause(t, next.CopyToHost(), buffer.ErrUnfinished)
		expectCause(t, e.Run(t.Context(), good, pair(zeros(64), out), nil), nil)
		expectAll(t, out, 1)
	}
}

func TestCancelStopsBetweenChunks(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var done atomic.Int64
	b := hostBinding(1<<20, func(_ []unsafe.Pointer, _ []byte, _ unsafe.Pointer, begin, end int64, _ bool) error {
		cancel()
		done.Add(end - begin)
		return nil
	})
	expectCause(t, NewExecutor(nil).Run(ctx, b, pair(zeros(1), zeros(1)), nil), context.Canceled)
	if done.Load() > 1<<19 {
		t.Errorf("%d iterations ran", done.Load())
	}
}

func TestJobsKeepTheirOrder(t *testing.T) {
	e, entered, gate := NewExecutor(nil), make(chan struct{}, 1), make(chan struct{})
	a, b, c, d := zeros(1), zeros(1), zeros(1), zeros(1)
	ctx, cancel := context.WithCancel(t.Context())
	first := buffer.Must(e.Start(t.Context(), hostBinding(1, gated(entered, gate)), pair(a, b), nil))
	second := buffer.Must(e.Start(t.Context(), hostBinding(1, increment), pair(b, c), nil))
	dropped := buffer.Must(e.Start(ctx, hostBinding(1, increment), pair(c, d), nil))
	<-entered
	cancel()
	expectCause(t, dropped.Wait(), context.Canceled) // without waiting for the first
	expectCause(t, errors.Join(a.Close(), b.Close()), nil)
	close(gate)
	expectAll(t, c, 2) // with no Wait
	expectCause(t, d.CopyToHost(), buffer.ErrUnfinished)
	expectCause(t, errors.Join(first.Wait(), second.Wait()), nil)
}

func TestCloseWaitsForJobs(t *testing.T) {
	e, entered, gate, out := NewExecutor(nil), make(chan struct{}), make(chan struct{}), make([]int32, 1)
	b := hostBinding(1, gated(entered, gate))
	buffer.Must(e.Start(t.Context(), b, pair(zeros(1), buffer.Must(buffer.Wrap(out))), nil))
	go func() {
		<-entered
		close(gate)
	}()
	if expectCause(t, errors.Join(e.Close(), e.Close()), nil); out[0] != 1 {
		t.Error("Close returned before the job")
	}
	expectCause(t, e.Run(t.Context(), b, pair(zeros(1), zeros(1)), nil), ErrClosed)
	expectCause(t, e.Prepare(b), ErrClosed)
}

func TestPreparedBindingsAreBounded(t *testing.T) {
	e := NewExecutor(nil)
	for range 2 * maxPrepared {
		expectCause(t, e.Prepare(hostBinding(1, increment)), nil)
	}
	if len(e.prepared) != maxPrepared {
		t.Errorf("%d bindings are kept", len(e.prepared))
	}
}

func TestShapeOfAView(t *testing.T) {
	b := buffer.Must(buffer.New[uint16](200, 10)) // rows of 400 bytes, padded to 448
	view := buffer.Must(buffer.Must(b.CropBox(buffer.Range{Min: 3, Extent: 5}, buffer.Range{Min: 1, Extent: 2})).Flip(1))
	const base, lowest = 256, 448 + 6
	if s := ShapeOf(view.Untyped()); s.Origin != (lowest+448-base)/2 || s.Bytes != lowest+448+10-base || s.Dims[1].Stride != -224 {
		t.Errorf("got %+v", s)
	}
}

func BenchmarkHostRun(b *testing.B) {
	for name, count := range map[string]int{"1": 1, "256": 256, "400000": 400000} {
		b.Run(name, func(b *testing.B) {
			e, binding, buffers := NewExecutor(nil), hostBinding(int64(count), increment), pair(zeros(count), zeros(count))
			for b.Loop() {
				if err := e.Run(b.Context(), binding, buffers, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
