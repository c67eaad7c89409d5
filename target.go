package lux

import (
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule"
	"github.com/lux/lux/spirv"
	"github.com/lux/lux/vk"
)

// A Device runs a pipeline's SPIR-V kernels. It is a [*vk.Device], or a test's stand-in for one.
type Device interface {
	plan.Device
	Info() vk.Info
}

// A target is where a pipeline runs. With neither a device nor a host, it is the evaluator.
type target struct {
	device Device
	host   *hostcodegen.Host
}

func (t target) isEvaluator() bool { return t.device == nil && t.host == nil }

func (t target) names() (kind, device string) {
	switch {
	case t.device != nil:
		return "vulkan", t.device.Info().Label()
	case t.host != nil:
		return "cpu", t.host.String()
	}
	return "eval", "the reference evaluator"
}

func (t target) capabilities() *plan.Capabilities {
	if t.device == nil {
		return nil
	}
	return new(t.device.Capabilities())
}

// storageBuffers is the most that one kernel may use, or 0 if there is no limit.
func (t target) storageBuffers() int {
	if t.device == nil {
		return 0
	}
	return t.device.Capabilities().MaxStorageBuffers
}

func (t target) machine() schedule.Machine {
	m := schedule.Machine{VectorBytes: 16, Cores: runtime.GOMAXPROCS(0)}
	if t.host != nil {
		m.VectorBytes = t.host.VectorBytes()
	}
	if caps := t.capabilities(); caps != nil {
		// A software device whose quick way to read is hidden stands in for hardware.
		m.GPU, m.Software, m.Integrated = true, caps.Class == plan.Software && caps.PrefersTexels, caps.Class == plan.Integrated
	}
	return m
}

// compile generates a kernel's code. LLVM is loaded only if some kernel needs it.
func (t target) compile(k *ir.Kernel) (*plan.Code, error) {
	if k.Device {
		return spirv.Emit(k, t.device.Capabilities()), nil
	}
	host, err := hostcodegen.Open()
	if err != nil {
		return nil, fmt.Errorf("%s runs on the host: %w", k.Name, err)
	}
	return host.Compile(k)
}

func openTarget(opts Options) (target, error) {
	switch name := opts.Target; {
	case !isNil(opts.Device) && name != "" && name != "vulkan":
		return target{}, fmt.Errorf("the options give both a Device and the target %q; leave one out", name)
	case !isNil(opts.Device):
		return target{device: opts.Device}, nil
	case name != "":
		return namedTarget(name)
	}
	name := os.Getenv("LUX_TARGET")
	if name == "" {
		return bestTarget(), nil
	}
	t, err := namedTarget(name)
	if err != nil {
		err = fmt.Errorf("LUX_TARGET: %w", err)
	}
	return t, err
}

func namedTarget(name string) (t target, err error) {
	selector, isVulkan := vulkanSelector(name)
	switch level, hasLevel := strings.CutPrefix(name, "cpu:"); {
	case isVulkan:
		var options vk.Options
		if options, err = vk.ParseOptions(selector); err == nil {
			t.device, err = sharedDevice(options)
		}
	case strings.Contains(name, "@"):
		err = fmt.Errorf("there is no target %q; a profile or a size of memory goes after vulkan, as in vulkan@pi@256MiB", name)
	case name == "cpu":
		t.host, err = hostcodegen.Open()
	case hasLevel:
		t.host, err = hostcodegen.OpenLevel(level)
	case name != "eval":
		err = fmt.Errorf("there is no target %q; choose vulkan, vulkan:N, vulkan:NAME, vulkan@PROFILE, cpu, cpu:LEVEL or eval", name)
	}
	return t, err
}

// vulkanSelector gives the part of a Vulkan target's name that package vk reads.
func vulkanSelector(name string) (selector string, isVulkan bool) {
	rest, isVulkan := strings.CutPrefix(name, "vulkan")
	return strings.TrimPrefix(rest, ":"), isVulkan && (rest == "" || rest[0] == ':' || rest[0] == '@')
}

var warnOnce sync.Once

// bestTarget prefers a real GPU, then LLVM, then software Vulkan.
func bestTarget() target {
	infos, noVulkan := vk.Devices()
	for _, info := range infos {
		if info.Limits.Class == plan.Software {
			continue
		}
		if device, err := sharedDevice(vk.Options{}); err == nil {
			return target{device: device}
		}
	}
	host, noLLVM := hostcodegen.Open()
	if noLLVM == nil {
		return target{host: host}
	}
	var t target
	if noVulkan == nil {
		t.device, noVulkan = sharedDevice(vk.Options{})
	}
	warnOnce.Do(func() {
		_, device := t.names()
		log.Printf("lux: there is no GPU, so pipelines run slowly on %s. %v", device, errors.Join(noLLVM, noVulkan))
	})
	return t
}
