package modeltest

import (
	"context"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

type picture = buffer.Buffer[uint8]

// A target is the test's pipeline, compiled for the processor or for one device.
type target struct {
	// There is a pipeline for each step between neighbours in an input's row, since
	// random views have more layouts than one pipeline specializes for.
	pipelines []*lux.Pipeline
	name      string
	device    *vk.Device
	args      func(in, out *picture, k uint8) []lux.Arg
}

// newTarget compiles two stages that accept any input and output of two dimensions.
func newTarget(t *testing.T, name string, options lux.Options) target {
	x, y := lux.NewVar("x"), lux.NewVar("y")
	in, k := lux.NewInput[uint8]("in", 2), lux.NewParam[uint8]("k", 0)
	triple := lux.Define("triple", lux.Vars{x, y}, lux.RepeatEdge(in).At(x, y).MulK(3))
	out := lux.Define("out", lux.Vars{x, y}, triple.At(x, y).Add(triple.At(x.AddK(1), y), k))
	options.Dynamic, options.Schedule = true, schedule.New()
	options.Schedule.Func(triple).ComputeRoot()
	var pipelines []*lux.Pipeline
	for range 2*longStep + 1 {
		p, err := lux.Compile(options, out)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := p.Close(); err != nil {
				t.Error(err)
			}
		})
		pipelines = append(pipelines, p)
	}
	return target{pipelines, name, pipelines[0].Device(), func(src, dst *picture, value uint8) []lux.Arg {
		return []lux.Arg{in.Bind(src), out.Into(dst), k.Bind(value)}
	}}
}

const longStep = 5

func (t target) pipeline(in *picture) *lux.Pipeline {
	return t.pipelines[longStep+min(max(in.Stride(0), -longStep), longStep)]
}

func (t target) run(ctx context.Context, in, out *picture, k uint8) error {
	return t.pipeline(in).Run(ctx, t.args(in, out, k)...)
}

func (t target) start(ctx context.Context, in, out *picture, k uint8) (*lux.Job, error) {
	return t.pipeline(in).Start(ctx, t.args(in, out, k)...)
}

// allTargets gives the processor first, then a separate device for each way of reaching one.
func allTargets(t *testing.T) []target {
	targets := []target{newTarget(t, "cpu", lux.Options{Target: "cpu"})}
	modes := append(vktest.Modes(), vktest.Mode{Name: "minimum", Options: vk.Options{Profile: vk.Minimum}})
	for _, mode := range modes {
		targets = append(targets, newTarget(t, mode.Name, lux.Options{Device: vktest.Open(t, mode.Options)}))
	}
	return targets
}
