package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// Narrow does a Func's integer arithmetic, that of its updates too, in as few bits as the ranges
// of its values or wrapping allow, and stores it likewise unless it is an output.
func (st *Stage) Narrow() *Stage { return st.add("Narrow", directive{verb: narrow}) }

// NarrowStorage is Narrow for the storage alone, which is all that helps a GPU.
func (st *Stage) NarrowStorage() *Stage {
	return st.add("NarrowStorage", directive{verb: narrowStorage})
}

// A narrower holds what Narrow has done so far.
type narrower struct {
	// twins gives the Func of a narrower type that has taken the place of another.
	twins map[*ir.Func]*ir.Func
	// narrowed has the new stages of each unit that was directed.
	narrowed map[*ir.Unit][]*ir.Stage
	// widening reads the twins in the place of the others.
	widening *ir.Rewriter
	// exposed, once it is known, marks the Funcs that must keep their type.
	exposed map[*ir.Func]bool
}

func newNarrower() *narrower {
	n := &narrower{twins: map[*ir.Func]*ir.Func{}, narrowed: map[*ir.Unit][]*ir.Stage{}}
	n.widening = ir.BottomUp(func(e *ir.Expr) *ir.Expr {
		if twin := n.twins[e.Func]; twin != nil {
			return ir.Cast(e.Type, ir.Call(twin, e.Args...))
		}
		return e
	})
	return n
}

// retyped is u, which stands for a.unit, as Narrow leaves it.
func (a *arranger) retyped(u *ir.Unit) *ir.Unit {
	if stages := a.narrowed[a.unit]; stages != nil {
		u.Stages = stages
		for i, f := range u.Funcs {
			u.Funcs[i] = cmp.Or(a.twins[f], f)
		}
	} else if len(a.twins) > 0 {
		for i, s := range u.Stages {
			u.Stages[i] = s.Map(a.widening.Expr)
		}
	}
	return u
}

func (a *arranger) narrow(s *ir.Stage, d directive) (*ir.Stage, error) {
	u := a.unit
	if s.Update {
		return nil, fmt.Errorf("an update is narrowed with its Func; direct %s instead", u.Name())
	}
	if a.narrowed[u] != nil {
		return nil, errors.New("an earlier directive has settled that; keep one of the two")
	}
	types := a.storedTypes(d.verb == narrow)
	changed := types != nil
	for i, t := range types {
		twin := *u.Funcs[i]
		twin.Type, a.twins[u.Funcs[i]] = t, &twin
	}
	var stages []*ir.Stage
	for _, s := range u.Stages {
		n := a.narrowingOf(s, d.verb == narrow)
		stages, changed = append(stages, a.narrowStage(n, s)), changed || n.changed
	}
	if !changed {
		return nil, errors.New("none of its integers is known to fit fewer bits; remove this")
	}
	a.narrowed[u] = stages
	return s, nil
}

// fitting is the narrowest type, of at least so many bits, that holds r, or else the zero Type.
func fitting(r simplify.Range, bits uint8) ir.Type {
	for _, t := range []ir.Type{ir.Uint8, ir.Int8, ir.Uint16, ir.Int16, ir.Uint32, ir.Int32} {
		if t.Bits >= bits && r.Fits(t) {
			return t
		}
	}
	return ir.Type{}
}

// storedTypes gives the narrowest types, all of one width, in which the unit's Funcs can be kept, or nil if those are no narrower.
func (a *arranger) storedTypes(arithmetic bool) (types []ir.Type) {
	u, bits := a.unit, uint8(8)
	if a.g.HasOutput(u) || !u.IsPure() && !arithmetic {
		return nil
	}
	var ranges []simplify.Range
	for _, f := range u.Funcs {
		if !f.Type.IsInteger() || f.Type.Bits == 8 || a.isExposed(f) {
			return nil
		}
		r, needs := a.heldBy(f)
		if !r.Fits(f.Type) || fitting(r, needs).Bits == 0 {
			return nil
		}
		ranges, bits = append(ranges, r), max(bits, fitting(r, needs).Bits)
	}
	for i, r := range ranges {
		if types = append(types, fitting(r, bits)); bits >= u.Funcs[i].Type.Bits {
			return nil
		}
	}
	return types
}

// heldBy gives the values that f must be able to hold, and the bits in which its update's terms are computed.
func (a *arranger) heldBy(f *ir.Func) (r simplify.Range, bits uint8) {
	r = a.values.ofFunc(f)
	for _, s := range a.unit.Stages {
		if !s.Update || !s.Sets(f) || !r.Finite() {
			continue
		}
		fold, _ := FoldOf(s) // as its values are bounded
		i := writeOf(s, f)
		if !slices.Equal(s.Writes[i].Args, coordinates(s.Vars)) {
			return anyInteger, 0 // narrow atomic writes are slow
		}
		r, bits = withStart(r, fold, i), a.narrowingOf(s, true).needs(fold.Terms[i])
	}
	return r, bits
}

// withStart makes room in r for a value that all of a search's keys beat.
func withStart(r simplify.Range, fold *Fold, i int) simplify.Range {
	if fold.Ops == nil && i == fold.key {
		if fold.least {
			r.Max++
		} else {
			r.Min--
		}
	}
	return r
}

// isExposed reports whether Go code or another directive takes f as a source.
func (a *arranger) isExposed(f *ir.Func) bool {
	if a.exposed == nil {
		a.exposed = a.s.sources()
		for _, at := range slotsOf(a.g.Units...) {
			if at.stage().Routine != nil {
				for _, call := range at.stage().Reads() {
					a.exposed[call.Func] = true
				}
			}
		}
	}
	return a.exposed[f]
}

// sources marks the Funcs that s copies or prefetches.
func (s *Schedule) sources() map[*ir.Func]bool {
	named := map[*ir.Func]bool{}
	for _, c := range s.copies {
		named[c.source] = true
	}
	for _, st := range s.stages {
		for _, d := range st.directives {
			named[d.source] = true
		}
	}
	return named
}

// narrowStage rewrites one of the unit's stages.
func (a *arranger) narrowStage(n *narrowing, s *ir.Stage) *ir.Stage {
	if a.twins[s.Writes[0].Func] == nil {
		return s.Map(n.wide.Expr)
	}
	out := *s
	if !s.Update {
		w := s.Writes[0]
		twin := a.twins[w.Func]
		out.Writes = []ir.Write{{Func: twin, Args: w.Args, Value: a.narrowStart(n, s, twin.Type)}}
		return &out
	}
	fold, _ := FoldOf(s)
	var cells, terms []*ir.Expr
	for i, w := range s.Writes {
		f := a.twins[w.Func]
		cells, terms = append(cells, ir.Call(f, w.Args...)), append(terms, n.as(f.Type, fold.Terms[i]))
	}
	if out.Where, out.Writes = nil, fold.combine(cells, terms); fold.Where != nil {
		out.Where = n.wide.Expr(fold.Where)
	}
	return &out
}

// narrowStart is a first definition's value as a t. The extreme that a Minimum or the like starts from becomes t's.
func (a *arranger) narrowStart(n *narrowing, first *ir.Stage, t ir.Type) *ir.Expr {
	w := first.Writes[0]
	switch r := a.values.ofFunc(w.Func); {
	case w.Value.Op != ir.OpConst || spanning(r, n.scope.of(w.Value)) == r:
		return n.as(t, w.Value)
	case w.Value.Bits == ir.Least(w.Value.Type).Bits:
		return ir.Least(t)
	}
	return ir.Greatest(t)
}
