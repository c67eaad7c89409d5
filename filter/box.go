package filter

import (
	"math"

	"github.com/lux/lux"
)

// Box is the mean of the square window around each pixel. It takes a [Border].
func Box[T Pixel, C Count](src lux.Source[T], radius C, options ...Option) *lux.Func[T] {
	c, src := begin("Box", src, options...)
	r, border := within(c, "the radius", countOf(radius), 0, maxRadius), option(c, RepeatEdge)
	if !c.ok() {
		return failed[T](c)
	}
	return result(c, "box", boxMean(c, "box", src, r, border))
}

func boxMean[T Pixel](c *call, name string, src lux.Source[T], radius quantity[int32], b Border) lux.Expr[T] {
	side := radius.MulK(2).AddK(1)
	area := side.Mul(side)
	if isFloat[T]() {
		return rounded[T](twoPasses(c, name, src, b, summed[float32, T](radius), summed[float32, float32](radius)).Div(float(area)))
	}
	if n := 2*radius.k + 1; radius.fixed && n*n*float64(white[T]()+2) < math.MaxInt32 {
		sum := twoPasses(c, name, src, b, summed[int32, T](radius), summed[int32, int32](radius))
		return lux.Cast[T](sum.Add(area.DivK(2)).Div(area))
	}
	return rounded[T](twoPasses(c, name, src, b, summed[int32, T](radius), summed[float32, int32](radius)).Div(float(area)))
}

// summed is the pass that adds up a window as values of type S.
func summed[S int32 | float32, T lux.Scalar](radius quantity[int32]) func(line[T]) lux.Expr[S] {
	return func(tap line[T]) lux.Expr[S] {
		i := around("i", radius)
		return lux.Sum(lux.Cast[S](tap(i)), i)
	}
}
