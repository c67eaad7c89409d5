package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// ParallelScan cuts a running total over the range r into blocks of the given size. Two
// new stages find each block's total and then what comes before it. The update is left with
// r, within a block, and the loop block, whose iterations can be vectorized or run in parallel.
//
// The update must have the one range r, and set the cell at r by combining that before it
// with a value, by one of the operations that Atomic takes.
func (st *Stage) ParallelScan(r, block Var, size int) *Stage {
	return st.add("ParallelScan", directive{verb: parallelScan, number: size}, r, block)
}

// A recurrence is the update f(r) = op(f(before), term).
type recurrence struct {
	dim          int
	op           ir.Op
	before, term *ir.Expr
}

// CheckScan says why ParallelScan does not apply to a stage, if it does not.
func CheckScan(s *ir.Stage) error {
	_, err := recurrenceOf(s)
	return err
}

// IsRunningSum reports whether s adds a term to the cell before, going forwards.
func IsRunningSum(s *ir.Stage) bool {
	c, err := recurrenceOf(s)
	return err == nil && c.op == ir.OpAdd && s.Writes[0].Value.Op == ir.OpAdd && !s.Ranges[0].Reversed
}

func recurrenceOf(s *ir.Stage) (c recurrence, err error) {
	if len(s.Ranges) != 1 || len(s.Writes) != 1 || s.Where != nil {
		return c, errors.New("it takes an update with one range, one write and no Where; keep this one's ranges serial")
	}
	same, exact := simplify.Interner(), simplify.New()
	s = s.Map(same.Expr)
	r, w := s.Ranges[0], s.Writes[0]
	if c.dim = w.Position(r.Var); c.dim >= 0 {
		args := slices.Clone(w.Args)
		args[c.dim] = r.Var.Expr().Add(r.At(ir.Coord(-1)).Sub(r.At(ir.Coord(0))))
		for _, call := range s.Reads() {
			if exact.Expr(call) == exact.Expr(ir.Call(w.Func, args...)) {
				c.before = call
				c.op, c.term = combination(w.Value, call)
			}
		}
	}
	// The term may read the cell itself, which no other point writes.
	elsewhere := ir.Contains(func(e *ir.Expr) bool { return e.Func == w.Func && e != same.Expr(w.Cell()) })
	moves := ir.Contains(func(e *ir.Expr) bool { return e.Var == r.Var || e.Func != nil })
	if c.term == nil || elsewhere(c.term) || slices.ContainsFunc(slices.Delete(slices.Clone(w.Args), c.dim, c.dim+1), moves) {
		return c, fmt.Errorf("it does not set the cell at %s by combining the one before it with a value by Add, Sub, Mul, Min, Max, And, Or or Xor; keep its range serial", r.Var.Name)
	}
	return c, nil
}

// scan replaces a recurrence by stages that keep, in a new Func, what comes before each block.
func scan(at slot, d directive) error {
	s, block := at.stage(), d.vars[1]
	c, err := recurrenceOf(s)
	if err != nil {
		return err
	}
	r := s.Ranges[0]
	if d.vars[0] != r.Var {
		return fmt.Errorf("its range is %s, not %s (they are told apart by identity, not by name); name that", r.Var.Name, d.vars[0].Name)
	}
	if err := cmp.Or(checkFactor(r.Var, d.number), newNest(s).fresh(block)); err != nil {
		return err
	}
	carry := newFunc(placeholder(s.Name+".carry"), c.term.Type, len(s.Vars)+1)
	cell := func(block *ir.Expr) *ir.Expr { return ir.Call(carry, append(coordinates(s.Vars), block)...) }
	// inBlocks is s, reduced to the given writes, over the points of each block.
	inBlocks := func(def *ir.Stage, writes ...ir.Write) *ir.Stage {
		n := *def
		n.Update, n.Vars, n.Ranges, n.Writes = true, s.Vars, s.Ranges, writes
		split := splitRange(&n, 0, block, r.Var, int64(d.number))
		split.Ranges[1].Independent = true
		return split
	}
	b := block.Expr()
	seed := ir.Substitute(r.Var, r.At(ir.Coord(0))).Expr(c.before)
	first := define(carry, append(slices.Clone(s.Vars), block), b.Eq(ir.Coord(0)).Select(seed, ir.Identity(c.op, carry.Type)))
	totals := inBlocks(placeholder(s.Name+".totals"), accumulate(cell(b.AddK(1)), c.op, c.term))
	running := *placeholder(s.Name + ".carries")
	running.Update, running.Vars = true, s.Vars
	running.Ranges = []ir.Range{{Var: block, Min: ir.Coord(1), Extent: totals.Ranges[1].Extent}}
	running.Writes = []ir.Write{accumulate(cell(b), c.op, cell(b.AddK(-1)))}
	step, write := accumulate(cell(b), c.op, c.term), s.Writes[0]
	write.Value = step.Value
	at.Funcs = append(at.Funcs, carry)
	at.Stages = slices.Replace(at.Stages, at.index, at.index+1, first, totals, &running, inBlocks(s, write, step))
	return nil
}

// accumulate is the write that combines cell with term.
func accumulate(cell *ir.Expr, op ir.Op, term *ir.Expr) ir.Write {
	return ir.Write{Func: cell.Func, Args: cell.Args, Value: ir.New(op, cell, term)}
}
