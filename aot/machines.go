package aot

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/hostcodegen"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
)

// Platforms lists the systems and processors that machine code can be generated for.
func Platforms() []string {
	return []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}
}

// Levels lists the sets of instructions. A processor takes the best that it has.
func Levels() []string {
	return slices.Concat(hostcodegen.Levels("amd64"), hostcodegen.Levels("arm64"))
}

// DeviceKinds lists the kinds of Vulkan device that SPIR-V can be generated for. A device takes the first whose code it can run.
func DeviceKinds() []string { return []string{"software", "desktop", "mobile", "minimum"} }

// Layouts lists the ways to store pixels that can have code of their own.
func Layouts() []string { return []string{"planar", "rgb", "rgba"} }

// UsualFrames lists the formats that most videos, cameras and sequences of pictures have.
func UsualFrames() []frame.Format {
	return []frame.Format{frame.I420, frame.I444, frame.NV12, frame.YUYV, frame.RGB, frame.RGBA, frame.Grey}
}

// Device gives what code for one of [DeviceKinds] may take for granted.
//
// All are made within lavapipe's cap on loops. That costs other devices next to nothing, and lets lavapipe test any of them.
func Device(kind string) plan.Capabilities {
	const lavapipeLoopTrips = 65535
	all := func(profiles ...vk.Profile) plan.Capabilities {
		c := profiles[0].Capabilities()
		for _, p := range profiles {
			c = c.Within(p.Capabilities())
		}
		c.MaxLoopTrips = lavapipeLoopTrips
		return c
	}
	c := all(vk.Intel, vk.AMD, vk.NVIDIA)
	switch kind {
	case "software":
		c.Class, c.PrefersTexels, c.RunsBothBranches, c.MaxStorageBuffers = plan.Software, true, true, 32
		c.Atomics64, c.AtomicFloatAdd = true, true
	case "desktop":
		c.MaxStorageBuffers = 32
	case "mobile":
		c = all(vk.RaspberryPi, vk.Adreno, vk.Mali, vk.MoltenVK)
		c.MaxTexelBuffers = 0 // some are too short for a picture
	default:
		c = all(vk.Minimum)
		c.MaxTexelBuffers = 0
	}
	return c
}

// choose checks a list against all that it may hold, and gives it in their order. Nil gives them all.
func choose[T ~string](what string, chosen, all []T) ([]T, error) {
	for _, name := range chosen {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("there is no %s %q; choose from %s", what, name, strings.Trim(fmt.Sprint(all), "[]"))
		}
	}
	return slices.DeleteFunc(all, func(name T) bool { return chosen != nil && !slices.Contains(chosen, name) }), nil
}

// LayoutsOf gives the usual layouts that have only the named ones of [Layouts] in them. Nil names them all.
func LayoutsOf(names []string) ([]plan.Layout, error) {
	names, err := choose("layout", names, Layouts())
	byStride := map[int]string{1: "planar", 3: "rgb", 4: "rgba"}
	return slices.DeleteFunc(slices.Clone(plan.UsualLayouts), func(l plan.Layout) bool {
		return !slices.Contains(names, byStride[l.Inputs]) || !slices.Contains(names, byStride[l.Outputs])
	}), err
}

// levelsOf gives those that a platform gets, from the lowest.
func (b *builder) levelsOf(platform string) []string {
	all := hostcodegen.Levels(path.Base(platform))
	chosen := slices.DeleteFunc(slices.Clone(all), func(level string) bool { return !slices.Contains(b.Levels, level) })
	if len(chosen) == 0 {
		return all[:1]
	}
	return chosen
}

// A machine is a level of instructions or a kind of device.
type machine struct {
	name string
	lux.Machine
	// hosts compile its host kernels, by platform.
	hosts map[string]*hostcodegen.Host
}

// openMachines gives those that the options ask for.
func (b *builder) openMachines() (err error) {
	for _, platform := range b.Platforms {
		for _, level := range b.levelsOf(platform) {
			host, err := hostcodegen.OpenTarget(hostcodegen.Target{OS: path.Dir(platform), Arch: path.Base(platform), Level: level})
			if err != nil {
				return fmt.Errorf("cannot generate for %s: %w", platform, err)
			}
			i := slices.IndexFunc(b.machines, func(m machine) bool { return m.name == level })
			if i < 0 {
				i = len(b.machines)
				b.machines = append(b.machines, machine{level, lux.Machine{VectorBytes: host.VectorBytes(), PermuteBytes: host.PermuteBytes(), Cores: b.Cores}, map[string]*hostcodegen.Host{}})
			}
			b.machines[i].hosts[platform], b.lowest[platform] = host, cmp.Or(b.lowest[platform], host)
		}
	}
	for _, kind := range b.Vulkan {
		b.machines = append(b.machines, machine{kind, lux.Machine{VectorBytes: 16, Device: new(Device(kind))}, b.lowest})
	}
	if len(b.machines) == 0 {
		return errors.New("there is nothing to generate for; choose a platform or a kind of Vulkan device")
	}
	return nil
}
