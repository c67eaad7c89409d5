package media

import (
	"errors"
	"io/fs"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
)

func TestBadFilesAreRefusedByCause(t *testing.T) {
	for _, c := range []struct {
		data  []byte
		cause string
	}{
		{nil, "the file is empty"},
		{[]byte("Dear diary"), "not a PNG, JPEG"},
		{[]byte("\x00\x00\x00\x18ftypheic"), "HEIF is not supported"},
		{[]byte("PK\x03\x04"), ".npz archive is not supported"},
		{jpegWith(t, ramp[uint8](1, 1), jpegSegment(0xc9, "")), "arithmetic coding"},
		{jpegWith(t, ramp[uint8](1, 1), jpegSegment(0xc3, "")), "lossless coding"},
		{jpegWith(t, ramp[uint8](1, 1), jpegSegment(0xc1, "\x0c1234")), "12-bit samples"},
		{pngHeader("\x00\x01\x00\x00\x00\x01\x00\x00"), "65536x65536 pixels is over the limit of 500 megapixels"},
		{greyTIFF(1, 1, fields{tagSampleFormat: {3}}, "x"), "floating-point samples"},
		{greyTIFF(1, 1, fields{tagSampleFormat: {2}}, "x"), "signed"},
		{greyTIFF(1, 1, fields{tagBitsPerSample: {32}}, "xxxx"), "32-bit samples"},
		{greyTIFF(1, 1, fields{tagSamplesPerPixel: {3}}, "xxx"), "3 channels that are not colours"},
		{greyTIFF(1, 1, fields{tagPhotometric: {8}}, "x"), "Lab colour"},
		{greyTIFF(1, 1, fields{tagCompression: {50000}}, "x"), "Zstandard compression"},
		{[]byte("P5 99999999999999999999 9 255\n"), "over the limit"},
		{[]byte("P5 0 9 255\n"), "no pixels"},
		{[]byte("P5 1 1 0\n\x00"), "maximum value is 0"},
		{[]byte("P2 2 1 255\n1 x"), "in place of a number"},
		{[]byte("P2 2 1 255\n1.5 2"), "found '.' in a number"},
		{[]byte("P2 2 1 255\n1 256"), "the value 256, but its maximum is 255"},
		{[]byte("P2 2 2 255\n1 2 3\n"), "truncated"},
		{npyFile("<c8", false, "(1,)", "12345678"), "<c8 is not supported"},
		{npyFile("<f4", false, "(100000, 100000)", ""), "over the limit"},
		{npyFile("<f4", false, "(0, 3)", ""), "no elements"},
		{npyFile("<u2", false, "(2, 3)", "12345"), "needs 12 bytes of data, but there are 5"},
	} {
		refused(t, readError(t, c.data), "input.JPG", c.cause)
	}
}

func TestMissingFilesAndFolders(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent.png")
	_, err := Read(path, Options{})
	if refused(t, err, "cannot read "+path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not ErrNotExist", err)
	}
	_, err = Read(t.TempDir(), Options{})
	refused(t, err, "it is a folder")
}

func TestTruncatedFilesAreRefused(t *testing.T) {
	for _, name := range []string{"a.png", "a.jpg", "a.tif", "a.ppm", "a.npy"} {
		t.Run(name, func(t *testing.T) {
			whole := contents(t, written(t, name, ramp[uint16](17, 9, 3), WriteOptions{}))
			for length := 8; length < len(whole)-32; length += 23 {
				refused(t, readError(t, whole[:length]), "input.JPG", "truncated")
			}
		})
	}
}

func TestBombsAreRefusedBeforeTheyAreAllocated(t *testing.T) {
	const side = 22_000 // within the limit
	tiny, long := ramp[uint8](1, 1, 3), "\x7f\xff\xff\xff"
	profile := string(realProfile(t, "adobergb.icc"))
	iccp := func(profile string) []byte { return pngWith(t, tiny, profileChunk(t, []byte(profile))) }
	curveAt := strings.Index(profile, "curv") + 8
	frame := func(sides string) []byte {
		return slices.Concat([]byte("\xff\xd8"), jpegSegment(markerBaseline, "\x08"+sides+"\x01\x01\x11\x00"), jpegSegment(markerScan, ""), []byte{0})
	}
	bitmap := bmpOf(40, 24, 0, "", "")
	copy(bitmap[18:], "\xf0\x55\x00\x00\xf0\x55")
	for i, c := range []struct {
		data  []byte
		cause string
	}{
		{pngHeader("\x00\x00\x55\xf0\x00\x00\x55\xf0"), "truncated"},
		{pngWith(t, tiny, []byte(long+"iCCP")), "truncated"},
		{iccp(strings.Repeat("\x00", 20<<20)), "over the limit of 16 MiB"},
		{iccp(profile[:128] + long + profile[132:]), "profile is damaged"},
		{iccp(profile[:140] + long + profile[144:]), "profile is damaged"},
		{iccp(profile[:curveAt] + long + profile[curveAt+4:]), "profile is damaged"},
		{iccp(profile[:curveAt-1] + "x" + long + profile[curveAt+4:]), "profile is damaged"},
		{frame("\x55\xf0\x55\xf0"), "truncated"},
		{frame("\xff\xff\xff\xff"), "over the limit"},
		{jpegWith(t, tiny, slices.Repeat(jpegSegment(markerScan, ""), 300)), "over the limit of 256"},
		{bitmap, "truncated"},
		{greyTIFF(side, side, nil, "x"), "truncated"},
		{greyTIFF(side, side, fields{tagCompression: {tiffDeflate}}, "x"), "truncated"},
		{greyTIFF(1, 1<<20, fields{tagTileWidth: {1 << 20}, tagTileHeight: {16}}, "x"), "padding"},
		{greyTIFF(1<<30, 1<<30, nil, "x"), "over the limit"},
		{animatedWebP(webpChunksOf(t, "video-001.lossy.webp"), 40_000, 40_000), "over the limit"},
		{[]byte("P6 22000 22000 255\n"), "truncated"},
		{[]byte(npyMagic + "\x02\x00\xff\xff\xff\xff"), "truncated"},
		{npyFile("<f8", false, "(2000000000,)", ""), "truncated"},
		{npyFile("|u1", false, "("+strings.Repeat("1,", 17)+")", "x"), "over the limit of 16"},
	} {
		var err error
		if used := allocated(func() { _, err = readByContent(inMemory(c.data), Options{}) }); used > 100<<20 {
			t.Errorf("case %d took %d bytes", i, used)
		}
		refused(t, err, c.cause)
	}
}

func allocated(work func()) uint64 {
	total := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(total)
	before := total[0].Value.Uint64()
	work()
	metrics.Read(total)
	return total[0].Value.Uint64() - before
}
