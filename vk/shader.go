package vk

import (
	"errors"
	"fmt"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

const (
	spirvMagic       = 0x07230203
	spirvHeaderWords = 5
	texelBytes       = 16
)

// bindings describes the buffers that follow a shader's uniform buffer at binding 0.
type bindings struct {
	storage int
	texels  uint64 // those among them that are texel buffers
}

func (b bindings) descriptorType(binding int) uint32 {
	switch {
	case binding == 0:
		return raw.DescriptorTypeUniformBuffer
	case b.texels>>(binding-1)&1 != 0:
		return raw.DescriptorTypeUniformTexelBuffer
	}
	return raw.DescriptorTypeStorageBuffer
}

// A shaderLayout has those bindings, and push constants.
type shaderLayout struct {
	set      raw.DescriptorSetLayout
	pipeline raw.PipelineLayout
	bindings
}

// A shader is a compute pipeline.
type shader struct {
	d        *Device
	pipeline raw.Pipeline
	layout   shaderLayout
}

// Free destroys the pipeline.
func (s *shader) Free() { s.d.discard(s) }

func (s *shader) destroy() { s.d.api.DestroyPipeline(s.d.device, s.pipeline, nil) }

// NewShader compiles SPIR-V that has the given number of storage bindings.
func (d *Device) NewShader(code *plan.Code, storage int) (plan.Shader, error) {
	if err := d.enter(false); err != nil {
		return nil, err
	}
	defer d.leave()
	s, err := d.compile(code, storage, 0)
	if err != nil {
		return nil, err
	}
	d.adopt(s)
	return s, nil
}

func (d *Device) compile(code *plan.Code, storage int, flags uint32) (*shader, error) {
	if code == nil || len(code.SPIRV) <= spirvHeaderWords || code.SPIRV[0] != spirvMagic {
		return nil, errors.New("the code is not SPIR-V")
	}
	if most := d.info.Limits.MaxStorageBuffers; storage < 0 || storage > most {
		return nil, fmt.Errorf("it binds %d buffers, and %s allows %d", storage, d.info.Name, most)
	}
	layout, err := d.layout(bindings{storage, code.Texels})
	if err != nil {
		return nil, err
	}
	var module raw.ShaderModule
	source := raw.New(raw.ShaderModuleCreateInfo{CodeSize: uintptr(4 * len(code.SPIRV)), PCode: &code.SPIRV[0]})
	if err := d.check("vkCreateShaderModule", d.api.CreateShaderModule(d.device, source, nil, &module)); err != nil {
		return nil, err
	}
	defer d.api.DestroyShaderModule(d.device, module, nil)
	info := raw.New(raw.ComputePipelineCreateInfo{
		Stage:  *raw.New(raw.PipelineShaderStageCreateInfo{Stage: raw.ShaderStageComputeBit, Module: module, PName: raw.CString("main")}),
		Layout: layout.pipeline, Flags: flags,
	})
	s := &shader{d: d, layout: layout}
	if err := d.check("vkCreateComputePipelines", d.api.CreateComputePipelines(d.device, 0, 1, info, nil, &s.pipeline)); err != nil {
		return nil, err
	}
	return s, nil
}

func (d *Device) layout(b bindings) (shaderLayout, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if l, ok := d.layouts[b]; ok {
		return l, nil
	}
	list := make([]raw.DescriptorSetLayoutBinding, 1+b.storage)
	for i := range list {
		list[i] = raw.DescriptorSetLayoutBinding{
			Binding: uint32(i), DescriptorType: b.descriptorType(i), DescriptorCount: 1, StageFlags: raw.ShaderStageComputeBit,
		}
	}
	l := shaderLayout{bindings: b}
	set := raw.New(raw.DescriptorSetLayoutCreateInfo{BindingCount: uint32(len(list)), PBindings: &list[0]})
	if err := d.check("vkCreateDescriptorSetLayout", d.api.CreateDescriptorSetLayout(d.device, set, nil, &l.set)); err != nil {
		return l, err
	}
	pipeline := raw.New(raw.PipelineLayoutCreateInfo{
		SetLayoutCount: 1, PSetLayouts: &l.set, PushConstantRangeCount: 1,
		PPushConstantRanges: &raw.PushConstantRange{StageFlags: raw.ShaderStageComputeBit, Size: 4 * plan.MaxPush},
	})
	if err := d.check("vkCreatePipelineLayout", d.api.CreatePipelineLayout(d.device, pipeline, nil, &l.pipeline)); err != nil {
		d.api.DestroyDescriptorSetLayout(d.device, l.set, nil)
		return l, err
	}
	d.layouts[b] = l
	return l, nil
}

func (d *Device) destroyLayout(l shaderLayout) {
	d.api.DestroyPipelineLayout(d.device, l.pipeline, nil)
	d.api.DestroyDescriptorSetLayout(d.device, l.set, nil)
}
