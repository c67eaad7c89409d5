// Package ycbcr relates R′G′B′ to Y′CbCr, for pictures and for video frames.
package ycbcr

import (
	"github.com/lux/lux"
	"github.com/lux/lux/media/frame"
)

type value = lux.Expr[float32]

// A Scale says that the value v has the code Zero + v×Span.
type Scale struct {
	Zero, Span float64
	// Open makes each number that follows from it a parameter with that default, so that all scales give one algorithm.
	Open bool
}

func (s Scale) number(v float64) value {
	if s.Open {
		return lux.NewParam("a number of the colour coding", float32(v)).Expr
	}
	return lux.F(float32(v))
}

// over is s with a span that is so many times less.
func (s Scale) over(k float64) Scale {
	s.Span /= k
	return s
}

// Value is what a code stands for.
func (s Scale) Value(code value) value { return code.Sub(s.number(s.Zero)).Mul(s.number(1 / s.Span)) }

// Code is neither rounded nor saturated.
func (s Scale) Code(v value) value { return v.Mul(s.number(s.Span)).Add(s.number(s.Zero)) }

// A Coding says what the codes of Y′CbCr mean.
type Coding struct {
	Matrix       frame.Matrix
	Luma, Chroma Scale
}

// shares gives each colour's share of luma.
func (c Coding) shares() (red, green, blue float64) {
	red, blue = c.Matrix.Weights()
	return red, 1 - red - blue, blue
}

// Decode gives red, green and blue. It does not clip: Y′CbCr can name colours that they cannot.
func (c Coding) Decode(y, cb, cr value) []value {
	red, green, blue := c.shares()
	luma := c.Luma.Value(y)
	times := func(chroma value, k float64) value { return c.Chroma.over(k).Value(chroma) }
	toRed, toBlue := 2*(1-red), 2*(1-blue)
	return []value{
		luma.Add(times(cr, toRed)),
		luma.Sub(times(cb, toBlue*blue/green).Add(times(cr, toRed*red/green))),
		luma.Add(times(cb, toBlue)),
	}
}

// Grey is the luma of a colour, on the colour's own scale.
func (c Coding) Grey(rgb []value) value {
	red, green, blue := c.shares()
	return rgb[0].Mul(c.Luma.number(red)).Add(rgb[1].Mul(c.Luma.number(green)), rgb[2].Mul(c.Luma.number(blue)))
}

// Encode gives the codes of luma, Cb and Cr.
func (c Coding) Encode(rgb []value) []value {
	red, _, blue := c.shares()
	luma := c.Grey(rgb)
	difference := func(v value, share float64) value {
		return c.Chroma.over(2 * (1 - share)).Code(v.Sub(luma))
	}
	return []value{c.Luma.Code(luma), difference(rgb[2], blue), difference(rgb[0], red)}
}
