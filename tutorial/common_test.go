package tutorial_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// The lessons share these. A real program would handle the errors that check and buffer.Must panic on.

var ctx = context.Background()

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// show prints a buffer, one row to a line.
func show[T lux.Scalar](b *buffer.Buffer[T]) {
	for row := range slices.Chunk(buffer.Must(b.Values()), b.Extent(0)) {
		fmt.Println(row)
	}
}

// ramp is a picture whose pixels count up from 0, and wrap at 256.
func ramp(width, height int) *buffer.Buffer[uint8] {
	pixels := make([]uint8, width*height)
	for i := range pixels {
		pixels[i] = uint8(i)
	}
	return buffer.Must(buffer.Wrap(pixels, width, height))
}

func same[T lux.Scalar](a, b *buffer.Buffer[T]) bool {
	return slices.Equal(buffer.Must(a.Values()), buffer.Must(b.Values()))
}
