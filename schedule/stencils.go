package schedule

import (
	"maps"
	"slices"

	"github.com/lux/lux/ir"
)

// A tap is a constant multiple of a value.
type tap struct {
	value  *ir.Expr
	weight float64
}

// A tapper finds the written-out sums in some formulas.
type tapper struct {
	*arranger
	vars []*ir.Var
	uses map[*ir.Expr]int
}

// stencils makes the Rewriter that separates the sums in the formulas of a first definition.
func (a *arranger) stencils(vars []*ir.Var, formulas ...*ir.Expr) *ir.Rewriter {
	t := tapper{a, vars, map[*ir.Expr]int{}}
	ir.Walk(func(e *ir.Expr) {
		for _, operand := range e.Args {
			t.uses[operand]++
		}
	}, formulas...)
	return ir.NewRewriter(t.rewrite)
}

func isSum(e *ir.Expr) bool { return (e.Op == ir.OpAdd || e.Op == ir.OpSub) && !e.Type.IsHalf() }

func (t tapper) rewrite(r *ir.Rewriter, e *ir.Expr) *ir.Expr {
	switch {
	case e.Op == ir.OpCall || e.Type.IsIndex():
		return e
	case e.Op == ir.OpStrict:
		return e.With(r.Operands(e.Args[0]))
	case !isSum(e):
		return r.Operands(e)
	}
	taps := t.taps(tap{e, 1}, nil, true)
	var passes []tap
	for found := true; found; {
		var pass []tap
		taps, pass, found = t.separateOnce(taps)
		passes = append(passes, pass...)
	}
	changed := passes != nil
	for i, old := range taps {
		taps[i].value = r.Expr(old.value)
		changed = changed || taps[i].value != old.value
	}
	if !changed {
		return e
	}
	return weighted(append(passes, taps...))
}

// taps adds the terms of a sum to list. A part that has other uses too stays whole.
func (t tapper) taps(x tap, list []tap, whole bool) []tap {
	e := x.value
	switch {
	case len(list) >= maxWeights:
	case isSum(e) && (whole || t.uses[e] == 1):
		sign := map[ir.Op]float64{ir.OpAdd: 1, ir.OpSub: -1}[e.Op]
		return t.taps(tap{e.Args[1], sign * x.weight}, t.taps(tap{e.Args[0], x.weight}, list, false), false)
	case e.Op == ir.OpNeg:
		return t.taps(tap{e.Args[0], -x.weight}, list, false)
	}
	if value, by := asProduct(e); value != nil {
		if value.Op == ir.OpConst {
			value, by = by, value
		}
		if c, ok := weightOf(by); ok && isModerate(c*x.weight) {
			return t.taps(tap{value, c * x.weight}, list, false)
		}
	}
	return append(list, x)
}

// weighted is the sum of the taps.
func weighted(taps []tap) (sum *ir.Expr) {
	for _, x := range taps {
		op, term := ir.OpAdd, x.value
		if sum != nil && x.weight < 0 {
			op, x.weight = ir.OpSub, -x.weight
		}
		if x.weight != 1 {
			term = term.Mul(weight(term.Type, x.weight))
		}
		if sum == nil {
			sum = term
		} else {
			sum = ir.New(op, sum, term)
		}
	}
	return sum
}

// A column is the taps that are one formula at several offsets of a slider.
type column struct {
	slider
	// formula has the slider's Var in its place.
	formula *ir.Expr
	weights map[int64]float64
	// taps are their places in the sum.
	taps []int
}

// columnsOf sorts taps into columns along y.
func (t tapper) columnsOf(taps []tap, y *ir.Var) (columns []*column) {
	index := map[[2]*ir.Expr]*column{}
	for i, x := range taps {
		value := t.same.Expr(x.value)
		slide, ok := sliderOf(value, y)
		if !ok || slide.absorb(value) == nil {
			continue
		}
		key := [2]*ir.Expr{t.same.Expr(slide.at(0)), t.same.Expr(slide.absorb(value))}
		if index[key] == nil {
			index[key] = &column{slider: slide, formula: key[1], weights: map[int64]float64{}}
			columns = append(columns, index[key])
		}
		// Taps that cancel are left apart, as infinities do not.
		if c := index[key]; c.weights[slide.offset]*x.weight >= 0 && isModerate(c.weights[slide.offset]+x.weight) {
			c.weights[slide.offset], c.taps = c.weights[slide.offset]+x.weight, append(c.taps, i)
		}
	}
	return columns
}

// A block is columns whose weights are all multiples of down.
type block struct {
	slider
	offsets []int64
	down    []float64
	// across has the formula of each column, and its multiple.
	across []tap
	taps   []int
}

func (c *column) at(offsets []int64) (weights []float64) {
	for _, offset := range offsets {
		weights = append(weights, c.weights[offset])
	}
	return weights
}

// blockOf gathers the columns that are like first.
func blockOf(first *column, columns []*column) block {
	b := block{slider: first.slider, offsets: slices.Sorted(maps.Keys(first.weights))}
	b.down = primitive(first.at(b.offsets))
	for _, c := range columns {
		if k, ok := multiple(c.at(b.offsets), b.down, c.formula.Type); ok && k != 0 && len(c.weights) == len(b.offsets) && b.has(c.addends) {
			b.across, b.taps = append(b.across, tap{c.formula, k}), append(b.taps, c.taps...)
		}
	}
	return b
}

// saving is roughly the operations that each point is spared if b is taken in two passes.
func (b block) saving() int {
	across, down := len(b.across), len(b.down)
	switch {
	case b.offsets[down-1]-b.offsets[0] < b.stride():
		return 0
	case across == 1 && down >= minRepeats && isWorthKeeping(b.across[0].value):
		return minSaving
	}
	return across*down - across - down
}

// maxBlocks bounds the search for the largest.
const maxBlocks = 8

// separateOnce takes the best block out of the taps, if that has half of them, and gives its second pass.
func (t tapper) separateOnce(taps []tap) (rest, pass []tap, found bool) {
	var best block
	most := minSaving - 1
	for _, y := range slices.Backward(t.vars) {
		columns := t.columnsOf(taps, y)
		for _, c := range columns[:min(len(columns), maxBlocks)] {
			if len(c.weights) < 2 {
				continue
			}
			if b := blockOf(c, columns); 2*len(b.taps) >= len(taps) && b.saving() > most {
				best, most = b, b.saving()
			}
		}
	}
	if most < minSaving {
		return taps, nil, false
	}
	row := weighted(best.across)
	shared := t.pure(t.vars, t.stencils(t.vars, row).Expr(row))
	for i, offset := range best.offsets {
		pass = append(pass, tap{best.read(shared, offset), best.down[i]})
	}
	for i, x := range taps {
		if !slices.Contains(best.taps, i) {
			rest = append(rest, x)
		}
	}
	return rest, pass, true
}
