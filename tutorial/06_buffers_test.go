package tutorial_test

import (
	"fmt"
	"image"
	"image/color"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// Lesson 6: buffers, views and Go's images.
func Example_buffers() {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[uint8]("in", 2)
	negative := lux.Define("negative", lux.Vars{x, y}, lux.K[uint8](255).Sub(in.At(x, y)))
	p, err := lux.Compile(lux.Options{}, negative)
	check(err)
	defer p.Close()

	// A view shares its parent's memory and coordinates. So an output that is a crop computes just that part.
	dst := buffer.Must(buffer.New[uint8](4, 3))
	middle := buffer.Must(dst.CropBox(buffer.Range{Min: 1, Extent: 2}, buffer.Range{Min: 1, Extent: 1}))
	check(p.Run(ctx, in.Bind(ramp(4, 3)), negative.Into(middle)))

	// On a GPU the result stays there, for the next pipeline, until something reads it. There is no flag to set.
	show(dst)

	// Any layout will do. A Go image is (x, y, c) with its channels interleaved, and a slice of it is one of them.
	img := image.NewNRGBA(image.Rect(0, 0, 4, 3))
	green := buffer.Must(buffer.Must(buffer.WrapImage(img)).Slice(2, 1))
	check(p.Run(ctx, in.Bind(dst), negative.Into(green)))
	fmt.Println(img.NRGBAAt(1, 1) == color.NRGBA{G: 5})

	// Output:
	// [0 0 0 0]
	// [0 250 249 0]
	// [0 0 0 0]
	// true
}
