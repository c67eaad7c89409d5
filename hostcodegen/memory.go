package hostcodegen

import (
	"fmt"

	"github.com/lux/lux/ir"
)

// element is the address of the index'th value of type t from base.
func (f *function) element(t ir.Type, base, index value) value {
	return f.inst("ptr", "getelementptr %s, %v, %v", typeOf(t.Elem()), base, index)
}

// address is where a scalar or dense access starts.
func (f *function) address(t ir.Type, memory *ir.Func, index *ir.Expr) value {
	if index.IsDense() {
		index = index.Args[0]
	}
	return f.element(t, f.memory[memory], f.expr(index))
}

// scattered calls access with the address of each lane of a vector of indices.
func (f *function) scattered(t ir.Type, memory *ir.Func, index *ir.Expr, access func(lane int, at value)) {
	if index.Op == ir.OpRamp {
		at, step := f.address(t, memory, index.Args[0]), f.expr(index.Args[1])
		for lane := range int(t.Lanes) {
			access(lane, at)
			at = f.element(t, at, step)
		}
		return
	}
	base := f.memory[memory]
	if shared, rest, ok := splitShared(index); ok {
		base, index = f.element(t, base, f.expr(shared)), rest
	}
	for index.Op == ir.OpCast && holdsEvery(index.Type, index.Args[0].Type) {
		index = index.Args[0]
	}
	for lane := range int(t.Lanes) {
		access(lane, f.element(t, base, f.wideLane(index, lane)))
	}
}

// holdsEvery reports whether a cast to t, an integer type, changes no value of type from.
func holdsEvery(t, from ir.Type) bool {
	if t.IsSigned() == from.IsSigned() {
		return from.IsInteger() && from.Bits <= t.Bits
	}
	return from.Kind == ir.KindUint && from.Bits < t.Bits
}

// splitShared takes from an index the part that all lanes have, unless what
// remains is a product or a sum, which could overflow without it.
func splitShared(index *ir.Expr) (shared, rest *ir.Expr, ok bool) {
	for i, a := range index.Args {
		if index.Op == ir.OpAdd && a.Op == ir.OpBroadcast {
			rest = index.Args[1-i]
			return a.Scalar(), rest, rest.Op != ir.OpAdd && rest.Op != ir.OpMul
		}
	}
	return nil, nil, false
}

// wideLane gives a lane of an integer vector as 64 bits. Moving a word at a time out
// of the vector unit, and shifting, is much faster than moving each lane.
func (f *function) wideLane(v *ir.Expr, i int) value {
	bits, lanes := int(v.Type.Bits), int(v.Type.Lanes)
	per := min(64/bits, lanes&-lanes)
	wordType := fmt.Sprint("i", per*bits)
	vectorType := fmt.Sprintf("<%d x %s>", lanes/per, wordType)
	words := f.inst(vectorType, "bitcast %v to %s", f.expr(v), vectorType)
	// Hiding the word stops LLVM from turning the shifts back into extractions.
	// A freeze would too, but LLVM 19 and 22 then lose the truncation of lane 0.
	lane := f.opaque(f.inst(wordType, "extractelement %v, i32 %d", words, i/per), "r")
	if per > 1 {
		lane = f.inst(laneType(v.Type), "trunc %v to %s", f.inst(wordType, "lshr %v, %d", lane, i%per*bits), laneType(v.Type))
	}
	return f.inst("i64", "%s %v to i64", choice{"", "sext", "zext"}.of(v.Type), lane)
}

func (f *function) load(e *ir.Expr) value {
	if len(e.Args) > 1 {
		return f.maskedLoad(e)
	}
	t, index := e.Type, e.Args[0]
	loadAt := func(t ir.Type, at value) value {
		return f.inst(typeOf(t), "load %s, %v, align %d", typeOf(t), at, t.Bytes())
	}
	if !t.IsVector() || index.IsDense() {
		if e.Bits != 0 {
			f.prefetchAt(f.element(t, f.address(t, e.Func, index), value{"i64", fmt.Sprint(e.Bits)}))
		}
		return loadAt(t, f.address(t, e.Func, index))
	}
	vector := value{typeOf(t), "poison"}
	f.scattered(t, e.Func, index, func(lane int, at value) {
		vector = f.inst(vector.t, "insertelement %v, %v, i32 %d", vector, loadAt(t.Elem(), at), lane)
	})
	return vector
}

var atomics = map[ir.Op]choice{
	ir.OpAdd: {"", "add", "add"}, ir.OpMin: {"", "min", "umin"}, ir.OpMax: {"", "max", "umax"},
	ir.OpAnd: {"", "and", "and"}, ir.OpOr: {"", "or", "or"}, ir.OpXor: {"", "xor", "xor"},
}

func (f *function) store(s *ir.Store) {
	t, v := s.Value.Type, f.expr(s.Value)
	storeAt := func(v, at value) {
		if s.Atomic == ir.Plain {
			f.line("store %v, %v, align %d", v, at, t.Bytes())
		} else {
			f.inst(v.t, "atomicrmw %s %v, %v monotonic", atomics[s.Atomic].of(t), at, v)
		}
	}
	if t.IsVector() && !s.Index.IsDense() {
		f.scattered(t, s.Func, s.Index, func(lane int, at value) {
			storeAt(f.inst(typeOf(t.Elem()), "extractelement %v, i32 %d", v, lane), at)
		})
		return
	}
	if at := f.address(t, s.Func, s.Index); f.streams(s) {
		f.streamAt(s, v, at)
	} else {
		storeAt(v, at)
	}
}

// exchange gives the value that it replaced.
func (f *function) exchange(s *ir.Exchange) value {
	t, at := typeOf(s.Old.Type), f.address(s.Old.Type, s.Func, s.Index)
	if s.Op != ir.Plain {
		return f.inst(t, "atomicrmw %s %v, %v monotonic", atomics[s.Op].of(s.Old.Type), at, f.expr(s.Value))
	}
	expected, try, done := f.local(t), f.name("try"), f.name("done")
	f.line("store %v, %v", f.inst(t, "load atomic %s, %v monotonic, align %d", t, at, s.Old.Type.Bytes()), expected)
	f.line("br label %%%s", try)
	f.label(try)
	old := f.inst(t, "load %s, %v", t, expected)
	f.values.Set(s.Old.Expr(), old)
	result := f.inst("{"+t+", i1}", "cmpxchg weak %v, %v, %v monotonic monotonic", at, old, f.expr(s.Value))
	f.line("store %v, %v", f.inst(t, "extractvalue %v, 0", result), expected)
	f.line("br %v, label %%%s, label %%%s", f.inst("i1", "extractvalue %v, 1", result), done, try)
	f.label(done)
	return old
}

func (f *function) prefetch(load *ir.Expr) {
	f.prefetchAt(f.address(load.Type, load.Func, load.Args[0]))
}

func (f *function) prefetchAt(at value) {
	const read, keep, data = 0, 3, 1
	f.declarations["declare void @llvm.prefetch.p0(ptr, i32, i32, i32)"] = true
	f.line("call void @llvm.prefetch.p0(%v, i32 %d, i32 %d, i32 %d)", at, read, keep, data)
}
