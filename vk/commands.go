package vk

import (
	"sync"
	"time"

	"github.com/lux/lux/vk/internal/raw"
)

// A submission is a command buffer with all that it takes to submit and time it.
type submission struct {
	d       *Device
	buffer  raw.CommandBuffer
	fence   fence
	queries raw.QueryPool // two timestamps, made on first need
	clocked bool
	info    raw.SubmitInfo
}

// A commandPool makes submissions, and keeps them for reuse.
type commandPool struct {
	d      *Device
	mu     sync.Mutex // Vulkan requires it while any of the pool's buffers is recorded
	handle raw.CommandPool
	all    []*submission
	spare  []*submission
}

func (p *commandPool) start(d *Device) error {
	p.d = d
	info := raw.New(raw.CommandPoolCreateInfo{Flags: raw.CommandPoolCreateResetCommandBufferBit, QueueFamilyIndex: d.family})
	return d.check("vkCreateCommandPool", d.api.CreateCommandPool(d.device, info, nil, &p.handle))
}

func (p *commandPool) get() (*submission, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.spare) - 1; last >= 0 {
		s := p.spare[last]
		p.spare = p.spare[:last]
		return s, nil
	}
	d := p.d
	done, err := d.newFence()
	if err != nil {
		return nil, err
	}
	s := &submission{d: d, fence: done}
	s.info = *raw.New(raw.SubmitInfo{CommandBufferCount: 1, PCommandBuffers: &s.buffer})
	info := raw.New(raw.CommandBufferAllocateInfo{CommandPool: p.handle, CommandBufferCount: 1})
	if err := d.check("vkAllocateCommandBuffers", d.api.AllocateCommandBuffers(d.device, info, &s.buffer)); err != nil {
		d.api.DestroyFence(d.device, s.fence.handle, nil)
		return nil, err
	}
	p.all = append(p.all, s)
	return s, nil
}

func (p *commandPool) put(s *submission) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = append(p.spare, s)
}

func (p *commandPool) destroy() {
	d := p.d
	d.api.DestroyCommandPool(d.device, p.handle, nil)
	for _, s := range p.all {
		d.api.DestroyFence(d.device, s.fence.handle, nil)
		d.api.DestroyQueryPool(d.device, s.queries, nil)
	}
}

const (
	ourStages = raw.PipelineStageComputeShaderBit | raw.PipelineStageTransferBit
	ourWrites = raw.AccessShaderWriteBit | raw.AccessTransferWriteBit
	anyAccess = raw.AccessMemoryReadBit | raw.AccessMemoryWriteBit
)

// A scope is one side of a barrier.
type scope struct{ stages, access uint32 }

func (d *Device) barrier(cb raw.CommandBuffer, before, after scope) {
	b := raw.New(raw.MemoryBarrier{SrcAccessMask: before.access, DstAccessMask: after.access})
	d.api.CmdPipelineBarrier(cb, before.stages, after.stages, 0, 1, b, 0, nil, 0, nil)
}

// record replaces the submission's commands.
//
// Lux submits work only after the host has seen the fences of all that it depends
// on, and a submission makes earlier writes visible, so no barrier is needed first.
// An application that shares the queue may rely on the order of submission alone.
func (s *submission) record(flags uint32, commands func(raw.CommandBuffer)) error {
	d := s.d
	d.commands.mu.Lock()
	defer d.commands.mu.Unlock()
	begin := raw.New(raw.CommandBufferBeginInfo{Flags: flags})
	if err := d.check("vkBeginCommandBuffer", d.api.BeginCommandBuffer(s.buffer, begin)); err != nil {
		return err
	}
	// A fence alone does not make writes visible to the host.
	after := scope{raw.PipelineStageHostBit, raw.AccessHostReadBit | raw.AccessHostWriteBit}
	if d.adopted {
		everything := scope{raw.PipelineStageAllCommandsBit, anyAccess}
		d.barrier(s.buffer, everything, everything)
		after = scope{after.stages | everything.stages, after.access | everything.access}
	}
	commands(s.buffer)
	d.barrier(s.buffer, scope{ourStages, ourWrites}, after)
	return d.check("vkEndCommandBuffer", d.api.EndCommandBuffer(s.buffer))
}

func (s *submission) submit() error { return s.submitInfo(&s.info) }

func (s *submission) submitInfo(info *raw.SubmitInfo) error {
	d := s.d
	if err := s.fence.rearm(d); err != nil {
		return err
	}
	d.queueLock.Lock()
	result := d.api.QueueSubmit(d.queue, 1, info, s.fence.handle)
	d.queueLock.Unlock()
	d.submissions.Add(1)
	return d.check("vkQueueSubmit", result)
}

func (s *submission) wait() error { return s.fence.wait(s.d) }

func (s *submission) run() error {
	if err := s.submit(); err != nil {
		return err
	}
	return s.wait()
}

// once records some commands, submits them and waits.
func (d *Device) once(commands func(raw.CommandBuffer)) error {
	return d.onceWith(func(*raw.SubmitInfo) {}, commands)
}

func (d *Device) onceWith(adjust func(*raw.SubmitInfo), commands func(raw.CommandBuffer)) error {
	s, err := d.commands.get()
	if err != nil {
		return err
	}
	defer d.commands.put(s)
	if err := s.record(raw.CommandBufferUsageOneTimeSubmitBit, commands); err != nil {
		return err
	}
	info := s.info
	adjust(&info)
	if err := s.submitInfo(&info); err != nil {
		return err
	}
	return s.wait()
}

// setClock says whether the next commands go between timestamps, which they can only if the queue has a clock.
func (s *submission) setClock(wanted bool) (err error) {
	d := s.d
	if s.clocked = wanted && d.families[d.family].TimestampValidBits > 0; s.clocked && s.queries == 0 {
		s.queries, err = d.newTimestamps(2)
	}
	return err
}

// timed records some commands between two timestamps.
func (s *submission) timed(commands func()) {
	if !s.clocked {
		commands()
		return
	}
	s.d.api.CmdResetQueryPool(s.buffer, s.queries, 0, 2)
	s.d.api.CmdWriteTimestamp(s.buffer, raw.PipelineStageTopOfPipeBit, s.queries, 0)
	commands()
	s.d.api.CmdWriteTimestamp(s.buffer, raw.PipelineStageBottomOfPipeBit, s.queries, 1)
}

// elapsed reads the timestamps of a run that has finished.
func (s *submission) elapsed() time.Duration {
	if times := s.d.between(s.queries, 2); times != nil {
		return times[0]
	}
	return 0
}
