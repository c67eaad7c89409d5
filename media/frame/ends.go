package frame

import (
	"context"
	"time"
)

// A Ratio is exact, as the rate 30000/1001 must be. The zero value means that it is not known.
type Ratio struct{ Num, Den int }

// Period is the time between frames at the rate r, or 0 if that is not known.
func (r Ratio) Period() time.Duration { return r.Times(1) }

// Times is the length of n frames at the rate r, rounded once.
func (r Ratio) Times(n int) time.Duration {
	if r.Num <= 0 {
		return 0
	}
	ticks, num, second := int64(n)*int64(r.Den), int64(r.Num), int64(time.Second)
	return time.Duration(ticks/num*second + (ticks%num*second+num/2)/num)
}

// Info describes the frames of a source, or those that are offered to a sink.
type Info struct {
	// Name is for messages.
	Name string
	Layout
	// Rate is nominal, in frames a second. Each frame's own time is in its Stamp.
	Rate Ratio
	// Aspect is a pixel's width over its height.
	Aspect Ratio
	// Frames is an estimate of their number, or 0.
	Frames int
	// Live means that frames come whether or not they are wanted, so a stream that lags drops them.
	Live bool
}

// A Stamp places a frame in time.
type Stamp struct {
	// Number counts a source's frames from 0, dropped ones too. The stream sets it.
	Number int
	// Time is when the frame is shown, on the source's clock. Duration is for how long, or 0 if that is not known.
	Time, Duration time.Duration
	// Captured is when the frame was taken. If a source leaves it zero, it is when Read returned.
	Captured time.Time
}

// A Source gives frames. One goroutine uses it at a time.
type Source interface {
	Info() Info
	// Read fills data, which has the size of the layout, with the next frame. After
	// the last it gives [io.EOF]. It returns promptly once ctx is cancelled.
	Read(ctx context.Context, data []byte) (Stamp, error)
	Close() error
}

// A Sink takes frames. One goroutine uses it at a time.
type Sink interface {
	// Open is offered frames, and answers with the format, stride and colour in which it takes them.
	// It may keep more of the sources than their frames, such as sound, and must not overwrite one.
	Open(ctx context.Context, offer Info, sources []Source) (Layout, error)
	// Write takes a frame, and must not keep data. It returns promptly once ctx is cancelled.
	Write(ctx context.Context, data []byte, stamp Stamp) error
	// Close finishes what was written, so that it plays. It is called after failures too, and before the sources' Close.
	Close() error
}
