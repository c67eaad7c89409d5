package plan

import (
	"errors"
	"fmt"
	"math"
)

const (
	hostAlign = 64
	// hostSpare bytes after each host Temp may be read by a kernel's vector tail.
	hostSpare = 256
	// deviceChunk keeps the pieces of a device's arena well below the 1 GiB that
	// Vulkan guarantees for one allocation.
	deviceChunk = 256 << 20
	maxTemp     = 1 << 48
)

// A route is what the executor works out once for a Binding: where each slot lives,
// and which copies go between the host and the device.
type route struct {
	binding *Binding
	buffers int // slots that are the caller's
	slots   []slotRoute
	legs    []leg // each after those that it waits for
	// lanes is the number of goroutines that the legs need: one, unless some can overlap.
	lanes int
	// callsOut says that some task is the user's Go code.
	callsOut bool

	hostBytes    int   // of the host's arena
	deviceChunks []int // bytes in each piece of the device's arena
	dispatches   int
}

type slotRoute struct {
	onHost, onDevice bool // some task uses it there
	reach            int  // the end of its last storage binding
	// A Temp's places. One that both sides use is staged, and has no device spot.
	hostOffset int
	deviceSpot arenaSpot
	// kept says that a Memo holds the Temp, outside the arenas.
	kept bool
}

func newRoute(b *Binding, hasDevice bool) (*route, error) {
	r := &route{binding: b, slots: make([]slotRoute, len(b.Slots))}
	for r.buffers < len(b.Slots) && b.Slots[r.buffers].Role != Temp {
		r.buffers++
	}
	for _, s := range b.Slots[r.buffers:] {
		if s.Role != Temp || s.Bytes < 0 || s.Bytes > maxTemp {
			return nil, fmt.Errorf("%s: an intermediate of %d bytes is not possible here", s.Name, s.Bytes)
		}
	}
	for i := range b.Tasks {
		if err := r.addTask(i, hasDevice); err != nil {
			return nil, fmt.Errorf("task %d of the plan: %w", i, err)
		}
	}
	for _, m := range b.Memos {
		for _, slot := range m.Slots {
			r.slots[slot].kept = true
		}
	}
	r.plan(make([]bool, len(b.Tasks)))
	return r, nil
}

// plan lays out a run of the tasks that are not skipped.
func (r *route) plan(skipped []bool) {
	steps := newSteps(r.binding, skipped)
	r.planLegs(steps)
	r.planCopies(steps)
	r.planTemps(steps)
}

func (t *Task) onDevice() bool { return t.Code.Host == nil && t.Code.Routine == nil }

func (r *route) addTask(i int, hasDevice bool) error {
	t := &r.binding.Tasks[i]
	switch {
	case t.Code == nil || t.onDevice() && len(t.Code.SPIRV) == 0:
		return errors.New("it has no code")
	case t.onDevice() && !hasDevice:
		return fmt.Errorf("%s needs a device", t.Code.Name)
	case t.ArgOffset < 0 || t.ArgBytes < 0 || t.ArgOffset+t.ArgBytes > r.binding.ArgBytes:
		return fmt.Errorf("the scalars of %s are outside the argument block", t.Code.Name)
	case t.onDevice():
		r.dispatches++
	case t.Code.Routine != nil && !t.Code.Chore:
		r.callsOut = true
	}
	for _, use := range t.Uses {
		if use.Slot < 0 || use.Slot >= len(r.slots) || use.Write && r.binding.Slots[use.Slot].Role == Input {
			return fmt.Errorf("%s cannot use slot %d as it asks", t.Code.Name, use.Slot)
		}
		s := &r.slots[use.Slot]
		if t.onDevice() {
			s.onDevice, s.reach = true, max(s.reach, int(use.Offset+use.Bytes))
		} else {
			s.onHost = true
		}
	}
	return nil
}

// planCopies follows each slot's newest values from leg to leg. A task may write
// only part of a slot, so even a write needs the values from the other side first.
func (r *route) planCopies(steps []*step) {
	needsUpload := make([]bool, len(r.slots))
	writtenBy := make([]*leg, len(r.slots)) // the leg on the device whose writes the host lacks
	fetch := func(slot int) {
		if l := writtenBy[slot]; l != nil {
			l.downloads, writtenBy[slot] = append(l.downloads, slot), nil
		}
	}
	for slot, s := range r.binding.Slots {
		needsUpload[slot] = s.Role == Input
	}
	for _, s := range steps {
		l := &r.legs[s.leg]
		for _, t := range r.binding.Tasks[s.first:s.end] {
			for _, use := range t.Uses {
				if !l.onDevice {
					fetch(use.Slot)
					needsUpload[use.Slot] = needsUpload[use.Slot] || use.Write
					continue
				}
				if needsUpload[use.Slot] {
					l.uploads, needsUpload[use.Slot] = append(l.uploads, use.Slot), false
				}
				if use.Write {
					writtenBy[use.Slot] = l
				}
			}
		}
	}
	for slot := range r.buffers {
		fetch(slot)
	}
}

func (r *route) planTemps(steps []*step) {
	var onHost, onDevice []tenant
	for _, t := range r.lifetimes(steps) {
		bytes := int(r.binding.Slots[t.slot].Bytes)
		switch s := r.slots[t.slot]; {
		case s.kept:
		case s.onHost:
			t.bytes = padTo(bytes+hostSpare, hostAlign)
			onHost = append(onHost, t)
		case s.onDevice:
			t.bytes = padTo(max(bytes, s.reach, 1), BindingAlign)
			onDevice = append(onDevice, t)
		}
	}
	for _, bytes := range planArena(onHost, math.MaxInt) {
		r.hostBytes = bytes
	}
	for _, t := range onHost {
		r.slots[t.slot].hostOffset = t.at.offset
	}
	r.deviceChunks = planArena(onDevice, deviceChunk)
	for _, t := range onDevice {
		r.slots[t.slot].deviceSpot = t.at
	}
}

// lifetimes gives a tenant for each Temp. It lasts past every step that can run
// at the same time as one that uses it.
func (r *route) lifetimes(steps []*step) []tenant {
	tenants := make([]tenant, len(r.slots))
	for slot := range tenants {
		tenants[slot] = tenant{slot: slot, first: math.MaxInt}
	}
	for moment, until := range lastBeside(steps) {
		for _, t := range r.binding.Tasks[steps[moment].first:steps[moment].end] {
			for _, use := range t.Uses {
				tenant := &tenants[use.Slot]
				tenant.first, tenant.last = min(tenant.first, moment), max(tenant.last, until)
			}
		}
	}
	return tenants[r.buffers:]
}
