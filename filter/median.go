package filter

import (
	"github.com/lux/lux"
)

// maxSortedRadius is the widest window that is sorted. The code for that grows faster than its area.
const maxSortedRadius = 3

// Median is the middle value of the square window around each pixel. Past a radius of 3 the pixels must
// have 8 bits. A window that holds a NaN gives one of its values. It takes a [Border].
func Median[T Pixel](src lux.Source[T], radius int, options ...Option) *lux.Func[T] {
	c, src := begin("Median", src, options...)
	r, edge := within(c, "the radius", countOf(radius), 0, maxRadius), extend(src, option(c, RepeatEdge))
	c.check(radius <= maxSortedRadius || is[T, uint8]() || is[T, int8](), "the radius is %d; past %d, convert the picture to 8 bits", radius, maxSortedRadius)
	switch {
	case !c.ok():
		return failed[T](c)
	case radius > maxSortedRadius:
		return result(c, "median", medianByCounts(c, edge, r))
	}
	// Rows come first, since the windows above and below share them.
	side := 2*radius + 1
	columns := make([][]lux.Expr[T], side)
	for j := range side {
		var values []lux.Expr[T]
		for i := range side {
			values = append(values, tap(c, edge, whole(i-radius), whole(j-radius)))
		}
		for i, v := range sorted(values) {
			columns[i] = append(columns[i], v)
		}
	}
	// With rows and columns in order, a value that is above or below over half of the others is not the median.
	var candidates []lux.Expr[T]
	for i, column := range columns {
		for j, v := range sorted(column) {
			if max((i+1)*(j+1), (side-i)*(side-j)) <= side*side/2+1 {
				candidates = append(candidates, v)
			}
		}
	}
	return result(c, "median", sorted(candidates)[len(candidates)/2])
}

// sorted orders values in place, by Batcher's merge exchange. Compiling drops the steps whose results are not used.
func sorted[T Pixel](values []lux.Expr[T]) []lux.Expr[T] {
	n := len(values)
	for run := 1; run < n; run *= 2 {
		for gap := run; gap > 0; gap /= 2 {
			for first := gap % run; first+gap < n; first += 2 * gap {
				for i := first; i < min(first+gap, n-gap); i++ {
					if i/(2*run) == (i+gap)/(2*run) {
						values[i], values[i+gap] = ordered(values[i], values[i+gap])
					}
				}
			}
		}
	}
	return values
}

func ordered[T Pixel](a, b lux.Expr[T]) (least, most lux.Expr[T]) {
	if isFloat[T]() {
		// Min and Max would each pay to drop a NaN.
		return lux.Select(a.Lt(b), a, b), lux.Select(b.Lt(a), a, b)
	}
	return lux.Min(a, b), lux.Max(a, b)
}

// medianByCounts counts the levels that no more than half of the window is at or below. Each count is a box filter.
func medianByCounts[T Pixel](c *call, src lux.Source[T], radius quantity[int32]) lux.Expr[T] {
	lowest := whole(int(white[T]()) - 255)
	level := lux.NewVar("level")
	by := &call{x: c.x, y: c.y, vars: append(c.vars[:len(c.vars):len(c.vars)], level)}
	below := define(by, "median_below", lux.Cast[int32](src.At(c.here()...).Le(lux.Cast[T](level))))
	sum := summed[int32, int32](radius)
	counts := define(by, "median_counts", sum(column(by, define(by, "median_rows", sum(row(by, below))))))
	l, side := lux.Range("level", lowest, lux.I(255)), radius.MulK(2).AddK(1)
	// As an update, its steps can each make their own counts, which then stay in the cache.
	passed := define(c, "median_levels", lux.K[uint8](0))
	lux.Update("median_levels", lux.Over{l}, passed.Cell(c.here()...).Add(lux.Cast[uint8](counts.At(append(c.here(), l)...).Le(side.Mul(side).DivK(2)))))
	return lux.Cast[T](lux.Cast[int32](passed.At(c.here()...)).Add(lowest))
}
