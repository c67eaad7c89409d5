//go:build linux

package faults

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/stream"
	"github.com/lux/lux/vk"
)

func TestShuttles(t *testing.T) {
	eachMode(t, func(t *trial) {
		var shuttles [2]*vk.Shuttle
		var ends [2]*content
		for i := range shuttles {
			t.step(func() (err error) {
				if shuttles[i], err = t.device.NewShuttle(4 * n); err == nil {
					wrap := buffer.Must(shuttles[i].Wrap(ir.Int32, 0, buffer.Dim{Extent: n, Stride: 1}))
					ends[i] = &content{Buffer: buffer.Must(buffer.As[int32](wrap))}
					t.later(func() error {
						defer shuttles[i].Free()
						return wrap.Close()
					})
				}
				return err
			})
		}
		p := t.compile(plain())
		t.step(func() error {
			shuttles[0].Host[4] = 50
			return shuttles[0].Upload()
		})
		t.step(func() error { return p.Run(t.Context(), p.args(ends[0], ends[1], 2)...) })
		t.step(func() error {
			err := shuttles[1].Download()
			if got := shuttles[1].Host; err == nil && (got[4] != 52 || got[8] != 4) {
				t.Fatalf("got %v", got)
			}
			return err
		})
	})
}

const frames = 3

var layout = frame.Layout{Format: frame.Grey, Width: 4, Height: 1}

// A counter's frames are filled with 1, 2 and so on.
type counter struct{ count byte }

func (*counter) Info() frame.Info { return frame.Info{Layout: layout, Frames: frames} }
func (*counter) Close() error     { return nil }

func (c *counter) Read(_ context.Context, data []byte) (frame.Stamp, error) {
	if c.count == frames {
		return frame.Stamp{}, io.EOF
	}
	c.count++
	for i := range data {
		data[i] = c.count
	}
	return frame.Stamp{}, nil
}

// A sink is its Write.
type sink func(data []byte)

func (sink) Close() error { return nil }

func (sink) Open(_ context.Context, offer frame.Info, _ []frame.Source) (frame.Layout, error) {
	return offer.Layout, nil
}

func (s sink) Write(_ context.Context, data []byte, _ frame.Stamp) error {
	s(data)
	return nil
}

// summing streams the sum of a counter's frames so far, which it carries as state.
func summing(device *vk.Device, to sink) stream.Config {
	y, in := lux.NewVar("y"), lux.NewInput[uint8]("in", 2)
	before := lux.Define("before", lux.Vars{x, y}, lux.K[uint8](0))
	sum := lux.Define("sum", lux.Vars{x, y}, before.At(x, y).Add(in.At(x, y))).SizedLike(in)
	return stream.Config{
		Program: lux.Program{Outputs: []lux.Output{sum}, State: []lux.State{lux.Carry(before, sum)}},
		Options: lux.Options{Device: device, Untuned: true},
		In:      []stream.In{stream.From(&counter{})}, Out: []stream.Out{stream.To(to)},
	}
}

func TestStreams(t *testing.T) {
	eachMode(t, func(t *trial) {
		t.step(func() error {
			var got []byte
			_, err := stream.Run(t.Context(), summing(t.device, func(data []byte) {
				// A frame that is being written when the device goes cannot be called back.
				if last := data[len(data)-1]; !vulkan.hasLost() {
					got = append(got, last)
				}
			}))
			if want := []byte{1, 3, 6}; !slices.Equal(got, want[:len(got)]) || err == nil && len(got) < frames {
				t.Fatalf("the frames are %v, and the error %v", got, err)
			}
			return err
		})
	})
}

func TestFramesThatWaitedOnALostDeviceAreNotWritten(t *testing.T) {
	attempt(t, func(t *trial) {
		t.on(vk.Options{})
		var s *stream.Stream
		written := 0
		s, err := stream.New(t.Context(), summing(t.device, func([]byte) {
			for written++; s.Pipeline().Stats().Runs < frames; {
				time.Sleep(time.Millisecond)
			}
			vulkan.lose(vulkan.latest("VkDevice"))
			_ = t.device.Sync() // finds it lost
		}))
		t.must(err)
		if _, err = s.Run(t.Context()); !errors.Is(err, lux.ErrDeviceLost) || written != 1 {
			t.Errorf("%d frames were written, and the error is %v", written, err)
		}
	}, fault{})
}
