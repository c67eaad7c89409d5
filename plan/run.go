package plan

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
	"github.com/lux/lux/profile"
)

// A slotState is where a slot is during one run.
type slotState struct {
	host    []byte         // from its lowest byte
	first   unsafe.Pointer // what a host kernel receives
	address Address        // its base on the device
	staged  Staged         // set if the run itself copies it to or from the device
}

// An execution is one run of a Binding, in a workspace of its own.
type execution struct {
	*prepared
	*workspace
	// route is the prepared one, less the tasks whose results are kept.
	*route
	keep     *keep // nil if the Binding has no Memos
	lease    *buffer.Lease
	views    []*buffer.Untyped
	replay   *replay
	tally    Stats
	started  bool // some output may have been touched
	promised bool // others may already be waiting for its outputs
	admitted bool // by the device

	profile    *profile.Profile // nil unless the run is recorded
	stageNames []string         // by task, if it is
	timing     Timing
}

// noElements is what a host kernel receives for an empty buffer.
var noElements [hostSpare]byte

func (x *execution) execute(ctx context.Context, scalars []uint64) error {
	x.places = lengthen(x.places, len(x.slots))
	defer x.tidy()
	if x.profile = profile.From(ctx); x.profile != nil {
		x.stageNames = x.binding.stageNames()
	}
	x.timing = Timing{Clocked: x.device != nil && profile.WantsDeviceClock(ctx), Timed: x.profile != nil}
	x.recall(scalars)
	if err := x.setUp(scalars); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	x.started = true
	if err := x.runTasks(ctx); err != nil {
		return err
	}
	x.keep.remember(scalars)
	return x.commit()
}

// tidy collects the workers' counts, and keeps an idle workspace from holding the caller's memory alive.
func (x *execution) tidy() {
	clear(x.places)
	for _, w := range x.workers {
		clear(w.loop.buffers[:cap(w.loop.buffers)])
		x.tally.HostStages += w.stages
		w.loop.ctx, w.stages = nil, 0
	}
}

// setUp gets all the memory and recordings, before anything is written.
func (x *execution) setUp(scalars []uint64) error {
	if err := growHost(&x.args, x.binding.ArgBytes); err != nil {
		return err
	}
	args := x.args[:x.binding.ArgBytes]
	if x.binding.WriteArgs != nil {
		x.binding.WriteArgs(args, scalars)
	}
	start := x.profile.Now()
	if err := x.growArenas(); err != nil {
		return fmt.Errorf("allocating the intermediates: %w", err)
	}
	x.profile.Since(start, profile.SetUp, "memory")
	for slot := range x.slots {
		start, before := x.profile.Now(), x.lease.Traffic
		if err := x.placeSlot(slot); err != nil {
			return &SlotError{x.binding.Slots[slot].Name, err}
		}
		if x.profile != nil {
			x.timeSlot(slot, start, before)
		}
	}
	if x.dispatches == 0 {
		return nil
	}
	defer x.profile.Since(x.profile.Now(), profile.SetUp, "commands")
	if x.replay = x.findReplay(x.route, x.timing); x.replay == nil {
		if err := x.record(); err != nil {
			return err
		}
	}
	return x.uniforms.memory.Write(strided.Region{Run: len(args)}, args)
}

func (x *execution) growArenas() error {
	if err := growHost(&x.arena, x.hostBytes); err != nil || x.dispatches == 0 {
		return err
	}
	x.chunks = lengthen(x.chunks, len(x.deviceChunks))
	for i, bytes := range x.deviceChunks {
		if err := growDevice(x.workspace, &x.chunks[i], bytes, x.device.Malloc, &x.lease.Traffic); err != nil {
			return err
		}
	}
	return growDevice(x.workspace, &x.uniforms, max(x.binding.ArgBytes, 1), x.device.MallocUniform, &x.lease.Traffic)
}

func (x *execution) placeSlot(slot int) error {
	if slot < x.buffers {
		return x.placeBuffer(slot)
	}
	r, s := &x.slots[slot], &x.places[slot]
	switch {
	case r.kept:
		return x.placeKept(slot)
	case r.onHost:
		s.host = x.arena[r.hostOffset:]
		s.first = unsafe.Pointer(&s.host[0])
		if r.onDevice {
			return x.stage(slot, int(x.binding.Slots[slot].Bytes))
		}
	case r.onDevice:
		s.address = Address{x.chunks[r.deviceSpot.chunk].memory, r.deviceSpot.offset}
	}
	return nil
}

func (x *execution) placeBuffer(slot int) (err error) {
	r, s := &x.slots[slot], &x.places[slot]
	p := x.views[slot].Placement()
	if r.reach > max(padTo(p.Bytes, 16), 16) {
		return fmt.Errorf("%w: the plan was bound to a larger buffer than %v", buffer.ErrShape, x.views[slot])
	}
	// An output that both sides write passes through the host, like wrapped memory.
	mixed := r.onHost && x.binding.Slots[slot].Role == Output
	resident := r.onDevice && !mixed && x.lease.Lives(slot, x.device)
	if resident {
		s.address.Memory, s.address.Offset, err = x.lease.Device(slot, x.device)
	} else if r.onDevice {
		err = x.stage(slot, p.Bytes)
	}
	if err != nil || !r.onHost && s.staged == nil {
		return err
	}
	s.first = unsafe.Pointer(&noElements)
	if s.host, err = x.lease.Host(slot); err == nil && len(s.host) > 0 {
		s.first = unsafe.Pointer(&s.host[p.Origin-p.Lowest])
	}
	return err
}

// stage gives a slot device memory of the workspace's.
func (x *execution) stage(slot, bytes int) error {
	x.staged = lengthen(x.staged, slot+1)
	return x.stageIn(&x.staged[slot], slot, bytes)
}

func (x *execution) stageIn(h *held[Staged], slot, bytes int) error {
	s := &x.places[slot]
	err := growDevice(x.workspace, h, max(bytes, x.slots[slot].reach, 1), x.device.MallocStaged, &x.lease.Traffic)
	s.staged, s.address = h.memory, Address{Memory: h.memory}
	return err
}

func (x *execution) region(slot int) strided.Region {
	if slot < x.buffers {
		return x.views[slot].Region(&x.axes)
	}
	return strided.Region{Run: int(x.binding.Slots[slot].Bytes)}
}

func (x *execution) record() error {
	r := &replay{route: x.route, recordings: make([]Recording, len(x.legs)), timing: x.timing}
	for _, s := range x.places[:x.buffers] {
		r.addresses = append(r.addresses, s.address)
	}
	for i, l := range x.legs {
		if !l.onDevice {
			continue
		}
		recording, err := x.device.Record(x.batch(l))
		if err != nil {
			r.free()
			return err
		}
		r.recordings[i] = recording
	}
	x.tally.Recordings++
	x.addReplay(r)
	x.replay = r
	return nil
}

func (x *execution) batch(l leg) Batch {
	b := Batch{Uploads: x.transfers(l.uploads), Downloads: x.transfers(l.downloads), Timing: x.timing}
	for _, i := range l.tasks {
		d := Dispatch{Task: &x.binding.Tasks[i], Shader: x.shaders[i].shader, Uniforms: x.uniforms.memory, Slots: x.binding.Slots}
		for _, use := range d.Task.Uses {
			d.Bases = append(d.Bases, x.places[use.Slot].address)
		}
		b.Dispatches = append(b.Dispatches, d)
	}
	return b
}

func (x *execution) transfers(slots []int) (transfers []Transfer) {
	for _, slot := range slots {
		if staged := x.places[slot].staged; staged != nil {
			region := x.region(slot)
			region.Axes = append([]strided.Axis(nil), region.Axes...)
			transfers = append(transfers, Transfer{staged, region})
		}
	}
	return transfers
}

func (x *execution) runLeg(ctx context.Context, i int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	l := &x.legs[i]
	if !l.onDevice {
		for _, task := range l.tasks {
			t, start := &x.binding.Tasks[task], x.profile.Now()
			if err := x.runOnHost(ctx, x.workers[l.lane], t, &x.paces[task]); err != nil {
				return err
			}
			if x.profile != nil && !t.Code.Chore {
				x.profile.Since(start, profile.Stage, x.stageNames[task])
			}
		}
		return nil
	}
	if err := x.exchange(l.uploads, true); err != nil {
		return err
	}
	x.tally.Submissions++
	x.tally.Dispatches += int64(len(l.tasks))
	start := x.profile.Now()
	if err := x.replay.recordings[i].Run(); err != nil {
		return err
	}
	if x.profile != nil {
		x.timeLeg(i, start)
	}
	return x.exchange(l.downloads, false)
}

// exchange does the host's half of a leg's uploads or downloads.
func (x *execution) exchange(slots []int, upload bool) (err error) {
	for _, slot := range slots {
		s := &x.places[slot]
		if s.staged == nil {
			continue
		}
		var moved buffer.Traffic
		start, kind := x.profile.Now(), profile.Upload
		if region := x.region(slot); upload {
			moved.Uploaded, err = int64(region.Bytes()), s.staged.Write(region, s.host)
		} else {
			moved.Downloaded, err = int64(region.Bytes()), s.staged.Read(s.host, region)
			kind = profile.Download
		}
		x.profile.Since(start, kind, x.binding.Slots[slot].Name)
		if err != nil {
			return err
		}
		if slot < x.buffers {
			x.lease.Count(slot, moved)
		} else {
			x.lease.Traffic.Add(moved)
		}
	}
	return nil
}

func (x *execution) runOnHost(ctx context.Context, w *worker, t *Task, p *pace) error {
	l := &w.loop
	l.ctx, l.task, l.pace, l.seats = ctx, t, p, seatsFor(t)
	if err := growHost(&w.scratch, l.seats*scratchStride(t)); err != nil {
		return err
	}
	l.scratch, l.args, l.buffers = w.scratch, x.args[t.ArgOffset:][:t.ArgBytes], l.buffers[:0]
	for _, use := range t.Uses {
		l.buffers = append(l.buffers, x.places[use.Slot].first)
	}
	if !t.Code.Chore {
		w.stages++
	}
	if t.Code.Host == nil {
		return l.run()
	}
	stop := w.alarm.follow(ctx)
	l.buffers = append(l.buffers, unsafe.Pointer(stop))
	if err := l.run(); err != nil || stop.Load() == 0 {
		return err
	}
	return ctx.Err()
}

// commit records where the outputs now are.
func (x *execution) commit() error {
	for slot, s := range x.binding.Slots[:x.buffers] {
		state := &x.places[slot]
		var where buffer.Device
		switch {
		case s.Role != Output || state.first == nil && state.address.Memory == nil:
			continue
		case state.first == nil:
			where = x.device
		}
		if err := x.lease.Wrote(slot, where); err != nil {
			return &SlotError{s.Name, err}
		}
	}
	return nil
}
