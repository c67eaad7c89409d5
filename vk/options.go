package vk

import (
	"fmt"

	"github.com/lux/lux/plan"
)

// Options says which device to open, and how. The zero value gives the best device
// at its fastest; most other settings are for finding bugs that it would hide.
type Options struct {
	// Select is an index from [Devices] or part of a name. Among several matches, and
	// for "", a discrete device comes first, then an integrated one, then software.
	Select  string
	Profile Profile
	// Restrict, if not nil, may lower the limits and switch off the features that the profile left.
	Restrict func(*plan.Capabilities)
	// Validate turns on core and synchronization validation. See [Device.Messages].
	Validate bool
	// ForceStaging copies through staging memory even where the host could map the device's.
	ForceStaging bool
	// ForceNonCoherent makes mapped memory behave as if the host cached it, so that
	// only what is flushed or invalidated gets across.
	ForceNonCoherent bool
	// Poison fills fresh memory with a pattern, so that nothing can rely on zeros.
	Poison bool
	// NoTimestamps saves a few microseconds a run. A run's device time is then taken
	// on the host, from submission to completion.
	NoTimestamps bool
	// MemoryLimit, if positive, is the most bytes of buffers and intermediates that
	// may be allocated at once.
	MemoryLimit int
}

// A Profile makes a device stand in for a weaker one.
type Profile string

// The profiles.
const (
	// Native is the device as it is.
	Native Profile = ""
	// Minimum has the least limits that the specification allows and no optional
	// feature, and forces staging.
	Minimum Profile = "minimum"
)

// apply restricts the capabilities, and the options, to the profile.
func (o *Options) apply(c *plan.Capabilities) error {
	switch o.Profile {
	case Native:
	case Minimum:
		o.ForceStaging = true
		*c = plan.Capabilities{
			Class: c.Class, MaxLoopTrips: c.MaxLoopTrips, SubgroupSize: c.SubgroupSize,
			MaxThreads: 128, MaxGroups: 65535, MaxSharedBytes: 16 << 10,
			MaxStorageBuffers: 4, MaxBindingBytes: 128 << 20,
			MaxTexelBuffers: min(c.MaxTexelBuffers, 16), MaxTexelBytes: 65536 * texelBytes,
		}
	default:
		return fmt.Errorf("unknown device profile %q: the only one is %q", o.Profile, Minimum)
	}
	if o.Restrict != nil {
		o.Restrict(c)
	}
	return nil
}
