package filter

import "github.com/lux/lux"

// maxLevels takes any picture down to a few pixels.
const maxLevels = 24

// PyramidDown halves src, with the weights 1, 4, 6, 4, 1 in each direction. The result's x and y
// start at 0, and odd sizes are rounded up. It takes a [Border].
func PyramidDown[T Pixel](src lux.Source[T], options ...Option) *lux.Func[T] {
	c, src := begin("PyramidDown", src, options...)
	border := option(c, RepeatEdge)
	if !c.ok() {
		return failed[T](c)
	}
	return finish(c, halved(c, src, border))
}

// PyramidUp doubles src, with the weights of [PyramidDown]. The result's x and y start at 0. It takes a [Border].
func PyramidUp[T Pixel](src lux.Source[T], options ...Option) *lux.Func[T] {
	c, src := begin("PyramidUp", src, options...)
	border := option(c, RepeatEdge)
	if !c.ok() {
		return failed[T](c)
	}
	return resized(c, "pyramid_up", doubled(c, src, border), src.Extent(0).MulK(2), src.Extent(1).MulK(2))
}

// GaussianPyramid gives so many levels, up to 24: src, and then each one's [PyramidDown]. It takes a [Border].
func GaussianPyramid[T Pixel](src lux.Source[T], levels int, options ...Option) []*lux.Func[T] {
	c, src := begin("GaussianPyramid", src, options...)
	return gaussianLevels[T](c, src, levels, option(c, RepeatEdge))
}

// LaplacianPyramid gives so many levels, up to 24. Each is what one level of the [GaussianPyramid] has
// beyond the [PyramidUp] of the next, and the last is that pyramid's last. None is rounded. It takes a [Border].
func LaplacianPyramid[T Pixel](src lux.Source[T], levels int, options ...Option) []*lux.Func[float32] {
	c, src := begin("LaplacianPyramid", src, options...)
	border := option(c, RepeatEdge)
	list := gaussianLevels[float32](c, src, levels, border)
	for i, level := range list[:len(list)-1] {
		list[i] = define(c, "laplacian_level", level.At(c.here()...).Sub(doubledOnto(c, list[i+1], level, border))).SizedLike(level)
	}
	return list
}

// Collapse puts the levels of a [LaplacianPyramid] together again, as pixels of a type that you name:
// Collapse[uint8](levels). It takes the [Border] that they were made with.
func Collapse[T Pixel](levels []*lux.Func[float32], options ...Option) *lux.Func[T] {
	var finest *lux.Func[float32]
	if len(levels) > 0 {
		finest = levels[0]
	}
	c, _ := begin("Collapse", finest, options...)
	border := option(c, RepeatEdge)
	for _, level := range levels {
		c.check(!c.ok() || picture(c, "a level", level).Rank() == len(c.vars) || !c.ok(), "the levels differ in their number of dimensions")
	}
	if !c.ok() {
		return failed[T](c)
	}
	sum := levels[len(levels)-1]
	for i := len(levels) - 2; i >= 0; i-- {
		for d := range 2 {
			c.require(sum.Extent(d).Eq(halfOf(levels[i], d)), "each level must be half the size of the one before, rounded up", sum.Extent(d), levels[i].Extent(d))
		}
		sum = define(c, "collapsed", levels[i].At(c.here()...).Add(doubledOnto(c, sum, levels[i], border))).SizedLike(levels[i])
	}
	return result(c, "collapse", rounded[T](sum.At(c.here()...)))
}

// gaussianLevels gives one level if the call has mistakes.
func gaussianLevels[L, T Pixel](c *call, src lux.Source[T], levels int, b Border) []*lux.Func[L] {
	within(c, "the number of levels", countOf(levels), 1, maxLevels)
	list := []*lux.Func[L]{result(c, "level", lux.Cast[L](src.At(c.here()...)))}
	for len(list) < min(levels, maxLevels) {
		list = append(list, halved(c, list[len(list)-1], b))
	}
	return list
}

func halfOf(src lux.Shaped, dim int) index { return src.Extent(dim).AddK(1).DivK(2) }

func halved[T Pixel](c *call, src lux.Source[T], b Border) *lux.Func[T] {
	var value lux.Expr[T]
	if isFloat[T]() {
		value = lux.Cast[T](sumsDown[float32](c, src, b).DivK(256))
	} else {
		value = lux.Cast[T](sumsDown[int32](c, src, b).AddK(128).DivK(256))
	}
	return perChannel(c, "pyramid_down", lux.Vars{c.x, c.y}, value, halfOf(src, 0), halfOf(src, 1))
}

func sumsDown[W int32 | float32, T Pixel](c *call, src lux.Source[T], b Border) lux.Expr[W] {
	edge, weights := extend(src, b), derivative(2, 0)
	columns := define(c, "pyramid_columns", weigh(weights, func(j int) lux.Expr[W] {
		return lux.Cast[W](edge.At(c.at(src.Min(0).Add(c.x), src.Min(1).Add(c.y.MulK(2), whole(j-2)))...))
	}))
	return weigh(weights, func(i int) lux.Expr[W] { return columns.At(c.at(c.x.MulK(2).Add(whole(i-2)), c.y)...) })
}

// doubled has an x and a y that start at 0.
func doubled[T Pixel](c *call, src lux.Source[T], b Border) lux.Expr[T] {
	if isFloat[T]() {
		return lux.Cast[T](sumsUp[float32](c, src, b).DivK(64))
	}
	return lux.Cast[T](sumsUp[int32](c, src, b).AddK(32).DivK(64))
}

func doubledOnto(c *call, src, fine *lux.Func[float32], b Border) number {
	return define(c, "pyramid_up", doubled(c, src, b)).At(c.at(c.x.Sub(fine.Min(0)), c.y.Sub(fine.Min(1)))...)
}

func sumsUp[W int32 | float32, T Pixel](c *call, src lux.Source[T], b Border) lux.Expr[W] {
	between := func(fine lux.Var, at func(coarse index) lux.Expr[W]) lux.Expr[W] {
		i := fine.DivK(2)
		before, on, after := at(i.SubK(1)), at(i), at(i.AddK(1))
		return lux.Select(fine.ModK(2).EqK(0), before.Add(after, on.MulK(6)), on.Add(after).MulK(4))
	}
	edge := extend(src, b)
	rows := define(c, "pyramid_rows", between(c.x, func(i index) lux.Expr[W] {
		return lux.Cast[W](edge.At(c.at(src.Min(0).Add(i), src.Min(1).Add(c.y))...))
	}))
	return between(c.y, func(j index) lux.Expr[W] { return rows.At(c.at(c.x, j)...) })
}
