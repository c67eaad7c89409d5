package ir

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// A Graph is a checked snapshot of everything that some outputs depend on.
// Definitions that are added to its Funcs afterwards are not part of it.
type Graph struct {
	// Units come before the units that read them.
	Units   []*Unit
	Inputs  []*Func
	Tables  []*Func
	Outputs []*Func
	Params  []*Var
	// Constraints are those of the inputs and outputs, and every Func's preconditions.
	Constraints []Constraint

	units        map[*Func]*Unit
	replacements replacements
}

// A Unit is a set of Funcs that updates tie together, so that they are computed
// as one. Most have one Func.
type Unit struct {
	Funcs []*Func
	// Stages are in the order in which they run.
	Stages []*Stage
}

// Name is the name of u's first Func.
func (u *Unit) Name() string { return u.Funcs[0].Name }

// IsPure reports whether u is one Func with no updates.
func (u *Unit) IsPure() bool { return len(u.Stages) == 1 }

// Unit is the unit that defines f, or nil for an input or a table.
func (g *Graph) Unit(f *Func) *Unit { return g.units[f] }

// HasOutput reports whether one of u's Funcs is an output, or is copied to one.
func (g *Graph) HasOutput(u *Unit) bool {
	return slices.ContainsFunc(g.Outputs, func(f *Func) bool { return g.units[f] == u || g.units[f.Copies] == u })
}

// Producers lists the other units that s reads.
func (g *Graph) Producers(s *Stage) []*Unit {
	var list []*Unit
	for _, call := range s.Reads() {
		if u := g.units[call.Func]; u != nil && u != g.units[s.Writes[0].Func] && !slices.Contains(list, u) {
			list = append(list, u)
		}
	}
	return list
}

// Map is a copy of g with f applied to each stage, producers first.
func (g *Graph) Map(f func(*Stage) *Stage) *Graph {
	n := g.With(nil)
	for _, u := range g.Units {
		copied := &Unit{Funcs: u.Funcs}
		for _, s := range u.Stages {
			copied.Stages = append(copied.Stages, f(s))
		}
		n.add(copied)
	}
	return n
}

// With is a copy of g that has other units, producers first, less the stages that nothing reads.
func (g *Graph) With(units []*Unit) *Graph {
	n := *g
	n.Units, n.units = nil, map[*Func]*Unit{}
	for _, u := range units {
		n.add(u)
	}
	n.prune()
	return &n
}

// Specialize is a copy of g with what is known of some variables in their place,
// and the Rewriter that puts it there.
func (g *Graph) Specialize(known map[*Var]*Expr) (*Graph, *Rewriter) {
	r := Substitution()
	for v, value := range known {
		r.Replace(v.Expr(), value)
	}
	return g.Map(func(s *Stage) *Stage { return s.Map(r.Expr) }), r
}

func (g *Graph) add(u *Unit) {
	g.Units = append(g.Units, u)
	for _, f := range u.Funcs {
		g.units[f] = u
	}
}

// NewGraph takes the snapshot, and reports every mistake in the definitions. Past a limit, it is empty.
func NewGraph(outputs ...*Func) (*Graph, error) { return NewGraphWith(nil, outputs...) }

// NewGraphWith is NewGraph with some Funcs in the place of others.
func NewGraphWith(replacements []Replacement, outputs ...*Func) (*Graph, error) {
	if err := checkLimits(replacements, outputs); err != nil {
		return &Graph{}, err
	}
	b := graphBuilder{
		g:       &Graph{Outputs: outputs, units: map[*Func]*Unit{}, replacements: prepare(replacements)},
		state:   map[*Func]visit{},
		noticed: map[*Expr]bool{},
	}
	for _, f := range outputs {
		b.visit(f)
	}
	for _, f := range outputs {
		b.collect(MapExprs(slices.Concat(f.Starts, f.Sizes), b.g.Replaced(f)))
	}
	b.constraints()
	b.g.prune()
	return b.g, errors.Join(distinct(b.errs)...)
}

// distinct drops repeats, such as a line in a loop makes.
func distinct(errs []error) []error {
	seen := map[string]bool{}
	return slices.DeleteFunc(errs, func(err error) bool {
		repeat := seen[err.Error()]
		seen[err.Error()] = true
		return repeat
	})
}

// prune drops the stages whose results nothing reads, as when a Func shares an
// update with another and only the other is wanted.
func (g *Graph) prune() {
	needed := map[*Func]bool{}
	for _, f := range g.Outputs {
		needed[f] = true
	}
	for _, u := range slices.Backward(g.Units) {
		for i, s := range slices.Backward(u.Stages) {
			if !slices.ContainsFunc(s.Writes, func(w Write) bool { return needed[w.Func] }) {
				u.Stages = slices.Delete(u.Stages, i, i+1)
				continue
			}
			for _, cell := range s.Cells() {
				needed[cell.Func] = true
			}
		}
		u.Funcs = slices.DeleteFunc(u.Funcs, func(f *Func) bool { return !needed[f] })
	}
	g.Units = slices.DeleteFunc(g.Units, func(u *Unit) bool { return len(u.Funcs) == 0 })
}

type visit uint8

const (
	unseen visit = iota
	open
	closed
)

type graphBuilder struct {
	g       *Graph
	state   map[*Func]visit
	noticed map[*Expr]bool
	path    []*Stage
	errs    []error
}

func (b *graphBuilder) visit(f *Func) {
	switch {
	case b.state[f] == open:
		b.cycle(f)
	case b.state[f] == closed:
	case f.Table != nil:
		b.g.Tables, b.state[f] = append(b.g.Tables, f), closed
	case f.IsInput():
		b.g.Inputs, b.state[f] = append(b.g.Inputs, f), closed
	default:
		b.unit(tied(f))
	}
}

// tied lists f and the Funcs that share an update with it, directly or not.
func tied(f *Func) []*Func {
	funcs := []*Func{f}
	for i := 0; i < len(funcs); i++ {
		for _, s := range funcs[i].Stages {
			for _, w := range s.Writes {
				if !slices.Contains(funcs, w.Func) {
					funcs = append(funcs, w.Func)
				}
			}
		}
	}
	return funcs
}

func (b *graphBuilder) unit(funcs []*Func) {
	u := &Unit{Funcs: funcs}
	for _, f := range funcs {
		b.state[f] = open
	}
	placed := map[*Stage]visit{}
	for _, f := range funcs {
		b.stage(u, f.Stages[len(f.Stages)-1], placed)
	}
	for _, f := range funcs {
		b.state[f] = closed
		for _, pos := range f.Loose {
			b.errs = append(b.errs, Errorf(*pos, "this write to %s is in no update, so it would never happen; pass it to lux.Update", f.Name))
		}
	}
	b.g.add(u)
}

// stage adds s to u, after the stages and units that it depends on.
func (b *graphBuilder) stage(u *Unit, s *Stage, placed map[*Stage]visit) {
	if placed[s] == open {
		b.cycle(s.Writes[0].Func)
	}
	if placed[s] != unseen {
		return
	}
	placed[s], b.path = open, append(b.path, s)
	for _, w := range s.Writes {
		if i := slices.Index(w.Func.Stages, s); i > 0 {
			b.stage(u, w.Func.Stages[i-1], placed)
		}
	}
	var all []*Expr
	replaced := b.g.Replaced(s.Writes[0].Func)
	copied := s.Map(func(e *Expr) *Expr {
		all = append(all, replaced(e))
		return replaced(e)
	})
	for _, call := range copied.Reads() {
		if f := call.Func; !slices.Contains(u.Funcs, f) {
			b.visit(f)
		} else if !s.Sets(f) {
			b.stage(u, f.Stages[len(f.Stages)-1], placed)
		}
	}
	placed[s], b.path = closed, b.path[:len(b.path)-1]

	copied.Source = s
	u.Stages = append(u.Stages, copied)
	b.collect(all)
	b.errs = append(b.errs, checkStage(s)...)
}

// collect notes the parameters, buffers and mistakes that the expressions mention.
func (b *graphBuilder) collect(list []*Expr) {
	Walk(func(e *Expr) {
		if e.Var == nil || b.noticed[e] {
			return
		}
		b.noticed[e] = true
		switch {
		case e.Op == OpMistake:
			b.errs = append(b.errs, &Error{e.Var.Pos, e.Var.Name})
		case e.Var.Role == Param:
			b.g.Params = append(b.g.Params, e.Var)
			b.collect([]*Expr{e.Var.Default, cmp.Or(e.Var.Estimate, True)})
			for _, v := range e.Var.Array {
				b.collect([]*Expr{v.Expr()})
			}
		case e.Var.Role == Shape && e.Var.Owner.IsInput():
			b.visit(e.Var.Owner)
		case e.Var.Role == Shape && !slices.ContainsFunc(b.g.Outputs, func(f *Func) bool { return f.Origin == e.Var.Owner.Origin }):
			f := e.Var.Owner
			b.errs = append(b.errs, Errorf(f.Pos, "the shape of %s's buffer is used, but it is not an output, so it has none; list it in Compile", f.Name))
		}
	}, list...)
}

func (b *graphBuilder) cycle(f *Func) {
	start := slices.IndexFunc(b.path, func(s *Stage) bool { return slices.Contains(tied(f), s.Writes[0].Func) })
	var names []string
	for _, s := range b.path[start:] {
		names = append(names, s.Name)
	}
	b.errs = append(b.errs, Errorf(b.path[start].Pos,
		"%s depends on its own final value (%s → %s); only an update that writes a Func may read its earlier values, and not through another Func or a Sum",
		f.Name, strings.Join(names, " → "), f.Name))
}
