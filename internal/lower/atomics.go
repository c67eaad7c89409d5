package lower

import (
	"cmp"
	"slices"

	"github.com/lux/lux/ir"
)

// isNative reports whether one instruction can combine a value of type t with a cell, indivisibly.
func (l *lowering) isNative(op ir.Op, t ir.Type, device bool) bool {
	switch {
	case t.IsFloat():
		return device && op == ir.OpAdd && t.Bits == 32 && l.Device.AtomicFloatAdd
	case device && t.Bits < 32:
		return false
	}
	return op != ir.OpMul
}

// lacksAtomics reports whether the device has no way to make some write of body indivisible.
func (l *lowering) lacksAtomics(body ir.Stmt) bool {
	return (!l.Device.Int64 || !l.Device.Atomics64) &&
		slices.ContainsFunc(ir.All[*ir.Store](body), func(s *ir.Store) bool { return s.Atomic != ir.Plain && s.Value.Type.Bits == 64 })
}

// inOneInvocation runs a whole grid in order, so that it needs no atomics.
func inOneInvocation(grid []*ir.For, body ir.Stmt) ir.Stmt {
	for _, loop := range slices.Backward(grid) {
		body = loop.Over(loop.Var, body)
	}
	return ir.Transform(body, func(s ir.Stmt) ir.Stmt {
		switch s := s.(type) {
		case *ir.For:
			return &ir.For{Var: s.Var, Ordered: true, Body: s.Body}
		case *ir.Store:
			return plainly(s)
		}
		return s
	})
}

// plainly is s for memory that nothing else touches meanwhile.
func plainly(s *ir.Store) *ir.Store {
	if s.Atomic == ir.Plain {
		return s
	}
	return &ir.Store{Func: s.Func, Index: s.Index, Value: ir.New(s.Atomic, ir.Load(s.Value.Type, s.Func, s.Index), s.Value)}
}

// runsAlone reports whether a host kernel is called just once.
func (l *lowering) runsAlone(launch *ir.Launch) bool {
	return !launch.Kernel.Device && l.s.Range(launch.Spans[0].Extent()).Max <= 1
}

// An atomizer rewrites the atomic stores of one kernel.
type atomizer struct {
	*lowering
	k *ir.Kernel
	// exclusive reports whether only one thread reaches a Func.
	exclusive func(*ir.Func) bool
}

// expandAtomics leaves only the atomic stores that the machine has an instruction
// for, one value at a time. It turns the others, and appends, into exchanges.
func expandAtomics(l *lowering, launch *ir.Launch) {
	k, shared := launch.Kernel, map[*ir.Func]bool{}
	for _, s := range ir.All[*ir.Allocate](k.Body) {
		shared[s.Func] = k.Device && s.Memory == ir.Shared
	}
	a := atomizer{l, k, func(f *ir.Func) bool { return !shared[f] && !l.layouts[f].global || l.runsAlone(launch) }}
	k.Body = ir.Transform(k.Body, func(s ir.Stmt) ir.Stmt {
		switch s := s.(type) {
		case *ir.Append:
			return appendRecords(s)
		case *ir.Store:
			// The halves of a store to part of a word are atomic already, and in order.
			if s.Atomic != ir.Plain && s.Value.Type.Elem() == storageType(s.Func.Type) {
				return l.s.Stmt(&ir.If{Cond: cmp.Or(s.Pred, ir.True), Then: a.store(s.Func, s.Atomic, s.Index, s.Value)})
			}
		}
		return s
	})
}

// hold evaluates value once, ahead of what use makes of it.
func hold(value *ir.Expr, use func(held *ir.Expr) ir.Stmt) ir.Stmt {
	v := ir.NewVar("held", value.Type, ir.Local)
	return &ir.Let{Var: v, Value: value, Body: use(v.Expr())}
}

func (a atomizer) store(f *ir.Func, op ir.Op, index, value *ir.Expr) ir.Stmt {
	t := value.Type
	switch {
	case t.IsVector() && index.Op == ir.OpBroadcast:
		return a.store(f, op, index.Scalar(), ir.Reduce(op, value))
	case a.exclusive(f) && (!t.IsVector() || index.IsDense()):
		return plainly(&ir.Store{Func: f, Index: index, Value: value, Atomic: op})
	case t.IsVector():
		return hold(ir.Cast(ir.Int32, index), func(index *ir.Expr) ir.Stmt {
			return hold(value, func(value *ir.Expr) ir.Stmt {
				return eachLane(value, func(i int) ir.Stmt {
					return a.store(f, op, ir.Cast(ir.Index, ir.Shuffle(index, i)), ir.Shuffle(value, i))
				})
			})
		})
	case a.k.Lanes && a.Device.SubgroupArithmetic && t.Bits == 32:
		total := ir.NewVar("total", t, ir.Local)
		combine := &ir.Combine{Var: total, Op: op, Key: index, Value: value, Body: a.indivisibly(f, op, index, total.Expr())}
		if t.IsFloat() && (op == ir.OpMin || op == ir.OpMax) {
			return &ir.If{Cond: value.Eq(value), Then: combine} // a subgroup's extreme of NaNs alone is undefined
		}
		return combine
	}
	return a.indivisibly(f, op, index, value)
}

func eachLane(v *ir.Expr, lane func(i int) ir.Stmt) (list ir.Block) {
	for i := range int(v.Type.Lanes) {
		list = append(list, lane(i))
	}
	return list
}

func (a atomizer) indivisibly(f *ir.Func, op ir.Op, index, value *ir.Expr) ir.Stmt {
	t := value.Type
	if a.isNative(op, t, a.k.Device) {
		return &ir.Store{Func: f, Index: index, Value: value, Atomic: op}
	}
	return hold(value, func(value *ir.Expr) ir.Stmt {
		x := &ir.Exchange{Func: f, Index: index, Old: ir.NewVar("old", t.WithKind(ir.KindUint), ir.Local), Body: ir.Block{}}
		if !a.k.Device || !isNarrow(t) {
			x.Value = ir.Reinterpret(x.Old.Type, ir.New(op, ir.Reinterpret(t, x.Old.Expr()), value))
			return x
		}
		x.Old = ir.NewVar("old", ir.Uint32, ir.Local)
		old := x.Old.Expr()
		if x.Value = ir.Cast(ir.Uint32, ir.New(op, ir.Cast(t, old), value)); a.inWords(f) {
			word, shift := locate(f, index)
			others := old.And(old.K(1<<t.Bits - 1).Shl(shift).Not())
			x.Index, x.Value = word, others.Or(wordBits(ir.New(op, ir.Cast(t, old.Shr(shift)), value)).Shl(shift))
		}
		return x
	})
}

// appendRecords claims room in the log for each lane's record, and writes it there.
func appendRecords(s *ir.Append) ir.Stmt {
	if s.Cond.Type.IsVector() {
		return &ir.If{Cond: ir.Reduce(ir.OpOr, s.Cond), Then: eachLane(s.Cond, func(i int) ir.Stmt {
			return appendRecords(ir.MapOwnExprs(s, func(e *ir.Expr) *ir.Expr { return ir.Shuffle(e, i) }).(*ir.Append))
		})}
	}
	// claim adds n to the count, and goes on if there was room for that many words.
	claim := func(n int, then func(at *ir.Expr) ir.Stmt) ir.Stmt {
		count := ir.NewVar("count", ir.Uint32, ir.Local)
		at := count.Expr()
		return &ir.Exchange{Func: s.Func, Index: ir.Coord(s.Start), Old: count, Op: ir.OpAdd, Value: at.K(int64(n)),
			Body: &ir.If{Cond: at.Le(at.K(int64(s.Capacity - n))), Then: then(ir.Cast(ir.Index, ir.Cast(ir.Int32, at)))}}
	}
	// Looking first keeps the count of a full log from wrapping round.
	return &ir.If{Cond: s.Cond, Then: claim(0, func(*ir.Expr) ir.Stmt {
		return claim(len(s.Words), func(at *ir.Expr) ir.Stmt {
			var stores ir.Block
			for i, word := range s.Words {
				stores = append(stores, &ir.Store{Func: s.Func, Index: at.AddK(int64(s.Start + 1 + i)), Value: word})
			}
			return stores
		})
	})}
}
