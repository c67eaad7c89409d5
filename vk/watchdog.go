package vk

import (
	"slices"

	"github.com/lux/lux/plan"
)

// The operations in one submission. Each is about half a second on a slow device of its kind, at
// a tenth of its peak. Drivers give up after about two, or a half on a Raspberry Pi.
const (
	cardWork   = 100e9
	laptopWork = 20e9
	mobileWork = 1e9
	// Software has no watchdog. This is so that a cancelled run stops soon.
	softwareWork = 4e9
	// serialWork allows 100 ns for each, as a lone invocation waits out every access to memory.
	serialWork = 4e6
)

// laptopVendors are the PCI IDs of Intel, AMD, NVIDIA and Apple.
var laptopVendors = []uint32{0x8086, 0x1002, 0x10DE, 0x106B}

func workLimit(class plan.Class, vendor uint32) int64 {
	switch {
	case class == plan.Software:
		return softwareWork
	case class == plan.Discrete:
		return cardWork
	case slices.Contains(laptopVendors, vendor):
		return laptopWork
	}
	return mobileWork
}
