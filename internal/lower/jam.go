package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

// jam runs independent copies of one statement side by side. Where each has a loop
// for an inlined reduction, they get one loop between them, which shares their loads
// and keeps an accumulator for each in a register.
func (l *lowering) jam(copies []ir.Stmt) ir.Stmt {
	if len(copies) < 2 {
		return ir.Seq(copies...)
	}
	switch first := copies[0].(type) {
	case *ir.Allocate:
		if all, ok := alike(copies, func(a *ir.Allocate) bool { return a.Func == first.Func && a.Size.IsInt(1) }); ok {
			return l.jamAccumulators(all)
		}
	case ir.Block:
		if all, ok := alike(copies, func(b ir.Block) bool { return len(b) == len(first) }); ok {
			var out []ir.Stmt
			for i := range first {
				out = append(out, jamParts(l, all, func(_ int, b ir.Block) ir.Stmt { return b[i] }))
			}
			return ir.Seq(out...)
		}
	case *ir.For:
		if all, ok := alike(copies, func(f *ir.For) bool { return f.Var.Span() == first.Var.Span() }); ok {
			return first.Over(first.Var, jamParts(l, all, func(_ int, f *ir.For) ir.Stmt { return l.substitute(f.Body, f.Var, first.Var.Expr()) }))
		}
	}
	return ir.Seq(copies...)
}

// alike gives the copies as statements of type S, if all are such and match.
func alike[S ir.Stmt](copies []ir.Stmt, match func(S) bool) (all []S, ok bool) {
	for _, c := range copies {
		s, ok := c.(S)
		if !ok || !match(s) {
			return nil, false
		}
		all = append(all, s)
	}
	return all, true
}

func jamParts[S ir.Stmt](l *lowering, copies []S, part func(int, S) ir.Stmt) ir.Stmt {
	var parts []ir.Stmt
	for i, s := range copies {
		parts = append(parts, part(i, s))
	}
	return l.jam(parts)
}

// jamAccumulators gives each copy one element of a common allocation.
func (l *lowering) jamAccumulators(copies []*ir.Allocate) ir.Stmt {
	joint := *copies[0]
	joint.Size = ir.Coord(len(copies))
	joint.Body = jamParts(l, copies, func(i int, a *ir.Allocate) ir.Stmt { return l.s.Stmt(atElement(a.Func, ir.Coord(i), a.Body)) })
	return &joint
}

// atElement moves all of s's accesses to f to one index.
func atElement(f *ir.Func, index *ir.Expr, s ir.Stmt) ir.Stmt {
	s = ir.BottomUp(func(e *ir.Expr) *ir.Expr {
		if e.Func == f {
			return e.With(index)
		}
		return e
	}).Stmt(s)
	return ir.Transform(s, func(s ir.Stmt) ir.Stmt {
		store, ok := s.(*ir.Store)
		if !ok || store.Func != f {
			return s
		}
		moved := *store
		moved.Index = index
		return &moved
	})
}

// jamTile jams the copies that a nest of unrolled loops has become, if no loop of it has an order.
func (l *lowering) jamTile(nest *ir.For, copies ir.Stmt) ir.Stmt {
	if slices.ContainsFunc(ir.All[*ir.For](nest), func(f *ir.For) bool { return f.Kind == ir.Unrolled && f.Ordered }) {
		return copies
	}
	if _, reduces := alike(ir.Flat(copies), func(*ir.Allocate) bool { return true }); !reduces {
		return copies
	}
	return l.jam(ir.Flat(copies))
}
