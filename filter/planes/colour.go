package planes

import (
	"github.com/lux/lux"
	"github.com/lux/lux/media/frame"
)

// A scale says that the value v has the code zero + v×span.
type scale struct{ zero, span, top float64 }

func fullScale(bits int) scale {
	top := float64(int(1)<<bits - 1)
	return scale{0, top, top}
}

func (s scale) value(c code) value {
	return lux.Cast[float32](c).SubK(float32(s.zero)).MulK(float32(1 / s.span))
}

// code rounds and saturates.
func (s scale) code(v value) code {
	return lux.Cast[uint16](lux.ClampK(v.MulK(float32(s.span)).AddK(float32(s.zero+0.5)), 0, float32(s.top)))
}

// A coding relates R′G′B′ in 0…1 to the codes of Y′CbCr.
type coding struct {
	red, green, blue float64 // their shares of luma
	luma, chroma     scale
}

func codingOf(l frame.Layout) coding {
	colour, bits := l.AssumedColour(), l.Format.Packing().Bits
	c := coding{luma: fullScale(bits), chroma: fullScale(bits)}
	c.red, c.blue = colour.Matrix.Weights()
	c.green = 1 - c.red - c.blue
	step := float64(int(1) << (bits - 8))
	c.chroma.zero = 128 * step
	if colour.Range == frame.Limited {
		c.luma.zero, c.luma.span, c.chroma.span = 16*step, 219*step, 224*step
	}
	return c
}

// decode does not clip: Y′CbCr can name colours outside 0…1.
func (c coding) decode(y, cb, cr code) []value {
	luma := c.luma.value(y)
	times := func(chroma code, k float64) value {
		return scale{zero: c.chroma.zero, span: c.chroma.span / k}.value(chroma)
	}
	toRed, toBlue := 2*(1-c.red), 2*(1-c.blue)
	return []value{
		luma.Add(times(cr, toRed)),
		luma.Sub(times(cb, toBlue*c.blue/c.green).Add(times(cr, toRed*c.red/c.green))),
		luma.Add(times(cb, toBlue)),
	}
}

func (c coding) lumaOf(rgb []value) value {
	return rgb[0].MulK(float32(c.red)).Add(rgb[1].MulK(float32(c.green)), rgb[2].MulK(float32(c.blue)))
}

func (c coding) encode(rgb []value) []code {
	luma := c.lumaOf(rgb)
	difference := func(v value, share float64) code {
		s := c.chroma
		s.span /= 2 * (1 - share)
		return s.code(v.Sub(luma))
	}
	return []code{c.luma.code(luma), difference(rgb[2], c.blue), difference(rgb[0], c.red)}
}

// grey has the weights with which package media reads a picture as grey.
var grey = codingOf(frame.Layout{Format: frame.I444, Colour: frame.Colour{Matrix: frame.BT601}})
