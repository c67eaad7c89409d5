package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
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
	case whole && d == 0 && g.rank <= 1 && !g.huge && g.chance(25):
		extent, g.huge = fmt.Sprintf("lux.I(%d)", g.between(1025, 2000)), true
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
	weight int
	// form has a hole for the term, and %s for the ranges.
	form string
	// bits gives those of whole terms whose result has the given number, or 0 if there is no room.
	// It is nil if the terms of any float will do.
	bits func(result int, long bool) int
	// hidden says that a schedule cannot name it, and searches that it has a second result.
	hidden, searches bool
}

// Two short ranges have at most 2⁴ points, and with a long one 2¹³.
var reducers = []reducer{
	{weight: 9, form: "lux.Sum(?, %s)", bits: sumBits},
	{weight: 2, form: "lux.Product(?, %s)", bits: productBits},
	{weight: 2, form: "lux.Minimum(?, %s)"},
	{weight: 2, form: "lux.Maximum(?, %s)"},
	{weight: 2, form: "lux.ArgMin(?, %s)", searches: true},
	{weight: 2, form: "lux.ArgMax(?, %s)", searches: true},
}

// strictSum adds any floats, in order.
var strictSum = reducer{form: "lux.Strict(lux.Sum(?, %s))", hidden: true}

func productBits(result int, long bool) int {
	if long {
		return 0
	}
	return result / 16
}

func sumBits(result int, long bool) int {
	if long {
		return result - 13
	}
	return result - 4
}

func (sc *scope) reduction(s sort, depth int) *term {
	r, long, terms := pickWeighted(sc.dice, reducers, func(r reducer) int { return r.weight }), !sc.ranged && sc.chance(20), s
	if loose(s) && sc.chance(20) {
		r = strictSum
	}
	if floats(s) && r.bits != nil {
		if terms.bits = r.bits(slot{sort: s}.room(), long); terms.bits < 1 {
			return sc.leaf(s, 0)
		}
	}
	point, ranges := sc.window(sc.point, sc.among(1, 1, 1, 2), long)
	inner := &scope{generator: sc.generator, def: sc.def, point: point, ranged: true}
	named := !sc.ranged && !r.hidden && sc.chance(65)
	if named {
		inner.def = &definition{update: true, ranges: rangeNames(ranges), unordered: true, shape: folding}
	}
	inner.def.size += 4
	t := newTerm(s, fmt.Sprintf(r.form, strings.Join(rangeNames(ranges), ", ")), inner.value(terms, min(depth-1, 1)))
	if !named && !r.searches {
		return t
	}
	result, at := sc.fresh("v"), sc.fresh("at")
	sc.lines = append(sc.lines, line{names: []string{result, at}, term: t.as(sort{})})
	if !r.searches {
		sc.lines[len(sc.lines)-1].names = []string{result}
	}
	if named {
		sc.nameReduction(result, t, inner.def, r.searches)
	}
	if r.searches {
		position := convert(newTerm(valueOf(ir.Int32), fmt.Sprintf("%s[%d]", at, sc.IntN(len(ranges)))), s)
		return newTerm(s, "lux.Max(?, ?)", newTerm(s, result), position)
	}
	return newTerm(s, result)
}

// nameReduction lets a schedule direct the Func and the update behind a result.
func (sc *scope) nameReduction(result string, t *term, update *definition, searches bool) {
	f, mentions := sc.fresh("f"), t.mentions()
	update.ref, update.vars = sc.fresh("u"), filter(varNames, func(name string) bool { return slices.Contains(mentions, name) })
	if searches {
		update.shape = searching
	}
	sc.lines = append(sc.lines, line{names: []string{f, update.ref}, term: text("lux.Reduction(%s)", result), directs: true, scaffold: true})
	u := &unit{name: f, rank: len(update.vars), inlinable: true, tied: true, defs: []*definition{{ref: f, vars: update.vars, unordered: true}, update}}
	sc.units, sc.def.reads = append(sc.units, u), append(sc.def.reads, u)
}

// runningSum adds up a source that has a size.
func (g *generator) runningSum() {
	sources := filter(g.sources, func(src *source) bool {
		return src.boundary && src.rank > 0 && additive(src.sort) && src.sort.bits <= termBits
	})
	if len(sources) == 0 {
		return
	}
	src, f, step, r := pick(g.dice, sources), g.fresh("f"), g.fresh("u"), g.fresh("r")
	g.lines = append(g.lines, line{names: []string{f, step, r}, term: text("lux.RunningSum(%s, %d)", src.name, g.IntN(src.rank))})
	u := &unit{name: f, rank: src.rank, defs: []*definition{{ref: f}, {ref: step, update: true, ranges: []string{r}, shape: scanning, size: 3, reads: []*unit{src.unit}}}}
	sum := &source{name: f, sort: src.sort, rank: src.rank, unit: u}
	if sum.sort.bits > 0 {
		sum.sort.bits = updatedBits
	}
	src.read, g.far, g.units, g.sources = true, true, append(g.units, u), append(g.sources, sum)
}
