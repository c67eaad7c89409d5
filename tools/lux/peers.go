package main

import (
	"context"
	"io"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/tools/peers"
)

// nvidia is that company's PCI vendor ID.
const nvidia = 0x10de

// halidePeers gives Halide's back ends, which share one installation.
func halidePeers() []bench.Peer {
	shared := new(installation)
	return []bench.Peer{
		halide{"halide", "cpu", func(d device.Device) bool { return d.Kind == device.CPU }, shared},
		halide{"halide", "vulkan", func(d device.Device) bool { return d.Kind == device.Vulkan }, shared},
		halide{"halide-cuda", "cuda", func(d device.Device) bool { return d.Vulkan != nil && d.Vulkan.VendorID == nvidia }, shared},
	}
}

// An installation is tried once, when a row first needs it.
type installation struct {
	peers *peers.Peers
	err   error
}

func (i *installation) get(ctx context.Context, log io.Writer) (*peers.Peers, error) {
	if i.peers == nil && i.err == nil {
		i.peers, i.err = peers.Install(ctx, log)
	}
	return i.peers, i.err
}

// halide is one back end of Halide, as a [bench.Peer].
type halide struct {
	name, backend string
	suits         func(device.Device) bool
	installation  *installation
}

func (h halide) Name() string { return h.name }

func (h halide) RunsOn(d device.Device) bool { return h.suits(d) }

func (h halide) Start(ctx context.Context, task bench.Task) (bench.Session, error) {
	installed, err := h.installation.get(ctx, task.Log)
	if err != nil {
		return nil, err
	}
	started, err := installed.Start(ctx, peers.Request{
		Workload: task.Workload, Backend: h.backend, DeviceName: task.Device.Name, Software: task.Device.Software(),
		Inputs: task.Inputs, Output: task.Outputs[0],
	})
	if err != nil {
		return nil, err
	}
	return session{started}, nil
}

type session struct{ *peers.Session }

func (s session) Schedule() string { return s.Session.Schedule }

func (s session) CompileMS() float64 { return s.Session.CompileMS }
