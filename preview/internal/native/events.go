// Package native opens the system's window, through GLFW. It is the only cgo in lux, and without cgo it says so.
package native

import (
	"errors"

	"github.com/lux/lux/preview/internal/view"
)

// ErrNoDisplay is the cause when there is nowhere to open a window.
var ErrNoDisplay = errors.New("cannot open a window")

// A Kind says what an event is.
type Kind int

// The kinds of event.
const (
	Key Kind = iota
	Press
	Release
	Move
	Scroll
	// Leave is the pointer's leaving the window.
	Leave
	Drop
	// Expose asks for the window to be drawn again.
	Expose
	// Close is the user's closing the window.
	Close
)

// An Event is something that happened to the window.
type Event struct {
	Kind Kind
	// At is the pointer's place, in the pixels that are presented.
	At view.Point
	// Key is the character that was typed, or the name of a key that types none.
	Key string
	// Button is 0 for the left, 1 for the right and 2 for the middle.
	Button int
	// Wheel is in notches, away from the user.
	Wheel float64
	// Control is also a Mac's Command.
	Shift, Control bool
	Paths          []string
}
