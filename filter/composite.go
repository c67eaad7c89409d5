package filter

import "github.com/lux/lux"

// Premultiply multiplies the colours of an RGBA picture by its alpha, as they should be before a blur or a resize.
func Premultiply[T Pixel](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("Premultiply", src)
	opacity := channels(c, src, "the source", 4)[3].MulK(1 / white[T]())
	return recolour(c, "premultiplied", src, scaledBy(opacity))
}

// Unpremultiply is the inverse of [Premultiply]. What is wholly transparent becomes black.
func Unpremultiply[T Pixel](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("Unpremultiply", src)
	return recolour(c, "unpremultiplied", src, scaledBy(ratio(lux.F(white[T]()), channels(c, src, "the source", 4)[3])))
}

func scaledBy(gain number) func([]number) []number {
	return func(v []number) []number { return []number{v[0].Mul(gain), v[1].Mul(gain), v[2].Mul(gain)} }
}

// Over lays an RGBA picture on an RGB or RGBA one, whose region and channels the result has. Neither is
// premultiplied. The top lies where its own coordinates say, and may cover any part of the bottom, or none.
func Over[T Pixel](top, bottom lux.Source[T]) *lux.Func[T] {
	c, bottom := begin("Over", bottom)
	above := channels(c, lux.Constant(picture(c, "the top", top), lux.K(*new(T))), "the top", 4)
	below := channels(c, bottom, "the bottom", 3)
	if !c.ok() {
		return failed[T](c)
	}
	hasAlpha, unit := bottom.Extent(2).GtK(3), 1/white[T]()
	under := float(bottom.At(c.x, c.y, bottom.Min(2).Add(lux.Min(bottom.Extent(2).SubK(1), lux.I(3)))))
	opacity := above[3].MulK(unit)
	alpha := lux.Lerp(under, lux.F(white[T]()), opacity)
	share := lux.Select(hasAlpha, ratio(above[3], alpha), opacity)
	mixed := func(i int) lux.Expr[T] { return rounded[T](lux.Lerp(below[i], above[i], share)) }
	return result(c, "over", lux.Mux(c.channel(), mixed(0), mixed(1), mixed(2), rounded[T](alpha), bottom.At(c.here()...)))
}

// Blend goes from a, where amount is 0, to b, where it is 1. It may go beyond either.
// The two have the same region, unless b is a Func with no size.
func Blend[T Pixel, A Amount](a, b lux.Source[T], amount A) *lux.Func[T] {
	c, a := begin("Blend", a)
	share := amountOf(amount)
	c.finite("the amount", share.k)
	return mix(c, a, b, share.Expr)
}

// BlendBy is [Blend] with an amount for each pixel: a grey mask that is black for a, and white for b.
func BlendBy[T, M Pixel](a, b lux.Source[T], mask lux.Source[M]) *lux.Func[T] {
	c, a := begin("BlendBy", a)
	if mask = picture(c, "the mask", mask); !c.check(mask.Rank() == 2, "the mask has %d dimensions; it must be grey", mask.Rank()) {
		return failed[T](c)
	}
	c.requireRegion("the mask", mask, "the first picture's", a)
	return mix(c, a, b, float(mask.At(c.x, c.y)).MulK(1/white[M]()))
}

func mix[T Pixel](c *call, a, b lux.Source[T], share number) *lux.Func[T] {
	if b = picture(c, "the second picture", b); !c.ok() || !c.check(a.Rank() == b.Rank(), "the pictures have %d and %d dimensions", a.Rank(), b.Rank()) {
		return failed[T](c)
	}
	c.requireRegion("the second picture", b, "the first's", a)
	return result(c, "blended", rounded[T](dot([]number{float(a.At(c.here()...)), float(b.At(c.here()...))}, []number{lux.F(1).Sub(share), share})))
}
