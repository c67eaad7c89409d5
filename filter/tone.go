package filter

import (
	"math"

	"github.com/lux/lux"
)

// Gamma raises each value, as a share of white, to a power from 1/64 to 64. What is below black becomes black, and alpha stays as it is.
func Gamma[T Pixel, A Amount](src lux.Source[T], exponent A) *lux.Func[T] {
	c, src := begin("Gamma", src)
	v := src.At(c.here()...)
	raised := lux.Pow(lux.Max(lux.ToUnit(v), lux.F(0)), within(c, "the exponent", amountOf(exponent), 1.0/64, 64))
	return result(c, "gamma", lux.Select(c.channel().LtK(3), rounded[T](raised.MulK(white[T]())), v))
}

// A ToneCurve is an [Option] that says how bright light is brought into range.
type ToneCurve int

func (ToneCurve) option() string { return "a ToneCurve" }

// The tone curves.
const (
	// Filmic, the default, is Narkowicz's fit to the curve of ACES. It adds contrast, and bright colours turn white.
	Filmic ToneCurve = iota
	// Reinhard is v / (1 + v), which leaves the shadows as they are.
	Reinhard
)

// ToneMap brings linear light of any brightness to 0…1, for [FromLinear], after an exposure from -64 to 64 stops.
// It takes a [ToneCurve]. Negative light and NaN become black, and alpha stays as it is.
func ToneMap[A Amount](src lux.Source[float32], stops A, options ...Option) *lux.Func[float32] {
	const glare = 1e9 // past which both curves are flat, and whose square is finite
	c, src := begin("ToneMap", src, options...)
	gain := lux.Exp(within(c, "the exposure", amountOf(stops), -64, 64).MulK(math.Ln2))
	v := lux.ClampK(src.At(c.here()...).Mul(gain), 0, glare)
	mapped := v.Div(v.AddK(1))
	if curve := option(c, Filmic); curve != Reinhard && c.check(curve == Filmic, "the curve must be Filmic or Reinhard") {
		mapped = lux.Min(v.Mul(v.MulK(2.51).AddK(0.03)).Div(v.Mul(v.MulK(2.43).AddK(0.59)).AddK(0.14)), lux.F(1))
	}
	return result(c, "tone_mapped", lux.Select(c.channel().LtK(3), mapped, src.At(c.here()...)))
}
