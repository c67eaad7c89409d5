package planes

import (
	"fmt"

	"github.com/lux/lux"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media/frame"
)

// As gives the picture as a pipeline takes it: grey as x, y for rank 2, or R′G′B′ as x, y, c for rank 3.
// White is an integer type's greatest value, or 1. Each chroma sample serves all the pixels that it covers.
//
// A mosaic has rank 2, and is its one [Picture.Component].
func (picture Picture) As(t ir.Type, rank int) (lux.Untyped, error) {
	l, p := picture.layout, picture.layout.Format.Packing()
	width, height := picture.whole(l.Width), picture.whole(l.Height)
	exact := t == ir.Uint8.WithBits(p.Bits)
	switch {
	case p.Model == frame.ModelMosaic && rank == 2, p.Model == frame.ModelGrey && rank == 2 && exact:
		return picture.Component(0, t)
	case p.Model == frame.ModelMosaic:
		return lux.Untyped{}, fmt.Errorf("%s is a sensor's mosaic, which has 2 dimensions, not %d; develop it first", l.Format, rank)
	case rank == 2:
		return define("grey", picture.grey).Sized(width, height).Untyped().FromUnit(t), nil
	case rank != 3:
		return lux.Untyped{}, fmt.Errorf("a picture has 2 or 3 dimensions, not %d", rank)
	case p.Model == frame.ModelRGB && exact:
		rgb := defineChannels("rgb", func(x, y coord) []code { return picture.at(x, y)[:3] })
		return rgb.Sized(width, height, constant(3)).Untyped().Cast(t), nil
	}
	return defineChannels("rgb", picture.rgb).Sized(width, height, constant(3)).Untyped().FromUnit(t), nil
}

// Components is the number of components.
func (picture Picture) Components() int { return len(picture.codes) }

// Component gives one component at its own resolution: as codes for an integer
// type, and as those over the greatest code for a float.
func (picture Picture) Component(i int, t ir.Type) (lux.Untyped, error) {
	l, bits := picture.layout, picture.layout.Format.Packing().Bits
	width, height := l.ComponentSize(i)
	name := fmt.Sprint("component", i)
	if t.IsFloat() {
		unit := define(name, func(x, y coord) value { return fullScale(bits).value(picture.codes[i](x, y)) })
		return unit.Sized(picture.whole(width), picture.whole(height)).Untyped().Cast(t), nil
	}
	if _, greatest := t.Limits(); greatest < 1<<bits-1 {
		return lux.Untyped{}, fmt.Errorf("the samples of %s have %d bits, which %v cannot hold", l.Format, bits, t)
	}
	return define(name, picture.codes[i]).Sized(picture.whole(width), picture.whole(height)).Untyped().Cast(t), nil
}

// at gives the code of each component at a pixel.
func (picture Picture) at(x, y coord) (codes []code) {
	p := picture.layout.Format.Packing()
	for i, component := range picture.codes {
		if i == 1 {
			x, y = x.DivK(int32(p.SubX)), y.DivK(int32(p.SubY))
		}
		codes = append(codes, component(x, y))
	}
	return codes
}

func (picture Picture) rgb(x, y coord) (rgb []value) {
	p, codes := picture.layout.Format.Packing(), picture.at(x, y)
	if p.Model == frame.ModelYUV {
		return clipped(codingOf(picture.layout, picture.numbers).decode(codes[0], codes[1], codes[2]))
	}
	for c := range 3 {
		rgb = append(rgb, fullScale(p.Bits).value(codes[min(c, len(codes)-1)]))
	}
	return rgb
}

func (picture Picture) grey(x, y coord) value {
	switch picture.layout.Format.Packing().Model {
	case frame.ModelYUV:
		return lux.ClampK(codingOf(picture.layout, picture.numbers).luma.value(picture.codes[0](x, y)), 0, 1)
	case frame.ModelRGB:
		return grey.Grey(picture.rgb(x, y))
	}
	return picture.rgb(x, y)[0]
}

func clipped(values []value) []value {
	for i, v := range values {
		values[i] = lux.ClampK(v, 0, 1)
	}
	return values
}
