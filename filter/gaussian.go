package filter

import (
	"math"

	"github.com/lux/lux"
)

// maxRadius bounds every window, and with it the coordinates that a filter forms.
const maxRadius = 4096

// Radius is an [Option] that cuts off a window whose weights have no end of their own.
type Radius int

func (Radius) option() string { return "a Radius" }

// Gaussian blurs src. Sigma is the standard deviation in pixels, from 0, which changes nothing, to 1024.
// The window reaches 3·sigma, rounded up, unless a [Radius] is given. It also takes a [Border].
func Gaussian[T Pixel, A Amount](src lux.Source[T], sigma A, options ...Option) *lux.Func[T] {
	c, src := begin("Gaussian", src, options...)
	spread := within(c, "sigma", amountOf(sigma), 0, maxRadius/4)
	radius := reach(c, spread, 3)
	edge := extend(src, option(c, RepeatEdge))
	if !c.ok() {
		return failed[T](c)
	}
	i, j, k := around("i", radius), around("j", radius), around("k", radius)
	bell := func(d index) number {
		return lux.Select(d.EqK(0), lux.F(1), lux.Exp(float(d.Mul(d)).Div(spread.Mul(spread).MulK(-2))))
	}
	weight := lux.Define("gaussian_weight", lux.Vars{c.x}, bell(c.x.Expr).Div(lux.Sum(bell(k.Expr), k)))
	down := define(c, "gaussian_down", lux.Sum(weight.At(j).Mul(float(edge.At(c.at(c.x, c.y.Add(j))...))), j))
	return result(c, "gaussian", rounded[T](lux.Sum(weight.At(i).Mul(down.At(c.at(c.x.Add(i), c.y)...)), i)))
}

// reach is the caller's Radius, or else so many standard deviations.
func reach(c *call, sigma quantity[float32], deviations float32) quantity[int32] {
	const unset = math.MinInt
	switch given := option(c, Radius(unset)); {
	case given != unset:
		return within(c, "the radius", countOf(int(given)), 0, maxRadius)
	case sigma.fixed:
		return countOf(int(math.Ceil(sigma.k * float64(deviations))))
	}
	return countOf(lux.ClampK(lux.Cast[int32](lux.Ceil(sigma.MulK(deviations))), 0, maxRadius))
}

// around is the range from -radius to radius.
func around(name string, radius quantity[int32]) lux.RVar {
	return lux.Range(name, radius.Neg(), radius.MulK(2).AddK(1))
}
