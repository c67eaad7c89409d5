package media

import (
	"image"
	"slices"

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

// RGBA gives a picture that has alpha with that as its fourth channel, and no Alpha. Any other file is returned as it is.
func (f *File) RGBA() (*File, error) {
	if f.Alpha == nil {
		return f, nil
	}
	colour, err := arrayOf(f.Buffer)
	if err != nil {
		return nil, err
	}
	alpha, err := arrayOf(f.Alpha)
	if err != nil {
		return nil, err
	}
	if len(colour.extents) == 2 {
		colour.data = slices.Repeat(colour.data, 3)
	}
	pixels, err := array{elem: colour.elem, extents: append(alpha.extents, 4), data: slices.Concat(colour.data, alpha.data)}.buffer()
	return &File{Path: f.Path, Kind: f.Kind, Buffer: pixels}, err
}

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
