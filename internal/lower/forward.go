package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

// forwardStores hands a value that straight-line code puts in private memory directly
// to the statements that read it back. The steps of an unrolled scan are then
// neighbouring stores, which later passes can merge.
func forwardStores(l *lowering, launch *ir.Launch) {
	private := map[*ir.Func]bool{}
	for _, a := range ir.All[*ir.Allocate](launch.Kernel.Body) {
		private[a.Func] = a.Memory == ir.Private
	}
	launch.Kernel.Body = ir.Transform(launch.Kernel.Body, func(s ir.Stmt) ir.Stmt {
		stores, straight := alike(ir.Flat(s), func(*ir.Store) bool { return true })
		if !straight || len(stores) < 3 || !private[stores[0].Func] || !canForward(stores) {
			return s
		}
		return l.forward(stores)
	})
}

// canForward reports whether the stores read back only what goes to the first one's
// Func, and reach that through fixed places which are either the same or apart.
func canForward(stores []*ir.Store) bool {
	f, t, written := stores[0].Func, stores[0].Value.Type, map[*ir.Func]bool{}
	isSlot := func(index *ir.Expr) bool {
		if index.IsDense() {
			at, known := index.Args[0].AsInt()
			return known && at%int64(t.Lanes) == 0 && index.Type.Lanes == t.Lanes
		}
		return index.Op == ir.OpConst && !t.IsVector()
	}
	for _, s := range stores {
		if written[s.Func] = true; s.Func == f && (s.Pred != nil || s.Atomic != ir.Plain || !isSlot(s.Index)) {
			return false
		}
	}
	return len(written) > 1 && !slices.ContainsFunc(ir.Find(ir.OpLoad, runExprs(stores)...), func(load *ir.Expr) bool {
		return written[load.Func] && (load.Func != f || !isSlot(load.Args[0]))
	})
}

// forward reads the first store's Func only before all the stores, and writes it only after.
func (l *lowering) forward(stores []*ir.Store) ir.Stmt {
	f, held := stores[0].Func, map[*ir.Expr]*ir.Expr{}
	var lets []*ir.Let
	var slots []*ir.Expr
	read := func(e *ir.Expr) *ir.Expr {
		if e.Func != f {
			return e
		}
		slot := l.s.Expr(e.Args[0])
		if held[slot] == nil {
			lets = append(lets, &ir.Let{Var: ir.NewVar(f.Name, e.Type, ir.Local), Value: e})
			held[slot] = lets[len(lets)-1].Var.Expr()
		}
		return held[slot]
	}
	var out []ir.Stmt
	for _, s := range stores {
		s := ir.BottomUp(read).Own(s).(*ir.Store)
		if s.Func != f {
			out = append(out, s)
			continue
		}
		slot := l.s.Expr(s.Index)
		if held[slot] = s.Value; !slices.Contains(slots, slot) {
			slots = append(slots, slot)
		}
	}
	for _, slot := range slots {
		out = append(out, &ir.Store{Func: f, Index: slot, Value: held[slot]})
	}
	body := ir.Seq(out...)
	for _, let := range slices.Backward(lets) {
		let.Body, body = body, let
	}
	return l.s.Stmt(body)
}
