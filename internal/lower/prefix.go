package lower

import (
	"slices"

	"github.com/lux/lux/ir"
)

// prefixBytes is the length of a running sum's vector. Where registers are shorter, several hold it.
const prefixBytes = 64

// A runningSum is a loop along memory, each step of which adds a term to what the step before stored.
type runningSum struct {
	loop  *ir.For
	store *ir.Store
	term  *ir.Expr
	// first is the step at which vectors start, and before the total until then.
	first, before *ir.Expr
}

// runningSumOf gives nil unless s is one.
func (l *lowering) runningSumOf(s ir.Stmt) *runningSum {
	loop, ok := s.(*ir.For)
	if !ok || loop.Kind != ir.Serial || !loop.Ordered || len(ir.Flat(loop.Body)) != 1 {
		return nil
	}
	store, ok := ir.Flat(loop.Body)[0].(*ir.Store)
	if !ok || store.Atomic != ir.Plain || store.Pred != nil || store.Value.Op != ir.OpAdd || store.Value.Type.IsVector() || ir.ReadsMemory()(store.Index) {
		return nil
	}
	if step, _, affine := l.s.Affine(store.Index, loop.Var); !affine || step != 1 {
		return nil
	}
	isCell := func(e *ir.Expr, offset int64) bool {
		return e.Op == ir.OpLoad && e.Func == store.Func && l.s.Proves(e.Args[0].Eq(store.Index.AddK(offset)))
	}
	i := slices.IndexFunc(store.Value.Args, func(e *ir.Expr) bool { return isCell(e, -1) })
	// The term may read the cell itself, which no earlier step has written.
	if i < 0 || ir.Contains(func(e *ir.Expr) bool { return e.Func == store.Func && !isCell(e, 0) })(store.Value.Args[1-i]) {
		return nil
	}
	term, first := store.Value.Args[1-i], loop.Var.Min
	if isCell(term, 0) {
		// The cell before the first step can count as a term too. It starts the row, so the vectors are then aligned.
		return &runningSum{loop, store, term, first.AddK(-1), term.K(0)}
	}
	return &runningSum{loop, store, term, first, ir.Substitute(loop.Var, first).Expr(store.Value.Args[i])}
}

// vectorizeRunningSums takes a vector of terms at a time, and sums it within its register in a few doublings.
func vectorizeRunningSums(l *lowering, launch *ir.Launch) {
	launch.Kernel.Body = ir.Transform(launch.Kernel.Body, func(s ir.Stmt) ir.Stmt {
		sum := l.runningSumOf(s)
		if sum == nil {
			return s
		}
		lanes, v := int64(prefixBytes/sum.term.Type.Bytes()), sum.loop.Var
		count := l.s.Expr(v.Max.Sub(sum.first).AddK(1).Max(ir.Coord(0)).DivK(lanes))
		if count.IsInt(0) {
			return s
		}
		rest := ir.NewLoopVar(v.Name, l.s.Interval(ir.Interval{Min: v.Min.Max(sum.first.Add(count.MulK(lanes))), Max: v.Max}))
		return ir.Seq(&ir.If{Cond: ir.Coord(0).Lt(count), Then: l.inPrefixes(sum, count, lanes)}, sum.loop.Over(rest, l.substitute(sum.store, v, rest.Expr())))
	})
}

// inPrefixes does the first count vectors of a running sum.
func (l *lowering) inPrefixes(sum *runningSum, count *ir.Expr, lanes int64) ir.Stmt {
	upTo := func(n *ir.Expr) *ir.Var {
		return ir.NewLoopVar(sum.loop.Var.Name, l.s.Interval(ir.Sized(ir.Coord(0), n)))
	}
	block, lane, f, n := upTo(count), upTo(ir.Coord(lanes)), sum.store.Func, int(lanes)
	at := func(e, step *ir.Expr) *ir.Expr {
		return l.s.Expr(ir.Substitute(sum.loop.Var, sum.first.Add(step)).Expr(e))
	}
	step, vectors := block.Expr().MulK(lanes).Add(lane.Expr()), l.newVectorizer(&ir.For{Var: lane, Body: ir.Block{}})
	prefix := vectors.wide(at(sum.term, step))
	for reach := 1; reach < n; reach *= 2 {
		picks := make([]int, n)
		for i := range picks {
			picks[i] = n + i - reach
		}
		prefix = prefix.Add(ir.Shuffle(ir.Concat(prefix.K(0), prefix), picks...))
	}
	// The total so far stays in a register, in every lane, as a step would wait long to load it.
	carry, all := ir.NewFunc(f.Name+".carry", sum.term.Type, 1, f.Pos), ir.Ramp(ir.Coord(0), ir.Coord(1), n)
	l.layouts[carry] = &layout{memory: carry, last: ir.Coord(lanes - 1)}
	sums := ir.NewVar(f.Name, prefix.Type, ir.Local)
	before := ir.Load(prefix.Type, carry, all)
	return &ir.Allocate{Func: carry, Size: ir.Coord(lanes), Memory: ir.Private, Body: ir.Seq(
		&ir.Store{Func: carry, Index: all, Value: ir.Broadcast(l.s.Expr(sum.before), n)},
		&ir.For{Var: block, Ordered: true, Body: &ir.Let{Var: sums, Value: prefix, Body: ir.Seq(
			&ir.Store{Func: f, Index: vectors.index(f, at(sum.store.Index, step)), Value: before.Add(sums.Expr())},
			&ir.Store{Func: carry, Index: all, Value: before.Add(ir.Shuffle(sums.Expr(), slices.Repeat([]int{n - 1}, n)...))},
		)}},
	)}
}
