//go:build cgo && linux

package preview

import (
	"context"
	"errors"
	"image"
	"io"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/aot"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/aottest"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/internal/xvfb"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
	"github.com/lux/lux/preview/internal/render"
	"github.com/lux/lux/stream"
)

func numbered(n int) *buffer.Buffer[uint8] { return noise(uint64(n), 64, 48) }

// attach plays numbered frames at 50 a second. Each first gets the error, if any, that ends the source.
func (r *rig) attach(end func(n int) error, args ...lux.Arg) *stream.Stream {
	info := frame.Info{Layout: frame.Layout{Format: frame.RGB, Width: 64, Height: 48}, Rate: frame.Ratio{Num: 50, Den: 1}}
	source := video.Generate(info, func(_ context.Context, n int, data []byte) error {
		if err := end(n); err != nil {
			return err
		}
		return buffer.Must(numbered(n).Permute(2, 0, 1)).CopyTo(data)
	})
	s, err := r.Attach(r.t.Context(), stream.Config{In: []stream.In{stream.From(source)}, Args: args})
	r.must(err)
	return s
}

func TestTheControlsSteerAStream(t *testing.T) {
	l := newLift()
	r := newRig(t, luxtest.CPU, Options{Program: l.Program})
	s := r.attach(func(int) error { return nil }, l.amount.Bind(30))
	s.Pause(true) // so that the test decides on every frame
	r.run().user.Type(".")
	r.expect(l.output(t, numbered(0), 30))
	r.user.Type("..")
	r.expect(l.output(t, numbered(2), 30))

	// A slider changes the paused frame, and then the stream.
	r.user.Click(xvfb.Left, r.along(0.5))
	r.expect(l.output(t, numbered(2), 100))
	r.user.Type(".b")
	r.expectIn(image.Rect(0, 0, 160, 480), asImage(numbered(3)))
	r.expectIn(image.Rect(200, 0, 360, 480), l.output(t, numbered(3), 100))

	r.user.Type(" ")
	r.until("the stream to go on", func(*session) bool { return s.Stats().Frames > 10 })
}

func TestAStreamKeepsItsRateAndEndsTheWindow(t *testing.T) {
	broken := errors.New("unplugged")
	for _, end := range []error{io.EOF, broken} {
		t.Run(end.Error(), func(t *testing.T) {
			r := newRig(t, luxtest.CPU, Options{Program: newLift().Program})
			s := r.attach(func(n int) error { return map[int]error{16: end}[n] })
			err, stats := r.Run(t.Context()), s.Stats()
			if errors.Is(err, broken) != errors.Is(end, broken) || err != nil && !errors.Is(err, broken) {
				t.Fatalf("Run gave %v", err)
			}
			if err == nil && (stats.Frames != 16 || stats.Elapsed < 300*time.Millisecond) {
				t.Errorf("15 periods of 20 ms gave %d frames in %v", stats.Frames, stats.Elapsed)
			}
		})
	}
}

func TestShownFramesReuseTheirMemory(t *testing.T) {
	const width, height, frames = 640, 800, 9
	info := frame.Info{Layout: frame.Layout{Format: frame.RGB, Width: width, Height: height}, Rate: frame.Ratio{Num: 1000, Den: 1}}
	r := newRig(t, luxtest.CPU, Options{Program: newLift().Program})
	s, err := r.Attach(t.Context(), stream.Config{In: []stream.In{stream.From(video.Generate(info, func(context.Context, int, []byte) error { return nil }))}})
	r.must(err)
	s.Pause(true)
	drawn, last := make(chan bool, 2*frames), (*render.Result)(nil)
	r.presented = func(s *session) {
		if r.frames.Add(1); s.shown != last && s.shown.Request.Split {
			last = s.shown
			drawn <- true
		}
	}
	r.run().user.Type("b")
	r.until("the split", func(s *session) bool { return s.asked.Split })
	var costs []uint64
	for range frames {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		s.Step()
		<-drawn
		runtime.ReadMemStats(&after)
		costs = append(costs, after.TotalAlloc-before.TotalAlloc)
	}
	// The least that a frame needs for pixels, a layer, is 690 kB.
	if t.Log(costs); slices.Min(costs) > 200_000 {
		t.Errorf("the frames allocated %d bytes", costs)
	}
}

func TestAWindowPlaysGeneratedCode(t *testing.T) {
	l := newLift()
	source := l.Program
	table := lux.Define("table", lux.Vars{lux.NewVar("x")}, lux.I(1))
	table.Buffer().RequireExtent(0, lux.I(4))
	source.Outputs = append(source.Outputs, table, source.Outputs[0].Untyped().ToUnit())
	program := aottest.Program(t, aottest.Least(), aot.Pipeline{Name: "lift", Program: source})
	r := newRig(t, luxtest.CPU, Options{Program: program})
	r.attach(func(int) error { return nil }, buffer.Must(program.Params()[0].Parse("30"))).Pause(true)
	r.run().user.Type(".")
	r.expect(l.output(t, numbered(0), 30))
	// The window computes a paused frame for itself.
	r.user.Click(xvfb.Left, r.along(0.5))
	r.expect(l.output(t, numbered(0), 100))
}
