package media

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/ir"
)

// rgba16 is a picture's red, green, blue and alpha planes.
func rgba16(t *testing.T, f *File) []uint16 {
	t.Helper()
	alpha := slices.Repeat([]uint16{0xffff}, f.Buffer.Width()*f.Buffer.Height())
	if f.Alpha != nil {
		alpha = quantize[uint16](buffer.Must(arrayOf(f.Alpha))).pix
	}
	return append(values[uint16](t, buffer.Must(f.As(ir.Uint16, 3))), alpha...)
}

// meanDifference compares two pictures, in 8-bit steps.
func meanDifference(t *testing.T, a, b *File) float64 {
	t.Helper()
	if a.Buffer.Width() != b.Buffer.Width() || a.Buffer.Height() != b.Buffer.Height() {
		t.Fatalf("%s is %v, but %s is %v", a.Path, a.Buffer, b.Path, b.Buffer)
	}
	var sum float64
	left, right := rgba16(t, a), rgba16(t, b)
	for i := range left {
		sum += math.Abs(float64(left[i]) - float64(right[i]))
	}
	return sum / 257 / float64(len(left))
}

func TestPngSuiteMatchesTheStandardDecoder(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(goFolder(t, "env", "GOROOT"), "src/image/png/testdata/pngsuite/*.png"))
	if must(t, err); len(paths) == 0 {
		t.Skip("this Go installation lacks PngSuite")
	}
	for _, path := range paths {
		img, _, err := image.Decode(bytes.NewReader(contents(t, path)))
		must(t, err)
		f, err := Read(path, Options{IgnoreColour: true})
		must(t, err)
		got, size := rgba16(t, f), img.Bounds().Size()
		for i, n := 0, size.X*size.Y; i < n; i++ {
			pixel := color.NRGBA64{R: got[i], G: got[n+i], B: got[2*n+i], A: got[3*n+i]}
			if want := img.At(i%size.X, i/size.X); color.RGBA64Model.Convert(pixel) != color.RGBA64Model.Convert(want) {
				t.Fatalf("%s: pixel %d is %v, want %v", path, i, pixel, want)
			}
		}
	}
}

func TestOtherProgramsPicturesMatchTheirPNGs(t *testing.T) {
	std := filepath.Join(goFolder(t, "env", "GOROOT"), "src/image/testdata")
	x := filepath.Join(moduleFolder(t, "golang.org/x/image"), "testdata")
	for _, c := range []struct {
		dir, name, png string
		tolerance      float64
	}{
		{std, "video-001.jpeg", "video-001.png", 1},
		{std, "video-001.progressive.jpeg", "video-001.png", 1},
		{std, "video-001.q50.410.jpeg", "video-001.png", 6},
		{std, "video-001.cmyk.jpeg", "video-001.cmyk.png", 1},
		{std, "video-001.rgb.jpeg", "video-001.rgb.png", 1},
		{std, "video-005.gray.jpeg", "video-005.gray.png", 1},
		{x, "video-001.bmp", "video-001.png", 0},
		{x, "video-001-tile-64x64.tiff", "video-001.png", 0},
		{x, "video-001-16bit.tiff", "video-001.png", 0.5},
		{x, "blue-purple-pink.lzwcompressed.tiff", "blue-purple-pink.png", 0},
		{x, "bw-packbits.tiff", "bw-uncompressed.tiff", 0},
		{x, "bw-gopher_ccittGroup3.tiff", "bw-gopher.png", 0},
		{x, "bw-gopher_ccittGroup4.tiff", "bw-gopher.png", 0},
		{x, "video-001-paletted.tiff", "video-001.png", 4},
		{x, "tux.lossless.webp", "tux.png", 0},
		{x, "video-001.lossy.webp", "video-001.png", 3.5},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := load(t, save(t, contents(t, filepath.Join(c.dir, c.name))))
			if d := meanDifference(t, got, load(t, filepath.Join(c.dir, c.png))); d > c.tolerance {
				t.Errorf("differs by %.2f on average", d)
			}
		})
	}
}

func TestRotatedPhotographsComeOutUpright(t *testing.T) {
	want := load(t, fixtures.Path(t, "orientation/Landscape_1.jpg"))
	for _, name := range []string{"Landscape_3.jpg", "Landscape_6.jpg"} {
		if d := meanDifference(t, want, load(t, fixtures.Path(t, "orientation/"+name))); d > 3 {
			t.Errorf("%s differs by %.2f on average", name, d)
		}
	}
}

// uprightOrders lists, for each EXIF orientation, how a picture stored as rows 1 2 3 and 4 5 6 is seen.
var uprightOrders = map[byte][]uint16{
	1: {1, 2, 3, 4, 5, 6}, 2: {3, 2, 1, 6, 5, 4}, 3: {6, 5, 4, 3, 2, 1}, 4: {4, 5, 6, 1, 2, 3},
	5: {1, 4, 2, 5, 3, 6}, 6: {4, 1, 5, 2, 6, 3}, 7: {6, 3, 5, 2, 4, 1}, 8: {3, 6, 2, 5, 1, 4},
}

func TestAllOrientationsInEveryFormat(t *testing.T) {
	var blocks []uint8 // of one level each, which JPEG keeps exactly
	for i := range 24 * 16 {
		blocks = append(blocks, uint8(40*(1+i%24/8+i/24/8*3)))
	}
	stored, photo := wrap(uprightOrders[1], 3, 2), wrap(blocks, 24, 16)
	for value, order := range uprightOrders {
		width, height := 3, 2
		if value >= 5 {
			width, height = 2, 3
		}
		want, exif := wrap(order, width, height), tiffOf(fields{tagOrientation: {int(value)}})
		sameBuffer(t, want, decoded(t, pngWith(t, stored, pngChunk("eXIf", exif))).Buffer)
		sameBuffer(t, want, decoded(t, greyTIFF(3, 2, fields{tagBitsPerSample: {16}, tagOrientation: {int(value)}},
			"\x01\x00\x02\x00\x03\x00\x04\x00\x05\x00\x06\x00")).Buffer)
		late := pngWith(t, stored)
		sameBuffer(t, want, decoded(t, slices.Insert(late, len(late)-12, pngChunk("eXIf", exif)...)).Buffer)

		turned := values[uint8](t, decoded(t, jpegWith(t, photo, jpegSegment(markerEXIF, exifPrefix+string(exif)))).Buffer)
		for i, block := range order {
			equal(t, uint8(40*block), turned[i/width*8*8*width+i%width*8])
		}

		chunks := webpChunksOf(t, "tux.lossless.webp")
		plain := decoded(t, chunks.join("VP8L"))
		chunks["EXIF"] = exif
		w, h := plain.Alpha.Width(), plain.Alpha.Height()
		alpha := planes[uint8]{w, h, 1, values[uint8](t, plain.Alpha)}.upright(exifOrientation(int(value)))
		if !slices.Equal(alpha.pix, values[uint8](t, decoded(t, chunks.join("VP8L", "EXIF")).Alpha)) {
			t.Errorf("WebP's alpha is not turned by orientation %d", value)
		}
	}
}

func TestDamagedEXIFIsIgnored(t *testing.T) {
	want := ramp[uint8](3, 2)
	sameBuffer(t, want, decoded(t, pngWith(t, want, pngChunk("eXIf", []byte("II*\x00 nonsense")))).Buffer)
}

func TestJPEGQuirks(t *testing.T) {
	clean := jpegWith(t, ramp[uint8](19, 11, 3))
	tables := standardHuffmanTables()
	for name, data := range map[string][]byte{
		"a webcam's, with no tables": bytes.Replace(clean, tables, nil, 1),
		"padded":                     bytes.Replace(clean, tables, append([]byte{0, 0, 0xff, 0xff}, tables...), 1),
		"with a video after it":      append(slices.Clone(clean), bytes.Repeat(jpegSegment(markerScan, "film"), 1000)...),
	} {
		if len(data) == len(clean) {
			t.Fatal(name, "is unchanged")
		}
		sameBuffer(t, decoded(t, clean).Buffer, decoded(t, data).Buffer)
	}
}

func TestAnAnimationsFirstFrameLiesOnItsCanvas(t *testing.T) {
	still := webpChunksOf(t, "video-001.lossy.webp")
	frame := decoded(t, still.join(webpLossy))
	w, h := frame.Buffer.Width(), frame.Buffer.Height()
	f := decoded(t, animatedWebP(still, w+2, h))
	equal(t, []int{w + 2, h, 3}, f.Buffer.Extents())
	equal(t, []uint8{0, 0, 255}, values[uint8](t, f.Alpha)[:3])
	equal(t, values[uint8](t, frame.Buffer)[:w], values[uint8](t, f.Buffer)[2:][:w])
}

func TestBMPVariants(t *testing.T) {
	const runs, masks = 1, 3
	rgb := "\x00\x00\xff\x00" + "\x00\xff\x00\x00" + "\xff\x00\x00\x00"
	for _, c := range []struct {
		file []byte
		want *buffer.Untyped
	}{
		{bmpOf(40, 8, runs, "\x07\x07\x07\x00", "\x02\x00\x00\x01"), wrap([]uint8{7, 7}, 2, 1)},
		{bmpOf(40, 16, masks, "\x00\xf8\x00\x00\xe0\x07\x00\x00\x1f\x00\x00\x00", "\x00\xf8\xff\x07"), wrap([]uint8{255, 0, 0, 255, 0, 255}, 2, 1, 3)},
		{bmpOf(56, 32, masks, rgb+"\x00\x00\x00\xff", "\x01\x02\x03\x00\x04\x05\x06\x00"), wrap([]uint8{3, 6, 2, 5, 1, 4}, 2, 1, 3)},
	} {
		f := decoded(t, c.file)
		if sameBuffer(t, c.want, f.Buffer); f.Alpha != nil {
			t.Errorf("%v has alpha", c.want)
		}
		refused(t, readError(t, c.file[:len(c.file)-3]), "BMP file is truncated")
	}
}

func TestPNMVariants(t *testing.T) {
	for text, want := range map[string]*buffer.Untyped{
		"P1\n3 2\n011\n1 0 0":                  wrap([]uint8{255, 0, 0, 0, 255, 255}, 3, 2),
		"P2 # comment 9\n2 1 15\n15 5":         wrap([]uint8{255, 85}, 2, 1),
		"P3 2 1 65535 1 2 3 4 5 65535\n":       wrap([]uint16{1, 4, 2, 5, 3, 65535}, 2, 1, 3),
		"\uFEFFP2\r# old Mac\r2 1 255#\r1 2":   wrap([]uint8{1, 2}, 2, 1),
		"P5\r\n2 1\r\n255\r\n\x01\x02":         wrap([]uint8{1, 2}, 2, 1),
		"P5\r2 1\r255\r\n\x02":                 wrap([]uint8{10, 2}, 2, 1),
		"P4\n3 2\n\x60\x80":                    wrap([]uint8{255, 0, 0, 0, 255, 255}, 3, 2),
		"P5 3 1 255\n\n #":                     wrap([]uint8("\n #"), 3, 1),
		"P5 2 1 1023# note\n\x03\xff\x01\x55":  wrap([]uint16{65535, 21845}, 2, 1),
		"P6\n1 2\n255\n\t\x02\x03\x04\x05\x06": wrap([]uint8{9, 4, 2, 5, 3, 6}, 1, 2, 3),
	} {
		sameBuffer(t, want, load(t, save(t, []byte(text))).Buffer)
	}
}
