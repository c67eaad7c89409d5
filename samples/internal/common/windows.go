package common

import "github.com/lux/lux"

// Around is the offsets from -radius to radius.
func Around(name string, radius lux.Value[int32]) lux.RVar {
	return lux.Range(name, lux.I(0).Sub(radius), lux.I(2).Mul(radius).AddK(1))
}

// BoxMean is the mean of value, an expression of x and y, over the square around each point. Rows are summed first.
func BoxMean(name string, value lux.Expr[float32], x, y lux.Var, radius lux.Value[int32]) *lux.Func[float32] {
	xy, i, j := lux.Vars{x, y}, Around("i", radius), Around("j", radius)
	terms := lux.Define(name+"_terms", xy, value)
	rows := lux.Define(name+"_rows", xy, lux.Sum(terms.At(x.Add(i), y), i))
	side := lux.Cast[float32](radius).MulK(2).AddK(1)
	return lux.Define(name, xy, lux.Sum(rows.At(x, y.Add(j)), j).Div(side.Mul(side)))
}

// RequireSameSize refuses a run in which two pictures differ in width or height.
func RequireSameSize[T lux.Scalar](first, second *lux.Input[T]) {
	second.Buffer().RequireExtent(0, first.Extent(0)).RequireExtent(1, first.Extent(1))
}
