package media

import (
	"image"
	"slices"
)

// sample is what picture files hold.
type sample interface{ uint8 | uint16 }

// full is the value of T that means white, or opaque.
func full[T sample]() T { return ^T(0) }

// planes is a dense picture, (x, y, c) with x fastest: grey, RGB, or four channels.
// The fourth is straight alpha, unless it is the colour of a [stored].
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

// opaque reports whether p, as alpha, makes no difference.
func (p planes[T]) opaque() bool { return p.channels == 0 || slices.Min(p.pix) == full[T]() }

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

// unpremultiply divides by alpha, in place.
func (p planes[T]) unpremultiply(alpha []T) {
	top := uint32(full[T]())
	for c := range p.channels {
		colour := p.plane(c)
		for i, opacity := range alpha {
			if a := uint32(opacity); a != 0 {
				colour[i] = T(min((uint32(colour[i])*top+a/2)/a, top))
			}
		}
	}
}

// stretch makes samples that run up to top fill their type, in place.
func (p planes[T]) stretch(top int) {
	if top == int(full[T]()) {
		return
	}
	table := tabulate[T](func(v uint64) T { return T(rescale(v, uint64(top), uint64(full[T]()))) })
	for i, v := range p.pix {
		p.pix[i] = table[v]
	}
}

// through looks a plane of indices up in each channel of a palette.
func (p planes[T]) through(palette planes[T]) planes[T] {
	out := newPlanes[T](p.width, p.height, palette.channels)
	for c := range palette.channels {
		plane, table := out.plane(c), palette.plane(c)
		for i, index := range p.pix {
			plane[i] = table[index]
		}
	}
	return out
}

func (p planes[T]) bounds() image.Rectangle { return image.Rect(0, 0, p.width, p.height) }

// window copies a rectangle of p. What lies outside p is 0.
func (p planes[T]) window(r image.Rectangle) planes[T] {
	out, both := newPlanes[T](r.Dx(), r.Dy(), p.channels), r.Intersect(p.bounds())
	for c := range p.channels {
		for y := both.Min.Y; y < both.Max.Y; y++ {
			copy(out.row(y-r.Min.Y, c)[both.Min.X-r.Min.X:], p.row(y, c)[both.Min.X:both.Max.X])
		}
	}
	return out
}
