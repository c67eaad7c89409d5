package stream_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/stream"
)

// accumulator gives 100 plus the sum of the frames so far, each times a gain.
func accumulator() (lux.Program, lux.Param[uint8]) {
	in, gain := lux.NewInput[uint8]("in", 2), lux.NewParam[uint8]("gain", 1)
	before := lux.Define("before", xy, lux.K[uint8](100))
	sum := lux.Define("sum", xy, before.At(x.AddK(1), y).Add(in.At(x, y).Mul(gain))).SizedLike(in)
	return lux.Program{Outputs: []lux.Output{sum}, State: []lux.State{lux.Carry(before, sum)}}, gain
}

func TestStateStaysOnTheDeviceAndCanBeReset(t *testing.T) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		prog, _ := accumulator()
		var s *stream.Stream
		out := &sink{}
		c := config(prog, opts, counting(12), out)
		c.PerFrame = func(stamp frame.Stamp, _ []lux.Arg) []lux.Arg {
			if stamp.Number == 8 {
				s.Reset()
			}
			return nil
		}
		s = open(t, c)
		_, err := s.Run(t.Context())
		check(t, err)
		expectBytes(t, out.firsts(), 100, 101, 103, 106, 110, 115, 121, 128, 136, 109, 119, 130)
		if stats := s.Pipeline().Stats(); stats.Downloaded != 0 || stats.Uploaded > int64(tiny.Bytes()) {
			t.Errorf("the state moved: %+v", stats)
		}
	})
}

func TestParametersAndConstantsChangeBetweenFrames(t *testing.T) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		table, in, offset := lux.NewInput[uint8]("table", 1), lux.NewInput[uint8]("in", 2), lux.NewParam[uint8]("offset", 0).Within(0, 50)
		out, values := &sink{}, upTo(256)
		c := config(program(lux.Define("out", xy, table.At(lux.Cast[int32](in.At(x, y))).Add(offset))), opts, counting(8), out)
		c.Args = []lux.Arg{table.Bind(buffer.Must(buffer.Wrap(values))), offset.Bind(10)}
		var s *stream.Stream
		c.PerFrame = func(stamp frame.Stamp, list []lux.Arg) []lux.Arg {
			switch stamp.Number {
			case 1:
				return append(list, offset.Bind(50))
			case 2:
				expectError(t, s.Set(offset.Bind(51)), "offset", "range")
				expectError(t, s.Set(offset.Bind(0), table.Bind(buffer.Must(buffer.New[uint8](3)))), "table")
			case 3:
				slices.Reverse(values)
			case 5:
				check(t, s.Set(offset.Bind(0), table.Bind(buffer.Must(buffer.Wrap(values)))))
			}
			return list
		}
		s = open(t, c)
		_, err := s.Run(t.Context())
		check(t, err)
		expectBytes(t, out.firsts(), 10, 51, 12, 13, 14, 15, 249, 248)
		if stats := s.Pipeline().Stats(); stats.Uploaded > 2*256 || stats.Compiles != 1 || len(s.Params()) != 1 {
			t.Errorf("%+v, with the parameters %v", stats, s.Params())
		}
	})
}

func TestFurtherOutputsReachGoWithTheirFrameNumber(t *testing.T) {
	luxtest.Each(t, luxtest.All, func(t *testing.T, opts lux.Options) {
		prog, _ := accumulator()
		in := lux.As[uint8](prog.Inputs()[0])
		rx, ry := lux.Range("rx", lux.I(0), in.Extent(0)), lux.Range("ry", lux.I(0), in.Extent(1))
		total := lux.Define("total", nil, lux.Sum(lux.Cast[int32](in.At(rx, ry)), rx, ry))
		calls := 0
		stats := run(t, stream.Config{Program: prog, Options: opts, In: []stream.In{stream.From(counting(9))}, Collect: []stream.Collector{
			stream.Collect(total, func(stamp frame.Stamp, b *buffer.Buffer[int32]) error {
				if got := buffer.Must(b.At()); stamp.Number != calls || int(got) != calls*tiny.Bytes() {
					t.Errorf("call %d has frame %d, with a total of %d", calls, stamp.Number, got)
				}
				calls++
				return nil
			}),
			stream.CollectAll(func(stamp frame.Stamp, values []*buffer.Untyped) error {
				n := byte(stamp.Number)
				expectBytes(t, []byte{buffer.Must(values[0].Bytes())[0], buffer.Must(values[1].Bytes())[0]}, n, 100+n*(n+1)/2)
				return nil
			}, prog.Inputs()[0], prog.Outputs[0]),
		}})
		if calls != 9 || stats.Frames != 9 {
			t.Errorf("%d calls for %d frames", calls, stats.Frames)
		}
	})
}

type refusing struct{ sink }

func (*refusing) Open(context.Context, frame.Info, []frame.Source) (frame.Layout, error) {
	return frame.Layout{}, errors.New("no room")
}

func TestMistakesAreNamedAndLeakNothing(t *testing.T) {
	buffer.TrackLeaks(true)
	defer buffer.TrackLeaks(false)
	layout := func(l frame.Layout) func(*stream.Config, *source) {
		return func(_ *stream.Config, in *source) { in.info.Layout = l }
	}
	outputs := func(list ...lux.Output) func(*stream.Config, *source) {
		return func(c *stream.Config, _ *source) { c.Program = program(list...) }
	}
	in, other := lux.NewInput[uint8]("in", 2), lux.NewInput[uint8]("other", 2)
	for want, spoil := range map[string]func(*stream.Config, *source){
		"no frame format":         layout(frame.Layout{Format: "nv13", Width: 2, Height: 2}),
		"not 0x2":                 layout(frame.Layout{Format: frame.RGB, Height: 2}),
		"too short":               layout(frame.Layout{Format: frame.RGB, Width: 4, Height: 2, Stride: 11}),
		"more than the limit":     layout(frame.Layout{Format: frame.RGB, Width: 30000, Height: 30000}),
		"uint8 cannot hold":       layout(frame.Layout{Format: frame.Bayer(media.Pattern{}, 12), Width: 2, Height: 2}),
		"nothing feeds the input": outputs(lux.Define("out", xy, in.At(x, y).Add(other.At(x, y)))),
		"no input left":           outputs(lux.Define("out", xy, x)),
		"has 2 channels":          outputs(lux.Define("out", xyc, in.At(x, y)).Sized(lux.I(1), lux.I(1), lux.I(2))),
		"has 1 dimensions":        outputs(lux.Define("out", lux.Vars{x}, in.At(x, x)).Sized(lux.I(1))),
		"there are no outputs":    func(c *stream.Config, _ *source) { c.Program, c.Out = program(), nil },
		"no room":                 func(c *stream.Config, _ *source) { c.Out = append(c.Out, stream.To(&refusing{})) },
		"a sink asks for 1x1 gray": func(c *stream.Config, _ *source) {
			c.Out[0] = stream.To(&sink{layout: frame.Layout{Format: frame.Grey, Width: 1, Height: 1}})
		},
		"is nil":          func(c *stream.Config, _ *source) { c.Out[0] = stream.Out{} },
		"does not use it": func(c *stream.Config, _ *source) { c.Args = []lux.Arg{lux.NewParam("stray", true).Bind(false)} },
		"is not set":      func(c *stream.Config, s *source) { c.In[0] = stream.From(s, nil) },
	} {
		src := counting(1)
		c := config(copier[uint8](2), onEval, src, &sink{})
		spoil(&c, src)
		_, err := stream.New(t.Context(), c)
		if expectError(t, err, want); src.closes != 1 {
			t.Errorf("%s: the source was closed %d times", want, src.closes)
		}
	}
	prog, _ := accumulator()
	run(t, config(prog, luxtest.Options(t, luxtest.Minimum), counting(3), &sink{}))
	if leaks := buffer.Leaks(); len(leaks) > 0 {
		t.Error(leaks)
	}
}

func TestReadingPastAFrameIsRefused(t *testing.T) {
	in := lux.NewInput[uint8]("in", 2)
	_, err := stream.New(t.Context(), config(program(lux.Define("out", xy, in.At(x.AddK(1), y))), onEval, counting(1), &sink{}))
	expectError(t, err, "in", "1..4")
}
