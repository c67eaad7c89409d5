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
	block, lane := upTo(count), upTo(ir.Coord(lanes))
	at := func(e, step *ir.Expr) *ir.Expr {
		return l.s.Expr(ir.Substitute(sum.loop.Var, sum.first.Add(step)).Expr(e))
	}
	step, vectors := block.Expr().MulK(lanes).Add(lane.Expr()), l.newVectorizer(&ir.For{Var: lane, Body: ir.Block{}})
	p := prefixer{lowering: l, f: sum.store.Func, lanes: int(lanes)}
	terms, before := p.let(vectors.wide(at(sum.term, step))), ir.Broadcast(l.s.Expr(sum.before), p.lanes)
	sums := p.byWindows
	if terms.Type.IsFloat() {
		sums = p.byPrefixes
	}
	return p.loop(block, &ir.Store{Func: p.f, Index: vectors.index(p.f, at(sum.store.Index, step)), Value: sums(terms, before)})
}

// A prefixer builds the loop over the vectors of a running sum.
type prefixer struct {
	*lowering
	f     *ir.Func
	lanes int
	lets  []*ir.Let
	// starts set the registers that go from vector to vector, and steps bring them up to date.
	starts, steps []*ir.Store
}

func (p *prefixer) let(value *ir.Expr) *ir.Expr {
	p.lets = append(p.lets, &ir.Let{Var: ir.NewVar(p.f.Name, value.Type, ir.Local), Value: value})
	return p.lets[len(p.lets)-1].Var.Expr()
}

// carry gives the value of a register, which is first and then what next makes of it. A step would wait long to load it from f.
func (p *prefixer) carry(first *ir.Expr, next func(old *ir.Expr) *ir.Expr) *ir.Expr {
	f, all := ir.NewFunc(p.f.Name+".carry", p.f.Type, 1, p.f.Pos), ir.Ramp(ir.Coord(0), ir.Coord(1), p.lanes)
	p.layouts[f] = &layout{memory: f, last: ir.Coord(p.lanes - 1)}
	old := p.let(ir.Load(first.Type, f, all))
	p.starts, p.steps = append(p.starts, &ir.Store{Func: f, Index: all, Value: first}), append(p.steps, &ir.Store{Func: f, Index: all, Value: next(old)})
	return old
}

// doublings adds to each lane all that come before it. The lanes before the first are the last of what earlier gives.
func (p *prefixer) doublings(sums *ir.Expr, earlier func(sums *ir.Expr) *ir.Expr) *ir.Expr {
	for reach := 1; reach < p.lanes; reach *= 2 {
		picks := make([]int, p.lanes)
		for i := range picks {
			picks[i] = p.lanes + i - reach
		}
		sums = p.let(sums.Add(ir.Shuffle(ir.Concat(earlier(sums), sums), picks...)))
	}
	return sums
}

// byPrefixes adds the sums within a vector to the total before it, so that neighbours share their rounding errors.
func (p *prefixer) byPrefixes(terms, before *ir.Expr) *ir.Expr {
	sums := p.doublings(terms, func(e *ir.Expr) *ir.Expr { return e.K(0) })
	return p.carry(before, func(old *ir.Expr) *ir.Expr {
		return old.Add(ir.Shuffle(sums, slices.Repeat([]int{p.lanes - 1}, p.lanes)...))
	}).Add(sums)
}

// byWindows adds to each lane's last result the terms since then, which takes no broadcast.
func (p *prefixer) byWindows(terms, before *ir.Expr) *ir.Expr {
	sums := p.doublings(terms, func(e *ir.Expr) *ir.Expr { return p.carry(e.K(0), func(*ir.Expr) *ir.Expr { return e }) })
	return p.carry(before, func(old *ir.Expr) *ir.Expr { return old.Add(sums) }).Add(sums)
}

func (p *prefixer) loop(block *ir.Var, body ir.Stmt) ir.Stmt {
	for _, step := range p.steps {
		body = ir.Seq(body, step)
	}
	for _, let := range slices.Backward(p.lets) {
		let.Body, body = body, let
	}
	body = &ir.For{Var: block, Ordered: true, Body: body}
	for _, start := range p.starts {
		body = &ir.Allocate{Func: start.Func, Size: ir.Coord(p.lanes), Memory: ir.Private, Body: ir.Seq(start, body)}
	}
	return body
}
