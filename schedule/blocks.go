package schedule

import (
	"errors"
	"fmt"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// maxBlock bounds the terms that InBlocks writes out.
const maxBlock = 64

// InBlocks makes a long window of blocks of n terms. A new Func has the total of the block that
// starts at each point, and each window adds up every n'th of those and the few terms that are left.
// It applies to the update of a Sum, a Minimum or a Maximum over one range that has no weights.
func (st *Stage) InBlocks(n int) *Parts {
	return st.adding("InBlocks", ".blocks", directive{verb: inBlocks, number: n})
}

func (a *arranger) inBlocks(s *ir.Stage, d directive) (*ir.Stage, error) {
	if d.number < 2 || d.number > maxBlock {
		return nil, fmt.Errorf("a block of %d is not possible; it must be from 2 to %d", d.number, maxBlock)
	}
	if w, ok := a.windowOf(s); ok && len(w.ranges) == 1 {
		for _, y := range w.vars {
			if slide, ok := sliderOf(w.term, y, w.ranges[0].Var); ok && slide.has([]addend{{Expr: y.Expr()}, {Expr: w.ranges[0].Var.Expr()}}) && slide.absorb(w.term) != nil {
				return a.blocked(w, slide, int64(d.number)).update(s), nil
			}
		}
	}
	return nil, errors.New("it does not reduce, over one range r, a term that has r only as in x+r; remove this, or Separate it first")
}

// blocked gives w with no ranges, and a term that is its whole window.
func (a *arranger) blocked(w windowed, slide slider, n int64) windowed {
	r, y := w.ranges[0], slide.y.Expr()
	first := windowed{w.vars, []ir.Range{{Var: r.Var, Min: ir.Coord(0), Extent: ir.Coord(n)}}, w.op, w.term}
	blocks, rest, count := w, w, r.Extent.DivK(n)
	blocks.ranges = []ir.Range{{Var: r.Var, Min: ir.Coord(0), Extent: count}}
	blocks.term = ir.Substitute(slide.y, y.Add(r.Min).Add(r.Var.Expr().MulK(n))).Expr(a.pure(w.vars, a.total(first)))
	// An extent below zero gives no blocks, and as few other terms.
	covered := count.Max(ir.Coord(0)).MulK(n)
	rest.ranges = []ir.Range{{Var: r.Var, Min: r.Min.Add(covered), Extent: r.Extent.Sub(covered)}}
	return windowed{vars: w.vars, op: w.op, term: a.total(blocks, rest)}
}

// total combines reductions over one range each. They are written out if all are short, and otherwise read by a Func of their own.
func (a *arranger) total(parts ...windowed) *ir.Expr {
	var terms []*ir.Expr
	loops, exact := false, simplify.New()
	for _, w := range parts {
		r := w.ranges[0]
		n, known := exact.Expr(r.Extent).AsInt()
		if !known || n > maxBlock {
			terms, loops = append(terms, a.reduction(w)), true
			continue
		}
		for k := range n {
			terms = append(terms, ir.Substitute(r.Var, r.Min.AddK(k)).Expr(w.term))
		}
	}
	switch w := parts[0]; {
	case loops:
		return a.pure(w.vars, combined(w.op, terms...))
	case terms == nil:
		return ir.Identity(w.op, w.term.Type)
	default:
		return combined(w.op, terms...)
	}
}
