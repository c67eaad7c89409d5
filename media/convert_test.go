package media

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/ir"
)

func TestAs(t *testing.T) {
	grey := &File{Kind: KindPicture, Buffer: wrap([]uint8{0, 51, 255}, 3, 1)}
	colour := &File{Kind: KindPicture, Buffer: wrap([]uint16{0xffff, 0x8080, 0, 0x8080, 0, 0x8080}, 2, 1, 3)}
	for _, c := range []struct {
		from *File
		want *buffer.Untyped
	}{
		{grey, grey.Buffer},
		{grey, wrap([]uint16{0, 0x3333, 0xffff}, 3, 1)},
		{grey, wrap([]int8{0, 25, 127}, 3, 1)},
		{grey, wrap([]uint64{0, math.MaxUint64 / 5, math.MaxUint64}, 3, 1)},
		{grey, wrap([]bool{false, false, true}, 3, 1)},
		{grey, wrap(slices.Repeat([]float32{0, 0.2, 1}, 3), 3, 1, 3)},
		{colour, wrap([]uint8{255, 128, 0, 128, 0, 128}, 2, 1, 3)},
		{colour, wrap([]uint8{76, 128}, 2, 1)},
	} {
		got, err := c.from.As(c.want.Type(), c.want.Rank())
		must(t, err)
		sameBuffer(t, c.want, got)
	}
}

func TestEightBitsSurviveEveryWiderType(t *testing.T) {
	f := &File{Kind: KindPicture, Buffer: ramp[uint8](16, 16)}
	for _, elem := range append(slices.Collect(maps.Values(npyTypes)), ir.BFloat16) {
		if elem.Bytes() > 1 {
			path := written(t, "a.pgm", buffer.Must(f.As(elem, 2)), WriteOptions{Bits: 8})
			sameBuffer(t, f.Buffer, load(t, path).Buffer)
		}
	}
}

func TestAsMatchesNumPysConversion(t *testing.T) {
	picture := load(t, fixtures.Path(t, "workloads/rgb_192x320.png"))
	for _, name := range []string{"rgb_u8.npy", "rgb_u16.npy"} {
		want := load(t, fixtures.Path(t, "workloads/"+name)).Buffer
		sameBuffer(t, want, buffer.Must(picture.As(want.Type(), 3)))
	}
}

func TestArraysAreNotConverted(t *testing.T) {
	f := load(t, save(t, npyFile("|u1", false, "(1, 2)", "ab")))
	_, err := f.As(ir.Float32, 3)
	refused(t, err, "input.JPG", "the array is uint8 with 2 dimensions, but float32 with 3 is needed")
}
