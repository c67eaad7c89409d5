package media

import (
	"bytes"
	"context"
	"errors"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/lux/lux/buffer"
)

// scene has bands that suit each of PNG's filters, with noise.
func scene[T sample](width, height, channels int) planes[T] {
	p, random := newPlanes[T](width, height, channels), rand.New(rand.NewPCG(1, 2))
	for i := range p.pix {
		x, y := i%width, i/width
		p.pix[i] = T([]int{y * y, x * x, (x+y)/4 + random.IntN(9), x/7*31 + y/3*17}[y/8%4])
	}
	return p
}

func TestStripsOfPNGJoinWithoutLoss(t *testing.T) {
	for _, want := range []*buffer.Untyped{
		buffer.Must(scene[uint8](1001, 600, 3).buffer()), buffer.Must(scene[uint16](stripPixels+1, 2, 1).buffer()), buffer.Must(scene[uint16](1, 300, 3).buffer()),
	} {
		got := load(t, written(t, "a.png", want, WriteOptions{})).Buffer
		equal(t, true, bytes.Equal(buffer.Must(want.Bytes()), buffer.Must(got.Bytes())))
	}
}

func TestStripsOfJPEGDecodeAsOnePictureWould(t *testing.T) {
	for _, p := range []planes[uint8]{scene[uint8](1001, 600, 3), scene[uint8](32769, 75, 1)} { // in which the markers' numbers wrap
		var strips, whole bytes.Buffer
		must(t, writeJPEG(&strips, p))
		must(t, jpeg.Encode(&whole, p.image(), &jpeg.Options{Quality: jpegQuality}))
		want, got := load(t, save(t, whole.Bytes())).Buffer, load(t, save(t, strips.Bytes())).Buffer
		equal(t, true, bytes.Equal(buffer.Must(want.Bytes()), buffer.Must(got.Bytes())))
	}
}

func TestACancelledWriteLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := t.TempDir()
	for _, extension := range Extensions() {
		if err := WriteContext(ctx, filepath.Join(dir, "a"+extension), ramp[uint8](4, 4), WriteOptions{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", extension, err)
		}
	}
	equal(t, 0, len(buffer.Must(os.ReadDir(dir))))
}

func TestPixelsAreEstimatedFromTheHeader(t *testing.T) {
	for _, extension := range Extensions() {
		if n := EstimatePixels(written(t, "a"+extension, wrap(make([]uint8, 300*200), 300, 200), WriteOptions{})); n < 60000 || n > 200000 {
			t.Errorf("%s: %d", extension, n)
		}
	}
	equal(t, 0, EstimatePixels(t.TempDir()))
}

// BenchmarkFiles times each side of a pipeline on 12 megapixels.
func BenchmarkFiles(b *testing.B) {
	picture := buffer.Must(scene[uint8](4000, 3000, 3).buffer())
	for _, name := range []string{"a.jpg", "a.png"} {
		path := filepath.Join(b.TempDir(), name)
		write := func() error { return Write(path, picture, WriteOptions{}) }
		read := func() error { _, err := Read(path, Options{}); return err }
		for i, work := range []func() error{write, read} {
			b.Run([]string{"write/", "read/"}[i]+name, func(b *testing.B) {
				if err := write(); err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					if err := work(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
