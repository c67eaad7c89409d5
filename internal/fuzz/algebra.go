package fuzz

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lux/lux"
	"github.com/lux/lux/ir"
)

// algebraStages add Funcs to which an algebraic rewrite applies, or nearly does.
var algebraStages = []way[*generator]{
	{5, (*generator).windowStage},
	{1, (*generator).boxStage},
	{3, (*generator).matrixStage},
	{4, (*generator).narrowStage},
	{2, (*generator).curveStage},
	{1, (*generator).mapStage},
}

// summable is a sort with room for a weighted sum of a hundred inputs, and that of its terms.
func (g *generator) summable() (sum, term sort) {
	sum = valueOf(g.pickType(numberTypes))
	if term = sum; floats(sum) {
		sum.bits, term.bits = precision(ir.Float32)-2, inputBits
	}
	return sum, term
}

// offer notes a directive that applies to the algorithm. Its form has %s for the schedule.
func (g *generator) offer(form string, args ...any) {
	g.offers = append(g.offers, "%s."+fmt.Sprintf(form, args...))
}

// stage adds a Func, to which one of the directives may apply.
func (g *generator) stage(s sort, formula func(*scope) *term, directives ...string) {
	f := g.define(s, g.rank, formula)
	for _, d := range directives {
		g.offer("Func(%s).%s", f.name, d)
	}
	g.sources = append(g.sources, f)
}

// tap reads src with its coordinates moved by the given terms, which may be nil.
func (sc *scope) tap(src *source, s sort, base []*term, moves ...*term) *term {
	at := slices.Clone(base[:src.rank])
	for d, by := range moves[:min(len(moves), src.rank)] {
		if by != nil {
			at[d] = newTerm(coordinateSort, "?.Add(?)", at[d], by)
		}
	}
	sc.note(src)
	return sc.shrunk(src.at(at), s)
}

// base is a point near which a stencil reads.
func (sc *scope) base() (at []*term) {
	for d := range varNames {
		if at = append(at, sc.coordinate(d, -1)); d < min(sc.rank, 2) && sc.chance(15) {
			at[d], sc.far = sc.slot(coordinateSort, 0).expand(strings.Replace(pick(sc.dice, strides), hole, varNames[d], 1)), true
		}
	}
	return at
}

var strides = []string{"?.MulK(2)", "?.DivK(2)", "?.Neg()", "?.Add(<count>)", "lux.ClampK(?, -3, 9)"}

// shrunk converts t, through a narrow type if the case is one that has small integers.
func (g *generator) shrunk(t *term, s sort) *term {
	if g.algebraic && integers(s) && g.chance(85) {
		t = convert(t, valueOf(pick(g.dice, []ir.Type{ir.Uint8, ir.Uint8, ir.Uint8, ir.Int8, ir.Uint16})))
	}
	return convert(t, s)
}

// longExtents are constants, and then those that may be under a block, or below zero.
var longExtents = []string{"lux.I(16)", "lux.I(19)", "count.MulK(5).AddK(2)", "count.MulK(7).SubK(4)", "count.MulK(6)", "count.MulK(8).SubK(5)"}

// windowStage adds a reduction over one or two ranges, with weights of several kinds.
func (g *generator) windowStage() {
	s, terms := g.summable()
	reduce, long := pick(g.dice, []string{"Sum", "Sum", "Sum", "Sum", "Minimum", "Maximum"}), g.chance(40)
	ranges := []span{g.newRange(0, false), g.newRange(1, false)}
	if long {
		r := &ranges[g.IntN(2)]
		r.name, g.far = g.fresh("r"), true
		g.declare(r.name, text("lux.Range(%q, lux.I(%d), %s)", r.name, g.between(-9, 1), pick(g.dice, longExtents)))
	}
	i, j := newTerm(coordinateSort, ranges[0].name), newTerm(coordinateSort, ranges[1].name)
	g.stage(s, func(sc *scope) *term {
		src, base := sc.pickSource(), sc.base()
		t := sc.tap(src, terms, base, i, j)
		if sc.chance(35) {
			t = newTerm(terms, "lux.Max(?, ?)", t, sc.tap(sc.pickSource(), terms, sc.base(), i, pick(sc.dice, []*term{j, j, j, nil})))
		}
		if reduce == "Sum" && !long && sc.chance(70) {
			t = newTerm(s, "?.Mul(?)", t, sc.weights(terms, i, j))
		}
		form := fmt.Sprintf("lux.%s(?, %v, %v)", reduce, i, j)
		if sc.chance(15) {
			form = fmt.Sprintf("lux.%s(lux.%[1]s(?, %v), %v)", reduce, i, j)
		}
		sc.def.size += 12
		result, update := sc.fresh("v"), sc.fresh("u")
		sc.declare(result, newTerm(sort{}, form, t))
		sc.lines = append(sc.lines, line{names: []string{sc.fresh("f"), update}, term: text("lux.Reduction(%s)", result), directs: true, scaffold: true})
		sc.offer("Update(%s).Separate()", update)
		sc.offer("Update(%s).Separate()", update)
		sc.offer("Update(%s.Update(%s).Separate().Stage(1)).InBlocks(%d)", "%[1]s", update, sc.between(2, 5))
		return newTerm(s, result)
	})
}

// boxStage adds the plainest long window, whose size only a run knows.
func (g *generator) boxStage() {
	s, terms := g.summable()
	r := g.fresh("r")
	g.declare(r, text("lux.Range(%q, lux.I(%d), %s)", r, g.between(-9, 1), pick(g.dice, longExtents[2:])))
	g.far = true
	g.stage(s, func(sc *scope) *term {
		moves := make([]*term, 2)
		moves[sc.IntN(2)], sc.def.size = newTerm(coordinateSort, r), sc.def.size+12
		return newTerm(s, "lux.Sum(?, "+r+")", sc.tap(sc.pickSource(), terms, append(varTerms(varNames[:2]), sc.base()[2:]...), moves...))
	})
}

// weights are small, and depend on two short ranges.
func (sc *scope) weights(s sort, i, j *term) *term {
	small := func(form string, args ...*term) *term {
		return newTerm(s, "lux.Cast["+goType(s.typ)+"]("+form+")", args...)
	}
	switch sc.IntN(4) {
	case 0:
		return newTerm(s, "?.Mul(?)", small("?.AddK(2)", i), small("?.Mul(?).SubK(1)", j, j))
	case 1:
		sc.far = true
		// One from data may be infinite.
		return newTerm(s, "?.Mul(?)", small("?", i), sc.tap(sc.pickSource(), s, []*term{j, j, text("lux.I(0)"), text("lux.I(0)")}))
	case 2:
		return small("?.Add(?)", i, j)
	}
	const side = 8
	name := sc.fresh("t")
	var values []string
	for _, w := range slices.Concat(sc.matrix(side, side)...) {
		values = append(values, goValue(s.typ, wholeBits(s.typ, w)))
	}
	sc.declare(name, text("lux.NewTable[%v](%q, %s)", s.typ, name, strings.Join(values, ", ")))
	return newTerm(s, fmt.Sprintf("%s.At(?.AddK(2).MulK(%d).Add(?.AddK(2)))", name, side), j, i)
}

// matrix mostly has rank one.
func (d dice) matrix(width, height int) (rows [][]int) {
	across := make([]int, width)
	for i := range across {
		across[i] = d.between(-2, 4)
	}
	for range height {
		k, row := d.among(-2, -1, 1, 1, 2, 3), make([]int, width)
		for i := range row {
			row[i] = k * across[i]
		}
		rows = append(rows, row)
	}
	if d.chance(25) {
		rows[d.IntN(height)][d.IntN(width)]++
	}
	return rows
}

// matrixStage adds a stencil that is written out.
func (g *generator) matrixStage() {
	s, terms := g.summable()
	g.stage(s, func(sc *scope) *term {
		src, base, sum := sc.pickSource(), sc.base(), constant(s, sc.constantBits(s))
		pixel := sc.tap(src, terms, base, newTerm(coordinateSort, "i"), newTerm(coordinateSort, "j")).String()
		for j, row := range sc.matrix(sc.between(2, 4), sc.between(2, 4)) {
			for i, w := range row {
				if w == 0 && sc.chance(70) {
					continue
				}
				at := strings.NewReplacer("Add(i)", fmt.Sprintf("AddK(%d)", i-1), "Add(j)", fmt.Sprintf("AddK(%d)", j-1))
				op := map[bool]string{false: "Add", true: "Sub"}[w < 0]
				sum = newTerm(s, fmt.Sprintf("?.%s(%s.MulK(%d))", op, at.Replace(pixel), max(w, -w)), sum)
				sc.def.size += 2
			}
		}
		return sum
	}, "Separate()")
}

// narrowStage adds wide arithmetic on small integers.
func (g *generator) narrowStage() {
	s := valueOf(pick(g.dice, []ir.Type{ir.Int32, ir.Int32, ir.Int32, ir.Uint32, ir.Int16, ir.Uint16, ir.Int64}))
	g.stage(s, func(sc *scope) *term {
		if sc.chance(25) {
			return sc.reduction(s, 2)
		}
		return sc.small(s, sc.between(1, 3))
	}, "Narrow()", "NarrowStorage()")
}

// smallForms keep the values of their operands small, or nearly.
var smallForms = []string{
	"?.Add(?)", "?.Add(?)", "?.Sub(?)", "?.Sub(?)", "?.Mul(?)", "?.MulK(<small>)", "?.DivK(<small>)", "?.Div(?)", "?.ModK(<small>)", "?.Mod(?)",
	"?.ShrK(<small>)", "?.ShlK(<small>)", "?.And(?)", "?.Xor(?)", "?.Not()", "?.Neg()", "lux.Abs(?)", "lux.AbsDiff(?, ?)", "lux.Min(?, ?)", "lux.Max(?, ?)",
	"lux.ClampK(?, 0, 255)", "lux.Select(?.Lt(?), ?, ?)", "lux.If(?.GeK(<small>), ?, ?)", "lux.Cast[$T](?.Eq(?))", "lux.Cast[$T](lux.Cast[int8](?))", "lux.Cast[$T](lux.Cast[uint16](?))",
}

func (sc *scope) small(s sort, depth int) *term {
	if depth == 0 {
		return sc.leaf(s, 0)
	}
	t := &term{sort: s, form: strings.NewReplacer("<small>", fmt.Sprint(sc.between(1, 9)), "$T", goType(s.typ)).Replace(pick(sc.dice, smallForms))}
	for range strings.Count(t.form, hole) {
		t.args = append(t.args, sc.small(s, sc.IntN(depth)))
	}
	sc.def.size++
	return t
}

// curves are costly functions of one int32 that have one right answer.
var curves = []string{
	"lux.I(100000).Div(?.Add(count))", "lux.Cast[int32](lux.Strict(lux.Log(lux.Cast[float32](?)).MulK(1000)))",
	"lux.Cast[int32](lux.Strict(lux.Sin(lux.Cast[float32](?).Div(lux.Cast[float32](count))).MulK(1000)))",
}

// curveStage adds a costly function of a small integer, which may first become a float in a Func of its own.
func (g *generator) curveStage() {
	s, through := valueOf(ir.Int32), g.chance(30)
	key := func(sc *scope) *term {
		return convert(newTerm(valueOf(ir.Int8), pick(sc.dice, []string{"?", "?.AndK(15)", "?.ShrK(4)", "?.ModK(7)"}), convert(sc.read(sc.pickSource(), 0), valueOf(ir.Int8))), s)
	}
	if through {
		whole := sort{value, ir.Float32, 8}
		g.stage(whole, func(sc *scope) *term { return newTerm(whole, "lux.Cast[float32](?)", key(sc)) })
		src := g.sources[len(g.sources)-1]
		key = func(sc *scope) *term { return convert(sc.read(src, 0), s) }
	}
	g.stage(s, func(sc *scope) *term {
		sc.def.size += mathsSize
		return newTerm(s, pick(sc.dice, curves), key(sc))
	}, `Tabulate(lux.NewVar("entry"), 256)`)
}

// mapStage adds a costly Func that reads nothing.
func (g *generator) mapStage() {
	s := valueOf(ir.Int32)
	g.stage(s, func(sc *scope) *term {
		sc.def.size += mathsSize
		return newTerm(s, pick(sc.dice, curves), newTerm(s, "?.ModK(1000)", sc.slot(s, 0).v))
	})
}

// algebra draws some of the directives that were offered, and may store what they add.
func (p *planner) algebra() {
	if len(p.offers) == 0 {
		return
	}
	directive := fmt.Sprintf(pick(p.dice, p.offers), p.name)
	if !strings.Contains(directive, "Narrow") && p.chance(50) {
		directive = fmt.Sprintf("%s.Func(%s.Stage(0)).ComputeRoot()", p.name, directive)
	}
	p.direct(text("%s", directive))
}

// automatic lists the rewrites that lux makes unasked, by the words that show each in an explanation.
var automatic = []string{".Separate(", ".InBlocks(", ".Tabulate(", ".Narrow", ".Memoize("}

// placings are the same for where it computes Funcs, and how. Not all suit every target.
var placings = []string{".StoreAt(", "summed in registers", "for each patch", ".Fuse(", ".ReorderStorage(", ".Atomic("}

// sharedTaps stands for the pass that regroups sums.
const sharedTaps = "shared taps"

// noteRewrites records those that p makes for a run.
func (t *trial) noteRewrites(run Run, p *lux.Pipeline) error {
	memory, args, err := bind(run, p)
	if err == nil {
		var e lux.Explanation
		e, err = p.Explain(args...)
		for _, words := range filter(slices.Concat(automatic, placings), func(words string) bool { return strings.Contains(e.Source, words) }) {
			t.reached[words] = true
		}
	}
	return errors.Join(err, memory.close())
}
