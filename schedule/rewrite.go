package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/bounds"
)

// A rewriter applies the directives that change the graph itself.
type rewriter struct {
	g *ir.Graph
	// units are the rewriter's own, producers first. Their stages are replaced, never changed.
	units []*ir.Unit
}

// Rewrite applies to a normalized graph the directives that add or change definitions.
// It returns the new graph, which is g if there are none, and the rest of s.
func (s *Schedule) Rewrite(g *ir.Graph) (*ir.Graph, *Schedule, error) {
	g, s, err := s.Rearrange(g)
	if err != nil || !s.Rewrites() {
		return g, s, err
	}
	w := &rewriter{g: g}
	for _, u := range g.Units {
		w.units = append(w.units, &ir.Unit{Funcs: slices.Clone(u.Funcs), Stages: slices.Clone(u.Stages)})
	}
	var errs []error
	for _, c := range s.copies {
		errs = append(errs, w.addCopy(c))
	}
	s.copies = nil
	// A stage that a directive adds may have been named before the one that it comes from.
	for again := true; again; {
		again = false
		for _, st := range s.stages {
			applied, err := w.directives(st)
			again, errs = again || applied, append(errs, err)
		}
		if err := errors.Join(errs...); err != nil {
			return nil, nil, err
		}
	}
	return g.With(w.units), s, nil
}

// Rewrites reports whether s has directives that add or change definitions.
func (s *Schedule) Rewrites() bool {
	return len(s.copies) > 0 || slices.ContainsFunc(s.stages, func(st *Stage) bool {
		return s.has(st.def, func(v verb) bool { return v.phase() <= graphPhase })
	})
}

// A slot is the place of a stage in its unit.
type slot struct {
	*ir.Unit
	index int
}

func (at slot) stage() *ir.Stage { return at.Stages[at.index] }

func (w *rewriter) find(def *ir.Stage) (slot, bool) {
	for _, u := range w.units {
		if i := slices.IndexFunc(u.Stages, func(s *ir.Stage) bool { return s.Source == def }); i >= 0 {
			return slot{u, i}, true
		}
	}
	return slot{}, false
}

// directives applies those of st, and reports whether there were any.
func (w *rewriter) directives(st *Stage) (applied bool, err error) {
	for {
		i := slices.IndexFunc(st.directives, func(d directive) bool { return d.verb.phase() == graphPhase })
		if i < 0 {
			return applied, nil
		}
		at, ok := w.find(st.def)
		if !ok {
			return applied, nil // Resolve reports it
		}
		d := st.directives[i]
		switch st.directives[i].verb = rewritten; {
		case slices.Contains(d.vars, nil):
			err = errUnsetVar
		case d.verb == bound:
			err = w.bound(at, d)
		case d.verb == parallelScan:
			err = scan(at, d)
		default:
			if err := splitRanges(at, st.def, st.directives[:i]); err != nil {
				return false, err
			}
			err = w.rfactor(at, d)
		}
		if applied = true; err != nil {
			return false, d.blame(st.def, err)
		}
	}
}

// Bound fixes the region of the Func along v, so that its loops and storage have a known
// size. A run that needs more than that is refused, as is a smaller buffer for an output
// that nothing reads or updates.
// Unlike any other directive, it can raise the amount of input that is needed.
func (st *Stage) Bound(v Var, min, extent Expr) *Stage {
	return st.add("Bound", directive{verb: bound, exprs: []*ir.Expr{exprOf(min), exprOf(extent)}}, v)
}

func (w *rewriter) bound(at slot, d directive) error {
	s := *at.stage()
	dim, err := dimension(&s, d.vars[0])
	for _, e := range d.exprs {
		err = cmp.Or(err, checkFixed(w.g, e, ir.Int32))
	}
	if err != nil {
		return err
	}
	box := make(ir.Box, len(s.Vars))
	if copy(box, s.Bounds); box[dim].Bounded() {
		return fmt.Errorf("%s has a bound already; keep one of the two", d.vars[0].Name)
	}
	box[dim] = ir.Sized(bounds.Coordinate(d.exprs[0]), bounds.Coordinate(d.exprs[1]))
	s.Bounds, s.BoundPos, at.Stages[at.index] = box, d.pos, &s
	return nil
}

// dimension is the position of v among the Vars of a first definition.
func dimension(s *ir.Stage, v *ir.Var) (int, error) {
	d := slices.Index(s.Vars, v)
	switch {
	case s.Update:
		return 0, fmt.Errorf("an update has no storage of its own; direct %s instead", s.Writes[0].Func.Name)
	case d < 0:
		return 0, fmt.Errorf("%s is not one of the Vars that define it (they are told apart by identity, not by name); use one of those", v.Name)
	}
	return d, nil
}

// checkFixed makes sure that a run of g can evaluate e before it computes anything.
func checkFixed(g *ir.Graph, e *ir.Expr, t ir.Type) error {
	switch {
	case e == nil:
		return errors.New("an expression is not set; give it a value")
	case ir.Mistaken()(e):
		return errors.New(ir.Find(ir.OpMistake, e)[0].Var.Name)
	case e.Type != t:
		return fmt.Errorf("its type must be %v, not %v; convert it with lux.Cast", t, e.Type)
	case ir.Varies()(e):
		return errors.New("it may use only constants, parameters and the shapes of buffers; leave the rest to the algorithm")
	}
	for _, v := range ir.Find(ir.OpVar, e) {
		owns := func(f *ir.Func) bool { return f == v.Var.Owner || f.Copies != nil && f.Copies == v.Var.Owner }
		if !slices.Contains(g.Params, v.Var) && !slices.ContainsFunc(slices.Concat(g.Inputs, g.Outputs), owns) {
			return fmt.Errorf("it uses %s, which the algorithm does not; use only the pipeline's own arguments", v.Var.Name)
		}
	}
	return nil
}

// newFunc makes a Func whose first definition is the placeholder def.
func newFunc(def *ir.Stage, t ir.Type, rank int) *ir.Func {
	f := ir.NewFunc(def.Name, t, rank, def.Pos)
	f.Stages = []*ir.Stage{def}
	return f
}

// define gives the first definition of a Func that newFunc made.
func define(f *ir.Func, vars []*ir.Var, value *ir.Expr) *ir.Stage {
	s := *f.Stages[0]
	s.Vars, s.Writes = vars, []ir.Write{{Func: f, Args: coordinates(vars), Value: value}}
	return &s
}

func coordinates(vars []*ir.Var) (list []*ir.Expr) {
	for _, v := range vars {
		list = append(list, v.Expr())
	}
	return list
}
