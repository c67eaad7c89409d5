package simplify

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// proofSteps is how many atoms one proof may open up.
const proofSteps = 64

// bound gives constant limits of a linear form. Where its terms are correlated,
// as in min(x+7, w) - x, it does better than adding up their ranges.
func (s *Simplifier) bound(l linear) Range {
	if s.correlated(l) < 0 {
		return s.sumOfRanges(l)
	}
	terms := linear{terms: l.terms}
	id := s.build(terms)
	r, ok := s.proofs[id]
	if !ok {
		r.Max = s.upper(terms, new(proofSteps))
		r.Min = -s.upper(s.addScaled(linear{}, terms, -1), new(proofSteps))
		s.proofs[id] = r
	}
	return r.add(Range{l.k, l.k})
}

func (s *Simplifier) sumOfRanges(l linear) Range {
	r := Range{l.k, l.k}
	for _, t := range l.terms {
		r = r.add(s.rangeOf(t.atom).mul(Range{t.coef, t.coef}))
	}
	return r
}

// upper finds a constant that l does not exceed, by replacing one atom at a time
// with something simpler that bounds it.
func (s *Simplifier) upper(l linear, steps *int) int64 {
	best, i := s.sumOfRanges(l).Max, s.correlated(l)
	if *steps--; i < 0 || *steps < 0 {
		return best
	}
	t := l.terms[i]
	rest := linear{slices.Delete(slices.Clone(l.terms), i, i+1), l.k}
	with := func(e *ir.Expr) int64 {
		if e == nil {
			return Infinity
		}
		return s.upper(s.addScaled(rest, s.linear(s.Expr(e)), t.coef), steps)
	}
	args := t.atom.Args
	switch {
	case t.atom.Op == ir.OpVar && t.coef > 0:
		return min(best, with(t.atom.Var.Max))
	case t.atom.Op == ir.OpVar:
		return min(best, with(t.atom.Var.Min))
	case t.atom.Op == ir.OpDiv:
		return min(best, s.upperOfQuotient(rest, t, steps))
	case t.eitherCase():
		return min(best, max(with(args[len(args)-2]), with(args[len(args)-1])))
	}
	return min(best, with(args[0]), with(args[1]))
}

// upperOfQuotient bounds rest + t, where t is a multiple of x/c, by using
// x-c+1 <= c*(x/c) <= x.
func (s *Simplifier) upperOfQuotient(rest linear, t term, steps *int) int64 {
	const large = 1 << 20 // keeps the scaled coefficients far from overflow
	x, c := s.linear(t.atom.Args[0]), int64(t.atom.Args[1].Bits)
	if c > large || slices.ContainsFunc(append(rest.terms, t), func(t term) bool { return max(t.coef, -t.coef) > large }) {
		return Infinity
	}
	if t.coef < 0 {
		x.k -= c - 1
	}
	scaled := s.upper(s.addScaled(s.addScaled(linear{}, rest, c), x, t.coef), steps)
	if scaled == Infinity {
		return Infinity
	}
	return eval.Div(scaled, c)
}

// eitherCase reports whether a bound on t must hold for both of its atom's
// choices; otherwise one of them is enough.
func (t term) eitherCase() bool {
	op := t.atom.Op
	return op == ir.OpSelect || op == ir.OpMax && t.coef > 0 || op == ir.OpMin && t.coef < 0
}

// correlated picks the term to open next, among those that share a variable with
// another: innermost variables first, as their bounds mention the outer ones.
// It is -1 if there is none.
func (s *Simplifier) correlated(l linear) int {
	var once, twice uint64
	for _, t := range l.terms {
		vars := s.facts[t.atom].vars
		once, twice = once|vars, twice|once&vars
	}
	pick, best := -1, 0
	for i, t := range l.terms {
		f := s.facts[t.atom]
		if rank := t.urgency(); rank > 0 && f.vars&twice != 0 && f.depth*8+rank > best {
			pick, best = i, f.depth*8+rank
		}
	}
	return pick
}

func (t term) urgency() int {
	switch e := t.atom; {
	case t.eitherCase():
		return 4
	case e.Op == ir.OpMin || e.Op == ir.OpMax:
		return 3
	case e.Op == ir.OpDiv && e.Args[1].Op == ir.OpConst && int64(e.Args[1].Bits) > 0:
		return 2
	case e.Op == ir.OpVar && (e.Var.Min != nil || e.Var.Max != nil):
		return 1
	}
	return 0
}
