package spirv

import (
	"fmt"

	"github.com/lux/lux/ir"
)

func (e *emitter) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case nil:
	case ir.Block:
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
	e.code.add(opSelectionMerge, merge, selectionControlNone)
	e.code.add(opBranchConditional, cond, labels[0], labels[1])
	for i, side := range [2]func(){then, otherwise} {
		e.code.add(opLabel, labels[i])
		e.values.Scope(side)
		e.code.add(opBranch, merge)
	}
	e.code.add(opLabel, merge)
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
	word := e.typeOf(ir.Index)
	counter, last := e.variable(storageClassFunction, word), e.expr(s.Var.Max)
	e.code.add(opStore, counter, e.expr(s.Var.Min))
	header, body, next, merge := e.newID(), e.newID(), e.newID(), e.newID()
	e.code.add(opBranch, header)

	e.code.add(opLabel, header)
	i := e.value(opLoad, word, counter)
	more := e.value(opSLessThanEqual, e.typeOf(ir.Bool), i, last)
	e.code.add(opLoopMerge, merge, next, loopControlNone)
	e.code.add(opBranchConditional, more, body, merge)

	e.code.add(opLabel, body)
	e.values.Clobber(s.Body)
	e.values.Scope(func() {
		e.values.Set(s.Var.Expr(), i)
		e.stmt(s.Body)
	})
	e.code.add(opBranch, next)

	e.code.add(opLabel, next)
	e.code.add(opStore, counter, e.value(opIAdd, word, i, e.word(1)))
	e.code.add(opBranch, header)
	e.code.add(opLabel, merge)
}
