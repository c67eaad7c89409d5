package video

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/lux/lux/media/frame"
)

// Generate makes a source of a function, which fills the n'th frame or gives [io.EOF].
// The frames follow each other at the Rate, by default 30, and stop after Frames if that is not 0.
func Generate(info frame.Info, fill func(ctx context.Context, n int, data []byte) error) frame.Source {
	info.Name, info.Rate = cmp.Or(info.Name, "a Go function"), SourceOptions{Rate: info.Rate}.rate()
	return &generator{info: info, fill: fill}
}

type generator struct {
	info frame.Info
	fill func(context.Context, int, []byte) error
	next int
}

func (g *generator) Info() frame.Info { return g.info }
func (g *generator) Close() error     { return nil }

func (g *generator) Read(ctx context.Context, data []byte) (frame.Stamp, error) {
	if g.next == g.info.Frames && g.next > 0 {
		return frame.Stamp{}, io.EOF
	}
	if err := ctx.Err(); err != nil {
		return frame.Stamp{}, err
	}
	if err := g.fill(ctx, g.next, data); err != nil {
		return frame.Stamp{}, err
	}
	g.next++
	return nthStamp(g.info.Rate, g.next-1), nil
}

func nthStamp(rate frame.Ratio, n int) frame.Stamp {
	return frame.Stamp{Number: n, Time: rate.Times(n), Duration: rate.Times(n+1) - rate.Times(n)}
}

// Consume makes a sink of a function, which is given frames in the format, or as they are offered if that is empty.
// It must not keep data.
func Consume(format frame.Format, take func(layout frame.Layout, data []byte, stamp frame.Stamp) error) frame.Sink {
	return &consumer{layout: frame.Layout{Format: format}, take: take}
}

type consumer struct {
	layout frame.Layout
	take   func(frame.Layout, []byte, frame.Stamp) error
}

func (c *consumer) Open(_ context.Context, offer frame.Info, _ []frame.Source) (frame.Layout, error) {
	c.layout = answer(offer.Layout, SinkOptions{Format: c.layout.Format})
	return c.layout, c.layout.Check()
}

func (c *consumer) Write(_ context.Context, data []byte, stamp frame.Stamp) error {
	return c.take(c.layout, data, stamp)
}

func (c *consumer) Close() error { return nil }

// A wrapper is a source that changes another. Sinks look through
// any source with such an Unwrap method, for files and for sound.
type wrapper struct{ frame.Source }

func (w wrapper) Unwrap() frame.Source { return w.Source }

// as finds a T in a source, or in one that it wraps.
func as[T any](source frame.Source) (T, bool) {
	found, ok := source.(T)
	if w, wraps := source.(interface{ Unwrap() frame.Source }); !ok && wraps {
		return as[T](w.Unwrap())
	}
	return found, ok
}

// first finds a T in the first source, which gives the frames their times.
func first[T any](sources []frame.Source) (found T, ok bool) {
	if len(sources) == 0 {
		return found, false
	}
	return as[T](sources[0])
}

// closing also closes what its source reads.
type closing struct {
	wrapper
	under io.Closer
}

func (c closing) Close() error { return errors.Join(c.Source.Close(), c.under.Close()) }

// Limit ends a source after at most n frames.
func Limit(source frame.Source, n int) frame.Source { return &limited{wrapper{source}, n, n} }

type limited struct {
	wrapper
	most, left int
}

func (l *limited) Info() frame.Info {
	info := l.Source.Info()
	info.Frames = min(cmp.Or(info.Frames, l.most), l.most)
	return info
}

func (l *limited) Read(ctx context.Context, data []byte) (frame.Stamp, error) {
	if l.left <= 0 {
		return frame.Stamp{}, io.EOF
	}
	l.left--
	return l.Source.Read(ctx, data)
}

// Pace makes a source live: from the first Read on, each frame is held until its time, and counts as captured then.
func Pace(source frame.Source) frame.Source {
	return &paced{wrapper: wrapper{source}, timer: time.NewTimer(0)}
}

type paced struct {
	wrapper
	zero  time.Time // of the source's clock
	timer *time.Timer
}

func (p *paced) Info() frame.Info {
	info := p.Source.Info()
	info.Live = true
	return info
}

func (p *paced) Read(ctx context.Context, data []byte) (frame.Stamp, error) {
	stamp, err := p.Source.Read(ctx, data)
	if err != nil {
		return stamp, err
	}
	if p.zero.IsZero() {
		p.zero = time.Now().Add(-stamp.Time)
	}
	stamp.Captured = p.zero.Add(stamp.Time)
	p.timer.Reset(time.Until(stamp.Captured))
	select {
	case <-p.timer.C:
		return stamp, nil
	case <-ctx.Done():
		return frame.Stamp{}, ctx.Err()
	}
}
