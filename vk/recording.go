package vk

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"
	"unsafe"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// A recording is a batch as one command buffer, with its descriptors.
type recording struct {
	d           *Device
	submission  *submission
	descriptors raw.DescriptorPool
	views       []raw.BufferView
	barriers    int           // between its commands
	wall        time.Duration // of the last run, or 0 if it failed
	laps        laps
}

// A dispatch is a plan.Dispatch that has been checked, with its memory resolved.
type dispatch struct {
	task     *plan.Task
	shader   *shader
	bindings []access // the uniforms, then the task's Uses
	set      raw.DescriptorSet
}

// Record turns a batch into one command buffer, with barriers only where there are hazards.
func (d *Device) Record(batch plan.Batch) (plan.Recording, error) {
	dispatches := make([]dispatch, len(batch.Dispatches))
	for i, each := range batch.Dispatches {
		var err error
		if dispatches[i], err = d.resolve(each); err != nil {
			return nil, fmt.Errorf("dispatching %s: %w", each.Task.Code.Name, err)
		}
	}
	for _, t := range slices.Concat(batch.Uploads, batch.Downloads) {
		if _, err := d.own(t.Memory, t.Region.Offset, t.Region.Span()); err != nil {
			return nil, err
		}
	}
	if err := d.enter(false); err != nil {
		return nil, err
	}
	defer d.leave()
	s, err := d.commands.get()
	if err != nil {
		return nil, err
	}
	r := &recording{d: d, submission: s}
	if err := r.build(batch, dispatches); err != nil {
		r.destroy()
		return nil, err
	}
	d.adopt(r)
	return r, nil
}

func (d *Device) resolve(p plan.Dispatch) (dispatch, error) {
	t, limits := p.Task, &d.info.Limits
	s, ok := p.Shader.(*shader)
	switch {
	case !ok || s.d != d || s.layout.storage != len(t.Uses) || len(p.Bases) != len(t.Uses):
		return dispatch{}, errors.New("its shader was compiled for another device or other buffers")
	case int(slices.Max(t.Groups[:])) > limits.MaxGroups:
		return dispatch{}, fmt.Errorf("%v workgroups exceed the limit of %d", t.Groups, limits.MaxGroups)
	case len(t.Push) > plan.MaxPush:
		return dispatch{}, fmt.Errorf("%d push constants exceed the limit of %d", len(t.Push), plan.MaxPush)
	}
	uniforms, err := d.bind(plan.Address{Memory: p.Uniforms}, t.ArgOffset, t.ArgBytes, int64(d.limits.MaxUniformBufferRange))
	if err != nil {
		return dispatch{}, err
	}
	resolved := dispatch{task: t, shader: s, bindings: []access{uniforms}}
	for i, use := range t.Uses {
		limit := limits.MaxBindingBytes
		if t.Code.Texels>>i&1 != 0 {
			limit = limits.MaxTexelBytes
		}
		storage, err := d.bind(p.Bases[i], int(use.Offset), int(use.Bytes), limit)
		if err != nil {
			return dispatch{}, err
		}
		storage.write = use.Write
		resolved.bindings = append(resolved.bindings, storage)
	}
	return resolved, nil
}

func (d *Device) bind(base plan.Address, offset, size int, limit int64) (access, error) {
	offset += base.Offset
	if offset%plan.BindingAlign != 0 || size <= 0 || int64(size) > limit {
		return access{}, fmt.Errorf("a binding of %d bytes at offset %d is misaligned, empty or past the limit of %d",
			size, offset, limit)
	}
	m, err := d.own(base.Memory, offset, size)
	if err != nil {
		return access{}, err
	}
	return access{buffer: m.block.buffer, span: span{m.offset + offset, size}}, nil
}

func (r *recording) build(batch plan.Batch, dispatches []dispatch) error {
	if err := r.describe(dispatches); err != nil {
		return err
	}
	// Under validation there are always timestamps, so that they are checked too.
	if err := r.submission.setClock(batch.Clocked || r.d.options.Validate); err != nil {
		return err
	}
	if batch.Timed {
		if err := r.makeLaps(len(dispatches)); err != nil {
			return err
		}
	}
	return r.submission.record(0, func(cb raw.CommandBuffer) {
		r.submission.timed(func() {
			w := writer{recording: r, cb: cb, stages: raw.PipelineStageComputeShaderBit}
			if slices.ContainsFunc(slices.Concat(batch.Uploads, batch.Downloads), needsCopy) {
				w.stages |= raw.PipelineStageTransferBit
			}
			w.lap()
			w.transfers(batch.Uploads, true)
			w.lap()
			w.dispatches(dispatches)
			w.transfers(batch.Downloads, false)
			w.lap()
		})
	})
}

// describe gives each dispatch its descriptor set.
func (r *recording) describe(dispatches []dispatch) error {
	if len(dispatches) == 0 {
		return nil
	}
	d, count := r.d, uint32(len(dispatches))
	sizes := []raw.DescriptorPoolSize{
		{Type: raw.DescriptorTypeUniformBuffer, DescriptorCount: count},
		{Type: raw.DescriptorTypeStorageBuffer, DescriptorCount: 1}, // zero is not allowed
		{Type: raw.DescriptorTypeUniformTexelBuffer, DescriptorCount: 1},
	}
	layouts, sets := make([]raw.DescriptorSetLayout, count), make([]raw.DescriptorSet, count)
	for i, each := range dispatches {
		layouts[i] = each.shader.layout.set
		sizes[1].DescriptorCount += uint32(each.shader.layout.storage)
		sizes[2].DescriptorCount += uint32(bits.OnesCount64(each.shader.layout.texels))
	}
	var pool raw.DescriptorPool
	poolInfo := raw.New(raw.DescriptorPoolCreateInfo{MaxSets: count, PoolSizeCount: uint32(len(sizes)), PPoolSizes: &sizes[0]})
	if err := d.check("vkCreateDescriptorPool", d.api.CreateDescriptorPool(d.device, poolInfo, nil, &pool)); err != nil {
		return err
	}
	r.descriptors = pool
	setInfo := raw.New(raw.DescriptorSetAllocateInfo{DescriptorPool: pool, DescriptorSetCount: count, PSetLayouts: &layouts[0]})
	if err := d.check("vkAllocateDescriptorSets", d.api.AllocateDescriptorSets(d.device, setInfo, &sets[0])); err != nil {
		return err
	}
	var writes []raw.WriteDescriptorSet
	for i := range dispatches {
		dispatches[i].set = sets[i]
		for binding, a := range dispatches[i].bindings {
			write, err := r.descriptor(&dispatches[i], binding, a)
			if err != nil {
				return err
			}
			writes = append(writes, *write)
		}
	}
	d.api.UpdateDescriptorSets(d.device, uint32(len(writes)), &writes[0], 0, nil)
	return nil
}

func (r *recording) descriptor(of *dispatch, binding int, a access) (*raw.WriteDescriptorSet, error) {
	write := raw.New(raw.WriteDescriptorSet{
		DstSet: of.set, DstBinding: uint32(binding), DescriptorCount: 1, DescriptorType: of.shader.layout.descriptorType(binding),
		PBufferInfo: &raw.DescriptorBufferInfo{Buffer: a.buffer, Offset: uint64(a.offset), Range: uint64(a.size)},
	})
	if write.DescriptorType != raw.DescriptorTypeUniformTexelBuffer {
		return write, nil
	}
	write.PTexelBufferView = new(raw.BufferView)
	info := raw.New(raw.BufferViewCreateInfo{Buffer: a.buffer, Format: raw.FormatR32g32b32a32Uint, Offset: uint64(a.offset), Range: uint64(a.size)})
	if err := r.d.check("vkCreateBufferView", r.d.api.CreateBufferView(r.d.device, info, nil, write.PTexelBufferView)); err != nil {
		return nil, err
	}
	r.views = append(r.views, *write.PTexelBufferView)
	return write, nil
}

// A writer records a batch's commands.
type writer struct {
	*recording
	cb      raw.CommandBuffer
	hazards hazards
	stages  uint32 // of all the batch's commands
	bound   *shader
}

// order puts a barrier before a group of commands, if they need one. It covers all the
// batch's stages, since the accesses before it are then forgotten.
func (w *writer) order(group []access) {
	if w.hazards.admit(group) {
		w.barriers++
		w.d.barrier(w.cb, scope{w.stages, accessOf(w.stages) & ourWrites}, scope{w.stages, accessOf(w.stages)})
	}
}

func accessOf(stages uint32) (mask uint32) {
	if stages&raw.PipelineStageComputeShaderBit != 0 {
		mask |= raw.AccessShaderReadBit | raw.AccessShaderWriteBit
	}
	if stages&raw.PipelineStageTransferBit != 0 {
		mask |= raw.AccessTransferReadBit | raw.AccessTransferWriteBit
	}
	return mask
}

func (w *writer) transfers(transfers []plan.Transfer, upload bool) {
	var group []access
	transfers = slices.DeleteFunc(slices.Clone(transfers), func(t plan.Transfer) bool { return !needsCopy(t) })
	for _, t := range transfers {
		m := t.Memory.(*memory)
		group = append(group,
			access{m.block.buffer, m.within(&t.Region), upload},
			access{m.transit.block.buffer, m.transit.within(&t.Region), !upload})
	}
	w.order(group)
	for _, t := range transfers {
		dst := t.Memory.(*memory)
		src := dst.transit
		if !upload {
			dst, src = src, dst
		}
		w.d.copyRegion(w.cb, dst, src, t.Region.Offset, t.Region.Offset, t.Region.Cover())
	}
}

// needsCopy is false for memory that the host maps directly.
func needsCopy(t plan.Transfer) bool { return t.Memory.(*memory).transit != nil && t.Region.Run > 0 }

func (w *writer) dispatches(dispatches []dispatch) {
	for len(dispatches) > 0 {
		group, n := slices.Clone(dispatches[0].bindings), 1
		for ; n < len(dispatches) && dispatches[n].task.Disjoint; n++ {
			group = append(group, dispatches[n].bindings...)
		}
		w.order(group)
		w.dispatch(dispatches[0])
		for _, piece := range dispatches[1:n] {
			w.continueGrid()
			w.dispatch(piece)
		}
		dispatches = dispatches[n:]
	}
}

// continueGrid comes between the pieces of one grid, which need no barrier. Validation layers see
// only the ranges that are bound, and would report a hazard; an application's device may have one.
// They get a barrier behind the audit's back, so that it checks what is recorded without them.
func (w *writer) continueGrid() {
	w.d.api.SameGrid(w.cb)
	if w.d.options.Validate || w.d.adopted {
		const stage = raw.PipelineStageComputeShaderBit
		b := raw.New(raw.MemoryBarrier{SrcAccessMask: raw.AccessShaderWriteBit, DstAccessMask: accessOf(stage)})
		w.d.api.Commands.CmdPipelineBarrier(w.cb, stage, stage, 0, 1, b, 0, nil, 0, nil)
	}
}

func (w *writer) dispatch(each dispatch) {
	api, layout, t := w.d.api, each.shader.layout.pipeline, each.task
	if w.bound != each.shader {
		api.CmdBindPipeline(w.cb, raw.PipelineBindPointCompute, each.shader.pipeline)
		w.bound = each.shader
	}
	api.CmdBindDescriptorSets(w.cb, raw.PipelineBindPointCompute, layout, 0, 1, &each.set, 0, nil)
	if len(t.Push) > 0 {
		api.CmdPushConstants(w.cb, layout, raw.ShaderStageComputeBit, 0, uint32(4*len(t.Push)), unsafe.Pointer(&t.Push[0]))
	}
	api.CmdDispatch(w.cb, t.Groups[0], t.Groups[1], t.Groups[2])
	w.lap()
}

// Run submits the commands and waits for them.
func (r *recording) Run() error {
	if err := r.d.enter(false); err != nil {
		return err
	}
	defer r.d.leave()
	start := time.Now()
	if err := r.submission.run(); err != nil {
		r.wall = 0
		return err
	}
	r.wall = time.Since(start)
	return nil
}

// Elapsed is how long the last Run took, by the device's timestamps if the batch has them.
func (r *recording) Elapsed() time.Duration {
	if r.wall == 0 || !r.submission.clocked || r.d.enter(true) != nil {
		return r.wall
	}
	defer r.d.leave()
	return r.submission.elapsed()
}

// Free destroys the descriptors, and gives the command buffer back.
func (r *recording) Free() { r.d.discard(r) }

func (r *recording) destroy() {
	r.d.api.DestroyDescriptorPool(r.d.device, r.descriptors, nil)
	if r.laps.pool != 0 {
		r.d.api.DestroyQueryPool(r.d.device, r.laps.pool, nil)
	}
	for _, view := range r.views {
		r.d.api.DestroyBufferView(r.d.device, view, nil)
	}
	r.d.commands.put(r.submission)
}
