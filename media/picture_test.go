package media

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"strings"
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
		got, size := rgba16(t, load(t, path)), img.Bounds().Size()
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
	x := filepath.Join(goFolder(t, "list", "-m", "-f", "{{.Dir}}", "golang.org/x/image"), "testdata")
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

func pngChunk(kind string, data []byte) []byte {
	body := append([]byte(kind), data...)
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), body...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(body))
}

// pngWith is buf as a PNG file, with one more chunk after the header.
func pngWith(t *testing.T, buf *buffer.Untyped, kind string, data []byte) []byte {
	t.Helper()
	const afterHeader = 33
	return slices.Insert(contents(t, written(t, "a.png", buf, WriteOptions{})), afterHeader, pngChunk(kind, data)...)
}

// tiffWith is buf as a TIFF file with one more field, which stands in a new directory at the end.
func tiffWith(t *testing.T, buf *buffer.Untyped, field tiffField, long []byte) []byte {
	t.Helper()
	le, file := binary.LittleEndian, contents(t, written(t, "a.tif", buf, WriteOptions{}))
	table := file[le.Uint32(file[4:]):]
	fields := make([]tiffField, le.Uint16(table))
	buffer.Must(binary.Decode(table[2:], le, fields))
	if long != nil {
		le.PutUint32(field.Value[:], uint32(len(file)))
		file = append(file, long...)
	}
	fields = append(fields, field)
	slices.SortFunc(fields, func(a, b tiffField) int { return int(a.Tag) - int(b.Tag) })
	le.PutUint32(file[4:], uint32(len(file)))
	file = buffer.Must(binary.Append(le.AppendUint16(file, uint16(len(fields))), le, fields))
	return le.AppendUint32(file, 0)
}

func shortField(tag uint16, value byte) tiffField { return tiffField{tag, 3, 1, [4]byte{value}} }

// uprightOrders lists, for each EXIF orientation, how a picture stored as rows 1 2 3 and 4 5 6 is seen.
var uprightOrders = map[byte][]uint16{
	1: {1, 2, 3, 4, 5, 6}, 2: {3, 2, 1, 6, 5, 4}, 3: {6, 5, 4, 3, 2, 1}, 4: {4, 5, 6, 1, 2, 3},
	5: {1, 4, 2, 5, 3, 6}, 6: {4, 1, 5, 2, 6, 3}, 7: {6, 3, 5, 2, 4, 1}, 8: {3, 6, 2, 5, 1, 4},
}

func TestAllOrientationsKeepSixteenBits(t *testing.T) {
	stored := wrap(uprightOrders[1], 3, 2)
	for value, order := range uprightOrders {
		want := wrap(order, 3, 2)
		if value >= 5 {
			want = wrap(order, 2, 3)
		}
		exif := fmt.Sprintf("II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00%c\x00\x00\x00\x00\x00\x00\x00", value)
		sameBuffer(t, want, load(t, save(t, pngWith(t, stored, "eXIf", []byte(exif)))).Buffer)
		sameBuffer(t, want, load(t, save(t, tiffWith(t, stored, shortField(tagOrientation, value), nil))).Buffer)
	}
}

func TestDamagedEXIFIsIgnored(t *testing.T) {
	want := ramp[uint8](3, 2)
	sameBuffer(t, want, load(t, save(t, pngWith(t, want, "eXIf", []byte("II*\x00 nonsense")))).Buffer)
}

// linearProfile is an ICC profile with sRGB's primaries and no curve.
func linearProfile() []byte {
	be := binary.BigEndian
	xyz := func(x, y, z float64) []byte {
		return buffer.Must(binary.Append([]byte("XYZ \x00\x00\x00\x00"), be, []int32{int32(x * 65536), int32(y * 65536), int32(z * 65536)}))
	}
	white, identity := xyz(0.9642, 1, 0.8249), []byte("curv\x00\x00\x00\x00\x00\x00\x00\x00")
	names := strings.Fields("wtpt rXYZ gXYZ bXYZ rTRC gTRC bTRC")
	tags := [][]byte{
		white, xyz(0.4361, 0.2225, 0.0139), xyz(0.3851, 0.7169, 0.0971), xyz(0.1431, 0.0606, 0.7141),
		identity, identity, identity,
	}
	profile := make([]byte, 128)
	copy(profile[8:], "\x02\x10\x00\x00mntrRGB XYZ ")
	copy(profile[36:], "acsp")
	copy(profile[68:], white[8:])
	profile = be.AppendUint32(profile, uint32(len(tags)))
	offset := len(profile) + 12*len(tags)
	for i, tag := range tags {
		profile = be.AppendUint32(be.AppendUint32(append(profile, names[i]...), uint32(offset)), uint32(len(tag)))
		offset += len(tag)
	}
	profile = append(profile, slices.Concat(tags...)...)
	be.PutUint32(profile, uint32(len(profile)))
	return profile
}

func TestColourProfilesAreApplied(t *testing.T) {
	profile, stored := linearProfile(), wrap([]uint16{0x2000, 0x4000, 0x8000}, 1, 1, 3)
	chunk := bytes.NewBufferString("linear\x00\x00")
	packer := zlib.NewWriter(chunk)
	buffer.Must(packer.Write(profile))
	must(t, packer.Close())
	for name, data := range map[string][]byte{
		"PNG":  pngWith(t, stored, "iCCP", chunk.Bytes()),
		"TIFF": tiffWith(t, stored, tiffField{Tag: tagICCProfile, Type: 7, Count: uint32(len(profile))}, profile),
	} {
		got := values[uint16](t, load(t, save(t, data)).Buffer)
		for c, want := range []float64{0.3886, 0.5371, 0.7354} {
			if unit := float64(got[c]) / 0xffff; math.Abs(unit-want) > 0.002 {
				t.Errorf("%s: channel %d is %.4f, want %.4f", name, c, unit, want)
			}
		}
	}
}

func TestPremultipliedAlphaIsMadeStraight(t *testing.T) {
	img := image.NewRGBA64(image.Rect(0, 0, 1, 1))
	img.SetRGBA64(0, 0, color.RGBA64{R: 0x3333, G: 0x1111, A: 0x3333})
	equal(t, []uint16{0xffff, 0x5555, 0, 0x3333}, rgba16(t, buffer.Must(pictureFromImage(img, 0))))
}

func TestPNMVariants(t *testing.T) {
	for text, want := range map[string]*buffer.Untyped{
		"P1\n3 2\n011\n1 0 0":                  wrap([]uint8{255, 0, 0, 0, 255, 255}, 3, 2),
		"P2 # comment 9\n2 1 15\n15 5":         wrap([]uint8{255, 85}, 2, 1),
		"P3 2 1 65535 1 2 3 4 5 65535\n":       wrap([]uint16{1, 4, 2, 5, 3, 65535}, 2, 1, 3),
		"P4\n3 2\n\x60\x80":                    wrap([]uint8{255, 0, 0, 0, 255, 255}, 3, 2),
		"P5 3 1 255\n\n #":                     wrap([]uint8("\n #"), 3, 1),
		"P5 2 1 1023# note\n\x03\xff\x01\x55":  wrap([]uint16{65535, 21845}, 2, 1),
		"P6\n1 2\n255\n\t\x02\x03\x04\x05\x06": wrap([]uint8{9, 4, 2, 5, 3, 6}, 1, 2, 3),
	} {
		sameBuffer(t, want, load(t, save(t, []byte(text))).Buffer)
	}
}
