package eval

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
)

// isFold reports whether s is the update of a Sum or the like: it combines its one
// cell with a term that does not depend on the cell.
func isFold(s *ir.Stage) bool {
	w := s.Writes[0]
	if !w.Func.Reduction || len(s.Writes) > 1 || len(s.Ranges) == 0 || s.Where != nil || !w.Value.Op.IsBinary() {
		return false
	}
	cell, term := w.Value.Args[0], w.Value.Args[1]
	return cell.Op == ir.OpCall && cell.Func == w.Func && slices.EqualFunc(cell.Args, w.Args, sameVar) &&
		!ir.Contains(func(e *ir.Expr) bool { return e.Func == w.Func })(term)
}

func sameVar(a, b *ir.Expr) bool { return a.Op == ir.OpVar && a == b }

// fold runs such an update. Its terms are independent, so rows may run along a range.
func (m *machine) fold(s *ir.Stage) {
	pure, ranged := m.loops(s)
	loops := slices.Concat(pure, ranged)
	if pure[0].Extent < min(ranged[0].Extent, rowWidth) {
		loops = slices.Concat(ranged, pure)
	}
	w, terms := s.Writes[0], *s
	terms.Writes = []ir.Write{{Func: w.Func, Args: w.Args, Value: w.Value.Args[1]}}

	array, acc := m.values[w.Func], accumulatorFor(w.Value)
	totals := make([]uint64, array.size())
	for i := range totals {
		totals[i] = acc.start(array.get(i))
	}
	m.sweep(&terms, loops, func(_ *ir.Stage, p *Program) func(int) {
		locate, values := m.locator(w.Cell(), p.rowsOf(w.Args), p.width), p.Row(w.Value.Args[1])
		return func(n int) {
			for i, offset := range locate(n) {
				totals[offset] = acc.add(totals[offset], values[i], 0)
			}
		}
	})
	for i, total := range totals {
		array.set(i, acc.finish(total))
	}
}

// An accumulator says how a running total is held.
type accumulator struct {
	start, finish func(uint64) uint64
	add           operator
}

// accumulatorFor holds a sum of floats in float64, so that it is rounded once.
func accumulatorFor(e *ir.Expr) accumulator {
	t := e.Type
	if e.Op != ir.OpAdd || !t.IsFloat() {
		same := func(bits uint64) uint64 { return bits }
		return accumulator{same, same, operatorOf(e)}
	}
	return accumulator{
		start:  func(bits uint64) uint64 { return math.Float64bits(t.FloatOf(bits)) },
		finish: func(total uint64) uint64 { return t.FloatBits(math.Float64frombits(total)) },
		add: func(total, term, _ uint64) uint64 {
			return math.Float64bits(math.Float64frombits(total) + t.FloatOf(term))
		},
	}
}
