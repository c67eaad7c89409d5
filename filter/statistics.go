package filter

import "github.com/lux/lux"

// Statistics describe each channel of a picture. Their coordinate is the channel, so those of a grey
// picture have none. Each pair takes one pass, if a pipeline uses it.
type Statistics[T Pixel] struct {
	// Min and Max skip NaN.
	Min, Max *lux.Func[T]
	// Deviation is the standard one, of the whole population.
	Mean, Deviation *lux.Func[float32]
}

// Measure gives the statistics of src.
func Measure[T Pixel](src lux.Source[T]) Statistics[T] {
	c, src := begin("Measure", src)
	x, y := pixels(src)
	v, area := src.At(c.at(x, y)...), float(src.Extent(0)).Mul(float(src.Extent(1)))

	// Squares are taken about a rough mean, so that one pass loses no digits to a large one.
	const side = 8
	i, j := lux.Range("i", lux.I(0), lux.I(side)), lux.Range("j", lux.I(0), lux.I(side))
	spaced := func(k lux.RVar, dim int) index {
		return src.Min(dim).Add(src.Extent(dim).DivK(side).Mul(k), src.Extent(dim).ModK(side).Mul(k).DivK(side))
	}
	seen := float(src.At(c.at(spaced(i, 0), spaced(j, 1))...))
	rough := perChannel(c, "rough_mean", nil, lux.Sum(lux.Select(lux.IsFinite(seen), seen, lux.F(0)), i, j).DivK(side*side)).At(c.in()...)
	sum, squares := perChannel(c, "sum", nil, lux.F(0)), perChannel(c, "squares", nil, lux.F(0))
	off := float(v).Sub(rough)
	lux.Update("moments", lux.Over{x, y}, sum.Cell(c.in()...).Add(off), squares.Cell(c.in()...).Add(off.Mul(off)))
	drift := sum.At(c.in()...).Div(area)
	variance := squares.At(c.in()...).Div(area).Sub(drift.Mul(drift))

	corner := src.At(c.at(src.Min(0), src.Min(1))...)
	least, most := perChannel(c, "least", nil, corner), perChannel(c, "most", nil, corner)
	lux.Update("extremes", lux.Over{x, y},
		least.Cell(c.in()...).Set(lux.Min(least.At(c.in()...), v)), most.Cell(c.in()...).Set(lux.Max(most.At(c.in()...), v)))

	return Statistics[T]{
		Min:       finish(c, perChannel(c, "min", nil, least.At(c.in()...))),
		Max:       finish(c, perChannel(c, "max", nil, most.At(c.in()...))),
		Mean:      finish(c, perChannel(c, "mean", nil, rough.Add(drift))),
		Deviation: finish(c, perChannel(c, "deviation", nil, lux.Sqrt(lux.Select(variance.LtK(0), lux.F(0), variance)))),
	}
}

// Normalize stretches each channel so that its least value becomes black and its greatest white. One that has only one value becomes black.
func Normalize[T Pixel](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("Normalize", src)
	s := Measure(src)
	least := float(s.Min.At(c.in()...))
	gain := perChannel(c, "gain", nil, ratio(lux.F(white[T]()), float(s.Max.At(c.in()...)).Sub(least)))
	return result(c, "normalized", rounded[T](float(src.At(c.here()...)).Sub(least).Mul(gain.At(c.in()...))))
}
