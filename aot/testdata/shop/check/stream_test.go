package check

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/stream"

	"shop/first/twin"
	"shop/source"
	"shop/tinting"
)

// A tape is a source of noise, and a sink.
type tape struct {
	frame.Layout
	// takes is the sink's format, if not the one that is offered.
	takes   frame.Format
	read    uint64
	written []byte
}

func (t *tape) Info() frame.Info { return frame.Info{Layout: t.Layout} }

func (t *tape) Read(_ context.Context, data []byte) (frame.Stamp, error) {
	if t.read++; t.read > 3 {
		return frame.Stamp{}, io.EOF
	}
	_, err := rand.NewChaCha8([32]byte{byte(t.read)}).Read(data)
	return frame.Stamp{Number: int(t.read)}, err
}

func (t *tape) Open(_ context.Context, offer frame.Info, _ []frame.Source) (frame.Layout, error) {
	if t.takes != "" {
		offer.Format = t.takes
	}
	return offer.Layout, nil
}

func (t *tape) Write(_ context.Context, data []byte, _ frame.Stamp) error {
	t.written = append(t.written, data...)
	return nil
}

func (t *tape) Close() error { return nil }

// play gives the frames, and after them the values that went into the program and came out of it.
func play(t *testing.T, program lux.Program, target string, ends tape, setting string) ([]byte, error) {
	var values []byte
	collect := stream.CollectAll(func(_ frame.Stamp, all []*buffer.Untyped) error {
		values = slices.Concat(values, ok(all[0].Bytes()), ok(all[1].Bytes()))
		return nil
	}, program.Inputs()[0], program.Outputs[0].Untyped())
	params := program.Params()
	_, err := stream.Run(t.Context(), stream.Config{
		Program: program, Options: lux.Options{Target: target}, In: []stream.In{stream.From(&ends)}, Out: []stream.Out{stream.To(&ends)},
		Collect: []stream.Collector{collect}, Args: []lux.Arg{ok(params[slices.IndexFunc(params, func(p lux.ParamInfo) bool { return p.Len == 0 })].Parse(setting))},
	})
	return append(ends.written, values...), err
}

func TestAStreamGivesTheFramesOfTheSource(t *testing.T) {
	tint, trail := ok(lux.FromGenerated(tinting.TintCode)), ok(lux.FromGenerated(twin.TrailCode))
	standIn := source.Trail()
	standIn.Generated = twin.TrailCode
	// With a target in the environment, frames that have no generated code are refused, so none of these is converted by other means.
	t.Setenv("LUX_TARGET", "cpu")
	for _, c := range []struct {
		generated, source lux.Program
		ends              tape
		targets           []string
	}{
		{tint, source.Tint(), tape{Layout: frame.Layout{Format: frame.NV12, Width: 70, Height: 6}}, onVulkan("vulkan")},
		{tint, source.Tint(), tape{Layout: frame.Layout{Format: frame.NV12, Width: 5, Height: 3, Stride: 8, Colour: frame.Colour{Matrix: frame.BT2020, Range: frame.Full}}}, nil},
		{tint, source.Tint(), tape{Layout: frame.Layout{Format: frame.RGBA, Width: 33, Height: 2}}, nil},
		{tint, source.Tint(), tape{Layout: frame.Layout{Format: frame.RGBA, Width: 1, Height: 1}, takes: frame.NV12}, nil},
		{tint, source.Tint(), tape{Layout: frame.Layout{Format: frame.NV12, Width: 2, Height: 2}, takes: frame.RGBA}, nil},
		{trail, source.Trail(), tape{Layout: frame.Layout{Format: frame.Grey, Width: 9, Height: 4}}, onVulkan("vulkan")},
		{standIn, source.Trail(), tape{Layout: frame.Layout{Format: frame.Grey, Width: 9, Height: 4}}, nil},
	} {
		want := ok(play(t, c.source, "eval", c.ends, "4"))
		for _, target := range append(c.targets, "cpu") {
			if got, err := play(t, c.generated, target, c.ends, "4"); err != nil || !slices.Equal(got, want) {
				t.Errorf("%v to %q on %s: %v\ngot  %v\nwant %v", c.ends.Layout, c.ends.takes, target, err, got, want)
			}
		}
	}
	other := tape{Layout: frame.Layout{Format: frame.UYVY, Width: 4, Height: 2}}
	if _, err := play(t, tint, "cpu", other, "4"); err == nil || !strings.Contains(err.Error(), "--frames") {
		t.Errorf("another format gives %v", err)
	}
	t.Setenv("LUX_TARGET", "")
	if got, err := play(t, tint, "cpu", other, "4"); err != nil || !slices.Equal(got, ok(play(t, source.Tint(), "eval", other, "4"))) {
		t.Errorf("another format is not converted by other means: %v", err)
	}
}
