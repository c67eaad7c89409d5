package media

import (
	"image"

	"golang.org/x/image/draw"
)

// Framing says how a picture lies on the one that it was computed from, if their sizes differ.
type Framing int

// The framings.
const (
	// Unrelated pictures of different sizes share no alpha.
	Unrelated Framing = iota
	// Centred is for a stencil that leaves out a border, or adds one.
	Centred
	// Stretched is for a resize.
	Stretched
)

// restoreAlpha gives p the source's alpha, unless p has its own.
func restoreAlpha[T sample](p planes[T], options WriteOptions) (planes[T], error) {
	if options.Source == nil || options.Source.Alpha == nil || p.channels == 4 {
		return p, nil
	}
	a, err := arrayOf(options.Source.Alpha)
	if err != nil {
		return p, err
	}
	switch alpha := quantize[T](a); {
	case alpha.bounds() == p.bounds():
		return p.withAlpha(alpha.pix), nil
	case options.Framing == Centred:
		border := alpha.bounds().Size().Sub(p.bounds().Size()).Div(2)
		return p.withAlpha(alpha.window(p.bounds().Add(border)).pix), nil
	case options.Framing == Stretched:
		return p.withAlpha(resized[T](alpha.image(), p.bounds())), nil
	}
	return p, nil
}

func resized[T sample](grey image.Image, to image.Rectangle) []T {
	out := image.NewGray16(to)
	draw.BiLinear.Scale(out, to, grey, grey.Bounds(), draw.Src, nil)
	return mapSlice(deinterleave[uint16](out.Pix, out.Stride, to.Size(), 1).pix, func(v uint16) T {
		return roundUnit[T](float64(v) / 0xffff)
	})
}
