package filter

import "github.com/lux/lux"

// Integral is the sum of all pixels above and to the left of each point, in a type that you name:
// Integral[int32](src). As in OpenCV it is one wider and taller than src, and its first row and column
// are 0, so that the sum from x0, y0 up to but not including x1, y1 is
//
//	At(x1, y1) - At(x0, y1) - At(x1, y0) + At(x0, y0)
//
// Integers wrap, which leaves that right as long as it fits the type. Floats need float64 but for small pictures.
func Integral[S int32 | uint32 | int64 | uint64 | float32 | float64, T Pixel](src lux.Source[T]) *lux.Func[S] {
	c, src := begin("Integral", src)
	if !c.check(isFloat[S]() || !isFloat[T](), "the sums of floats must be floats") || !c.ok() {
		return failed[S](c)
	}
	// The sums along a row are a stage of their own, so that they are made in the cache and the result is written once.
	rows, i := above[S](c, src), lux.Range("i", src.Min(0).AddK(1), src.Extent(0).SubK(1))
	lux.Update("integral_rows", lux.Over{i}, rows.Cell(c.at(i, c.y)...).Add(rows.At(c.at(i.SubK(1), c.y)...)))
	return spanning(c, "integral", extend(rows, Constant(0), 0).At(c.at(c.x.SubK(1), c.y)...),
		[]coord{src.Min(0), src.Min(1)}, []coord{src.Extent(0).AddK(1), src.Extent(1).AddK(1)})
}

// above is the sum of the pixels above each point. Only every few rows of that are a scan, and so stored.
func above[S lux.Number, T Pixel](c *call, src lux.Source[T]) *lux.Func[S] {
	const rows = 4
	edge := extend(src, RepeatEdge, 1)
	pixel := func(band index, k int32) lux.Expr[S] {
		return lux.Cast[S](edge.At(c.at(c.x, src.Min(1).Add(band.MulK(rows)).AddK(k))...))
	}
	count := src.Extent(1).DivK(rows)
	bands, b := lux.Undefined[S]("integral_bands", c.vars), lux.Range("band", lux.I(0), count)
	lux.Update("integral_top", nil, bands.Cell(c.at(c.x, lux.I(0))...).Set(lux.K[S](0)))
	total := bands.At(c.at(c.x, b)...)
	for k := range int32(rows) {
		total = total.Add(pixel(b.Expr, k))
	}
	lux.Update("integral_bands", lux.Over{b}, bands.Cell(c.at(c.x, b.AddK(1))...).Set(total))

	y := c.y.Sub(src.Min(1))
	sum := bands.At(c.at(c.x, lux.Clamp(y.DivK(rows), lux.I(0), count))...)
	for k := range int32(rows - 1) {
		sum = sum.Add(lux.Select(y.ModK(rows).GtK(k), pixel(y.DivK(rows), k), lux.K[S](0)))
	}
	return define(c, "integral_rows", sum).SizedLike(src)
}
