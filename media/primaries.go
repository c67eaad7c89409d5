package media

import (
	"errors"
	"fmt"
	"math"

	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// Some files describe their colours with a few numbers or a name, in place of a profile.

// xy is a chromaticity.
type xy struct{ x, y float64 }

type primaries struct{ white, red, green, blue xy }

var (
	d65           = xy{0.3127, 0.3290}
	srgbPrimaries = primaries{d65, xy{0.64, 0.33}, xy{0.30, 0.60}, xy{0.15, 0.06}}
)

// A curve takes a sample, from 0 to 1, to linear light.
type curve func(float64) float64

func gamma(exponent float64) curve { return func(v float64) float64 { return math.Pow(v, exponent) } }

// adobeRGB is the colourTag of that space.
type adobeRGB struct{}

func (adobeRGB) space(int) (*colourSpace, error) {
	return newColourSpace(primaries{d65, xy{0.64, 0.33}, xy{0.21, 0.71}, xy{0.15, 0.06}}, gamma(563.0/256))
}

// codedPrimaries and codedCurves are by their numbers in ITU-T H.273, where 2 is "unspecified".
var (
	codedPrimaries = map[byte]primaries{
		1: srgbPrimaries, 2: srgbPrimaries,
		5:  {d65, xy{0.64, 0.33}, xy{0.29, 0.60}, xy{0.15, 0.06}},                    // PAL
		6:  {d65, xy{0.630, 0.340}, xy{0.310, 0.595}, xy{0.155, 0.070}},              // NTSC
		9:  {d65, xy{0.708, 0.292}, xy{0.170, 0.797}, xy{0.131, 0.046}},              // BT.2020
		11: {xy{0.314, 0.351}, xy{0.680, 0.320}, xy{0.265, 0.690}, xy{0.150, 0.060}}, // DCI-P3
		12: {d65, xy{0.680, 0.320}, xy{0.265, 0.690}, xy{0.150, 0.060}},              // Display P3
	}
	// Video's curves (1, 6, 14 and 15) are a camera's. What they record is shown as sRGB is.
	codedCurves = map[byte]curve{
		1: fromSRGB, 2: fromSRGB, 6: fromSRGB, 13: fromSRGB, 14: fromSRGB, 15: fromSRGB,
		4: gamma(2.2), 5: gamma(2.8), 8: gamma(1),
	}
)

func codedSpace(primariesCode, curveCode byte, fullRange bool) (*colourSpace, error) {
	const pq, hlg = 16, 18
	p, known := codedPrimaries[primariesCode]
	c := codedCurves[curveCode]
	switch {
	case curveCode == pq || curveCode == hlg:
		return nil, errors.New("it has high dynamic range (PQ or HLG), which is not supported")
	case !known || c == nil:
		return nil, fmt.Errorf("its colours (cICP primaries %d, transfer %d) are not supported", primariesCode, curveCode)
	case fullRange:
		return newColourSpace(p, c)
	}
	return newColourSpace(p, func(v float64) float64 { return c(max(0, (255*v-16)/219)) })
}

func newColourSpace(p primaries, c curve) (*colourSpace, error) {
	from, err := p.toCones()
	if err != nil {
		return nil, errors.New("its primary colours are impossible")
	}
	to, _ := srgbPrimaries.toCones()
	back, _ := to.Inverted()
	m := back.Multiply(from)
	return &colourSpace{inputs: 3, additive: true, light: func(v []float64) (rgb [3]float64) {
		rgb[0], rgb[1], rgb[2] = m.Transform(c(v[0]), c(v[1]), c(v[2]))
		return rgb
	}}, nil
}

// bradford takes XYZ to the eye's responses, which adapt to a white independently.
var bradford = icc.Matrix3{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}

// toCones is the matrix from linear RGB to the responses of an eye that has adapted to p's white.
func (p primaries) toCones() (icc.Matrix3, error) {
	xyz := func(c xy) [3]float64 { return [3]float64{c.x, c.y, 1 - c.x - c.y} }
	rows := icc.Matrix3{xyz(p.red), xyz(p.green), xyz(p.blue)}
	m := bradford.Multiply(rows.Transpose())
	inverse, err := m.Inverted()
	var white [3]float64
	for i := range white {
		white[i] = icc.Dot(bradford[i], xyz(p.white))
	}
	for row := range m {
		for column := range m[row] {
			m[row][column] *= icc.Dot(inverse[column], white) / white[row]
		}
		if white[row] <= 0 {
			err = errors.New("no such white")
		}
	}
	return m, err
}
