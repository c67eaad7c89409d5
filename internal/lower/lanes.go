package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

// A scalarizer takes vectors apart. The lanes that it gives are simplified, so
// neighbouring lanes share whatever they have in common.
type scalarizer struct {
	*lowering
	known map[laneOf]*ir.Expr
}

type laneOf struct {
	e    *ir.Expr
	lane int
}

func (l *lowering) newScalarizer() *scalarizer { return &scalarizer{l, map[laneOf]*ir.Expr{}} }

func (sc *scalarizer) lane(e *ir.Expr, i int) *ir.Expr {
	if !e.Type.IsVector() {
		return e
	}
	key := laneOf{e, i}
	if sc.known[key] == nil {
		sc.known[key] = sc.s.Expr(sc.extract(e, i))
	}
	return sc.known[key]
}

func (sc *scalarizer) extract(e *ir.Expr, i int) *ir.Expr {
	switch e.Op {
	case ir.OpBroadcast:
		return e.Args[0]
	case ir.OpRamp:
		return e.Args[0].Add(e.Args[1].MulK(int64(i)))
	case ir.OpConcat, ir.OpShuffle, ir.OpLookup:
		return ir.Shuffle(e, i)
	case ir.OpVar:
		return ir.NewVar(e.Var.Name, e.Type.Elem(), ir.Local).Expr()
	}
	n := *e
	n.Type, n.Args = e.Type.Elem(), ir.MapExprs(e.Args, func(a *ir.Expr) *ir.Expr { return sc.lane(a, i) })
	return &n
}

// storeRuns rewrites each run of neighbouring stores to one Func in s. The stores
// of a run write different places and do not read the Func, so they can be
// reordered and merged; a store that is not like that is a run of its own.
func (l *lowering) storeRuns(s ir.Stmt, merge func(run []*ir.Store) ir.Stmt) ir.Stmt {
	return l.blockRuns(s, func(c ir.Stmt) ir.Stmt { return l.storeRuns(c, merge) }, merge)
}

// replaceLoads shows choose the loads of each run of stores, and of each let, and makes the replacements that it gives.
func (l *lowering) replaceLoads(k *ir.Kernel, choose func(loads []*ir.Expr) map[*ir.Expr]*ir.Expr) {
	rewriter := func(exprs []*ir.Expr) *ir.Rewriter {
		replacement := choose(ir.Find(ir.OpLoad, exprs...))
		return ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
			if value, ok := replacement[e]; ok {
				return r.Operands(value)
			}
			return r.Operands(e)
		})
	}
	k.Body = ir.Transform(k.Body, func(s ir.Stmt) ir.Stmt {
		if let, ok := s.(*ir.Let); ok && let.Value.Type.IsVector() {
			return rewriter([]*ir.Expr{let.Value}).Own(let)
		}
		return s
	})
	k.Body = l.storeRuns(k.Body, func(run []*ir.Store) ir.Stmt {
		r, out := rewriter(runExprs(run)), make([]ir.Stmt, len(run))
		for i, s := range run {
			out[i] = r.Own(s)
		}
		return ir.Seq(out...)
	})
}

// blockRuns is storeRuns for one block. Inner rewrites the statements further in.
func (l *lowering) blockRuns(s ir.Stmt, inner func(ir.Stmt) ir.Stmt, merge func(run []*ir.Store) ir.Stmt) ir.Stmt {
	var out []ir.Stmt
	var run []*ir.Store
	flush := func() {
		if len(run) > 0 {
			out, run = append(out, merge(run)), nil
		}
	}
	for _, c := range ir.Flat(s) {
		store, ok := c.(*ir.Store)
		if !ok || len(run) > 0 && !l.extends(run, store) {
			flush()
		}
		if ok {
			run = append(run, store)
		} else {
			out = append(out, ir.MapChildren(c, inner))
		}
	}
	flush()
	return ir.Seq(out...)
}

// extends reports whether s belongs to the run before it.
func (l *lowering) extends(run []*ir.Store, s *ir.Store) bool {
	if s.Func != run[0].Func || l.isWrittenOnce(s.Func) {
		return s.Func == run[0].Func
	}
	reads := ir.Contains(func(e *ir.Expr) bool { return e.Func == s.Func })
	if s.Atomic != ir.Plain || run[0].Atomic != ir.Plain || slices.ContainsFunc(runExprs([]*ir.Store{run[0], s}), reads) {
		return false
	}
	return !slices.ContainsFunc(run, func(earlier *ir.Store) bool { return !l.apart(earlier.Index, s.Index) })
}

// apart reports whether the indices of two plain stores are known to have no lane in common.
func (l *lowering) apart(a, b *ir.Expr) bool {
	step, lanes := ir.Coord(1), int64(a.Type.Lanes)
	if a.Op == ir.OpRamp && b.Op == ir.OpRamp && a.Type == b.Type && l.s.Proves(a.Args[1].Eq(b.Args[1])) {
		step, a, b = a.Args[1], a.Args[0], b.Args[0]
	}
	if a.Type.IsVector() || b.Type.IsVector() {
		return false
	}
	d, known := l.constant(a.Sub(b))
	stride, fixed := l.constant(step)
	if !fixed {
		// The lanes run along a dimension of run-time stride, so a constant distance lies along others.
		return known && d != 0
	}
	return known && stride != 0 && (d%stride != 0 || max(d/stride, -d/stride) >= lanes)
}

// isWrittenOnce reports whether memory belongs to a Func with no updates.
func (l *lowering) isWrittenOnce(memory *ir.Func) bool {
	if memory.Copies != nil {
		memory = memory.Copies
	}
	u := l.Graph.Unit(memory)
	return u != nil && u.IsPure()
}

// A row is the indices into one Func's memory that differ only by a constant.
type row struct {
	f    *ir.Func
	base *ir.Expr
}

func (l *lowering) rowOf(f *ir.Func, index *ir.Expr) (row, int64) {
	base, offset := l.s.Offset(index)
	return row{f, base}, offset
}

func runExprs(run []*ir.Store) (list []*ir.Expr) {
	for _, s := range run {
		list = append(list, ir.OwnExprs(s)...)
	}
	return list
}
