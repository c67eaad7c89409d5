package lower

import (
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
)

// carryValues keeps in registers what each step of an update reads back from the
// step before: the total of a reduction, or the previous value of a scan.
func carryValues(l *lowering, launch *ir.Launch) {
	var visit func(ir.Stmt) ir.Stmt
	visit = func(s ir.Stmt) ir.Stmt {
		if !launch.Kernel.Device && l.runningSumOf(s) != nil {
			return s // for vectorizeRunningSums
		}
		if r := l.newRecurrence(s); r != nil {
			return r.versions()
		}
		return ir.MapChildren(s, visit)
	}
	launch.Kernel.Body = visit(launch.Kernel.Body)
}

// A recurrence is a nest of ordered loops around a tile of independent points, each
// of which reads the cells that it wrote in the step before.
type recurrence struct {
	*lowering
	nest ir.Stmt
	// steps and tile list loops outermost first.
	steps, tile []*ir.For
	guards      []*ir.Expr
	// point is what is inside them all.
	point ir.Stmt
	cells []carriedCell
}

// A carriedCell is a store, and the load that reads its value back in the next step.
type carriedCell struct {
	*ir.Store
	previous *ir.Expr
}

// newRecurrence gives nil unless s is one.
func (l *lowering) newRecurrence(s ir.Stmt) *recurrence {
	r := &recurrence{lowering: l, nest: s}
	if loop, ok := s.(*ir.For); !ok || !loop.Ordered || !r.parse(s) || !r.isRegular() {
		return nil
	}
	loads := ir.Find(ir.OpLoad, ir.Exprs(r.point)...)
	stores := r.ownStores()
	loads = slices.DeleteFunc(loads, func(e *ir.Expr) bool {
		return !slices.ContainsFunc(stores, func(s *ir.Store) bool { return s.Func == e.Func })
	})
	for _, store := range stores {
		i := slices.IndexFunc(loads, func(load *ir.Expr) bool {
			return load.Func == store.Func && !ir.ReadsMemory()(load.Args[0]) && r.always(load.Args[0], store.Index, (*ir.Expr).Eq)
		})
		if i < 0 || !r.isOwnCell(store) {
			return nil
		}
		r.cells, loads = append(r.cells, carriedCell{store, loads[i]}), slices.Delete(loads, i, i+1)
	}
	// A total is stored only at the end, so nothing else may look for it in memory.
	if len(stores) == 0 || r.isTotal() && len(loads) > 0 || !r.isTotal() && r.point != stores[0] {
		return nil
	}
	return r
}

func (r *recurrence) parse(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.For:
		straight := s.Kind == ir.Vectorized || s.Kind == ir.Unrolled
		switch {
		case s.Ordered && len(r.tile) == 0 && !s.Kind.Concurrent():
			r.steps = append(r.steps, s)
		case !s.Ordered && straight:
			r.tile = append(r.tile, s)
		default:
			return false
		}
		return r.parse(s.Body)
	case *ir.If:
		r.guards = append(r.guards, conjuncts(s.Cond)...)
		return s.Else == nil && r.parse(s.Then)
	}
	r.point = s
	return true
}

// ownStores lists the writes of the point, leaving out those of the reductions that it inlines.
// It gives none if the point does anything else, or might not make them all.
func (r *recurrence) ownStores() (stores []*ir.Store) {
	inlined, plain := map[*ir.Func]bool{}, true
	var visit func(s ir.Stmt, looped bool)
	visit = func(s ir.Stmt, looped bool) {
		switch s := s.(type) {
		case *ir.Store:
			if !inlined[s.Func] {
				stores, plain = append(stores, s), plain && !looped && s.Atomic == ir.Plain && s.Pred == nil
			}
		case *ir.Allocate:
			inlined[s.Func] = s.Func.Rank() == 0
		case *ir.For:
			looped = true
		case ir.Block, *ir.Let:
		default:
			plain = false
		}
		ir.MapChildren(s, func(c ir.Stmt) ir.Stmt {
			visit(c, looped)
			return c
		})
	}
	if visit(r.point, false); !plain {
		return nil
	}
	return stores
}

// isOwnCell reports whether each point of the tile has a cell for store that is worth holding, and is no other's.
func (r *recurrence) isOwnCell(store *ir.Store) bool {
	index, bound := store.Index, boundIn(r.point)
	inside := ir.Contains(func(e *ir.Expr) bool { return e.Func != nil || bound[e.Var] })
	return index.Op != ir.OpConst && !inside(index) &&
		!slices.ContainsFunc(r.tile, func(f *ir.For) bool { return !ir.Uses(f.Var)(index) }) &&
		!slices.ContainsFunc(r.cells, func(c carriedCell) bool {
			return c.Func == store.Func && !r.s.Proves(c.Index.Lt(index)) && !r.s.Proves(index.Lt(c.Index))
		})
}

func conjuncts(cond *ir.Expr) []*ir.Expr {
	if cond.Op == ir.OpAnd {
		return append(conjuncts(cond.Args[0]), conjuncts(cond.Args[1])...)
	}
	return []*ir.Expr{cond}
}

func varsOf(loops []*ir.For) (vars []*ir.Var) {
	for _, loop := range loops {
		vars = append(vars, loop.Var)
	}
	return vars
}

// isRegular reports whether the steps fill a box, of which guards cut off only the end.
func (r *recurrence) isRegular() bool {
	moves, reads := ir.Uses(varsOf(r.steps)...), ir.ReadsMemory()
	onlyEnds := func(g *ir.Expr) bool {
		if !moves(g) || g.Op != ir.OpLt || g.Args[0].Type != ir.Index {
			return !moves(g)
		}
		room := g.Args[1].Sub(g.Args[0])
		return r.always(room, room, (*ir.Expr).Le)
	}
	return !slices.ContainsFunc(r.guards, func(g *ir.Expr) bool { return reads(g) || !onlyEnds(g) }) &&
		!slices.ContainsFunc(r.steps, func(f *ir.For) bool { return moves(f.Var.Min) || moves(f.Var.Max) })
}

func (r *recurrence) isTotal() bool {
	moves := ir.Uses(varsOf(r.steps)...)
	return !slices.ContainsFunc(r.cells, func(c carriedCell) bool { return moves(c.Index) })
}

// always reports whether now, in any step, is so related to before in the step before.
func (r *recurrence) always(now, before *ir.Expr, related func(a, b *ir.Expr) *ir.Expr) bool {
	for i, loop := range r.steps {
		v := ir.NewLoopVar(loop.Var.Name, r.s.Interval(ir.Interval{Min: loop.Var.Min, Max: loop.Var.Max.AddK(-1)})).Expr()
		later, earlier := ir.Substitute(loop.Var, v.AddK(1)), ir.Substitute(loop.Var, v)
		for _, inner := range varsOf(r.steps[i+1:]) {
			later.Replace(inner.Expr(), inner.Min)
			earlier.Replace(inner.Expr(), inner.Max)
		}
		if !r.s.Proves(related(later.Expr(now), earlier.Expr(before))) {
			return false
		}
	}
	return true
}

// unguarded gives the recurrence as it is for a whole tile, and the condition that the tile is whole.
func (r *recurrence) unguarded() (whole recurrence, full *ir.Expr) {
	moves, tile, assume := ir.Uses(varsOf(r.steps)...), bounds.Over(r.s, varsOf(r.tile)...), ir.Substitution()
	whole, full = *r, ir.True
	whole.guards = slices.DeleteFunc(slices.Clone(r.guards), func(g *ir.Expr) bool {
		if moves(g) || g.Op != ir.OpLt || g.Args[0].Type != ir.Index {
			return false
		}
		worst := tile.Of(r.s.Expr(g.Args[0].Sub(g.Args[1]))).Max
		if worst != nil {
			full = full.And(worst.Lt(ir.Coord(0)))
			assume.Replace(g, ir.True)
		}
		return worst != nil
	})
	whole.nest = ir.Transform(r.nest, func(s ir.Stmt) ir.Stmt {
		if guard, ok := s.(*ir.If); ok {
			return assume.Own(guard)
		}
		return s
	})
	return whole, r.s.Expr(full)
}

// versions gives a whole tile a nest of its own, with no test of its points in the
// loops and so no need to index its registers.
func (r *recurrence) versions() ir.Stmt {
	whole, full := r.unguarded()
	if full.Op == ir.OpConst {
		return r.carried()
	}
	// Few tiles are partial, so their steps are not worth the code of unrolling.
	r.nest = ir.Transform(r.nest, func(s ir.Stmt) ir.Stmt {
		if loop, ok := s.(*ir.For); ok && loop.Ordered {
			return &ir.For{Var: loop.Var, Ordered: true, Body: loop.Body}
		}
		return s
	})
	return &ir.If{Cond: ir.New(ir.OpLikely, full), Then: renameLets(whole.carried()), Else: r.carried()}
}

// carried is the nest with a private copy of each cell's latest value.
func (r *recurrence) carried() ir.Stmt {
	slot, size := ir.Coord(0), int64(1)
	for _, loop := range r.tile { // the vector is outermost, and so gets neighbouring slots
		slot, size = slot.Add(loop.Var.Expr().Sub(loop.Var.Min).MulK(size)), size*int64(r.fixedExtent(loop))
	}
	var carries []*ir.Func
	var fetches, saves []ir.Stmt
	held := ir.Substitution()
	for _, c := range r.cells {
		carry := ir.NewFunc(c.Func.Name+".carry", c.previous.Type, 1, c.Func.Pos)
		r.layouts[carry] = &layout{memory: carry, last: ir.Coord(size - 1)}
		value := ir.Load(carry.Type, carry, slot)
		held.Replace(c.previous, value)
		carries = append(carries, carry)
		fetches = append(fetches, &ir.Store{Func: carry, Index: slot, Value: c.previous})
		saves = append(saves, &ir.Store{Func: c.Func, Index: c.Index, Value: value})
	}
	nest := held.Stmt(ir.Transform(r.nest, func(s ir.Stmt) ir.Stmt {
		store, _ := s.(*ir.Store)
		i := slices.IndexFunc(r.cells, func(c carriedCell) bool { return store != nil && c.Func == store.Func && c.Index == store.Index })
		if i < 0 {
			return s
		}
		step := &ir.Store{Func: carries[i], Index: slot, Value: store.Value}
		if r.isTotal() {
			return step
		}
		return ir.Seq(step, saves[i])
	}))
	body := ir.Seq(r.atFirstStep(ir.Seq(fetches...)), nest)
	if r.isTotal() {
		body = ir.Seq(body, r.atFirstStep(ir.Seq(saves...)))
	}
	for _, carry := range carries {
		body = &ir.Allocate{Func: carry, Size: ir.Coord(size), Memory: ir.Private, Body: body}
	}
	return r.s.Stmt(body)
}

// atFirstStep runs s for each point of the tile that takes any step, as in the first.
func (r *recurrence) atFirstStep(s ir.Stmt) ir.Stmt {
	some, first, guards := ir.True, map[*ir.Expr]*ir.Expr{}, r.guards
	for _, v := range varsOf(r.steps) {
		some, first[v.Expr()] = some.And(v.Min.Le(v.Max)), v.Min
	}
	// Each guard goes just inside the last loop that it depends on.
	guard := func(applies func(*ir.Expr) bool) {
		var rest []*ir.Expr
		for _, g := range guards {
			if applies(g) {
				s = &ir.If{Cond: g, Then: s}
			} else {
				rest = append(rest, g)
			}
		}
		guards = rest
	}
	for _, loop := range slices.Backward(r.tile) {
		guard(ir.Uses(loop.Var))
		s = loop.Over(loop.Var, s)
	}
	guard(func(*ir.Expr) bool { return true })
	return r.s.Substituted(&ir.If{Cond: some, Then: s}, first)
}
