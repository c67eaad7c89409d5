package filter

import (
	"github.com/lux/lux"
	"github.com/lux/lux/filter/internal/ycbcr"
	"github.com/lux/lux/media/frame"
)

// Luma is an [Option] that gives the shares of red, green and blue in brightness.
type Luma frame.Matrix

func (Luma) option() string { return "a Luma" }

// The standards for luma.
const (
	// BT601, the default, is that of JPEG and OpenCV.
	BT601  = Luma(frame.BT601)
	BT709  = Luma(frame.BT709)
	BT2020 = Luma(frame.BT2020)
)

// coding is that of JPEG, with the caller's Luma.
func coding[T Pixel](c *call) ycbcr.Coding {
	luma, neutral := option(c, BT601), 0.5
	c.check(luma == BT601 || luma == BT709 || luma == BT2020, "the Luma is %q; choose BT601, BT709 or BT2020", luma)
	if !isFloat[T]() {
		neutral = float64(white[T]()+1) / 2
	}
	return ycbcr.Coding{Matrix: frame.Matrix(luma), Luma: ycbcr.Scale{Span: 1}, Chroma: ycbcr.Scale{Zero: neutral, Span: 1}}
}

// Grey gives the luma of an RGB picture, with no channels. A picture that is grey already stays as it is. It takes a [Luma].
func Grey[T Pixel](src lux.Source[T], options ...Option) *lux.Func[T] {
	c, src := begin("Grey", src, options...)
	luma := coding[T](c)
	if src.Rank() == 2 {
		return result(c, "grey", src.At(c.x, c.y))
	}
	rgb := channels(c, src, "the source", 3)
	c.vars = c.vars[:2]
	return result(c, "grey", rounded[T](luma.Grey(rgb)))
}

// ToYCbCr gives luma, Cb and Cr over the type's full range, as in JPEG. Neutral is 128 for uint8, and 0.5 for floats. It takes a [Luma].
// Like the other colour spaces, it needs three channels, and leaves any further ones as they are.
func ToYCbCr[T Pixel](src lux.Source[T], options ...Option) *lux.Func[T] {
	c, src := begin("ToYCbCr", src, options...)
	return recolour(c, "ycbcr", src, coding[T](c).Encode)
}

// FromYCbCr is the inverse of [ToYCbCr].
func FromYCbCr[T Pixel](src lux.Source[T], options ...Option) *lux.Func[T] {
	c, src := begin("FromYCbCr", src, options...)
	luma := coding[T](c)
	return recolour(c, "rgb", src, func(v []number) []number { return luma.Decode(v[0], v[1], v[2]) })
}

// turn is the hue of a whole turn.
func turn[T Pixel]() float32 {
	if isFloat[T]() {
		return 360
	}
	return white[T]() + 1
}

// ToHSV gives hue, saturation and value. A float's hue is in degrees. An integer's takes all its
// values for one turn, as OpenCV's COLOR_RGB2HSV_FULL.
func ToHSV[T Pixel](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("ToHSV", src)
	return recolour(c, "hsv", src, func(rgb []number) []number {
		r, g, b := rgb[0], rgb[1], rgb[2]
		value := lux.Max(r, g, b)
		chroma := value.Sub(lux.Min(r, g, b))
		sixths := lux.Select(value.Eq(r), g.Sub(b), lux.Select(value.Eq(g), b.Sub(r).Add(chroma.MulK(2)), r.Sub(g).Add(chroma.MulK(4))))
		hue := ratio(sixths.MulK(turn[T]()/6), chroma)
		if !isFloat[T]() {
			hue = lux.Round(hue)
		}
		return []number{lux.Select(hue.LtK(0), hue.AddK(turn[T]()), hue), ratio(chroma.MulK(white[T]()), value), value}
	})
}

// ratio is 0 unless b is above 0.
func ratio(a, b number) number { return lux.Select(b.GtK(0), a.Div(b), lux.F(0)) }

// FromHSV is the inverse of [ToHSV]. A hue may be any number of turns.
func FromHSV[T Pixel](src lux.Source[T]) *lux.Func[T] {
	c, src := begin("FromHSV", src)
	return recolour(c, "rgb", src, func(hsv []number) (rgb []number) {
		turns, chroma := hsv[0].MulK(1/turn[T]()), hsv[1].MulK(1/white[T]()).Mul(hsv[2])
		for primary := range 3 {
			away := turns.SubK(float32(primary) / 3)
			away = lux.Abs(away.Sub(lux.Round(away)))
			rgb = append(rgb, hsv[2].Sub(chroma.Mul(lux.ClampK(away.MulK(6).SubK(1), 0, 1))))
		}
		return rgb
	})
}

// ColourMatrix multiplies each pixel's three channels by a matrix, which is given row by row.
func ColourMatrix[T Pixel](src lux.Source[T], m [9]float64) *lux.Func[T] {
	c, src := begin("ColourMatrix", src)
	c.finite("the matrix", m[:]...)
	return recolour(c, "mixed", src, Matrix(m).times)
}

func (m Matrix) times(v []number) (product []number) {
	for row := range 3 {
		product = append(product, dot(v, []number{literal(m[3*row]), literal(m[3*row+1]), literal(m[3*row+2])}))
	}
	return product
}

// channels reads the first n of a picture, which must have them.
func channels[T Pixel](c *call, src lux.Source[T], what string, n int) (values []number) {
	ok := c.check(src.Rank() == 3, "%s has %d dimensions, but needs x, y and channels", what, src.Rank())
	if ok {
		c.require(src.Extent(2).GeK(int32(n)), what+" has too few channels; it has, and needs", src.Extent(2), whole(n))
	}
	for i := range n {
		if values = append(values, lux.F(0)); ok {
			values[i] = float(src.At(c.x, c.y, src.Min(2).AddK(int32(i))))
		}
	}
	return values
}

// recolour finishes a call that turns the first three channels into three others.
func recolour[T Pixel](c *call, name string, src lux.Source[T], convert func([]number) []number) *lux.Func[T] {
	values := convert(channels(c, src, "the source", 3))
	if !c.ok() {
		return failed[T](c)
	}
	return result(c, name, lux.Mux(c.channel(), rounded[T](values[0]), rounded[T](values[1]), rounded[T](values[2]), src.At(c.here()...)))
}

// channel is the one that is being defined, counted from 0.
func (c *call) channel() index {
	if c.src.Rank() == 2 {
		return lux.I(0)
	}
	return c.vars[2].Sub(c.src.Min(2))
}
