package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lux/lux/ir"
)

// Sequence lists the stages that are computed at site, in an order in which they can run and
// with those that share loops together. It is nil if none do; the graph's order then serves.
func (r *Resolved) Sequence(site Site) [][]*Nest { return r.sequences[site] }

func (r *resolver) computeWith(n *Nest, d directive) error {
	other := r.nests[d.consumer]
	switch {
	case other == nil:
		return errors.New("the other stage is not part of this pipeline; name one that is")
	case n.With != nil:
		return fmt.Errorf("it is already computed with %s; keep one of the two", n.With.stage.Name)
	case cmp.Or(n.loopless(), other.loopless()) != nil:
		return cmp.Or(n.loopless(), other.loopless())
	case r.placeOf(other).Inline || r.placeOf(other).Compute != r.placeOf(n).Compute:
		return fmt.Errorf("%s is not computed at %v too; give both the same place", other.stage.Name, r.placeOf(n).Compute)
	case leader(other) == n:
		return fmt.Errorf("%s is already computed with it; remove this", other.stage.Name)
	}
	shared, err := sharedLoops(n, other, d.vars[0])
	if err != nil {
		return err
	}
	for _, member := range r.nests {
		if member.With != nil && member.Shared != shared && (leader(member) == leader(other) || leader(member) == n) {
			return fmt.Errorf("%s shares another number of the same loops; name the same loop for both", member.stage.Name)
		}
	}
	n.With, n.Shared, n.withPos = other, shared, d.pos
	return nil
}

func leader(n *Nest) *Nest {
	for n.With != nil {
		n = n.With
	}
	return n
}

// outermost lists the given number of n's loops, innermost first.
func (n *Nest) outermost(count int) []*Dim { return n.Loops[len(n.Loops)-count:] }

// sharedLoops counts the loops from v outwards, which must be alike in both nests.
func sharedLoops(a, b *Nest, v *ir.Var) (int, error) {
	var kinds [2][]string
	for i, n := range []*Nest{a, b} {
		if _, err := n.loop(v); err != nil {
			return 0, err
		}
		at := n.index(v)
		if kind := n.Loops[at].Kind; at > 0 && n.Loops[at-1].Kind == kind && (kind == ir.GPUBlock || kind == ir.GPUThread) {
			return 0, fmt.Errorf("%s is between %v loops; use the innermost of them", v.Name, kind)
		}
		for _, d := range slices.Backward(n.Loops[at:]) {
			kinds[i] = append(kinds[i], d.Kind.String())
		}
	}
	if !slices.Equal(kinds[0], kinds[1]) {
		return 0, fmt.Errorf("down to %s its loops are %v, but those of %s are %v; schedule the two alike", v.Name, kinds[0][1:], b.stage.Name, kinds[1][1:])
	}
	return len(kinds[0]), nil
}

// sequence orders the stages at each site where some share loops.
func (r *resolver) sequence() {
	groups := map[*Nest][]*Nest{}
	for _, u := range r.g.Units {
		for _, s := range u.Stages {
			groups[leader(r.Nest(s))] = append(groups[leader(r.Nest(s))], r.Nest(s))
		}
	}
	for _, u := range r.g.Units {
		for _, s := range u.Stages {
			n, site := r.Nest(s), r.Place(u).Compute
			if n.With == nil {
				continue
			}
			if err := r.checkTogether(n); err != nil {
				r.fail(n.withPos, "ComputeWith of %s: %v", s.Name, err)
			} else if r.sequences[site] == nil {
				(&sequencer{r, site, groups, map[*Nest]bool{}, n}).all()
			}
		}
	}
}

// checkTogether makes sure that nothing comes between the loops that n shares.
func (r *resolver) checkTogether(n *Nest) error {
	for _, member := range []*Nest{n, n.With} {
		if place := r.placeOf(member); place.Async || place.Memoize {
			return fmt.Errorf("%s is Async or memoized, so it runs apart; keep one of the two", member.stage.Name)
		}
		for _, loop := range member.outermost(n.Shared - 1) {
			if name := r.placedAt(Site{member, loop}); name != "" {
				return fmt.Errorf("%s is placed at %v, between the shared loops; move it to the innermost of them", name, Site{member, loop})
			}
		}
	}
	for _, u := range r.g.Units {
		if place := r.Place(u); place.Compute == r.placeOf(n).Compute && place.Store != place.Compute {
			return fmt.Errorf("%s slides along %v, where stages then cannot share loops; store it there, or remove this", u.Name(), place.Compute)
		}
	}
	return nil
}

// placedAt names something that is computed, stored or prefetched at site, if anything is.
func (r *resolver) placedAt(site Site) string {
	for _, u := range r.g.Units {
		if place := r.Place(u); place.Compute == site || place.Store == site {
			return u.Name()
		}
	}
	if len(site.Loop.Prefetches) > 0 {
		return "a prefetch"
	}
	return ""
}

// A sequencer puts the stages of one site after those that they need.
type sequencer struct {
	*resolver
	site   Site
	groups map[*Nest][]*Nest
	// finished is false for the leaders that are being placed.
	finished map[*Nest]bool
	// blamed is the latest nest on the way that shares loops.
	blamed *Nest
}

func (q *sequencer) isHere(u *ir.Unit) bool {
	return !q.Place(u).Inline && q.Place(u).Compute == q.site
}

func (q *sequencer) all() {
	for _, u := range q.g.Units {
		if q.isHere(u) {
			q.add(q.Nest(u.Stages[len(u.Stages)-1]))
		}
	}
}

func (q *sequencer) add(n *Nest) {
	head := leader(n)
	if finished, seen := q.finished[head]; seen {
		if !finished && len(q.errs) == 0 {
			q.fail(q.blamed.withPos, "ComputeWith of %s: it and %s cannot run together, as one needs what follows from the other; remove this",
				q.blamed.stage.Name, q.blamed.With.stage.Name)
		}
		return
	}
	q.finished[head] = false
	outer := q.blamed
	for _, member := range q.groups[head] {
		if member.With != nil {
			q.blamed = member
		}
	}
	for _, member := range q.groups[head] {
		for _, needed := range q.needs(member) {
			q.add(needed)
		}
	}
	q.finished[head], q.blamed = true, outer
	q.sequences[q.site] = append(q.sequences[q.site], q.groups[head])
}

// needs lists the stages here that must come before n. A unit that shares no loops stays in one piece.
func (q *sequencer) needs(n *Nest) (list []*Nest) {
	u := q.g.Unit(n.stage.Writes[0].Func)
	stages := u.Stages
	if slices.ContainsFunc(stages, func(s *ir.Stage) bool { return len(q.groups[leader(q.Nest(s))]) > 1 }) {
		stages = []*ir.Stage{n.stage}
	}
	for _, s := range upstream(q.g, stages, func(p *ir.Unit) bool { return !q.isHere(p) }) {
		for _, p := range q.g.Producers(s) {
			if q.isHere(p) {
				list = append(list, q.Nest(p.Stages[len(p.Stages)-1]))
			}
		}
	}
	if i := slices.Index(u.Stages, n.stage); i > 0 {
		list = append(list, q.Nest(u.Stages[i-1]))
	}
	return list
}
