package stream_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
	"github.com/lux/lux/stream"
)

// A stream can hand Go a statistic of each frame.
func ExampleCollect() {
	in := lux.NewInput[uint8]("in", 2)
	rx, ry := lux.Range("rx", in.Min(0), in.Extent(0)), lux.Range("ry", in.Min(1), in.Extent(1))
	peak := lux.Define("peak", nil, lux.Maximum(in.At(rx, ry), rx, ry))

	layout := frame.Layout{Format: frame.Grey, Width: 4, Height: 4, Colour: frame.Colour{Range: frame.Full}}
	source := video.Generate(frame.Info{Layout: layout, Frames: 3}, func(_ context.Context, n int, data []byte) error {
		clear(data)
		data[5] = uint8(100 * n)
		return nil
	})
	_, err := stream.Run(context.Background(), stream.Config{
		Program: lux.Program{Outputs: []lux.Output{peak}},
		In:      []stream.In{stream.From(source)},
		Collect: []stream.Collector{stream.Collect(peak, func(stamp frame.Stamp, b *buffer.Buffer[uint8]) error {
			value, err := b.At()
			fmt.Println(stamp.Number, value)
			return err
		})},
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0 0
	// 1 100
	// 2 200
}
