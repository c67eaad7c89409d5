package filter

import (
	"github.com/lux/lux"
)

// maxBilateralRadius bounds a window whose cost is its area, and maxWrittenRadius one that has no loops.
const maxBilateralRadius, maxWrittenRadius = 32, 3

// Bilateral is the mean of the disc around each pixel, weighted by two Gaussians: of the distance in
// pixels, and of the difference in value, which keeps edges. With channels, that is the sum of their
// absolute differences. The disc's radius is 1.5·sigmaSpace, rounded up, unless a [Radius] is given.
// It also takes a [Border].
//
// Its time grows with the disc's area, so the radius is at most 32. [Guided] is quick at any radius.
func Bilateral[T Pixel, S, V Amount](src lux.Source[T], sigmaSpace S, sigmaValue V, options ...Option) *lux.Func[T] {
	c, src := begin("Bilateral", src, options...)
	space := within(c, "sigmaSpace", amountOf(sigmaSpace), 1e-3, maxRadius/4)
	value := within(c, "sigmaValue", amountOf(sigmaValue), 1e-9, 1e9)
	radius := within(c, "the radius (use Guided for a wider one)", reach(c, space, 1.5), 0, maxBilateralRadius)
	edge := extend(src, option(c, RepeatEdge))
	if !c.check(src.Rank() <= 3, "the source has %d dimensions; it must have x, y and perhaps channels", src.Rank()) || !c.ok() {
		return failed[T](c)
	}
	weight := func(i, j index) number {
		d := distance(c, edge, i, j)
		return lux.FastExp(d.Mul(d).Mul(lux.F(-0.5).Div(value.Mul(value))).Add(float(i.Mul(i).Add(j.Mul(j))).Div(space.Mul(space).MulK(-2))))
	}
	if !radius.fixed || radius.k > maxWrittenRadius {
		i, j := around("i", radius), around("j", radius)
		inDisc := i.Mul(i).Add(j.Mul(j)).Le(radius.Mul(radius))
		w, v := lux.Select(inDisc, weight(i.Expr, j.Expr), lux.F(0)), float(tap(c, edge, i, j))
		if isFloat[T]() {
			v = lux.Select(inDisc, v, lux.F(0)) // as no weight cancels a NaN
		}
		return result(c, "bilateral", rounded[T](lux.Sum(w.Mul(v), i, j).Div(lux.Sum(w, i, j))))
	}
	sum, total, r := float(edge.At(c.here()...)), lux.F(1), int(radius.k)
	for j := -r; j <= r; j++ {
		for i := -r; i <= r; i++ {
			if squared := i*i + j*j; squared > 0 && squared <= r*r {
				w := weight(whole(i), whole(j))
				sum, total = sum.Add(w.Mul(float(tap(c, edge, whole(i), whole(j))))), total.Add(w)
			}
		}
	}
	return result(c, "bilateral", rounded[T](sum.Mul(lux.F(1).Div(total))))
}

// distance is how far the value of the pixel at an offset is from that of the one being defined. Its sign means nothing.
func distance[T Pixel](c *call, src lux.Source[T], i, j coord) number {
	between := func(channel ...coord) number {
		return float(src.At(append([]coord{c.x.Add(i), c.y.Add(j)}, channel...)...)).Sub(float(src.At(append([]coord{c.x, c.y}, channel...)...)))
	}
	if src.Rank() == 2 {
		return between()
	}
	k := lux.Range("channel", c.src.Min(2), c.src.Extent(2))
	return lux.Sum(lux.Abs(between(k)), k)
}
