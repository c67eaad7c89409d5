package main

import "math"

// The scene is 18 units wide and 12 high.
const sceneWidth = 18.0

// colour is linear sRGB.
type colour [3]float64

// patches are the usual 24 colours of a photographer's chart, in encoded sRGB.
var patches = [4][6]uint32{
	{0x735244, 0xc29682, 0x627a9d, 0x576c43, 0x8580b1, 0x67bdaa},
	{0xd67e2c, 0x505ba6, 0xc15a63, 0x5e3c6c, 0x9dbc40, 0xe0a32e},
	{0x383d96, 0x469449, 0xaf363c, 0xe7c71f, 0xbb5695, 0x0885a1},
	{0xf3f3f2, 0xc8c8c8, 0xa0a0a0, 0x7a7a79, 0x555555, 0x343434},
}

// scene gives the light at a point: flat patches for colour, a star for edges, and ramps for banding.
func scene(x, y float64) colour {
	switch {
	case x >= 0.6 && x < 12.6 && y >= 0.6 && y < 8.6:
		return chart((x-0.6)/2, (y-0.6)/2)
	case math.Hypot(x-15.3, y-2.55) < 1.85:
		return star(x-15.3, y-2.55)
	case math.Hypot(x-15.3, y-6.65) < 1.85:
		return ball((x-15.3)/1.85, (y-6.65)/1.85)
	case x >= 0.7 && x < 17.2 && y >= 9 && y < 10.1:
		return hue((x - 0.7) / 16.5)
	case x >= 0.7 && x < 17.2 && y >= 10.3 && y < 11.4:
		return grey(linear((x - 0.7) / 16.5))
	}
	return backdrop(y)
}

func backdrop(y float64) colour {
	fade := 1 - y/20
	return colour{0.014 * fade, 0.018 * fade, 0.03 * fade}
}

// chart takes coordinates in which a patch and its margin are one unit square.
func chart(u, v float64) colour {
	column, dx := math.Modf(u)
	row, dy := math.Modf(v)
	const flat, corner = 0.38, 0.07
	if math.Hypot(max(math.Abs(dx-0.5)-flat, 0), max(math.Abs(dy-0.5)-flat, 0)) > corner {
		return backdrop(2*v + 0.6)
	}
	code := patches[int(row)][int(column)]
	return colour{linear(float64(code>>16) / 255), linear(float64(code>>8&0xff) / 255), linear(float64(code&0xff) / 255)}
}

func star(x, y float64) colour {
	if math.Hypot(x, y) > 0.25 && math.Sin(24*math.Atan2(y, x)) > 0 {
		return grey(0.8)
	}
	return grey(0.03)
}

// ball is a glossy orange unit sphere, lit from the upper left.
func ball(x, y float64) colour {
	z := math.Sqrt(max(0, 1-x*x-y*y))
	diffuse := 0.03 + 0.8*max(0, -0.45*x-0.55*y+0.7*z)
	gloss := 0.7 * math.Pow(max(0, -0.24*x-0.3*y+0.92*z), 80)
	return colour{diffuse + gloss, 0.25*diffuse + gloss, 0.04*diffuse + gloss}
}

func hue(turn float64) (c colour) {
	for i := range c {
		c[i] = linear(0.55 + 0.4*math.Cos(2*math.Pi*(turn-float64(i)/3)))
	}
	return c
}

func grey(level float64) colour { return colour{level, level, level} }

// linear undoes the sRGB curve.
func linear(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}
