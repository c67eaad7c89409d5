package vk

import (
	"slices"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// A feature is an optional one of plan.Capabilities, and what Vulkan calls it.
type feature struct {
	on *bool
	// All of flags must be set. They are in a structure that link adds to the chain, if it is not nil.
	flags     []*uint32
	link      func()
	extension string
}

// featureTable ties the optional features of c to a chain of structures, to query or to enable.
func featureTable(c *plan.Capabilities) (*raw.PhysicalDeviceFeatures2, []feature) {
	core := raw.New(raw.PhysicalDeviceFeatures2{})
	bits8, bits16 := raw.New(raw.PhysicalDevice8BitStorageFeatures{}), raw.New(raw.PhysicalDevice16BitStorageFeatures{})
	wide, floats := raw.New(raw.PhysicalDeviceShaderAtomicInt64Features{}), raw.New(raw.PhysicalDeviceShaderAtomicFloatFeaturesEXT{})
	return core, []feature{
		{on: &c.Int64, flags: []*uint32{&core.Features.ShaderInt64}},
		{on: &c.Float64, flags: []*uint32{&core.Features.ShaderFloat64}},
		{&c.Storage16, []*uint32{&bits16.StorageBuffer16BitAccess}, func() { chain(&core.PNext, bits16, &bits16.PNext) }, ""},
		{&c.Storage8, []*uint32{&bits8.StorageBuffer8BitAccess}, func() { chain(&core.PNext, bits8, &bits8.PNext) }, raw.KHR8bitStorageExtensionName},
		{
			&c.Atomics64, []*uint32{&wide.ShaderBufferInt64Atomics, &wide.ShaderSharedInt64Atomics},
			func() { chain(&core.PNext, wide, &wide.PNext) }, raw.KHRShaderAtomicInt64ExtensionName,
		},
		{
			&c.AtomicFloatAdd, []*uint32{&floats.ShaderBufferFloat32AtomicAdd, &floats.ShaderSharedFloat32AtomicAdd},
			func() { chain(&core.PNext, floats, &floats.PNext) }, raw.EXTShaderAtomicFloatExtensionName,
		},
	}
}

func (a *adapter) readFeatures(api *raw.Commands) {
	core, table := featureTable(&a.info.Limits)
	for _, f := range table {
		if f.link != nil && (f.extension == "" || a.has(f.extension)) {
			f.link()
		}
	}
	api.GetPhysicalDeviceFeatures2(a.handle, core)
	for _, f := range table {
		*f.on = !slices.ContainsFunc(f.flags, func(flag *uint32) bool { return *flag == 0 })
	}
}

// featuresOf gives what a device must enable to have exactly the capabilities c.
func featuresOf(c plan.Capabilities) (core *raw.PhysicalDeviceFeatures2, extensions []string) {
	core, table := featureTable(&c)
	for _, f := range slices.DeleteFunc(table, func(f feature) bool { return !*f.on }) {
		for _, flag := range f.flags {
			*flag = 1
		}
		if f.link != nil {
			f.link()
		}
		if f.extension != "" {
			extensions = append(extensions, f.extension)
		}
	}
	if c.PreserveNaN32 || c.PreserveNaN64 || c.RoundToEven32 || c.RoundToEven64 {
		extensions = append(extensions, raw.KHRShaderFloatControlsExtensionName)
	}
	return core, extensions
}
