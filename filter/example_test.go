package filter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/filter"
)

// A chain of filters is one pipeline. This one removes a speck, and marks the edge that is left.
func Example() {
	in, level := lux.NewInput[uint8]("in", 2), lux.NewParam[float32]("level", 100)
	edges := filter.Threshold(filter.Magnitude[uint8](filter.Sobel[int16](filter.Median(in, 1))), level)
	p, err := lux.Compile(lux.Options{}, edges)
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	src := buffer.Must(buffer.From([]uint8{10, 10, 200, 10, 10, 10, 90, 90, 90}, 9, 1))
	dst := buffer.Must(buffer.New[uint8](9, 1))
	err = p.Run(context.Background(), in.Bind(src), level.Bind(50), edges.Into(dst))
	fmt.Printf("%d %v\n", buffer.Must(dst.Values()), err)
	// Output: [0 0 0 0 0 255 255 0 0] <nil>
}

// The size of a resize may be a formula of the source's, and the pipeline can allocate it.
func ExampleResize() {
	in := lux.NewInput[uint8]("in", 2)
	half := filter.Resize(in, in.Extent(0).DivK(2), 1, filter.Area)
	p, err := lux.Compile(lux.Options{}, half)
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	src := buffer.Must(buffer.From([]uint8{10, 20, 100, 200}, 4, 1))
	dst := buffer.Must(buffer.As[uint8](buffer.Must(p.NewOutputs(in.Bind(src)))[0]))
	err = p.Run(context.Background(), in.Bind(src), half.Into(dst))
	fmt.Printf("%d %v\n", buffer.Must(dst.Values()), err)
	// Output: [15 150] <nil>
}
