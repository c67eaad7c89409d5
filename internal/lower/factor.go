package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

// factorStencils takes the common factor out of each row of an integer stencil.
// If the stencil is separable its rows are then the same sum, which neighbouring
// points share wherever y is unrolled. Integers wrap, so the result is exact.
func factorStencils(l *lowering, program ir.Stmt) ir.Stmt {
	taps := map[*ir.Expr]tap{} // a sum with no factor is tried again without its last term
	return ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpAdd && e.Type.IsInteger() && !e.Type.IsIndex() {
			if factored := l.factor(e, r, taps); factored != nil {
				return factored
			}
		}
		return r.Operands(e)
	}).Stmt(l.s.Stmt(program))
}

// A tap is a constant multiple of a Func's value, perhaps cast.
type tap struct {
	value  *ir.Expr
	weight int64
	// x is the constant part of its first coordinate, and row stands for the others.
	x   int64
	row *ir.Expr
}

// maxTerms stops a sum that reuses its parts from being multiplied out.
const maxTerms = 1024

func terms(e *ir.Expr, list []*ir.Expr) []*ir.Expr {
	if e.Op != ir.OpAdd || len(list) > maxTerms {
		return append(list, e)
	}
	return terms(e.Args[1], terms(e.Args[0], list))
}

func (l *lowering) asTap(term *ir.Expr) (t tap, ok bool) {
	t = tap{value: term, weight: 1}
	if term.Op == ir.OpMul {
		if t.weight, ok = term.Args[1].AsInt(); !ok {
			return t, false
		}
		t.value = term.Args[0]
	}
	call := t.value
	if call.Op == ir.OpCast {
		call = call.Args[0]
	}
	if call.Op != ir.OpCall || len(call.Args) < 2 {
		return t, false
	}
	// A boundary condition's clamp does not change which tap this is.
	x := call.Args[0]
	for x.Op == ir.OpMin || x.Op == ir.OpMax {
		x = x.Args[0]
	}
	_, t.x = l.s.Offset(x)
	t.row = l.s.Expr(call.With(append([]*ir.Expr{ir.Coord(0)}, call.Args[1:]...)...))
	return t, true
}

// factor gives the sum e by rows, or nil if no row has a common factor.
func (l *lowering) factor(e *ir.Expr, r *ir.Rewriter, taps map[*ir.Expr]tap) *ir.Expr {
	var rows [][]tap
	var others []*ir.Expr
	for _, term := range terms(e, nil) {
		t, ok := taps[term]
		if !ok {
			if t, ok = l.asTap(term); ok {
				taps[term] = t
			}
		}
		i := slices.IndexFunc(rows, func(row []tap) bool { return row[0].row == t.row })
		switch {
		case !ok:
			others = append(others, term)
		case i < 0:
			rows = append(rows, []tap{t})
		default:
			rows[i] = append(rows[i], t)
		}
	}
	if !slices.ContainsFunc(rows, func(row []tap) bool { return len(row) > 1 && commonFactor(row) > 1 }) {
		return nil
	}
	sum := e.K(0)
	for _, row := range rows {
		slices.SortStableFunc(row, func(a, b tap) int { return int(a.x - b.x) })
		part, factor := e.K(0), commonFactor(row)
		for _, t := range row {
			part = part.Add(r.Expr(t.value).MulK(t.weight / factor))
		}
		sum = sum.Add(part.MulK(factor))
	}
	for _, term := range others {
		sum = sum.Add(r.Expr(term))
	}
	return l.s.Expr(sum)
}

func commonFactor(row []tap) (factor int64) {
	for _, t := range row {
		factor = ir.GCD(factor, t.weight)
	}
	return max(factor, 1)
}
