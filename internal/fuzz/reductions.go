package fuzz

import (
	"fmt"
	"slices"
	"strings"
)

// A span is a range that has been declared.
type span struct {
	name string
	// long says that its extent is an input's.
	long bool
}

// newRange declares a short range near 0 or, if whole and there is one, dimension d of an input.
func (g *generator) newRange(d int, whole bool) span {
	name := g.fresh("r")
	first, extent := fmt.Sprintf("lux.I(%d)", g.among(-2, -1, -1, 0, 0, 1)), pick(g.dice, []string{"lux.I(2)", "lux.I(3)", "lux.I(3)", "lux.I(4)", countName})
	in := g.sizedInput(d)
	switch {
	case d >= 2:
		first, whole = "lux.I(0)", false
	case whole && in != nil:
		first, extent = fmt.Sprintf("%s.Min(%d)", in.name, d), fmt.Sprintf("%s.Extent(%d)", in.name, d)
	case whole:
		extent = fmt.Sprintf("lux.I(%d)", g.between(5, 20))
	}
	g.far = g.far || whole
	g.declare(name, text("lux.Range(%q, %s, %s)", name, first, extent))
	return span{name, whole}
}

// window gives point with n new ranges added to, or in the place of, its coordinates. At most one is long.
func (g *generator) window(point []*term, n int, long bool) (moved []*term, ranges []span) {
	moved = append(slices.Clone(point), make([]*term, max(g.rank, 2))...)[:max(len(point), g.rank, 2)]
	for i, d := range g.Perm(len(moved))[:n] {
		r := g.newRange(d, long && i == 0)
		if moved[d] == nil || d >= 2 || r.long {
			moved[d] = newTerm(coordinateSort, r.name)
		} else {
			moved[d] = newTerm(coordinateSort, "?.Add("+r.name+")", moved[d])
		}
		ranges = append(ranges, r)
	}
	return moved, ranges
}

func rangeNames(ranges []span) (names []string) {
	for _, r := range ranges {
		names = append(names, r.name)
	}
	return names
}

// A reducer is an inline reduction.
type reducer struct {
	form string
	// bits gives those of whole terms whose result has the given number, or 0 if there is no room.
	bits func(result int, long bool) int
}

func unchanged(result int, _ bool) int { return result }

// Two short ranges have at most 2⁴ points, and with a long one 2¹³.
var reducers = []reducer{
	{"lux.Sum", sumBits}, {"lux.Sum", sumBits}, {"lux.Sum", sumBits}, {"lux.Minimum", unchanged}, {"lux.Maximum", unchanged},
	{"lux.Product", func(result int, long bool) int {
		if long {
			return 0
		}
		return result / 16
	}},
}

func sumBits(result int, long bool) int {
	if long {
		return result - 13
	}
	return result - 4
}

func (sc *scope) reduction(s sort, depth int) *term {
	r, long, terms := pick(sc.dice, reducers), !sc.ranged && sc.chance(15), s
	if floats(s) && (s.bits > 0 || !strings.HasPrefix(r.form, "lux.M")) {
		if terms.bits = r.bits(slot{sort: s}.room(), long); terms.bits < 1 {
			return sc.leaf(s, 0)
		}
	}
	point, ranges := sc.window(sc.point, sc.among(1, 1, 1, 2), long)
	inner := &scope{generator: sc.generator, def: sc.def, point: point, ranged: true}
	named := !sc.ranged && sc.chance(60)
	if named {
		inner.def = &definition{update: true, ranges: rangeNames(ranges), unordered: true, shape: folding}
	}
	inner.def.size += 4
	// The hole keeps the terms from being taken out of their ranges.
	t := newTerm(s, r.form+"(?, "+strings.Join(rangeNames(ranges), ", ")+")", inner.value(terms, min(depth-1, 1)))
	if !named || floats(s) && long {
		sc.def.reads = append(sc.def.reads, filter(inner.def.reads, func(*unit) bool { return named })...)
		return t
	}
	return sc.nameReduction(t, inner.def)
}

// nameReduction lets a schedule direct the Func and the update behind t.
func (sc *scope) nameReduction(t *term, update *definition) *term {
	result, f := sc.fresh("v"), sc.fresh("f")
	update.ref = sc.fresh("u")
	mentions := t.mentions()
	update.vars = filter(varNames, func(name string) bool { return slices.Contains(mentions, name) })
	sc.declare(result, t)
	sc.lines = append(sc.lines, line{names: []string{f, update.ref}, term: text("lux.Reduction(%s)", result), directs: true, scaffold: true})
	u := &unit{name: f, rank: len(update.vars), inlinable: true, defs: []*definition{{ref: f, vars: update.vars, unordered: true}, update}}
	sc.units, sc.def.reads = append(sc.units, u), append(sc.def.reads, u)
	return newTerm(t.sort, result)
}
