package lower

import (
	"github.com/lux/lux/ir"
)

// storageType is what memory holds for a value of type t.
func storageType(t ir.Type) ir.Type {
	if t.IsBool() {
		return t.WithKind(ir.KindUint)
	}
	return t
}

// flatten replaces coordinates by indices into memory.
func flatten(l *lowering, program ir.Stmt) ir.Stmt {
	for _, f := range l.Graph.Inputs {
		l.layouts[f] = l.callersLayout(f)
	}
	for _, f := range l.Graph.Outputs {
		if l.layouts[f] = l.callersLayout(f); l.isSharedCopy(f) {
			l.layouts[f.Copies] = l.layouts[f]
		}
	}
	for _, f := range l.Graph.Tables {
		l.layouts[f], _ = l.denseLayout(&ir.Realize{Func: f, Box: tableBox(f), Extents: []*ir.Expr{ir.Coord(len(f.Table))}, Folded: []bool{false}})
		l.layouts[f].global = true
	}
	loads := ir.BottomUp(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpPromise {
			return e.Args[0] // the regions are settled
		}
		if e.Op != ir.OpCall {
			return e
		}
		y := l.layouts[e.Func]
		return ir.Cast(e.Type, ir.Load(storageType(e.Type), y.memory, y.index(e.Args)))
	})
	var checks []ir.Stmt
	var flat func(ir.Stmt) ir.Stmt
	flat = func(s ir.Stmt) ir.Stmt {
		switch s := loads.Own(s).(type) {
		case *ir.Realize:
			y, size := l.denseLayout(s)
			l.layouts[s.Func], checks = y, append(checks, l.checkSize(s))
			return &ir.Allocate{Func: s.Func, Size: size, Memory: s.Memory, Body: flat(s.Body)}
		case *ir.Provide:
			y := l.layouts[s.Func]
			return &ir.Store{Func: y.memory, Index: y.index(s.Args), Value: ir.Cast(storageType(s.Value.Type), s.Value), Atomic: s.Atomic}
		case *ir.Prefetch:
			loads := ir.Find(ir.OpLoad, s.Cell)
			return &ir.Prefetch{Cell: loads[len(loads)-1]}
		case *ir.Evaluate:
			for i, view := range s.Views {
				s.Views[i] = l.layouts[view.Func].locate(view)
			}
			return s
		case *ir.Produce:
			n := *s
			n.Funcs, n.Body = nil, flat(s.Body)
			for _, f := range s.Funcs {
				n.Funcs = append(n.Funcs, l.layouts[f].memory)
			}
			return &n
		default:
			return ir.MapChildren(s, flat)
		}
	}
	program = flat(l.s.Stmt(program))
	return l.s.Stmt(ir.Seq(append(checks, program)...))
}
