package fuzz

import (
	"slices"
	"strings"

	"github.com/lux/lux/ir"
)

// details are the directives for a unit that has been placed. Their weights are percentages.
var details = []way[*nest]{
	{12, (*nest).storeIn},
	{12, (*nest).reorderStorage},
	{10, (*nest).alignStorage},
	{25, (*nest).foldStorage},
	{12, (*nest).async},
	{50, (*nest).memoize},
}

func (n *nest) storeIn() {
	memories := []string{"Heap"}
	switch at := n.stored; {
	case at.isRoot():
		memories = append(memories, "Texture", "Texture")
	case at.within(ir.GPUThread):
		memories = []string{"Register", "Stack"}
	case at.within(ir.GPUBlock):
		memories = []string{"Shared"}
	case at.loop == at.nest.loops[0] && !n.gpu:
		memories = append(memories, "Register", "Stack")
	}
	if n.chance(4) {
		memories = []string{"Register", "Stack", "Heap", "Shared", "Texture"}
	}
	n.say("StoreIn(schedule.%s)", pick(n.dice, memories))
}

func (n *nest) reorderStorage() {
	if len(n.def.vars) > 1 {
		n.say("ReorderStorage(%s)", strings.Join(shuffled(n.dice, n.def.vars), ", "))
	}
}

func (n *nest) alignStorage() {
	if len(n.def.vars) > 0 {
		n.say("AlignStorage(%s, %d)", pick(n.dice, n.def.vars), n.among(2, 3, 4, 8, 16))
	}
}

// foldStorage guesses that the window slides along the Var after which its loop is named.
func (n *nest) foldStorage() {
	if n.stored == n.at || len(n.unit.defs) > 1 {
		return
	}
	if v := n.at.loop.name[:1]; slices.Contains(n.def.vars, v) {
		n.say("FoldStorage(%s, %d)", v, n.among(4, 7, 8, 16, 32, 64))
	}
}

func (n *nest) async() {
	if n.at.isRoot() && !n.together {
		n.apart = true
		n.say("Async()")
	}
}

func (n *nest) memoize() {
	if n.at.isRoot() && !n.together && !n.unit.needs(func(u *unit) bool { return u.defs == nil || u.defs[0].extern }) {
		n.apart = true
		n.say("Memoize()")
	}
}

// needs reports whether u matches, or anything that it reads, directly or not.
func (u *unit) needs(match func(*unit) bool) bool {
	return match(u) || slices.ContainsFunc(u.reads(), func(producer *unit) bool { return producer.needs(match) })
}

// prefetch names something that is in memory before the nest's loops start.
func (n *nest) prefetch() {
	var stored []*unit
	var add func(reads []*unit)
	add = func(reads []*unit) {
		for _, u := range reads {
			if n.inlined[u] {
				add(u.reads())
			} else if !u.tied && (u.defs == nil || n.roots[u]) {
				stored = append(stored, u)
			}
		}
	}
	add(n.def.reads)
	if loops := filter(n.loops, func(l *loop) bool { return site{n, l}.usable() }); len(stored) > 0 && len(loops) > 0 && len(n.directives) > 0 {
		n.say("Prefetch(%s, %s, %d)", pick(n.dice, stored).name, pick(n.dice, loops).name, n.among(1, 2, 8, 100))
	}
}

// partner finds a nest whose loops n could share, or gives nil.
func (n *nest) partner() *nest {
	for _, other := range shuffled(n.dice, n.nests) {
		alike := other.at == n.at && slices.Equal(other.def.vars, n.def.vars) && slices.Equal(other.def.ranges, n.def.ranges)
		if alike && len(other.loopDirectives) > 0 && other.copies*n.sizes[n.def] <= maxWritten && !other.together && !other.apart &&
			!other.unit.needs(func(u *unit) bool { return u == n.unit }) {
			return other
		}
	}
	return nil
}

// computeWith gives n the loops of another nest, and shares the outer ones.
func (n *nest) computeWith(other *nest) {
	shareable := filter(other.loops, func(l *loop) bool { return site{other, l}.usable() })
	if len(shareable) == 0 {
		return
	}
	for _, directive := range other.loopDirectives {
		n.say("%s", directive)
	}
	shared := pick(n.dice, shareable)
	n.say("ComputeWith(%s, %s)", other.def.ref, shared.name)
	n.loops, n.together, other.together = nil, true, true
	for i, l := range other.loops {
		l.closed = l.closed || i > slices.Index(other.loops, shared)
		n.loops = append(n.loops, new(*l))
	}
}
