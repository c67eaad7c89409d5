package main

import (
	"errors"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/cli"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/media"
	"github.com/lux/lux/samples/bilateralgrid"
	"github.com/lux/lux/samples/blur"
	"github.com/lux/lux/samples/camera"
	"github.com/lux/lux/samples/convlayer"
	"github.com/lux/lux/samples/harris"
	"github.com/lux/lux/samples/hist"
	"github.com/lux/lux/samples/iirblur"
	"github.com/lux/lux/samples/isp"
	"github.com/lux/lux/samples/locallaplacian"
	"github.com/lux/lux/samples/matmul"
	"github.com/lux/lux/samples/nlmeans"
	"github.com/lux/lux/samples/stencilchain"
	"github.com/lux/lux/samples/temporaldenoise"
	"github.com/lux/lux/samples/unsharp"
	"github.com/lux/lux/tools/peers"
	"github.com/lux/lux/tools/peers/opencv"
)

// The only sensor that isp is written for.
var ispPattern = media.Pattern{RedX: 1}

const ispBits = 10

func entries() []cli.Entry {
	return slices.Concat(sampleEntries(), stencilEntries(), pixelEntries(), opencv.Entries())
}

func sampleEntries() []cli.Entry {
	return slices.Concat(withPeers(scheduledEntries()), withPeers(unscheduledEntries()), []cli.Entry{{
		Name: "temporal_denoise", Summary: "remove noise from a stream by averaging what does not move",
		Program: func() lux.Program { return temporaldenoise.New().Program },
		Bench:   bench.Workload{Suite: "stateful", Tolerance: bench.Tolerance{Max: 1e-5}},
	}})
}

func withPeers(entries []cli.Entry) []cli.Entry {
	for i, e := range entries {
		entries[i].Bench.Peers = peers.For(e.Name)
	}
	return entries
}

func scheduledEntries() []cli.Entry {
	return []cli.Entry{{
		Name: "blur", Summary: "3×3 box blur of a 16-bit grey image, in wrapping arithmetic",
		Program: func() lux.Program { return blur.New().Program },
		Framing: media.Centred,
	}, {
		Name: "unsharp", Summary: "sharpen a colour image by unsharp masking of its luma",
		Program: func() lux.Program { return unsharp.New().Program },
		Bench:   bench.Workload{Tolerance: bench.Tolerance{Max: 1e-5}},
	}, {
		Name: "harris", Summary: "Harris corner response of a colour image",
		Program: func() lux.Program { return harris.New().Program },
		Framing: media.Centred,
		Bench:   bench.Workload{Tolerance: bench.Tolerance{Max: 1e-7}},
	}, {
		Name: "isp", Summary: "fixed-point camera pipeline for 10-bit GRBG data",
		Program: func() lux.Program { return isp.New().Program },
		Mosaic:  true, Metadata: checkISPSensor,
		Bench: bench.Workload{
			Size:  bench.Size{Width: 2592, Height: 1944}, // gives 2560×1920
			Input: bench.Mosaic(ispPattern, ispBits), Tolerance: bench.Tolerance{Max: 3, Share: 0.995},
		},
	}, {
		Name: "stencil_chain", Summary: "32 5×5 stencils in a row on a 16-bit grey image, in wrapping arithmetic",
		Program: func() lux.Program { return stencilchain.New().Program },
	}, {
		Name: "hist", Summary: "equalize the histogram of a colour image's brightness",
		Program: func() lux.Program { return hist.New().Program },
		Bench:   bench.Workload{Patch: bench.Whole(), Tolerance: bench.Tolerance{Max: 8, Share: 0.95}},
	}, {
		Name: "iir_blur", Summary: "blur a colour image with a recursive filter",
		Program: func() lux.Program { return iirblur.New().Program },
		Bench:   bench.Workload{Patch: bench.Whole(), Tolerance: bench.Tolerance{Max: 1e-5}},
	}, {
		Name: "bilateral_grid", Summary: "smooth a grey image but keep its edges",
		Program: func() lux.Program { return bilateralgrid.New().Program },
		Bench:   bench.Workload{Tolerance: bench.Tolerance{Max: 0.02, Share: 0.999, Near: 1e-5}},
	}, {
		Name: "local_laplacian", Summary: "adjust the detail and tone of a colour image",
		Program: func() lux.Program { return locallaplacian.New().Program },
		Bench:   bench.Workload{Patch: bench.Whole(), Tolerance: bench.Tolerance{Max: 128, Share: 0.99, Near: 2}},
	}, {
		Name: "nl_means", Summary: "remove noise from a colour image by non-local means",
		Program: func() lux.Program { return nlmeans.New().Program },
		Bench:   bench.Workload{Tolerance: bench.Tolerance{Max: 1e-5}},
	}, {
		Name: "conv_layer", Summary: "3×3 convolutional layer with a bias and a rectifier, on arrays",
		Program: func() lux.Program { return convlayer.New().Program },
		Bench: bench.Workload{
			Size: bench.Size{Width: 102, Height: 82}, Fixed: true, Flops: 2 * (128 * 3 * 3) * (128 * 100 * 80 * 5),
			Input: bench.Random(map[string][]int{"in": {128, 102, 82, 5}, "filter": {128, 3, 3, 128}, "bias": {128}}),
			Patch: []int{32, 6, 3, 1}, Tolerance: bench.Tolerance{Relative: 1e-4},
		},
	}, {
		Name: "matmul", Summary: "multiply two matrices",
		Program: func() lux.Program { return matmul.New().Program },
		Bench: bench.Workload{
			Size: bench.Size{Width: 1024, Height: 1024}, Fixed: true, Flops: 2 * 1024 * 1024 * 1024,
			Input:     bench.Random(map[string][]int{"a": {1024, 1024}, "b": {1024, 1024}}),
			Tolerance: bench.Tolerance{Relative: 1e-4},
		},
	}, {
		Name: "camera", Summary: "develop a raw photograph to sRGB",
		Program: func() lux.Program { return camera.New().Program },
		Mosaic:  true, Metadata: cameraSettings,
		Bench: bench.Workload{Input: bench.Mosaic(media.Pattern{}, 16), Tolerance: bench.Tolerance{Max: 1}},
	}}
}

func cameraSettings(file *media.File) (cli.Settings, error) { return camera.Settings(file) }

// checkISPSensor refuses frames whose colours isp's fixed matrices and pattern would get wrong.
func checkISPSensor(file *media.File) (cli.Settings, error) {
	if raw := file.Raw; raw != nil && (raw.Camera != "" || raw.Pattern != ispPattern || raw.White != 1<<ispBits-1) {
		return nil, errors.New("isp takes only a GRBG:10 dump or an .npy array; camera develops any raw frame")
	}
	return nil, nil
}
