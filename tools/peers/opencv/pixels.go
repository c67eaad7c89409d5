package main

import (
	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
)

// pixelCases are geometry, colour and statistics.
func pixelCases() []bench.Subject {
	return []bench.Subject{
		of("invert_u8c3", colour, exact, invert[uint8]),
		of("invert_f32c3", colour, exact, invert[float32]),
	}
}

func invert[T uint8 | float32](src lux.Source[T]) *lux.Func[T] {
	x, y, c := lux.NewVar("x"), lux.NewVar("y"), lux.NewVar("c")
	return lux.Define("inverse", lux.Vars{x, y, c}, lux.K[T](255).Sub(src.At(x, y, c))).SizedLike(src)
}
