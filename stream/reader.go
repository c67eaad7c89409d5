package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/lux/lux/media/frame"
)

// A reader takes frames that belong together from all of a stream's sources, at the same time.
type reader struct {
	ctx    context.Context
	cancel context.CancelFunc
	meter  *meter
	feeds  []*feeder
	busy   sync.WaitGroup
	// taken counts the frames of the first source.
	taken int
	// tolerance is how far apart the captures of live sources may be, or 0 if that is not known.
	tolerance time.Duration
}

// A feeder is one source, with the result of its last read.
type feeder struct {
	frame.Source
	live  bool
	work  chan []byte
	stamp frame.Stamp
	err   error
	count int
}

func isLive(sources []frame.Source) bool {
	return slices.ContainsFunc(sources, func(s frame.Source) bool { return s.Info().Live })
}

func newReader(ctx context.Context, sources []frame.Source, m *meter) *reader {
	r := &reader{meter: m}
	r.ctx, r.cancel = context.WithCancel(ctx)
	for _, source := range sources {
		info := source.Info()
		f := &feeder{Source: source, live: info.Live, work: make(chan []byte)}
		if r.feeds = append(r.feeds, f); f.live {
			r.tolerance = max(r.tolerance, info.Rate.Period()/2)
		}
	}
	for _, f := range r.feeds[1:] {
		go func() {
			for data := range f.work {
				r.take(f, data)
				r.busy.Done()
			}
		}()
	}
	return r
}

func (r *reader) take(f *feeder, data []byte) {
	f.stamp, f.err = f.Read(r.ctx, data)
	if f.err != nil && !f.ended() {
		r.cancel() // the others need not be waited for
	}
	if f.stamp.Captured.IsZero() {
		f.stamp.Captured = time.Now()
	}
	f.stamp.Number, f.count = f.count, f.count+1
}

func (f *feeder) ended() bool { return f.err == io.EOF } //nolint:errorlint // wrapped, it is a source that was cut short

// read fills a slot, or gives io.EOF.
func (r *reader) read(s *slot) error {
	defer r.meter.read.since(time.Now())
	for i, f := range r.feeds[1:] {
		r.busy.Add(1)
		f.work <- s.ins[i+1].data
	}
	r.take(r.feeds[0], s.ins[0].data)
	r.busy.Wait()
	for r.failure() == nil {
		i := r.lagging()
		if i < 0 {
			break
		}
		r.meter.drop()
		r.take(r.feeds[i], s.ins[i].data)
	}
	s.stamp, r.taken = r.feeds[0].stamp, r.feeds[0].count
	return r.failure()
}

// lagging finds a live source whose frame was captured well before another's, or gives -1.
func (r *reader) lagging() int {
	var newest time.Time
	for _, f := range r.feeds {
		if f.live && f.stamp.Captured.After(newest) {
			newest = f.stamp.Captured
		}
	}
	return slices.IndexFunc(r.feeds, func(f *feeder) bool {
		return f.live && r.tolerance > 0 && newest.Sub(f.stamp.Captured) > r.tolerance
	})
}

// failure gives io.EOF only if no frame is lost by ending here.
func (r *reader) failure() (err error) {
	for _, f := range r.feeds {
		if f.err != nil && !f.ended() && (err == nil || errors.Is(err, context.Canceled)) {
			err = f.err
		}
	}
	ended := slices.IndexFunc(r.feeds, (*feeder).ended)
	if err != nil || ended < 0 {
		return err
	}
	if longer := slices.IndexFunc(r.feeds, func(f *feeder) bool { return !f.ended() && !f.live }); longer >= 0 {
		short := r.feeds[ended]
		return fmt.Errorf("%s ended after %d frames, but %s has more", nameOf(short), short.count-1, nameOf(r.feeds[longer]))
	}
	return io.EOF
}

func (r *reader) close() {
	r.cancel()
	for _, f := range r.feeds {
		close(f.work)
	}
}
