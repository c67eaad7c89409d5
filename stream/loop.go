package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/lux/lux"
)

// grace is how long the sinks get, after a cancellation, for the frames that are already computed.
const grace = 3 * time.Second

// A loop is one run of a stream: a goroutine for each stage, with slots going round.
// Every stage takes all that it is sent, even after a failure, so none ever blocks for good.
type loop struct {
	*Stream
	free chan *slot
	// stop ends reading and computing.
	stop   context.CancelFunc
	stages sync.WaitGroup

	mu     sync.Mutex
	errors []error
}

// depth is the number of slots: one for each stage, and one waiting on each side of the computing.
// So a live source always has one to fill.
func (s *Stream) depth() int {
	if s.transfers() {
		return 7
	}
	return 5
}

// transfers reports whether frames have to be moved to the device and back.
func (s *Stream) transfers() bool {
	if len(s.slots) == 0 {
		return false
	}
	shuttle := s.slots[0].ins[0].shuttle
	return shuttle != nil && shuttle.Moves()
}

// Run passes frames until the sources end, something fails or ctx is cancelled. In every case it
// then writes the frames that are finished, and closes the sinks, the sources and the stream.
func (s *Stream) Run(ctx context.Context) (Stats, error) {
	select {
	case s.life <- struct{}{}:
		defer func() { <-s.life }()
	default:
		return Stats{}, errors.New("the stream is already running")
	}
	if s.closed {
		return s.Stats(), fmt.Errorf("the stream was %w; a stream runs once", lux.ErrClosed)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()

	s.meter.start()
	err := errors.Join((&loop{Stream: s}).run(ctx), s.release())
	s.meter.stop()
	return s.Stats(), err
}

func (l *loop) run(ctx context.Context) error {
	l.free = make(chan *slot, len(l.slots))
	for _, s := range l.slots {
		l.free <- s
	}
	running, stop := context.WithCancel(ctx)
	l.stop = stop
	defer stop()
	writing, abandon := lingering(ctx)
	defer abandon()

	frames := l.reading(running)
	if l.transfers() {
		frames = l.stage(frames, &l.meter.upload, (*slot).upload)
	}
	frames = l.computing(running, l.waiting(frames))
	if l.transfers() {
		frames = l.stage(frames, &l.meter.download, (*slot).download)
	}
	l.each(frames, &l.meter.write, func(s *slot) error { return l.write(writing, s) }, func(s *slot) {
		l.meter.written(s.stamp)
		l.free <- s
	})
	l.stages.Wait()
	return errors.Join(append(l.errors, ctx.Err())...)
}

// lingering gives a context that outlives ctx by the grace period.
func lingering(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		forget()
		cancel()
	}
}

// report keeps an error, unless it only follows from the stream's stopping.
func (l *loop) report(ctx context.Context, err error) {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.errors = append(l.errors, err)
}

// each works on frames and passes them on, until the first failure, which stops the stream.
func (l *loop) each(frames <-chan *slot, busy *stopwatch, work func(*slot) error, pass func(*slot)) {
	for s := range frames {
		start := time.Now()
		err := work(s)
		if busy.since(start); err != nil {
			l.report(context.Background(), err)
			l.stop()
			break
		}
		pass(s)
	}
	drain(frames)
}

func drain(frames <-chan *slot) {
	for range frames { // taking them is all that is needed
	}
}

func (l *loop) stage(frames <-chan *slot, busy *stopwatch, work func(*slot) error) <-chan *slot {
	out := make(chan *slot)
	l.stages.Go(func() {
		defer close(out)
		l.each(frames, busy, work, func(s *slot) { out <- s })
	})
	return out
}

// reading ends at a source's failure without stopping the stream, so the frames before it are kept.
func (l *loop) reading(ctx context.Context) <-chan *slot {
	out := make(chan *slot)
	l.stages.Go(func() {
		defer close(out)
		r := newReader(ctx, l.sources, &l.meter)
		defer r.close()
		for ctx.Err() == nil && (l.config.Frames == 0 || r.taken < l.config.Frames) {
			select {
			case <-ctx.Done():
			case s := <-l.free:
				if err := r.read(s); err != nil {
					if err != io.EOF { //nolint:errorlint // wrapped, it is a source that was cut short
						l.report(ctx, err)
					}
					return
				}
				out <- s
			}
		}
	})
	return out
}

// waiting holds one frame for the computing. Of a live source, a newer one takes its place.
func (l *loop) waiting(frames <-chan *slot) <-chan *slot {
	out, live := make(chan *slot, 1), isLive(l.sources)
	l.stages.Go(func() {
		defer close(out)
		for s := range frames {
			if live {
				select {
				case stale := <-out:
					l.meter.drop()
					l.free <- stale
				default:
				}
			}
			out <- s
		}
	})
	return out
}

func (l *loop) computing(ctx context.Context, frames <-chan *slot) <-chan *slot {
	out := make(chan *slot, 1)
	l.stages.Go(func() {
		defer drain(frames)
		defer close(out)
		var c computer
		for l.controls.admit(ctx, &l.meter); ctx.Err() == nil; l.controls.admit(ctx, &l.meter) {
			s, ok := <-frames
			if !ok {
				return
			}
			if err := c.compute(ctx, l.Stream, s); err != nil {
				l.report(ctx, fmt.Errorf("frame %d: %w", s.stamp.Number, err))
				l.stop()
				return
			}
			out <- s
		}
	})
	return out
}

// A computer keeps its lists from frame to frame.
type computer struct{ args, perFrame []lux.Arg }

func (c *computer) compute(ctx context.Context, s *Stream, slot *slot) (err error) {
	defer s.meter.compute.since(time.Now())
	var fresh bool
	if c.args, fresh, err = s.controls.take(c.args[:0]); err != nil {
		return err
	}
	if s.config.PerFrame != nil {
		c.perFrame = s.config.PerFrame(slot.stamp, c.perFrame[:0])
		c.args = override(c.args, c.perFrame)
	}
	c.args = s.appendState(append(c.args, slot.own...), fresh)
	defer s.turnState()
	if s.transfers() {
		return slot.run(ctx, s.pipeline, c.args)
	}
	// Nothing moves, so these need no stages of their own, but the host's caches may not be coherent.
	if err = slot.upload(); err == nil {
		err = slot.run(ctx, s.pipeline, c.args)
	}
	if err != nil {
		return err
	}
	return slot.download()
}

func (l *loop) write(ctx context.Context, s *slot) error {
	for i, sink := range l.sinks {
		if device := l.pipeline.Device(); device != nil && device.Err() != nil {
			return device.Err() // the frame is in its memory
		}
		if err := sink.Write(ctx, s.outs[i].data, s.stamp); err != nil {
			return err
		}
	}
	results := s.results
	for _, c := range l.config.Collect {
		if err := c.use(s.stamp, results[:len(c.of)]); err != nil {
			return err
		}
		results = results[len(c.of):]
	}
	return nil
}
