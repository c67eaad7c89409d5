package main

import (
	"github.com/lux/lux"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/media"
	"github.com/lux/lux/samples/canny"
	"github.com/lux/lux/samples/clahe"
	"github.com/lux/lux/samples/guidedfilter"
	"github.com/lux/lux/samples/lanczosresize"
	"github.com/lux/lux/samples/lucaskanade"
	"github.com/lux/lux/samples/stereo"
)

// unscheduled is the suite of samples that have no schedule of their own.
const unscheduled = "unscheduled"

func unscheduledEntries() []cli.Entry {
	workload := func(input bench.InputFunc, tolerance bench.Tolerance) bench.Workload {
		return bench.Workload{Suite: unscheduled, Input: input, Tolerance: tolerance}
	}
	return []cli.Entry{{
		Name: "guided_filter", Summary: "smooth a grey image but keep its edges, by fitting a line in each window",
		Program: func() lux.Program { return guidedfilter.New().Program },
		Bench:   workload(bench.Photo, bench.Tolerance{Max: 1e-4}),
	}, {
		Name: "lanczos_resize", Summary: "resize a colour image with a Lanczos-3 filter",
		Program: func() lux.Program { return lanczosresize.New().Program },
		Framing: media.Stretched,
		// Some thousands of pixels out, float32 places a sample only to 1/4096 of one.
		Bench: workload(bench.Photo, bench.Tolerance{Max: 1e-3}),
	}, {
		Name: "canny", Summary: "mark the strong and the weak edges of a grey image",
		Program: func() lux.Program { return canny.New().Program },
		Bench:   workload(bench.Photo, bench.Tolerance{}),
	}, {
		Name: "stereo", Summary: "disparity of a left and a right grey image, by block matching",
		Program: func() lux.Program { return stereo.New().Program },
		Bench:   workload(bench.Moved("right", -11, 0), bench.Tolerance{}),
	}, {
		Name: "lucas_kanade", Summary: "motion along x and y of each pixel between two grey frames",
		Program: func() lux.Program { return lucaskanade.New().Program },
		Bench:   workload(bench.Moved("second", 1, -1), bench.Tolerance{Max: 1e-3}),
	}, {
		Name: "clahe", Summary: "raise the local contrast of a grey image by equalizing tiles",
		Program: func() lux.Program { return clahe.New().Program },
		Bench:   workload(bench.Photo, bench.Tolerance{Max: 1, Share: 0.99}),
	}}
}
