package schedule

import (
	"errors"
	"slices"
	"sync"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
	"github.com/lux/lux/ir/simplify"
)

// Parts are the stages that an algebraic directive adds.
type Parts struct {
	name   string
	stages map[int]*ir.Stage
}

// Stage gives the i'th of them, producers first. lux.Pipeline.Explain shows what each is.
func (p *Parts) Stage(i int) Definition {
	if p == nil || p.stages == nil {
		return nil
	}
	if p.stages[i] == nil {
		p.stages[i] = placeholder(p.name)
	}
	return GraphStage{p.stages[i]}
}

// adding records a directive whose new stages have st's name with a suffix.
func (st *Stage) adding(name, suffix string, d directive, vars ...Var) *Parts {
	d.parts = &Parts{suffix, map[int]*ir.Stage{}}
	if st != nil && st.def != nil {
		d.parts.name = st.def.Name + suffix
	}
	st.add(name, d, vars...)
	return d.parts
}

// An algebra is one kind of rewrite of formulas.
type algebra struct {
	verbs []verb
	// apply gives the stage with a directive applied, or says why that cannot be.
	apply func(*arranger, *ir.Stage, directive) (*ir.Stage, error)
}

// algebras take effect in this order, and before all other directives.
var algebras = []algebra{
	{[]verb{separate}, (*arranger).separate},
	{[]verb{inBlocks}, (*arranger).inBlocks},
	{[]verb{tabulate}, (*arranger).tabulate},
	{[]verb{narrow, narrowStorage}, (*arranger).narrow},
}

// An arranger applies the directives of one algebra to a graph.
type arranger struct {
	g *ir.Graph
	// s says what else is asked of g.
	s *Schedule
	// hindered says that the directive in hand, which was not asked for, has met a Func that must stay.
	unasked, hindered bool
	same              *ir.Rewriter
	values            *valueRanges
	steers            map[*ir.Unit]bool
	// units are the new graph's so far, and unit is the old one that is being rewritten.
	units []*ir.Unit
	unit  *ir.Unit
	// parts are those of the directive in hand, and added the stages that it has made.
	parts *Parts
	added []*ir.Stage
	*narrower
}

// Rearrange applies to a normalized graph the directives that rewrite formulas. It returns
// the new graph, which is g if there are none, and the rest of s.
func (s *Schedule) Rearrange(g *ir.Graph) (*ir.Graph, *Schedule, error) {
	s = s.Clone()
	var errs []error
	for _, kind := range algebras {
		g = s.arrange(g, s, kind, func(st *Stage, d directive, _ []*ir.Stage, err error) {
			if err != nil {
				errs = append(errs, d.blame(st.def, err))
			}
		})
	}
	return g, s, errors.Join(errs...)
}

// TryRearranging applies those of s's directives that do rewrite g's formulas, and adds them to applied.
// It uses up s. The Funcs that given computes stay in the graph.
func (s *Schedule) TryRearranging(g *ir.Graph, given, applied *Schedule) *ir.Graph {
	for _, kind := range algebras {
		g = s.arrange(g, given, kind, func(st *Stage, d directive, added []*ir.Stage, err error) {
			if err != nil {
				return
			}
			for i, def := range added {
				d.parts.stages[i] = def
			}
			to := applied.Func(definition{st.def})
			to.directives = append(to.directives, d)
		})
	}
	left := sourcesOf(g)
	applied.stages = slices.DeleteFunc(applied.stages, func(st *Stage) bool { return !left[st.def] })
	return g
}

// arrange applies the directives of one kind, takes them out of s, and reports on each.
func (s *Schedule) arrange(g *ir.Graph, given *Schedule, kind algebra, report func(st *Stage, d directive, added []*ir.Stage, err error)) *ir.Graph {
	ofKind := func(v verb) bool { return slices.Contains(kind.verbs, v) }
	if !slices.ContainsFunc(s.stages, func(st *Stage) bool { return s.has(st.def, ofKind) }) {
		return g
	}
	a := &arranger{g: g, s: given, unasked: given != s, same: simplify.Interner(), values: newValueRanges(g), steers: steering(g), narrower: newNarrower()}
	for _, u := range g.Units {
		n := &ir.Unit{Funcs: slices.Clone(u.Funcs), Stages: slices.Clone(u.Stages)}
		a.unit = u
		for i, stage := range u.Stages {
			st := s.find(stage.Source)
			for _, d := range st.take(ofKind) {
				changed, err := a.apply(kind, n.Stages[i], d)
				if report(st, d, a.added, err); err == nil {
					n.Stages[i] = changed
				}
			}
		}
		a.units = append(a.units, a.retyped(n))
	}
	n := g.With(a.units)
	s.forgetUnused(g, n)
	return n
}

// take removes the directives that match from st, which may be nil, and gives them.
func (st *Stage) take(match func(verb) bool) (taken []directive) {
	if st == nil {
		return nil
	}
	st.directives = slices.DeleteFunc(st.directives, func(d directive) bool {
		if match(d.verb) {
			taken = append(taken, d)
		}
		return match(d.verb)
	})
	return taken
}

// forgetUnused drops the stages whose formulas have moved into their readers', if s asks nothing else of them.
func (s *Schedule) forgetUnused(before, after *ir.Graph) {
	was, is := sourcesOf(before), sourcesOf(after)
	s.stages = slices.DeleteFunc(s.stages, func(st *Stage) bool {
		return was[st.def] && !is[st.def] && !s.has(st.def, func(v verb) bool { return v != inline })
	})
}

func sourcesOf(g *ir.Graph) map[*ir.Stage]bool {
	sources := map[*ir.Stage]bool{}
	for _, at := range slotsOf(g.Units...) {
		sources[at.stage().Source] = true
	}
	return sources
}

func (a *arranger) apply(kind algebra, s *ir.Stage, d directive) (*ir.Stage, error) {
	switch a.parts, a.added, a.hindered = d.parts, nil, false; {
	case slices.Contains(d.vars, nil):
		return nil, errUnsetVar
	case s.Routine != nil || s.Undefined:
		return nil, errors.New("it has no formula; remove this")
	case slices.ContainsFunc(a.unit.Stages, func(s *ir.Stage) bool { return slices.ContainsFunc(s.Exprs(), isFragile()) }):
		return nil, errors.New("it has a Print, a Require or a promise, which must stay where it is; remove this")
	case a.steers[a.unit]:
		return nil, errors.New("its formula bounds a coordinate, so another could change what input is needed; remove this")
	}
	changed, err := kind.apply(a, s, d)
	if a.hindered {
		return nil, errors.New("it reads a Func that the schedule directs")
	}
	return changed, err
}

func isFragile() func(*ir.Expr) bool {
	return ir.Contains(func(e *ir.Expr) bool { return e.Op == ir.OpReport || e.Op == ir.OpPromise })
}

// steering marks the units from whose formulas bounds inference learns the limits of some coordinate.
func steering(g *ir.Graph) map[*ir.Unit]bool {
	steers, inCoordinate := map[*ir.Unit]bool{}, map[*ir.Func]bool{}
	limits := sync.OnceValue(func() *bounds.Scope { return bounds.Analyze(simplify.New(), g).Scope(nil) })
	for _, u := range slices.Backward(g.Units) {
		var coordinates []*ir.Expr
		if f := u.Funcs[0]; u.IsPure() && inCoordinate[f] && limits().Of(ir.Call(f)) != limits().Of(ir.Call(&ir.Func{Type: f.Type})) {
			steers[u], coordinates = true, u.Stages[0].Exprs()
		}
		for _, s := range u.Stages {
			for _, cell := range s.Cells() {
				coordinates = append(coordinates, cell.Args...)
			}
		}
		for _, call := range ir.Find(ir.OpCall, coordinates...) {
			inCoordinate[call.Func] = true
		}
	}
	return steers
}

// keeps reports whether u must stay a Func of its own, as the user directs it and has not asked for this rewrite.
// The rewrite is then given up, since the same directive in a schedule of the user's would do something else.
func (a *arranger) keeps(u *ir.Unit) bool {
	kept := a.unasked && a.s.Mentions(u)
	a.hindered = a.hindered || kept
	return kept
}

// next gives the placeholder of one more of the parts.
func (a *arranger) next(update bool) *ir.Stage {
	def := a.parts.stages[len(a.added)]
	if def == nil {
		def = placeholder(a.parts.name)
		def.Update = update
	}
	a.added = append(a.added, def)
	return def
}

// pure adds a Func of those of vars that value uses, and gives the call that reads it at its own point.
func (a *arranger) pure(vars []*ir.Var, value *ir.Expr) *ir.Expr {
	vars = usedOf(vars, value)
	f := newFunc(a.next(false), value.Type, len(vars))
	a.units = append(a.units, &ir.Unit{Funcs: []*ir.Func{f}, Stages: []*ir.Stage{define(f, vars, value)}})
	return ir.Call(f, coordinates(vars)...)
}

// reduction adds the Func behind a Sum or the like, and gives the call that reads it at its own point.
func (a *arranger) reduction(w windowed) *ir.Expr {
	w.vars = usedOf(w.vars, w.term)
	f := newFunc(a.next(false), w.term.Type, len(w.vars))
	cell, update := ir.Call(f, coordinates(w.vars)...), *a.next(true)
	f.Reduction, update.Update, update.Vars = true, true, w.vars
	update.Ranges, update.Writes = w.ranges, []ir.Write{accumulate(cell, w.op, w.term)}
	a.units = append(a.units, &ir.Unit{Funcs: []*ir.Func{f}, Stages: []*ir.Stage{define(f, w.vars, ir.Identity(w.op, f.Type)), &update}})
	return cell
}

func usedOf(vars []*ir.Var, e *ir.Expr) []*ir.Var {
	used := ir.Find(ir.OpVar, e)
	return slices.DeleteFunc(slices.Clone(vars), func(v *ir.Var) bool { return !slices.Contains(used, v.Expr()) })
}

// combined joins values by op, in order.
func combined(op ir.Op, values ...*ir.Expr) *ir.Expr {
	all := values[0]
	for _, v := range values[1:] {
		all = ir.New(op, all, v)
	}
	return all
}
