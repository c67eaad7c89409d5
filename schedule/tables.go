package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

const (
	// MaxEntries is the size of the largest table.
	MaxEntries = 1 << 16
	// maxTables bounds those of one stage, and maxMoved the nodes of a Func whose formula moves into one.
	maxTables, maxMoved = 8, 64
)

// Tabulate looks up each costly part of the formula that depends only on parameters and on
// one integer from memory or one range, of at most so many values. Each table is a new Func of v.
func (st *Stage) Tabulate(v Var, entries int) *Parts {
	return st.adding("Tabulate", ".table", directive{verb: tabulate, number: entries}, v)
}

// A keyed expression is a function of one integer, its key. If that is nil it is the same at every point.
type keyed struct {
	key *ir.Expr
	// formula has the tabulator's hole in the place of the key. It is nil for an expression that is not keyed.
	formula *ir.Expr
}

// A tabulator finds the tables of one stage.
type tabulator struct {
	*arranger
	stage   *ir.Stage
	scope   valueScope
	hole    *ir.Var
	entries int64
	keys    map[*ir.Expr]keyed
	// expansions counts the Funcs that may yet be looked into.
	expansions int
	tables     map[table]*ir.Func
	// uses counts the nodes of the stage that have each as an operand.
	uses map[*ir.Expr]int
}

type table struct {
	formula *ir.Expr
	simplify.Range
}

func (a *arranger) tabulate(s *ir.Stage, d directive) (*ir.Stage, error) {
	if d.number < 2 || d.number > MaxEntries {
		return nil, fmt.Errorf("a table of %d is not possible; it must be from 2 to %d", d.number, MaxEntries)
	}
	t := &tabulator{a, s, a.values.over(s.Ranges...), d.vars[0], int64(d.number), map[*ir.Expr]keyed{}, maxMoved, map[table]*ir.Func{}, map[*ir.Expr]int{}}
	s = s.Map(a.same.Expr)
	ir.Walk(func(e *ir.Expr) {
		for _, operand := range e.Args {
			t.uses[operand]++
		}
	}, s.Exprs()...)
	n := s.Map(ir.NewRewriter(t.rewrite).Expr)
	if len(t.tables) == 0 {
		return nil, errors.New("no costly part of it depends only on parameters and one small integer; remove this")
	}
	return n, nil
}

func (t *tabulator) rewrite(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpCall || e.Type.IsIndex() {
		return e
	}
	if t.isCostly(e) && !t.isOneOfSeveral(e) {
		return t.lookUp(e, t.of(e), r)
	}
	if e.Op == ir.OpStrict {
		return e.With(r.Operands(e.Args[0]))
	}
	return r.Operands(e)
}

func (t *tabulator) isCostly(e *ir.Expr) bool {
	k := t.of(e)
	return k.key != nil && k.key != e && Cost(k.formula) >= costly
}

// isOneOfSeveral reports whether e does little to a costly operand that has other uses, so that one lookup serves them all.
func (t *tabulator) isOneOfSeveral(e *ir.Expr) bool {
	return slices.ContainsFunc(e.Args, func(operand *ir.Expr) bool {
		return t.uses[operand] > 1 && t.isCostly(operand) && Cost(t.of(e).formula)-Cost(t.of(operand).formula) <= 2
	})
}

// lookUp gives e from its table, which it adds if there is room.
func (t *tabulator) lookUp(e *ir.Expr, k keyed, r *ir.Rewriter) *ir.Expr {
	id := table{t.same.Expr(k.formula), t.scope.of(k.key)}
	lo, hi := ir.Coord(id.Min), ir.Coord(id.Max)
	if t.tables[id] == nil {
		if len(t.tables) == maxTables {
			return e
		}
		t.tables[id] = t.pure([]*ir.Var{t.hole}, id.formula).Func
		// With its region fixed, nothing rests on what bounds inference makes of the key.
		t.units[len(t.units)-1].Stages[0].Bounds = ir.Box{{Min: lo, Max: hi}}
	}
	return ir.Call(t.tables[id], ir.Cast(ir.Index, r.Expr(k.key)).Clamp(lo, hi))
}

func (t *tabulator) of(e *ir.Expr) keyed {
	k, ok := t.keys[e]
	if !ok {
		if k = t.node(e); k.formula == nil && t.isKey(e) {
			k = keyed{e, ir.Cast(e.Type, t.hole.Expr())}
		}
		t.keys[e] = k
	}
	return k
}

func (t *tabulator) isKey(e *ir.Expr) bool {
	if !e.Type.IsInteger() || e.Type.IsIndex() {
		return false
	}
	r, own := t.scope.of(e), func(e *ir.Expr) bool { return slices.Contains(t.unit.Funcs, e.Func) }
	return r.Max-r.Min < t.entries && r.Min > -MaxEntries && r.Max < MaxEntries && (ir.ReadsMemory()(e) || t.isStep(e)) && !ir.Contains(own)(e)
}

// isStep reports whether e is a range of a loop that many points run. What depends on a range that is written out is computed only once anyway.
func (t *tabulator) isStep(e *ir.Expr) bool {
	varying := slices.ContainsFunc(t.stage.Ranges, func(r ir.Range) bool { return t.values.exact.Expr(r.Extent).Op != ir.OpConst })
	return len(t.stage.Vars) > 0 && slices.Contains(rangeVars(t.stage.Ranges), ir.BareVar(e)) && (varying || t.values.terms(t.stage.Ranges) > maxBlock)
}

func (t *tabulator) node(e *ir.Expr) keyed {
	switch {
	case e.Op == ir.OpCall:
		return t.call(e)
	case e.Op == ir.OpConst, e.Op == ir.OpVar && !ir.Varies()(e):
		return keyed{nil, e}
	case !e.Op.IsLanewise():
		return keyed{}
	}
	var key *ir.Expr
	var operands []*ir.Expr
	for _, operand := range e.Args {
		k := t.of(operand)
		if k.formula == nil || key != nil && k.key != nil && k.key != key {
			return keyed{}
		}
		key, operands = cmp.Or(key, k.key), append(operands, k.formula)
	}
	return keyed{key, e.With(operands...)}
}

// call looks through a Func that is no key itself and does little, such as one that converts pixels to floats.
func (t *tabulator) call(e *ir.Expr) keyed {
	u := t.g.Unit(e.Func)
	inexact := ir.Contains(func(e *ir.Expr) bool { return e.Func != nil || e.Type.IsFloat() })
	if u == nil || !u.IsPure() || t.expansions == 0 || t.isKey(e) || t.keeps(u) || t.steers[u] || slices.ContainsFunc(e.Args, inexact) {
		return keyed{}
	}
	t.expansions--
	s := u.Stages[0]
	if s.Routine != nil || s.Undefined || isFragile()(s.Writes[0].Value) || len(s.Reads()) != 1 || Cost(s.Writes[0].Value) >= costly {
		return keyed{}
	}
	k := t.of(t.same.Expr(atPoint(s.Vars, e.Args, s.Writes[0].Value)))
	if k.formula == nil || Cost(k.formula) >= costly {
		return keyed{}
	}
	return k
}
