package lux

import (
	"fmt"
	"runtime"

	"github.com/lux/lux/engine"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/spirv"
)

// A Device runs a pipeline's SPIR-V kernels. It is a [*vk.Device], or a test's stand-in for one.
type Device = engine.Device

// A target is where a pipeline runs. With neither a device nor a host, it is the evaluator.
type target struct {
	device Device
	host   *hostcodegen.Host
	// on is all that scheduling and lowering know of it.
	on Machine
}

func openTarget(opts Options) (t target, err error) {
	chosen, err := engine.Choose(opts.Target, opts.Device, func(level string) (name string, err error) {
		if level == "" {
			t.host, err = hostcodegen.Open()
		} else {
			t.host, err = hostcodegen.OpenLevel(level)
		}
		if err != nil {
			return "", err
		}
		return t.host.String(), nil
	})
	t.device, t.on = chosen.Device, Machine{VectorBytes: 16, Cores: runtime.GOMAXPROCS(0)}
	if t.host != nil {
		t.on.VectorBytes, t.on.PermuteBytes = t.host.VectorBytes(), t.host.PermuteBytes()
	}
	if t.device != nil {
		t.on.Device = new(t.device.Capabilities())
	}
	return t, err
}

func (t target) isEvaluator() bool { return t.device == nil && t.host == nil }

func (t target) chosen() engine.Target {
	if t.host != nil {
		return engine.Target{CPU: t.host.String()}
	}
	return engine.Target{Device: t.device}
}

func (t target) names() (kind, device string) { return t.chosen().Names() }

func (t target) capabilities() *plan.Capabilities { return t.on.Device }

// storageBuffers is the most that one kernel may use, or 0 if there is no limit.
func (t target) storageBuffers() int {
	if t.on.Device == nil {
		return 0
	}
	return t.on.Device.MaxStorageBuffers
}

func (t target) machine() schedule.Machine {
	m := schedule.Machine{VectorBytes: t.on.VectorBytes, PermuteBytes: t.on.PermuteBytes, Cores: t.on.Cores}
	if caps := t.on.Device; caps != nil {
		// A software device whose quick way to read is hidden stands in for hardware.
		m.GPU, m.Software, m.Integrated = true, caps.Class == plan.Software && caps.PrefersTexels, caps.Class == plan.Integrated
	}
	return m
}

// compiler is the one for host kernels. A Vulkan target loads LLVM only if some kernel needs it.
func (t target) compiler() (*hostcodegen.Host, error) {
	if t.host != nil {
		return t.host, nil
	}
	return hostcodegen.Open()
}

// compile generates a kernel's code.
func (t target) compile(k *ir.Kernel) (*plan.Code, error) {
	if k.Device {
		return spirv.Emit(k, *t.on.Device), nil
	}
	host, err := t.compiler()
	if err != nil {
		return nil, fmt.Errorf("%s runs on the host: %w", k.Name, err)
	}
	return host.Compile(k)
}
