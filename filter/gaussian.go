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
	case radius.fixed && radius.k <= maxFixedRadius:
		if bytes, ok := any(src).(lux.Source[uint8]); ok {
			return result(c, "gaussian", lux.Cast[T](blurBytes(c, bytes, border, halfBell(spread, int(radius.k)))))
		}
	}
	pass := gaussianPass(c, spread, radius)
	return result(c, "gaussian", rounded[T](twoPasses(c, "gaussian", src, border, floats[T](pass), pass)))
}

func gaussianPass(c *call, sigma quantity[float32], radius quantity[int32]) func(line[float32]) number {
	switch {
	case sigma.fixed:
		return weighted(gaussianWeights(sigma.k, int(radius.k)))
	case radius.fixed && radius.k <= maxFixedRadius:
		weights := halfBell(sigma, int(radius.k))
		return func(tap line[float32]) number {
			pairs := []number{tap(whole(0))}
			for i := 1; i < len(weights); i++ {
				pairs = append(pairs, tap(whole(-i)).Add(tap(whole(i))))
			}
			return dot(pairs, weights)
		}
	}
	k := around("k", radius)
	weights := lux.Define("gaussian_weights", lux.Vars{c.x}, bell(c.x.Mul(c.x), sigma).Div(lux.Sum(bell(k.Mul(k), sigma), k)))
	return func(tap line[float32]) number {
		i := around("i", radius)
		return lux.Sum(weights.At(i).Mul(tap(i)), i)
	}
}

// halfBell gives the weights from the centre outwards. If sigma is a parameter, a run computes them once.
func halfBell(sigma quantity[float32], radius int) []number {
	weights, total := []number{lux.F(1)}, lux.F(1)
	for i := 1; i <= radius; i++ {
		weights = append(weights, bell(whole(i*i), sigma))
		total = total.Add(weights[i].MulK(2))
	}
	for i, w := range weights {
		weights[i] = w.Div(total)
	}
	return weights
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
func blurBytes(c *call, src lux.Source[uint8], b Border, weights []number) lux.Expr[uint8] {
	const one, fraction = 1 << 16, 7
	pass := func(tap line[uint16], shift uint16) lux.Expr[uint16] {
		sum, rest := lux.K[uint16](0), lux.F(one)
		for i := 1; i < len(weights); i++ {
			w := lux.Round(weights[i].MulK(one))
			sum, rest = sum.Add(lux.MulShr(tap(whole(-i)).Add(tap(whole(i))).ShlK(shift), lux.Cast[uint16](w), 16)), rest.Sub(w.MulK(2))
		}
		return sum.Add(lux.MulShr(tap(whole(0)).ShlK(shift), lux.Cast[uint16](rest), 16)) // which saturates
	}
	down := func(tap line[uint8]) lux.Expr[uint16] { return pass(widened[uint16](tap), fraction) }
	sum := twoPasses(c, "gaussian", src, b, down, func(tap line[uint16]) lux.Expr[uint16] { return pass(tap, 0) })
	// Each product of the two passes was rounded down, by a half on average.
	return lux.Cast[uint8](sum.AddK(1<<(fraction-1) + uint16(len(weights))).ShrK(fraction)) //nolint:gosec // They are few.
}
