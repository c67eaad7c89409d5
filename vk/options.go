package vk

import "github.com/lux/lux/plan"

// Options says which device to open, and how. The zero value gives the best device
// at its fastest; most other settings are for finding bugs that it would hide.
type Options struct {
	// Select is an index from [Devices] or part of a name. Among several matches, and
	// for "", a discrete device comes first, then an integrated one, then software.
	Select string
	// Profile makes the device stand in for another.
	Profile Profile
	// Restrict, if not nil, may lower the limits and switch off the features that the profile left.
	Restrict func(*plan.Capabilities)
	// Validate turns on core and synchronization validation, and an audit of the barriers. See [Device.Messages].
	Validate bool
	// ForceStaging copies through staging memory even where the host could map the device's.
	ForceStaging bool
	// ForceNonCoherent makes mapped memory behave as if the host cached it, so that
	// only what is flushed or invalidated gets across.
	ForceNonCoherent bool
	// Poison fills fresh memory with a pattern, so that nothing can rely on zeros.
	Poison bool
	// MemoryLimit, if positive, is the most bytes of buffers and intermediates that
	// may be allocated at once.
	MemoryLimit int
}

// apply restricts a device's description, and the options, to the profile.
func (o *Options) apply(info *Info) error {
	if err := o.Profile.check(); err != nil {
		return err
	}
	// The host cannot map a discrete card's memory, and what it caches of a Mali's is not coherent.
	o.ForceStaging = o.ForceStaging || o.Profile.Capabilities().Class == plan.Discrete
	o.ForceNonCoherent = o.ForceNonCoherent || o.Profile == Mali
	info.Profile, info.Limits = o.Profile, o.Profile.clamp(info.Limits)
	if o.MemoryLimit > 0 {
		info.MemoryLimit, info.MemoryBytes = o.MemoryLimit, min(info.MemoryBytes, int64(o.MemoryLimit))
	}
	if o.Restrict != nil {
		o.Restrict(&info.Limits)
	}
	return nil
}
