package planes

import (
	"fmt"
	"slices"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media/frame"
)

// An Image is a region of a Func: x, y, and perhaps c.
type Image struct {
	Func   lux.Untyped
	Region []buffer.Range
	// Any asks for code that serves any frames of a format, as [UnpackAny] does. Func must be an input whose buffer is the region.
	Any bool
}

func (im Image) numbers() numbers { return numbers{open: im.Any} }

// Channels is 1 for an image of rank 2.
func (im Image) Channels() int {
	if len(im.Region) == 3 {
		return im.Region[2].Extent
	}
	return 1
}

// Check says why the image is not grey, RGB or RGBA.
func (im Image) Check() error {
	if rank := len(im.Region); rank != 2 && rank != 3 {
		return fmt.Errorf("%s has %d dimensions, but a picture has 2 or 3", im.Func.Name(), rank)
	}
	if n := im.Channels(); n != 1 && n != 3 && n != 4 {
		return fmt.Errorf("%s has %d channels, but a picture has 1, 3 or 4", im.Func.Name(), n)
	}
	return nil
}

// sample reads a source that has the image's coordinates. A grey one serves for every colour.
func sample[T lux.Scalar](im Image, at func(...lux.Value[int32]) lux.Expr[T], x, y coord, c int) lux.Expr[T] {
	coords := []lux.Value[int32]{x.AddK(int32(im.Region[0].Min)), y.AddK(int32(im.Region[1].Min))}
	if im.Any {
		coords = []lux.Value[int32]{x.Add(im.Func.Min(0)), y.Add(im.Func.Min(1))}
	}
	if len(im.Region) == 3 {
		coords = append(coords, constant(im.Region[2].Min+min(c, im.Channels()-1)))
	}
	return at(coords...)
}

// channel gives a channel as codes that span a number of bits.
func (im Image) channel(c, bits int) func(x, y coord) code {
	if im.Func.Type() == ir.Uint8.WithBits(bits) {
		return func(x, y coord) code { return sample(im, codesOf(im.Func), x, y, c) }
	}
	unit := im.Func.ToUnit()
	return func(x, y coord) code { return fullScale(bits).code(sample(im, unit.At, x, y, c)) }
}

func (im Image) rgb(x, y coord) (rgb []value) {
	unit := im.Func.ToUnit()
	for c := range 3 {
		rgb = append(rgb, sample(im, unit.At, x, y, c))
	}
	if t := im.Func.Type(); t.IsFloat() || t.IsSigned() {
		return clipped(rgb)
	}
	return rgb
}

// Encode gives an image that passes Check as a picture of its size. Each chroma sample is the mean of the pixels that it covers.
// A grey image becomes a mosaic as in [FromComponents], and a coloured one by keeping one colour of each pixel.
func Encode(l frame.Layout, im Image) Picture {
	p, picture := l.Format.Packing(), Picture{layout: l, numbers: im.numbers()}
	switch {
	case p.Model == frame.ModelYUV:
		picture.codes = encodeYUV(l, im)
	case p.Model == frame.ModelRGB:
		for c := range p.Components {
			picture.codes = append(picture.codes, im.channel(c, p.Bits))
		}
		if p.HasAlpha() && im.Channels() < 4 {
			picture.codes[3] = func(_, _ coord) code { return lux.K(uint16(fullScale(p.Bits).top)) }
		}
	case p.Model == frame.ModelMosaic && im.Channels() == 1:
		return FromComponents(l, im)
	case p.Model == frame.ModelMosaic:
		picture.codes = append(picture.codes, func(x, y coord) code {
			offRed := x.AddK(int32(p.Pattern.RedX)).ModK(2).Add(y.AddK(int32(p.Pattern.RedY)).ModK(2))
			return lux.Mux(offRed, im.channel(0, p.Bits)(x, y), im.channel(1, p.Bits)(x, y), im.channel(2, p.Bits)(x, y))
		})
	case im.Channels() == 1:
		picture.codes = append(picture.codes, im.channel(0, p.Bits))
	default:
		picture.codes = append(picture.codes, func(x, y coord) code { return fullScale(p.Bits).code(grey.Grey(im.rgb(x, y))) })
	}
	return picture
}

func encodeYUV(l frame.Layout, im Image) []func(x, y coord) code {
	p, c := l.Format.Packing(), codingOf(l, im.numbers())
	if im.Channels() == 1 {
		neutral := func(_, _ coord) code { return lux.K(uint16(c.chroma.Zero)) }
		return []func(x, y coord) code{func(x, y coord) code { return c.luma.code(im.rgb(x, y)[0]) }, neutral, neutral}
	}
	// Every plane reads this one narrow Func, so the image itself need not be stored.
	full, _ := defineCodes("ycbcr", p.ElementBytes(), func(x, y coord) []code { return c.encode(im.rgb(x, y)) })
	within := im.numbers().within
	mean := func(component, across, down int) func(x, y coord) code {
		return func(x, y coord) code {
			n := across * down
			sum := lux.K(uint16(n / 2))
			for i := range n {
				sum = sum.Add(codesOf(full)(within(x, across, i%across, l.Width), within(y, down, i/across, l.Height), constant(component)))
			}
			return sum.DivK(uint16(n))
		}
	}
	return []func(x, y coord) code{mean(0, 1, 1), mean(1, p.SubX, p.SubY), mean(2, p.SubX, p.SubY)}
}

// FromComponents is the inverse of [Picture.Component], for images of the components' sizes. Codes saturate.
func FromComponents(l frame.Layout, components ...Image) Picture {
	picture, bits := Picture{layout: l, numbers: components[0].numbers()}, l.Format.Packing().Bits
	for _, im := range components {
		component := im.channel(0, bits)
		if t := im.Func.Type(); !t.IsFloat() && t != ir.Uint8.WithBits(bits) {
			codes := lux.As[float32](im.Func.Cast(ir.Float32))
			component = func(x, y coord) code { return fullScale(bits).truncated(sample(im, codes.At, x, y, 0).AddK(0.5)) }
		}
		picture.codes = append(picture.codes, component)
	}
	return picture
}

// In gives a Y′CbCr picture in another layout of its size. Its codes stay as they are if they mean the same there.
func (picture Picture) In(l frame.Layout) Picture {
	from, to := picture.layout.Format.Packing(), l.Format.Packing()
	if to.Model == frame.ModelYUV && from.SubX == to.SubX && from.SubY == to.SubY && codingOf(picture.layout, numbers{}) == codingOf(l, numbers{}) {
		return Picture{l, picture.codes, picture.numbers}
	}
	rgb := defineChannels("rgb", picture.rgb)
	return Encode(l, Image{Func: rgb.Untyped(), Region: []buffer.Range{{Extent: l.Width}, {Extent: l.Height}, {Extent: 3}}})
}

// WithAlphaOf gives the picture the alpha of another, if both have one and their sizes are the same.
func (picture Picture) WithAlphaOf(other Picture) Picture {
	l, from, to := picture.layout, other.layout.Format.Packing(), picture.layout.Format.Packing()
	if from.HasAlpha() && to.HasAlpha() && l.Width == other.layout.Width && l.Height == other.layout.Height {
		picture.codes = append(slices.Clone(picture.codes[:3]), func(x, y coord) code {
			return fullScale(to.Bits).code(fullScale(from.Bits).value(other.codes[3](x, y)))
		})
	}
	return picture
}
