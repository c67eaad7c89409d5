package filter_test

import (
	"strings"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/filter"
	"github.com/lux/lux/internal/luxtest"
)

// siteMean is that of the pixels of a colour within some steps along x and y together, or no more than 1 along each.
func siteMean(g grid, sites string, x, y, colour, steps int) float64 {
	var sum, count float64
	for j := -2; j <= 2; j++ {
		for i := -2; i <= 2; i++ {
			near := max(i, -i) <= 1 && max(j, -j) <= 1
			if steps > 0 {
				near = i*j == 0 && max(i+j, -i-j) == steps
			}
			if near && strings.IndexByte("RGB", sites[(x+i)&1+(y+j)&1*2]) == colour {
				sum, count = sum+g.beyond(filter.MirrorInterior, x+i, y+j, 0), count+1
			}
		}
	}
	return sum / count
}

func TestDemosaic(t *testing.T) {
	in := lux.NewInput[uint8]("in", 2)
	for pattern, sites := range map[filter.Bayer]string{filter.RGGB: "RGGB", filter.GRBG: "GRBG", filter.GBRG: "GBRG", filter.BGGR: "BGGR"} {
		target, s := luxtest.Eval, shape{w: 2 + int(pattern), h: 7, x: 3, y: -5}
		if pattern == filter.GRBG {
			target, s = luxtest.CPU, shape{w: 151, h: 21, x: 1}
		}
		b, g := noise[uint8](t, s, 1)
		near[uint8](t, compute(t, target, filter.Demosaic(in, pattern), in.Bind(b)), gridOf(g.w, g.h, 3, func(x, y, c int) float64 {
			if "RGB"[c] == sites[x&1+y&1*2] {
				return g.at(x, y, 0)
			}
			return siteMean(g, sites, x, y, c, 0)
		}), 0.5)
	}
	refused(t, filter.Demosaic(lux.NewInput[uint8]("in", 3), filter.RGGB), "a mosaic has 2")
	b, _ := noise[uint8](t, awkward[0], 1)
	refusedRun(t, filter.Demosaic(in, filter.RGGB), "at least 2×2", in.Bind(b))
}

// The paper gives each guess as the linear one, plus a gain times the Laplacian of the pixel's own colour.
func TestDemosaicWithGradients(t *testing.T) {
	const sites = "RGGB"
	in := lux.NewInput[float32]("in", 2)
	b, g := noise[float32](t, shape{w: 9, h: 6}, 1)
	near[float32](t, compute(t, luxtest.Eval, filter.Demosaic(in, filter.RGGB, filter.Cubic), in.Bind(b)), gridOf(g.w, g.h, 3, func(x, y, c int) float64 {
		own, here := strings.IndexByte("RGB", sites[x&1+y&1*2]), g.at(x, y, 0)
		at := func(i, j int) float64 { return g.beyond(filter.MirrorInterior, x+i, y+j, 0) }
		switch linear := siteMean(g, sites, x, y, c, 0); {
		case c == own:
			return here
		case own != 1:
			return linear + []float64{0.75, 0.5, 0.75}[c]*(here-siteMean(g, sites, x, y, own, 2))
		default:
			along, against := at(-2, 0)+at(2, 0), at(0, -2)+at(0, 2)
			if (c == 0) != (y%2 == 0) {
				along, against = against, along
			}
			return linear + 5.0/8*(here-(at(-1, -1)+at(1, -1)+at(-1, 1)+at(1, 1)+along-against/2)/5)
		}
	}), 1e-6)
}
