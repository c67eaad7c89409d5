package fuzz

import (
	"slices"

	"github.com/lux/lux/ir"
)

// A site is the inside of one of a nest's loops. The zero site is the root.
type site struct {
	nest *nest
	loop *loop
}

func (s site) isRoot() bool { return s.nest == nil }

func (n *nest) innermost() site {
	if len(n.loops) == 0 {
		return n.at
	}
	return site{n, n.loops[0]}
}

// path lists the loops around and including s, innermost first.
func (s site) path() (list []site) {
	for ; !s.isRoot(); s = s.nest.at {
		for _, l := range s.nest.loops[slices.Index(s.nest.loops, s.loop):] {
			list = append(list, site{s.nest, l})
		}
	}
	return list
}

func (s site) within(kind ir.LoopKind) bool {
	return slices.ContainsFunc(s.path(), func(s site) bool { return s.loop.kind == kind })
}

// usable reports whether a Func can be placed at s, which it cannot between the loops of one grid.
func (s site) usable() bool {
	i, kind := slices.Index(s.nest.loops, s.loop), s.loop.kind
	return s.loop.name != "" && !s.loop.closed && (i == 0 || kind != ir.GPUBlock && kind != ir.GPUThread || s.nest.loops[i-1].kind != kind)
}

// appeal favours the sites that have the most to go wrong: a workgroup, and a loop that a window can slide along.
func (s site) appeal() int {
	switch {
	case s.loop.kind == ir.GPUBlock:
		return 5
	case s.loop.kind == ir.Serial && s.loop != s.nest.loops[0]:
		return 3
	}
	return 2
}

// place writes where the nest's unit is computed and stored.
func (n *nest) place() {
	if n.at.isRoot() {
		if !n.unit.output && len(n.directives) == 0 || n.chance(20) {
			n.say("ComputeRoot()")
		}
		return
	}
	n.say("ComputeAt(%s, %s)", n.at.nest.def.ref, n.at.loop.name)
	n.launches = n.launches || n.gpu && !n.at.within(ir.GPUBlock)
	if n.stored = n.at; n.chance(50) || n.together {
		return
	}
	// Storage cannot be outside a loop whose iterations run together.
	path := append(n.at.path(), site{})
	last := slices.IndexFunc(path, func(s site) bool { return s.isRoot() || s.loop.kind.Concurrent() && n.chance(97) })
	switch store := path[n.between(min(1, last), last)]; {
	case store.isRoot():
		n.stored = store
		n.say("StoreRoot()")
	case store.usable():
		n.stored = store
		n.say("StoreAt(%s, %s)", store.nest.def.ref, store.loop.name)
	}
}
