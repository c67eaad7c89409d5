// Package spirv turns one lowered kernel into a SPIR-V 1.3 compute shader.
//
// Binding 0 is a uniform buffer of the kernel's scalars, and its other buffers
// follow. The push constants give the first workgroup of the dispatch along three
// axes, and then the bounds of each span.
package spirv

//go:generate go run ../tools/spirvgen

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

type emitter struct {
	module
	kernel *ir.Kernel
	values *ir.Values[id]
	glsl   id
	// inputs lists the built-in variables, which the entry point must name.
	inputs []id
	// texels is the Code's field of that name.
	texels uint64
	// arrays holds the variable of each allocation.
	arrays map[*ir.Func]array
	// unknownZero, if it is set, is a 0 that the driver cannot foresee.
	unknownZero id
	// storesPairs says that the device stores a vector a component at a time, so that a quad is best two 64-bit words.
	storesPairs bool
	// testsLast says that it runs a loop's body even once the test has failed, so that the test is best at the end.
	testsLast bool
	// fetchesAhead says that it runs a kernel on a processor, which sees only a few instructions ahead.
	fetchesAhead bool
}

// Emit compiles a device kernel for a device with the given capabilities.
func Emit(k *ir.Kernel, caps plan.Capabilities) *plan.Code {
	e := &emitter{module: module{known: map[string]id{}}, kernel: k, values: ir.NewValues[id](k.Body), arrays: map[*ir.Func]array{}}
	e.texels = texelBindings(k, caps)
	e.storesPairs, e.testsLast, e.fetchesAhead = caps.PrefersTexels && caps.Int64, caps.RunsBothBranches, caps.PrefersTexels
	main := e.newID()
	e.glsl = e.newID()
	e.capability(capabilityShader)
	// Some devices load a uniform value only once if that is outside all branches.
	e.loadScalars()
	e.loadPosition(caps)
	e.stmt(k.Body)

	e.header.add(opExtInstImport, append([]uint32{e.glsl}, text("GLSL.std.450")...)...)
	e.header.add(opMemoryModel, addressingModelLogical, memoryModelGLSL450)
	e.header.add(opEntryPoint, append(append([]uint32{executionModelGLCompute, main}, text("main")...), e.inputs...)...)
	e.header.add(opExecutionMode, main, executionModeLocalSize, uint32(k.Threads), 1, 1)
	e.controlFloats(main, ir.Float32, caps.PreserveNaN32, caps.RoundToEven32)
	e.controlFloats(main, ir.Float64, caps.PreserveNaN64, caps.RoundToEven64)
	return &plan.Code{Name: k.Name, SPIRV: e.words(main), Texels: e.texels}
}

// controlFloats asks, where it can, that values of type t be kept as in IEEE 754. A driver
// may otherwise assume that they are finite, and round them in either direction.
func (e *emitter) controlFloats(main id, t ir.Type, preserveNaN, roundToEven bool) {
	if !slices.ContainsFunc(ir.Exprs(e.kernel.Body), ir.Contains(func(x *ir.Expr) bool { return x.Type == t })) {
		return
	}
	ask := func(capability, mode uint32) {
		e.capability(capability)
		e.extension("SPV_KHR_float_controls")
		e.header.add(opExecutionMode, main, mode, uint32(t.Bits))
	}
	if preserveNaN {
		ask(capabilitySignedZeroInfNanPreserve, executionModeSignedZeroInfNanPreserve)
	}
	if roundToEven {
		ask(capabilityRoundingModeRTE, executionModeRoundingModeRTE)
	}
}

// block declares a variable whose members have the given types, stride bytes apart.
func (e *emitter) block(class uint32, stride int, members ...id) id {
	t := e.newType(opTypeStruct, members...)
	e.decorate(t, decorationBlock)
	for i := range members {
		e.decorations.add(opMemberDecorate, t, uint32(i), decorationOffset, uint32(i*stride))
	}
	return e.variable(class, t)
}

func (e *emitter) bind(v id, binding int) {
	e.decorate(v, decorationDescriptorSet, 0)
	e.decorate(v, decorationBinding, uint32(binding))
}

func (e *emitter) loadMember(class uint32, block id, i int, t id) id {
	return e.value(opLoad, t, e.value(opAccessChain, e.pointerTo(class, t), block, e.word(i)))
}

func (e *emitter) loadScalars() {
	var types []id
	for _, v := range e.kernel.Scalars {
		types = append(types, e.typeOf(v.Type))
	}
	if len(types) == 0 {
		return
	}
	block := e.block(storageClassUniform, ir.ScalarBytes, types...)
	e.bind(block, 0)
	for i, v := range e.kernel.Scalars {
		e.values.Set(v.Expr(), e.loadMember(storageClassUniform, block, i, types[i]))
	}
}

func (e *emitter) builtIn(which uint32) id {
	t := e.typeOf(ir.Uint32.WithLanes(3))
	v := e.variable(storageClassInput, t)
	e.decorate(v, decorationBuiltIn, which)
	e.inputs = append(e.inputs, v)
	return e.value(opLoad, t, v)
}

// loadPosition gives values to the variables that say which part of the work this is.
func (e *emitter) loadPosition(caps plan.Capabilities) {
	k, word := e.kernel, e.typeOf(ir.Uint32)
	const axes = 3
	members := make([]id, axes+2*len(k.Spans))
	for i := range members {
		members[i] = word
	}
	push := e.block(storageClassPushConstant, 4, members...)
	pushed := func(i int) id { return e.loadMember(storageClassPushConstant, push, i, word) }

	group := e.builtIn(builtInWorkgroupId)
	for d, v := range k.Blocks {
		e.values.Set(v.Expr(), e.value(opIAdd, word, e.value(opCompositeExtract, word, group, uint32(d)), pushed(d)))
	}
	thread := e.value(opCompositeExtract, word, e.builtIn(builtInLocalInvocationId), 0)
	if caps.MaxLoopTrips > 0 {
		// Lavapipe runs the lanes past the end of a workgroup through loops, and they count against its cap.
		thread = e.value(opExtInst, word, e.glsl, glslUMin, thread, e.word(k.Threads-1))
		e.unknownZero = e.value(opShiftRightLogical, word, e.value(opCompositeExtract, word, group, 0), e.word(31))
	}
	e.values.Set(k.Thread.Expr(), thread)
	for i, s := range k.Spans {
		e.values.Set(s.First.Expr(), pushed(axes+2*i))
		e.values.Set(s.Last.Expr(), pushed(axes+2*i+1))
	}
}
