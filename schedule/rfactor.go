package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// A Partial is the Func of partial results that RFactor adds. Its Vars are those
// of the Func that is updated and then the kept ranges. It is scheduled like the Func behind a Sum.
type Partial struct{ first, update *ir.Stage }

// IRStage implements Definition.
func (p Partial) IRStage() *ir.Stage { return p.first }

// Update is the update that computes the partial results.
func (p Partial) Update() Definition { return GraphStage{p.update} }

const partialSuffix = ".partial"

// RFactor splits an associative update in two. A new Func gets a partial result for each
// point of the kept ranges, which are Vars of it and so can be vectorized or run in parallel.
// The update itself is left with only the kept ranges, over which it merges those results.
//
// The kept ranges may come from earlier Splits. The update must combine its cells as for
// Atomic, or keep the first least or greatest value as lux.ArgMin does; then only
// the outermost ranges can be kept.
func (st *Stage) RFactor(kept ...Var) Partial {
	name := "an update's partial"
	if st != nil && st.def != nil {
		name = st.def.Name + partialSuffix
	}
	p := Partial{placeholder(name), placeholder(name)}
	st.add("RFactor", directive{verb: rfactor, partial: p}, kept...)
	return p
}

// splitRanges applies, to the stage itself, those of the directives that split its ranges.
func splitRanges(at slot, def *ir.Stage, directives []directive) error {
	for i, d := range directives {
		s := at.stage()
		r := slices.IndexFunc(s.Ranges, func(r ir.Range) bool { return slices.Contains(d.vars, r.Var) })
		if r < 0 || d.verb.phase() != loopPhase {
			continue
		}
		if d.name != "Split" {
			return d.blame(def, errors.New("only Split may change a range before RFactor; move this after it, or to the partial's update"))
		}
		err := errUnsetVar
		if !slices.Contains(d.vars, nil) {
			err = newNest(s).apply(d)
		}
		if err != nil {
			return d.blame(def, err)
		}
		if s.Ranges[r].Var == d.vars[0] {
			at.Stages[at.index], directives[i].verb = splitRange(s, r, d.vars[1], d.vars[2], int64(d.number)), rewritten
		}
	}
	return nil
}

// splitRange replaces the i'th range by two. Past its end they repeat its last value,
// so that no region grows, and nothing is written.
func splitRange(s *ir.Stage, i int, outer, inner *ir.Var, factor int64) *ir.Stage {
	r, zero := s.Ranges[i], ir.Coord(0)
	at, inside := outer.Expr().MulK(factor).Add(inner.Expr()), ir.True
	if !simplify.New().Proves(r.Extent.ModK(factor).Eq(zero).Or(r.Extent.Le(ir.Coord(factor)))) {
		at, inside = at.Min(r.Extent.AddK(-1).Max(zero)), ir.New(ir.OpLikely, at.Lt(r.Extent))
	}
	n := s.Map(ir.Substitute(r.Var, r.At(at)).Expr)
	n.Ranges = slices.Replace(n.Ranges, i, i+1,
		ir.Range{Var: inner, Min: zero, Extent: r.Extent.Min(ir.Coord(factor))}, ir.Range{Var: outer, Min: zero, Extent: r.Extent.CeilDiv(factor)})
	if inside != ir.True {
		n.Where = inside.And(cmp.Or(n.Where, ir.True))
	}
	return n
}

func (w *rewriter) rfactor(at slot, d directive) error {
	s := at.stage()
	fold, err := FoldOf(s)
	if err != nil {
		return err
	}
	kept, rest, err := keep(s, d.vars, fold)
	if err != nil {
		return err
	}
	if err := checkSeparable(at); err != nil {
		return err
	}
	first := at.Stages[slices.IndexFunc(at.Stages, func(o *ir.Stage) bool { return o.Sets(s.Writes[0].Func) })]
	u, merge := factored(s, first.Vars, fold, kept, d.partial)
	u.Stages[len(u.Stages)-1].Ranges = rest
	at.Stages[at.index] = merge
	w.units = slices.Insert(w.units, slices.Index(w.units, at.Unit), u)
	return nil
}

// keep divides the ranges of s into those that vars name and the rest.
func keep(s *ir.Stage, vars []*ir.Var, fold *Fold) (kept, rest []ir.Range, err error) {
	if _, err := newNest(s).loops(vars); err != nil {
		return nil, nil, err
	}
	for _, r := range s.Ranges {
		switch {
		case slices.Contains(vars, r.Var):
			kept = append(kept, r)
		case kept != nil && fold.Ops == nil:
			return nil, nil, fmt.Errorf("which of two equal values is found depends on their order, so %s cannot be kept without %s, which is outside it; keep the outermost ranges",
				kept[0].Var.Name, r.Var.Name)
		default:
			rest = append(rest, r)
		}
	}
	if len(kept) != len(vars) || len(kept) == 0 {
		return nil, nil, errors.New("it keeps only ranges, and at least one; name the update's ranges, or parts of them from Split")
	}
	return kept, rest, nil
}

// Factorable gives the Fold of one of u's stages if RFactor applies to it, and otherwise nil.
func Factorable(u *ir.Unit, s *ir.Stage) *Fold {
	if fold, err := FoldOf(s); err == nil && checkSeparable(slot{u, slices.Index(u.Stages, s)}) == nil {
		return fold
	}
	return nil
}

// checkSeparable makes sure that a stage's terms can be folded outside its unit, into Funcs of one shape.
func checkSeparable(at slot) error {
	same := simplify.Interner()
	s := at.stage().Map(same.Expr)
	for _, w := range s.Writes {
		if !slices.Equal(w.Args, s.Writes[0].Args) {
			return fmt.Errorf("it writes %s and %s at different coordinates; use an update for each", s.Writes[0].Func.Name, w.Func.Name)
		}
	}
	for _, call := range s.Reads() {
		if slices.Contains(at.Funcs, call.Func) && !s.Sets(call.Func) {
			return fmt.Errorf("it reads %s, which another update ties to its own Funcs; update the two apart", call.Func.Name)
		}
	}
	return nil
}

// factored gives the unit of s's partial results, whose update still lacks its ranges,
// and the stage that merges them. Own are the Vars that define the Func that s updates.
func factored(s *ir.Stage, own []*ir.Var, fold *Fold, kept []ir.Range, p Partial) (*ir.Unit, *ir.Stage) {
	var keptVars, cellVars []*ir.Var
	for _, r := range kept {
		keptVars = append(keptVars, r.Var)
	}
	args := slices.Concat(s.Writes[0].Args, coordinates(keptVars))
	for d, arg := range s.Writes[0].Args {
		v := ir.BareVar(arg)
		if slices.Contains(keptVars, v) {
			args[d] = arg.AddK(0) // alone, it would be taken for the kept range's own dimension
		}
		if !slices.Contains(s.Vars, v) || slices.Contains(cellVars, v) {
			if v = own[d]; slices.Contains(cellVars, v) || slices.Contains(s.Vars, v) || slices.ContainsFunc(s.Ranges, func(r ir.Range) bool { return r.Var == v }) {
				v = ir.NewVar(fmt.Sprint("d", d), ir.Index, ir.Pure)
			}
		}
		cellVars = append(cellVars, v)
	}
	vars, u := slices.Concat(cellVars, keptVars), &ir.Unit{}
	var partials, cells, merged []*ir.Expr
	for i, w := range s.Writes {
		def := p.first
		if i > 0 {
			def = placeholder(def.Name)
		}
		f := newFunc(def, w.Func.Type, len(vars))
		f.Reduction = slices.Equal(s.Vars, cellVars)
		u.Funcs, u.Stages = append(u.Funcs, f), append(u.Stages, define(f, vars, fold.identity(i)))
		partials, cells = append(partials, ir.Call(f, args...)), append(cells, ir.Call(w.Func, coordinates(cellVars)...))
		merged = append(merged, ir.Call(f, coordinates(vars)...))
	}
	update, merge := *p.update, *s
	update.Update, update.Vars, update.Where, update.Writes = true, slices.Concat(s.Vars, keptVars), fold.Where, fold.combine(partials, fold.Terms)
	merge.Vars, merge.Ranges, merge.Where, merge.Writes = cellVars, kept, nil, fold.combine(cells, merged)
	u.Stages = append(u.Stages, &update)
	return u, &merge
}
