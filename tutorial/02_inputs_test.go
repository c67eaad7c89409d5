package tutorial_test

import (
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Lesson 2: inputs and parameters.
func Example_inputs() {
	x, y := lux.NewVar("x"), lux.NewVar("y")

	// An input stands for a buffer of this type and rank, and a parameter for a number. Each run supplies them.
	in := lux.NewInput[uint8]("in", 2)
	gain := lux.NewParam[float32]("gain", 1.5).Within(0, 4)

	// Types never mix, so in.At(x, y).Mul(gain) is an error from Go itself. And integers wrap, as in Go.
	// ToUnit takes a pixel to 0…1, and FromUnit brings it back, rounded and saturated.
	bright := lux.Define("bright", lux.Vars{x, y}, lux.FromUnit[uint8](lux.ToUnit(in.At(x, y)).Mul(gain)))

	p, err := lux.Compile(lux.Options{}, bright)
	check(err)
	defer p.Close()

	// Wrap shares a slice of yours. Dimension 0 runs along its rows.
	src := buffer.Must(buffer.Wrap([]uint8{0, 10, 100, 200}, 4, 1))
	dst := buffer.Must(buffer.New[uint8](4, 1))

	check(p.Run(ctx, in.Bind(src), bright.Into(dst))) // gain has its default
	show(dst)
	check(p.Run(ctx, in.Bind(src), gain.Bind(0.5), bright.Into(dst)))
	show(dst)

	// A new value compiles nothing.
	fmt.Println(p.Stats().Runs, "runs,", p.Stats().Compiles, "compile")

	// Output:
	// [0 15 150 255]
	// [0 5 50 100]
	// 2 runs, 1 compile
}
