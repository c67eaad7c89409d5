package filter

import (
	"math"

	"github.com/lux/lux"
)

// maxFixedRadius is the widest Gaussian of bytes that 16-bit arithmetic keeps within 0.15 of a level.
const maxFixedRadius = 12

// Gaussian blurs src. Sigma is the standard deviation in pixels, from 0, which changes nothing, to 1024.
// The window reaches 3·sigma, rounded up, unless a [Radius] is given. It also takes a [Border].
func Gaussian[T Pixel, A Amount](src lux.Source[T], sigma A, options ...Option) *lux.Func[T] {
	c, src := begin("Gaussian", src, options...)
	spread := within(c, "sigma", amountOf(sigma), 0, maxRadius/4)
	radius, border := reach(c, spread, 3), option(c, RepeatEdge)
	switch {
	case !c.ok():
		return failed[T](c)
	case !spread.fixed:
		k := around("k", radius)
		weights := lux.Define("gaussian_weights", lux.Vars{c.x}, bell(c.x.Mul(c.x), spread).Div(lux.Sum(bell(k.Mul(k), spread), k)))
		pass := func(tap line[float32]) number {
			i := around("i", radius)
			return lux.Sum(weights.At(i).Mul(tap(i)), i)
		}
		return result(c, "gaussian", rounded[T](twoPasses(c, "gaussian", src, border, floats[T](pass), pass)))
	}
	weights := gaussianWeights(spread.k, int(radius.k))
	if bytes, ok := any(src).(lux.Source[uint8]); ok && radius.k <= maxFixedRadius {
		return result(c, "gaussian", lux.Cast[T](blurBytes(c, bytes, border, weights[int(radius.k):])))
	}
	return result(c, "gaussian", rounded[T](twoPasses(c, "gaussian", src, border, floats[T](weighted(weights)), weighted(weights))))
}

// bell is a Gaussian whose peak is 1, at a squared distance.
func bell(squared index, sigma quantity[float32]) number {
	const sharpest = 1e-6 // a variance at which all but the peak is 0
	return lux.Exp(float(squared).Div(lux.Max(sigma.Mul(sigma), lux.F(sharpest)).MulK(-2)))
}

// gaussianWeights add up to 1.
func gaussianWeights(sigma float64, radius int) []float64 {
	weights, total := make([]float64, 2*radius+1), 1.0
	weights[radius] = 1
	for i := 1; i <= radius; i++ {
		w := math.Exp(-float64(i*i) / (2 * sigma * sigma))
		weights[radius-i], weights[radius+i], total = w, w, total+2*w
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

// blurBytes applies symmetric weights, given from the centre outwards, in lanes half as wide as floats.
// Values have seven bits of fraction, which leaves room to add a pair before it is weighed.
func blurBytes(c *call, src lux.Source[uint8], b Border, weights []float64) lux.Expr[uint8] {
	const one, fraction = 1 << 16, 7
	pass := func(tap line[uint16], shift uint16) lux.Expr[uint16] {
		sum, rest := lux.K[uint16](0), float64(one)
		for i := 1; i < len(weights); i++ {
			w := math.Round(weights[i] * one)
			sum, rest = sum.Add(lux.MulShr(tap(whole(-i)).Add(tap(whole(i))).ShlK(shift), lux.K(uint16(w)), 16)), rest-2*w
		}
		return sum.Add(lux.MulShr(tap(whole(0)).ShlK(shift), lux.K(uint16(min(rest, one-1))), 16))
	}
	down := func(tap line[uint8]) lux.Expr[uint16] { return pass(widened[uint16](tap), fraction) }
	sum := twoPasses(c, "gaussian", src, b, down, func(tap line[uint16]) lux.Expr[uint16] { return pass(tap, 0) })
	// Each product of the two passes was rounded down, by a half on average.
	return lux.Cast[uint8](sum.AddK(1<<(fraction-1) + uint16(len(weights))).ShrK(fraction)) //nolint:gosec // They are few.
}
