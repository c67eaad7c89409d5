package spirv

import (
	"fmt"

	"github.com/lux/lux/ir"
)

func (e *emitter) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case nil:
	case ir.Block:
		if e.fetchesAhead {
			e.fetchAhead(s)
		}
		for _, c := range s {
			e.stmt(c)
		}
	case *ir.Let:
		e.values.Set(s.Var.Expr(), e.expr(s.Value))
		e.stmt(s.Body)
	case *ir.If:
		e.branch(e.expr(s.Cond), func() { e.stmt(s.Then) }, func() { e.stmt(s.Else) })
	case *ir.For:
		e.loop(s)
	case *ir.Allocate:
		e.allocate(s)
		e.stmt(s.Body)
	case *ir.Store:
		e.store(s)
	case *ir.Exchange:
		e.exchange(s)
	case *ir.Combine:
		e.combine(s)
	case ir.Barrier:
		e.code.add(opControlBarrier, e.word(scopeWorkgroup), e.word(scopeWorkgroup),
			e.word(memorySemanticsAcquireRelease|memorySemanticsWorkgroupMemory))
		e.values.Clobber(e.kernel.Body)
	default:
		panic(fmt.Sprintf("spirv: a kernel holds a %T", s))
	}
}

// branch emits a structured selection.
func (e *emitter) branch(cond id, then, otherwise func()) {
	labels, merge := [2]id{e.newID(), e.newID()}, e.newID()
	cond = e.unforeseen(cond)
	e.code.add(opSelectionMerge, merge, selectionControlNone)
	e.code.add(opBranchConditional, cond, labels[0], labels[1])
	for i, side := range [2]func(){then, otherwise} {
		e.code.add(opLabel, labels[i])
		e.values.Scope(side)
		e.code.add(opBranch, merge)
	}
	e.code.add(opLabel, merge)
}

// unforeseen hides from lavapipe that a condition may depend only on scalars.
// It would put their values in the code, and so compile the kernel anew for every dispatch.
func (e *emitter) unforeseen(cond id) id {
	if e.unknownZero == 0 {
		return cond
	}
	t := e.typeOf(ir.Bool)
	return e.value(opLogicalAnd, t, cond, e.value(opIEqual, t, e.unknownZero, e.word(0)))
}

// lazy evaluates only the side of an OpIf that is taken.
func (e *emitter) lazy(x *ir.Expr) id {
	for _, shared := range append(e.values.Shared(x.Args[1]), e.values.Shared(x.Args[2])...) {
		e.expr(shared)
	}
	result := e.variable(storageClassFunction, e.typeOf(x.Type))
	side := func(value *ir.Expr) func() { return func() { e.code.add(opStore, result, e.expr(value)) } }
	e.branch(e.expr(x.Args[0]), side(x.Args[1]), side(x.Args[2]))
	return e.value(opLoad, e.typeOf(x.Type), result)
}

// loop emits a structured loop. Its counter is a variable, which drivers keep in a register.
func (e *emitter) loop(s *ir.For) {
	word, boolean := e.typeOf(ir.Index), e.typeOf(ir.Bool)
	counter, last, first := e.variable(storageClassFunction, word), e.expr(s.Var.Max), e.expr(s.Var.Min)
	e.code.add(opStore, counter, first)
	fixed := s.Var.Min.Op == ir.OpConst && s.Var.Max.Op == ir.OpConst
	if e.unknownZero != 0 && !fixed {
		last = e.value(opIAdd, word, last, e.unknownZero) // as in unforeseen
	}
	more := func(i id) id { return e.value(opSLessThanEqual, boolean, i, last) }
	switch {
	case !e.testsLast:
		e.repeat(s, counter, more, nil)
	case fixed && int64(s.Var.Min.Bits) <= int64(s.Var.Max.Bits):
		e.repeat(s, counter, nil, more)
	default:
		e.branch(more(first), func() { e.repeat(s, counter, nil, more) }, func() {})
	}
}

// repeat emits the steps of a loop, with a test of its counter either before each or after.
func (e *emitter) repeat(s *ir.For, counter id, before, after func(i id) id) {
	word := e.typeOf(ir.Index)
	header, body, next, merge := e.newID(), e.newID(), e.newID(), e.newID()
	goOn := func(test func(id) id, i, to id) (op uint32, operands []uint32) {
		if test == nil {
			return opBranch, []uint32{to}
		}
		return opBranchConditional, []uint32{test(i), to, merge}
	}
	e.code.add(opBranch, header)

	e.code.add(opLabel, header)
	i := e.value(opLoad, word, counter)
	op, operands := goOn(before, i, body)
	e.code.add(opLoopMerge, merge, next, loopControlNone)
	e.code.add(op, operands...)

	e.code.add(opLabel, body)
	e.values.Clobber(s.Body)
	e.values.Scope(func() {
		e.values.Set(s.Var.Expr(), i)
		e.stmt(s.Body)
	})
	e.code.add(opBranch, next)

	e.code.add(opLabel, next)
	following := e.value(opIAdd, word, i, e.word(1))
	e.code.add(opStore, counter, following)
	op, operands = goOn(after, following, header)
	e.code.add(op, operands...)
	e.code.add(opLabel, merge)
}
