package schedule

import (
	"math"
	"slices"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/ir/simplify"
)

// maxWeights bounds a matrix of constants that is looked into, and the taps of a written-out sum.
const maxWeights = 1024

// isModerate reports whether sums and products of a few numbers like c are exact as integers, and neither overflow nor vanish as floats.
func isModerate(c float64) bool { return math.Abs(c) > 1e-12 && math.Abs(c) < 1<<24 }

// weightOf gives a constant that is 0 or moderate. An integer is taken as signed, which wrapping cannot tell from unsigned.
func weightOf(e *ir.Expr) (float64, bool) {
	c, isFloat := e.AsFloat()
	if !isFloat {
		c = float64(int64(e.Type.WithKind(ir.KindInt).Wrap(e.Bits)))
	}
	return c, e.Op == ir.OpConst && (c == 0 || isModerate(c))
}

func weight(t ir.Type, c float64) *ir.Expr {
	if t.IsFloat() {
		return ir.Float(t, c)
	}
	return ir.Int(t, int64(c))
}

// primitive divides a row of weights, not all zero, by their greatest common divisor, so that a row of
// the same proportions is an exact multiple of it. Floats that have none worth the name are left as they are.
func primitive(row []float64) []float64 {
	divisor, largest := 0.0, 0.0
	for _, c := range row {
		for largest = max(largest, math.Abs(c)); c != 0; {
			divisor, c = c, math.Mod(divisor, c)
		}
	}
	divisor = math.Copysign(divisor, row[slices.IndexFunc(row, func(c float64) bool { return c != 0 })])
	if row = slices.Clone(row); largest/math.Abs(divisor) < 1<<20 || math.Abs(divisor) >= 1 {
		for i := range row {
			row[i] /= divisor
		}
	}
	return row
}

// multiple gives k such that row is k times unit: exactly for integers, and but for a few roundings for floats.
func multiple(row, unit []float64, t ir.Type) (k float64, ok bool) {
	largest, slack := 0, 0.0
	for i := range unit {
		if math.Abs(unit[i]) > math.Abs(unit[largest]) {
			largest = i
		}
	}
	if k = row[largest] / unit[largest]; t.IsFloat() {
		slack = map[uint8]float64{32: 0x1p-21, 64: 0x1p-50}[t.Bits]
	}
	for i := range row {
		if math.Abs(row[i]-k*unit[i]) > slack*math.Abs(row[i]) {
			return 0, false
		}
	}
	return k, t.IsFloat() || k == math.Trunc(k)
}

// splitWeights replaces the factors of w's term that are a constant matrix of rank one by a row and a column.
func (a *arranger) splitWeights(w windowed, factors []*ir.Expr) []*ir.Expr {
	if len(w.ranges) != 2 || a.values.terms(w.ranges) > maxWeights {
		return factors
	}
	usesVars := ir.Uses(w.vars...)
	rest := slices.DeleteFunc(slices.Clone(factors), func(f *ir.Expr) bool { return !usesVars(f) && len(usedOf(rangeVars(w.ranges), f)) == 2 })
	constants := slices.DeleteFunc(slices.Clone(factors), func(f *ir.Expr) bool { return slices.Contains(rest, f) })
	if len(constants) == 0 {
		return factors
	}
	rows := a.matrixOf(combined(ir.OpMul, constants...), w.ranges[0], w.ranges[1])
	first := slices.IndexFunc(rows, func(row []float64) bool { return slices.Min(row) != 0 || slices.Max(row) != 0 })
	if first < 0 {
		return factors
	}
	t, across := w.term.Type, primitive(rows[first])
	var down []float64
	for _, row := range rows {
		k, ok := multiple(row, across, t)
		if down = append(down, k); !ok {
			return factors
		}
	}
	return append(rest, a.same.Expr(picked(t, w.ranges[0], 0, across)), a.same.Expr(picked(t, w.ranges[1], 0, down)))
}

// matrixOf gives e at each point of two ranges, or nil unless all are weights.
func (a *arranger) matrixOf(e *ir.Expr, i, j ir.Range) (rows [][]float64) {
	exact := simplify.New()
	width, knowsWidth := exact.Expr(i.Extent).AsInt()
	height, knowsHeight := exact.Expr(j.Extent).AsInt()
	if e = a.values.expanded(e); !knowsWidth || !knowsHeight || width < 1 {
		return nil
	}
	for y := range height {
		row := make([]float64, width)
		for x := range width {
			at := ir.Substitute(i.Var, i.Min.AddK(x)).Replace(j.Var.Expr(), j.Min.AddK(y))
			var ok bool
			if row[x], ok = weightOf(exact.Expr(at.Expr(e))); !ok {
				return nil
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// picked is the weight for each value of r, from its first'th on.
func picked(t ir.Type, r ir.Range, first int, weights []float64) *ir.Expr {
	half := len(weights) / 2
	if half == 0 {
		return weight(t, weights[0])
	}
	return r.Var.Expr().Lt(r.Min.AddK(int64(first+half))).Select(picked(t, r, first, weights[:half]), picked(t, r, first+half, weights[half:]))
}
