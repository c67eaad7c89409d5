package hostcodegen

import (
	"slices"

	"github.com/lux/lux/ir"
)

// lazy evaluates each side of an OpIf only if some lane takes it. The others at hand
// that have its condition share its branches, and so does what only they have in common.
func (f *function) lazy(e *ir.Expr) value {
	cond := e.Args[0]
	group := slices.DeleteFunc(slices.Clone(f.atHand), func(other *ir.Expr) bool { return other.Args[0] != cond })
	if !slices.Contains(group, e) {
		group = []*ir.Expr{e}
	}
	outer := f.atHand
	defer func() { f.atHand = outer }()
	// What is emitted on the way may use a member of the group.
	f.atHand = slices.DeleteFunc(slices.Clone(outer), func(other *ir.Expr) bool { return other.Args[0] == cond })
	taken, skipped := f.side(cond, group, 1), f.side(cond.Not(), group, 2)
	for i, member := range group {
		f.values.Set(member, f.inst(taken[i].t, "select %v, %v, %v", f.expr(cond), taken[i], skipped[i]))
	}
	return f.expr(e)
}

// side gives one operand of each of some OpIfs, or zeros if no lane is taken.
func (f *function) side(taken *ir.Expr, group []*ir.Expr, operand int) (values []value) {
	sides := ir.MapExprs(group, func(e *ir.Expr) *ir.Expr { return e.Args[operand] })
	for _, shared := range f.values.Shared(sides...) {
		f.expr(shared)
	}
	var held []value
	for i, e := range sides {
		held = append(held, f.local(typeOf(e.Type)))
		f.line("store %s zeroinitializer, %v", typeOf(e.Type), held[i])
	}
	f.branch(f.reduce(ir.OpOr, taken.Type, f.expr(taken)), func() {
		f.having(sides, func() {
			for i, e := range sides {
				f.line("store %v, %v", f.expr(e), held[i])
			}
		})
	}, func() {})
	for i, e := range sides {
		values = append(values, f.inst(typeOf(e.Type), "load %s, %v", typeOf(e.Type), held[i]))
	}
	return values
}

// having runs emit with the outermost OpIfs of some expressions at hand. It must evaluate them all, and change nothing that they read.
func (f *function) having(roots []*ir.Expr, emit func()) {
	outer, seen := f.atHand, map[*ir.Expr]bool{}
	var visit func(*ir.Expr)
	visit = func(e *ir.Expr) {
		if seen[e] || !f.hasIf(e) {
			return
		}
		if seen[e] = true; e.Op == ir.OpIf {
			f.atHand = append(f.atHand, e)
			return
		}
		for _, a := range e.Args {
			visit(a)
		}
	}
	f.atHand = nil
	for _, e := range roots {
		visit(e)
	}
	emit()
	f.atHand = outer
}

// block emits statements. If they are all stores of what none of them changes, they share their branches.
func (f *function) block(b ir.Block) {
	each := func() {
		for _, s := range b {
			f.stmt(s)
		}
	}
	if slices.ContainsFunc(b, func(s ir.Stmt) bool { _, ok := s.(*ir.Store); return !ok }) {
		each()
		return
	}
	roots, written := ir.Exprs(b), ir.Written(b)
	if !slices.ContainsFunc(roots, f.hasIf) || slices.ContainsFunc(roots, ir.Contains(func(e *ir.Expr) bool { return slices.Contains(written, e.Func) })) {
		each()
		return
	}
	f.having(roots, each)
}
