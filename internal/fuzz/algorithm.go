package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
)

// A unit is what a schedule places as one: an input, a Func, or Funcs that updates tie together.
type unit struct {
	// name is that of its first Func.
	name string
	rank int
	// defs is empty for an input.
	defs []*definition
	// inlinable is false if it needs storage.
	inlinable bool
	output    bool
	// tied says that it has several Funcs, or none that a directive can take as a source.
	tied bool
}

func isInput(u *unit) bool { return u.defs == nil }

// A definition is a stage, as far as a schedule needs to know it.
type definition struct {
	// ref names it in Go.
	ref    string
	update bool
	// vars and ranges name its loops. They leave out any that have no name.
	vars, ranges []string
	// extern says that Go code computes it, and loopless that it has no loops at all.
	extern, loopless bool
	// rooted says that a stage at the root reads what it does.
	rooted bool
	// unordered says that its Vars may be in another order.
	unordered bool
	shape     updateShape
	// size counts its operations, and reads has a unit for each read.
	size  int
	reads []*unit
}

// A source is something that formulas can read.
type source struct {
	name string
	sort sort
	rank int
	unit *unit
	// boundary says that it takes any coordinate at all.
	boundary, read bool
	// plain says that Define made it, so that a run can name it.
	plain bool
}

func (src *source) at(coords []*term) *term {
	return newTerm(src.sort, src.name+".At("+holes(len(coords))+")", coords...)
}

type input struct {
	*source
	// fit says that it has no boundary condition.
	fit bool
}

type output struct {
	name       string
	rank, ulps int
}

// A generator draws one case.
type generator struct {
	dice
	lines   []line
	names   int
	rank    int
	inputs  []*input
	sources []*source
	units   []*unit
	params  []parameter
	outputs []output
	// resamples lets coordinates be of every kind, and far says that some point
	// needs more than its neighbours.
	resamples, far bool
	// huge says that a range has over a thousand points.
	huge bool
	// algebraic asks for formulas that lux can rewrite, and offers are the directives that would do it.
	algebraic bool
	offers    []string
	// turn picks the last of those formulas, so that a few seeds have every kind.
	turn uint64
	// interpreted says that the case is for the checking interpreter.
	interpreted bool
}

// varNames are the Vars of every Func, as far as its rank goes.
var varNames = []string{"x", "y", "c", "w"}

func (g *generator) testCase() testCase {
	c := testCase{lines: g.lines}
	for _, out := range g.outputs {
		c.outputs = append(c.outputs, out.name)
	}
	return c
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) declare(name string, t *term) {
	g.lines = append(g.lines, line{names: []string{name}, term: t})
}

func (g *generator) declareVar(name string) string {
	g.lines = append(g.lines, line{names: []string{name}, term: text("lux.NewVar(%q)", name), scaffold: true})
	return name
}

// stages are the ways to add a Func.
var stages = []way[*generator]{
	{50, (*generator).pureStage},
	{45, (*generator).updatedStage},
	{4, (*generator).boundedStage},
	{2, (*generator).externStage},
	{2, (*generator).runningSum},
	{8, (*generator).siblings},
	{5, (*generator).formulaStage},
}

func (g *generator) algorithm(inner int) {
	for _, name := range varNames {
		g.declareVar(name)
	}
	g.declareCount()
	g.rank, g.resamples = g.among(0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4), g.chance(45)
	if g.algebraic {
		g.rank = g.among(2, 2, 2, 2, 3)
		g.addInput()
	}
	for range g.among(0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3) {
		g.addInput()
	}
	for i := range inner {
		switch {
		case !g.algebraic:
			doOne(g.dice, stages, g)
		case i == inner-1:
			algebraStages[g.turn%uint64(len(algebraStages))].do(g)
		default:
			doOne(g.dice, algebraStages, g)
		}
	}
	g.addOutput()
	if g.chance(12) {
		g.addOutput()
	}
	if spare := filter(g.sources, func(src *source) bool { return src.plain }); len(spare) > 0 && g.chance(6) {
		g.makeOutput(pick(g.dice, spare), 0)
	}
}

// pickRank is mostly that of the whole pipeline.
func (g *generator) pickRank() int {
	if g.chance(88) {
		return g.rank
	}
	return g.IntN(min(g.rank+1, len(varNames)) + 1)
}

func (g *generator) addInput() {
	src := &source{name: g.fresh("in"), sort: g.anySort(), rank: g.pickRank()}
	src.sort.bits = min(src.sort.bits, inputBits)
	src.unit = &unit{name: src.name, rank: src.rank}
	g.declare(src.name, text("lux.NewInput[%s](%q, %d)", goType(src.sort.typ), src.name, src.rank))
	in := &input{src, g.chance(35)}
	g.inputs, g.units = append(g.inputs, in), append(g.units, src.unit)
	if g.chance(5) {
		g.lines = append(g.lines, line{term: text("%s.Buffer().Texture()", src.name), about: []string{src.name}})
	}
	if !in.fit {
		src = g.extend(src, text("%s", src.name))
	}
	g.sources = append(g.sources, src)
}

// conditions gives the size, in each dimension, of each boundary condition.
var conditions = []struct {
	form string
	size int
}{
	{"lux.RepeatEdge(?)", 2}, {"lux.RepeatEdge(?)", 2}, {"lux.RepeatEdge(?)", 2}, {"lux.RepeatEdge(?)", 2}, {"lux.RepeatEdge(?)", 2},
	{"lux.Constant(?, ?)", 5}, {"lux.Constant(?, ?)", 5}, {"lux.Wrap(?)", 10}, {"lux.Mirror(?)", 14}, {"lux.MirrorInterior(?)", 14},
}

// extend adds a boundary condition on src, which sized names.
func (g *generator) extend(src *source, sized *term) *source {
	name, condition := g.fresh("edge"), pick(g.dice, conditions)
	operands := []*term{sized, constant(src.sort, g.constantBits(src.sort))}
	g.declare(name, newTerm(sort{}, condition.form, operands[:strings.Count(condition.form, hole)]...))
	u := &unit{name: name, rank: src.rank, inlinable: true}
	u.defs = []*definition{{ref: name, size: condition.size * src.rank, reads: []*unit{src.unit}}}
	g.units, g.far = append(g.units, u), g.far || condition.size >= 10 && src.unit.defs != nil
	return &source{name: name, sort: src.sort, rank: src.rank, unit: u, boundary: true}
}

func varTerms(names []string) (list []*term) {
	for _, name := range names {
		list = append(list, newTerm(coordinateSort, name))
	}
	return list
}

// define adds a Func, which nothing can read until it is among the sources.
func (g *generator) define(s sort, rank int, formula func(*scope) *term) *source {
	name, vars := g.fresh("f"), varNames[:rank]
	def := &definition{ref: name, vars: vars}
	body := formula(&scope{generator: g, def: def, point: varTerms(vars)})
	g.lines = append(g.lines, line{names: []string{name}, output: &rank,
		term: newTerm(sort{}, fmt.Sprintf("lux.Define(%q, lux.Vars{%s}, ?)", name, strings.Join(vars, ", ")), body)})
	u := &unit{name: name, rank: rank, defs: []*definition{def}, inlinable: true}
	g.units = append(g.units, u)
	return &source{name: name, sort: s, rank: rank, unit: u, plain: true}
}

// nextSort is often like the last source's, which is then read with no cast.
func (g *generator) nextSort() sort {
	if len(g.sources) == 0 || g.chance(55) {
		return g.anySort()
	}
	s := g.sources[len(g.sources)-1].sort
	if s.bits > 0 {
		s.bits = min(s.bits+6, precision(s.typ)-2)
	}
	return s
}

func (g *generator) pureFunc() *source {
	s := g.nextSort()
	return g.define(s, g.pickRank(), func(sc *scope) *term { return sc.value(s, g.among(0, 1, 1, 1, 2, 2, 2, 2, 3, 3)) })
}

func (g *generator) pureStage() { g.sources = append(g.sources, g.pureFunc()) }

// formulaStage adds a Func that reads nothing, as a lookup table does.
func (g *generator) formulaStage() {
	sources := g.sources
	g.sources = nil
	f := g.pureFunc()
	g.sources = slices.Concat(sources, []*source{f})
}

// siblings adds two Funcs that do not read each other.
func (g *generator) siblings() { g.sources = append(g.sources, g.pureFunc(), g.pureFunc()) }

// boundedStage gives a Func a size, and a boundary condition.
func (g *generator) boundedStage() {
	f := g.pureFunc()
	sized := text("%s.Sized(%s)", f.name, strings.Join([]string{"lux.I(7)", "lux.I(4)", "lux.I(3)", "lux.I(2)"}[:f.rank], ", "))
	if in := g.sizedInput(f.rank - 1); in != nil && g.chance(70) {
		sized = text("%s.SizedLike(%s)", f.name, in.name)
	}
	g.sources, g.far = append(g.sources, g.extend(f, sized)), true
}

func (g *generator) addOutput() {
	switch kind := g.IntN(100); {
	case kind < 8:
		s := valueOf(g.pickType([]ir.Type{ir.Float32, ir.Float64}))
		a := pick(g.dice, filter(approximations, func(a approximation) bool { return a.tolerance(s.typ) > 0 }))
		if g.interpreted {
			a.ulps += a.spare
		}
		g.makeOutput(g.define(s, g.rank, func(sc *scope) *term { return sc.slot(s, 2).approximate(a) }), a.tolerance(s.typ))
	case kind < 10:
		// Only here is it certain at which points a condition is tested.
		s := g.anySort()
		g.makeOutput(g.define(s, g.rank, func(sc *scope) *term {
			t := sc.slot(s, 2).expand(`lux.Require(<int32>.ModK(199).NeK(5), <T>, "is not 5")`)
			return t.as(sort{})
		}), 0)
	case kind < 28:
		g.updatedStage()
		g.makeOutput(g.sources[len(g.sources)-1], 0)
	default:
		g.makeOutput(g.pureFunc(), 0)
	}
}

func (g *generator) makeOutput(f *source, ulps int) {
	if !slices.ContainsFunc(g.outputs, func(o output) bool { return o.name == f.name }) {
		g.outputs = append(g.outputs, output{f.name, f.rank, ulps})
		f.unit.output, f.unit.inlinable = true, false
	}
}
