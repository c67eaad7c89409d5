package plan

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// The crew is the goroutines that help with host tasks. All executors share it,
// as they share the processors.
var crew struct {
	sync.Mutex
	open    []*hostLoop  // loops with seats left
	posted  atomic.Int32 // len(open), for those who spin
	seated  atomic.Int32 // workers in some loop
	wake    sync.Cond
	workers int
	parked  int
}

// Waking a parked thread takes tens of microseconds, so a worker stays awake for
// this long after its last work, in case another task or run follows.
const spinTime = 300 * time.Microsecond

// Go does not preempt a goroutine that makes one short foreign call after another for 10 ms or more. So
// that a camera's reader or a window is not kept waiting, a worker gives way to others this often.
const yieldTime = 250 * time.Microsecond

// chunkTime is about the longest that a worker stays in a kernel, if its iterations are shorter.
const chunkTime = 2 * time.Millisecond

// A hostLoop is one host task in progress. It is reused from task to task.
type hostLoop struct {
	ctx     context.Context
	task    *Task
	buffers []unsafe.Pointer
	args    []byte
	scratch []byte // scratchStride bytes for each seat
	pace    *pace
	key     uint32 // of args
	seats   int
	taken   int // seats, guarded by the crew

	stretches []stretch // by seat
	working   atomic.Int32
	done      chan struct{} // from the last helper, if it outlasts the caller
	failure   atomic.Pointer[error]
}

// A stretch is one seat's share of the iterations. It fills a cache line, so that seats do not contend.
type stretch struct {
	next atomic.Int64 // the first that nobody has claimed
	end  int64
	_    [48]byte
}

// seatsFor is the number of goroutines that can work on a task.
func seatsFor(t *Task) int {
	if t.Count <= 1 {
		return 1
	}
	return int(min(t.Count, int64(runtime.GOMAXPROCS(0))))
}

func scratchStride(t *Task) int { return padTo(int(t.ScratchBytes)+hostSpare, 2*hostAlign) }

// run does all the iterations, with the crew's help, and returns once nobody is in a kernel.
func (l *hostLoop) run() error {
	if l.task.Count <= 0 {
		return nil
	}
	l.key = scalarsKey(l.args)
	start := time.Now()
	err := l.share()
	if err == nil && l.ctx.Err() == nil {
		l.pace.set(l.key, time.Since(start)*time.Duration(l.seats), l.task.Count)
	}
	return err
}

func (l *hostLoop) share() error {
	if l.task.Count == 1 {
		return l.call(0, 0, 1)
	}
	l.divide()
	l.working.Store(1)
	l.post()
	l.work(0)
	l.withdraw()
	if l.working.Add(-1) != 0 {
		spinUntil(func() bool { return len(l.done) > 0 })
		<-l.done
	}
	if failure := l.failure.Swap(nil); failure != nil {
		return *failure
	}
	return nil
}

// divide gives each seat an equal stretch. A core then meets the same memory in
// task after task and run after run, and may still have it in its cache.
func (l *hostLoop) divide() {
	if len(l.stretches) < l.seats {
		l.stretches = make([]stretch, l.seats)
	}
	for seat := range int64(l.seats) {
		l.stretches[seat].next.Store(l.task.Count * seat / int64(l.seats))
		l.stretches[seat].end = l.task.Count * (seat + 1) / int64(l.seats)
	}
}

// work claims chunks of its own stretch, and then of the others, until none is left. They shrink towards
// the end, so that everyone finishes together, and none is long, so that other goroutines get their turn.
func (l *hostLoop) work(seat int) {
	most, turn := int64(1), time.Now()
	for i := range l.seats {
		s := &l.stretches[(seat+i)%l.seats]
		for begin := s.next.Load(); begin < s.end && l.failure.Load() == nil; begin = s.next.Load() {
			end := begin + max(1, min((s.end-begin)/2, l.task.Count/int64(8*l.seats), most))
			if !s.next.CompareAndSwap(begin, end) {
				continue
			}
			if err := l.call(seat, begin, end); err != nil {
				l.fail(err)
			}
			most = 8 * (end - begin)
			if took := time.Since(turn); took > yieldTime && s.next.Load() < s.end {
				most = min(most, (end-begin)*int64(chunkTime)/int64(took))
				if took > briefTime { // the data may be harder than the last run's
					l.pace.set(l.key, took, end-begin)
				}
				runtime.Gosched()
				turn = time.Now()
			}
		}
	}
}

func (l *hostLoop) fail(err error) { l.failure.CompareAndSwap(nil, &err) }

func (l *hostLoop) call(seat int, begin, end int64) (err error) {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	defer func() {
		// On a worker, a panic would end the process with nobody to catch it.
		if p := recover(); p != nil {
			err = fmt.Errorf("%s panicked: %v", l.task.Code.Name, p)
		}
	}()
	if routine := l.task.Code.Routine; routine != nil {
		return routine(l.ctx, l.buffers, l.args)
	}
	scratch := unsafe.Pointer(&l.scratch[seat*scratchStride(l.task)])
	return l.task.Code.Host(l.buffers, l.args, scratch, begin, end, l.pace.isBrief(l.key, end-begin))
}

// post offers the loop's other seats to the crew.
func (l *hostLoop) post() {
	if l.seats == 1 {
		return
	}
	if l.done == nil {
		l.done = make(chan struct{}, 1)
	}
	crew.Lock()
	defer crew.Unlock()
	l.taken = 1
	crew.open = append(crew.open, l)
	crew.posted.Add(1)
	if crew.workers == 0 {
		crew.wake.L = &crew.Mutex
	}
	for ; crew.workers < l.seats-1; crew.workers++ {
		go help()
	}
	free := crew.workers - crew.parked - int(crew.seated.Load())
	for ; crew.parked > 0 && free < (l.seats-1)*len(crew.open); free++ {
		crew.parked--
		crew.wake.Signal()
	}
}

// withdraw stops more helpers from joining.
func (l *hostLoop) withdraw() {
	if l.seats > 1 {
		crew.Lock()
		l.unlist()
		crew.Unlock()
	}
}

func (l *hostLoop) unlist() {
	if i := slices.Index(crew.open, l); i >= 0 {
		crew.open = slices.Delete(crew.open, i, i+1)
		crew.posted.Add(-1)
	}
}

func help() {
	for {
		l, seat := takeSeat(spinUntil(func() bool { return crew.posted.Load() > 0 }))
		if l == nil {
			continue
		}
		l.work(seat)
		crew.seated.Add(-1)
		if l.working.Add(-1) == 0 {
			l.done <- struct{}{}
		}
	}
}

// takeSeat joins the oldest open loop. If there is none, it gives nil, after
// parking unless the crew was busy a moment ago.
func takeSeat(busy bool) (*hostLoop, int) {
	crew.Lock()
	defer crew.Unlock()
	if len(crew.open) == 0 && !busy {
		crew.parked++
		crew.wake.Wait()
	}
	if len(crew.open) == 0 {
		return nil, 0
	}
	l := crew.open[0]
	l.working.Add(1)
	crew.seated.Add(1)
	if l.taken++; l.taken == l.seats {
		l.unlist()
	}
	return l, l.taken - 1
}

// spinUntil reports whether ready came true within spinTime.
func spinUntil(ready func() bool) bool {
	for start := time.Now(); time.Since(start) < spinTime; runtime.Gosched() {
		for range 4096 {
			if ready() {
				return true
			}
		}
	}
	return false
}
