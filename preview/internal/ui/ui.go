// Package ui is the window's controls: their state, how events change it, and how they look.
package ui

import (
	"image"
	"image/color"
	"time"

	"github.com/lux/lux/preview/internal/pixels"
	"github.com/lux/lux/preview/internal/view"
)

// State is all that decides how the controls look, but for the sliders' values and the histogram.
// While it is equal, nothing needs to be drawn.
type State struct {
	Size  image.Point
	View  view.View
	Stage int
	// Split shows "before" beside the picture, and Stretch shows its least value as black and its greatest as white.
	Split, Stretch, Paused bool
	// Title and Detail head the panel. Hint stands in for a missing picture.
	Title, Detail, Hint string
	// Readout is of the pixel under the pointer.
	Readout Readout
	// Timing and Device end the status bar.
	Timing, Device string
	// Black and White are the values at the ends of the histogram.
	Black, White float64
	// Fault is why the picture is out of date. Notice is a passing message, of a failure if it is Grave.
	Fault, Notice string
	Grave         bool

	scale        float64
	splitAt      float64 // from 0 to 1, across the area
	noPanel      bool
	help         bool
	picker       picker
	scrolled     int // of the sliders, in pixels
	hover, press widget
}

// A Readout describes a pixel.
type Readout struct {
	Place, Value string
	// Swatch is transparent if there is no value.
	Swatch color.RGBA
}

// A Command is something that the user asked of the window beyond its controls.
type Command int

// The commands.
const (
	Save Command = iota
	Quit
	Pause // or go on, as Paused says
	Step
	// Forget resets a stream's state.
	Forget
)

// A Key is a line of the list of keys.
type Key struct{ Name, Does string }

// UI is the controls.
type UI struct {
	State
	Sliders   []*Slider
	Stages    []string
	Histogram pixels.Histogram
	// CanSplit says that there is a "before". MoreKeys are listed after the window's own.
	CanSplit bool
	MoreKeys []Key
	// Set is asked to give a slider a value, and Do for anything else.
	Set func(s *Slider, value string)
	Do  func(Command)

	fonts   fonts
	pointer view.Point
	inside  bool
	// grip is the place of the slider that is being dragged, which is finer than its value.
	grip float64
	// wheel is what has been scrolled short of a notch.
	wheel     float64
	lastClick click
}

type click struct {
	on   widget
	at   view.Point
	when time.Time
}

// Resize lays the controls out for a size in pixels, with scale pixels to a point.
func (u *UI) Resize(size image.Point, scale float64) {
	if scale != u.scale {
		u.fonts = newFonts(scale)
	}
	u.Size, u.scale = size, scale
	u.scrolled = min(u.scrolled, u.maxScroll())
	u.Show(u.View.Picture)
}

// Show gives the view a picture's region.
func (u *UI) Show(picture image.Rectangle) { u.View = u.View.Showing(u.area(), picture) }

// Scale is the pixels to a point.
func (u *UI) Scale() float64 { return u.scale }

// Choose turns to a stage. Only the output is likely to lie between black and white as it is.
func (u *UI) Choose(stage int) {
	u.Stage = (stage + len(u.Stages)) % len(u.Stages)
	u.Stretch = u.Stage != 0
}

// Dragging reports whether a slider or the picture is being moved.
func (u *UI) Dragging() bool { return u.press.kind == onSlider || u.press.kind == onPicture }

// IsModal reports whether a list is open, which has the keyboard and the pointer to itself.
func (u *UI) IsModal() bool { return u.picker.open || u.help }

// Pointer is the place in the picture that the pointer is over, if it is in the area and on no control.
func (u *UI) Pointer() (at view.Point, ok bool) {
	return u.View.ToPicture(u.pointer), u.inside && u.hover.kind == onPicture && !u.View.IsEmpty()
}

// SplitColumn is where "after" begins on the screen.
func (u *UI) SplitColumn() int {
	if !u.Split {
		return 0
	}
	return int(u.splitAt * float64(u.View.Area.Dx()))
}
