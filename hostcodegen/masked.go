package hostcodegen

import (
	"fmt"
	"strconv"

	"github.com/lux/lux/ir"
)

// maskedAccess gives the name of the intrinsic for an access at a vector of indices,
// of the two that it is offered, and the address or addresses that it takes.
func (f *function) maskedAccess(t ir.Type, memory *ir.Func, index *ir.Expr, dense, scattered string) (name string, at value) {
	if index.IsDense() {
		return "masked." + dense + suffix(t) + ".p0", f.address(t, memory, index)
	}
	// LLVM 15 does not see that a vector of addresses reaches a memory's own, and moves its other accesses past this one.
	base := f.opaque(f.memory[memory], "r")
	at = f.inst(fmt.Sprintf("<%d x ptr>", t.Lanes), "getelementptr %s, %v, %v", laneType(t), base, f.expr(index))
	return fmt.Sprintf("masked.%s%s.v%dp0", scattered, suffix(t), t.Lanes), at
}

// mask gives the lanes of an access, in a form that LLVM cannot find to be constant.
// LLVM 22 makes a narrowing store of one known lane a store of the whole wide value.
func (f *function) mask(lanes *ir.Expr) value {
	set := f.inst("i1", "trunc %v to i1", f.opaqueConstant(value{"i32", "1"}, "r"))
	all := f.splat(lanes.Type, set)
	return f.inst(all.t, "and %v, %s", f.expr(lanes), all.name)
}

func alignment(t ir.Type) value { return value{"i32", strconv.Itoa(t.Bytes())} }

// maskedLoad touches no memory, and gives zero, in the lanes that its second operand leaves out.
func (f *function) maskedLoad(e *ir.Expr) value {
	name, at := f.maskedAccess(e.Type, e.Func, e.Args[0], "load", "gather")
	return f.intrinsic(typeOf(e.Type), name, at, alignment(e.Type), f.mask(e.Args[1]), value{typeOf(e.Type), "zeroinitializer"})
}

func (f *function) maskedStore(s *ir.Store) {
	t := s.Value.Type
	name, at := f.maskedAccess(t, s.Func, s.Index, "store", "scatter")
	f.procedure(name, f.expr(s.Value), at, alignment(t), f.mask(s.Pred))
}

// procedure calls one of LLVM's own functions that has no result.
func (f *function) procedure(name string, args ...value) {
	f.declarations[fmt.Sprintf("declare void @llvm.%s(%s)", name, join(args, func(v value) string { return v.t }))] = true
	f.line("call void @llvm.%s(%s)", name, join(args, value.String))
}
