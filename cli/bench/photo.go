package bench

import (
	"math"
	"math/rand/v2"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
)

// An InputFunc makes the values of an input, the same each time, in any kind of buffer.
type InputFunc func(in lux.BufferInfo, size Size) (*buffer.Untyped, error)

// Photo is a picture with gradients, edges and noise, and no black, converted
// to the input's type and rank as a picture file would be.
func Photo(in lux.BufferInfo, size Size) (*buffer.Untyped, error) {
	pixels, err := colourPhotograph(size)
	if err != nil {
		return nil, err
	}
	return convert(pixels, in)
}

func convert(pixels *buffer.Buffer[uint16], in lux.BufferInfo) (*buffer.Untyped, error) {
	return (&media.File{Path: "a synthetic photo for " + in.Name, Kind: media.KindPicture, Buffer: pixels.Untyped()}).As(in.Type, in.Rank)
}

// Moved is [Photo], but for the named input the picture has moved right by dx and down
// by dy. Its edge is repeated over what that uncovers.
func Moved(name string, dx, dy int) InputFunc {
	return func(in lux.BufferInfo, size Size) (*buffer.Untyped, error) {
		if in.Name != name {
			return Photo(in, size)
		}
		pixels, err := colourPhotograph(size)
		if err != nil {
			return nil, err
		}
		still, err := pixels.Values()
		if err != nil {
			return nil, err
		}
		err = pixels.FillFunc(func(at []int) uint16 {
			x, y := min(max(at[0]-dx, 0), size.Width-1), min(max(at[1]-dy, 0), size.Height-1)
			return still[x+size.Width*(y+size.Height*at[2])]
		})
		if err != nil {
			return nil, err
		}
		return convert(pixels, in)
	}
}

func colourPhotograph(size Size) (*buffer.Buffer[uint16], error) {
	return photograph(size, 3, math.MaxUint16, func(_, _, plane int) int { return plane })
}

// Mosaic is the scene of [Photo] through a Bayer filter, as uint16 with the given number of bits.
func Mosaic(pattern media.Pattern, bits int) InputFunc {
	// Blue differs from red in both parities, and green in one.
	colour := func(x, y, _ int) int { return (x^pattern.RedX)&1 + (y^pattern.RedY)&1 }
	return func(_ lux.BufferInfo, size Size) (*buffer.Untyped, error) {
		pixels, err := photograph(size, 1, 1<<bits-1, colour)
		if err != nil {
			return nil, err
		}
		defer pixels.Close()
		return pixels.Untyped().Slice(2, 0)
	}
}

// photograph samples the scene into planes, in the colour that each site sees.
func photograph(size Size, planes, white int, colour func(x, y, plane int) int) (*buffer.Buffer[uint16], error) {
	const noise = 0.03
	values, random := make([]uint16, 0, size.Width*size.Height*planes), seeded()
	s := newScene(random)
	for row := range size.Height * planes {
		y, plane := row%size.Height, row/size.Height
		for x := range size.Width {
			light := s.at(x, y, colour(x, y, plane)) + noise*(random.Float64()-0.5)
			values = append(values, uint16(light*float64(white)))
		}
	}
	return buffer.Wrap(values, size.Width, size.Height, planes)
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// A scene is slanted tiles of random colours under uneven light. It stays within 0.08…0.9.
type scene [16][16][3]float64

func newScene(random *rand.Rand) *scene {
	var s scene
	for i := range s {
		for j := range s[i] {
			grey := 0.16 + 0.54*random.Float64()
			for c := range s[i][j] {
				s[i][j][c] = grey + 0.2*random.Float64()
			}
		}
	}
	return &s
}

func (s *scene) at(x, y, c int) float64 {
	// Tiles are small enough that most of the patches that are checked hold an edge.
	const tile, period = 29, 1024
	i, j := uint(x+y/3)/tile, uint(y-x/5)/tile
	ramp := math.Abs(float64((x+2*y)%period)/period - 0.5)
	return s[i%uint(len(s))][j%uint(len(s))][c] * (0.5 + ramp)
}
