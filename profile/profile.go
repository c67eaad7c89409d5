// Package profile records where the time of a pipeline's runs goes: in compiling, in each
// stage, and in copies to and from a device.
//
// A run is recorded if its context comes from [With]. Other runs read no clock and write no timestamps.
// A stage here is one that has kernels of its own. Its time includes the stages that are fused into it.
package profile

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Kind says what a span of time was spent on. A program may add kinds of its own.
type Kind string

// The kinds that a run records.
const (
	// Compile is making or finding the code for a run's shapes.
	Compile Kind = "compile"
	// SetUp is getting a run's memory and recording its commands.
	SetUp    Kind = "set-up"
	Upload   Kind = "upload"
	Stage    Kind = "stage"
	Download Kind = "download"
)

// A Span is one stretch of work.
type Span struct {
	Kind Kind
	// Name is that of the stage or the buffer, and may be empty. A second of one name ends in #2.
	Name string
	// Start is only near for a span on a device, whose clock is not the host's.
	Start    time.Time
	Duration time.Duration
	// OnDevice says that a Vulkan device did the work, and timed it.
	OnDevice bool
}

// A Profile collects spans, from many goroutines. It grows with each run that it records.
// The zero value is empty, and a nil one records nothing.
type Profile struct {
	mu    sync.Mutex
	spans []Span
	notes map[string]string
}

type key struct{}

// With gives a context whose runs are recorded in p.
func With(ctx context.Context, p *Profile) context.Context { return context.WithValue(ctx, key{}, p) }

// From gives the profile that [With] put in ctx, or nil.
func From(ctx context.Context) *Profile {
	p, _ := ctx.Value(key{}).(*Profile)
	return p
}

type clockKey struct{}

// WithDeviceClock gives a context whose runs a Vulkan device times as a whole, for the DeviceTime
// of a pipeline's Stats. That costs a few microseconds a run, and lets the stages overlap as usual.
func WithDeviceClock(ctx context.Context) context.Context {
	return context.WithValue(ctx, clockKey{}, true)
}

// WantsDeviceClock reports whether ctx comes from [WithDeviceClock] or [With].
func WantsDeviceClock(ctx context.Context) bool {
	return ctx.Value(clockKey{}) != nil || From(ctx) != nil
}

// Now is the start of a span, for [Profile.Since]. A nil profile does not read the clock.
func (p *Profile) Now() (now time.Time) {
	if p != nil {
		now = time.Now()
	}
	return now
}

// Since adds a span on the host that ends now:
//
//	defer p.Since(p.Now(), "decode", path)
func (p *Profile) Since(start time.Time, kind Kind, name string) {
	if p != nil {
		p.Add(Span{Kind: kind, Name: name, Start: start, Duration: time.Since(start)})
	}
}

// Add adds a span.
func (p *Profile) Add(s Span) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spans = append(p.spans, s)
}

// Note gives a stage some text, for its row of the table and its spans in the trace.
func (p *Profile) Note(stage, text string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.notes == nil {
		p.notes = map[string]string{}
	}
	p.notes[stage] = text
}

func (p *Profile) noteOf(kind Kind, name string) string {
	if kind != Stage {
		return ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.notes[name]
}

// Spans lists those so far, in the order of their starts.
func (p *Profile) Spans() []Span {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	spans := slices.Clone(p.spans)
	p.mu.Unlock()
	slices.SortStableFunc(spans, func(a, b Span) int { return a.Start.Compare(b.Start) })
	return spans
}
