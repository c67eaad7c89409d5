package auto

import (
	"slices"

	"github.com/lux/lux/ir"
)

// A formula is a stage's expressions as a list, which is quick to run many times over.
type formula struct {
	stage *ir.Stage
	nodes []node
	// roots are the nodes of stage.Exprs.
	roots []int
}

type node struct {
	*ir.Expr
	args []int
	// variable is the position of an OpVar among the stage's Vars and then its ranges, or -1.
	variable int
	// id tells its operation from others.
	id uint64
	// weight is its cost for each register of its widest type.
	weight float64
	widest ir.Type
	// own marks a call of a Func that the stage writes.
	own bool
}

// formulaOf lists a stage's simplified expressions.
func (m *model) formulaOf(s *ir.Stage) *formula {
	if f := m.formulas[s]; f != nil {
		return f
	}
	f, places, vars := &formula{stage: s}, map[*ir.Expr]int{}, variablesOf(s)
	exprs := ir.MapExprs(s.Exprs(), m.simplifier.Expr)
	ir.Walk(func(e *ir.Expr) {
		n := node{Expr: e, variable: slices.Index(vars, e.Var), id: mix(mix(uint64(e.Op)<<16|uint64(e.Type.Kind)<<8|uint64(e.Type.Bits), e.Bits), m.number(name{e.Var, e.Func}))}
		n.weight, n.widest, n.own = weight(e), e.Type, s.Sets(e.Func)
		for _, a := range e.Args {
			if n.args = append(n.args, places[a]); a.Type.Bits > n.widest.Bits {
				n.widest = a.Type
			}
		}
		places[e], f.nodes = len(f.nodes), append(f.nodes, n)
	}, exprs...)
	for _, e := range exprs {
		f.roots = append(f.roots, places[e])
	}
	m.formulas[s] = f
	return f
}

func variablesOf(s *ir.Stage) []*ir.Var {
	vars := slices.Clone(s.Vars)
	for _, r := range s.Ranges {
		vars = append(vars, r.Var)
	}
	return vars
}

// A name is the variable or the Func that an expression refers to.
type name struct {
	v *ir.Var
	f *ir.Func
}

// number tells names apart, in the same way in every run.
func (m *model) number(key name) uint64 {
	if m.numbers[key] == 0 {
		m.numbers[key] = uint64(len(m.numbers) + 1)
	}
	return m.numbers[key]
}

// weight is the cost of a node, where an addition's is 1.
func weight(e *ir.Expr) float64 {
	byConstant := len(e.Args) == 2 && e.Args[1].Op == ir.OpConst
	switch {
	case e.Op == ir.OpReinterpret, e.Op == ir.OpStrict, e.Op == ir.OpPromise:
		return 0
	case e.Op == ir.OpCast && e.Type.IsInteger() && e.Args[0].Type.IsInteger() && e.Type.Bits == e.Args[0].Type.Bits:
		return 0
	case e.Op == ir.OpCast && e.Args[0].Type.IsFloat() && e.Type.IsInteger():
		return 3
	case e.Op == ir.OpMul && e.Type.IsFloat():
		return 0.5 // it is often fused with an addition
	case e.Op == ir.OpDiv && e.Type.IsFloat() && byConstant:
		return 0.5
	case e.Op == ir.OpSqrt, e.Op == ir.OpDiv && e.Type.IsFloat():
		return 10
	case (e.Op == ir.OpDiv || e.Op == ir.OpMod) && byConstant:
		return 2
	case e.Op == ir.OpDiv, e.Op == ir.OpMod:
		return 60
	case e.Op == ir.OpPow:
		return 70
	case e.Op.IsMaths():
		return 25
	}
	return 1
}
