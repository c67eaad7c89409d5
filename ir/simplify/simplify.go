// Package simplify rewrites expressions to cheaper, canonical ones of the same value.
//
// Coordinates are exact, so they are kept as sums of terms (linear.go), over
// which a small prover works (prove.go). Values wrap or round, and are rewritten
// only by the rules in rules.go and by what their ranges show (ranges.go).
package simplify

import (
	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

// A Simplifier interns its results: those of equal structure are one node, so
// that == compares them and common subexpressions are shared. One goroutine may
// use it at a time.
type Simplifier struct {
	nodes  map[key]*ir.Expr
	facts  map[*ir.Expr]*facts
	done   map[*ir.Expr]*ir.Expr
	proofs map[*ir.Expr]Range
}

type key struct {
	op   ir.Op
	t    ir.Type
	bits uint64
	v    *ir.Var
	f    *ir.Func
	args [3]*ir.Expr
}

// facts are what is known of an interned node.
type facts struct {
	id      int    // orders the terms of a sum, the same way in every run
	vars    uint64 // a hash of the variables on which it or their bounds depend
	depth   int    // how deeply the bounds of those variables nest
	tame    bool   // it reads no data, so binding has checked that it is small
	reports bool   // it has an OpReport, which no rewrite may drop
	linear  *linear
	rng     *Range
}

// New makes a Simplifier.
func New() *Simplifier {
	return &Simplifier{
		nodes: map[key]*ir.Expr{}, facts: map[*ir.Expr]*facts{},
		done: map[*ir.Expr]*ir.Expr{}, proofs: map[*ir.Expr]Range{},
	}
}

// Expr simplifies e. Vectors are only interned.
func (s *Simplifier) Expr(e *ir.Expr) *ir.Expr {
	if out, ok := s.done[e]; ok {
		return out
	}
	n := s.intern(e.With(ir.MapExprs(e.Args, s.Expr)...))
	out, ok := s.done[n]
	if !ok {
		// A rewrite that arrives back at n has found its normal form.
		s.done[n] = n
		out = s.node(n)
		s.done[n], s.done[out] = out, out
	}
	s.done[e] = out
	return out
}

// Interval simplifies both ends of i.
func (s *Simplifier) Interval(i ir.Interval) ir.Interval { return i.Map(s.Expr) }

// Proves reports whether cond is known to hold.
func (s *Simplifier) Proves(cond *ir.Expr) bool { return s.Expr(cond).IsInt(1) }

// Interner returns a Rewriter that shares equal nodes and changes nothing else.
func Interner() *ir.Rewriter {
	nodes := map[key]*ir.Expr{}
	return ir.BottomUp(func(e *ir.Expr) *ir.Expr { return unique(nodes, e) })
}

func unique(nodes map[key]*ir.Expr, e *ir.Expr) *ir.Expr {
	k := key{op: e.Op, t: e.Type, bits: e.Bits, v: e.Var, f: e.Func}
	if copy(k.args[:], e.Args); len(e.Args) > len(k.args) {
		// The operands that do not fit are keyed as one list node.
		k.args[2] = unique(nodes, &ir.Expr{Args: e.Args[2:]})
	}
	if n, ok := nodes[k]; ok {
		return n
	}
	nodes[k] = e
	return e
}

// intern gives the one node for e, whose operands are interned already.
func (s *Simplifier) intern(e *ir.Expr) *ir.Expr {
	e = unique(s.nodes, e)
	if s.facts[e] != nil {
		return e
	}
	f := &facts{reports: e.Op == ir.OpReport, tame: e.Func == nil && (e.Op != ir.OpCast || !e.Type.IsIndex())}
	inherit := func(from *ir.Expr, nesting int) {
		f.vars |= s.facts[from].vars
		f.depth = max(f.depth, s.facts[from].depth+nesting)
	}
	for _, a := range e.Args {
		inherit(a, 0)
		f.tame, f.reports = f.tame && s.facts[a].tame, f.reports || s.facts[a].reports
	}
	if e.Op == ir.OpVar {
		e.Var.Span().Map(func(end *ir.Expr) *ir.Expr {
			inherit(s.Expr(end), 1)
			return end
		})
	}
	f.id = len(s.facts)
	if e.Op == ir.OpVar || e.Func != nil {
		f.vars |= 1 << (uint64(f.id) * 0x9E3779B97F4A7C15 >> 58)
	}
	s.facts[e] = f
	return e
}

// node simplifies an interned node whose operands are simplified.
func (s *Simplifier) node(e *ir.Expr) *ir.Expr {
	if e.Type.IsVector() || !e.Op.IsLanewise() || s.facts[e].reports {
		return s.leaf(e)
	}
	if allConstant(e.Args) {
		return s.Expr(ir.Const(e.Type, eval.Fold(e)))
	}
	if e.Type.IsIndex() {
		if out := s.coordinate(e); out != e {
			return s.Expr(out)
		}
	}
	if e.Op.IsCompare() && e.Args[0].Type.IsIndex() {
		return s.compare(e)
	}
	for _, rewrite := range [...]func(*Simplifier, *ir.Expr) *ir.Expr{byOrder, byRange, byCasts, byRules} {
		if out := rewrite(s, e); out != nil {
			return s.Expr(out)
		}
	}
	return e
}

// leaf simplifies the nodes that are not arithmetic.
func (s *Simplifier) leaf(e *ir.Expr) *ir.Expr {
	switch {
	case e.Op == ir.OpVar && e.Var.Role == ir.Local && e.Var.Span().Bounded():
		if span := s.Interval(e.Var.Span()); span.Min == span.Max {
			return span.Min
		}
	case e.Op == ir.OpCall && e.Func.Table != nil:
		if i, ok := e.Args[0].AsInt(); ok && i >= 0 && i < int64(len(e.Func.Table)) {
			return s.Expr(ir.Const(e.Type, e.Func.Table[i]))
		}
	}
	return e
}

func allConstant(list []*ir.Expr) bool {
	for _, e := range list {
		if e.Op != ir.OpConst {
			return false
		}
	}
	return true
}

// byOrder puts a constant operand on the right, where the rules expect it.
func byOrder(_ *Simplifier, e *ir.Expr) *ir.Expr {
	if e.Op.Commutes() && e.Args[0].Op == ir.OpConst {
		return e.With(e.Args[1], e.Args[0])
	}
	return nil
}
