package media

import "slices"

// sample is what picture files hold.
type sample interface{ uint8 | uint16 }

// full is the value of T that means white, or opaque.
func full[T sample]() T { return ^T(0) }

// planes is a dense picture, (x, y, c) with x fastest: grey, RGB, or RGB and straight alpha.
type planes[T sample] struct {
	width, height, channels int
	pix                     []T
}

func newPlanes[T sample](width, height, channels int) planes[T] {
	return planes[T]{width, height, channels, make([]T, width*height*channels)}
}

func (p planes[T]) plane(c int) []T { return p.slice(c, 1).pix }

func (p planes[T]) row(y, c int) []T { return p.plane(c)[y*p.width:][:p.width] }

// slice is a view of count channels.
func (p planes[T]) slice(first, count int) planes[T] {
	size := p.width * p.height
	return planes[T]{p.width, p.height, count, slices.Clip(p.pix[first*size:][:count*size])}
}

// colour is a view of all but alpha.
func (p planes[T]) colour() planes[T] { return p.slice(0, min(p.channels, 3)) }

// translucent reports whether p has alpha that makes a difference.
func (p planes[T]) translucent() bool {
	return p.channels == 4 && slices.Min(p.plane(3)) != full[T]()
}

// extents gives grey two dimensions, and colour three.
func (p planes[T]) extents() []int {
	if p.channels == 1 {
		return []int{p.width, p.height}
	}
	return []int{p.width, p.height, p.channels}
}

// rgb drops alpha, and repeats grey in three channels.
func (p planes[T]) rgb() planes[T] {
	if p.channels == 1 {
		return planes[T]{p.width, p.height, 3, slices.Repeat(p.pix, 3)}
	}
	return p.colour()
}

// grey drops alpha, and reduces colour to its BT.601 luma, as JPEG does.
func (p planes[T]) grey() planes[T] {
	if p.channels == 1 {
		return p
	}
	out := newPlanes[T](p.width, p.height, 1)
	r, g, b := p.plane(0), p.plane(1), p.plane(2)
	for i := range out.pix {
		out.pix[i] = T((19595*uint32(r[i]) + 38470*uint32(g[i]) + 7471*uint32(b[i]) + 1<<15) >> 16)
	}
	return out
}

// withAlpha is p's colour with the given plane as its alpha.
func (p planes[T]) withAlpha(alpha []T) planes[T] {
	return planes[T]{p.width, p.height, 4, slices.Concat(p.rgb().pix, alpha)}
}

// unpremultiply divides colour by alpha, in place.
func (p planes[T]) unpremultiply() {
	if !p.translucent() {
		return
	}
	top := uint32(full[T]())
	for c := range 3 {
		colour := p.plane(c)
		for i, alpha := range p.plane(3) {
			if a := uint32(alpha); a != 0 {
				colour[i] = T(min((uint32(colour[i])*top+a/2)/a, top))
			}
		}
	}
}
