package tutorial_test

import (
	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Lesson 1: a picture is a function of its coordinates.
func Example_gradient() {
	// A Var names a coordinate. It has no value, and x.Add(y) computes nothing: it builds a formula.
	x, y := lux.NewVar("x"), lux.NewVar("y")

	// A Func gives a formula a name. Methods that end in K take a Go constant.
	// The type comes from the formula, so gradient is a *lux.Func[int32].
	gradient := lux.Define("gradient", lux.Vars{x, y}, x.Add(y.MulK(10)))

	// Compile checks it, and picks a device: a GPU if there is one, or else the processor.
	p, err := lux.Compile(lux.Options{}, gradient)
	check(err)
	defer p.Close()

	// A Func has a value everywhere. The buffer says which points to compute.
	out := buffer.Must(buffer.New[int32](4, 3))
	check(p.Run(ctx, gradient.Into(out)))
	show(out)

	// If a Func declares a size, Realize does all those steps.
	gradient.Sized(lux.I(6), lux.I(1))
	show(buffer.Must(lux.Realize(ctx, lux.Options{}, gradient)))

	// Output:
	// [0 1 2 3]
	// [10 11 12 13]
	// [20 21 22 23]
	// [0 1 2 3 4 5]
}
