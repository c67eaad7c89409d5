package audit

import (
	"fmt"
	"slices"

	"github.com/lux/lux/vk/internal/raw"
)

const (
	deviceStages = raw.PipelineStageComputeShaderBit | raw.PipelineStageTransferBit
	reads        = raw.AccessShaderReadBit | raw.AccessTransferReadBit | raw.AccessHostReadBit
	writes       = raw.AccessShaderWriteBit | raw.AccessTransferWriteBit | raw.AccessHostWriteBit
)

// An extent is some bytes of a buffer.
type extent struct {
	buffer     raw.Buffer
	start, end uint64
}

func extentOf(buffer raw.Buffer, offset, size uint64) extent {
	return extent{buffer, offset, offset + size}
}

func (e extent) including(offset, size uint64) extent {
	return extent{e.buffer, min(e.start, offset), max(e.end, offset+size)}
}

func (e extent) overlaps(o extent) bool {
	return e.buffer == o.buffer && e.start < o.end && o.start < e.end
}

// An access has one bit of a stage mask, and one of an access mask.
type access struct {
	extent
	stage, kind uint32
}

func (a access) writes() bool { return a.kind&writes != 0 }

func (a access) verb() string {
	if a.writes() {
		return "writes"
	}
	return "reads"
}

// A scope is one side of a barrier.
type scope struct{ stages, kinds uint32 }

// expanded spells out the bits that stand for several.
func (s scope) expanded() scope {
	if s.stages&raw.PipelineStageAllCommandsBit != 0 {
		s.stages |= deviceStages
	}
	if s.kinds&raw.AccessMemoryReadBit != 0 {
		s.kinds |= reads
	}
	if s.kinds&raw.AccessMemoryWriteBit != 0 {
		s.kinds |= writes
	}
	return s
}

func (s scope) covers(a access) bool { return s.stages&a.stage != 0 && s.kinds&a.kind != 0 }

// An event is an earlier access, with what the barriers since have done for it.
type event struct {
	access
	command int
	name    string
	// waiting has the stages whose later work waits for it.
	waiting uint32
	// A write is first made available, and then visible to some accesses. Each kind
	// of access belongs to one stage, so one scope holds them all.
	available bool
	visible   scope
}

// precedes reports whether a conflicting access is sure to take effect after e.
func (e *event) precedes(a access) bool {
	if e.writes() {
		return e.visible.covers(a)
	}
	return e.waiting&a.stage != 0
}

// A history is the state of one command buffer while it is recorded.
type history struct {
	report   func(string)
	usage    usage
	bindings map[uint32]extent
	sameGrid bool
	commands int // the pieces of a grid count as one
	events   []event
}

func (h *history) command(name string, accesses ...access) {
	if !h.sameGrid {
		h.commands++
	}
	h.sameGrid = false
	for _, a := range accesses {
		for _, e := range h.events {
			if e.command != h.commands && (e.writes() || a.writes()) && e.overlaps(a.extent) && !e.precedes(a) {
				h.report(fmt.Sprintf("a barrier is missing: command %d, %s, %s bytes %d to %d of a buffer, and command %d, %s, %s bytes %d to %d",
					e.command, e.name, e.verb(), e.start, e.end, h.commands, name, a.verb(), a.start, a.end))
			}
		}
	}
	// Whatever comes to follow an access follows the same one made earlier, so the list stays short.
	h.events = slices.DeleteFunc(h.events, func(e event) bool { return slices.Contains(accesses, e.access) })
	for _, a := range accesses {
		h.events = append(h.events, event{access: a, command: h.commands, name: name})
	}
}

func (h *history) barrier(before, after scope) {
	before, after = before.expanded(), after.expanded()
	for i := range h.events {
		e := &h.events[i]
		if (e.stage|e.waiting)&before.stages == 0 {
			continue
		}
		e.waiting |= after.stages
		if e.available = e.available || before.covers(e.access); e.available {
			e.visible = scope{e.visible.stages | after.stages, e.visible.kinds | after.kinds}
		}
	}
}

// end checks what the host, and so any later submission, relies on after the fence.
func (h *history) end() {
	for _, e := range h.events {
		if e.writes() && !e.precedes(access{e.extent, raw.PipelineStageHostBit, raw.AccessHostReadBit}) {
			h.report(fmt.Sprintf("a barrier is missing: the host may not see what command %d, %s, writes", e.command, e.name))
		}
	}
}
