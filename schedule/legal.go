package schedule

import (
	"slices"

	"github.com/lux/lux/ir"
)

func (s Site) String() string {
	if s.IsRoot() {
		return "the root"
	}
	return s.Nest.stage.Name + "'s loop " + s.Loop.Name
}

// checkPlaces makes sure that each unit is computed where all its readers see it.
func (r *resolver) checkPlaces() {
	// readers lists, for each unit, the stages with loops of their own that read it.
	readers := map[*ir.Unit][]*Nest{}
	var externs []*ir.Stage
	for _, u := range slices.Backward(r.g.Units) {
		place := r.Place(u)
		for _, s := range u.Stages {
			if s.Routine != nil {
				externs = append(externs, s)
			}
			via := []*Nest{r.Nest(s)}
			if place.Inline {
				via = readers[u]
			}
			for _, p := range r.g.Producers(s) {
				for _, n := range via {
					if !slices.Contains(readers[p], n) {
						readers[p] = append(readers[p], n)
					}
				}
			}
		}
		if !place.Inline {
			r.checkReaders(u, place, readers[u])
			r.checkStorage(u, place)
		} else if i := slices.IndexFunc(externs, func(s *ir.Stage) bool { return slices.Contains(r.g.Producers(s), u) }); i >= 0 {
			r.fail(place.pos, "%s is inlined, but the extern stage %s reads it from memory; use ComputeRoot", u.Name(), externs[i].Name)
		}
	}
}

func (r *resolver) checkReaders(u *ir.Unit, place *Place, readers []*Nest) {
	for _, n := range readers {
		if r.Encloses(place.Compute, Site{n, n.Loops[0]}) {
			continue
		}
		remedy := "compute " + n.stage.Name + " there too"
		if r.placeOf(n) == r.placeOf(place.Compute.Nest) {
			remedy = "at a loop of " + n.stage.Name + ", if only that reads it"
		}
		r.fail(place.pos, "%s is computed at %v, but %s reads it outside that loop; compute it further out, or %s", u.Name(), place.Compute, n.stage.Name, remedy)
		return
	}
}

func (r *resolver) checkStorage(u *ir.Unit, place *Place) {
	if !r.Encloses(place.Store, place.Compute) {
		r.fail(place.storePos, "%s is stored at %v, which is not around %v, where it is computed; store it further out",
			u.Name(), place.Store, place.Compute)
		return
	}
	for _, site := range r.Path(place.Compute) {
		if site == place.Store {
			return
		}
		if site.Loop.Kind == ir.GPUBlock && site.Loop == site.Nest.Loops[len(site.Nest.Loops)-1] {
			r.fail(place.storePos, "%s is stored outside the GPU kernel of %s but computed inside it; store it at one of that stage's loops",
				u.Name(), site.Nest.stage.Name)
			return
		}
		if site.Loop.Kind.Concurrent() {
			r.fail(place.storePos, "%s is stored outside %v but computed inside it, so its %v iterations would race; store it at that loop",
				u.Name(), site, site.Loop.Kind)
			return
		}
	}
}

// checkLoops makes sure that each kind of loop is nested as a machine can run it.
func (r *resolver) checkLoops() {
	for _, u := range slices.Backward(r.g.Units) {
		place := r.Place(u)
		if place.Inline {
			continue
		}
		r.checkGridIsWhole(u, place.Compute, place.pos)
		if place.Store != place.Compute {
			r.checkGridIsWhole(u, place.Store, place.storePos)
		}
		for _, s := range u.Stages {
			r.checkNesting(r.Nest(s))
		}
	}
}

// checkGridIsWhole refuses a site between two loops of one GPU grid.
func (r *resolver) checkGridIsWhole(u *ir.Unit, site Site, pos ir.Pos) {
	if site.IsRoot() || site.Loop.Kind != ir.GPUBlock && site.Loop.Kind != ir.GPUThread {
		return
	}
	loops := site.Nest.Loops
	if inner := slices.IndexFunc(loops, func(d *Dim) bool { return d.Kind == site.Loop.Kind }); loops[inner] != site.Loop {
		r.fail(pos, "%s is placed at %v, between %v loops; use the innermost of them, %s", u.Name(), site, site.Loop.Kind, loops[inner].Name)
	}
}

func (r *resolver) checkNesting(n *Nest) {
	all := n.Loops[len(n.Loops)-1]
	if n.single && slices.ContainsFunc(r.Path(Site{n, n.Loops[0]}), func(s Site) bool {
		return s.Loop != all && (s.Loop.Kind == ir.GPUBlock || s.Loop.Kind == ir.GPUThread)
	}) {
		r.fail(all.pos, "GPUSingleThread of %s: it has GPU loops of its own or around it; remove this, as a stage with no thread loops takes one thread", n.stage.Name)
		return
	}
	copies, threads := 1, 1
	for i, d := range n.Loops {
		if inner := slices.IndexFunc(n.Loops, func(d *Dim) bool { return d.Kind == ir.GPUThread }); d.Lanes && inner != i {
			r.fail(d.pos, "%v is given to GPULanes, but the thread loop %s is inside it; reorder them", Site{n, d}, n.Loops[inner].Name)
			return
		}
		if d.Kind == ir.GPUThread {
			if threads *= max(n.Bound(d), 1); threads > maxThreads {
				r.fail(d.pos, "%s has over %d threads in a workgroup; use smaller tiles", n.stage.Name, maxThreads)
				return
			}
		}
		if d.Kind == ir.Vectorized || d.Kind == ir.Unrolled {
			if copies *= n.Bound(d); copies > MaxCopies {
				r.fail(d.pos, "%s vectorizes and unrolls over %d points together; use smaller factors", n.stage.Name, MaxCopies)
				return
			}
		}
		path := r.Path(Site{n, d})
		if d.Kind == ir.Unrolled && !r.completed && overUnrolled(path) {
			r.fail(d.pos, "%s is unrolled over %d times, with the loops that it is computed in; use smaller factors, or compute it further out", n.stage.Name, MaxCopies)
			return
		}
		if problem := misnested(path[0], path[1:]); problem != "" {
			r.fail(d.pos, "%v is %v, but %s", path[0], d.Kind, problem)
			return
		}
	}
}

func overUnrolled(path []Site) bool {
	copies := 1
	for _, site := range path {
		if site.Loop.Kind == ir.Unrolled {
			if copies *= site.Nest.Bound(site.Loop); copies > MaxCopies {
				return true
			}
		}
	}
	return false
}

// misnested says why a loop cannot be inside the given ones, if it cannot.
func misnested(loop Site, around []Site) string {
	kind, inBlock, adjacent := loop.Loop.Kind, false, true
	for _, outer := range around {
		gpu := outer.Loop.Kind == ir.GPUBlock || outer.Loop.Kind == ir.GPUThread
		adjacent = adjacent && outer.Nest == loop.Nest && outer.Loop.Kind == kind
		inBlock = inBlock || outer.Loop.Kind == ir.GPUBlock
		switch {
		case !kind.Concurrent(), outer.Loop.Kind == ir.Serial, outer.Loop.Kind == ir.Unrolled:
		case outer.Loop.Kind == ir.Vectorized:
			return "it is inside " + outer.String() + ", which is vectorized too; vectorize one loop of a stage, and unroll the other"
		case kind == ir.Parallel && gpu, kind != ir.Parallel && kind != ir.Vectorized && outer.Loop.Kind == ir.Parallel:
			return "it is inside " + outer.String() + ", which is " + outer.Loop.Kind.String() + "; use GPU loops or Parallel, not both"
		case kind == ir.GPUBlock && gpu && !adjacent, kind == ir.GPUThread && outer.Loop.Kind == kind && !adjacent:
			return "it is inside " + outer.String() + ", which is " + outer.Loop.Kind.String() +
				"; a kernel has one run of block loops, and inside it one run of thread loops for each stage"
		}
	}
	if kind == ir.GPUThread && !inBlock {
		return "it is in no GPU block; add GPUBlocks to a loop around it"
	}
	return ""
}
