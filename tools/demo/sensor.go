package main

import (
	"math"
	"math/rand/v2"

	"github.com/lux/lux/internal/dng"
)

// The imaginary 14-bit sensor. Its filters overlap and green is the most sensitive, as in a real one,
// so the frame looks dull and green until it is developed.
const black, white = 512, 16383

var (
	sensitivity = [3]float64{0.48, 1, 0.66}
	crosstalk   = [3][3]float64{{0.68, 0.28, 0.04}, {0.10, 0.74, 0.16}, {0.03, 0.25, 0.72}} // sRGB to filters
	xyzToSRGB   = [3][3]float64{{3.2406, -1.5372, -0.4986}, {-0.9689, 1.8758, 0.0415}, {0.0557, -0.2040, 1.0570}}
)

// photograph exposes an RGGB sensor to the scene.
func photograph(width, height int) *dng.Frame {
	noise := rand.New(rand.NewPCG(1, 2))
	samples := make([]uint16, width*height)
	for y := range height {
		for x := range width {
			signal := (white - black) * exposure(x, y, sceneWidth/float64(width))
			signal += noise.NormFloat64() * math.Sqrt(4+signal/8) // read noise and shot noise
			samples[y*width+x] = uint16(max(0, min(black+signal+0.5, white)))
		}
	}
	return &dng.Frame{
		Width: width, Height: height, Samples: samples, Pattern: "RGGB",
		Black: [4]uint16{black, black, black, black}, White: white,
		Neutral: sensitivity, XYZToCamera: xyzToCamera(),
	}
}

// exposure is the light that the site at (x, y) gathers. Its taps reach past the site, like an anti-aliasing filter.
func exposure(x, y int, pitch float64) float64 {
	filter := x%2 + y%2
	taps := [...][2]float64{{-0.2, -0.7}, {0.7, -0.2}, {0.2, 0.7}, {-0.7, 0.2}, {0, 0}}
	var sum float64
	for _, tap := range taps {
		light := scene((float64(x)+0.5+tap[0])*pitch, (float64(y)+0.5+tap[1])*pitch)
		for c, weight := range crosstalk[filter] {
			sum += weight * light[c]
		}
	}
	return sensitivity[filter] * sum / float64(len(taps))
}

func xyzToCamera() (m [9]float64) {
	for i := range m {
		row, column := i/3, i%3
		for k := range 3 {
			m[i] += sensitivity[row] * crosstalk[row][k] * xyzToSRGB[k][column]
		}
	}
	return m
}
