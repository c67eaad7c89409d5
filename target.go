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

// A target is where a pipeline runs. With neither a device nor a host, it is the evaluator.
type target struct {
	device *vk.Device
	host   *hostcodegen.Host
}

func (t target) isEvaluator() bool { return t.device == nil && t.host == nil }

func (t target) names() (kind, device string) {
	switch {
	case t.device != nil:
		return "vulkan", t.device.Info().Name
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
		// A profile that hides a software device's quick way to read stands in for hardware.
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
	case opts.Device != nil && name != "" && name != "vulkan":
		return target{}, fmt.Errorf("the options give both a Device and the target %q; leave one out", name)
	case opts.Device != nil:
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
	switch kind, selector, _ := strings.Cut(name, ":"); {
	case name == "cpu":
		t.host, err = hostcodegen.Open()
	case kind == "cpu":
		t.host, err = hostcodegen.OpenLevel(selector)
	case kind == "vulkan":
		t.device, err = sharedDevice(selector)
	case name != "eval":
		err = fmt.Errorf("there is no target %q; choose vulkan, vulkan:N, vulkan:NAME, cpu, cpu:LEVEL or eval", name)
	}
	return t, err
}

var warnOnce sync.Once

// bestTarget prefers a real GPU, then LLVM, then software Vulkan.
func bestTarget() target {
	infos, noVulkan := vk.Devices()
	for _, info := range infos {
		if info.Limits.Class == plan.Software {
			continue
		}
		if device, err := sharedDevice(""); err == nil {
			return target{device: device}
		}
	}
	host, noLLVM := hostcodegen.Open()
	if noLLVM == nil {
		return target{host: host}
	}
	var t target
	if noVulkan == nil {
		t.device, noVulkan = sharedDevice("")
	}
	warnOnce.Do(func() {
		_, device := t.names()
		log.Printf("lux: there is no GPU, so pipelines run slowly on %s. %v", device, errors.Join(noLLVM, noVulkan))
	})
	return t
}

// shared holds the devices that were opened by name. They stay open, so that one
// pipeline's outputs are already in place for the next.
var shared struct {
	sync.Mutex
	bySelector map[string]*vk.Device
}

func sharedDevice(selector string) (*vk.Device, error) {
	shared.Lock()
	defer shared.Unlock()
	if device := shared.bySelector[selector]; device != nil {
		return device, nil
	}
	device, err := vk.Open(vk.Options{Select: selector})
	if err != nil {
		return nil, err
	}
	for _, open := range shared.bySelector {
		if open.Info().Index == device.Info().Index {
			err, device = device.Close(), open
			break
		}
	}
	if shared.bySelector == nil {
		shared.bySelector = map[string]*vk.Device{}
	}
	shared.bySelector[selector] = device
	return device, err
}

// forgetLost makes the next Compile open a new device in the place of a lost one.
func forgetLost(lost *vk.Device) {
	shared.Lock()
	defer shared.Unlock()
	for selector, device := range shared.bySelector {
		if device == lost {
			delete(shared.bySelector, selector)
		}
	}
}
