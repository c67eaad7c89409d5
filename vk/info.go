package vk

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// Info describes a device.
type Info struct {
	Index         int    `json:"index"`
	Name          string `json:"name"`
	Class         string `json:"class"` // "discrete", "integrated" or "software"
	Driver        string `json:"driver"`
	DriverVersion string `json:"driver_version"`
	APIVersion    string `json:"api_version"`
	VendorID      uint32 `json:"vendor_id"`
	DeviceID      uint32 `json:"device_id"`
	MemoryBytes   int64  `json:"memory_bytes"` // of its largest local heap, or MemoryLimit if that is less
	// Profile and MemoryLimit are those that the device was opened with.
	Profile     Profile `json:"profile,omitzero"`
	MemoryLimit int     `json:"memory_limit,omitzero"`
	// Limits is what the compiler may use. For an open device, the profile applies.
	Limits plan.Capabilities `json:"limits"`
}

// Devices lists the devices that lux can use. If there are none, the error says what to install.
func Devices() ([]Info, error) {
	in, err := plainInstance()
	if err != nil {
		return nil, err
	}
	adapters, err := in.adapters()
	var infos []Info
	for _, a := range adapters {
		infos = append(infos, a.info)
	}
	return infos, err
}

// An adapter is a physical device, with all that lux asks about it.
type adapter struct {
	handle     raw.PhysicalDevice
	info       Info
	class      plan.Class // whatever the profile
	extensions []string
	limits     raw.PhysicalDeviceLimits
	memory     raw.PhysicalDeviceMemoryProperties
	families   []raw.QueueFamilyProperties
	maxMalloc  uint64
}

func (in *instance) adapters() ([]*adapter, error) {
	handles, err := enumerate("vkEnumeratePhysicalDevices", func(count *uint32, items *raw.PhysicalDevice) raw.Result {
		return in.api.EnumeratePhysicalDevices(in.handle, count, items)
	})
	if errors.Is(err, buffer.ErrOutOfMemory) {
		return nil, err
	}
	if err != nil { // drivers without their hardware fail here
		return nil, fmt.Errorf("%w (%w)", noDriver(), err)
	}
	var adapters []*adapter
	for _, handle := range handles {
		a, err := in.describe(handle)
		if errors.Is(err, buffer.ErrOutOfMemory) { // leaving the device out would choose another in its place
			return nil, err
		}
		if err == nil && a.computeFamily() >= 0 {
			a.info.Index = len(adapters)
			adapters = append(adapters, a)
		}
	}
	if len(adapters) == 0 {
		return nil, noDriver()
	}
	return adapters, nil
}

// describe fails for a device that is too old, or does not answer.
func (in *instance) describe(handle raw.PhysicalDevice) (*adapter, error) {
	var p raw.PhysicalDeviceProperties
	in.api.GetPhysicalDeviceProperties(handle, &p)
	if p.ApiVersion < apiVersion {
		return nil, fmt.Errorf("%w: %s lacks Vulkan 1.1", ErrUnavailable, raw.GoString(&p.DeviceName[0]))
	}
	extensions, err := extensionNames(func(count *uint32, items *raw.ExtensionProperties) raw.Result {
		return in.api.EnumerateDeviceExtensionProperties(handle, nil, count, items)
	})
	if err != nil {
		return nil, err
	}
	a := &adapter{handle: handle, extensions: extensions, limits: p.Limits}
	a.info = Info{
		Name: raw.GoString(&p.DeviceName[0]), VendorID: p.VendorID, DeviceID: p.DeviceID,
		APIVersion: versionString(p.ApiVersion), DriverVersion: versionString(p.DriverVersion),
		Limits: capabilitiesOf(&p.Limits),
	}
	a.info.Class, a.class = classOf(p.DeviceType)
	a.info.Limits.Class = a.class
	a.info.Limits.MaxWork, a.info.Limits.MaxSerialWork = workLimit(a.class, p.VendorID), serialWork
	a.readProperties(in.api)
	a.readFeatures(in.api)
	a.readMemoryAndQueues(in.api)
	return a, nil
}

func versionString(v uint32) string { return fmt.Sprintf("%d.%d.%d", v>>22, v>>12&0x3ff, v&0xfff) }

func classOf(deviceType uint32) (string, plan.Class) {
	switch deviceType {
	case raw.PhysicalDeviceTypeCpu:
		return "software", plan.Software
	case raw.PhysicalDeviceTypeIntegratedGpu:
		return "integrated", plan.Integrated
	}
	return "discrete", plan.Discrete
}

func capabilitiesOf(l *raw.PhysicalDeviceLimits) plan.Capabilities {
	return plan.Capabilities{
		MaxThreads:     int(min(l.MaxComputeWorkGroupInvocations, l.MaxComputeWorkGroupSize[0])),
		MaxGroups:      int(min(slices.Min(l.MaxComputeWorkGroupCount[:]), math.MaxInt32)),
		MaxSharedBytes: int(l.MaxComputeSharedMemorySize),
		// The uniform buffer is one of a stage's resources.
		MaxStorageBuffers: int(min(l.MaxPerStageDescriptorStorageBuffers, l.MaxDescriptorSetStorageBuffers,
			l.MaxPerStageResources-1)),
		MaxBindingBytes: int64(l.MaxStorageBufferRange) &^ (plan.BindingAlign - 1),
		MaxTexelBuffers: int(min(l.MaxPerStageDescriptorSampledImages, maxTexelBuffers)),
		MaxTexelBytes:   int64(l.MaxTexelBufferElements) * texelBytes,
	}
}

func (a *adapter) has(extension string) bool { return slices.Contains(a.extensions, extension) }

const (
	// lavapipeLoopTrips is the count at which lavapipe silently ends an invocation's loops.
	lavapipeLoopTrips = 65535
	// maxTexelBuffers is as many as plan.Code has bits for.
	maxTexelBuffers = 64
	// metalSlots are taken by the uniform buffer and the push constants from the one table that
	// Metal has for all buffers. MoltenVK's limits do not say so.
	metalSlots = 2
)

func (a *adapter) readProperties(api *raw.Commands) {
	all := raw.New(raw.PhysicalDeviceProperties2{})
	subgroup := raw.New(raw.PhysicalDeviceSubgroupProperties{})
	sizes := raw.New(raw.PhysicalDeviceMaintenance3Properties{})
	driver := raw.New(raw.PhysicalDeviceDriverProperties{})
	floats := raw.New(raw.PhysicalDeviceFloatControlsProperties{})
	chain(&all.PNext, subgroup, &subgroup.PNext)
	chain(&all.PNext, sizes, &sizes.PNext)
	if a.has(raw.KHRDriverPropertiesExtensionName) {
		chain(&all.PNext, driver, &driver.PNext)
	}
	if a.has(raw.KHRShaderFloatControlsExtensionName) {
		chain(&all.PNext, floats, &floats.PNext)
	}
	api.GetPhysicalDeviceProperties2(a.handle, all)

	a.maxMalloc = sizes.MaxMemoryAllocationSize
	a.info.Driver = raw.GoString(&driver.DriverName[0])
	a.info.DriverVersion = cmp.Or(raw.GoString(&driver.DriverInfo[0]), a.info.DriverVersion)
	c := &a.info.Limits
	c.SubgroupSize = int(subgroup.SubgroupSize)
	const arithmetic = raw.SubgroupFeatureBasicBit | raw.SubgroupFeatureVoteBit | raw.SubgroupFeatureArithmeticBit
	c.SubgroupArithmetic = subgroup.SupportedOperations&arithmetic == arithmetic && subgroup.SupportedStages&raw.ShaderStageComputeBit != 0
	c.PreserveNaN32 = floats.ShaderSignedZeroInfNanPreserveFloat32 != 0
	c.PreserveNaN64 = floats.ShaderSignedZeroInfNanPreserveFloat64 != 0
	c.RoundToEven32, c.RoundToEven64 = floats.ShaderRoundingModeRTEFloat32 != 0, floats.ShaderRoundingModeRTEFloat64 != 0
	if a.has(raw.KHRPortabilitySubsetExtensionName) {
		c.MaxStorageBuffers -= metalSlots
	}
	if driver.DriverID == raw.DriverIdMesaLlvmpipe {
		c.MaxLoopTrips, c.RunsBothBranches = lavapipeLoopTrips, true
		// It loads from a storage buffer in a loop over lanes, but fetches texels with
		// vector code, which is over ten times as fast.
		c.PrefersTexels = true
	}
}

func (a *adapter) readMemoryAndQueues(api *raw.Commands) {
	api.GetPhysicalDeviceMemoryProperties(a.handle, &a.memory)
	for _, heap := range a.memory.MemoryHeaps[:a.memory.MemoryHeapCount] {
		if heap.Flags&raw.MemoryHeapDeviceLocalBit != 0 {
			a.info.MemoryBytes = max(a.info.MemoryBytes, int64(heap.Size))
		}
	}
	a.families, _ = enumerate("", func(count *uint32, items *raw.QueueFamilyProperties) raw.Result {
		api.GetPhysicalDeviceQueueFamilyProperties(a.handle, count, items) // cannot fail
		return raw.Success
	})
}

// computeFamily gives the first queue family that can compute, or -1.
func (a *adapter) computeFamily() int { return slices.IndexFunc(a.families, canCompute) }

func canCompute(f raw.QueueFamilyProperties) bool { return f.QueueFlags&raw.QueueComputeBit != 0 }

// choose applies Options.Select.
func choose(adapters []*adapter, selector string) (*adapter, error) {
	index, err := strconv.Atoi(selector)
	if err == nil && index >= 0 && index < len(adapters) {
		return adapters[index], nil
	}
	isIndex := err == nil && len(selector) < 3 // a longer number, such as 4090, is part of a name
	var best *adapter
	var names []string
	for _, a := range adapters {
		names = append(names, fmt.Sprintf("%d: %s", a.info.Index, a.info.Name))
		matches := !isIndex && strings.Contains(strings.ToLower(a.info.Name), strings.ToLower(selector))
		if matches && (best == nil || a.info.Limits.Class < best.info.Limits.Class) {
			best = a
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%w: no device matches %q among %s", ErrUnavailable, selector, strings.Join(names, ", "))
	}
	return best, nil
}
