package ir

import "slices"

// A Replacement makes the readers of Old read New, except those that New itself depends on.
type Replacement struct {
	Old, New *Func
	// Mins and Extents, if there are any, take the place of those of Old's buffer.
	Mins, Extents []*Expr
}

// A replacement also knows what it leaves alone.
type replacement struct {
	Replacement
	upstream *Graph
}

type replacements []replacement

func prepare(list []Replacement) (prepared replacements) {
	for _, r := range list {
		upstream, _ := NewGraph(r.New) // the whole graph reports its mistakes
		prepared = append(prepared, replacement{r, upstream})
	}
	return prepared
}

// within gives the Rewriter for the definitions of f.
func (list replacements) within(f *Func) *Rewriter {
	list = slices.DeleteFunc(slices.Clone(list), func(r replacement) bool {
		return r.upstream.Unit(f) != nil || slices.Contains(r.upstream.Inputs, f) || !f.IsInput() && slices.Contains(tied(f), r.Old)
	})
	rewriter := BottomUp(func(e *Expr) *Expr {
		if i := slices.IndexFunc(list, func(r replacement) bool { return e.Op == OpCall && e.Func == r.Old }); i >= 0 {
			return Call(list[i].New, e.Args...)
		}
		return e
	})
	for i, r := range list {
		if r.Mins == nil {
			continue
		}
		others := slices.Delete(slices.Clone(list), i, i+1).within(r.New)
		for d, dim := range r.Old.Dims {
			rewriter.Replace(dim.Min.Expr(), others.Expr(r.Mins[d])).Replace(dim.Extent.Expr(), others.Expr(r.Extents[d]))
		}
	}
	return rewriter
}

// Replaced gives what g's replacements make of the expressions that were declared for f, such as its size.
func (g *Graph) Replaced(f *Func) func(*Expr) *Expr {
	if len(g.replacements) == 0 {
		return func(e *Expr) *Expr { return e }
	}
	return g.replacements.within(f).Expr
}

// SpecOf is the Spec of an input or an output, after g's replacements.
func (g *Graph) SpecOf(f *Func) Spec {
	spec := f.Spec
	spec.Constraints = g.replacedIn(f, spec.Constraints)
	return spec
}

// replacedIn gives constraints that were declared for f, after g's replacements.
func (g *Graph) replacedIn(f *Func, list []Constraint) []Constraint {
	list, replaced := slices.Clone(list), g.Replaced(f)
	for i, c := range list {
		list[i].Value, list[i].Shown = replaced(c.Value), MapExprs(c.Shown, replaced)
	}
	return list
}

// inherited gives what was required of an input as conditions on the region that takes its place.
// There is no buffer for its strides to describe.
func (g *Graph) inherited(input *Func) (list []Constraint) {
	replaced := g.Replaced(input)
	strided := Contains(func(e *Expr) bool { return e.Op == OpVar && e.Var.Owner == input })
	for _, c := range g.SpecOf(input).Constraints {
		if c.Field != nil {
			c = Constraint{About: c.About, Pos: c.Pos, Text: c.String(), Value: Cast(c.Value.Type, replaced(c.Field.Expr())).Eq(c.Value)}
		}
		if !strided(c.Value) {
			list = append(list, c)
		}
	}
	return list
}
