package vk

import (
	"fmt"
	"strings"

	"github.com/lux/lux/plan"
)

// A Profile makes a device stand in for another. It lowers the device's limits to the other's, switches
// off the features that the other lacks, and gets the other's kernels and schedules. It never adds
// anything, and it cannot change the size of a subgroup, the arithmetic or the speed.
type Profile string

// The profiles.
const (
	// Native is the device as it is.
	Native Profile = ""
	// Minimum has the least limits that the specification allows, and no optional feature.
	Minimum Profile = "minimum"
	// RaspberryPi is a Raspberry Pi 4, with Mesa's V3DV.
	RaspberryPi Profile = "pi"
	// Adreno is an Adreno 650, with Mesa's Turnip.
	Adreno Profile = "adreno"
	// Mali is a Mali-G52, with the lesser of what Arm's driver and Mesa's PanVK offer.
	Mali Profile = "mali"
	// MoltenVK is an Apple M3, through Metal.
	MoltenVK Profile = "moltenvk"
	// Intel is a UHD Graphics 620, with Intel's driver.
	Intel Profile = "intel"
	// AMD is a Radeon RX 6800, with Mesa's RADV.
	AMD Profile = "amd"
	// NVIDIA is a GeForce GTX 1060, with NVIDIA's driver.
	NVIDIA Profile = "nvidia"
)

// Profiles lists all but Native.
func Profiles() []Profile {
	return []Profile{Minimum, RaspberryPi, Adreno, Mali, MoltenVK, Intel, AMD, NVIDIA}
}

const (
	// plenty stands for a count of buffers that no kernel reaches.
	plenty = 1 << 16
	// fullRange is the most that 32 bits allow a binding.
	fullRange = 4<<30 - plan.BindingAlign
)

var profiles = map[Profile]plan.Capabilities{
	Minimum: {
		Class: plan.Discrete, SubgroupSize: 1, MaxThreads: 128, MaxGroups: 65535, MaxSharedBytes: 16 << 10,
		MaxWork: mobileWork, MaxSerialWork: serialWork,
		MaxStorageBuffers: 4, MaxBindingBytes: 128 << 20, MaxTexelBuffers: 16, MaxTexelBytes: 1 << 16 * texelBytes,
	},
	RaspberryPi: {
		Class: plan.Integrated, SubgroupSize: 16, MaxThreads: 256, MaxGroups: 65535, MaxSharedBytes: 16 << 10,
		MaxWork: mobileWork, MaxSerialWork: serialWork,
		MaxStorageBuffers: 8, MaxBindingBytes: 1 << 30, MaxTexelBuffers: 16, MaxTexelBytes: 1 << 28 * texelBytes,
		Storage8: true, Storage16: true, PreserveNaN32: true, RoundToEven32: true,
	},
	Adreno: {
		Class: plan.Integrated, SubgroupSize: 128, MaxThreads: 1024, MaxGroups: 65535, MaxSharedBytes: 32 << 10,
		MaxWork: mobileWork, MaxSerialWork: serialWork,
		MaxStorageBuffers: plenty, MaxBindingBytes: 128 << 20, MaxTexelBuffers: maxTexelBuffers, MaxTexelBytes: 1 << 27 * texelBytes,
		Storage16: true, SubgroupArithmetic: true, PreserveNaN32: true, RoundToEven32: true,
	},
	Mali: {
		Class: plan.Integrated, SubgroupSize: 8, MaxThreads: 384, MaxGroups: 65535, MaxSharedBytes: 32 << 10,
		MaxWork: mobileWork, MaxSerialWork: serialWork,
		MaxStorageBuffers: 8, MaxBindingBytes: 128 << 20, MaxTexelBuffers: 16, MaxTexelBytes: 1 << 16 * texelBytes,
		Storage8: true, Storage16: true, Int64: true, SubgroupArithmetic: true, PreserveNaN32: true, RoundToEven32: true,
	},
	MoltenVK: {
		Class: plan.Integrated, SubgroupSize: 32, MaxThreads: 1024, MaxGroups: 1 << 30, MaxSharedBytes: 32 << 10,
		MaxWork: laptopWork, MaxSerialWork: serialWork,
		MaxStorageBuffers: 31 - metalSlots, MaxBindingBytes: fullRange, MaxTexelBuffers: maxTexelBuffers, MaxTexelBytes: 1 << 26 * texelBytes,
		Storage8: true, Storage16: true, Int64: true, AtomicFloatAdd: true, SubgroupArithmetic: true, PreserveNaN32: true,
	},
	Intel: {
		Class: plan.Integrated, SubgroupSize: 32, MaxThreads: 1024, MaxGroups: 65536, MaxSharedBytes: 32 << 10,
		MaxWork: laptopWork, MaxSerialWork: serialWork,
		MaxStorageBuffers: 199, MaxBindingBytes: 1<<30 - plan.BindingAlign, MaxTexelBuffers: maxTexelBuffers, MaxTexelBytes: 1 << 27 * texelBytes,
		Storage8: true, Storage16: true, Int64: true, Float64: true, SubgroupArithmetic: true, PreserveNaN32: true, PreserveNaN64: true,
		RoundToEven32: true, RoundToEven64: true,
	},
	AMD: {
		Class: plan.Discrete, SubgroupSize: 64, MaxThreads: 1024, MaxGroups: 65535, MaxSharedBytes: 64 << 10,
		MaxWork: cardWork, MaxSerialWork: serialWork,
		MaxStorageBuffers: plenty, MaxBindingBytes: fullRange, MaxTexelBuffers: maxTexelBuffers, MaxTexelBytes: (1<<32 - 1) * texelBytes,
		Storage8: true, Storage16: true, Int64: true, Float64: true, Atomics64: true,
		SubgroupArithmetic: true, PreserveNaN32: true, PreserveNaN64: true,
		RoundToEven32: true, RoundToEven64: true,
	},
	NVIDIA: {
		Class: plan.Discrete, SubgroupSize: 32, MaxThreads: 1536, MaxGroups: 65535, MaxSharedBytes: 48 << 10,
		MaxWork: cardWork, MaxSerialWork: serialWork,
		MaxStorageBuffers: plenty, MaxBindingBytes: fullRange, MaxTexelBuffers: maxTexelBuffers, MaxTexelBytes: 1 << 27 * texelBytes,
		Storage8: true, Storage16: true, Int64: true, Float64: true, Atomics64: true, AtomicFloatAdd: true,
		SubgroupArithmetic: true, PreserveNaN32: true, PreserveNaN64: true,
		RoundToEven32: true, RoundToEven64: true,
	},
}

// Capabilities gives those of the device that p stands for. They are zero for Native, and for an unknown profile.
func (p Profile) Capabilities() plan.Capabilities { return profiles[p] }

func (p Profile) check() error {
	if _, known := profiles[p]; known || p == Native {
		return nil
	}
	var names []string
	for _, known := range Profiles() {
		names = append(names, string(known))
	}
	return fmt.Errorf("there is no device profile %q; choose from %s", p, strings.Join(names, ", "))
}

// clamp gives what both a device and p have. How the device really runs, its subgroups and its cap on loops, stays.
func (p Profile) clamp(c plan.Capabilities) plan.Capabilities {
	if p == Native {
		return c
	}
	return c.Within(p.Capabilities())
}
