package media

import (
	"bytes"
	"image"
	"image/color"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/nrgb"
)

// Go's images and PNM files share one layout: channels interleaved, and 16-bit samples big-endian.

// deinterleave splits rows that start stride bytes apart into planes.
func deinterleave[T sample](pix []byte, stride int, size image.Point, channels int) planes[T] {
	p := newPlanes[T](size.X, size.Y, channels)
	step := channels * sizeOf[T]()
	for y := range p.height {
		for c := range channels {
			src, dst := pix[y*stride+c*sizeOf[T]():], p.row(y, c)
			for x := range dst {
				if sizeOf[T]() == 1 {
					dst[x] = T(src[x*step])
				} else {
					dst[x] = T(uint16(src[x*step])<<8 | uint16(src[x*step+1]))
				}
			}
		}
	}
	return p
}

// interleave packs p into pixels of the given number of channels. A channel that p lacks is full.
func (p planes[T]) interleave(channels int) []byte {
	step := channels * sizeOf[T]()
	pix := bytes.Repeat([]byte{0xff}, p.width*p.height*step)
	for y := range p.height {
		p.interleaveRow(pix[y*p.width*step:], y, channels)
	}
	return pix
}

func (p planes[T]) interleaveRow(pix []byte, y, channels int) {
	step := channels * sizeOf[T]()
	for c := range p.channels {
		dst := pix[c*sizeOf[T]():]
		for x, v := range p.row(y, c) {
			if sizeOf[T]() == 1 {
				dst[x*step] = byte(v)
			} else {
				dst[x*step], dst[x*step+1] = byte(uint16(v)>>8), byte(v)
			}
		}
	}
}

// image returns p as the type of Go image that the encoders have fast paths for.
func (p planes[T]) image() image.Image {
	bounds, wide := image.Rect(0, 0, p.width, p.height), sizeOf[T]() == 2
	switch {
	case p.channels == 1 && wide:
		return &image.Gray16{Pix: p.interleave(1), Stride: 2 * p.width, Rect: bounds}
	case p.channels == 1:
		return &image.Gray{Pix: p.interleave(1), Stride: p.width, Rect: bounds}
	case wide:
		return &image.NRGBA64{Pix: p.interleave(4), Stride: 8 * p.width, Rect: bounds}
	}
	return &image.NRGBA{Pix: p.interleave(4), Stride: 4 * p.width, Rect: bounds}
}

// rasterOf keeps a decoded image's depth and alpha. With grey, its three colours are known to be equal.
func rasterOf(img image.Image, grey bool) raster {
	size := img.Bounds().Size()
	switch m := img.(type) {
	case *image.Gray16:
		return stored[uint16]{colour: deinterleave[uint16](m.Pix, m.Stride, size, 1)}
	case *image.NRGBA64:
		return splitAlpha(deinterleave[uint16](m.Pix, m.Stride, size, 4)).greyIf(grey)
	case *image.RGBA64: // which decoders give only for opaque pictures
		return splitAlpha(deinterleave[uint16](m.Pix, m.Stride, size, 4))
	}
	return narrowRaster(img).greyIf(grey)
}

// narrowRaster is rasterOf for an image of 8 bits.
func narrowRaster(img image.Image) stored[uint8] {
	size := img.Bounds().Size()
	switch m := img.(type) {
	case *image.Gray:
		return stored[uint8]{colour: deinterleave[uint8](m.Pix, m.Stride, size, 1)}
	case *nrgb.Image:
		return stored[uint8]{colour: deinterleave[uint8](m.Pix, m.Stride, size, 3)}
	case *image.CMYK:
		return stored[uint8]{colour: deinterleave[uint8](m.Pix, m.Stride, size, 4)}
	case *image.NRGBA:
		return splitAlpha(deinterleave[uint8](m.Pix, m.Stride, size, 4))
	case *image.Paletted:
		return throughPalette(deinterleave[uint8](m.Pix, m.Stride, size, 1), m.Palette)
	case *image.NYCbCrA:
		return stored[uint8]{narrowRaster(&m.YCbCr).colour, deinterleave[uint8](m.A, m.AStride, size, 1)}
	}
	return narrowRaster(imaging.Clone(img))
}

func throughPalette(indices planes[uint8], palette color.Palette) stored[uint8] {
	tables := newPlanes[uint8](256, 1, 4)
	for i, entry := range palette {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		for channel, level := range []uint8{c.R, c.G, c.B, c.A} {
			tables.plane(channel)[i] = level
		}
	}
	grey := tables.neutral()
	return splitAlpha(indices.through(tables)).greyIf(grey)
}

func splitAlpha[T sample](rgba planes[T]) stored[T] {
	return stored[T]{rgba.slice(0, 3), rgba.slice(3, 1)}
}

func (s stored[T]) greyIf(grey bool) stored[T] {
	if grey {
		s.colour = s.colour.slice(0, 1)
	}
	return s
}

// unpackBits fills samples from numbers of so many bits, the highest bit first.
func unpackBits[T sample](samples []T, packed []byte, bits int) {
	var pending uint32
	have := 0
	for i := range samples {
		for ; have < bits; have += 8 {
			pending, packed = pending<<8|uint32(packed[0]), packed[1:]
		}
		have -= bits
		samples[i] = T(pending >> have & (1<<bits - 1))
	}
}
