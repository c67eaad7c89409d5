package bounds

import (
	"errors"
	"slices"

	"github.com/lux/lux/ir"
)

// Regions says which parts of Funcs some computation needs.
type Regions struct {
	// Funcs gives the region of each Func that is read or written.
	Funcs map[*ir.Func]ir.Box
	// Stages gives the range of each stage's pure variables.
	Stages map[*ir.Stage]ir.Box
	// Wanted gives what is read of each Func whose region a schedule has fixed.
	Wanted map[*ir.Func]ir.Box

	a *Analysis
	// outer, if not nil, is for a larger computation that this one is part of.
	outer  *Regions
	scopes map[*ir.Stage]*Scope
}

// Regions starts an empty set of regions, which will lie within outer if that is not nil.
func (a *Analysis) Regions(outer *Regions) *Regions {
	return &Regions{map[*ir.Func]ir.Box{}, map[*ir.Stage]ir.Box{}, map[*ir.Func]ir.Box{}, a, outer, map[*ir.Stage]*Scope{}}
}

// Infer finds the regions that computing the given boxes of g's outputs needs.
func (a *Analysis) Infer(g *ir.Graph, output func(*ir.Func) ir.Box) (*Regions, error) {
	r := a.Regions(nil)
	for _, f := range g.Outputs {
		r.Need(f, output(f))
	}
	var errs []error
	for _, u := range slices.Backward(g.Units) {
		r.fix(u)
		for _, s := range slices.Backward(u.Stages) {
			r.stage(s)
			errs = append(errs, r.unbounded(s)...)
		}
	}
	return r, errors.Join(errs...)
}

// unbounded reports the accesses of s that no region can hold, and gives them
// one anyway so that the rest of the graph can be checked.
func (r *Regions) unbounded(s *ir.Stage) (errs []error) {
	for _, cell := range r.a.cellsOf(s) {
		for d, i := range r.Funcs[cell.Func] {
			if !i.Bounded() {
				r.Funcs[cell.Func][d] = ir.Point(ir.Coord(0))
				errs = append(errs, ir.Errorf(s.Pos, "%s: its coordinate in dimension %d of %s has no bounds; limit it with lux.Clamp",
					s.Name, d, cell.Func.Name))
			}
		}
	}
	return errs
}

func (a *Analysis) cellsOf(s *ir.Stage) []*ir.Expr {
	if a.cells[s] == nil {
		a.cells[s] = s.Cells()
	}
	return a.cells[s]
}

// Need adds box to f's region.
func (r *Regions) Need(f *ir.Func, box ir.Box) {
	old, ok := r.Funcs[f]
	grown := make(ir.Box, len(box))
	for d, i := range box {
		if ok {
			i = Union(old[d], i)
		}
		grown[d] = r.a.s.Interval(i)
	}
	r.Funcs[f] = grown
}

// Unit adds what u needs in order to compute those of its Funcs' regions that are
// wanted so far. Call it for consumers before their producers.
func (r *Regions) Unit(u *ir.Unit) {
	r.fix(u)
	for _, s := range slices.Backward(u.Stages) {
		r.stage(s)
	}
}

// fix applies the bounds that a schedule gave u's Funcs, so that their updates cover them too.
func (r *Regions) fix(u *ir.Unit) {
	for _, s := range u.Stages[:len(u.Stages)-1] {
		r.fixFirst(s)
	}
}

// fixFirst puts the bounds of a first definition, if it has any, in the place of what is wanted of its Func so far.
func (r *Regions) fixFirst(s *ir.Stage) {
	f := s.Writes[0].Func
	if s.Bounds == nil || r.Funcs[f] == nil {
		return
	}
	wanted := slices.Clone(r.Funcs[f])
	for d, span := range s.Bounds {
		if earlier := r.Wanted[f]; earlier != nil {
			wanted[d] = r.a.s.Interval(Union(earlier[d], wanted[d]))
		}
		if span.Bounded() {
			r.Funcs[f][d] = r.a.s.Interval(span)
		}
	}
	r.Wanted[f] = wanted
}

func (r *Regions) stage(s *ir.Stage) {
	r.fixFirst(s)
	var box ir.Box
	for _, w := range s.Writes {
		wanted, ok := r.Funcs[w.Func]
		if !ok {
			continue
		}
		first := box == nil
		if first {
			box = make(ir.Box, len(s.Vars))
		}
		for i, v := range s.Vars {
			span := wanted[w.Position(v)]
			if !first {
				span = r.a.s.Interval(Union(box[i], span))
			}
			box[i] = span
		}
	}
	if box != nil {
		r.Stages[s] = box
		r.Access(s, Domain(s, box))
	}
}

// Domain gives the interval of each of s's variables, the pure ones from box.
func Domain(s *ir.Stage, box ir.Box) map[*ir.Var]ir.Interval {
	vars := map[*ir.Var]ir.Interval{}
	for i, v := range s.Vars {
		vars[v] = box[i]
	}
	for _, rng := range s.Ranges {
		vars[rng.Var] = ir.Sized(rng.Min, rng.Extent)
	}
	return vars
}

// Access adds what s reads and writes while its variables range over vars.
func (r *Regions) Access(s *ir.Stage, vars map[*ir.Var]ir.Interval) {
	scope := r.a.Scope(vars)
	if r.scopes[s] = scope; r.outer != nil {
		scope.whole = r.outer.scopes[s]
	}
	for _, cell := range r.a.cellsOf(s) {
		box := make(ir.Box, len(cell.Args))
		for d, arg := range cell.Args {
			box[d] = scope.Of(arg)
			// A kernel may round differently from the host, which sized the outer region.
			if r.outer != nil && r.a.FromFloats(arg) {
				whole := r.outer.Funcs[cell.Func][d]
				box[d] = box[d].Map(func(end *ir.Expr) *ir.Expr { return end.Clamp(whole.Min, whole.Max) })
			}
		}
		r.Need(cell.Func, box)
	}
}

// Reach is an interval that holds every coordinate that s computes, and every
// step on the way to one. It is exact only if all that is within range.
func (r *Regions) Reach(s *ir.Stage) ir.Interval {
	scope, reach := r.scopes[s], ir.Point(ir.Coord(0))
	all := s.Exprs()
	for _, rng := range s.Ranges {
		all = append(all, rng.Min, rng.Extent, rng.Min.Add(rng.Extent))
	}
	ir.Walk(func(e *ir.Expr) {
		sum := e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul
		if e.Type.IsIndex() && (sum || e.Op == ir.OpVar) && scope.Of(e).Bounded() {
			reach = r.a.s.Interval(Union(reach, scope.Of(e)))
		}
	}, all...)
	return reach
}
