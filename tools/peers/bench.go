package peers

import (
	"context"
	"runtime"
	"slices"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
)

// nvidia is that company's PCI vendor ID.
const nvidia = 0x10de

var (
	images = []string{
		"blur", "unsharp", "harris", "isp", "stencil_chain", "hist", "iir_blur", "bilateral_grid", "local_laplacian", "nl_means",
	}
	products = []string{"conv_layer", "matmul"}
	all      = slices.Concat(images, products, []string{"guided_filter", "lanczos_resize", "canny", "stereo", "lucas_kanade", "clahe"})
	openCV   = backend{"opencv", "opencv", "cpu", isCPU, []string{"unsharp", "harris", "matmul", "guided_filter"}}
	backends = []backend{
		{"halide", "halide", "cpu", isCPU, all},
		{"halide", "halide", "vulkan", isVulkan, all},
		{"halide-cuda", "halide", "cuda", isNVIDIA, all},
		{"blas", "blas", "cpu", isCPU, products},
		openCV,
		{"torch", "torch", "cuda", isNVIDIA, images},
		{"cudnn", "torch", "cuda", isNVIDIA, []string{"conv_layer"}},
		{"cublas", "torch", "cuda", isNVIDIA, []string{"matmul"}},
	}
)

// For gives the peers that have a workload, on any device.
func For(workload string) (peers []bench.Peer) {
	for _, b := range backends {
		if slices.Contains(b.workloads, workload) {
			peers = append(peers, b)
		}
	}
	return peers
}

// OpenCV gives that library, on as many threads as lux has.
func OpenCV() bench.Peer { return openCV }

func isCPU(d device.Device) bool { return d.Kind == device.CPU }

func isVulkan(d device.Device) bool { return d.Kind == device.Vulkan }

func isNVIDIA(d device.Device) bool { return d.Vulkan != nil && d.Vulkan.VendorID == nvidia }

// A backend is one of a peer's, as a [bench.Peer].
type backend struct {
	name, peer, backend string
	suits               func(device.Device) bool
	workloads           []string
}

func (b backend) Name() string { return b.name }

func (b backend) RunsOn(d device.Device) bool { return b.suits(d) }

func (b backend) Start(ctx context.Context, task bench.Task) (bench.Session, error) {
	python := usual
	if b.peer == "torch" {
		python = forTorch
	}
	installed, err := python.install(ctx, task.Log)
	if err != nil {
		return nil, err
	}
	started, err := installed.Start(ctx, Request{
		Peer: b.peer, Threads: runtime.GOMAXPROCS(0),
		Workload: task.Workload, Backend: b.backend, DeviceName: task.Device.Name, Software: task.Device.Software(),
		Inputs: task.Inputs, Output: task.Outputs[0], Recompile: task.Recompile, ColdEnvironment: bench.ColdEnvironment(),
	})
	if err != nil {
		return nil, err
	}
	return session{started}, nil
}

type session struct{ *Session }

func (s session) Version() string { return s.Session.Version }

func (s session) Schedule() string { return s.Session.Schedule }

func (s session) Compiling() bench.Compiling { return s.Session.Compiling }
