package spirv

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// An array is an allocation inside a kernel.
type array struct {
	variable id
	class    uint32
	element  ir.Type
}

func (e *emitter) allocate(s *ir.Allocate) {
	a := array{class: storageClassFunction}
	if s.Memory == ir.Shared {
		// Copies of one allocation never run in the same workgroup, so they share.
		if _, ok := e.arrays[s.Func]; ok {
			return
		}
		a.class = storageClassWorkgroup
	}
	a.element = s.Func.Type.WithBits(max(int(s.Func.Type.Bits), 32))
	// Only an integer can be compared and exchanged, and an array has just one type.
	if a.element.IsBool() || s.Func.Type.IsHalf() || slices.ContainsFunc(ir.All[*ir.Exchange](e.kernel.Body), func(x *ir.Exchange) bool { return x.Func == s.Func }) {
		a.element = a.element.WithKind(ir.KindUint)
	}
	size, _ := s.Size.AsInt()
	a.variable = e.variable(a.class, e.declareType(opTypeArray, e.typeOf(a.element), e.word(int(max(size, 1)))))
	e.arrays[s.Func] = a
}

// view is a binding seen as an array of t. One binding may have several.
func (e *emitter) view(buf ir.KernelBuffer, binding int, t ir.Type) id {
	element := e.typeOf(t)
	return e.once(fmt.Sprint("view", binding, element), func() id {
		list := e.once(fmt.Sprint("list", element), func() id {
			list := e.newType(opTypeRuntimeArray, element)
			e.decorate(list, decorationArrayStride, uint32(t.Bytes())*uint32(t.Lanes))
			return list
		})
		v := e.block(storageClassStorageBuffer, 0, list)
		e.bind(v, binding)
		if buf.Write {
			e.decorate(v, decorationAliased)
		} else {
			e.decorate(v, decorationNonWritable)
		}
		return v
	})
}

// access calls use with a pointer to the index'th value of type t in f's memory.
// If that is divided among bindings, use is called in one branch for each that the index's formula can reach.
func (e *emitter) access(f *ir.Func, t ir.Type, index id, formula *ir.Expr, use func(pointer id)) {
	if a, ok := e.arrays[f]; ok {
		use(e.value(opAccessChain, e.pointerTo(a.class, e.typeOf(t)), a.variable, index))
		return
	}
	buf, binding := e.bufferOf(f)
	at := func(part int, index id) {
		use(e.value(opAccessChain, e.pointerTo(storageClassStorageBuffer, e.typeOf(t)), e.view(buf, binding+part, t), e.word(0), index))
	}
	if buf.Parts == 1 {
		at(0, index)
		return
	}
	word, perPart := e.typeOf(ir.Uint32), int(buf.PartBytes)/(t.Bytes()*int(t.Lanes))
	part := e.value(opShiftRightLogical, word, index, e.word(bits.TrailingZeros(uint(perPart))))
	within := e.value(opBitwiseAnd, word, index, e.word(perPart-1))
	reach := simplify.New().Range(formula)
	partOf := func(i int64) int { return int(min(max(i/int64(perPart), 0), int64(buf.Parts-1))) }
	for p := partOf(reach.Min); p <= partOf(reach.Max); p++ {
		e.branch(e.value(opIEqual, e.typeOf(ir.Bool), part, e.word(p)), func() { at(p, within) }, func() {})
	}
}

// bufferOf finds f among the kernel's buffers, and its first binding.
func (e *emitter) bufferOf(f *ir.Func) (ir.KernelBuffer, int) {
	binding := 1
	for _, buf := range e.kernel.Buffers {
		if buf.Func == f {
			return buf, binding
		}
		binding += buf.Parts
	}
	return ir.KernelBuffer{Parts: 1}, 0
}

func (e *emitter) load(x *ir.Expr) (result id) {
	t, index := e.typeOf(x.Type), e.expr(x.Args[0])
	buf, binding := e.bufferOf(x.Func)
	if e.fetches(x.Func) {
		return e.fetch(binding, x.Type, index)
	}
	if buf.Parts == 1 {
		held := e.heldAs(x.Func, x.Type)
		e.access(x.Func, held, index, x.Args[0], func(pointer id) { result = e.value(opLoad, e.typeOf(held), pointer) })
		return e.bitcast(x.Type, held, result)
	}
	held := e.variable(storageClassFunction, t)
	e.access(x.Func, x.Type, index, x.Args[0], func(pointer id) { e.code.add(opStore, held, e.value(opLoad, t, pointer)) })
	return e.value(opLoad, t, held)
}

func (e *emitter) store(s *ir.Store) {
	index, value, t := e.expr(s.Index), e.expr(s.Value), e.heldAs(s.Func, s.Value.Type)
	if e.arrays[s.Func].class != storageClassFunction {
		index, value = e.finished(ir.Uint32, index), e.finished(s.Value.Type, value)
	}
	from := s.Value.Type
	if e.storesPairs && from.IsVector() {
		t = ir.Uint64.WithLanes(int(from.Lanes) / 2)
	}
	write := func() {
		e.access(s.Func, t, index, s.Index, func(pointer id) {
			if s.Atomic != ir.Plain {
				e.atomic(s.Atomic, s.Value.Type, pointer, value)
			} else {
				e.code.add(opStore, pointer, e.bitcast(t, from, value))
			}
		})
	}
	if s.Pred == nil {
		write()
	} else {
		e.branch(e.expr(s.Pred), write, func() {})
	}
	e.values.Clobber(s)
}

// finished hides from lavapipe how some 32-bit integers were computed. It stores them in a loop over its lanes,
// into which its LLVM would move all their arithmetic, as scalars. Version 15 also aborts there on a narrowed average.
func (e *emitter) finished(t ir.Type, value id) id {
	if e.unknownZero == 0 || !t.IsInteger() || t.Bits != 32 {
		return value
	}
	zero := e.unknownZero
	if t.IsVector() {
		zero = e.value(opCompositeConstruct, e.typeOf(t), slices.Repeat([]id{zero}, int(t.Lanes))...)
	}
	return e.value(opExtInst, e.typeOf(t), e.glsl, glslUMax, value, zero)
}

// heldAs is the type by which f's memory is reached for values of type t.
func (e *emitter) heldAs(f *ir.Func, t ir.Type) ir.Type {
	if a, ok := e.arrays[f]; ok {
		return a.element
	}
	return t
}

func (e *emitter) bitcast(to, from ir.Type, value id) id {
	if e.typeOf(to) == e.typeOf(from) {
		return value
	}
	return e.value(opBitcast, e.typeOf(to), value)
}
