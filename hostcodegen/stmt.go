package hostcodegen

import (
	"fmt"

	"github.com/lux/lux/ir"
)

func (f *function) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case nil:
	case ir.Block:
		f.block(s)
	case *ir.Let:
		f.values.Set(s.Var.Expr(), f.expr(s.Value))
		f.stmt(s.Body)
	case *ir.If:
		f.branch(f.expr(s.Cond), func() { f.stmt(s.Then) }, func() { f.stmt(s.Else) })
	case *ir.For:
		f.loop(s)
	case *ir.Allocate:
		f.memory[s.Func] = f.allocate(s)
		f.stmt(s.Body)
	case *ir.Store:
		if f.atHand == nil {
			f.having([]*ir.Expr{s.Value}, func() { f.expr(s.Value) })
		}
		if s.Pred == nil {
			f.store(s)
		} else {
			f.maskedStore(s)
		}
		f.values.Clobber(s)
	case *ir.Exchange:
		f.values.Set(s.Old.Expr(), f.exchange(s))
		f.values.Clobber(s)
		f.stmt(s.Body)
	case *ir.Prefetch:
		f.prefetch(s.Cell)
	default:
		panic(fmt.Sprintf("hostcodegen: a kernel holds a %T", s))
	}
}

func (f *function) branch(cond value, then, otherwise func()) {
	labels, merge := [2]string{f.name("then"), f.name("else")}, f.name("merge")
	f.line("br %v, label %%%s, label %%%s", cond, labels[0], labels[1])
	for i, side := range [2]func(){then, otherwise} {
		f.label(labels[i])
		f.values.Scope(side)
		f.line("br label %%%s", merge)
	}
	f.label(merge)
}

// local makes room for one value, which LLVM then keeps in a register.
func (f *function) local(t string) value {
	v := value{"ptr", f.name("%local")}
	fmt.Fprintf(&f.entry, "  %s = alloca %s\n", v.name, t)
	return v
}

func (f *function) loop(s *ir.For) {
	first, last := f.expr(s.Var.Min), f.expr(s.Var.Max)
	enter, body, latch, done, next := f.name("enter"), f.name("loop"), f.name("latch"), f.name("done"), f.name("%next")
	some := f.inst("i1", "icmp sle %v, %s", first, last.name)
	f.line("br %v, label %%%s, label %%%s", some, enter, done)
	f.label(enter)
	f.line("br label %%%s", body)

	f.label(body)
	i := f.inst("i64", "phi i64 [%s, %%%s], [%s, %%%s]", first.name, enter, next, latch)
	f.values.Clobber(s.Body)
	f.values.Scope(func() {
		f.values.Set(s.Var.Expr(), i)
		f.stmt(s.Body)
	})
	if polls(s) {
		f.poll()
	}
	f.line("br label %%%s", latch)

	f.label(latch)
	f.line("%s = add nsw %v, 1", next, i)
	more := f.inst("i1", "icmp slt %v, %s", i, last.name)
	f.line("br %v, label %%%s, label %%%s", more, body, done)
	f.label(done)
}

func (f *function) allocate(s *ir.Allocate) value {
	if s.Memory == ir.Scratch {
		return f.inst("ptr", "getelementptr i8, ptr %%scratch, %v", f.expr(s.Offset))
	}
	size, _ := s.Size.AsInt()
	v := value{"ptr", f.name("%stack")}
	fmt.Fprintf(&f.entry, "  %s = alloca [%d x i8], align %d\n", v.name, max(size, 1)*int64(s.Func.Type.Bytes()), f.host.VectorBytes())
	return v
}
