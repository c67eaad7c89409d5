package buffer_test

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/lux/lux/buffer"
)

var (
	frame = image.Rect(-2, 1, 300, 9)
	inset = image.Rect(3, 3, 290, 8)
)

type subImager interface {
	draw.Image
	SubImage(image.Rectangle) image.Image
}

// painted gives an inset of img, in which neighbouring pixels differ.
func painted(img subImager) image.Image {
	for y := frame.Min.Y; y < frame.Max.Y; y++ {
		for x := frame.Min.X; x < frame.Max.X; x++ {
			img.Set(x, y, color.NRGBA64{R: uint16(x * 2001), G: uint16(y * 3001), B: uint16(x * y * 77), A: 0xf0f1})
		}
	}
	return img.SubImage(inset)
}

func samePixels(t *testing.T, got, want image.Image) {
	t.Helper()
	if got.Bounds() != want.Bounds() {
		t.Fatalf("the %T covers %v, want %v", got, got.Bounds(), want.Bounds())
	}
	for y := want.Bounds().Min.Y; y < want.Bounds().Max.Y; y++ {
		for x := want.Bounds().Min.X; x < want.Bounds().Max.X; x++ {
			if got.At(x, y) != want.At(x, y) {
				t.Fatalf("the %T has %v at %d,%d, want %v", got, got.At(x, y), x, y, want.At(x, y))
			}
		}
	}
}

func roundTrip[T uint8 | uint16, I image.Image](t *testing.T, blank subImager, to func(*buffer.Buffer[T]) (I, error)) {
	img := painted(blank)
	b := buffer.Must(buffer.FromImage[T](img))
	samePixels(t, buffer.Must(to(buffer.Must(b.ToPlanar()))), img)
	samePixels(t, buffer.Must(to(b)), img)
}

func TestImagesRoundTrip(t *testing.T) {
	roundTrip(t, image.NewGray(frame), buffer.ToGray)
	roundTrip(t, image.NewGray16(frame), buffer.ToGray16)
	roundTrip(t, image.NewRGBA(frame), buffer.ToRGBA)
	roundTrip(t, image.NewNRGBA(frame), buffer.ToNRGBA)
	roundTrip(t, image.NewRGBA64(frame), buffer.ToRGBA64)
	roundTrip(t, image.NewNRGBA64(frame), buffer.ToNRGBA64)
}

func TestSixteenBitSamplesAreNumbers(t *testing.T) {
	holds(t, buffer.Must(buffer.FromImage[uint16](&image.Gray16{Pix: []uint8{1, 2}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)})), 0x0102)
	opaque := buffer.Must(buffer.ToNRGBA64(buffer.Must(buffer.From([]uint16{1, 2, 0x0300}, 1, 1, 3))))
	if got := opaque.At(0, 0); got != (color.NRGBA64{1, 2, 0x0300, 0xffff}) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyWritableGoMemoryIsShared(t *testing.T) {
	fresh := func(options buffer.Options) *buffer.Buffer[uint8] {
		return buffer.Must(buffer.NewWith[uint8](options, 4, 4))
	}
	for name, c := range map[string]struct {
		b      *buffer.Buffer[uint8]
		shared bool
	}{
		"allocated":  {fresh(buffer.Options{}), true},
		"cropped":    {buffer.Must(fresh(buffer.Options{}).Crop(0, 0, 2)), true},
		"wrapped":    {buffer.Must(buffer.WrapImage(image.NewGray(image.Rect(0, 0, 4, 4)))), true},
		"flipped":    {buffer.Must(fresh(buffer.Options{}).Flip(1)), false},
		"read-only":  {buffer.Must(fresh(buffer.Options{}).ReadOnly()), false},
		"not Go's":   {fresh(buffer.Options{Allocator: new(countingAllocator)}), false},
		"transposed": {fresh(buffer.Options{Order: []int{1, 0}}), false},
	} {
		img := buffer.Must(buffer.ToGray(c.b))
		img.SetGray(1, 1, color.Gray{Y: 9})
		if shared := buffer.Must(c.b.At(1, 1)) == 9; shared != c.shared {
			t.Errorf("%s: shared is %v", name, shared)
		}
		if overlap := buffer.Overlap(c.b.Untyped(), buffer.Must(buffer.WrapImage(img)).Untyped()); overlap != c.shared {
			t.Errorf("%s: overlap is %v", name, overlap)
		}
	}
}

func TestYCbCr(t *testing.T) {
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		whole := image.NewYCbCr(image.Rect(1, 1, 600, 9), ratio)
		for i, plane := range [][]uint8{whole.Y, whole.Cb, whole.Cr} {
			for j := range plane {
				plane[j] = uint8(j * (2*i + 3))
			}
		}
		img := whole.SubImage(image.Rect(3, 3, 599, 8)).(*image.YCbCr)
		planes := buffer.Must(buffer.WrapYCbCr(img))
		back := buffer.Must(planes.Image())
		if samePixels(t, back, img); &back.Y[0] != &img.Y[0] || &back.Cr[0] != &img.Cr[0] {
			t.Errorf("%v was copied", ratio)
		}
		planes.Cr = buffer.Must(planes.Cr.Copy()) // with another stride than Cb's
		samePixels(t, buffer.Must(planes.Image()), img)
		planes.Cb = buffer.Must(planes.Cb.Translate(0, 1))
		is(t, failure(planes.Image()), buffer.ErrShape)
	}
}

func TestBadImages(t *testing.T) {
	is(t, failure(buffer.WrapImage(image.NewGray16(frame))), buffer.ErrType)
	is(t, failure(buffer.WrapImage(image.NewCMYK(frame))), buffer.ErrType)
	is(t, failure(buffer.WrapImage((*image.Gray)(nil))), buffer.ErrType)
	is(t, failure(buffer.FromImage[uint8](image.NewGray16(frame))), buffer.ErrType)
	is(t, failure(buffer.FromImage[uint16](&image.Gray16{Pix: []uint8{1}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)})), buffer.ErrShape)
	is(t, failure(buffer.ToRGBA(buffer.Must(buffer.New[uint8](2, 2)))), buffer.ErrShape)
	is(t, failure(buffer.ToGray(buffer.Must(buffer.New[uint8](2)))), buffer.ErrRank)
	is(t, failure(buffer.ToGray(nil)), buffer.ErrClosed)
}
