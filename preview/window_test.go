//go:build cgo && linux

package preview

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/internal/xvfb"
	"github.com/lux/lux/media"
	"github.com/lux/lux/preview/internal/pixels"
)

func TestTheScreenFollowsTheUser(t *testing.T) {
	for _, target := range []string{luxtest.CPU, luxtest.Vulkan} {
		t.Run(target, func(t *testing.T) {
			l, in := newLift(), noise(1, 160, 120)
			r := newRig(t, target, Options{Program: l.Program, Args: []lux.Arg{l.amount.Bind(20)}})
			r.must(r.Show(in))
			r.run()

			// It fits at twice its size, in the middle.
			want, frame := l.output(t, in, 20), image.Rect(20, 106, 340, 346)
			xvfb.Until(t, func() string {
				return differs(r.user.Screenshot(), image.Rect(0, 0, 360, 452), func(p image.Point) color.RGBA {
					if !p.In(frame) {
						return pixels.Background
					}
					return want.RGBAAt((p.X-20)/2, (p.Y-106)/2)
				})
			})

			r.user.Drag(r.along(0.1), r.along(0.6))
			r.until("the slider", func(s *session) bool { return s.ui.Sliders[0].Value == "120" })
			want = l.output(t, in, 120)
			r.expect(want)

			pointer := image.Pt(121, 221)
			for range 4 {
				r.user.Click(xvfb.WheelUp, pointer)
			}
			pixel := want.RGBAAt(50, 58)
			r.until("the zoom, around the pointer", func(s *session) bool {
				return s.ui.View.Zoom == 8 && s.ui.Readout.Place == "50, 58" && s.ui.Readout.Value == fmt.Sprintf("%d   %d   %d", pixel.R, pixel.G, pixel.B)
			})
			r.expect(want)

			r.user.Drag(pointer, pointer.Add(image.Pt(-80, 40)))
			r.user.Move(pointer)
			r.until("the pan", func(s *session) bool { return s.ui.Readout.Place == "60, 53" })
			r.expect(want)

			r.user.Type("0")
			r.user.Resize(803, 601)
			r.until("the new size", func(s *session) bool { return s.ui.View.Covered() == image.Rect(22, 107, 502, 467) })
			r.expect(want)

			r.user.Type("b")
			r.expectIn(image.Rect(0, 0, 240, 600), asImage(in))
			r.expectIn(image.Rect(280, 0, 600, 600), want)
			r.user.Move(image.Pt(22+3*10+1, 107+3*20+1))
			pixel = asImage(in).RGBAAt(10, 20)
			r.until("the value from before", func(s *session) bool {
				return s.ui.Readout.Value == fmt.Sprintf("%d   %d   %d", pixel.R, pixel.G, pixel.B)
			})
			r.user.Drag(image.Pt(261, 300), image.Pt(100, 300))
			r.expectIn(image.Rect(120, 0, 600, 600), want)

			r.user.Type("b\tinv\rn")
			r.until("the stage", func(s *session) bool { return s.ui.Stages[s.ui.Stage] == "inverse" })
			r.expect(l.output(t, in, 0))
		})
	}
}

func TestResultsStayOnTheDevice(t *testing.T) {
	l, in := newLift(), noise(2, 350, 440)
	r := newRig(t, luxtest.Vulkan, Options{Program: l.Program})
	r.display.Move(image.Pt(1000, 1000))
	r.must(r.Show(in))
	r.run().expect(l.output(t, in, 0))
	r.must(r.Set(l.amount.Bind(9)))
	r.expect(l.output(t, in, 9))
	for name, traffic := range ask(r, func(s *session) map[string]buffer.Traffic {
		return map[string]buffer.Traffic{"result": s.shown.Values.Traffic(), "layer": s.shown.After.Layer.Pixels.Traffic(), "frame": s.screen.frame.Traffic()}
	}) {
		if traffic.Downloaded != 0 || traffic.Uploaded != 0 {
			t.Errorf("the %s moved: %+v", name, traffic)
		}
	}
}

func TestItDrawsOnlyWhatIsSeenAndHasChanged(t *testing.T) {
	r := newRig(t, luxtest.CPU, Options{}).run()
	first, second := noise(3, 90, 70), noise(4, 90, 70)
	r.user.Move(image.Pt(100, 470))
	r.must(r.Show(first))
	r.expect(asImage(first))
	r.until("rest", func(s *session) bool { return !s.dirty })

	// Events come in order, so once the key has had its effect, the moves have had theirs.
	before := r.frames.Load()
	for x := range 20 {
		r.user.Move(image.Pt(101+x, 470))
	}
	r.user.Type("x?")
	r.until("the list of keys", func(s *session) bool { return s.ui.IsModal() && s.drawn == s.ui.State })
	if drawn := r.frames.Load() - before; drawn != 1 {
		t.Errorf("%d frames were drawn for one change", drawn)
	}
	r.user.Type("\x1b")
	r.expect(asImage(first))

	r.user.Minimise(true)
	r.until("minimising", func(s *session) bool { return s.asked.View.Area.Empty() })
	before = r.frames.Load()
	r.must(r.Show(second))
	r.until("the picture to be taken", func(s *session) bool { s.mu.Lock(); defer s.mu.Unlock(); return s.content == nil })
	if r.frames.Load() != before {
		t.Error("a minimised window was drawn")
	}
	r.user.Minimise(false)
	r.expect(asImage(second))

	for _, size := range []image.Point{{1, 1}, {300, 20}, {430, 100}, {640, 480}} {
		r.user.Resize(size.X, size.Y)
		r.until(fmt.Sprint("a frame of ", size), func(s *session) bool { return s.drawn.Size == size })
	}
	r.expect(asImage(second))
	r.user.Close()
	<-r.ended
	if err := r.Show(first); !errors.Is(err, ErrClosed) {
		t.Errorf("Show after the window closed gave %v", err)
	}
}

func TestADenseScreenGetsAllItsPixels(t *testing.T) {
	l, in := newLift(), noise(5, 701, 101)
	r := newRig(t, luxtest.CPU, Options{Program: l.Program})
	r.display.SetDPI("192")
	r.must(r.Show(in))
	r.run().user.Click(xvfb.Left, image.Pt(720+2*(22+118), 2*296))
	r.expect(l.output(t, in, 100))
	if v := r.state().View; v.Area != image.Rect(0, 0, 720, 904) || v.Zoom != 1 {
		t.Errorf("the view is %+v", v)
	}
}

func TestDroppingAndSaving(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	l, in := newLift(), noise(6, 170, 80)
	const name, saved = "-é 1.png", "-é 1-lift.png"
	r := newRig(t, luxtest.CPU, Options{Title: "Lift", Program: l.Program, Metadata: func(*media.File) (map[string]string, error) {
		return map[string]string{"amount": "7"}, nil
	}})
	r.must(errors.Join(media.Write(name, in.Untyped(), media.WriteOptions{}), os.WriteFile(saved, []byte("precious"), 0o600)))
	r.run().user.Drop(filepath.Join(dir, name))
	want := l.output(t, in, 7)
	r.expect(want)
	if title := r.state().Title; title != name {
		t.Errorf("the title is %q", title)
	}

	r.user.Drop(filepath.Join(dir, saved))
	r.until("the refusal", func(s *session) bool { return s.ui.Grave && strings.Contains(s.ui.Notice, saved) })
	r.user.Type("\x1b")
	r.expect(want)

	// Only part of it shows, and the window closes at once.
	r.user.Type("++++sq")
	<-r.ended
	file, err := media.Read("-é 1-lift-2.png", media.Options{})
	r.must(err)
	if got := asImage(buffer.Must(buffer.As[uint8](file.Buffer))); got.Rect != want.Rect || !slices.Equal(got.Pix, want.Pix) {
		t.Error("what was saved is not the whole output")
	}
	if kept, _ := os.ReadFile(saved); string(kept) != "precious" {
		t.Error("a file was overwritten")
	}
}

func TestAToolGetsEventsAndDrawsInThePicturesCoordinates(t *testing.T) {
	var events []Event
	var mark image.Rectangle
	red := color.RGBA{R: 0xff, A: 0xff}
	r := newRig(t, luxtest.CPU, Options{
		OnEvent: func(_ *Window, e Event) bool {
			if e.Kind == Press {
				mark = image.Rect(0, 0, 5, 3).Add(e.At.Floor())
			}
			if e.Kind != Move {
				events = append(events, e)
			}
			return true
		},
		Overlay: func(c *Canvas) {
			low, high := Point{X: float64(mark.Min.X), Y: float64(mark.Min.Y)}, Point{X: float64(mark.Max.X), Y: float64(mark.Max.Y)}
			c.Fill(red, low, Point{X: high.X, Y: low.Y}, high, Point{X: low.X, Y: high.Y})
		},
	}).run()
	in := buffer.Must(noise(7, 90, 100).WithMin(-10, 1000))
	var showing sync.WaitGroup
	for seed := range uint64(8) {
		showing.Go(func() {
			if err := r.Show(noise(seed, 30+int(seed), 20)); err != nil {
				t.Error(err)
			}
		})
	}
	showing.Wait()
	r.must(r.Show(in))
	want := asImage(in)
	r.expect(want)

	r.user.Click(xvfb.Right, image.Pt(82, 26+41)) // at a zoom of 4, from 0, 26
	r.user.Type("Q")
	r.until("three events", func(*session) bool { return len(events) == 3 })
	at := Point{X: 10.5, Y: 1010.25}
	expected := []Event{{Kind: Press, At: at, Inside: true, Button: Right}, {Kind: Release, At: at, Inside: true, Button: Right}, {Kind: Key, At: at, Inside: true, Key: "Q", Shift: true}}
	if got := ask(r, func(*session) []Event { return events }); !slices.Equal(got, expected) {
		t.Errorf("got %+v", got)
	}
	for i := range 15 {
		want.SetRGBA(10+i%5, 1010+i/5, red)
	}
	r.expect(want)
}

func TestPausingHoldsWhatIsShown(t *testing.T) {
	r, first, second := newRig(t, luxtest.CPU, Options{}).run(), noise(8, 40, 40), noise(9, 40, 40)
	r.must(r.Show(first))
	r.expect(asImage(first))
	r.user.Type(" ")
	r.until("the pause", func(s *session) bool { return s.ui.Paused })
	r.must(r.Show(second))
	r.user.Type("+")
	r.until("a new layer", func(s *session) bool { return s.shown.Request.View.Zoom == 12 })
	r.expect(asImage(first))
	r.user.Type(".")
	r.expect(asImage(second))
}

func TestAMissingDisplayIsAClearError(t *testing.T) {
	noSuchScreen := xvfb.Start(t).Name + ".7"
	for display, want := range map[string]string{"": "DISPLAY is not set", noSuchScreen: noSuchScreen} {
		t.Setenv("DISPLAY", display)
		w, err := New(Options{Compile: lux.Options{Target: "cpu"}})
		if err != nil {
			t.Fatal(err)
		}
		if err := w.Run(t.Context()); !errors.Is(err, ErrNoDisplay) || !strings.Contains(err.Error(), want) {
			t.Errorf("DISPLAY=%s gave %v", display, err)
		}
	}
}

func TestAFilesAlphaShowsAndIsSavedThoughTheOutputIsSmaller(t *testing.T) {
	t.Chdir(t.TempDir())
	x, y, c, in := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c"), lux.NewInput[uint8]("in", 3)
	out := lux.Define("out", lux.Vars{x, y, c}, in.At(x.AddK(5), y.AddK(5), c)).Sized(in.Extent(0).SubK(10), in.Extent(1).SubK(10), in.Extent(2))
	photo := image.NewNRGBA(image.Rect(0, 0, 370, 462)) // the output fills the area
	copy(photo.Pix, asImage(noise(10, 370, 462)).Pix)
	want, hole := image.NewRGBA(image.Rect(0, 0, 360, 452)), image.Rect(32, 32, 40, 40) // over one dark square
	for i := range 64 {
		photo.Pix[photo.PixOffset(37+i%8, 37+i/8)+3] = 0
	}
	draw.Draw(want, want.Rect, photo, image.Pt(5, 5), draw.Src)
	draw.Draw(want, hole, image.NewUniform(color.Gray{Y: 0x66}), image.Point{}, draw.Src)

	r := newRig(t, luxtest.CPU, Options{Program: lux.Program{Outputs: []lux.Output{out}}, Framing: media.Centred, SaveAs: "out.png"})
	var encoded bytes.Buffer
	r.must(errors.Join(png.Encode(&encoded, photo), os.WriteFile("in.png", encoded.Bytes(), 0o600), r.Open("in.png")))
	r.run().expect(want)
	r.user.Type("b")
	r.until("the split", func(s *session) bool { return s.shown.Request.Split })
	r.expectIn(image.Rect(0, 0, 100, 452), want) // "before" lines up

	r.user.Type("sq")
	<-r.ended
	file, err := media.Read("out.png", media.Options{})
	if r.must(err); file.Alpha == nil || buffer.Must(file.Alpha.Bytes())[32*360+32] != 0 {
		t.Error("the alpha was not saved")
	}
}

func TestAFileDoesNotInheritWhatTheLastImplied(t *testing.T) {
	t.Chdir(t.TempDir())
	w, err := New(Options{Program: newLift().Program, Compile: lux.Options{Target: "eval"}, Metadata: func(file *media.File) (map[string]string, error) {
		return map[string]map[string]string{"a.png": {"amount": "7"}}[file.Path], nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	for i, name := range []string{"a.png", "b.png"} {
		if err := errors.Join(media.Write(name, noise(1, 4, 4).Untyped(), media.WriteOptions{}), w.Open(name)); err != nil || len(w.Args()) != 1-i {
			t.Errorf("%s has %v: %v", name, w.Args(), err)
		}
	}
}
