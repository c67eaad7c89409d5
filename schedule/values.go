package schedule

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// valueRanges finds constant limits of the integers in a graph, through its Funcs and its reductions.
type valueRanges struct {
	g     *ir.Graph
	exact *simplify.Simplifier
	funcs map[*ir.Func]simplify.Range
}

func newValueRanges(g *ir.Graph) *valueRanges {
	return &valueRanges{g, simplify.New(), map[*ir.Func]simplify.Range{}}
}

// manyTerms stands for any larger count.
const manyTerms = 1 << 30

// most bounds the extent of r.
func (v *valueRanges) most(r ir.Range) int64 {
	return min(max(v.exact.Range(r.Extent).Max, 0), manyTerms)
}

// terms bounds the points of the ranges.
func (v *valueRanges) terms(ranges []ir.Range) int64 {
	n := int64(1)
	for _, r := range ranges {
		n = min(n*v.most(r), manyTerms)
	}
	return n
}

// isNeverEmpty reports whether s always runs at some point of its ranges.
func (v *valueRanges) isNeverEmpty(s *ir.Stage) bool {
	return !slices.ContainsFunc(s.Ranges, func(r ir.Range) bool { return v.exact.Range(r.Extent).Min < 1 })
}

// A valueScope bounds the expressions of one stage.
type valueScope struct {
	*valueRanges
	// bounded puts a variable with the same limits in the place of each call and range.
	bounded *ir.Rewriter
}

func (v *valueRanges) over(ranges ...ir.Range) valueScope {
	sc := valueScope{v, ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		if e.Op != ir.OpCall && e.Op != ir.OpReport {
			return r.Operands(e)
		}
		stand := ir.NewVar("value", e.Type, ir.Local)
		if e.Op == ir.OpCall && e.Type.IsInteger() && v.ofFunc(e.Func).Fits(e.Type) {
			stand.Min, stand.Max = e.K(v.ofFunc(e.Func).Min), e.K(v.ofFunc(e.Func).Max)
		}
		return stand.Expr()
	})}
	for _, r := range ranges {
		sc.bounded.Replace(r.Var.Expr(), ir.NewLoopVar(r.Var.Name, ir.Sized(r.Min, r.Extent)).Expr())
	}
	return sc
}

// in is the scope of a stage, which may read what its Funcs hold before they are complete.
func (v *valueRanges) in(s *ir.Stage) valueScope {
	sc := v.over(s.Ranges...)
	for _, call := range s.Reads() {
		if s.Sets(call.Func) {
			sc.bounded.Replace(call, ir.NewVar("cell", call.Type, ir.Local).Expr())
		}
	}
	return sc
}

func (sc valueScope) of(e *ir.Expr) simplify.Range { return sc.exact.Range(sc.bounded.Expr(e)) }

var anyInteger = simplify.Range{Min: -simplify.Infinity, Max: simplify.Infinity}

func spanning(a, b simplify.Range) simplify.Range {
	return simplify.Range{Min: min(a.Min, b.Min), Max: max(a.Max, b.Max)}
}

// ofFunc bounds the final values of a Func of integers.
func (v *valueRanges) ofFunc(f *ir.Func) simplify.Range {
	r, ok := v.funcs[f]
	if !ok {
		v.funcs[f] = anyInteger // which is what its own updates find
		r = v.find(f)
		v.funcs[f] = r
	}
	return r
}

func (v *valueRanges) find(f *ir.Func) simplify.Range {
	u := v.g.Unit(f)
	if u == nil {
		return v.ofTable(f)
	}
	stages := slices.DeleteFunc(slices.Clone(u.Stages), func(s *ir.Stage) bool { return !s.Sets(f) })
	first := stages[0]
	if first.Routine != nil || first.Undefined || len(stages) > 2 {
		return anyInteger
	}
	start := v.over().of(first.Writes[writeOf(first, f)].Value)
	if len(stages) == 1 {
		return start
	}
	update := stages[1]
	fold, err := FoldOf(update)
	if err != nil {
		return anyInteger
	}
	i := writeOf(update, f)
	term := v.over(update.Ranges...).of(fold.Terms[i])
	switch {
	case v.replacesStart(first, update, fold, i) && term.Finite():
		return term
	case fold.Ops == nil || fold.Ops[i] == ir.OpMin || fold.Ops[i] == ir.OpMax:
		return spanning(start, term)
	case fold.Ops[i] == ir.OpAdd && start.Finite() && term.Fits(ir.Int32) && v.terms(update.Ranges) < manyTerms/2:
		n := v.terms(update.Ranges)
		return simplify.Range{Min: start.Min + n*min(term.Min, 0), Max: start.Max + n*max(term.Max, 0)}
	}
	return anyInteger
}

func writeOf(s *ir.Stage, f *ir.Func) int {
	return slices.IndexFunc(s.Writes, func(w ir.Write) bool { return w.Func == f })
}

// replacesStart reports whether the i'th write of update keeps the least or the greatest term, has
// some at every point, and starts from the type's extreme. Its final value is then one of its terms.
func (v *valueRanges) replacesStart(first, update *ir.Stage, fold *Fold, i int) bool {
	w := update.Writes[i]
	keeps := fold.Ops == nil && i == fold.key || fold.Ops != nil && (fold.Ops[i] == ir.OpMin || fold.Ops[i] == ir.OpMax)
	start := first.Writes[writeOf(first, w.Func)].Value
	return keeps && fold.Where == nil && v.isNeverEmpty(update) && slices.Equal(w.Args, coordinates(update.Vars)) &&
		start.Op == ir.OpConst && start.Bits == fold.identity(i).Bits
}

func (v *valueRanges) ofTable(f *ir.Func) simplify.Range {
	if len(f.Table) == 0 {
		return anyInteger
	}
	r := simplify.Range{Min: math.MaxInt64, Max: math.MinInt64}
	for _, bits := range f.Table {
		c, ok := ir.Const(f.Type, bits).AsInt()
		if r = spanning(r, simplify.Range{Min: c, Max: c}); !ok {
			return anyInteger
		}
	}
	return r
}

// maxExpansions bounds the calls that expanded looks into.
const maxExpansions = 8

// expanded is e with the formulas of the first few pure Funcs that it reads in their place. It is only for analysis.
func (v *valueRanges) expanded(e *ir.Expr) *ir.Expr {
	left := maxExpansions
	return ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		u := v.g.Unit(e.Func)
		if e.Op != ir.OpCall || u == nil || !u.IsPure() || u.Stages[0].Routine != nil || left == 0 {
			return r.Operands(e)
		}
		left--
		return r.Expr(atPoint(u.Stages[0].Vars, e.Args, u.Stages[0].Writes[0].Value))
	}).Expr(e)
}

// atPoint is e where vars have the given values.
func atPoint(vars []*ir.Var, values []*ir.Expr, e *ir.Expr) *ir.Expr {
	bind := ir.Substitution()
	for d, v := range vars {
		bind.Replace(v.Expr(), values[d])
	}
	return bind.Expr(e)
}
