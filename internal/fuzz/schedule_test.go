package fuzz

import (
	"fmt"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/schedule"
)

// A nest is a stage whose loops are being drawn.
type nest struct {
	*generator
	st    *schedule.Stage
	def   schedule.Definition
	name  string
	loops []schedule.Var // innermost first; those that can be named
	// parent is the nest that it is computed in, and at the loop there.
	parent *nest
	at     int
	// block and thread are the innermost loops of those kinds, or -1.
	block, thread int
}

func name(v schedule.Var) string { return v.IRVar().Name }

func (n *nest) split(i int) {
	v, factor := n.loops[i], pick(n.generator, 2, 3, 4, 5, 8, 16)
	inner := lux.NewVar(fmt.Sprint(name(v), len(n.loops)))
	n.st.Split(v, v, inner, factor)
	n.loops = slices.Insert(n.loops, i, schedule.Var(inner))
	n.note("%s.Split(%s, %s, %d)", n.name, name(v), name(inner), factor)
}

// shuffle splits, fuses and reorders the loops, which must all be pure.
func (n *nest) shuffle() {
	for range n.IntN(4) {
		switch i, j := n.IntN(len(n.loops)), n.IntN(len(n.loops)); {
		case i == j || n.IntN(2) == 0:
			n.split(i)
		case n.IntN(4) == 0:
			n.st.Fuse(n.loops[i], n.loops[j], n.loops[i])
			n.note("%s.Fuse(%s, %s)", n.name, name(n.loops[i]), name(n.loops[j]))
			n.loops = slices.Delete(n.loops, j, j+1)
		default:
			n.loops[i], n.loops[j] = n.loops[j], n.loops[i]
			n.st.Reorder(n.loops...)
			n.note("%s.swap(%s, %s)", n.name, name(n.loops[i]), name(n.loops[j]))
		}
	}
}

func (n *nest) strips() {
	if v, lanes := n.loops[pick(n.generator, 0, 0, 0, len(n.loops)-1)], pick(n.generator, 2, 3, 4, 4, 8, 8, 16); n.IntN(3) > 0 {
		n.st.Vectorize(v, lanes)
		n.note("%s.Vectorize(%s, %d)", n.name, name(v), lanes)
	}
	if v, factor := pick(n.generator, n.loops...), n.between(2, 3); n.IntN(3) == 0 {
		n.st.Unroll(v, factor)
		n.note("%s.Unroll(%s, %d)", n.name, name(v), factor)
	}
}

// spread makes some loops parallel, in a way that suits where the stage is computed.
func (n *nest) spread(gpu bool) {
	last, cut := len(n.loops)-1, n.IntN(len(n.loops))
	switch {
	case !gpu && n.IntN(2) == 0:
		n.st.Parallel(n.loops[max(cut, last-1)])
		n.note("%s.Parallel(%s)", n.name, name(n.loops[max(cut, last-1)]))
	case gpu && n.parent == nil:
		n.split(cut)
		n.thread, n.block = n.between(0, cut), cut+1
		top := max(n.block, len(n.loops)-1-n.IntN(2))
		n.st.GPUThreads(n.loops[n.thread:n.block]...).GPUBlocks(n.loops[n.block : top+1]...)
		n.note("%s: threads from %d, blocks from %d to %d", n.name, n.thread, n.block, top)
	case gpu && n.at == n.parent.block:
		n.thread = cut
		n.st.GPUThreads(n.loops[cut:]...)
		n.note("%s: threads from %d", n.name, cut)
	}
}

// place computes the stage at a loop of its reader's, or at the reader's own place.
func (n *nest) place(reader *nest) {
	n.parent, n.at = reader, pick(n.generator, n.IntN(len(reader.loops)), max(reader.block, 0), max(reader.thread, 0))
	if reader.parent != nil && n.IntN(2) == 0 {
		n.parent, n.at = reader.parent, reader.at
	}
	host := n.parent
	n.st.ComputeAt(host.def, host.loops[n.at])
	n.note("%s.ComputeAt(%s, %s)", n.name, host.name, name(host.loops[n.at]))
	switch outer := min(n.at+n.between(1, 2), len(host.loops)); {
	case n.IntN(2) == 0:
	case outer == len(host.loops):
		n.st.StoreRoot()
		n.note("%s.StoreRoot()", n.name)
	default:
		n.st.StoreAt(host.def, host.loops[outer])
		n.note("%s.StoreAt(%s, %s)", n.name, host.name, name(host.loops[outer]))
	}
}

// schedule draws a schedule, which is often legal.
func (g *generator) schedule() *schedule.Schedule {
	s, gpu := schedule.New(), g.IntN(2) == 0
	if g.IntN(12) == 0 {
		return s
	}
	nests := map[*node]*nest{}
	for i, f := range slices.Backward(g.nodes) {
		output := i == len(g.nodes)-1
		if !output && len(f.updates) == 0 && g.IntN(3) == 0 {
			nests[f] = nests[f.readers[0]] // inlined there
			continue
		}
		n := &nest{generator: g, st: s.Func(f.f), def: f.f, name: f.name, block: -1, thread: -1}
		for _, v := range g.vars {
			n.loops = append(n.loops, v)
		}
		if nests[f] = n; !output && g.IntN(4) > 0 {
			n.place(nests[f.readers[len(f.readers)-1]])
		} else {
			n.st.ComputeRoot()
		}
		n.shuffle()
		n.strips()
		n.spread(gpu)
		for _, u := range f.updates {
			g.scheduleUpdate(s, u, n, gpu)
		}
	}
	return s
}

func (g *generator) scheduleUpdate(s *schedule.Schedule, u update, of *nest, gpu bool) {
	if g.IntN(3) == 0 {
		return
	}
	n := &nest{generator: g, st: s.Update(u.step), name: of.name + "_update", loops: slices.Clone(u.pure), parent: of.parent, at: of.at}
	if u.atomic {
		n.st.Atomic()
		n.loops = append(slices.Clone(u.ranges), n.loops...)
		g.note("%s.Atomic()", n.name)
	}
	n.shuffle()
	n.strips()
	n.spread(gpu)
	switch r, choice := u.ranges[0], g.IntN(4); {
	case u.atomic:
	case choice == 0:
		n.st.Unroll(r, 2)
		g.note("%s.Unroll(r, 2)", n.name)
	case choice == 1:
		n.st.Reorder(n.loops[0], r)
		g.note("%s.Reorder(%s, r)", n.name, name(n.loops[0]))
	}
}
