package media

// orientation says how stored samples map to an upright picture. Its bits are those of LibRaw's "flip".
type orientation int

const (
	mirrorX orientation = 1 << iota
	mirrorY
	transpose
)

// exifOrientation translates the EXIF tag's value. One that is not valid means upright.
func exifOrientation(value int) orientation {
	return map[int]orientation{
		2: mirrorX, 3: mirrorX | mirrorY, 4: mirrorY,
		5: transpose, 6: transpose | mirrorY, 7: transpose | mirrorX | mirrorY, 8: transpose | mirrorX,
	}[value]
}

// size is the upright size of samples stored as width×height.
func (o orientation) size(width, height int) (int, int) {
	if o&transpose != 0 {
		return height, width
	}
	return width, height
}

// stored is the position, among samples stored as width×height, of the upright (x, y).
func (o orientation) stored(x, y, width, height int) (int, int) {
	x, y = o.size(x, y)
	if o&mirrorX != 0 {
		x = width - 1 - x
	}
	if o&mirrorY != 0 {
		y = height - 1 - y
	}
	return x, y
}

// upright returns p as it is meant to be seen.
func (p planes[T]) upright(o orientation) planes[T] {
	if o == 0 {
		return p
	}
	offset := func(x, y int) int {
		x, y = o.stored(x, y, p.width, p.height)
		return y*p.width + x
	}
	step := offset(1, 0) - offset(0, 0)
	width, height := o.size(p.width, p.height)
	out := newPlanes[T](width, height, p.channels)
	// Narrow strips keep the rows that a transposition reads in cache.
	const strip = 64
	for c := range p.channels {
		src := p.plane(c)
		for left := 0; left < width; left += strip {
			for y := range height {
				dst, at := out.row(y, c)[left:min(left+strip, width)], offset(left, y)
				for x := range dst {
					dst[x] = src[at+x*step]
				}
			}
		}
	}
	return out
}
