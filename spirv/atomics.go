package spirv

import "github.com/lux/lux/ir"

var atomics = map[ir.Op]choice{
	ir.OpAdd: {opAtomicFAddEXT, opAtomicIAdd, opAtomicIAdd, 0},
	ir.OpMin: {signed: opAtomicSMin, unsigned: opAtomicUMin},
	ir.OpMax: {signed: opAtomicSMax, unsigned: opAtomicUMax},
	ir.OpAnd: {signed: opAtomicAnd, unsigned: opAtomicAnd},
	ir.OpOr:  {signed: opAtomicOr, unsigned: opAtomicOr},
	ir.OpXor: {signed: opAtomicXor, unsigned: opAtomicXor},
}

// atomic combines value with a cell, and gives what that held.
func (e *emitter) atomic(op ir.Op, t ir.Type, pointer, value id) id {
	return e.relaxed(atomics[op].of(t), t, pointer, value)
}

// relaxed emits an atomic instruction that orders no other access.
func (e *emitter) relaxed(op uint32, t ir.Type, pointer id, operands ...id) id {
	if t.IsFloat() {
		e.capability(capabilityAtomicFloat32AddEXT)
		e.extension("SPV_EXT_shader_atomic_float_add")
	} else if t.Bits == 64 {
		e.capability(capabilityInt64Atomics)
	}
	return e.value(op, e.typeOf(t), append([]id{pointer, e.word(scopeDevice), e.word(memorySemanticsRelaxed)}, operands...)...)
}

func (e *emitter) exchange(s *ir.Exchange) {
	t := s.Old.Type
	old := e.variable(storageClassFunction, e.typeOf(t))
	e.access(s.Func, t, e.expr(s.Index), s.Index, func(pointer id) {
		if s.Op != ir.Plain {
			e.code.add(opStore, old, e.atomic(s.Op, t, pointer, e.expr(s.Value)))
			return
		}
		e.code.add(opStore, old, e.relaxed(opAtomicLoad, t, pointer))
		e.repeatUntil(func() id {
			expected := e.value(opLoad, e.typeOf(t), old)
			e.values.Set(s.Old.Expr(), expected)
			found := e.relaxed(opAtomicCompareExchange, t, pointer, e.word(memorySemanticsRelaxed), e.expr(s.Value), expected)
			e.code.add(opStore, old, found)
			return e.value(opIEqual, e.typeOf(ir.Bool), found, expected)
		})
	})
	e.values.Set(s.Old.Expr(), e.value(opLoad, e.typeOf(t), old))
	e.values.Clobber(s)
	e.stmt(s.Body)
}

// repeatUntil emits a structured loop around body, which gives the condition for ending it.
func (e *emitter) repeatUntil(body func() id) {
	header, start, next, merge := e.newID(), e.newID(), e.newID(), e.newID()
	e.code.add(opBranch, header)
	e.code.add(opLabel, header)
	e.code.add(opLoopMerge, merge, next, loopControlNone)
	e.code.add(opBranch, start)
	e.code.add(opLabel, start)
	e.values.Scope(func() { e.code.add(opBranchConditional, body(), merge, next) })
	e.code.add(opLabel, next)
	e.code.add(opBranch, header)
	e.code.add(opLabel, merge)
}

var subgroupOps = map[ir.Op]choice{
	ir.OpAdd: {opGroupNonUniformFAdd, opGroupNonUniformIAdd, opGroupNonUniformIAdd, 0},
	ir.OpMul: {opGroupNonUniformFMul, opGroupNonUniformIMul, opGroupNonUniformIMul, 0},
	ir.OpMin: {opGroupNonUniformFMin, opGroupNonUniformSMin, opGroupNonUniformUMin, 0},
	ir.OpMax: {opGroupNonUniformFMax, opGroupNonUniformSMax, opGroupNonUniformUMax, 0},
	ir.OpAnd: {signed: opGroupNonUniformBitwiseAnd, unsigned: opGroupNonUniformBitwiseAnd},
	ir.OpOr:  {signed: opGroupNonUniformBitwiseOr, unsigned: opGroupNonUniformBitwiseOr},
	ir.OpXor: {signed: opGroupNonUniformBitwiseXor, unsigned: opGroupNonUniformBitwiseXor},
}

// combine asks nothing of how invocations are dealt to subgroups, or of which are active.
func (e *emitter) combine(s *ir.Combine) {
	e.capability(capabilityGroupNonUniformVote)
	e.capability(capabilityGroupNonUniformArithmetic)
	t, flag, subgroup := e.typeOf(s.Var.Type), e.typeOf(ir.Bool), e.word(scopeSubgroup)
	key, value := e.expr(s.Key), e.expr(s.Value)
	agree := e.value(opGroupNonUniformAllEqual, flag, subgroup, key)
	total := e.value(subgroupOps[s.Op].of(s.Var.Type), t, subgroup, groupOperationReduce, value)
	e.values.Set(s.Var.Expr(), e.value(opSelect, t, agree, total, value))
	runs := e.value(opLogicalOr, flag, e.value(opLogicalNot, flag, agree), e.value(opGroupNonUniformElect, flag, subgroup))
	e.branch(runs, func() { e.stmt(s.Body) }, func() {})
}
