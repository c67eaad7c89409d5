package auto

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/eval"
)

const (
	// maxVisits bounds the time of one trial, and so the size of a kernel's code.
	maxVisits = 1 << 15
	// reportNodes is the size of the code of one Print or Require.
	reportNodes = 30
)

// A trial runs one tile of a stage on symbols, to count what its code would do.
type trial struct {
	*model
	plan *stagePlan
	tile tile
	// width is the lanes of its vector.
	width int
	// carried counts the cells that the step before left in registers, and that this point has yet to read.
	carried int
	// border is the share of the stage's tiles that are at its edges.
	border float64
	// budget is the time past which the tile is of no interest.
	budget float64
	// terms is how often the loops of inlined reductions run what is now evaluated, and mostTerms bounds that.
	terms, mostTerms float64
	visits           int
	// words is how many different ones a GPU's tile has loaded.
	words float64
	// gathered is the time that a core's vectors at the edges would add to each tile, and singly the time of one lane alone.
	gathered, singly float64
	tally
}

// A tally is the cost of one tile.
type tally struct {
	// time is in nanoseconds, and nodes is the size of the code.
	time, nodes float64
	// chain is the most steps of an inlined reduction in a row, and accumulators the registers that all update.
	chain, accumulators float64
	// trips bounds the iterations of their loops, were none shared.
	trips float64
	// phases has a bit for each direction along which it asks whether a coordinate is even.
	phases uint8
	// reaches says how each stored Func is read, in the order of their first reads.
	reaches []*reach
}

// try counts the cost of a tile. It gives nil if the tile is too large to consider, or past the budget.
func (m *model) try(p *stagePlan, t tile, budget float64) *tally {
	m.done.clear()
	clear(m.expansions)
	m.cells, m.stack, m.tooLarge = m.cells[:0], m.stack[:0], true
	if !m.holdsAll(p, t) || m.class.maxGuards > 0 && p.heldGuards(t) > m.class.maxGuards {
		return nil
	}
	tr := &trial{model: m, plan: p, tile: t, width: p.width(t), budget: budget, border: m.borderShare(p, t), terms: 1, mostTerms: 1}
	f := m.formulaOf(p.stage)
	for point := range p.points(t, m.class.scalarLanes) {
		at, roots := tr.activate(f, point), f.roots
		if p.rangePoints > 1 && !p.hasMembers() {
			tr.carried = len(p.stage.Writes)
		}
		at.all()
		for _, w := range p.stage.Writes {
			tr.access(w.Func, at.operands(roots[:len(w.Args)], nil), true)
			roots = roots[len(w.Args)+1:]
		}
		if at.release(); tr.isOver() {
			m.tooLarge = tr.isTooLarge()
			return nil
		}
	}
	tr.time += tr.edges()
	return &tr.tally
}

// heldGuards counts the tests for tails that every tile keeps through an update's loops: those
// of the axes that are too short to have an interior.
func (p *stagePlan) heldGuards(t tile) (n int64) {
	for i, a := range p.axes {
		if size := t.size(i); p.rangePoints > 1 && size > 1 && (!a.exact || a.extent%size != 0) && p.countWith(t, i) <= 2 {
			n += size
		}
	}
	return n
}

func (tr *trial) isOver() bool { return tr.isTooLarge() || tr.time > tr.budget }

func (tr *trial) isTooLarge() bool {
	c := &tr.class
	return tr.visits > maxVisits || (tr.nodes > c.maxNodes || c.maxWords > 0 && tr.words > c.maxWords) && tr.tile.points() > 1
}

// An activation is a formula at one point.
type activation struct {
	*trial
	*formula
	point []symbol
	// frame is where the values of its nodes are on the model's stack.
	frame int
}

func (tr *trial) activate(f *formula, point []symbol) activation {
	a := activation{tr, f, point, len(tr.stack)}
	tr.stack = append(tr.stack, make([]symbol, len(f.nodes))...)
	return a
}

func (a *activation) release() { a.stack = a.stack[:a.frame] }

// value gives that of a node, which holds until the next is evaluated.
func (a *activation) value(i int) *symbol {
	if !a.stack[a.frame+i].known && !a.isOver() {
		a.visits++
		s := a.evaluate(&a.nodes[i])
		s.known = true
		a.stack[a.frame+i] = s
	}
	return &a.stack[a.frame+i]
}

// all evaluates the whole formula, and gives its last root.
func (a *activation) all() (last symbol) {
	for _, root := range a.roots {
		last = *a.value(root)
	}
	return last
}

func (a *activation) operands(nodes []int, list []symbol) []symbol {
	for _, i := range nodes {
		list = append(list, *a.value(i))
	}
	return list
}

func (a *activation) evaluate(n *node) symbol {
	switch {
	case n.variable >= 0:
		return a.point[n.variable]
	case n.Op == ir.OpConst && !n.Type.IsFloat():
		return constant(int64(n.Bits))
	case n.Op == ir.OpLikely:
		return symbol{off: 1, bent: true}
	case n.Op == ir.OpSelect || n.Op == ir.OpIf:
		if cond := *a.value(n.args[0]); cond.id == 0 {
			chosen := *a.value(n.args[2-cond.off&1])
			chosen.bent = chosen.bent || cond.bent
			return chosen
		}
	}
	args := a.operands(n.args, make([]symbol, 0, 4))
	if n.Op == ir.OpCall {
		return a.call(n, args)
	}
	if s, ok := free(n, args); ok {
		return s
	}
	if n.Op == ir.OpMod && n.Args[1].IsInt(2) && args[0].wild == 0 {
		a.phases |= args[0].steps & (1<<alongLanes | 1<<alongRows)
	}
	s := opaque(n.id, args...)
	registers := a.registers(n.widest, s)
	if n.Op == ir.OpReport {
		// Each lane has its own branch and record.
		registers = reportNodes * float64(a.scalarsPerPoint())
	}
	a.pay(s, a.class.op*n.weight, registers)
	return s
}

// free gives the value of a node that costs nothing when the kernel runs.
func free(n *node, args []symbol) (symbol, bool) {
	switch {
	case len(args) == 0, len(args) > 2, n.Type.IsFloat(), n.Args[0].Type.IsFloat(), !n.Op.IsLanewise():
		return symbol{}, false
	case args[0].id == 0 && args[len(args)-1].id == 0:
		if s, ok := exactly(n.Op, args[0], args[len(args)-1]); ok && n.Type.IsIndex() {
			return s, true
		}
		folded := *n.Expr
		folded.Args = nil
		for i, a := range args {
			folded.Args = append(folded.Args, ir.Const(n.Args[i].Type, uint64(a.off)))
		}
		return symbol{off: int64(eval.Fold(&folded)), bent: args[0].bent}, true
	case n.Op == ir.OpCast && (n.Type.IsIndex() || n.Args[0].Type.IsIndex()):
		return args[0], true
	case n.Type.IsIndex() && len(args) == 2:
		return exactly(n.Op, args[0], args[1])
	}
	return symbol{}, false
}

// pay counts the instructions that yield s, unless the tile has that already.
func (tr *trial) pay(s symbol, price, instructions float64) {
	if s.moves() == 0 {
		return
	}
	if _, paid := tr.done.slot(s.hash()); !paid {
		tr.time, tr.nodes = tr.time+price*instructions*tr.repeats(s), tr.nodes+instructions
		tr.singly += price * tr.repeats(s)
	}
}

func (tr *trial) hasPaid(s symbol) bool { return tr.done.has(s.hash()) }

// repeats is how often one tile computes s.
func (tr *trial) repeats(s symbol) float64 {
	n := 1.0
	if s.movesAlong(alongRanges) {
		n = tr.plan.rangePoints
	}
	if s.movesAlong(alongTerms) {
		n *= tr.terms
	}
	return n
}

func (a *activation) call(n *node, args []symbol) symbol {
	s := opaque(n.id, args...)
	if n.own && a.stage != a.plan.stage {
		s.wild |= 1 << alongTerms // an inlined reduction's cell, which is in a register
		return s
	}
	cell, seen := a.done.slot(s.id)
	if seen {
		return a.cells[*cell]
	}
	if u := a.g.Unit(n.Func); a.inlined[u] {
		s = a.inline(u, slices.Clone(args), s)
	} else if n.own && a.carried > 0 && !slices.ContainsFunc(args, func(c symbol) bool { return c.wild != 0 }) {
		a.carried--
	} else {
		a.access(n.Func, args, false)
	}
	*cell, a.cells = uint32(len(a.cells)), append(a.cells, s)
	return s
}
