package lower

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// A total is a sum, a minimum or a maximum of terms, in any order.
type total struct {
	op    ir.Op
	terms []*ir.Expr
	// common, if not nil, has the terms that it shares with a neighbour.
	common *total
	built  *ir.Expr
}

// A sharer regroups the totals of one kernel.
type sharer struct {
	uses   map[*ir.Expr]int
	totals map[*ir.Expr]*total
}

// shareTaps lets the overlapping windows of a tile add up what they have in common once. Neighbours
// are paired, then their common parts, and so on: n windows of w terms take about w + n log n operations.
func shareTaps(_ *lowering, launch *ir.Launch) {
	k := launch.Kernel
	body := simplify.Interner().Stmt(k.Body)
	roots := ir.Exprs(body)
	s := &sharer{map[*ir.Expr]int{}, map[*ir.Expr]*total{}}
	for _, e := range roots {
		s.uses[e]++
	}
	ir.Walk(func(e *ir.Expr) {
		for _, operand := range e.Args {
			s.uses[operand]++
		}
	}, roots...)
	level := pairTotals(s.find(roots))
	if len(level) == 0 {
		return
	}
	for len(level) > 1 {
		level = pairTotals(level)
	}
	k.Body = ir.NewRewriter(s.rewrite).Stmt(body)
}

func isTotal(e *ir.Expr) bool {
	return (e.Op == ir.OpAdd || e.Op == ir.OpMin || e.Op == ir.OpMax) && !e.Type.IsIndex()
}

// find lists the totals under the roots, in the order in which they are computed.
func (s *sharer) find(roots []*ir.Expr) (list []*total) {
	visit := ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		switch {
		case e.Op == ir.OpStrict:
			r.Operands(e.Args[0])
		case isTotal(e):
			t := &total{op: e.Op, terms: s.terms(e, nil)}
			if ir.MapExprs(t.terms, r.Expr); len(t.terms) > 2 {
				s.totals[e], list = t, append(list, t)
			}
		default:
			r.Operands(e)
		}
		return e
	})
	ir.MapExprs(roots, visit.Expr)
	return list
}

// terms adds e's to list. A part that has other uses too stays whole.
func (s *sharer) terms(e *ir.Expr, list []*ir.Expr) []*ir.Expr {
	for i, operand := range e.Args {
		// A total of totals is a chain of them, whose later links are whole.
		if i == 0 && operand.Op == e.Op && s.uses[operand] == 1 {
			list = s.terms(operand, list)
		} else {
			list = append(list, operand)
		}
	}
	return list
}

// maxSharers bounds the totals that are tried for each term.
const maxSharers = 64

// pairTotals moves what each total has in common with its best partner into a new one, and gives those.
func pairTotals(totals []*total) (commons []*total) {
	having := map[*ir.Expr][]int{}
	for i, t := range totals {
		for _, term := range t.terms {
			if list := having[term]; len(list) < maxSharers && term.Scalar().Op != ir.OpConst && !slices.Contains(list, i) {
				having[term] = append(list, i)
			}
		}
	}
	for i, t := range totals {
		if t.common != nil {
			continue
		}
		overlaps, best := map[int]int{}, i
		for _, term := range t.terms {
			for _, j := range having[term] {
				if other := totals[j]; j > i && other.common == nil && other.op == t.op {
					if overlaps[j]++; overlaps[j] > overlaps[best] || overlaps[j] == overlaps[best] && j < best {
						best = j
					}
				}
			}
		}
		if overlaps[best] > 1 {
			commons = append(commons, t.shareWith(totals[best]))
		}
	}
	return commons
}

func (t *total) shareWith(other *total) *total {
	common := &total{op: t.op}
	t.terms = slices.DeleteFunc(t.terms, func(term *ir.Expr) bool {
		i := slices.Index(other.terms, term)
		if i >= 0 {
			common.terms, other.terms = append(common.terms, term), slices.Delete(other.terms, i, i+1)
		}
		return i >= 0
	})
	t.common, other.common = common, common
	return common
}

func (s *sharer) rewrite(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpStrict {
		return e.With(r.Operands(e.Args[0]))
	}
	if t := s.totals[e]; t != nil && t.common != nil {
		return t.build(r)
	}
	return r.Operands(e)
}

func (t *total) build(r *ir.Rewriter) *ir.Expr {
	if t.built != nil {
		return t.built
	}
	terms := ir.MapExprs(t.terms, r.Expr)
	if t.common != nil {
		terms = append([]*ir.Expr{t.common.build(r)}, terms...)
	}
	all := terms[0]
	for _, term := range terms[1:] {
		all = ir.New(t.op, all, term)
	}
	t.built = all
	return all
}
