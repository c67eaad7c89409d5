package ui

import (
	"math"
	"time"

	"github.com/lux/lux/preview/internal/native"
	"github.com/lux/lux/preview/internal/view"
)

const doubleClickTime = 350 * time.Millisecond

// Follow notes where an event finds the pointer, and drags whatever is held.
func (u *UI) Follow(e native.Event) {
	if e.Kind == native.Move {
		u.drag(e.At, e.Shift)
	}
	u.pointer, u.inside = e.At, e.Kind == native.Move || u.inside && e.Kind != native.Leave
	if u.hover = u.press; u.press.kind == onNothing && u.inside {
		u.hover = u.widgetAt(e.At.Floor())
	}
}

// Handle does what a key, a button or the wheel asks, after Follow.
func (u *UI) Handle(e native.Event) {
	switch {
	case e.Kind == native.Key:
		u.key(e.Key)
	case e.Kind == native.Scroll:
		u.scroll(e.Wheel)
	case e.Kind == native.Press && e.Button != 1:
		u.click(u.widgetAt(e.At.Floor()), e.Shift)
	case e.Kind == native.Release:
		u.press = widget{}
	default:
		return
	}
	u.Follow(e)
}

func (u *UI) click(on widget, fine bool) {
	last := u.lastClick
	u.lastClick = click{on, u.pointer, time.Now()}
	double := last.on == on && time.Since(last.when) < doubleClickTime && math.Hypot(last.at.X-u.pointer.X, last.at.Y-u.pointer.Y) < 4*u.scale
	if u.picker.open || u.help {
		if u.picker, u.help = (picker{}), false; on.kind == onChoice {
			u.Choose(on.index)
		}
		return
	}
	switch on.kind {
	case onButton:
		u.key(buttons[on.index].key)
	case onStage:
		u.key("tab")
	case onHelp:
		u.key("?")
	case onSlider:
		u.clickSlider(on, double, fine)
	case onPicture, onDivider:
		if u.press = on; double && u.View == u.View.Fitted() {
			u.View = u.View.Zoomed(max(1, 2*math.Floor(u.View.Zoom)), u.pointer)
		} else if double {
			u.View = u.View.Fitted()
		}
	}
}

func (u *UI) clickSlider(on widget, double, fine bool) {
	s, track := u.Sliders[on.index], u.Track(on.index)
	place := s.place(s.Value)
	switch knob := float64(track.Min.X) + place*float64(track.Dx()); {
	case s.Param.Type.IsBool():
		u.Set(s, s.valueAt(1-place))
	case double:
		u.Set(s, s.Home)
	case fine || math.Abs(u.pointer.X-knob) <= 7*u.scale || u.pointer.Y < float64(track.Min.Y-u.px(10)):
		u.press, u.grip = on, place // taking hold changes nothing
	default:
		u.press, u.grip = on, (u.pointer.X-float64(track.Min.X))/float64(track.Dx())
		u.Set(s, s.valueAt(u.grip))
	}
}

func (u *UI) drag(to view.Point, fine bool) {
	by := to.Sub(u.pointer)
	switch u.press.kind {
	case onPicture:
		u.View = u.View.Panned(by)
	case onDivider:
		u.splitAt = min(max(to.X/float64(u.View.Area.Dx()), 0), 1)
	case onSlider:
		if fine {
			by.X /= 10
		}
		if s := u.Sliders[u.press.index]; by.X != 0 {
			u.grip += by.X / float64(u.Track(u.press.index).Dx())
			u.Set(s, s.valueAt(u.grip))
		}
	}
}

// scroll zooms the picture, or moves a list. Over a slider whose list has nowhere to go, it nudges that.
func (u *UI) scroll(notches float64) {
	whole, rest := math.Modf(u.wheel + notches)
	steps := int(whole)
	switch u.wheel = rest; {
	case u.picker.open:
		u.moveChoice(-steps)
	case u.pointer.Floor().In(u.panel()) && u.maxScroll() > 0:
		u.scrolled = min(max(u.scrolled-u.px(notches*sliderHeight), 0), u.maxScroll())
	case steps == 0:
	case u.hover.kind == onSlider:
		u.nudge(steps)
	case u.hover.kind == onPicture || u.hover.kind == onDivider:
		u.View = u.View.Stepped(steps, u.pointer)
	}
}

func (u *UI) nudge(steps int) {
	s := u.Sliders[u.hover.index]
	u.Set(s, s.nudged(steps))
}
