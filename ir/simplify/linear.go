package simplify

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// A linear form is a constant plus multiples of atoms, in the order of their ids.
// An atom is any coordinate that is not a sum or a constant multiple.
type linear struct {
	terms []term
	k     int64
}

type term struct {
	atom *ir.Expr
	coef int64
}

// linear gives the form of a simplified coordinate.
func (s *Simplifier) linear(e *ir.Expr) linear {
	f := s.facts[e]
	if f.linear == nil {
		f.linear = new(s.expand(e))
	}
	return *f.linear
}

func (s *Simplifier) expand(e *ir.Expr) linear {
	switch {
	case e.Op == ir.OpConst:
		return linear{k: int64(e.Bits)}
	case e.Op == ir.OpAdd:
		return s.addScaled(s.linear(e.Args[0]), s.linear(e.Args[1]), 1)
	case e.Op == ir.OpSub:
		return s.difference(e.Args[0], e.Args[1])
	case e.Op == ir.OpMul && e.Args[1].Op == ir.OpConst:
		return s.addScaled(linear{}, s.linear(e.Args[0]), int64(e.Args[1].Bits))
	}
	return linear{terms: []term{{e, 1}}}
}

func (s *Simplifier) difference(a, b *ir.Expr) linear {
	return s.addScaled(s.linear(a), s.linear(b), -1)
}

// addScaled is a + scale*b.
func (s *Simplifier) addScaled(a, b linear, scale int64) linear {
	sum := linear{make([]term, 0, len(a.terms)+len(b.terms)), a.k + scale*b.k}
	x, y := a.terms, b.terms
	for len(x)+len(y) > 0 {
		var t term
		switch {
		case len(y) == 0 || len(x) > 0 && s.facts[x[0].atom].id < s.facts[y[0].atom].id:
			t, x = x[0], x[1:]
		case len(x) == 0 || x[0].atom != y[0].atom:
			t, y = term{y[0].atom, scale * y[0].coef}, y[1:]
		default:
			t, x, y = term{x[0].atom, x[0].coef + scale*y[0].coef}, x[1:], y[1:]
		}
		if t.coef != 0 {
			sum.terms = append(sum.terms, t)
		}
	}
	return sum
}

// build gives the canonical expression of a form: terms in order, constant last.
func (s *Simplifier) build(l linear) *ir.Expr {
	normal := func(e *ir.Expr) *ir.Expr {
		e = s.intern(e)
		s.done[e] = e
		return e
	}
	var sum *ir.Expr
	add := func(e *ir.Expr) {
		if sum == nil {
			sum = e
		} else {
			sum = normal(sum.Add(e))
		}
	}
	for _, t := range l.terms {
		if t.coef == 1 {
			add(t.atom)
		} else {
			add(normal(t.atom.Mul(normal(ir.Coord(t.coef)))))
		}
	}
	if l.k != 0 || sum == nil {
		add(normal(ir.Coord(l.k)))
	}
	return sum
}

// coordinate simplifies a scalar node of type Index.
func (s *Simplifier) coordinate(e *ir.Expr) *ir.Expr {
	switch e.Op {
	case ir.OpAdd, ir.OpSub:
		return s.build(s.expand(e))
	case ir.OpMul:
		return s.product(e.Args[0], e.Args[1])
	case ir.OpDiv, ir.OpMod:
		if c, ok := e.Args[1].AsInt(); ok && c > 0 {
			return s.divide(e, c)
		}
	case ir.OpMin, ir.OpMax:
		return s.extremum(e)
	}
	return e
}

// maxProductTerms stops products of long sums from being multiplied out.
const maxProductTerms = 24

func (s *Simplifier) product(x, y *ir.Expr) *ir.Expr {
	atom := func(a, b *ir.Expr) linear {
		if s.facts[a].id > s.facts[b].id {
			a, b = b, a
		}
		return linear{terms: []term{{s.intern(a.Mul(b)), 1}}}
	}
	a, b := s.linear(x), s.linear(y)
	if len(a.terms)*len(b.terms) > maxProductTerms {
		return s.build(atom(x, y))
	}
	sum := s.addScaled(linear{}, a, b.k)
	sum = s.addScaled(sum, linear{terms: b.terms}, a.k)
	for _, t := range a.terms {
		for _, u := range b.terms {
			sum = s.addScaled(sum, atom(t.atom, u.atom), t.coef*u.coef)
		}
	}
	return s.build(sum)
}

// split writes l as c*whole + rest.
func (l linear) split(c int64) (whole, rest linear) {
	whole.k, rest.k = eval.Div(l.k, c), eval.Mod(l.k, c)
	for _, t := range l.terms {
		if t.coef%c == 0 {
			whole.terms = append(whole.terms, term{t.atom, t.coef / c})
		} else {
			rest.terms = append(rest.terms, t)
		}
	}
	return whole, rest
}

// gcd is the greatest divisor of c and of all l's coefficients.
func (l linear) gcd(c int64) int64 {
	for _, t := range l.terms {
		c = ir.GCD(c, t.coef)
	}
	return c
}

// divide simplifies a quotient or remainder by the positive constant c.
func (s *Simplifier) divide(e *ir.Expr, c int64) *ir.Expr {
	whole, rest := s.linear(e.Args[0]).split(c)
	x := s.build(rest)
	if x != e.Args[0] && (s.outgrows(x) || mayCancel(whole, rest, c)) {
		return e
	}
	quotient, remainder := x.DivK(c), x.ModK(c)
	r, g := s.Range(x), rest.gcd(c)
	switch {
	case r.Finite() && eval.Div(r.Min, c) == eval.Div(r.Max, c):
		quotient = ir.Coord(eval.Div(r.Min, c))
		remainder = x.Sub(quotient.MulK(c))
	case g > 1:
		reduced, low := rest.split(g)
		quotient, remainder = s.build(reduced).DivK(c/g), s.build(reduced).ModK(c/g).MulK(g).AddK(low.k)
	case x.Op == ir.OpDiv && x.Args[1].Op == ir.OpConst && s.Range(x.Args[1]).Min > 0 && s.Range(x.Args[1].MulK(c)).Fits(ir.Int32):
		quotient = x.Args[0].Div(x.Args[1].MulK(c))
	}
	if e.Op == ir.OpMod {
		return s.Expr(remainder)
	}
	return s.build(s.addScaled(whole, s.linear(s.Expr(quotient)), 1))
}

// outgrows reports whether a part of a sum is known to pass the 32 bits in which
// a kernel would divide or compare it. Terms that cancel can each be large,
// as in (x-50000)*(x-50000) multiplied out.
func (s *Simplifier) outgrows(part *ir.Expr) bool {
	r := s.Range(part)
	return r.Finite() && !r.Fits(ir.Int32)
}

// mayCancel is outgrows for unknown ranges: it reports whether c*whole looks like
// what keeps a product in rest small.
func mayCancel(whole, rest linear, c int64) bool {
	hasProduct := func(l linear) bool {
		return slices.ContainsFunc(l.terms, func(t term) bool { return t.atom.Op == ir.OpMul })
	}
	return len(rest.terms) > 0 && max(whole.k, -whole.k) > ir.MaxCoordinate/c || hasProduct(rest) && hasProduct(whole)
}

// maxRivals is how many of its latest operands a new one is compared with, which
// keeps a union of many unrelated terms from taking cubic time.
const maxRivals = 16

// extremum drops the operands of nested minima or maxima that cannot win.
func (s *Simplifier) extremum(e *ir.Expr) *ir.Expr {
	var kept []*ir.Expr
	beats := func(a, b *ir.Expr) bool {
		if e.Op == ir.OpMax {
			a, b = b, a
		}
		return s.bound(s.difference(a, b)).Max <= 0
	}
	var settled *ir.Expr // the operands before those, which stay as they are
	var gather func(x *ir.Expr, depth int)
	gather = func(x *ir.Expr, depth int) {
		switch {
		case x.Op == e.Op && depth == maxRivals && settled == nil:
			settled = x
		case x.Op == e.Op:
			gather(x.Args[0], depth+1)
			gather(x.Args[1], depth+1)
		case !slices.ContainsFunc(kept, func(k *ir.Expr) bool { return beats(k, x) }):
			kept = append(slices.DeleteFunc(kept, func(k *ir.Expr) bool { return beats(x, k) }), x)
		}
	}
	gather(e, 0)
	if settled != nil {
		kept = append([]*ir.Expr{settled}, kept...)
	}
	out := kept[0]
	for _, x := range kept[1:] {
		out = s.intern(ir.New(e.Op, out, x))
	}
	return out
}

// compare decides a comparison of coordinates, or puts it in a canonical form:
// only < and ==, with common factors and terms cancelled.
func (s *Simplifier) compare(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpNe {
		return s.Expr(e.Args[0].Eq(e.Args[1]).Not())
	}
	d := s.difference(e.Args[0], e.Args[1])
	if e.Op == ir.OpLe {
		d.k--
	}
	r, g, equality := s.bound(d), d.gcd(0), e.Op == ir.OpEq
	switch {
	case equality && r == Range{}, !equality && r.Max < 0:
		return s.Expr(ir.True)
	case equality && (r.Min > 0 || r.Max < 0 || d.k%g != 0), !equality && r.Min >= 0:
		return s.Expr(ir.False)
	case !s.facts[e].tame:
		// Data may be as large as int32 allows, so moving a term could overflow.
		return e
	}
	d, _ = d.split(g)
	left, right := linear{}, linear{k: -d.k}
	for _, t := range d.terms {
		if t.coef > 0 {
			left.terms = append(left.terms, t)
		} else {
			right.terms = append(right.terms, term{t.atom, -t.coef})
		}
	}
	a, b := s.build(left), s.build(right)
	switch {
	case s.outgrows(a) || s.outgrows(b):
		return e
	case left.isScaled() && right.isScaled() && !s.Range(a).Finite():
		// Both sides could be large, as in 1000*(x-y) multiplied out. Their difference cannot.
		a, b = s.build(d), s.build(linear{})
	}
	if equality {
		return s.intern(a.Eq(b))
	}
	return s.intern(a.Lt(b))
}

func (l linear) isScaled() bool {
	return slices.ContainsFunc(l.terms, func(t term) bool { return t.coef != 1 || t.atom.Op == ir.OpMul })
}

// Offset splits a coordinate into a constant and the rest.
func (s *Simplifier) Offset(e *ir.Expr) (rest *ir.Expr, k int64) {
	l := s.linear(s.Expr(e))
	return s.build(linear{terms: l.terms}), l.k
}

// Affine writes a coordinate as coef*v + rest, if rest can be free of v.
func (s *Simplifier) Affine(e *ir.Expr, v *ir.Var) (coef int64, rest *ir.Expr, ok bool) {
	scaled, rest := s.Separate(e, func(atom *ir.Expr) bool { return atom == v.Expr() })
	for _, t := range s.linear(scaled).terms {
		coef = t.coef
	}
	return coef, rest, !ir.Uses(v)(rest)
}

// Separate writes a coordinate as the sum of the terms that match and the rest.
func (s *Simplifier) Separate(e *ir.Expr, match func(*ir.Expr) bool) (matching, rest *ir.Expr) {
	l := s.linear(s.Expr(e))
	in, out := linear{}, linear{k: l.k}
	for _, t := range l.terms {
		if match(t.atom) {
			in.terms = append(in.terms, t)
		} else {
			out.terms = append(out.terms, t)
		}
	}
	return s.build(in), s.build(out)
}

// Residue gives a coordinate's remainder by m, if that is always the same.
func (s *Simplifier) Residue(e *ir.Expr, m int64) (int64, bool) {
	return s.Expr(e.ModK(m)).AsInt()
}
