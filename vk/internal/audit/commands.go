package audit

import (
	"math"
	"unsafe"

	"github.com/lux/lux/vk/internal/raw"
)

// BeginCommandBuffer starts a history.
func (l *Layer) BeginCommandBuffer(cb raw.CommandBuffer, info *raw.CommandBufferBeginInfo) raw.Result {
	return l.noteIf(l.Commands.BeginCommandBuffer(cb, info), func() { l.open[cb] = &history{report: l.report} })
}

// EndCommandBuffer checks that the host will see all that was written.
func (l *Layer) EndCommandBuffer(cb raw.CommandBuffer) raw.Result {
	l.note(func() {
		l.open[cb].end()
		delete(l.open, cb)
	})
	return l.Commands.EndCommandBuffer(cb)
}

// CmdBindPipeline notes what the next dispatches do to their bindings.
func (l *Layer) CmdBindPipeline(cb raw.CommandBuffer, point uint32, pipeline raw.Pipeline) {
	l.note(func() { l.open[cb].usage = l.pipelines[pipeline] })
	l.Commands.CmdBindPipeline(cb, point, pipeline)
}

// CmdBindDescriptorSets notes their bindings. Lux has one set.
func (l *Layer) CmdBindDescriptorSets(cb raw.CommandBuffer, point uint32, layout raw.PipelineLayout, first, count uint32,
	sets *raw.DescriptorSet, offsetCount uint32, offsets *uint32,
) {
	l.note(func() { l.open[cb].bindings = l.sets[*sets].bindings })
	l.Commands.CmdBindDescriptorSets(cb, point, layout, first, count, sets, offsetCount, offsets)
}

// SameGrid says that the next dispatch is another piece of the last one's grid. Ranges
// cannot show that pieces share no element; the interpreter in shaders_test checks that.
func (l *Layer) SameGrid(cb raw.CommandBuffer) { l.note(func() { l.open[cb].sameGrid = true }) }

// CmdDispatch checks a dispatch.
func (l *Layer) CmdDispatch(cb raw.CommandBuffer, x, y, z uint32) {
	l.note(func() {
		h := l.open[cb]
		var list []access
		for binding, masks := range h.usage {
			for _, kind := range []uint32{raw.AccessShaderReadBit, raw.AccessShaderWriteBit} {
				if masks&kind != 0 {
					list = append(list, access{h.bindings[binding], raw.PipelineStageComputeShaderBit, kind})
				}
			}
		}
		h.command("a dispatch", list...)
	})
	l.Commands.CmdDispatch(cb, x, y, z)
}

// CmdCopyBuffer checks a copy, as if it took in the gaps between its regions.
func (l *Layer) CmdCopyBuffer(cb raw.CommandBuffer, src, dst raw.Buffer, count uint32, regions *raw.BufferCopy) {
	l.note(func() {
		from, to := extent{src, math.MaxUint64, 0}, extent{dst, math.MaxUint64, 0}
		for _, r := range unsafe.Slice(regions, count) {
			from, to = from.including(r.SrcOffset, r.Size), to.including(r.DstOffset, r.Size)
		}
		l.open[cb].command("a copy",
			access{from, raw.PipelineStageTransferBit, raw.AccessTransferReadBit}, access{to, raw.PipelineStageTransferBit, raw.AccessTransferWriteBit})
	})
	l.Commands.CmdCopyBuffer(cb, src, dst, count, regions)
}

// CmdFillBuffer checks a fill.
func (l *Layer) CmdFillBuffer(cb raw.CommandBuffer, dst raw.Buffer, offset, size uint64, data uint32) {
	l.note(func() {
		l.open[cb].command("a fill", access{extentOf(dst, offset, size), raw.PipelineStageTransferBit, raw.AccessTransferWriteBit})
	})
	l.Commands.CmdFillBuffer(cb, dst, offset, size, data)
}

// CmdPipelineBarrier applies the global memory barriers, the only kind that lux uses for buffers.
func (l *Layer) CmdPipelineBarrier(cb raw.CommandBuffer, before, after, flags, count uint32, barriers *raw.MemoryBarrier,
	bufferCount uint32, buffers *raw.BufferMemoryBarrier, imageCount uint32, images *raw.ImageMemoryBarrier,
) {
	l.note(func() {
		for _, b := range unsafe.Slice(barriers, count) {
			l.open[cb].barrier(scope{before, b.SrcAccessMask}, scope{after, b.DstAccessMask})
		}
	})
	l.Commands.CmdPipelineBarrier(cb, before, after, flags, count, barriers, bufferCount, buffers, imageCount, images)
}
