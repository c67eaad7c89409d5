package engine

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
)

// A Device runs a pipeline's SPIR-V kernels. It is a [*vk.Device], or a test's stand-in for one.
type Device interface {
	plan.Device
	Info() vk.Info
}

// A Target is where a pipeline runs. The zero Target is the evaluator.
type Target struct {
	Device Device
	// CPU describes the processor, if kernels run there and on no device.
	CPU string
}

// Names gives the kind of target, "vulkan", "cpu" or "eval", and the name of its device.
func (t Target) Names() (kind, device string) {
	switch {
	case t.Device != nil:
		return "vulkan", t.Device.Info().Label()
	case t.CPU != "":
		return "cpu", t.CPU
	}
	return "eval", "the reference evaluator"
}

// A CPUOpener gets ready to run kernels at a level of instructions, or at the best if that is empty, and describes the processor.
type CPUOpener func(level string) (name string, err error)

// Choose opens a target: the device if there is one, or else the one with the name, or LUX_TARGET's, or the best.
func Choose(name string, device Device, openCPU CPUOpener) (Target, error) {
	switch {
	case !isNil(device) && name != "" && name != "vulkan":
		return Target{}, fmt.Errorf("the options give both a Device and the target %q; leave one out", name)
	case !isNil(device):
		return Target{Device: device}, nil
	case name != "":
		return namedTarget(name, openCPU)
	}
	if name = os.Getenv("LUX_TARGET"); name == "" {
		return bestTarget(openCPU), nil
	}
	t, err := namedTarget(name, openCPU)
	if err != nil {
		err = fmt.Errorf("LUX_TARGET: %w", err)
	}
	return t, err
}

func namedTarget(name string, openCPU CPUOpener) (t Target, err error) {
	selector, isVulkan := vulkanSelector(name)
	switch level, hasLevel := strings.CutPrefix(name, "cpu:"); {
	case isVulkan:
		var options vk.Options
		if options, err = vk.ParseOptions(selector); err == nil {
			t.Device, err = sharedDevice(options)
		}
	case strings.Contains(name, "@"):
		err = fmt.Errorf("there is no target %q; a profile or a size of memory goes after vulkan, as in vulkan@pi@256MiB", name)
	case name == "cpu":
		t.CPU, err = openCPU("")
	case hasLevel && level != "":
		t.CPU, err = openCPU(level)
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

// bestTarget prefers a real GPU, then the processor, then software Vulkan.
func bestTarget(openCPU CPUOpener) (t Target) {
	infos, noVulkan := vk.Devices()
	for _, info := range infos {
		if info.Limits.Class == plan.Software {
			continue
		}
		if device, err := sharedDevice(vk.Options{}); err == nil {
			return Target{Device: device}
		}
	}
	name, noCPU := openCPU("")
	if noCPU == nil {
		return Target{CPU: name}
	}
	if noVulkan == nil {
		t.Device, noVulkan = sharedDevice(vk.Options{})
	}
	warnOnce.Do(func() {
		_, device := t.Names()
		log.Printf("lux: there is no GPU, so pipelines run slowly on %s. %v", device, errors.Join(noCPU, noVulkan))
	})
	return t
}
