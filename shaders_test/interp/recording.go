package interp

import (
	"fmt"
	"slices"
	"time"

	"github.com/lux/lux/plan"
)

type recording struct {
	d       *Device
	batch   plan.Batch
	elapsed time.Duration
}

// Record keeps a batch.
func (d *Device) Record(batch plan.Batch) (plan.Recording, error) {
	return &recording{d: d, batch: batch}, nil
}

func (r *recording) Elapsed() time.Duration { return r.elapsed }

func (r *recording) Free() {}

// Run takes barriers for granted between grids, which package vk audits, but not between the pieces of one.
func (r *recording) Run() error {
	start := time.Now()
	defer func() { r.elapsed = time.Since(start) }()
	return r.d.alone(func() {
		for _, t := range r.batch.Uploads {
			r.d.transfer(t, true)
		}
		for rest := r.batch.Dispatches; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Task.Disjoint {
				n++
			}
			r.d.runGrid(rest[:n])
			rest = rest[n:]
		}
		for _, t := range r.batch.Downloads {
			r.d.transfer(t, false)
		}
	})
}

// A piece is a dispatch with its memory.
type piece struct {
	shader   *shader
	groups   [3]uint32
	push     window
	bindings []window
}

// runGrid runs dispatches that nothing orders. A read may come before the write that it races
// with, so if there was such a pair, all is undone and run again with that read unknown.
func (d *Device) runGrid(dispatches []plan.Dispatch) {
	var pieces []piece
	for _, each := range dispatches {
		pieces = append(pieces, d.bind(each))
	}
	races := watchWritten(pieces)
	run := func() {
		var ordinal actor
		for _, p := range pieces {
			p.shader.dispatch(p, races, &ordinal)
		}
	}
	if run(); races.found() {
		races.undo()
		run()
	}
}

// watchWritten gives a watch to each binding that overlaps one that may be written.
func watchWritten(pieces []piece) watches {
	var written []window
	for _, p := range pieces {
		for _, w := range p.bindings {
			if w.writable && !slices.ContainsFunc(written, w.within) {
				written = append(written, w)
			}
		}
	}
	races := watches{}
	for _, p := range pieces {
		for i, w := range p.bindings {
			if slices.ContainsFunc(written, w.overlaps) {
				p.bindings[i].watch = races.of(w.memory)
			}
		}
	}
	return races
}

func (d *Device) bind(p plan.Dispatch) piece {
	t, caps := p.Task, d.Capabilities()
	s := p.Shader.(*shader)
	if int(slices.Max(t.Groups[:])) > caps.MaxGroups || len(t.Push) > plan.MaxPush {
		PastALimit.trap("%s has %v workgroups and %d push constants", s.name, t.Groups, len(t.Push))
	}
	push := newMemory(4 * len(t.Push))
	for i, v := range t.Push {
		push.put(4*i, 32, value{bits: uint64(v)})
	}
	const uniformBytes = 16 << 10
	bindings := []window{d.window("the scalars", plan.Address{Memory: p.Uniforms, Offset: t.ArgOffset}, t.ArgBytes, uniformBytes)}
	for i, use := range t.Uses {
		slot, place, limit := &p.Slots[use.Slot], p.Bases[i], caps.MaxBindingBytes
		if t.Code.Texels>>i&1 != 0 {
			limit = caps.MaxTexelBytes
		}
		place.Offset += int(use.Offset)
		w := d.window(slot.Name, place, int(use.Bytes), limit)
		w.writable, w.output = use.Write, slot.Role == plan.Output
		if slot.Role == plan.Temp && w.memory.host == nil {
			w.memory.admit(tenant{slot, w.start, w.start + w.size}, d.garbage)
		}
		bindings = append(bindings, w)
	}
	return piece{s, t.Groups, newWindow("the push constants", push, 0, len(push.data)), bindings}
}

func (d *Device) window(name string, place plan.Address, bytes int, limit int64) window {
	if place.Offset%plan.BindingAlign != 0 || bytes <= 0 || int64(bytes) > limit {
		PastALimit.trap("the binding of %s has %d bytes at offset %d", name, bytes, place.Offset)
	}
	return newWindow(name, d.own(place.Memory, place.Offset, bytes), place.Offset, bytes)
}

// A window is the bytes that a variable reaches.
type window struct {
	name        string
	memory      *memory
	start, size int
	// stride is the distance between the lanes' own copies, or 0 if they share one.
	stride int
	// An output may get only known values.
	writable, output bool
	watch            *watch // nil if there can be no race
	// The causes of unknown values that are read from it.
	unwritten, racing *string
}

func newWindow(name string, m *memory, start, size int) window {
	return window{
		name: name, memory: m, start: start, size: size,
		unwritten: new(fmt.Sprintf("a read of %s where nothing was written", name)),
		racing:    new(fmt.Sprintf("a read of %s that races with another invocation's write", name)),
	}
}

func (w *window) within(o window) bool {
	return w.memory == o.memory && o.start <= w.start && w.start+w.size <= o.start+o.size
}

func (w *window) overlaps(o window) bool {
	return w.memory == o.memory && w.start < o.start+o.size && o.start < w.start+w.size
}
