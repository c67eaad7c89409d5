package media

import (
	"bytes"
	"strings"
	"testing"

	"github.com/lux/lux/buffer"
)

type tiffCase struct {
	name          string
	file          []byte
	colour, alpha *buffer.Untyped
}

func tiffCases(t testing.TB) []tiffCase {
	t.Helper()
	grey, rgb := wrap([]uint8{1, 2}, 2, 1), wrap([]uint8{1, 4, 2, 5, 3, 6}, 2, 1, 3)
	colour := func(more fields, blocks ...string) []byte {
		more[tagPhotometric] = []int{tiffRGB}
		return greyTIFF(2, 1, more, blocks...)
	}
	flat := wrap(bytes.Repeat([]byte{80}, 16*16), 16, 16)
	padding := strings.Repeat("\xff", 3)
	return []tiffCase{
		{"planes", colour(fields{tagSamplesPerPixel: {3}, tagPlanarConfig: {2}}, "\x01\x04", "\x02\x05", "\x03\x06"), rgb, nil},
		{"a spare channel", colour(fields{tagSamplesPerPixel: {4}, tagExtraSamples: {0}}, "\x01\x02\x03x\x04\x05\x06x"), rgb, nil},
		{"undeclared alpha", colour(fields{tagSamplesPerPixel: {4}}, "\x01\x02\x03\x01\x04\x05\x06\x02"), rgb, grey},
		{"grey and alpha", greyTIFF(2, 1, fields{tagSamplesPerPixel: {2}, tagExtraSamples: {2}}, "\x01\x01\x02\x02"), grey, grey},
		{
			"premultiplied", greyTIFF(2, 1, fields{tagSamplesPerPixel: {2}, tagExtraSamples: {1}}, "\x01\x01\x01\x03"),
			wrap([]uint8{255, 85}, 2, 1), wrap([]uint8{1, 3}, 2, 1),
		},
		{"tiles", greyTIFF(3, 1, fields{tagTileWidth: {2}, tagTileHeight: {2}}, "\x01\x02xx", "\x03"+padding), wrap([]uint8{1, 2, 3}, 3, 1), nil},
		{"negative", greyTIFF(2, 1, fields{tagPhotometric: {tiffWhiteIsZero}}, "\xfe\xfd"), grey, nil},
		{"low bit first", greyTIFF(2, 1, fields{tagFillOrder: {2}}, "\x80\x40"), grey, nil},
		{"4 bits", greyTIFF(1, 2, fields{tagBitsPerSample: {4}}, "\x1f\xf0"), wrap([]uint8{17, 255}, 1, 2), nil},
		{"12 bits", greyTIFF(2, 1, fields{tagBitsPerSample: {12}}, "\x55\x5f\xff"), wrap([]uint16{0x5555, 0xffff}, 2, 1), nil},
		{"palette", greyTIFF(2, 1, fields{
			tagBitsPerSample: {1}, tagPhotometric: {tiffPalette}, tagColourMap: {0x101, 0x404, 0x202, 0x505, 0x303, 0x606},
		}, "\x40"), rgb, nil},
		{"inks", greyTIFF(1, 1, fields{tagPhotometric: {tiffInks}, tagSamplesPerPixel: {4}}, "\xff\x00\xaa\x33"), wrap([]uint8{0, 204, 68}, 1, 1, 3), nil},
		{"runs", greyTIFF(4, 1, fields{tagCompression: {tiffPackBits}}, "\xff\x07\x80\x01\x01\x02"), wrap([]uint8{7, 7, 1, 2}, 4, 1), nil},
		{"differences", colour(fields{tagSamplesPerPixel: {3}, tagCompression: {tiffDeflate}, tagPredictor: {2}},
			string(deflated(t, []byte{1, 2, 3, 3, 3, 3}))), rgb, nil},
		{"JPEG", greyTIFF(16, 16, fields{tagCompression: {tiffJPEG}}, string(jpegWith(t, flat))), flat, nil},
		{"BigTIFF", bigTIFF(), wrap([]uint8{0xfe, 0xfd}, 2, 1), nil},
	}
}

// bigTIFF is big-endian, and leaves all that it can to defaults.
func bigTIFF() []byte {
	const typeLong8 = 16
	entries := [][2]uint64{{tagWidth, 2}, {tagHeight, 1}, {tagBitsPerSample, 8}, {tagStripOffsets, 16}, {tagStripLengths, 2}}
	file := be.AppendUint64(append(be.AppendUint64([]byte("MM\x00+\x00\x08\x00\x00"), 18), 1, 2), uint64(len(entries)))
	for _, e := range entries {
		file = be.AppendUint64(be.AppendUint64(be.AppendUint16(be.AppendUint16(file, uint16(e[0])), typeLong8), 1), e[1])
	}
	return file
}

func TestTIFFLayouts(t *testing.T) {
	for _, c := range tiffCases(t) {
		t.Run(c.name, func(t *testing.T) {
			f := decoded(t, c.file)
			sameBuffer(t, c.colour, f.Buffer)
			if equal(t, c.alpha == nil, f.Alpha == nil); c.alpha != nil {
				sameBuffer(t, c.alpha, f.Alpha)
			}
		})
	}
}

func TestATIFFStripsChecksumCounts(t *testing.T) {
	strip := deflated(t, []byte{1, 2})
	strip[len(strip)-1]++
	refused(t, readError(t, greyTIFF(2, 1, fields{tagCompression: {tiffDeflate}}, string(strip))), "damaged", "checksum")
}
