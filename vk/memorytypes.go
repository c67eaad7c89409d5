package vk

import (
	"math/bits"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// A purpose is what some memory is for. Each has a pool of its own.
type purpose int

const (
	forStorage purpose = iota // kernels' buffers; mapped only where memory is unified
	forStaging                // the host's end of copies
	forUniform                // written by the host before every run
	forSharing                // used by the host and the device alike, with no flushes
	purposes
)

const (
	local    = raw.MemoryPropertyDeviceLocalBit
	visible  = raw.MemoryPropertyHostVisibleBit
	coherent = raw.MemoryPropertyHostCoherentBit
	cached   = raw.MemoryPropertyHostCachedBit
)

// memoryTypes is a device's memory types, as far as its buffers may use them.
type memoryTypes struct {
	properties *raw.PhysicalDeviceMemoryProperties
	allowed    uint32
}

// find gives the type with the fewest extras for the first set of flags that any
// type has, or -1. Among equals, the specification puts the faster type first.
func (m memoryTypes) find(wishes ...uint32) int {
	for _, wish := range wishes {
		best, fewest := -1, 0
		for i, t := range m.properties.MemoryTypes[:m.properties.MemoryTypeCount] {
			exotic := t.PropertyFlags&^(local|visible|coherent|cached) != 0 // such as protected
			count := bits.OnesCount32(t.PropertyFlags)
			if m.allowed>>i&1 != 0 && !exotic && t.PropertyFlags&wish == wish && (best < 0 || count < fewest) {
				best, fewest = i, count
			}
		}
		if best >= 0 {
			return best
		}
	}
	return -1
}

// A memoryChoice is the type for a purpose, and whether the host maps it.
type memoryChoice struct {
	index  int
	mapped bool
}

// choose relies on the specification's promise of a local type and a coherent one.
func (m memoryTypes) choose(class plan.Class, forceStaging bool) [purposes]memoryChoice {
	choices := [purposes]memoryChoice{
		forStorage: {m.find(local, 0), false},
		forStaging: {m.find(visible|cached|coherent, visible|cached, visible|coherent), true},
		forUniform: {m.find(local|visible|coherent, visible|coherent), true},
		forSharing: {m.find(visible|cached|coherent, visible|coherent), true},
	}
	unified := m.find(local|visible|cached|coherent, local|visible|cached)
	if unified < 0 && m.find(visible|cached) < 0 {
		// Reading uncached memory is slow, but staging would be no better.
		unified = m.find(local | visible)
	}
	if unified >= 0 && class != plan.Discrete && !forceStaging {
		choices[forStorage] = memoryChoice{unified, true}
	}
	return choices
}
