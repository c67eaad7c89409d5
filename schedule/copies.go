package schedule

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lux/lux/ir"
)

// A Copy is a Func that a schedule puts in the place of another, for some or all of
// its readers. It is a Definition and a Source, and can be scheduled like any Func.
type Copy struct {
	directive string
	pos       ir.Pos
	source    *ir.Func
	f         *ir.Func
	// vars are those of a wrapper. A duplicate has its source's.
	vars    []*ir.Var
	readers []*ir.Stage
	// stages maps those of a duplicate's source to its own.
	stages map[*ir.Stage]*ir.Stage
}

// Wrapper adds a Func of the given Vars that merely reads src, and makes src's readers
// read it instead. Scheduled, it stages part of src in faster memory or another order.
func (s *Schedule) Wrapper(src Source, vars ...Var) *Copy {
	c := s.addCopy("Wrapper", ".wrapper", src)
	c.vars = varsOf(vars)
	return c
}

// Duplicate adds a second Func with f's definitions and Vars, so that some of
// f's readers, which For names, can compute it in another way.
func (s *Schedule) Duplicate(f Source) *Copy { return s.addCopy("Duplicate", ".duplicate", f) }

func (s *Schedule) addCopy(directive, suffix string, src Source) *Copy {
	c := &Copy{directive: directive, pos: ir.Caller(), source: funcOf(src), stages: map[*ir.Stage]*ir.Stage{}}
	if f := c.source; f != nil {
		c.f = newFunc(placeholder(f.Name+suffix), f.Type, f.Rank())
		c.f.Reduction = f.Reduction && directive == "Duplicate"
	}
	if s != nil {
		s.copies = append(s.copies, c)
	}
	return c
}

// For limits the readers that use c to the given Funcs and updates, and returns c.
func (c *Copy) For(readers ...Definition) *Copy {
	for _, reader := range readers {
		if c != nil {
			c.readers = append(c.readers, stageOf(reader))
		}
	}
	return c
}

// Of gives a duplicate's own version of one of its source's updates.
func (c *Copy) Of(update Definition) Definition {
	def := stageOf(update)
	if c == nil || c.stages == nil || def == nil {
		return nil
	}
	if c.stages[def] == nil {
		c.stages[def] = placeholder(def.Name + ".duplicate")
	}
	return GraphStage{c.stages[def]}
}

// IRFunc implements Source.
func (c *Copy) IRFunc() *ir.Func {
	if c == nil {
		return nil
	}
	return c.f
}

// IRStage implements Definition.
func (c *Copy) IRStage() *ir.Stage {
	if c.IRFunc() == nil {
		return nil
	}
	return c.f.Stages[0]
}

func (c *Copy) clone() *Copy {
	n := *c
	n.readers, n.stages = slices.Clone(c.readers), maps.Clone(c.stages)
	return &n
}

func (w *rewriter) addCopy(c *Copy) error {
	if c.source == nil {
		return ir.Errorf(c.pos, "%s: its source is not set; make it with lux.Define or lux.NewInput", c.directive)
	}
	home := slices.IndexFunc(w.units, func(u *ir.Unit) bool { return slices.Contains(u.Funcs, c.source) })
	build := c.wrapper
	if c.directive == "Duplicate" {
		build = func() (*ir.Unit, error) { return c.duplicate(w.units, home) }
	}
	var u *ir.Unit
	err := w.redirect(c, w.units[home+1:])
	if err == nil {
		u, err = build()
	}
	if err != nil {
		return ir.Errorf(c.pos, "%s of %s: %v", c.directive, c.source.Name, err)
	}
	w.units = slices.Insert(w.units, home+1, u)
	return nil
}

func (c *Copy) wrapper() (*ir.Unit, error) {
	for i, v := range c.vars {
		if v == nil {
			return nil, errUnsetVar
		}
		if slices.Index(c.vars, v) < i {
			return nil, fmt.Errorf("%s is listed twice; give each dimension a Var of its own", v.Name)
		}
	}
	if len(c.vars) != c.source.Rank() {
		return nil, fmt.Errorf("it has %d dimensions, but is given %d Vars; give one for each", c.source.Rank(), len(c.vars))
	}
	return &ir.Unit{Funcs: []*ir.Func{c.f}, Stages: []*ir.Stage{define(c.f, c.vars, ir.Call(c.source, coordinates(c.vars)...))}}, nil
}

func (c *Copy) duplicate(units []*ir.Unit, home int) (*ir.Unit, error) {
	if home < 0 {
		return nil, errors.New("an input or a table has no definition to duplicate; use Wrapper")
	}
	u, twins := &ir.Unit{}, map[*ir.Func]*ir.Func{c.source: c.f}
	for _, f := range units[home].Funcs {
		if twins[f] == nil {
			twins[f] = newFunc(c.Of(definition{f.Stages[0]}).IRStage(), f.Type, f.Rank())
			twins[f].Reduction = f.Reduction
		}
		c.stages[f.Stages[0]], u.Funcs = twins[f].Stages[0], append(u.Funcs, twins[f])
	}
	for _, s := range units[home].Stages {
		n := s.Map(replacing(twins).Expr)
		n.Source = c.Of(GraphStage{s}).IRStage()
		n.Name = n.Source.Name
		for i, write := range n.Writes {
			n.Writes[i].Func = twins[write.Func]
		}
		u.Stages = append(u.Stages, n)
	}
	return u, nil
}

// A definition is a stage as the user wrote it.
type definition struct{ *ir.Stage }

func (d definition) IRStage() *ir.Stage { return d.Stage }

func replacing(funcs map[*ir.Func]*ir.Func) *ir.Rewriter {
	return ir.BottomUp(func(e *ir.Expr) *ir.Expr {
		if funcs[e.Func] == nil {
			return e
		}
		n := *e
		n.Func = funcs[e.Func]
		return &n
	})
}

// redirect makes c's readers, which are among the given units, read c.
func (w *rewriter) redirect(c *Copy, units []*ir.Unit) error {
	r := replacing(map[*ir.Func]*ir.Func{c.source: c.f})
	change := func(slots []slot) (changed bool) {
		for _, at := range slots {
			s := at.stage()
			// An output's copy stands for the Func itself.
			if slices.Contains(units, at.Unit) && s.Writes[0].Func.Copies == nil && reads(s, c.source) {
				at.Stages[at.index], changed = s.Map(r.Expr), true
			}
		}
		return changed
	}
	if c.readers == nil && !change(slotsOf(units...)) {
		return errors.New("nothing in this pipeline reads it; remove this")
	}
	for _, def := range c.readers {
		at, ok := w.find(def)
		if !ok {
			return errors.New("one of its readers is not part of this pipeline; remove that from For")
		}
		slots := []slot{at}
		if !at.stage().Update {
			slots = slotsOf(at.Unit)
		}
		if !change(w.withSums(slots)) {
			return fmt.Errorf("%s does not read it directly; name the Func that does", def.Name)
		}
	}
	return nil
}

func reads(s *ir.Stage, f *ir.Func) bool {
	return slices.ContainsFunc(s.Reads(), func(call *ir.Expr) bool { return call.Func == f })
}

func slotsOf(units ...*ir.Unit) (slots []slot) {
	for _, u := range units {
		for i := range u.Stages {
			slots = append(slots, slot{u, i})
		}
	}
	return slots
}

// withSums adds the stages of the Sums and the like that are written inside the given ones.
func (w *rewriter) withSums(slots []slot) []slot {
	for _, u := range slices.Backward(w.units) {
		read := func(f *ir.Func) bool {
			return f.Reduction && slices.ContainsFunc(slots, func(at slot) bool { return at.Unit != u && reads(at.stage(), f) })
		}
		if slices.ContainsFunc(u.Funcs, read) {
			slots = append(slots, slotsOf(u)...)
		}
	}
	return slots
}
