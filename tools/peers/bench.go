package peers

import (
	"context"
	"io"
	"runtime"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
)

// nvidia is that company's PCI vendor ID.
const nvidia = 0x10de

// Halide gives Halide's back ends, which share one installation.
func Halide() []bench.Peer {
	shared := new(installation)
	return []bench.Peer{
		backend{"halide", "halide", "cpu", isCPU, shared},
		backend{"halide", "halide", "vulkan", func(d device.Device) bool { return d.Kind == device.Vulkan }, shared},
		backend{"halide-cuda", "halide", "cuda", func(d device.Device) bool { return d.Vulkan != nil && d.Vulkan.VendorID == nvidia }, shared},
	}
}

// OpenCV gives that library, on as many threads as lux has.
func OpenCV() bench.Peer { return backend{"opencv", "opencv", "cpu", isCPU, new(installation)} }

// BLAS gives NumPy's, for conv_layer and matmul.
func BLAS() bench.Peer { return backend{"blas", "blas", "cpu", isCPU, new(installation)} }

func isCPU(d device.Device) bool { return d.Kind == device.CPU }

// An installation is tried once, when a row first needs it.
type installation struct {
	peers *Peers
	err   error
}

func (i *installation) get(ctx context.Context, log io.Writer) (*Peers, error) {
	if i.peers == nil && i.err == nil {
		i.peers, i.err = Install(ctx, log)
	}
	return i.peers, i.err
}

// A backend is one of a peer's, as a [bench.Peer].
type backend struct {
	name, peer, backend string
	suits               func(device.Device) bool
	installation        *installation
}

func (b backend) Name() string { return b.name }

func (b backend) RunsOn(d device.Device) bool { return b.suits(d) }

func (b backend) Start(ctx context.Context, task bench.Task) (bench.Session, error) {
	installed, err := b.installation.get(ctx, task.Log)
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

func (s session) Schedule() string { return s.Session.Schedule }

func (s session) Compiling() bench.Compiling { return s.Session.Compiling }
