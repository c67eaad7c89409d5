package schedule

import (
	"errors"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// A Case is a schedule for the runs in which a condition holds.
type Case struct {
	Cond     *ir.Expr
	Schedule *Schedule

	pos ir.Pos
}

// Specialize returns a second schedule, for the runs in which cond is true and no earlier
// condition is. It starts with the directives that s has so far, of which it may replace the
// places and kinds of memory. In it a Select on cond, or a parameter that cond equates with
// a constant, costs nothing. All are compiled at once, so no run waits for one.
func (s *Schedule) Specialize(cond Expr) *Schedule {
	special := s.Clone()
	for _, st := range special.stages {
		for i := range st.directives {
			st.directives[i].inherited = true
		}
	}
	for i, c := range special.copies {
		c.stages = s.copies[i].stages // so that Of gives the same stages in both
	}
	if special.cases = nil; s != nil {
		s.cases = append(s.cases, Case{exprOf(cond), special, ir.Caller()})
	}
	return special
}

// Cases lists what Specialize added, in order. The error reports the conditions that g cannot test.
func (s *Schedule) Cases(g *ir.Graph) (cases []Case, err error) {
	for _, c := range s.cases {
		if bad := checkFixed(g, c.Cond, ir.Bool); bad != nil {
			err = errors.Join(err, ir.Errorf(c.pos, "Specialize: %v", bad))
		} else {
			cases = append(cases, c)
		}
	}
	return cases, err
}

// Assume gives g as it is where cond has the given value, and adds to known the variables that this fixes.
func Assume(g *ir.Graph, cond *ir.Expr, holds bool, known map[*ir.Var]*ir.Expr) *ir.Graph {
	same, facts := simplify.Interner(), ir.Substitution()
	var learn func(e *ir.Expr, holds bool)
	learn = func(e *ir.Expr, holds bool) {
		facts.Replace(e, map[bool]*ir.Expr{true: ir.True, false: ir.False}[holds])
		switch {
		case e.Op == ir.OpNot:
			learn(e.Args[0], !holds)
		case e.Op == ir.OpAnd && holds:
			for _, part := range conjuncts(e) {
				learn(part, true)
			}
		case e.Op == ir.OpEq && holds, e.Op == ir.OpNe && !holds:
			for i, side := range e.Args {
				if v, k := ir.BareVar(side), e.Args[1-i]; v != nil && k.Op == ir.OpConst && (v.Type == k.Type || v.Type.IsIndex()) {
					known[v] = ir.Const(v.Type, k.Bits)
				}
			}
		}
	}
	learn(same.Expr(cond), holds)
	return g.Map(func(s *ir.Stage) *ir.Stage { return s.Map(same.Expr).Map(facts.Expr) })
}
