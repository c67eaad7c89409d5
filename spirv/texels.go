package spirv

import (
	"fmt"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/plan"
)

// texelBindings marks the buffers that are fetched as texels.
func texelBindings(k *ir.Kernel, caps plan.Capabilities) (marks uint64) {
	use := 0
	for _, buf := range k.Buffers {
		if caps.Fetches(buf, use) {
			marks |= 1 << use
		}
		use += buf.Parts
	}
	return marks
}

// fetch reads the index'th quad or word of a texel buffer.
func (e *emitter) fetch(binding int, t ir.Type, index id) id {
	word := e.typeOf(ir.Uint32)
	if !t.IsVector() {
		quad := e.fetch(binding, t.WithLanes(4), e.value(opShiftRightLogical, word, index, e.word(2)))
		return e.value(opVectorExtractDynamic, word, quad, e.value(opBitwiseAnd, word, index, e.word(3)))
	}
	e.capability(capabilitySampledBuffer)
	const no, sampled = 0, 1 // for depth, arrayed and multisampled; and read through a sampler's path
	image := e.declareType(opTypeImage, word, dimBuffer, no, no, no, sampled, imageFormatUnknown)
	v := e.once(fmt.Sprint("texels", binding), func() id {
		v := e.variable(storageClassUniformConstant, image)
		e.bind(v, binding)
		return v
	})
	return e.value(opImageFetch, e.typeOf(t), e.value(opLoad, image, v), index)
}

// fetchAhead makes all the fetches of a block's stores before the first of those, so that they wait for memory together.
func (e *emitter) fetchAhead(block ir.Block) {
	reads := ir.ReadsMemory()
	ahead := ir.NewRewriter(func(r *ir.Rewriter, x *ir.Expr) *ir.Expr {
		if x.Op == ir.OpIf {
			return x
		}
		if r.Operands(x); x.Op == ir.OpLoad && e.fetches(x.Func) && !reads(x.Args[0]) {
			e.expr(x)
		}
		return x
	})
	for _, s := range block {
		if store, ok := s.(*ir.Store); ok {
			ahead.Expr(store.Value)
		}
	}
}

func (e *emitter) fetches(f *ir.Func) bool {
	_, binding := e.bufferOf(f)
	return binding > 0 && e.texels>>(binding-1)&1 != 0
}
