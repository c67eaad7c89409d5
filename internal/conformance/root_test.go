package conformance

import (
	"errors"
	"math"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/luxtest"
)

func closeRoots[T anyFloat]() []Case {
	return family[T]{"roots", magnitudes, []function[T]{ofOne("Sqrt", lux.Sqrt[T], math.Sqrt, root, ulps(4))}}.trial().cases()
}

// The suite allows a square root all the error that Vulkan does, which only the interpreter uses.
func TestRealSquareRootsAreCloser(t *testing.T) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		for _, c := range append(closeRoots[float32](), closeRoots[float64]()...) {
			if _, err := c.Run(t.Context(), opts); err != nil && !errors.Is(err, ErrLacking) {
				t.Errorf("%s: %v", c.Name, err)
			}
		}
	})
}
