package stream_test

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/stream"
)

var (
	x, y, c = lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	xy, xyc = lux.Vars{x, y}, lux.Vars{x, y, c}
	tiny    = frame.Layout{Format: frame.Grey, Width: 4, Height: 2}
)

// A source makes its frames with fill, up to Frames unless that is 0.
type source struct {
	info         frame.Info
	fill         func(ctx context.Context, n int, data []byte) (captured time.Time, err error)
	next, closes int
}

func (s *source) Info() frame.Info { return s.info }

func (s *source) Read(ctx context.Context, data []byte) (stamp frame.Stamp, err error) {
	if s.next == s.info.Frames && s.next > 0 {
		return stamp, io.EOF
	}
	stamp.Time = time.Duration(s.next) * time.Second
	stamp.Captured, err = s.fill(ctx, s.next, data)
	s.next++
	return stamp, err
}

func (s *source) Close() error {
	s.closes++
	return nil
}

func replay(l frame.Layout, frames ...[]byte) *source {
	return &source{info: frame.Info{Layout: l, Frames: len(frames)}, fill: func(_ context.Context, n int, data []byte) (time.Time, error) {
		copy(data, frames[n])
		return time.Time{}, nil
	}}
}

// counting gives tiny frames that are filled with their number.
func counting(frames int) *source {
	return &source{info: frame.Info{Name: "counter", Layout: tiny, Frames: frames}, fill: func(_ context.Context, n int, data []byte) (time.Time, error) {
		for i := range data {
			data[i] = byte(n)
		}
		return time.Time{}, nil
	}}
}

// A sink keeps its frames, unless it has a write function. It takes what it is offered, unless it has a layout.
type sink struct {
	layout frame.Layout
	write  func(ctx context.Context, data []byte, stamp frame.Stamp) error

	offer  frame.Info
	frames [][]byte
	stamps []frame.Stamp
	closes int
}

func (s *sink) Open(_ context.Context, offer frame.Info, _ []frame.Source) (frame.Layout, error) {
	if s.offer = offer; s.layout.Format == "" {
		return offer.Layout, nil
	}
	return s.layout, nil
}

func (s *sink) Write(ctx context.Context, data []byte, stamp frame.Stamp) error {
	if s.write != nil {
		return s.write(ctx, data, stamp)
	}
	s.frames, s.stamps = append(s.frames, slices.Clone(data)), append(s.stamps, stamp)
	return nil
}

func (s *sink) Close() error {
	s.closes++
	return nil
}

// firsts gives the first byte of each frame.
func (s *sink) firsts() (list []byte) {
	for _, data := range s.frames {
		list = append(list, data[0])
	}
	return list
}

func noise(seed uint64, n int) []byte {
	rng, data := rand.New(rand.NewPCG(seed, 0)), make([]byte, n)
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	return data
}

func program(outputs ...lux.Output) lux.Program { return lux.Program{Outputs: outputs} }

// identity copies a picture of some type and rank.
func identity[T lux.Scalar](rank int) (*lux.Input[T], *lux.Func[T]) {
	in := lux.NewInput[T]("in", rank)
	return in, lux.Define("out", xyc[:rank], in.At([]lux.Value[int32]{x, y, c}[:rank]...)).SizedLike(in)
}

func copier[T lux.Scalar](rank int) lux.Program {
	_, out := identity[T](rank)
	return program(out)
}

func config(prog lux.Program, opts lux.Options, from frame.Source, to frame.Sink) stream.Config {
	return stream.Config{Program: prog, Options: opts, In: []stream.In{stream.From(from)}, Out: []stream.Out{stream.To(to)}}
}

var onEval = lux.Options{Target: luxtest.Eval}

func run(t testing.TB, c stream.Config) stream.Stats {
	t.Helper()
	stats, err := stream.Run(t.Context(), c)
	check(t, err)
	return stats
}

func open(t testing.TB, c stream.Config) *stream.Stream {
	t.Helper()
	s, err := stream.New(t.Context(), c)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("the error %v lacks %q", err, word)
		}
	}
}

func expectBytes(t *testing.T, got []byte, want ...byte) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// convert passes one frame through a program.
func convert(t *testing.T, prog lux.Program, opts lux.Options, from, to frame.Layout, data []byte) []byte {
	t.Helper()
	out := &sink{layout: to}
	run(t, config(prog, opts, replay(from, data), out))
	return out.frames[0]
}
