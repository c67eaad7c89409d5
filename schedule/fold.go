package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// A Fold is an update that is proved associative: each point combines its cells with
// terms that do not depend on them.
type Fold struct {
	// Terms has one value for each write. They count only where Where, if not nil, is true.
	Terms []*ir.Expr
	Where *ir.Expr
	// Ops has the operation of each write, all of which commute. It is nil for a search,
	// in which the terms replace the cells if that of the key beats its cell.
	Ops []ir.Op

	key   int
	least bool
}

// FoldOf proves that s is associative, or says why it could not.
func FoldOf(s *ir.Stage) (*Fold, error) {
	if !s.Update {
		return nil, errors.New("it is not an update; name one with Schedule.Update")
	}
	same := simplify.Interner()
	s = s.Map(same.Expr)
	var cells, others []*ir.Expr
	for i, w := range s.Writes {
		if slices.ContainsFunc(s.Writes[:i], func(o ir.Write) bool { return o.Func == w.Func }) {
			return nil, fmt.Errorf("it writes %s twice; use an update for each write", w.Func.Name)
		}
		cells, others = append(cells, same.Expr(w.Cell())), append(others, w.Args...)
	}
	if slices.ContainsFunc(s.Writes, func(w ir.Write) bool { return w.Value.Op == ir.OpStrict }) {
		return nil, errors.New("it is Strict, which forbids another order; keep its ranges serial, or remove the Strict")
	}
	f := search(s, cells)
	if f != nil && len(cells) == 1 && cells[0].Type.IsInteger() {
		f.Ops = []ir.Op{map[bool]ir.Op{true: ir.OpMin, false: ir.OpMax}[f.least]}
	}
	if f == nil {
		f = &Fold{Where: s.Where}
		for i, w := range s.Writes {
			op, term := combination(w.Value, cells[i])
			if term == nil {
				return nil, fmt.Errorf("its write to %s does not combine the cell with one value by Add, Sub, Mul, Min, Max, And, Or or Xor, "+
					"nor keep the first least or greatest value, so the order of its points may matter; keep its ranges serial", w.Func.Name)
			}
			f.Ops, f.Terms = append(f.Ops, op), append(f.Terms, term)
		}
	}
	for _, call := range ir.Find(ir.OpCall, slices.Concat(others, f.Terms, []*ir.Expr{cmp.Or(f.Where, ir.True)})...) {
		if s.Sets(call.Func) {
			return nil, fmt.Errorf("it reads %s while writing it, so its result depends on the order of its points; keep its ranges serial", call.Func.Name)
		}
	}
	return f, nil
}

// combination writes e as op(cell, term), for an op that is associative and commutes. If it cannot, term is nil.
func combination(e, cell *ir.Expr) (op ir.Op, term *ir.Expr) {
	uses := ir.Contains(func(e *ir.Expr) bool { return e == cell })
	if e.Op == ir.OpSelect && !uses(e.Args[0]) && slices.Contains(e.Args[1:], cell) {
		cond, changed := e.Args[0], e.Args[1]
		if changed == cell {
			cond, changed = cond.Not(), e.Args[2]
		}
		if op, term = combination(changed, cell); term != nil {
			term = cond.Select(term, ir.Identity(op, term.Type))
		}
		return op, term
	}
	for op = ir.Plain; e != cell; {
		if e.Op == ir.OpSub && uses(e.Args[0]) {
			e = e.Args[0].Add(e.K(0).Sub(e.Args[1]))
		}
		if !e.Op.IsBinary() || !e.Op.Commutes() || op != ir.Plain && e.Op != op {
			return ir.Plain, nil
		}
		rest, part := e.Args[0], e.Args[1]
		if !uses(rest) {
			rest, part = part, rest
		}
		if op, e = e.Op, rest; term != nil {
			part = ir.New(op, part, term)
		}
		term = part
	}
	return op, term
}

// search recognizes an update such as ArgMin's, whether it tests with Select or with Where.
func search(s *ir.Stage, cells []*ir.Expr) *Fold {
	f := &Fold{}
	readsCell := ir.Contains(func(e *ir.Expr) bool { return slices.Contains(cells, e) })
	var test *ir.Expr
	for _, cond := range conjuncts(s.Where) {
		if test == nil && readsCell(cond) {
			test = cond
		} else {
			f.Where = cmp.Or(f.Where, ir.True).And(cond)
		}
	}
	for _, w := range s.Writes {
		f.Terms = append(f.Terms, w.Value)
	}
	if test == nil {
		test = selected(f.Terms, cells)
	}
	if test == nil || test.Op != ir.OpLt {
		return nil
	}
	for i, cell := range cells {
		if slices.Contains(test.Args, cell) && slices.Contains(test.Args, f.Terms[i]) {
			f.key, f.least = i, test.Args[1] == cell
			return f
		}
	}
	return nil
}

// selected finds the one test under which all the values differ from their cells,
// and leaves in values what they then are.
func selected(values, cells []*ir.Expr) *ir.Expr {
	i := slices.IndexFunc(values, func(e *ir.Expr) bool { return e.Op == ir.OpSelect })
	if i < 0 {
		return nil
	}
	test := values[i].Args[0]
	for i, e := range values {
		switch {
		case e.Op == ir.OpSelect && e.Args[0] == test && e.Args[2] == cells[i]:
			values[i] = e.Args[1]
		case isExtremumBy(test, e, cells[i]):
			_, values[i] = combination(e, cells[i])
		default:
			return nil
		}
	}
	return test
}

// isExtremumBy reports whether e is the one of test's operands that replaces cell if test
// holds. For floats that is not so, as a NaN in the cell loses to Min but fails every test.
func isExtremumBy(test, e, cell *ir.Expr) bool {
	if test.Op != ir.OpLt || !e.Type.IsInteger() {
		return false
	}
	replaces := e.Op == ir.OpMin && test.Args[1] == cell || e.Op == ir.OpMax && test.Args[0] == cell
	return replaces && slices.Contains(e.Args, test.Args[0]) && slices.Contains(e.Args, test.Args[1])
}

// conjuncts lists the conditions that must all hold for cond, which may be nil, to.
func conjuncts(cond *ir.Expr) (list []*ir.Expr) {
	if cond == nil {
		return nil
	}
	ir.NewRewriter(func(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpAnd {
			return r.Operands(e)
		}
		list = append(list, e)
		return e
	}).Expr(cond)
	return list
}

// identity is the i'th of the terms that change no cell.
func (f *Fold) identity(i int) *ir.Expr {
	t := f.Terms[i].Type
	switch {
	case f.Ops != nil:
		return ir.Identity(f.Ops[i], t)
	case i != f.key:
		return ir.Int(t, 0)
	case f.least:
		return ir.Greatest(t)
	}
	return ir.Least(t)
}

// combine gives the writes that fold terms into cells.
func (f *Fold) combine(cells, terms []*ir.Expr) (writes []ir.Write) {
	wins := cells[f.key].Lt(terms[f.key])
	if f.least {
		wins = terms[f.key].Lt(cells[f.key])
	}
	for i, cell := range cells {
		value := wins.Select(terms[i], cell)
		if f.Ops != nil {
			value = ir.New(f.Ops[i], cell, terms[i])
		}
		writes = append(writes, ir.Write{Func: cell.Func, Args: cell.Args, Value: value})
	}
	return writes
}
