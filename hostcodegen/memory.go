package hostcodegen

import (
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
	indices := f.expr(index)
	for lane := range int(t.Lanes) {
		access(lane, f.element(t, f.memory[memory], f.inst("i32", "extractelement %v, i32 %d", indices, lane)))
	}
}

func (f *function) load(e *ir.Expr) value {
	t, index := e.Type, e.Args[0]
	loadAt := func(t ir.Type, at value) value {
		return f.inst(typeOf(t), "load %s, %v, align %d", typeOf(t), at, t.Bytes())
	}
	if !t.IsVector() || index.IsDense() {
		return loadAt(t, f.address(t, e.Func, index))
	}
	vector := value{typeOf(t), "poison"}
	f.scattered(t, e.Func, index, func(lane int, at value) {
		vector = f.inst(vector.t, "insertelement %v, %v, i32 %d", vector, loadAt(t.Elem(), at), lane)
	})
	return vector
}

func (f *function) store(s *ir.Store) {
	t, v := s.Value.Type, f.expr(s.Value)
	storeAt := func(v, at value) { f.line("store %v, %v, align %d", v, at, t.Bytes()) }
	if t.IsVector() && !s.Index.IsDense() {
		f.scattered(t, s.Func, s.Index, func(lane int, at value) {
			storeAt(f.inst(typeOf(t.Elem()), "extractelement %v, i32 %d", v, lane), at)
		})
		return
	}
	at := f.address(t, s.Func, s.Index)
	if s.Mode != ir.Streaming {
		storeAt(v, at)
		return
	}
	f.streams = true
	low := f.inst("i64", "and %v, %d", f.inst("i64", "ptrtoint %v to i64", at), ir.StreamAlign-1)
	f.branch(f.inst("i1", "icmp eq %v, 0", low),
		func() { f.line("store %v, %v, align %d, !nontemporal !0", v, at, ir.StreamAlign) },
		func() { f.line("store volatile %v, %v, align %d", v, at, t.Bytes()) }) // volatile, so that the two are not merged
}
