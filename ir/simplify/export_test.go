package simplify

import "github.com/lux/lux/ir"

// Forget makes s simplify every expression anew. It keeps the order of terms.
func (s *Simplifier) Forget() { clear(s.done) }

// A Rule is a rule as the tests see it.
type Rule struct {
	Text   string
	Covers func(ir.Type) bool
	rule   rule
}

// Rules lists every rule.
func Rules() (list []Rule) {
	for op := range ir.OpShuffle {
		for _, r := range rulesByOp()[op] {
			list = append(list, Rule{r.text, r.covers, r})
		}
	}
	return list
}

// Sides builds both sides of r at type t, from what its wildcards stand for.
func (r Rule) Sides(t ir.Type, wildcards map[byte]*ir.Expr) (before, after *ir.Expr) {
	var b bindings
	for letter, e := range wildcards {
		b[letter-'a'] = e
	}
	return r.rule.before.instantiate(&b, t), r.rule.after.instantiate(&b, t)
}

// ByRules applies the first rule that matches e, or gives nil.
func ByRules(e *ir.Expr) *ir.Expr { return byRules(nil, e) }
