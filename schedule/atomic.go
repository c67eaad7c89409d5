package schedule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// Atomic lets an update's ranges be reordered and run in parallel, by making each
// write indivisible. Every write must combine an int32 or uint32 cell with a value
// by Add, Min, Max, And, Or or Xor, and nothing else may read the Funcs written.
func (st *Stage) Atomic() *Stage { return st.add("Atomic", directive{verb: atomic}) }

// Combination gives the operation by which w combines its cell with a value, and that value.
func Combination(w ir.Write) (op ir.Op, value *ir.Expr, ok bool) {
	same := simplify.Interner()
	if e := w.Value; e.Op.Commutes() && e.Op.IsBinary() && e.Op != ir.OpMul {
		for i, a := range e.Args {
			if same.Expr(a) == same.Expr(w.Cell()) {
				return e.Op, e.Args[1-i], true
			}
		}
	}
	return ir.OpMistake, nil, false
}

// CheckAtomic says why a stage cannot be made Atomic, if it cannot.
func CheckAtomic(s *ir.Stage) error {
	if !s.Update {
		return errors.New("only an update can be atomic; name one with Schedule.Update")
	}
	var others []*ir.Expr
	if s.Where != nil {
		others = append(others, s.Where)
	}
	for i, w := range s.Writes {
		_, value, ok := Combination(w)
		switch {
		case w.Func.Type != ir.Int32 && w.Func.Type != ir.Uint32:
			return fmt.Errorf("%s holds %v, but only int32 and uint32 can be updated atomically", w.Func.Name, w.Func.Type)
		case !ok:
			return fmt.Errorf("its write to %s does not combine the cell with one value by Add, Min, Max, And, Or or Xor", w.Func.Name)
		case slices.ContainsFunc(s.Writes[:i], func(o ir.Write) bool { return o.Func == w.Func }):
			return fmt.Errorf("it writes %s twice; use an update for each write", w.Func.Name)
		}
		others = append(append(others, w.Args...), value)
	}
	for _, call := range ir.Find(ir.OpCall, others...) {
		if s.Sets(call.Func) {
			return fmt.Errorf("it reads %s while writing it, so its result depends on the order of its points", call.Func.Name)
		}
	}
	return nil
}

// makeAtomic frees the loops over ranges from their order.
func (n *Nest) makeAtomic() error {
	if err := CheckAtomic(n.stage); err != nil {
		return err
	}
	for _, d := range n.ranged {
		d.Ranged = false
	}
	n.Atomic, n.ranged = true, nil
	return nil
}
