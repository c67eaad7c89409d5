package bounds

import (
	"slices"

	"github.com/lux/lux/ir"
)

// lookupLimits gives the limits of an index into a table: an integer that comes from
// floats in data alone, and is then clamped. It is taken to reach both of them. Narrower
// bounds would rest on float arithmetic, and so need a second clamp to be safe.
func lookupLimits(e *ir.Expr) (lo, hi *ir.Expr, ok bool) {
	if e.Type != ir.Index && e.Type != ir.Int32 || e.Op != ir.OpMin || e.Args[0].Op != ir.OpMax {
		return nil, nil, false
	}
	x, lo, hi := e.Args[0].Args[0], e.Args[0].Args[1], e.Args[1]
	for x.Op == ir.OpCast && !x.Type.IsFloat() {
		x = x.Args[0]
	}
	varies := ir.Varies()
	return lo, hi, x.Type.IsFloat() && !varies(lo) && !varies(hi) && ir.ReadsMemory()(x) && !movesItself(x, map[*ir.Expr]bool{})
}

// movesItself reports whether e has a loop's variable other than in the coordinates of a call.
func movesItself(e *ir.Expr, seen map[*ir.Expr]bool) bool {
	if e.Func != nil || seen[e] {
		return false
	}
	seen[e] = true
	return e.Op == ir.OpVar && e.Var.Role != ir.Param && e.Var.Role != ir.Shape ||
		slices.ContainsFunc(e.Args, func(a *ir.Expr) bool { return movesItself(a, seen) })
}

// fromFloats makes the predicate for the integers whose bounds rest on float arithmetic.
func (a *Analysis) fromFloats() func(*ir.Expr) bool {
	known := map[*ir.Expr]bool{}
	var from func(*ir.Expr) bool
	from = func(e *ir.Expr) bool {
		found, ok := known[e]
		if !ok {
			_, _, lookup := lookupLimits(e)
			converts := e.Op == ir.OpCast && e.Args[0].Type.IsFloat() && e.Type.IsInteger()
			found = !lookup && (a.floaty[e.Func] || converts || slices.ContainsFunc(e.Args, from))
			known[e] = found
		}
		return found
	}
	return from
}
