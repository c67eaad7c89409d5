//go:build cgo && linux

package preview

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/internal/xvfb"
	"github.com/lux/lux/preview/internal/ui"
	"github.com/lux/lux/preview/internal/view"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

// lift inverts a picture, and adds a parameter to it. It is in integers, so every target gives the same.
type lift struct {
	lux.Program
	amount lux.Param[uint8]
}

func newLift() lift {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	in, amount := lux.NewInput[uint8]("in", 3), lux.NewParam[uint8]("amount", 0).Within(0, 200)
	inverse := lux.Define("inverse", lux.Vars{x, y, c}, in.At(x, y, c).Not())
	out := lux.Define("out", lux.Vars{x, y, c}, lux.SaturatingAdd(inverse.At(x, y, c), amount)).SizedLike(in)
	return lift{lux.Program{Outputs: []lux.Output{out}}, amount}
}

// output is what the pipeline gives, on the reference evaluator.
func (l lift) output(t testing.TB, in *buffer.Buffer[uint8], amount uint8) *image.RGBA {
	p, out := luxtest.Compile(t, l.Program, lux.Options{Target: "eval"}), buffer.Must(buffer.NewLike[uint8](in))
	if err := p.Run(t.Context(), p.Inputs()[0].Bind(in.Untyped()), l.amount.Bind(amount), p.Outputs()[0].Bind(out.Untyped())); err != nil {
		t.Fatal(err)
	}
	return asImage(out)
}

func asImage(b *buffer.Buffer[uint8]) *image.RGBA { return buffer.Must(buffer.ToRGBA(b)) }

func noise(seed uint64, width, height int) *buffer.Buffer[uint8] {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]uint8, width*height*3)
	for i := range values {
		values[i] = uint8(random.Uint32())
	}
	return buffer.Must(buffer.From(values, width, height, 3))
}

// A rig is a window that runs on a display of its own, with the validation layers watching.
type rig struct {
	*Window
	t       testing.TB
	display *xvfb.Display
	user    *xvfb.Window
	frames  atomic.Int64
	// ended is closed once Run has returned err.
	ended chan struct{}
	err   error
}

// newRig makes a window of 640×480 points, whose picture's area is 360×452.
func newRig(t testing.TB, target string, options Options) *rig {
	r := &rig{t: t, display: xvfb.Start(t), ended: make(chan struct{})}
	options.Width, options.Height, options.Compile = 640, 480, luxtest.Options(t, target)
	if options.Compile.Device == nil {
		options.Presenter = vktest.Open(t, vk.Options{})
	}
	var err error
	if r.Window, err = New(options); err != nil {
		t.Fatal(err)
	}
	r.presented = func(*session) { r.frames.Add(1) }
	return r
}

func (r *rig) run() *rig {
	go func() {
		defer close(r.ended)
		r.err = r.Run(context.Background())
	}()
	r.t.Cleanup(func() {
		r.must(r.Close())
		<-r.ended
		r.must(r.err)
	})
	r.until("the first frame", func(*session) bool { return r.frames.Load() > 0 })
	r.user = r.display.Window()
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// ask looks at the session, on its own thread.
func ask[T any](r *rig, look func(*session) T) (seen T) {
	r.t.Helper()
	answer := make(chan T, 1)
	r.later(func(s *session) { answer <- look(s) })
	select {
	case seen = <-answer:
	case <-r.ended:
		r.t.Fatalf("the window has closed: %v", r.err)
	}
	return seen
}

func (r *rig) state() ui.State { return ask(r, func(s *session) ui.State { return s.ui.State }) }

func (r *rig) until(what string, holds func(*session) bool) {
	r.t.Helper()
	xvfb.Until(r.t, func() string {
		if ask(r, holds) {
			return ""
		}
		return fmt.Sprintf("waited in vain for %s: %+v", what, r.state())
	})
}

// along is a place on the first slider's track, from 0 to 1.
func (r *rig) along(share float64) image.Point {
	track := ask(r, func(s *session) image.Rectangle { return s.ui.Track(0) })
	return track.Min.Add(image.Pt(int(share*float64(track.Dx())), 1))
}

// expect waits until the screen shows a picture exactly, wherever the view puts it.
func (r *rig) expect(want *image.RGBA) {
	r.t.Helper()
	r.expectIn(image.Rect(0, 0, 1<<16, 1<<16), want)
}

func (r *rig) expectIn(part image.Rectangle, want *image.RGBA) {
	r.t.Helper()
	xvfb.Until(r.t, func() string {
		state := r.state()
		if state.View.Picture != want.Rect {
			return fmt.Sprintf("the picture is %v, not %v: %s", state.View.Picture, want.Rect, state.Fault)
		}
		return differs(r.user.Screenshot(), state.View.Covered().Intersect(part), func(p image.Point) color.RGBA {
			at := state.View.ToPicture(view.Pt(p).Add(Point{X: 0.5, Y: 0.5})).Floor()
			return want.RGBAAt(at.X, at.Y)
		})
	})
}

func differs(shot *image.RGBA, part image.Rectangle, want func(image.Point) color.RGBA) string {
	if part.Empty() {
		return "there is nothing to compare"
	}
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			if got, want := shot.RGBAAt(x, y), want(image.Pt(x, y)); got != want {
				return fmt.Sprintf("the screen has %v at %d, %d, not %v", got, x, y, want)
			}
		}
	}
	return ""
}
