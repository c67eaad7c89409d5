package native

import (
	"image"
	"time"
)

// A Window is for the thread that opened it, which on macOS must be the main one.
type Window interface {
	// Size is in pixels, and is zero while the window is minimised. Scale is the pixels to a point of the controls.
	Size() (size image.Point, scale float64)
	SetTitle(title string)
	// NewSurface gives a VkSurfaceKHR for a VkInstance.
	NewSurface(instance uintptr) (uint64, error)
	// Wait handles the events that there are. With none, it first waits for one, for Wake, or for a time that is not 0.
	Wait(longest time.Duration)
	// Wake may be called from any goroutine, until Close.
	Wake()
	Close()
}
