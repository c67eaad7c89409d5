package lux

import (
	"maps"
	"sync"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule/auto"
)

// withUsual adds to what is known the usual values of the parameters that size windows and tables, if
// they are to have code of their own. The condition says that a run has them, and is otherwise nil.
func (s scheduled) withUsual(known map[*ir.Var]*ir.Expr) (more map[*ir.Var]*ir.Expr, cond *ir.Expr) {
	// A driver may compile a kernel only when it first runs, and a changed parameter would wait for that.
	if s.target.on.Device != nil {
		return known, nil
	}
	more, usual := maps.Clone(known), auto.Usual(s.graph, known)
	for _, v := range s.graph.Params {
		if value := usual[v]; value != nil && known[v] == nil {
			more[v] = value
			if same := bitsOf(v.Expr()).Eq(bitsOf(value)); cond == nil {
				cond = same
			} else {
				cond = cond.And(same)
			}
		}
	}
	return more, cond
}

// bitsOf tells -0 from 0.
func bitsOf(e *ir.Expr) *ir.Expr {
	if e.Type.IsFloat() {
		return ir.Reinterpret(e.Type.WithKind(ir.KindUint), e)
	}
	return e
}

// lowerUsual lowers s's own schedule for any values of the parameters, and beside that for the usual ones.
func (s scheduled) lowerUsual(known map[*ir.Var]*ir.Expr, checksOnly bool) (ir.Stmt, error) {
	if checksOnly {
		return s.lowerOne(known, true)
	}
	more, cond := s.withUsual(known)
	if cond == nil {
		return s.lowerOne(known, false)
	}
	var special ir.Stmt
	var refused error
	var both sync.WaitGroup
	both.Go(func() {
		defer refuseOnPanic(&refused)
		special, refused = s.lowerOne(more, false)
	})
	if s.observe != nil {
		both.Wait() // it sees one program at a time
	}
	general, err := s.lowerOne(known, false)
	// Windows that are written out may pass a limit on inlining that loops do not.
	if both.Wait(); err != nil || refused != nil {
		return general, err
	}
	return &ir.If{Cond: cond, Then: special, Else: general}, nil
}
