package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
)

// detail applies a directive that depends on where everything is computed.
func (r *resolver) detail(n *Nest, d directive) error {
	u := r.g.Unit(n.stage.Writes[0].Func)
	switch place := r.Place(u); {
	case d.verb == rewritten && (n.stage.Update || !place.Inline):
		return nil
	case place.Inline:
		return errors.New("an inlined Func has no loops and no storage; remove this, or the Inline")
	case d.verb == computeWith:
		return r.computeWith(n, d)
	case d.verb == prefetch:
		return r.prefetch(n, d)
	case n.stage.Update:
		return fmt.Errorf("an update is computed and stored with its Func; direct %s instead", u.Name())
	case d.verb != async && d.verb != memoize:
		return r.storage(n.stage, d)
	case !place.Compute.IsRoot():
		return fmt.Errorf("it is computed at %v, inside another stage; use ComputeRoot", place.Compute)
	case d.verb == async:
		place.Async = true
		return nil
	default:
		place.Memoize = true
		return r.checkMemoize(u)
	}
}

// Upstream lists the stages of u and of all that it reads, directly or not.
func Upstream(g *ir.Graph, u *ir.Unit) []*ir.Stage {
	return upstream(g, u.Stages, func(*ir.Unit) bool { return true })
}

// upstream adds to stages those of the units that they read, as far as through allows.
func upstream(g *ir.Graph, stages []*ir.Stage, through func(*ir.Unit) bool) []*ir.Stage {
	stages, seen := slices.Clone(stages), map[*ir.Unit]bool{}
	for i := 0; i < len(stages); i++ {
		for _, p := range g.Producers(stages[i]) {
			if !seen[p] && through(p) {
				stages = append(stages, p.Stages...)
			}
			seen[p] = true
		}
	}
	return stages
}

func (r *resolver) checkMemoize(u *ir.Unit) error {
	if r.g.HasOutput(u) {
		return errors.New("an output is written by every run; memoize a Func that it reads")
	}
	for _, s := range Upstream(r.g, u) {
		if s.Routine != nil || slices.ContainsFunc(s.Exprs(), ir.HasReport()) {
			return fmt.Errorf("it depends on %s, which calls Go or reports, as it must in every run; remove this", s.Name)
		}
		for _, call := range s.Reads() {
			if call.Func.IsInput() {
				return fmt.Errorf("it depends on the values of %s, which may change at any time; memoize only what follows from parameters and shapes", call.Func.Name)
			}
		}
	}
	return nil
}

// maxDistance keeps the coordinates of a prefetch far from overflow.
const maxDistance = 1024

func (r *resolver) prefetch(n *Nest, d directive) error {
	loop, err := n.loop(d.vars[0])
	if err := cmp.Or(n.loopless(), err); err != nil {
		return err
	}
	switch {
	case d.source == nil:
		return errors.New("its source is not set; make it with lux.Define or lux.NewInput")
	case d.number < 1 || d.number > maxDistance:
		return fmt.Errorf("the distance is %d; it must be from 1 to %d", d.number, maxDistance)
	}
	if err := r.canPrefetch(Site{n, loop}, n.stage, d.source); err == nil {
		loop.Prefetches = append(loop.Prefetches, Prefetch{d.source, d.number})
	} else if !r.completed {
		return err
	}
	return nil
}

func (r *resolver) canPrefetch(site Site, stage *ir.Stage, source *ir.Func) error {
	inside := func(u *ir.Unit) bool { return r.Place(u).Inline || r.Encloses(site, r.Place(u).Compute) }
	switch u := r.g.Unit(source); {
	case !slices.ContainsFunc(upstream(r.g, []*ir.Stage{stage}, inside), func(s *ir.Stage) bool { return reads(s, source) }):
		return fmt.Errorf("%s is not read inside %v; name what is", source.Name, site)
	case !slices.ContainsFunc(r.Path(site), func(s Site) bool { return s.Loop.Kind.Concurrent() }) && r.spreadsWithin(site):
		return fmt.Errorf("%v is outside the parallel loops, on no core in particular; prefetch at one of those, or further in", site)
	case u != nil && inside(u):
		return fmt.Errorf("%s is not in memory before %v reads it; compute it further out, or prefetch what it reads", source.Name, site)
	}
	return nil
}
