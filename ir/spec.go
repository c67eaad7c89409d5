package ir

import "slices"

// A Spec is what the user declared of the buffer of an input or an output.
type Spec struct {
	Constraints []Constraint
	// Alignment, unless it is 0, is what the host address of the first element must be a multiple of.
	Alignment int
	// Estimate, if not nil, is a typical region. Its strides mean nothing.
	Estimate []ArrayDim
}

// A Constraint is a condition on shapes and parameters, without which a run is refused.
type Constraint struct {
	// About is the name of the buffer that it was declared for.
	About string
	Pos   Pos
	// Field, if not nil, is the shape variable that must equal Value. Otherwise Value must be true.
	Field *Var
	Value *Expr
	// Text names the Field, or else is the user's message, which Shown follows.
	Text  string
	Shown []*Expr
}

func (c Constraint) String() string {
	if c.Field != nil {
		return c.Text + " is " + c.Wanted()
	}
	return c.Text
}

// Wanted prints Value without the casts through which the language reads shapes.
func (c Constraint) Wanted() string {
	return BottomUp(func(e *Expr) *Expr {
		if v := BareVar(e); v != nil {
			return v.Expr()
		}
		return e
	}).Expr(c.Value).String()
}

// constraints collects those of the Funcs, of the outputs, and of every input that anything mentions.
func (b *graphBuilder) constraints() {
	add := func(list []Constraint) {
		for _, c := range list {
			b.g.Constraints = append(b.g.Constraints, c)
			b.collect(append([]*Expr{c.Value}, c.Shown...))
		}
	}
	for _, u := range b.g.Units {
		for _, f := range u.Funcs {
			add(b.g.replacedIn(f, f.Preconditions))
		}
	}
	for _, f := range b.g.Outputs {
		add(b.g.SpecOf(f).Constraints)
	}
	for _, r := range b.g.replacements {
		if r.Old.IsInput() && !slices.Contains(r.upstream.Inputs, r.Old) {
			add(b.g.inherited(r.Old))
		}
	}
	for i := 0; i < len(b.g.Inputs); i++ { //nolint:intrange // the list grows
		add(b.g.SpecOf(b.g.Inputs[i]).Constraints)
	}
}
