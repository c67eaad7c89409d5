package filter

import (
	"math"

	"github.com/lux/lux"
)

// A Cut is an [Option] that says what a threshold gives.
type Cut int

func (Cut) option() string { return "a Cut" }

// The cuts are OpenCV's of the same names. White is an integer type's greatest value, or 1.
const (
	// Binary, the default, is white where a pixel is above the level, and 0 elsewhere.
	Binary Cut = iota
	// BinaryInverse is 0 above the level, and white elsewhere.
	BinaryInverse
	// Truncate is the level above the level, and the pixel elsewhere.
	Truncate
	// ToZero is the pixel above the level, and 0 elsewhere.
	ToZero
	// ToZeroInverse is 0 above the level, and the pixel elsewhere.
	ToZeroInverse
)

// Threshold compares each pixel with a level, which may be an [OtsuLevel]. It takes a [Cut].
func Threshold[T Pixel, A Amount](src lux.Source[T], level A, options ...Option) *lux.Func[T] {
	c, src := begin("Threshold", src, options...)
	l := amountOf(level)
	c.check(!math.IsNaN(l.k), "the level is NaN")
	if l.fixed && !isFloat[T]() {
		l.Expr = lux.F(float32(math.Floor(l.k))) // as float32 might round it up to a whole number
	}
	return thresholded(c, src, l.Expr)
}

// Otsu is [Threshold] at each channel's [OtsuLevel]. It takes a [Cut].
func Otsu[T Pixel](src lux.Source[T], options ...Option) *lux.Func[T] {
	c, src := begin("Otsu", src, options...)
	return thresholded(c, src, otsuLevel(c, src).At(c.in()...))
}

// AdaptiveThreshold compares each pixel with the mean of the square around it, less an offset, which
// copes with uneven light. It takes a [Cut] and a [Border].
func AdaptiveThreshold[T Pixel, C Count, A Amount](src lux.Source[T], radius C, offset A, options ...Option) *lux.Func[T] {
	c, src := begin("AdaptiveThreshold", src, options...)
	r, border := within(c, "the radius", countOf(radius), 0, maxRadius), option(c, RepeatEdge)
	return thresholdedBy(c, src, boxMean(c, "adaptive_mean", src, r, border), amountOf(offset))
}

// ThresholdBy is [AdaptiveThreshold] with any picture of levels in the place of the means, such as a
// [Gaussian] of src. That has src's region, and is grey or has its channels. It takes a [Cut].
func ThresholdBy[T Pixel, A Amount](src, levels lux.Source[T], offset A, options ...Option) *lux.Func[T] {
	c, src := begin("ThresholdBy", src, options...)
	if levels = matching(c, "the picture of levels", levels); !c.ok() {
		return failed[T](c)
	}
	return thresholdedBy(c, src, levels.At(c.here()[:levels.Rank()]...), amountOf(offset))
}

func thresholded[T Pixel](c *call, src lux.Source[T], level number) *lux.Func[T] {
	v := src.At(c.here()...)
	if isFloat[T]() {
		return cut(c, v, float(v).Gt(level), lux.Cast[T](level))
	}
	// The level is the same for many pixels, which are then compared in their own type.
	floor := lux.Cast[T](lux.Floor(level))
	return cut(c, v, v.Gt(floor).Or(level.Lt(float(floor))), floor)
}

func thresholdedBy[T Pixel](c *call, src lux.Source[T], base lux.Expr[T], offset quantity[float32]) *lux.Func[T] {
	v := src.At(c.here()...)
	if c.finite("the offset", offset.k); isFloat[T]() {
		level := float(base).Sub(offset)
		return cut(c, v, float(v).Gt(level), lux.Cast[T](level))
	}
	span := 2 * (white[T]() + 1)
	level := lux.Cast[int32](base).Sub(lux.Cast[int32](lux.ClampK(lux.Ceil(offset), -span, span)))
	return cut(c, v, lux.Cast[int32](v).Gt(level), saturated[T](level))
}

func cut[T Pixel](c *call, v lux.Expr[T], above lux.Expr[bool], level lux.Expr[T]) *lux.Func[T] {
	zero, full := lux.Cast[T](lux.F(0)), lux.Cast[T](lux.F(white[T]()))
	kind := option(c, Binary)
	sides, known := map[Cut][2]lux.Expr[T]{
		Binary: {full, zero}, BinaryInverse: {zero, full}, Truncate: {level, v}, ToZero: {v, zero}, ToZeroInverse: {zero, v},
	}[kind]
	if !c.check(known, "there is no Cut %d; use Binary or another of the constants", kind) || !c.ok() {
		return failed[T](c)
	}
	return result(c, "threshold", lux.Select(above, sides[0], sides[1]))
}
