// Package device describes the places where this machine can run pipelines.
package device

import (
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/vk"
)

// The kinds of device, which are also the targets that choose the best of each.
const (
	Vulkan = "vulkan"
	CPU    = "cpu"
	Eval   = "eval"
)

// A Device is a place to run pipelines.
type Device struct {
	// Target chooses the device, as lux.Options.Target.
	Target string `json:"target"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	// Vulkan is nil for the other kinds.
	Vulkan *vk.Info `json:"vulkan,omitempty"`
}

// Software reports whether d is a processor's emulation of a GPU.
func (d Device) Software() bool { return d.Vulkan != nil && d.Vulkan.Class == "software" }

// HasClock reports whether d keeps time apart from the host, as a GPU does.
func (d Device) HasClock() bool { return d.Vulkan != nil && !d.Software() }

// StandsIn reports whether d is under a profile or a limit on memory, which no other program would obey.
func (d Device) StandsIn() bool { return d.Vulkan != nil && d.Vulkan.Guise() != "" }

// Missing is a kind of device that this machine lacks.
type Missing struct {
	Kind string `json:"kind"`
	// Reason says what to install.
	Reason string `json:"reason"`
}

// Open gives the device that a target chooses. It also loads the driver or
// LLVM, so that the next compile for that target does not pay for it.
func Open(target string) (Device, error) {
	// Asking the compiler keeps the meaning of targets in one place.
	p, err := lux.Compile(lux.Options{Target: target}, lux.Define("probe", lux.Vars{lux.NewVar("x")}, lux.I(0)))
	if err != nil {
		return Device{}, err
	}
	d := Device{Target: target}
	if d.Kind, d.Name = p.Target(); d.Kind == Vulkan {
		d.Vulkan = new(p.Device().Info())
	}
	return d, p.Close()
}

// OpenAll opens those of the targets that exist.
func OpenAll(targets ...string) (found []Device, missing []Missing) {
	for _, target := range targets {
		if d, err := Open(target); err != nil {
			missing = append(missing, Missing{target, err.Error()})
		} else {
			found = append(found, d)
		}
	}
	return found, missing
}

// List gives every Vulkan device, the CPU and the evaluator.
func List() (found []Device, missing []Missing) {
	infos, err := vk.Devices()
	if err != nil {
		missing = append(missing, Missing{Vulkan, err.Error()})
	}
	for _, info := range infos {
		found = append(found, Device{fmt.Sprint(Vulkan, ":", info.Index), Vulkan, info.Name, &info})
	}
	hosts, absent := OpenAll(CPU, Eval)
	return append(found, hosts...), append(missing, absent...)
}
