package camera

import (
	"image"
	"slices"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
)

func TestBalanceAtMakesAPlaceGrey(t *testing.T) {
	// GRBG, with red at a half of green and blue at a quarter. Past x = 40, green is blown out.
	mosaic := buffer.Must(buffer.New[uint16](64, 32))
	err := mosaic.FillFunc(func(at []int) uint16 {
		return 100 + [2][2]uint16{{400, 200}, {100, 400}}[at[1]%2][at[0]%2]*uint16(1+2*(at[0]/40))
	})
	if err != nil {
		t.Fatal(err)
	}
	file := &media.File{Buffer: mosaic.Untyped(), Raw: &media.Raw{Pattern: media.Pattern{RedX: 1}, Black: 100, White: 1023}}
	for at, want := range map[image.Point][]float32{{15, 16}: {2, 1, 4}, {0, 0}: {2, 1, 4}, {50, 16}: nil, {-50, 16}: nil} {
		if got := BalanceAt(file, at); !slices.Equal(got, want) {
			t.Errorf("at %v, the balance is %v, not %v", at, got, want)
		}
	}
}
