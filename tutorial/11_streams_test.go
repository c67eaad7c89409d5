package tutorial_test

import (
	"context"
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
	"github.com/lux/lux/stream"
)

// Lesson 11: video, with a memory from frame to frame.
func Example_streams() {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in := lux.NewInput[float32]("in", 2)

	// Carry gives before the values that trail had in the last frame. Its own definition serves for the first.
	before := lux.Define("before", lux.Vars{x, y}, lux.F(0))
	trail := lux.Define("trail", lux.Vars{x, y}, lux.Max(in.At(x, y), before.At(x, y).MulK(0.4))).SizedLike(in)
	program := lux.Program{Outputs: []lux.Output{trail}, State: []lux.State{lux.Carry(before, trail)}}

	// video.Open takes a file, a camera or a URL, and video.Create makes a file. These two ends are Go functions.
	info := frame.Info{Layout: frame.Layout{Format: frame.Grey, Width: 4, Height: 1, Colour: frame.Colour{Range: frame.Full}}, Frames: 3}
	spot := video.Generate(info, func(_ context.Context, n int, data []byte) error {
		clear(data)
		data[n] = 250
		return nil
	})
	printer := video.Consume(frame.Grey, func(_ frame.Layout, data []byte, stamp frame.Stamp) error {
		fmt.Printf("%d %d\n", stamp.Number, data)
		return nil
	})

	// Unpacking and colour conversion are compiled into the pipeline. Reading, computing and writing overlap.
	stats, err := stream.Run(ctx, stream.Config{
		Program: program,
		In:      []stream.In{stream.From(spot)},
		Out:     []stream.Out{stream.To(printer)},
	})
	check(err)
	fmt.Println(stats.Frames, "frames")

	// Output:
	// 0 [250 0 0 0]
	// 1 [100 250 0 0]
	// 2 [40 100 250 0]
	// 3 frames
}
