package fuzz

import (
	"fmt"
	"slices"
	"strings"
)

// rewrites are the directives that change the graph. Their weights are percentages.
var rewrites = []way[*planner]{
	{90, (*planner).algebra},
	{10, (*planner).wrapper},
	{7, (*planner).duplicate},
	{40, (*planner).rfactor},
	{50, (*planner).parallelScan},
	{12, (*planner).bound},
}

// readersOf lists the units that read u and that a schedule can name.
func (p *planner) readersOf(u *unit) []*unit {
	return filter(p.units, func(r *unit) bool { return slices.Contains(r.reads(), u) })
}

// insert adds a unit just after another.
func (p *planner) insert(u, after *unit) {
	p.units = slices.Insert(p.units, slices.Index(p.units, after)+1, u)
}

// redirect makes one of src's readers, or all of them, read a copy, and gives the words that say so.
func (p *planner) redirect(src, to *unit, percent int) (words string) {
	readers := p.readersOf(src)
	if p.chance(percent) {
		readers = []*unit{pick(p.dice, readers)}
		words = ".For(" + readers[0].name + ")"
	}
	for _, reader := range readers {
		for _, def := range reader.defs {
			def.reads = slices.Clone(def.reads)
			for i := range def.reads {
				if def.reads[i] == src {
					def.reads[i] = to
				}
			}
		}
	}
	p.insert(to, src)
	return words
}

func (p *planner) wrapper() {
	sources := filter(p.units, func(u *unit) bool { return len(p.readersOf(u)) > 0 && !u.tied && u.rank <= len(varNames) })
	if len(sources) == 0 {
		return
	}
	src, name := pick(p.dice, sources), p.fresh("w")
	vars := varNames[:src.rank]
	w := &unit{name: name, rank: src.rank, inlinable: p.chance(30), defs: []*definition{{ref: name, vars: vars, size: 1, reads: []*unit{src}}}}
	p.direct(text("%s.Wrapper(%s)%s", p.name, strings.Join(append([]string{src.name}, vars...), ", "), p.redirect(src, w, 50)), name)
}

func (p *planner) duplicate() {
	sources := filter(p.units, func(u *unit) bool { return u.defs != nil && !u.tied && !u.defs[0].extern && len(p.readersOf(u)) > 0 })
	if len(sources) == 0 {
		return
	}
	src := pickWeighted(p.dice, sources, func(u *unit) int { return 1 + 5*(len(p.readersOf(u))-1) })
	twin := &unit{name: p.fresh("d"), rank: src.rank, inlinable: src.inlinable}
	for _, def := range src.defs {
		own := *def
		if own.ref = twin.name; def.update {
			own.ref = fmt.Sprintf("%s.Of(%s)", twin.name, def.ref)
		}
		twin.defs = append(twin.defs, &own)
	}
	p.direct(text("%s.Duplicate(%s)%s", p.name, src.name, p.redirect(src, twin, 90)), twin.name)
	p.dropUnused()
}

// pickUpdate gives one of the updates that have one of the shapes, or nil.
func (p *planner) pickUpdate(shapes ...updateShape) (*unit, *definition) {
	for _, u := range shuffled(p.dice, p.units) {
		for _, def := range shuffled(p.dice, u.defs) {
			if slices.Contains(shapes, def.shape) {
				return u, def
			}
		}
	}
	return nil, nil
}

func (p *planner) rfactor() {
	u, def := p.pickUpdate(folding, searching)
	if u == nil {
		return
	}
	stage, ranges := fmt.Sprintf("%s.Update(%s)", p.name, def.ref), slices.Clone(def.ranges)
	if len(ranges) == 1 && p.chance(85) || p.chance(30) {
		i, inner := p.IntN(len(ranges)), p.declareVar(p.fresh("r"))
		p.direct(text("%s.Split(%s, %[2]s, %s, %d)", stage, ranges[i], inner, p.among(2, 3, 4, 8)))
		ranges = slices.Insert(ranges, i, inner)
	}
	kept := ranges[p.between(min(1, len(ranges)-1), len(ranges)-1):]
	if def.shape == folding && p.chance(50) {
		kept = []string{pick(p.dice, ranges)}
	}
	name := p.fresh("part")
	p.direct(text("%s.RFactor(%s)", stage, strings.Join(kept, ", ")), name)
	first := &definition{ref: name, vars: slices.Concat(def.vars, kept), unordered: true}
	update := *def
	update.ref, update.vars, update.ranges = name+".Update()", first.vars, filter(ranges, func(r string) bool { return !slices.Contains(kept, r) })
	partial := &unit{name: name, rank: u.rank + len(kept), defs: []*definition{first, &update}, tied: true}
	p.units = slices.Insert(p.units, slices.Index(p.units, u), partial)
	def.ranges, def.reads, def.size, def.unordered = kept, []*unit{partial}, 2, true
	u.inlinable, p.far = false, true
}

func (p *planner) parallelScan() {
	u, def := p.pickUpdate(scanning)
	if u == nil {
		return
	}
	block := p.declareVar(p.fresh("b"))
	p.direct(text("%s.Update(%s).ParallelScan(%s, %s, %d)", p.name, def.ref, def.ranges[0], block, p.among(1, 2, 3, 4, 8, 32)))
	def.vars, def.unordered, def.shape, def.rooted = append(slices.Clone(def.vars), block), true, ordered, true
}

// bound fixes a region that is known to be enough, where boundary conditions make any region legal.
func (p *planner) bound() {
	units := filter(p.units, func(u *unit) bool {
		return u.defs != nil && !u.tied && !u.defs[0].extern && len(u.defs[0].vars) > 0 && !slices.ContainsFunc(u.reads(), isInput)
	})
	if len(units) == 0 || slices.ContainsFunc(p.inputs, func(in *input) bool { return in.fit }) {
		return
	}
	switch u := pick(p.dice, units); {
	case u.output && u.rank > 2 && len(u.defs) == 1 && len(p.readersOf(u)) == 0:
		p.direct(text("%s.Func(%s).Bound(c, lux.I(0), lux.I(%d))", p.name, u.name, p.channels[2]))
	case u.output:
	case slices.Contains(u.defs[0].vars, "c"):
		p.direct(text("%s.Func(%s).Bound(c, lux.I(-1), lux.I(%d))", p.name, u.name, maxChannels+1))
		u.inlinable = false
	case !p.far && slices.Contains(u.defs[0].vars, "y"):
		rows := 170
		if p.open {
			rows = 280 // its pictures are taller
		}
		p.direct(text("%s.Func(%s).Bound(y, lux.I(-60), lux.I(%d))", p.name, u.name, rows))
		u.inlinable, p.far = false, true
	}
}

// specialize draws a second schedule, for some of the runs.
func (p *planner) specialize() {
	conditions := []string{}
	if p.uses(countName) {
		conditions = append(conditions, "count.EqK(3)", "count.GtK(2)", "count.NeK(0)")
	}
	for _, in := range p.inputs {
		if !in.fit && in.rank > 0 && slices.Contains(p.units, in.unit) {
			conditions = append(conditions, in.name+".Extent(0).GeK(16)", in.name+".Min(0).EqK(0)", in.name+".Stride(0).EqK(1)")
		}
	}
	if len(conditions) == 0 {
		return
	}
	general := p.name
	p.name = p.fresh(scheduleName)
	p.direct(text("%s.Specialize(%s)", general, pick(p.dice, conditions)), p.name)
	p.stages()
	p.name = general
}

// uses reports whether the algorithm needs the name.
func (p *planner) uses(name string) bool { return p.testCase().pruned().used()[name] }
