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
	rows, _, _ := lux.RunningSum(define(c, "integral_terms", lux.Cast[S](src.At(c.here()...))).SizedLike(src), 0)
	sums, j := define(c, "integral", lux.K[S](0)), lux.Range("j", src.Min(1), src.Extent(1))
	lux.Update("integral", lux.Over{j}, sums.Cell(c.at(c.x, j.AddK(1))...).Set(sums.At(c.at(c.x, j)...).Add(rows.At(c.at(c.x.SubK(1), j)...))))
	var mins, extents []coord
	for d := range src.Rank() {
		if mins, extents = append(mins, src.Min(d)), append(extents, src.Extent(d)); d < 2 {
			extents[d] = src.Extent(d).AddK(1)
		}
	}
	return finish(c, sums.Spanning(mins, extents))
}
