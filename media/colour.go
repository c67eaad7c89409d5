package media

import (
	"math"
	"slices"
	"sync"

	"github.com/kovidgoyal/go-parallel"
)

// A colourTag is a file's description of its colours.
type colourTag interface {
	// space gives nil if the tag means sRGB, or says nothing of a picture with so many channels.
	space(channels int) (*colourSpace, error)
}

// A colourSpace converts samples to sRGB.
type colourSpace struct {
	// inputs is 1 for grey, 3 for RGB and 4 for CMYK.
	inputs int
	// light gives linear sRGB, unclipped, for samples from 0 to 1. They are the start of
	// a slice of lightRoom numbers, all of which it may overwrite.
	light func([]float64) [3]float64
	// additive says that the channels' shares of the light add up, as with a matrix and curves.
	additive bool
}

const lightRoom = 8

// of is the light of one RGB or grey pixel.
func (s *colourSpace) of(rgb ...float64) [3]float64 {
	return s.light(append(rgb, make([]float64, lightRoom-len(rgb))...))
}

// toSRGB may overwrite p. Colours outside sRGB are clipped.
func toSRGB[T sample](p planes[T], s *colourSpace) (planes[T], error) {
	switch {
	case s == nil && p.channels == 4:
		return plainInks(p), nil
	case s == nil, s.isSRGB(), s.inputs == 1 && !p.neutral(): // a grey profile says nothing of colours
		return p, nil
	case s.inputs == 1 || p.channels == 1:
		return convertGrey(p.slice(0, 1), s), nil
	}
	convert := convertEach(p, s)
	if s.additive && s.inputs == 3 {
		convert = convertByTables(p, s)
	}
	if parallel.Run_in_parallel_over_range(0, convert, 0, p.width*p.height) != nil {
		return p, errDamagedProfile // as only a damaged table makes the library panic
	}
	return p.slice(0, 3), nil
}

// isSRGB reports whether s is one of the many approximations of sRGB, which should change no pixel.
func (s *colourSpace) isSRGB() bool {
	const levels, curveError, matrixError = 64, 1.0 / 255, 0.002
	if !s.additive || s.inputs == 4 {
		return false
	}
	for c := range s.inputs {
		for i := range levels + 1 {
			var pixel [3]float64
			pixel[c] = float64(i) / levels
			for k, got := range s.of(pixel[:]...) {
				own := k == c || s.inputs == 1
				if own && !(math.Abs(linearToSRGB(got)-pixel[c]) <= curveError) || !own && !(math.Abs(got) <= matrixError) {
					return false
				}
			}
		}
	}
	return true
}

// convertGrey gives grey, unless s tints it.
func convertGrey[T sample](p planes[T], s *colourSpace) planes[T] {
	const tint = 1.0 / 255
	tables, tinted := newPlanes[T](int(full[T]())+1, 1, 3), false
	for v := range tables.width {
		level := float64(v) / float64(full[T]())
		for c, light := range s.of(level, level, level) {
			tables.plane(c)[v] = encodeSRGB[T](light, srgbTable())
			tinted = tinted || math.Abs(float64(tables.plane(c)[v])-float64(tables.pix[v])) > tint*float64(full[T]())
		}
	}
	if !tinted {
		tables = tables.slice(1, 1)
	}
	return p.through(tables)
}

// convertEach gives a function that converts a range of pixels in place.
func convertEach[T sample](p planes[T], s *colourSpace) func(start, end int) {
	pixels, table := p.width*p.height, srgbTable()
	return func(start, end int) {
		room := make([]float64, lightRoom)
		for i := start; i < end; i++ {
			for c := range p.channels {
				room[c] = float64(p.pix[c*pixels+i]) / float64(full[T]())
			}
			for c, light := range s.light(room) {
				p.pix[c*pixels+i] = encodeSRGB[T](light, table)
			}
		}
	}
}

// convertByTables is convertEach for an additive space, and many times as fast.
func convertByTables[T sample](p planes[T], s *colourSpace) func(start, end int) {
	var shares [3][][3]float64
	black, table := s.of(0, 0, 0), srgbTable()
	for c := range shares {
		shares[c] = tabulate[T](func(v uint64) [3]float64 {
			var pixel [3]float64
			pixel[c] = float64(v) / float64(full[T]())
			return s.of(pixel[:]...)
		})
	}
	rgb := [3][]T{p.plane(0), p.plane(1), p.plane(2)}
	return func(start, end int) {
		for i := start; i < end; i++ {
			r, g, b := &shares[0][rgb[0][i]], &shares[1][rgb[1][i]], &shares[2][rgb[2][i]]
			for c := range 3 {
				rgb[c][i] = encodeSRGB[T](r[c]+g[c]+b[c]-2*black[c], table)
			}
		}
	}
}

// plainInks converts CMYK that has no profile, as if each ink took away just its own light.
func plainInks[T sample](p planes[T]) planes[T] {
	top, black := uint32(full[T]()), p.plane(3)
	for c := range 3 {
		plane := p.plane(c)
		for i, ink := range plane {
			plane[i] = T((uint32(^ink)*uint32(^black[i]) + top/2) / top)
		}
	}
	return p.slice(0, 3)
}

// neutral reports whether every pixel is grey.
func (p planes[T]) neutral() bool {
	return p.channels == 1 || slices.Equal(p.plane(0), p.plane(1)) && slices.Equal(p.plane(0), p.plane(2))
}

// fromSRGB is sRGB's curve, whose straight part goes on below 0.
func fromSRGB(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

func linearToSRGB(light float64) float64 {
	if light <= 0.0031308 {
		return 12.92 * light
	}
	return 1.055*math.Pow(light, 1/2.4) - 0.055
}

// srgbSteps is enough that a straight line between two is within a 16-bit step of the curve.
const srgbSteps = 1 << 13

var srgbTable = sync.OnceValue(func() *[srgbSteps + 1]float64 {
	table := new([srgbSteps + 1]float64)
	for i := range table {
		table[i] = linearToSRGB(float64(i) / srgbSteps)
	}
	return table
})

func encodeSRGB[T sample](light float64, table *[srgbSteps + 1]float64) T {
	if !(light > 0 && light < 1) {
		return roundUnit[T](light)
	}
	at := light * srgbSteps
	i := int(at)
	return T((table[i]+(at-float64(i))*(table[i+1]-table[i]))*float64(full[T]()) + 0.5)
}
