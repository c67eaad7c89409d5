package lower

import (
	"slices"
	"sort"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/schedule"
)

// maxWarmUp is the most iterations that a sliding loop starts early.
const maxWarmUp = 1024

// A slider builds a loop whose producers compute only what earlier iterations did not.
//
// The loop starts some iterations early, in which only the producers run. Each
// then advances by one step in every iteration, and needs to keep only what its
// own readers look at, however long the chain of producers is.
type slider struct {
	*nester
	// v stands for the loop's variable. It has no lower bound, so that expressions of it
	// stay true before the first iteration.
	v    *ir.Var
	need *bounds.Regions
	// dims gives the dimension along which each sliding Func moves.
	dims map[*ir.Func]int
}

// slide returns the loop at site, whose variable is loop, or nil if nothing slides over it.
func (n *nester) slide(site schedule.Site, d *domain, loop *ir.Var, outer *bounds.Regions, inner func(*bounds.Regions) ir.Stmt) ir.Stmt {
	units := n.computed[site]
	if !slices.ContainsFunc(units, n.maySlide) || n.s.Proves(loop.Max.Le(loop.Min)) {
		return nil
	}
	s := slider{nester: n, v: ir.NewVar(loop.Name, ir.Index, ir.Local), dims: map[*ir.Func]int{}}
	s.v.Max, d.at[site.Loop] = loop.Max, s.v.Expr()
	s.need = n.regionsAt(site, d, outer, nil)
	for _, u := range units {
		s.findDim(u)
	}
	if len(s.dims) == 0 {
		d.at[site.Loop] = loop.Expr()
		return nil
	}
	early, warm := 0, false
	if len(s.dims) == len(units) {
		early, warm = s.warmUp()
	}
	s.fold(site, d, outer, warm)

	var list []ir.Stmt
	for _, u := range units {
		list = append(list, s.produceNew(u, warm))
	}
	list = append(list, &ir.If{Cond: ir.Coord(0).Le(s.v.Expr()), Then: inner(s.need)})
	v := ir.NewLoopVar(loop.Name, ir.Interval{Min: ir.Coord(-early), Max: loop.Max})
	body := ir.Substitute(s.v, v.Expr()).Stmt(n.realize(site, s.need, ir.Seq(list...)))
	return &ir.If{Cond: loop.Min.Le(loop.Max), Then: &ir.For{Var: v, Kind: site.Loop.Kind, Ordered: true, Body: body}}
}

func (n *nester) maySlide(u *ir.Unit) bool {
	place := n.Schedule.Place(u)
	return place.Store != place.Compute && u.IsPure()
}

// at is e in iteration i.
func (s *slider) at(e, i *ir.Expr) *ir.Expr { return s.s.Expr(ir.Substitute(s.v, i).Expr(e)) }

func (s *slider) before(e *ir.Expr) *ir.Expr { return s.at(e, s.v.Expr().AddK(-1)) }

// findDim notes that u slides, if just one dimension of it moves, and only forwards.
func (s *slider) findDim(u *ir.Unit) {
	f, moves := u.Funcs[0], ir.Uses(s.v)
	var moving []int
	for d, span := range s.need.Funcs[f] {
		if moves(span.Min) || moves(span.Max) {
			moving = append(moving, d)
		}
	}
	if !s.maySlide(u) || len(moving) != 1 {
		return
	}
	span := s.need.Funcs[f][moving[0]]
	if neverFalls(span.Min, moves) && neverFalls(span.Max, moves) {
		s.dims[f] = moving[0]
	}
}

// neverFalls reports whether a simplified coordinate is known not to decrease as the loop advances.
func neverFalls(e *ir.Expr, moves func(*ir.Expr) bool) bool {
	switch {
	case !moves(e), e.Op == ir.OpVar:
		return true
	case e.Op == ir.OpAdd, e.Op == ir.OpMin, e.Op == ir.OpMax:
		return neverFalls(e.Args[0], moves) && neverFalls(e.Args[1], moves)
	case e.Op == ir.OpMul, e.Op == ir.OpDiv:
		k, constant := e.Args[1].AsInt()
		return constant && k > 0 && neverFalls(e.Args[0], moves)
	}
	return false
}

// warmUp finds how early the loop must start for no producer to have begun before.
func (s *slider) warmUp() (early int, ok bool) {
	for _, u := range s.Graph.Units {
		d, slides := s.dims[u.Funcs[0]]
		if !slides {
			continue
		}
		span := s.need.Funcs[u.Funcs[0]][d]
		first := s.at(span.Min, ir.Coord(0))
		early = max(early, sort.Search(maxWarmUp, func(k int) bool { return s.s.Proves(s.at(span.Max, ir.Coord(-k-1)).Lt(first)) }))
	}
	if early == maxWarmUp {
		return 0, false
	}
	return early, true
}

// fold finds the window that each sliding Func must keep: from the lowest
// coordinate that an iteration reads to the highest that it writes.
func (s *slider) fold(site schedule.Site, d *domain, outer *bounds.Regions, warm bool) {
	s.regionsAt(site, d, outer, func(u *ir.Unit, r *bounds.Regions) {
		f := u.Funcs[0]
		dim, slides := s.dims[f]
		if !slides {
			return
		}
		need := s.need.Funcs[f][dim]
		window := s.s.Range(need.Extent()).Max
		if step := s.s.Range(need.Max.Sub(s.before(need.Max))).Max; warm && step < window {
			read := ir.Interval{Min: r.Funcs[f][dim].Min, Max: need.Max}
			window = min(window, max(step, s.s.Range(read.Extent()).Max))
			need.Min = s.s.Expr(need.Max.AddK(1 - step))
		}
		r.Funcs[f][dim] = need
		if window < smallExtent {
			s.folds[f] = fold{dim, max(window, 1)}
		}
	})
}

// produceNew computes the part of u that this iteration needs and no earlier one did.
func (s *slider) produceNew(u *ir.Unit, warm bool) ir.Stmt {
	dim, slides := s.dims[u.Funcs[0]]
	if !slides {
		return s.produceUnit(u, s.need)
	}
	box := slices.Clone(s.need.Stages[u.Stages[0]])
	span := box[dim]
	first, fresh := s.at(span.Min, ir.Coord(0)), s.s.Expr(span.Min.Max(s.before(span.Max).AddK(1)))
	var some *ir.Expr
	switch {
	case !warm:
		fresh = s.v.Expr().Eq(ir.Coord(0)).Select(span.Min, fresh)
		some = fresh.Le(span.Max)
	case s.s.Proves(span.Max.Le(fresh)):
		some, fresh = fresh.Max(first).Le(span.Max), span.Max
	case s.startsOnAStep(fresh, span.Max, first):
		some = first.Le(fresh)
	default:
		fresh = fresh.Max(first)
		some = fresh.Le(span.Max)
	}
	box[dim].Min = s.s.Expr(fresh)
	return &ir.If{Cond: some, Then: s.produce(u.Stages[0], box, s.need)}
}

// startsOnAStep reports whether every iteration computes lo to hi either whole or
// not at all. Then nothing hides the size or the parity of those coordinates.
func (s *slider) startsOnAStep(lo, hi, first *ir.Expr) bool {
	step := s.s.Range(hi.Sub(lo).AddK(1)).Max
	return step > 0 && step < smallExtent && s.s.Proves(lo.Sub(first).ModK(step).Eq(ir.Coord(0)))
}
