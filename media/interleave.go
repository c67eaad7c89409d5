package media

import (
	"bytes"
	"image"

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
		for c := range p.channels {
			dst := pix[y*p.width*step+c*sizeOf[T]():]
			for x, v := range p.row(y, c) {
				if sizeOf[T]() == 1 {
					dst[x*step] = byte(v)
				} else {
					dst[x*step], dst[x*step+1] = byte(uint16(v)>>8), byte(v)
				}
			}
		}
	}
	return pix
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

// pictureFromImage keeps a decoded image's depth and alpha, and turns it upright.
func pictureFromImage(img image.Image, o orientation) (*File, error) {
	size := img.Bounds().Size()
	switch m := img.(type) {
	case *image.Gray:
		return newPicture(deinterleave[uint8](m.Pix, m.Stride, size, 1), o)
	case *image.Gray16:
		return newPicture(deinterleave[uint16](m.Pix, m.Stride, size, 1), o)
	case *nrgb.Image:
		return newPicture(deinterleave[uint8](m.Pix, m.Stride, size, 3), o)
	case *image.NRGBA:
		return newPicture(deinterleave[uint8](m.Pix, m.Stride, size, 4), o)
	case *image.NRGBA64:
		return newPicture(deinterleave[uint16](m.Pix, m.Stride, size, 4), o)
	case *image.RGBA64:
		p := deinterleave[uint16](m.Pix, m.Stride, size, 4)
		p.unpremultiply()
		return newPicture(p, o)
	}
	// What remains has 8 bits: palettes, YCbCr, CMYK and premultiplied RGBA.
	return pictureFromImage(imaging.Clone(img), o)
}
