package media

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lux/lux/buffer"
)

// These make the files that no Go encoder does.

var le, be = binary.LittleEndian, binary.BigEndian

func decoded(t testing.TB, data []byte) *File {
	t.Helper()
	return load(t, save(t, data))
}

func encoded(t testing.TB, format encoder, buf *buffer.Untyped) []byte {
	t.Helper()
	var file bytes.Buffer
	must(t, format.write(&file, buffer.Must(arrayOf(buf)), WriteOptions{}))
	return file.Bytes()
}

func deflated(t testing.TB, data []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	buffer.Must(packer.Write(data))
	must(t, packer.Close())
	return packed.Bytes()
}

func realProfile(t testing.TB, name string) []byte {
	t.Helper()
	return contents(t, filepath.Join(profileFolder(t), name))
}

func pngChunk(kind string, data []byte) []byte {
	body := append([]byte(kind), data...)
	return be.AppendUint32(append(be.AppendUint32(nil, uint32(len(data))), body...), crc32.ChecksumIEEE(body))
}

func profileChunk(t testing.TB, profile []byte) []byte {
	t.Helper()
	return pngChunk("iCCP", append([]byte("name\x00\x00"), deflated(t, profile)...))
}

func numbersChunk(kind string, numbers ...uint32) []byte {
	return pngChunk(kind, buffer.Must(binary.Append(nil, be, numbers)))
}

func pngHeader(sides string) []byte {
	return append([]byte("\x89PNG\r\n\x1a\n"), pngChunk("IHDR", []byte(sides+"\x10\x06\x00\x00\x00"))...)
}

// pngWith is buf as a PNG file, with more chunks after the header.
func pngWith(t testing.TB, buf *buffer.Untyped, chunks ...[]byte) []byte {
	t.Helper()
	const afterHeader = 33
	return slices.Insert(encoded(t, formatPNG, buf), afterHeader, slices.Concat(chunks...)...)
}

func jpegSegment(marker byte, data string) []byte {
	return append(be.AppendUint16([]byte{0xff, marker}, uint16(len(data)+2)), data...)
}

func jpegWith(t testing.TB, buf *buffer.Untyped, segments ...[]byte) []byte {
	t.Helper()
	return slices.Insert(encoded(t, formatJPEG, buf), 2, slices.Concat(segments...)...)
}

// fields are a TIFF directory's, by tag. Numbers are written in 32 bits, unless they come from octets.
type fields map[int][]int

func octets(text string) []int {
	return mapSlice([]byte(text), func(b byte) int { return ^int(b) })
}

// tiffOf is a file of the blocks, from offset 8 on, and then one directory.
func tiffOf(f fields, blocks ...string) []byte {
	file := []byte("II*\x00....")
	offsets, lengths := tagStripOffsets, tagStripLengths
	if f[tagTileWidth] != nil {
		offsets, lengths = tagTileOffsets, tagTileLengths
	}
	for _, block := range blocks {
		f[offsets], f[lengths] = append(f[offsets], len(file)), append(f[lengths], len(block))
		file = append(file, block...)
	}
	table := le.AppendUint16(nil, uint16(len(f)))
	for _, tag := range slices.Sorted(maps.Keys(f)) {
		const typeByte, typeLong = 1, 4
		kind, data := typeLong, buffer.Must(binary.Append(nil, le, mapSlice(f[tag], func(v int) uint32 { return uint32(v) })))
		if f[tag][0] < 0 {
			kind, data = typeByte, mapSlice(f[tag], func(v int) byte { return byte(^v) })
		}
		table = le.AppendUint32(le.AppendUint16(le.AppendUint16(table, uint16(tag)), uint16(kind)), uint32(len(f[tag])))
		if len(data) > 4 {
			file, data = append(file, data...), le.AppendUint32(nil, uint32(len(file)))
		}
		table = append(table, append(data, 0, 0, 0)[:4]...)
	}
	le.PutUint32(file[4:], uint32(len(file)))
	return le.AppendUint32(append(file, table...), 0)
}

// greyTIFF has 8-bit grey pixels, unless more says otherwise.
func greyTIFF(width, height int, more fields, blocks ...string) []byte {
	f := fields{tagWidth: {width}, tagHeight: {height}, tagBitsPerSample: {8}, tagPhotometric: {tiffBlackIsZero}}
	maps.Copy(f, more)
	return tiffOf(f, blocks...)
}

// bmpOf is a file of 2×1 pixels. Masks or a palette of one colour follow the first 40 bytes of its header.
func bmpOf(headerLength, bits, compression uint32, masks, pixels string) []byte {
	header := []uint32{0, 0, 54 + uint32(len(masks)), headerLength, 2, 1, bits<<16 | 1, compression, 0, 0, 0, 1, 0}
	return append(buffer.Must(binary.Append([]byte("BM"), le, header)), masks+pixels...)
}

func webpChunksOf(t testing.TB, name string) webpChunks {
	t.Helper()
	return buffer.Must(splitWebP(contents(t, filepath.Join(moduleFolder(t, "golang.org/x/image"), "testdata", name))[webpHeader:]))
}

// animatedWebP has a lossy picture as its only frame, two pixels from the left.
func animatedWebP(still webpChunks, width, height int) []byte {
	const animated = 2
	return webpChunks{
		"VP8X": slices.Concat([]byte{animated, 0, 0, 0}, bytes24(width-1), bytes24(height-1)),
		"ANMF": slices.Concat(bytes24(1), make([]byte, webpFrameHeader-3), still.join(webpLossy)[webpHeader:]),
	}.join("VP8X", "ANMF")
}
