package pixels

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/preview/internal/view"
	"github.com/lux/lux/vk"
)

func open(t *testing.T, options lux.Options) *Kernels {
	k := New(options)
	t.Cleanup(func() { check(t, k.Close()) })
	return k
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filled[T buffer.Element](t *testing.T, value func(at []int) T, extents ...int) *buffer.Untyped {
	b := buffer.Must(buffer.New[T](extents...))
	check(t, b.FillFunc(value))
	return b.Untyped()
}

// screen fits a buffer to an area, and gives each pixel as 0xRRGGBB.
func screen(t *testing.T, k *Kernels, b *buffer.Untyped, width, height int) []uint32 {
	t.Helper()
	picture := buffer.Must(AsPicture(b))
	v := view.View{}.Showing(image.Rect(0, 0, width, height), Bounds(picture))
	layer, err := k.Layer(t.Context(), picture, v.Sample(v.Picture, view.Point{X: 1, Y: 1}), Plain)
	check(t, err)
	frame, controls := buffer.Must(buffer.New[uint32](width, height)), buffer.Must(buffer.New[uint32](width, height))
	check(t, k.Compose(t.Context(), Scene{View: v, Main: layer, Controls: controls, Order: vk.BGRA}, frame))
	values := buffer.Must(frame.Values())
	for i := range values {
		values[i] ^= 0xff000000
	}
	return values
}

func TestFromAfar(t *testing.T) {
	luxtest.Each(t, []string{luxtest.CPU, luxtest.Minimum}, func(t *testing.T, options lux.Options) {
		k := open(t, options)
		// Each flat area keeps its level.
		steps := screen(t, k, filled(t, func(at []int) uint8 { return uint8(at[0] / 9) }, 256*9, 3), 256*3, 1)
		for level := range uint32(256) {
			if got := steps[3*level+1]; got != level*0x010101 {
				t.Errorf("level %d shows as %06x", level, got)
			}
		}
		// The finest stripes give half of white's light, which is 188, at any ratio.
		stripes := filled(t, func(at []int) uint8 { return uint8(255 * (at[0] % 2)) }, 1000, 1000)
		for _, side := range []int{37, 131, 250, 333, 470} {
			row := screen(t, k, stripes, side, side)[side/2*side:][1 : side-1]
			if low, high := slices.Min(row)&0xff, slices.Max(row)&0xff; low < 188-10 || high > 188+10 {
				t.Errorf("at %d/1000, stripes show as %d to %d", side, low, high)
			}
		}
		if compiles := k.Compiles(); compiles > 4 {
			t.Errorf("sizes cost %d compiles", compiles)
		}
	})
}

func TestValuesOfAnyKindShow(t *testing.T) {
	k, nan := open(t, luxtest.Options(t, luxtest.CPU)), float32(math.NaN())
	for name, c := range map[string]struct {
		b    buffer.Any
		want []uint32
	}{
		"floats":       {buffer.Must(buffer.From([]float32{-1, 0.5, 7, nan}, 4, 1)), []uint32{0, 0x808080, 0xffffff, 0}},
		"a row":        {buffer.Must(buffer.From([]bool{true, false})), []uint32{0xffffff, 0}},
		"two channels": {buffer.Must(buffer.From([]int16{32767, -5, 0, 16384}, 2, 1, 2)), []uint32{0xff0000, 0x008000}},
		"many":         {buffer.Must(buffer.From([]float32{1, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 1, 1, 5, 2)), []uint32{0xffffff}},
		"alpha":        {buffer.Must(buffer.WrapInterleaved([]uint8{1, 2, 3, 255, 9, 9, 9, 0, 255, 0, 0, 128}, 3, 1, 4)), []uint32{0x010203, 0x666666, 0xb33333}},
	} {
		if got := screen(t, k, c.b.Untyped(), len(c.want), 1); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %06x, want %06x", name, got, c.want)
		}
	}
	// The colour under transparent pixels does not leak into their neighbours.
	half := buffer.Must(buffer.WrapInterleaved([]uint8{255, 0, 0, 255, 0, 255, 0, 0}, 2, 1, 4))
	if got := screen(t, k, half.Untyped(), 1, 1)[0]; got != 0xb33333 && got != 0xb23333 { // the alpha is 127.5
		t.Errorf("half-covered red shows as %06x", got)
	}
}

func TestAReducedMosaicKeepsItsColours(t *testing.T) {
	luxtest.Each(t, []string{luxtest.CPU, luxtest.Minimum}, func(t *testing.T, options lux.Options) {
		k := open(t, options)
		mosaic := filled(t, func(at []int) uint16 { return uint16(10000*(at[0]%2) + 20000*(at[1]%2) + at[0]) }, 101, 51)
		small, err := k.Reduce(t.Context(), buffer.Must(mosaic.WithMin(3, -7)), 4, true)
		check(t, err)
		if Bounds(small) != image.Rect(3, -7, 29, 7) {
			t.Fatalf("it is %v", small)
		}
		for i, v := range buffer.Must(buffer.Must(buffer.As[uint16](small)).Values()) {
			x, y := i%26, i/26
			if want := 10000*(x%2) + 20000*(y%2) + min(4*x+1+x%2, 99); int(v) != want {
				t.Fatalf("%d, %d is %d, not %d", x, y, v, want)
			}
		}
	})
}

func TestASurveyIsOfItsRegion(t *testing.T) {
	k := open(t, luxtest.Options(t, luxtest.CPU))
	ramp := filled(t, func(at []int) float32 { return []float32{float32(at[0]) / 255, float32(math.Inf(1))}[at[1]] }, 256, 2, 1)
	survey, err := k.Survey(t.Context(), ramp, image.Rect(64, 0, 128, 2))
	check(t, err)
	if got := survey.Range(); got != (Levels{64.0 / 255, 127.0 / 255}) {
		t.Errorf("the range is %v", got)
	}
	var want [128]int
	copy(want[32:], slices.Repeat([]int{1024}, 32))
	if want[127] = 32768; survey.Histogram(Plain)[0] != want {
		t.Errorf("the histogram is %v", survey.Histogram(Plain))
	}
}
