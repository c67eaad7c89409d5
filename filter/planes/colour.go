package planes

import (
	"github.com/lux/lux"
	"github.com/lux/lux/filter/internal/ycbcr"
	"github.com/lux/lux/media/frame"
)

// A scale has whole codes from 0 to top.
type scale struct {
	ycbcr.Scale
	top float64
}

func fullScale(bits int) scale {
	top := float64(int(1)<<bits - 1)
	return scale{ycbcr.Scale{Span: top}, top}
}

func (s scale) value(c code) value { return s.Value(lux.Cast[float32](c)) }

// code rounds and saturates.
func (s scale) code(v value) code { return s.truncated(s.rounding().Code(v)) }

// rounding gives codes that are to be truncated.
func (s scale) rounding() ycbcr.Scale {
	return ycbcr.Scale{Zero: s.Zero + 0.5, Span: s.Span, Open: s.Open}
}

func (s scale) truncated(v value) code { return lux.Cast[uint16](lux.ClampK(v, 0, float32(s.top))) }

// A coding relates R′G′B′ in 0…1 to the codes of Y′CbCr.
type coding struct {
	matrix       frame.Matrix
	luma, chroma scale
}

func codingOf(l frame.Layout, n numbers) coding {
	colour, bits := l.AssumedColour(), l.Format.Packing().Bits
	c := coding{colour.Matrix, fullScale(bits), fullScale(bits)}
	c.luma.Open, c.chroma.Open = n.open, n.open
	step := float64(int(1) << (bits - 8))
	c.chroma.Zero = 128 * step
	if colour.Range == frame.Limited {
		c.luma.Zero, c.luma.Span, c.chroma.Span = 16*step, 219*step, 224*step
	}
	return c
}

// decode does not clip.
func (c coding) decode(y, cb, cr code) []value {
	return ycbcr.Coding{Matrix: c.matrix, Luma: c.luma.Scale, Chroma: c.chroma.Scale}.
		Decode(lux.Cast[float32](y), lux.Cast[float32](cb), lux.Cast[float32](cr))
}

func (c coding) encode(rgb []value) (codes []code) {
	for _, v := range (ycbcr.Coding{Matrix: c.matrix, Luma: c.luma.rounding(), Chroma: c.chroma.rounding()}).Encode(rgb) {
		codes = append(codes, c.luma.truncated(v))
	}
	return codes
}

// grey has the weights with which package media reads a picture as grey.
var grey = ycbcr.Coding{Matrix: frame.BT601}
