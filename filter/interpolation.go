package filter

import (
	"math"

	"github.com/lux/lux"
)

// An Interpolation is an [Option] that says how values between pixels are found.
type Interpolation int

func (Interpolation) option() string { return "an Interpolation" }

// The interpolations. Each but Lanczos3 is OpenCV's of the same name.
const (
	// Linear, the default, weighs 2×2 pixels.
	Linear Interpolation = iota
	// Nearest takes the pixel whose centre is nearest, as INTER_NEAREST_EXACT.
	Nearest
	// Cubic weighs 4×4 pixels by Keys's kernel with a = −0.75.
	Cubic
	// Lanczos3 weighs 6×6 pixels, and Lanczos4 8×8.
	Lanczos3
	Lanczos4
	// Area is the mean of what the new pixel covers.
	Area
)

// interpolation takes the caller's, which may be any up to last.
func interpolation(c *call, last Interpolation, choices string) Interpolation {
	how := option(c, Linear)
	c.check(how >= Linear && how <= last, "the interpolation must be %s", choices)
	return how
}

// lobes is how many pixels the kernel reaches on each side.
func (how Interpolation) lobes() int32 {
	return map[Interpolation]int32{Linear: 1, Cubic: 2, Lanczos3: 3, Lanczos4: 4}[how]
}

// weight is that of a pixel at some distance.
func (how Interpolation) weight(distance number) number {
	t := lux.Abs(distance)
	switch how {
	case Linear:
		return lux.Max(lux.F(1).Sub(t), lux.F(0))
	case Cubic:
		return lux.Select(t.LtK(1), innerCubic(t), outerCubic(lux.Min(t, lux.F(2))))
	}
	lobes, angle := float32(how.lobes()), t.MulK(math.Pi)
	value := lux.Sin(angle).Mul(lux.Sin(angle.DivK(lobes))).MulK(lobes).Div(angle.Mul(angle))
	return lux.Select(t.LtK(1e-4), lux.F(1), lux.Select(t.LtK(lobes), value, lux.F(0)))
}

const keys = -0.75

// innerCubic is the kernel from 0 to 1, and outerCubic from 1 to 2.
func innerCubic(t number) number { return t.MulK(keys + 2).SubK(keys + 3).Mul(t.Mul(t)).AddK(1) }

func outerCubic(t number) number { return t.SubK(5).Mul(t).AddK(8).Mul(t).SubK(4).MulK(keys) }

// between interpolates neighbouring values, at t from 0 to 1 between the middle two.
func (how Interpolation) between(values []number, t number) number {
	if how == Linear {
		return lux.Lerp(values[0], values[1], t)
	}
	return dot(values, []number{outerCubic(t.AddK(1)), innerCubic(t), innerCubic(lux.F(1).Sub(t)), outerCubic(lux.F(2).Sub(t))})
}

func dot(values, weights []number) number {
	sum := values[0].Mul(weights[0])
	for i, v := range values[1:] {
		sum = sum.Add(v.Mul(weights[i+1]))
	}
	return sum
}
