package schedule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
)

// A Site is the inside of one loop of a stage. The zero Site is the root.
type Site struct {
	Nest *Nest
	Loop *Dim
}

// IsRoot reports whether s is outside all loops.
func (s Site) IsRoot() bool { return s.Nest == nil }

// A Place says where a unit is computed and stored.
type Place struct {
	Inline         bool
	Compute, Store Site
	Async, Memoize bool

	pos, storePos ir.Pos
	// computed and stored say that a directive gave Compute and Store.
	computed, stored bool
}

// Pos is the line that settled where the unit is stored.
func (p *Place) Pos() ir.Pos {
	if p.stored {
		return p.storePos
	}
	return p.pos
}

// Resolved is a legal schedule for one graph, and for copies of it.
type Resolved struct {
	nests    map[*ir.Stage]*Nest
	places   map[*ir.Func]*Place
	storages map[*ir.Func]*Storage
	// sequences holds the order of the stages at each site where some share loops.
	sequences map[Site][][]*Nest
}

// Nest gives the loops of a graph's stage.
func (r *Resolved) Nest(s *ir.Stage) *Nest { return r.nests[s.Source] }

// Place says where u goes.
func (r *Resolved) Place(u *ir.Unit) *Place { return r.places[u.Funcs[0]] }

func (r *Resolved) placeOf(n *Nest) *Place { return r.places[n.stage.Writes[0].Func] }

// Path lists the loops around and including site, innermost first.
func (r *Resolved) Path(site Site) []Site {
	var path []Site
	// The second condition ends a circle of misplaced Funcs, which Resolve reports.
	for depth := 0; !site.IsRoot() && depth < len(r.nests); depth++ {
		loops := site.Nest.Loops
		for _, d := range loops[slices.Index(loops, site.Loop):] {
			path = append(path, Site{site.Nest, d})
		}
		site = r.placeOf(site.Nest).Compute
	}
	return path
}

// Encloses reports whether inner is at or within outer.
func (r *Resolved) Encloses(outer, inner Site) bool {
	for depth := 0; inner.Nest != outer.Nest && !inner.IsRoot() && depth < len(r.nests); depth++ {
		inner = r.placeOf(inner.Nest).Compute
	}
	return outer.IsRoot() || inner.Nest == outer.Nest && slices.Index(inner.Nest.Loops, inner.Loop) <= slices.Index(outer.Nest.Loops, outer.Loop)
}

type resolver struct {
	completed bool
	*Resolved
	g      *ir.Graph
	errs   []error
	failed map[*Stage]bool
}

func (r *resolver) fail(pos ir.Pos, format string, args ...any) {
	r.errs = append(r.errs, ir.Errorf(pos, format, args...))
}

// Resolve applies s to g, both as Rewrite left them, and reports every directive that is illegal there.
func (s *Schedule) Resolve(g *ir.Graph) (*Resolved, error) { return s.resolve(g, false) }

// ResolveCompleted is Resolve for a schedule that was legal before the compiler added to it.
// A Prefetch whose reads have since been moved out of its loop has nothing left to do.
func (s *Schedule) ResolveCompleted(g *ir.Graph) (*Resolved, error) { return s.resolve(g, true) }

func (s *Schedule) resolve(g *ir.Graph, completed bool) (*Resolved, error) {
	r := resolver{Resolved: &Resolved{map[*ir.Stage]*Nest{}, map[*ir.Func]*Place{}, map[*ir.Func]*Storage{}, map[Site][][]*Nest{}}, g: g, completed: completed, failed: map[*Stage]bool{}}
	for _, u := range g.Units {
		place := &Place{Inline: s.Inlines(g, u), pos: u.Funcs[0].Pos}
		for _, f := range u.Funcs {
			r.places[f] = place
		}
		for _, stage := range u.Stages {
			r.nests[stage.Source] = newNest(stage)
		}
	}
	stages := slices.DeleteFunc(slices.Clone(s.stages), r.isForeign)
	apply := func(phases ...phase) {
		for _, p := range phases {
			for _, st := range stages {
				if !r.failed[st] { // what follows a mistake would fail because of it
					r.directives(st, p)
				}
			}
		}
	}
	apply(atomicPhase, loopPhase, placePhase)
	// Each step takes for granted what those before it checked.
	for _, step := range []func(){r.implyBlocks, r.checkPlaces, r.checkLoops, func() { apply(detailPhase) }, r.sequence} {
		if len(r.errs) == 0 {
			step()
		}
	}
	return r.Resolved, errors.Join(r.errs...)
}

// implyBlocks makes one workgroup of each root stage that has threads but no blocks.
func (r *resolver) implyBlocks() {
	for _, n := range r.nests {
		if n.Has(ir.GPUThread) && !n.Has(ir.GPUBlock) && r.placeOf(n).Compute.IsRoot() {
			n.Loops[len(n.Loops)-1].Kind = ir.GPUBlock
		}
	}
}

func (r *resolver) isForeign(st *Stage) bool {
	switch {
	case st.def == nil:
		r.fail(st.pos, "the schedule names a Func or an update that is nil; Reduction gives those for what is not itself a reduction, such as a Cast of one or a Sum of 16-bit floats")
	case r.nests[st.def] == nil:
		r.fail(st.pos, "the schedule names %s, which none of the outputs needs; remove its directives, or compile it too", st.def.Name)
	default:
		return false
	}
	return true
}

// loopless says why lux makes no loops for n's stage, if it makes none.
func (n *Nest) loopless() error {
	switch {
	case n.stage.Routine != nil:
		return fmt.Errorf("%s is an extern stage, whose loops are its own; remove this", n.stage.Name)
	case n.stage.Undefined:
		return fmt.Errorf("the first definition of %s is undefined, so it has no loops; direct its updates", n.stage.Name)
	}
	return nil
}

func (r *resolver) directives(st *Stage, p phase) {
	n := r.nests[st.def]
	for _, d := range st.directives {
		var err error
		switch {
		case d.verb.phase() != p:
		case slices.Contains(d.vars, nil):
			err = errUnsetVar
		case p == placePhase:
			err = r.place(n.stage, d)
		case p == detailPhase:
			err = r.detail(n, d)
		case r.placeOf(n).Inline:
			err = errors.New("an inlined Func has no loops; remove this, or the Inline")
		case n.loopless() != nil:
			err = n.loopless()
		default:
			err = n.apply(d)
		}
		if err != nil {
			r.errs = append(r.errs, d.blame(st.def, err))
			r.failed[st] = true
			return
		}
	}
}

func (r *resolver) place(def *ir.Stage, d directive) error {
	u := r.g.Unit(def.Writes[0].Func)
	place := r.Place(u)
	site, err := r.site(d)
	switch {
	case err != nil:
		return err
	case def.Update:
		return fmt.Errorf("an update is computed with its Func; place %s instead", u.Name())
	case d.verb == inline && !canInline(r.g, u):
		return errors.New("an output, an extern stage or a Func with updates needs storage; use ComputeRoot")
	case place.Inline != (d.verb == inline):
		return errors.New("it is also inlined; keep one of the two")
	case !site.IsRoot() && r.g.HasOutput(u):
		return errors.New("an output is computed and stored at the root; remove this")
	case !site.IsRoot() && isExtern(u):
		return errors.New("an extern stage is computed and stored at the root; remove this")
	case d.verb.family() == storeAt && place.stored && place.Store != site:
		return fmt.Errorf("it is already stored elsewhere, by %v; keep one of the two", place.storePos)
	case d.verb.family() == storeAt:
		place.Store, place.storePos, place.stored = site, d.pos, true
	case place.computed && place.Compute != site:
		return fmt.Errorf("it is already computed elsewhere, by %v; keep one of the two", place.pos)
	default:
		place.Compute, place.pos, place.computed = site, d.pos, true
	}
	if !place.stored {
		place.Store = place.Compute
	}
	return nil
}

func (r *resolver) site(d directive) (Site, error) {
	if d.verb != computeAt && d.verb != storeAt {
		return Site{}, nil
	}
	nest := r.nests[d.consumer]
	switch {
	case nest == nil:
		return Site{}, errors.New("the consumer is not part of this pipeline")
	case nest.loopless() != nil:
		return Site{}, nest.loopless()
	case r.placeOf(nest).Inline:
		return Site{}, fmt.Errorf("%s is inlined, so it has no loops; give it ComputeRoot or ComputeAt", d.consumer.Name)
	}
	loop, err := nest.loop(d.vars[0])
	return Site{nest, loop}, err
}
