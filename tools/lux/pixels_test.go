package main

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
)

// writeTile saves 4×2 pixels, in which red counts from 0 by tens, and the last has the given alpha.
func writeTile(t *testing.T, path string, alpha uint8) {
	t.Helper()
	tile := image.NewNRGBA(image.Rect(0, 0, 4, 2))
	for i := range 8 {
		tile.SetNRGBA(i%4, i/4, color.NRGBA{uint8(10 * i), 100, 200, 255})
	}
	tile.Pix[len(tile.Pix)-1] = alpha
	var data strings.Builder
	if err := png.Encode(&data, tile); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(data.String()), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestMixingPixelsStainsNoOutline(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, picture := range map[string]*buffer.Buffer[uint8]{ // channel by channel
		"in.png":   buffer.Must(buffer.From([]uint8{255, 255, 255, 0, 255, 0, 255, 0}, 2, 1, 4)), // white beside a hidden red
		"half.png": buffer.Must(buffer.From([]uint8{100, 50, 100, 50, 100, 50, 102, 51}, 2, 1, 4)),
		"grey.png": buffer.Must(buffer.From([]uint8{51, 102}, 2, 1)),
	} {
		if err := media.Write(name, picture.Untyped(), media.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	white := func(alpha ...float64) []float64 { return append(slices.Repeat([]float64{255}, 3*len(alpha)), alpha...) }
	grey := func(left, right float64, alpha ...float64) []float64 {
		return append(slices.Repeat([]float64{left, right}, 3), alpha...)
	}
	for line, want := range map[string][]float64{
		"resize in.png --set width=1 --set height=1":                      {255, 255, 255, 128},
		"resize in.png --set width=4 --set height=1 --set method=nearest": {255, 255, 255, 255, 255, 255, 0, 0, 255, 255, 0, 0, 255, 255, 0, 0},
		"box in.png --set radius=1":                                       white(170, 85),
		"gaussian in.png --set sigma=1":                                   white(178, 77),
		"pyramid_down in.png":                                             white(175),
		"median in.png --set radius=4":                                    grey(255, 0, 255, 0),
		"blend grey.png in.png":                                           grey(153, 102, 255, 128),
		"blend in.png grey.png":                                           grey(153, 102, 255, 128),
		"blend_by grey.png in.png grey.png":                               grey(92, 102, 255, 153),
		"premultiply half.png":                                            grey(40, 10, 102, 51),
		"unpremultiply half.png":                                          grey(250, 250, 102, 51),
		"warp in.png --set matrix=1,0,0.25,0,1,0":                         {255, 255, 255, 255, 255, 255, 191, 64},
		"rotate in.png --set degrees=0 --set width=1":                     {255, 255, 255, 128},
	} {
		succeed(t, strings.Fields("run "+line+" -o out.npy --target eval")...)
		if got := luxtest.Floats(t, buffer.Must(media.Read("out.npy", media.Options{})).Buffer); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", line, got, want)
		}
	}
}

func TestPixelFilters(t *testing.T) {
	t.Chdir(t.TempDir())
	writeTile(t, "a.png", 255)
	writeTile(t, "holed.png", 0)
	writeArray(t, "xs.npy", []float32{3, 0.5}, 2, 1)
	writeArray(t, "ys.npy", []float32{1, 0}, 2, 1)
	writeArray(t, "cube.npy", []float32{0.2, 0.4, 0.6}, 3, 1, 1, 1)
	writeArray(t, "light.npy", []float32{1, 0, 4, 1}, 2, 2)
	if err := media.Write("table.npy", buffer.Must(buffer.From([]uint8{5, 6})).Untyped(), media.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	// Each line gives the first values of its output.
	for line, want := range map[string][]float64{
		"resize a.png --set width=2 --set method=area":                {25, 45, 100},
		"resize a.png --set height=4 --set method=nearest":            {0, 0, 10, 10, 20, 20, 30, 30, 0},
		"rotate a.png --set degrees=90 --set width=2 --set height=4":  {30, 70, 20, 60},
		"rotate holed.png --set degrees=180":                          slices.Concat([]float64{70, 60, 50, 40, 30, 20, 10, 0}, slices.Repeat([]float64{100}, 8), slices.Repeat([]float64{200}, 8), []float64{0, 255}),
		"warp a.png --set matrix=1,0,-2,0,1,0":                        {20, 30, 0, 0},
		"undistort a.png --set camera=9,9,1,0 --set distortion=0":     {0, 10, 20},
		"remap a.png xs.npy ys.npy":                                   {70, 5, 100},
		"grey a.png --set luma=bt709":                                 {86, 88},
		"to_colour_space a.png --set space=hsv":                       {149, 150},
		"from_colour_space a.png --set space=linear":                  {0, 56},
		"colour_matrix a.png --set matrix=0,0,1,0,1,0,1,0,0":          {200},
		"gamma a.png --set exponent=0.5":                              {0, 50},
		"curve a.png --set points=1,0":                                {255, 245},
		"lut a.png table.npy":                                         {5, 6, 6},
		"lut3d a.png cube.npy":                                        {51},
		"tone_map light.npy --set curve=reinhard --set stops=-64":     {0, 0},
		"over a.png holed.png --set x=-1":                             {10, 20, 30, 30, 50, 60, 60, 70},
		"over a.png a.png --set y=1":                                  {0, 10, 20, 30, 0, 10},
		"blend a.png holed.png":                                       {0, 10},
		"blend_by a.png a.png holed.png":                              {0, 10},
		"threshold_by a.png a.png --set offset=0.1 --set cut=to_zero": {0, 10, 20},
		"demosaic light.npy --set pattern=GBRG":                       {4, 4, 4, 4, 1},
		"equalize a.png":                                              {0, 36, 73},
		"equalize_tiles a.png --set tiles=1 --set limit=0":            {32, 64},
		"normalize a.png":                                             {0, 36, 73},
		"histogram a.png --set bins=4":                                {7, 1, 0, 0, 0, 8},
		"statistics a.png":                                            {0, 70, 35},
	} {
		succeed(t, strings.Fields("run "+line+" -o out.npy --target eval")...)
		got := luxtest.Floats(t, buffer.Must(media.Read("out.npy", media.Options{})).Buffer)
		if !slices.EqualFunc(got[:len(want)], want, func(a, b float64) bool { return max(a-b, b-a) < 1e-4 }) {
			t.Errorf("%s gives %v, which should start with %v", line, got, want)
		}
	}
}
