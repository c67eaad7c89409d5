// Package audit proves that every hazard in a command buffer has its barrier.
//
// It stands between package vk and the driver, and sees only Vulkan's calls. What a
// dispatch reads and writes comes from its SPIR-V and its descriptors, so the proof
// shares nothing with the code that places the barriers.
package audit

//go:generate go run ../../../tools/spirvgen

import (
	"maps"
	"sync"
	"unsafe"

	"github.com/lux/lux/vk/internal/raw"
)

// A Layer is the commands of one device.
type Layer struct {
	*raw.Commands
	report func(message string)

	mu        sync.Mutex
	modules   map[raw.ShaderModule]usage
	pipelines map[raw.Pipeline]usage
	views     map[raw.BufferView]extent
	sets      map[raw.DescriptorSet]descriptorSet
	open      map[raw.CommandBuffer]*history
}

type descriptorSet struct {
	pool     raw.DescriptorPool
	bindings map[uint32]extent
}

// New gives a layer that reports each missing barrier. If report is nil, it only passes calls on.
func New(commands *raw.Commands, report func(message string)) *Layer {
	return &Layer{
		Commands: commands, report: report,
		modules: map[raw.ShaderModule]usage{}, pipelines: map[raw.Pipeline]usage{}, views: map[raw.BufferView]extent{},
		sets: map[raw.DescriptorSet]descriptorSet{}, open: map[raw.CommandBuffer]*history{},
	}
}

func (l *Layer) note(update func()) {
	if l.report != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		update()
	}
}

// noteIf is note for a call that may have failed.
func (l *Layer) noteIf(result raw.Result, update func()) raw.Result {
	if result == raw.Success {
		l.note(update)
	}
	return result
}

// CreateShaderModule notes how the code uses its bindings.
func (l *Layer) CreateShaderModule(d raw.Device, info *raw.ShaderModuleCreateInfo, a *raw.AllocationCallbacks, module *raw.ShaderModule) raw.Result {
	return l.noteIf(l.Commands.CreateShaderModule(d, info, a, module), func() {
		l.modules[*module] = usageOf(unsafe.Slice(info.PCode, info.CodeSize/4))
	})
}

// DestroyShaderModule forgets a module.
func (l *Layer) DestroyShaderModule(d raw.Device, module raw.ShaderModule, a *raw.AllocationCallbacks) {
	l.note(func() { delete(l.modules, module) })
	l.Commands.DestroyShaderModule(d, module, a)
}

// CreateComputePipelines notes the module of each pipeline.
func (l *Layer) CreateComputePipelines(d raw.Device, cache raw.PipelineCache, count uint32, infos *raw.ComputePipelineCreateInfo,
	a *raw.AllocationCallbacks, pipelines *raw.Pipeline,
) raw.Result {
	return l.noteIf(l.Commands.CreateComputePipelines(d, cache, count, infos, a, pipelines), func() {
		for i, pipeline := range unsafe.Slice(pipelines, count) {
			l.pipelines[pipeline] = l.modules[unsafe.Slice(infos, count)[i].Stage.Module]
		}
	})
}

// DestroyPipeline forgets a pipeline.
func (l *Layer) DestroyPipeline(d raw.Device, pipeline raw.Pipeline, a *raw.AllocationCallbacks) {
	l.note(func() { delete(l.pipelines, pipeline) })
	l.Commands.DestroyPipeline(d, pipeline, a)
}

// CreateBufferView notes the bytes of a view.
func (l *Layer) CreateBufferView(d raw.Device, info *raw.BufferViewCreateInfo, a *raw.AllocationCallbacks, view *raw.BufferView) raw.Result {
	return l.noteIf(l.Commands.CreateBufferView(d, info, a, view), func() {
		l.views[*view] = extentOf(info.Buffer, info.Offset, info.Range)
	})
}

// DestroyBufferView forgets a view.
func (l *Layer) DestroyBufferView(d raw.Device, view raw.BufferView, a *raw.AllocationCallbacks) {
	l.note(func() { delete(l.views, view) })
	l.Commands.DestroyBufferView(d, view, a)
}

// AllocateDescriptorSets notes the pool of each set.
func (l *Layer) AllocateDescriptorSets(d raw.Device, info *raw.DescriptorSetAllocateInfo, sets *raw.DescriptorSet) raw.Result {
	return l.noteIf(l.Commands.AllocateDescriptorSets(d, info, sets), func() {
		for _, set := range unsafe.Slice(sets, info.DescriptorSetCount) {
			l.sets[set] = descriptorSet{info.DescriptorPool, map[uint32]extent{}}
		}
	})
}

// DestroyDescriptorPool forgets a pool's sets.
func (l *Layer) DestroyDescriptorPool(d raw.Device, pool raw.DescriptorPool, a *raw.AllocationCallbacks) {
	l.note(func() {
		maps.DeleteFunc(l.sets, func(_ raw.DescriptorSet, set descriptorSet) bool { return set.pool == pool })
	})
	l.Commands.DestroyDescriptorPool(d, pool, a)
}

// UpdateDescriptorSets notes the bytes of each binding.
func (l *Layer) UpdateDescriptorSets(d raw.Device, count uint32, writes *raw.WriteDescriptorSet, copyCount uint32, copies *raw.CopyDescriptorSet) {
	l.note(func() {
		for _, w := range unsafe.Slice(writes, count) {
			if bindings := l.sets[w.DstSet].bindings; w.DescriptorType == raw.DescriptorTypeUniformTexelBuffer {
				bindings[w.DstBinding] = l.views[*w.PTexelBufferView]
			} else {
				bindings[w.DstBinding] = extentOf(w.PBufferInfo.Buffer, w.PBufferInfo.Offset, w.PBufferInfo.Range)
			}
		}
	})
	l.Commands.UpdateDescriptorSets(d, count, writes, copyCount, copies)
}
