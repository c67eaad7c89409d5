package tutorial_test

import (
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Lesson 3: reading neighbours, and what lies past the edge.
func Example_stencils() {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint8]("in", 2)

	// Plain Go functions build pipelines. A Source is an input or a Func, so stages chain.
	blur := func(src lux.Source[uint8]) *lux.Func[uint8] {
		wide := lux.Define("wide", lux.Vars{x, y}, lux.Cast[uint16](src.At(x, y)))
		sum := wide.At(x.SubK(1), y).Add(wide.At(x, y), wide.At(x.AddK(1), y))
		return lux.Define("blur", lux.Vars{x, y}, lux.Cast[uint8](sum.DivK(3))).SizedLike(in)
	}
	row := in.Bind(buffer.Must(buffer.Wrap([]uint8{90, 0, 0, 0, 30}, 5, 1)))

	// lux works out what each stage needs of the one before, and never reads outside a buffer.
	_, err := lux.Realize(ctx, lux.Options{}, blur(in), row)
	fmt.Println(err)

	// A boundary condition gives an input values everywhere. The tests for it are kept out of the picture's interior.
	show(buffer.Must(lux.Realize(ctx, lux.Options{}, blur(lux.RepeatEdge(in)), row)))
	show(buffer.Must(lux.Realize(ctx, lux.Options{}, blur(lux.Wrap(in)), row)))

	// Output:
	// in: the input is too small: it covers [0..4, 0..0], but [-1..5, 0..0] is needed; crop the output, or add a boundary condition such as lux.RepeatEdge
	// [60 30 0 10 20]
	// [40 30 0 10 40]
}
