//go:build !cgo

package native

import (
	"fmt"
	"image"
)

// Open fails, as there is no GLFW.
func Open(string, image.Point, func(Event)) (Window, error) { return nil, Check() }

// Check says why.
func Check() error {
	return fmt.Errorf("%w: this program was built without cgo; build it with CGO_ENABLED=1", ErrNoDisplay)
}
