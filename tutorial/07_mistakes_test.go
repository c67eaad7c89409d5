package tutorial_test

import (
	"fmt"
	"os"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Lesson 7: finding mistakes.
func Example_mistakes() {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint8]("in", 2)

	// Building a formula never fails. Compile reports every mistake at once, with its line.
	_, err := lux.Compile(lux.Options{}, lux.Define("flat", lux.Vars{x}, in.At(x, y)))
	fmt.Println(err)

	// Print shows values from inside a kernel, on any device, and gives back its first argument.
	// The target eval is slow, but runs the formulas just as they are written: all others must agree with it.
	half := lux.PrintWhen(x.EqK(2), in.At(x, y).DivK(2), "half, x and y", x, y)
	traced := lux.Define("traced", lux.Vars{x, y}, half).SizedLike(in)
	buffer.Must(lux.Realize(ctx, lux.Options{Target: "eval", Print: os.Stdout}, traced, in.Bind(ramp(4, 1))))

	// Require fails the run, with the values at a point that broke the rule.
	dark := lux.Require(in.At(x, y).LtK(3), in.At(x, y), "too bright at", x, y)
	_, err = lux.Realize(ctx, lux.Options{}, lux.Define("dark", lux.Vars{x, y}, dark).SizedLike(in), in.Bind(ramp(4, 1)))
	fmt.Println(err)

	// Output:
	// 07_mistakes_test.go:17: flat: uses y, which is not one of its Vars (they are told apart by identity, not by name); list it there
	// 07_mistakes_test.go:22: half, x and y: 1, 2, 0
	// 07_mistakes_test.go:27: too bright at: 3, 0
}
