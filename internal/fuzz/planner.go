package fuzz

import (
	"slices"

	"github.com/lux/lux/ir"
)

// A planner draws a schedule for a generator's algorithm. It knows enough of the rules
// that most are legal, and breaks them now and then: what is accepted must be right.
type planner struct {
	*generator
	// name is the schedule's variable.
	name string
	// gpu says that it uses GPU loops, and device that they will run on one.
	gpu, device bool
	// sizes is that of each definition once its producers are inlined.
	sizes          map[*definition]int
	inlined, roots map[*unit]bool
	// readers lists the nests that read a unit, directly or through inlined ones.
	readers map[*unit][]*nest
	nests   []*nest
	// nesting counts the Funcs that are computed more than once, and launches says that a host loop launches kernels.
	nesting  int
	launches bool
	// open leaves nearly all loops to lux.
	open bool
	// written is the cost of all the nests.
	written int
	// channels has the extents of the outputs' later dimensions.
	channels []int
}

// maxInlined is about the most operations that inlining may put in a stage.
const maxInlined = 70

// schedule draws the directives, if any are wanted.
func (p *planner) schedule(wanted bool) {
	if !wanted {
		earlier := len(p.lines)
		p.stages() // for its cost, as the default is much like any other
		p.lines, p.nesting, p.launches = p.lines[:earlier], 0, false
		return
	}
	doSome(p.dice, rewrites, p)
	if p.chance(10) {
		p.specialize()
	}
	p.stages()
}

// dropUnused forgets the units that no output needs.
func (p *planner) dropUnused() {
	used := map[*unit]bool{}
	for _, u := range slices.Backward(p.units) {
		if used[u] = used[u] || u.output; used[u] {
			for _, producer := range u.reads() {
				used[producer] = true
			}
		}
	}
	p.units = filter(p.units, func(u *unit) bool { return used[u] })
}

func (u *unit) reads() (list []*unit) {
	for _, def := range u.defs {
		list = append(list, def.reads...)
	}
	return list
}

// stages places every unit and draws its loops, readers first.
func (p *planner) stages() {
	p.gpu, p.readers, p.roots, p.nests = p.chance(20), map[*unit][]*nest{}, map[*unit]bool{}, nil
	if p.device {
		p.gpu = p.chance(92)
	}
	p.chooseInlined()
	partial := p.chance(15)
	for _, u := range slices.Backward(p.units) {
		switch {
		case u.defs == nil:
		case p.inlined[u]:
			p.inline(u)
		default:
			p.store(u, partial && p.chance(50) || p.open && p.chance(90))
		}
	}
	for _, n := range p.nests {
		if p.written += n.cost(); p.chance(8) {
			n.prefetch()
		}
	}
}

func (p *planner) chooseInlined() {
	p.sizes, p.inlined = map[*definition]int{}, map[*unit]bool{}
	reads, sizes := map[*unit]int{}, map[*unit]int{}
	for _, u := range p.units {
		for _, producer := range u.reads() {
			reads[producer]++
		}
	}
	for _, u := range p.units {
		for _, def := range u.defs {
			p.sizes[def] = def.size
			for _, producer := range def.reads {
				if p.inlined[producer] {
					p.sizes[def] += sizes[producer]
				}
			}
			sizes[u] += p.sizes[def]
		}
		likelihood := 25
		if slices.ContainsFunc(p.readersOf(u), func(r *unit) bool { return r.defs[0].extern }) {
			continue
		}
		if u.inlinable && len(u.defs[0].vars) < u.rank {
			likelihood = 88 // it has no loops to name
		}
		p.inlined[u] = u.inlinable && sizes[u]*reads[u] <= maxInlined && p.chance(likelihood)
	}
}

func (p *planner) inline(u *unit) {
	if p.chance(15) {
		p.direct(text("%s.Func(%s).Inline()", p.name, u.name))
	}
	for _, producer := range u.reads() {
		p.readers[producer] = append(p.readers[producer], p.readers[u]...)
	}
}

func (p *planner) direct(t *term, names ...string) {
	p.lines = append(p.lines, line{names: names, term: t, directs: true})
}

// store places a unit, and draws its loops unless they are left open.
func (p *planner) store(u *unit, open bool) {
	var at site
	rooted := u.output || slices.ContainsFunc(u.defs, func(def *definition) bool { return def.extern || def.rooted })
	if sites := p.sitesFor(u); len(sites) > 0 && !rooted && !p.open && p.chance(80) {
		at = pickWeighted(p.dice, sites, site.appeal)
		if p.gpu && p.far && at.within(ir.GPUBlock) && p.chance(60) {
			at = site{} // its size there would seldom have a bound
		}
		// Often it goes where another is.
		if shared := filter(p.nests, func(n *nest) bool { return slices.Contains(sites, n.at) }); len(shared) > 0 && p.chance(50) {
			at = pick(p.dice, shared).at
		}
		p.nesting++
	}
	p.roots[u] = at.isRoot()
	first := len(p.nests)
	for _, def := range u.defs {
		n := newNest(p, u, def, at)
		if other := n.partner(); other != nil && !open && p.chance(50) {
			n.computeWith(other)
		} else if !open && (!def.update || p.chance(85)) {
			n.drawLoops()
		}
		if len(n.directives) == 0 && at.isRoot() {
			n.leaveOpen()
		}
		p.nests = append(p.nests, n)
		for _, producer := range def.reads {
			p.readers[producer] = append(p.readers[producer], n)
			if def.rooted {
				p.readers[producer] = append(p.readers[producer], &nest{})
			}
		}
	}
	if p.nests[first].place(); !u.output {
		doSome(p.dice, details, p.nests[first])
	}
}

// sitesFor lists the loops that are around all of u's readers.
func (p *planner) sitesFor(u *unit) []site {
	readers := p.readers[u]
	if len(readers) == 0 {
		return nil
	}
	return filter(pick(p.dice, readers).innermost().path(), func(s site) bool {
		everywhere := !slices.ContainsFunc(readers, func(n *nest) bool { return !slices.Contains(n.innermost().path(), s) })
		return everywhere && s.usable() || s.loop.name != "" && p.chance(1)
	})
}
