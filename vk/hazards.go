package vk

import "github.com/lux/lux/vk/internal/raw"

// An access is a read or a write of part of a VkBuffer.
type access struct {
	buffer raw.Buffer
	span
	write bool
}

func (a access) conflicts(b access) bool {
	return (a.write || b.write) && a.buffer == b.buffer && a.offset < b.end() && b.offset < a.end()
}

// hazards tracks the accesses since the last barrier. Going by address, it also
// sees where an arena gives one Temp's memory to another.
type hazards struct{ pending []access }

// admit reports whether a group of accesses needs a barrier before it.
func (h *hazards) admit(group []access) (barrier bool) {
	for _, a := range group {
		for _, earlier := range h.pending {
			barrier = barrier || a.conflicts(earlier)
		}
	}
	if barrier {
		h.pending = h.pending[:0]
	}
	h.pending = append(h.pending, group...)
	return barrier
}
