package preview

import (
	"github.com/lux/lux/preview/internal/native"
	"github.com/lux/lux/preview/internal/ui"
	"github.com/lux/lux/preview/internal/view"
)

// A Point has X and Y in the picture's coordinates, where pixel (0, 0) reaches from 0 to 1. Floor gives its pixel.
type Point = view.Point

// A Kind says what an event is.
type Kind int

// The kinds of event.
const (
	Key     = Kind(native.Key)
	Press   = Kind(native.Press)
	Release = Kind(native.Release)
	Move    = Kind(native.Move)
	Scroll  = Kind(native.Scroll)
)

// A Button is one of the mouse's.
type Button int

// The buttons.
const (
	Left Button = iota
	Right
	Middle
)

// An Event is a key, or something that the mouse did.
type Event struct {
	Kind Kind
	// At is where the pointer is, and Inside says that that is on the picture.
	At     Point
	Inside bool
	// Key is the character that was typed, or one of escape, enter, tab, backspace, delete,
	// left, right, up, down, home, end, pageup, pagedown and f1. It is empty for the mouse.
	Key    string
	Button Button
	// Wheel is in notches, away from the user.
	Wheel float64
	// Control is also a Mac's Command.
	Shift, Control bool
}

func (s *session) handle(e native.Event) {
	switch e.Kind {
	case native.Close:
		s.quit = true
	case native.Drop:
		s.open(e.Paths)
	case native.Expose:
		// On some systems, Wait does not return for as long as the window is being resized.
		s.dirty = true
		s.update()
	default:
		if s.ui.Follow(e); !s.offer(e) || e.Kind == native.Release {
			s.ui.Handle(e)
		}
	}
}

// offer reports whether the tool has used an event. One that uses a press gets all until the release.
func (s *session) offer(e native.Event) bool {
	at, over := s.ui.Pointer()
	if s.options.OnEvent == nil || e.Kind == native.Leave || s.ui.IsModal() || e.Kind != native.Key && !over && !s.held {
		return false
	}
	used := s.options.OnEvent(s.Window, Event{
		Kind: Kind(e.Kind), At: at, Inside: over && at.Floor().In(s.ui.View.Picture),
		Key: e.Key, Button: Button(e.Button), Wheel: e.Wheel, Shift: e.Shift, Control: e.Control,
	})
	s.held = e.Kind == native.Press && used || s.held && e.Kind != native.Release
	s.dirty = s.dirty || used
	return used
}

func (s *session) command(c ui.Command) {
	switch {
	case c == ui.Quit:
		s.quit = true
	case c == ui.Save:
		s.save()
	case s.player != nil:
		s.player.command(c, s.ui.Paused)
	case c == ui.Step:
		s.stepping = true
	}
}

func (s *session) slide(slider *ui.Slider, value string) {
	if value == slider.Value {
		return
	}
	arg, err := slider.Param.Parse(value)
	if err == nil {
		err = s.Set(arg)
	}
	if err != nil {
		s.notify("", err)
		return
	}
	slider.Value = value
}

// open reads dropped files in the background, one drop after another.
func (s *session) open(paths []string) {
	if s.player != nil {
		s.notify("A stream cannot change its source", nil)
		return
	}
	const opening = "Opening…"
	s.notify(opening, nil)
	earlier, done := s.opened, make(chan struct{})
	s.opened = done
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		err := s.Open(paths...)
		s.later(func(s *session) {
			if s.stepping = err == nil; err != nil || s.ui.Notice == opening {
				s.notify("", err)
			}
		})
	}()
}
