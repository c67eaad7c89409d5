package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
)

// An updateShape says what a schedule may do with an update's ranges.
type updateShape uint8

const (
	ordered updateShape = iota
	// folding updates combine each cell with terms, in any order.
	folding
	// searching updates keep the first least or greatest term.
	searching
	// scanning updates are running totals.
	scanning
)

// Whole floats start with at most termBits, and 2¹³ such terms at most are added to them in each update.
const (
	termBits    = 6
	updatedBits = 21
)

// An update is one that is being drawn.
type update struct {
	*scope
	f *source
	// cell is what it writes.
	cell   []*term
	over   []string
	writes []*term
	// partner, if not nil, is a second Func that it writes.
	partner *source
	// needed says that it gives the Func its first values.
	needed bool
}

var updates = []way[*update]{
	{2, (*update).pointwise},
	{4, (*update).fold},
	{5, (*update).scatter},
	{5, (*update).scan},
	{3, (*update).recurrence},
	{2, (*update).search},
	{2, (*update).pair},
}

func (g *generator) updatedStage() {
	s := g.anySort()
	for isHalf(s.typ) {
		s = g.anySort()
	}
	if s.bits > 0 {
		s.bits = updatedBits
	}
	f := g.startFunc(s, g.pickRank())
	if f.unit.inlinable = false; len(f.unit.reads()) == 0 && g.chance(15) {
		g.undefine(f)
	}
	var partners []*source
	for range g.among(1, 1, 1, 1, 2, 2, 3) {
		if partner := g.addUpdate(f, updates); partner != nil {
			partners = append(partners, partner)
		}
	}
	// Its updates read what was defined while they were drawn.
	g.units = append(slices.DeleteFunc(g.units, func(u *unit) bool { return u == f.unit }), f.unit)
	g.sources = append(append(g.sources, partners...), f)
}

func termSort(s sort) sort { return sort{value, s.typ, min(s.bits, termBits)} }

// startFunc defines a Func that is to be updated.
func (g *generator) startFunc(s sort, rank int) *source {
	return g.define(s, rank, func(sc *scope) *term {
		if g.chance(60) {
			return constant(termSort(s), g.constantBits(termSort(s)))
		}
		return sc.value(termSort(s), g.IntN(2))
	})
}

// undefine leaves the Func that was just defined with no values, until an update sets them all.
func (g *generator) undefine(f *source) {
	g.lines[len(g.lines)-1].term = text("lux.Undefined[%s](%q, lux.Vars{%s})", goType(f.sort.typ), f.name, strings.Join(varNames[:f.rank], ", "))
	f.unit.defs[0].vars, f.unit.defs[0].loopless = nil, true
	g.addUpdate(f, []way[*update]{{1, (*update).everywhere}})
}

func (u *update) everywhere() {
	u.needed = true
	u.set(u.f, u.value(termSort(u.f.sort), 1))
}

func (g *generator) addUpdate(f *source, ways []way[*update]) (partner *source) {
	def := &definition{ref: g.fresh("u"), update: true}
	point := varTerms(varNames[:f.rank])
	u := &update{scope: &scope{generator: g, def: def, point: point, ranged: true}, f: f, cell: slices.Clone(point)}
	doOne(g.dice, ways, u)
	t := newTerm(sort{}, fmt.Sprintf("lux.Update(%q, lux.Over{%s}, %s)", def.ref, strings.Join(u.over, ", "), holes(len(u.writes))), u.writes...)
	if g.chance(20) && def.shape != scanning && !u.needed {
		if def.shape != ordered {
			u.own = nil
		}
		t = newTerm(sort{}, "?.Where(?)", t, u.value(valueOf(ir.Bool), 1))
	}
	for d, c := range u.cell {
		if c.form == varNames[d] {
			def.vars = append(def.vars, c.form)
		}
	}
	about := []string{f.name}
	if u.partner != nil {
		about = append(about, u.partner.name)
	}
	g.lines = append(g.lines, line{names: []string{def.ref}, term: t, about: about, needed: u.needed})
	f.unit.defs = append(f.unit.defs, def)
	return u.partner
}

// addRange runs the update over r, forwards or backwards.
func (u *update) addRange(r span) (backwards bool) {
	u.def.ranges, u.over = append(u.def.ranges, r.name), append(u.over, r.name)
	if backwards = u.chance(25); backwards {
		u.over[len(u.over)-1] += ".Reversed()"
	}
	return backwards
}

// along puts a new range in the place of the Var of dimension d.
func (u *update) along(d int) (backwards bool) {
	r := u.newRange(d, u.chance(70))
	u.point[d], u.far = newTerm(coordinateSort, r.name), true
	u.cell[d] = u.point[d]
	return u.addRange(r)
}

// window adds ranges that the cell does not depend on.
func (u *update) window() {
	var ranges []span
	u.point, ranges = u.generator.window(u.point, u.among(1, 1, 2), u.chance(30))
	for _, r := range ranges {
		u.addRange(r)
	}
}

// frozen keeps a shrinker from changing a cell in one place and not in another.
func frozen(coords []*term) (list []*term) {
	for _, c := range coords {
		list = append(list, text("%s", c))
	}
	return list
}

func (u *update) set(f *source, value *term) {
	u.def.size += 2
	u.writes = append(u.writes, newTerm(sort{}, f.name+".Cell("+holes(f.rank)+").Set(?)", append(frozen(u.cell), value)...))
}

func (u *update) old(f *source) *term { return f.at(frozen(u.cell)) }

// beside is the cell with an offset in dimension d.
func (u *update) beside(f *source, d, offset int) *term {
	at := slices.Clone(u.cell)
	at[d] = newTerm(coordinateSort, "?.AddK(?)", at[d], number(offset))
	return f.at(frozen(at))
}

func additive(s sort) bool { return integers(s) || s.bits > 0 }

var combinations = []operation{
	{8, additive, "?.Add(?)"}, {1, additive, "?.Sub(?)"}, {1, integers, "?.Mul(?)"},
	{2, numeric, "lux.Min(?, ?)"}, {2, numeric, "lux.Max(?, ?)"},
	{1, bitwise, "?.And(?)"}, {1, bitwise, "?.Or(?)"}, {2, bitwise, "?.Xor(?)"},
}

// combine joins old to a new term, by an operation that is associative.
func (u *update) combine(old *term) *term {
	return newTerm(sort{}, u.slot(old.sort, 0).pickForm(combinations).form, old, u.value(termSort(old.sort), u.IntN(2)))
}

// anyValue may use the Func's own values in any way, unless they must stay small.
func (u *update) anyValue(own func() *term) *term {
	if u.f.sort.bits > 0 {
		return u.combine(own())
	}
	u.own = own
	return u.value(u.f.sort, u.between(1, 2))
}

func (u *update) pointwise() { u.set(u.f, u.anyValue(func() *term { return u.old(u.f) })) }

func (u *update) fold() {
	u.window()
	u.def.shape = folding
	u.set(u.f, u.combine(u.old(u.f)))
}

// scatter writes where the data says, as a histogram does.
func (u *update) scatter() {
	if u.f.rank == 0 {
		u.fold()
		return
	}
	d := u.IntN(min(u.f.rank, 2))
	u.along(d)
	if other := 1 - d; u.chance(50) && other < u.f.rank {
		u.along(other)
	} else if other >= u.f.rank && u.chance(70) {
		r := u.newRange(other, !u.huge)
		u.point = append(u.point, newTerm(coordinateSort, r.name))
		u.addRange(r)
	}
	if u.cell[d] = u.index(0); u.chance(20) {
		u.set(u.f, u.value(termSort(u.f.sort), 1))
		return
	}
	u.def.shape = folding
	u.set(u.f, u.combine(u.old(u.f)))
}

func (u *update) scan() {
	if u.f.rank == 0 {
		u.fold()
		return
	}
	d, before := u.IntN(min(u.f.rank, 2)), -1
	if u.along(d) {
		before = 1
	}
	u.def.shape = scanning
	u.set(u.f, u.combine(u.beside(u.f, d, before)))
}

// recurrence reads any of its neighbours, so that only one order gives its result.
func (u *update) recurrence() {
	dims := u.Perm(min(u.f.rank, 2))
	if len(dims) == 0 {
		u.window()
		u.pointwise()
		return
	}
	dims = dims[:u.between(1, len(dims))]
	for _, d := range dims {
		u.along(d)
	}
	u.set(u.f, u.anyValue(func() *term { return u.beside(u.f, pick(u.dice, dims), u.between(-2, 2)) }))
}

func (u *update) addPartner(s sort) {
	u.partner = u.startFunc(s, u.f.rank)
	own := u.partner.unit
	u.units = slices.DeleteFunc(u.units, func(other *unit) bool { return other == own })
	first := slices.IndexFunc(append(slices.Clone(u.f.unit.defs), u.def), func(def *definition) bool { return def.update })
	u.f.unit.tied = true
	u.partner.unit, u.f.unit.defs = u.f.unit, slices.Insert(u.f.unit.defs, first, own.defs...)
}

// search keeps the best term and where it was, as ArgMin does.
func (u *update) search() {
	if !numeric(u.f.sort) {
		u.fold()
		return
	}
	u.addPartner(valueOf(ir.Int32))
	u.window()
	candidate := text("%s", u.value(termSort(u.f.sort), u.IntN(2)))
	better := newTerm(sort{}, pick(u.dice, []string{"?.Lt(?)", "?.Gt(?)"}), candidate, u.old(u.f))
	u.def.shape = searching
	u.set(u.f, newTerm(sort{}, "lux.Select(?, ?, ?)", better, candidate, u.old(u.f)))
	u.set(u.partner, newTerm(sort{}, "lux.Select(?, ?, ?)", better, text("%s", strings.Join(u.def.ranges, ".MulK(32).Add(")+strings.Repeat(")", len(u.def.ranges)-1)), u.old(u.partner)))
}

// pair writes two Funcs, each perhaps from the other.
func (u *update) pair() {
	u.addPartner(valueOf(u.pickType(integerTypes)))
	if u.f.rank == 0 || u.chance(40) {
		u.fold()
		u.set(u.partner, u.combine(u.old(u.partner)))
		return
	}
	d := u.IntN(min(u.f.rank, 2))
	u.along(d)
	u.set(u.f, newTerm(sort{}, u.slot(u.f.sort, 0).pickForm(combinations).form, u.old(u.f), convert(u.beside(u.partner, d, u.between(-1, 1)), termSort(u.f.sort))))
	u.set(u.partner, u.combine(convert(u.beside(u.f, d, u.between(-1, 1)), u.partner.sort)))
}
