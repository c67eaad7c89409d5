package main

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/media"
)

func TestStencilsRunOnFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := media.Write("in.png", buffer.Must(buffer.From([]uint8{0, 30, 240, 60}, 4, 1)).Untyped(), media.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	wanted := map[string][]float64{
		"box --set radius=1":                      {10, 90, 110, 120},
		"box --set radius=1 --set border=wrap":    {30, 90, 110, 100},
		"median":                                  {0, 30, 60, 60},
		"convolve --set kernel=1,0 --set width=2": {0, 0, 30, 240},
		"sobel":                                  {120, 255, 120, 255},
		"dilate --set radius=0 --set radius_y=3": {0, 30, 240, 60},
		"erode":                                  {0, 0, 30, 60},
		"threshold --set level=0.2 --set cut=to_zero": {0, 0, 240, 60},
		"otsu":                        {0, 0, 255, 0},
		"integral":                    {0, 0, 0, 0, 0, 0, 0, 30, 270, 330},
		"pyramid_detail --set gain=1": {0, 30, 240, 60},
	}
	for line, want := range wanted {
		succeed(t, strings.Fields("run "+line+" in.png -o out.npy --target eval")...)
		if got := luxtest.Floats(t, buffer.Must(media.Read("out.npy", media.Options{})).Buffer); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, not %v", line, got, want)
		}
	}
	for _, e := range stencilEntries() {
		for _, choices := range []string{"type=uint8", "type=uint16 --set rank=3", "type=float32"} {
			files := cmp.Or(map[string]string{"threshold_by": " in.png in.png"}[e.Name], " in.png")
			succeed(t, strings.Fields("run "+e.Name+files+" -o out.npy --target eval --set "+choices)...)
		}
	}
	for line, words := range map[string]string{"convolve --set kernel=1,2": "not a square", "median --set radius=4 --set type=uint16": "type=uint8"} {
		if r := command(t, strings.Fields("run "+line+" in.png -o out.npy")...); r.status == 0 || !strings.Contains(r.stderr, words) {
			t.Errorf("%s: %+v", line, r)
		}
	}
}
