package samples_test

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/samples/canny"
	"github.com/lux/lux/samples/clahe"
	"github.com/lux/lux/samples/guidedfilter"
	"github.com/lux/lux/samples/lanczosresize"
	"github.com/lux/lux/samples/lucaskanade"
	"github.com/lux/lux/samples/stereo"
)

// An unscheduled sample is one that has no schedule of its own.
type unscheduled struct {
	name      string
	program   lux.Program
	input     bench.InputFunc
	loops     func(in []array, params map[string]float64) answer
	tolerance bench.Tolerance
	// settings are tried at one size in the place of the defaults.
	settings map[string]string
}

var unscheduledSamples = []unscheduled{
	{"guided_filter", guidedfilter.New().Program, bench.Photo, guidedFilterLoops, bench.Tolerance{Max: 1e-4}, map[string]string{"radius": "3", "epsilon": "0.002"}},
	{"lanczos_resize", lanczosresize.New().Program, bench.Photo, lanczosResizeLoops, bench.Tolerance{Max: 1e-5}, map[string]string{"scale": "1.7"}},
	{"canny", canny.New().Program, bench.Photo, cannyLoops, bench.Tolerance{}, map[string]string{"low": "2", "high": "9"}},
	{"stereo", stereo.New().Program, bench.Moved("right", -5, 1), stereoLoops, bench.Tolerance{}, map[string]string{"gain": "1"}},
	{"lucas_kanade", lucaskanade.New().Program, bench.Moved("second", 1, -1), lucasKanadeLoops, bench.Tolerance{Max: 1e-3}, map[string]string{"damping": "0.001"}},
	{"clahe", clahe.New().Program, bench.Photo, claheLoops, bench.Tolerance{Max: 1, Share: 0.99}, map[string]string{"limit": "40"}},
}

// An exercise is some inputs and parameters, and what plain loops make of them.
type exercise struct {
	inputs   []*buffer.Untyped
	settings map[string]string
	want     *buffer.Untyped
}

func (s unscheduled) exercise(t *testing.T, p *lux.Pipeline, width, height int, settings map[string]string) exercise {
	inputs := buffer.Must(bench.Workload{Input: s.input}.Inputs(p, bench.Size{Width: width, Height: height}))
	var arrays []array
	for _, in := range inputs {
		arrays = append(arrays, array{extents: in.Extents(), values: luxtest.Floats(t, in)})
	}
	params := map[string]float64{}
	for _, param := range p.Params() {
		params[param.Name] = buffer.Must(strconv.ParseFloat(cmp.Or(settings[param.Name], param.Default), 32))
	}
	right := s.loops(arrays, params)
	if p.Outputs()[0].Type.IsFloat() {
		return exercise{inputs, settings, tabulate[float32](t, right.at, right.extents...)}
	}
	return exercise{inputs, settings, tabulate[uint8](t, right.at, right.extents...)}
}

func TestUnscheduledSamplesMatchPlainLoops(t *testing.T) {
	for _, s := range unscheduledSamples {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			p := luxtest.Compile(t, s.program, lux.Options{Target: luxtest.Eval})
			// In this order, a pipeline is specialized, and then left open to any size.
			exercises := []exercise{s.exercise(t, p, 83, 37, nil), s.exercise(t, p, 1, 1, nil), s.exercise(t, p, 9, 43, s.settings), s.exercise(t, p, 35, 2, nil)}
			luxtest.Each(t, []string{luxtest.Eval, luxtest.CPU, luxtest.Vulkan}, func(t *testing.T, opts lux.Options) {
				p := luxtest.Compile(t, s.program, opts)
				for _, e := range exercises {
					compare(t, fmt.Sprint(e.inputs[0].Extents(), e.settings), runOn(t, p, e.inputs, e.settings), e.want, s.tolerance)
				}
			})
		})
	}
}

// TestMotionIsFound checks the signs and the units, which the loops could share a mistake in.
func TestMotionIsFound(t *testing.T) {
	centre := func(program lux.Program, inputs ...*buffer.Untyped) []float64 {
		out := runOn(t, luxtest.Compile(t, program, lux.Options{Target: luxtest.Eval}), inputs, nil)
		return luxtest.Floats(t, buffer.Must(out.CropBox(buffer.Range{Min: 12, Extent: 1}, buffer.Range{Min: 12, Extent: 1})))
	}
	waves := func(dx, dy float64) func([]int) float64 {
		return func(at []int) float64 {
			return 128 + 60*math.Sin((float64(at[0])-dx)/4) + 60*math.Cos((float64(at[1])-dy)/4)
		}
	}
	if got := centre(stereo.New().Program, tabulate[uint8](t, waves(0, 0), 24, 24), tabulate[uint8](t, waves(-3, 0), 24, 24)); got[0] != 3*8 {
		t.Errorf("a disparity of 3 gave %v", got)
	}
	got := centre(lucaskanade.New().Program, tabulate[float32](t, waves(0, 0), 24, 24), tabulate[float32](t, waves(0.5, -0.25), 24, 24))
	if math.Abs(got[0]-0.5) > 0.02 || math.Abs(got[1]+0.25) > 0.02 {
		t.Errorf("a motion of 0.5, -0.25 gave %v", got)
	}
}
