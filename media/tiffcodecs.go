package media

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"

	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"
)

// The values of tagCompression.
const (
	tiffUncompressed = 1
	tiffFax3         = 3
	tiffFax4         = 4
	tiffLZW          = 5
	tiffJPEG         = 7
	tiffDeflate      = 8
	tiffPackBits     = 32773
	tiffOldDeflate   = 32946
)

// A tiffScheme is a kind of compression.
type tiffScheme struct {
	// expansion is the most bytes that one stands for.
	expansion int
	open      func(b tiffBlocks, packed io.Reader) (io.Reader, error)
}

var tiffSchemes = map[int]tiffScheme{
	tiffUncompressed: {1, func(_ tiffBlocks, r io.Reader) (io.Reader, error) { return r, nil }},
	tiffPackBits:     {64, func(_ tiffBlocks, r io.Reader) (io.Reader, error) { return &packBits{in: bufio.NewReader(r)}, nil }},
	tiffLZW:          {4096, func(_ tiffBlocks, r io.Reader) (io.Reader, error) { return lzw.NewReader(r, lzw.MSB, 8), nil }},
	tiffDeflate:      {maxDeflation, openDeflate},
	tiffOldDeflate:   {maxDeflation, openDeflate},
	tiffFax3:         {math.MaxInt, tiffBlocks.openFax},
	tiffFax4:         {math.MaxInt, tiffBlocks.openFax},
	tiffJPEG:         {3 * jpegPixelsPerByte, tiffBlocks.openJPEG},
}

var refusedTIFFSchemes = map[int]string{
	2: "CCITT modified Huffman", 6: "old-style JPEG", 33003: "JPEG 2000", 33005: "JPEG 2000", 34712: "JPEG 2000",
	34887: "LERC", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP", 50002: "JPEG XL", 52546: "JPEG XL",
}

func (b tiffBlocks) scheme() (tiffScheme, error) {
	scheme, ok := tiffSchemes[b.compression]
	if !ok {
		name := cmp.Or(refusedTIFFSchemes[b.compression], fmt.Sprint("type ", b.compression))
		return scheme, unsupportedf("%s compression; save it with LZW or Deflate", name)
	}
	return scheme, nil
}

// open gives the rows of a block.
func (b tiffBlocks) open(i int) (io.Reader, error) {
	const lowBitFirst = 2
	var r io.Reader = io.NewSectionReader(b.file, int64(b.offsets[i]), int64(b.lengths[i]))
	if b.fillOrder == lowBitFirst && b.compression != tiffJPEG {
		r = bitReverser{r}
	}
	return tiffSchemes[b.compression].open(b, r)
}

func openDeflate(_ tiffBlocks, r io.Reader) (io.Reader, error) { return zlib.NewReader(r) }

func (b tiffBlocks) openFax(r io.Reader) (io.Reader, error) {
	const twoDimensional, filled = 1, 4
	group := ccitt.Group4
	switch {
	case b.bits*b.interleaved != 1:
		return nil, errors.New("fax compression needs 1-bit pixels")
	case b.compression == tiffFax3 && b.number(tagFaxOptions, 0)&(twoDimensional|filled) != 0:
		return nil, unsupportedError("two-dimensional or padded Group 3 compression; save it with Group 4")
	case b.compression == tiffFax3:
		group = ccitt.Group3
	}
	return ccitt.NewReader(r, ccitt.MSB, group, b.block.X, b.block.Y, &ccitt.Options{Invert: true}), nil
}

// openJPEG makes a whole JPEG file of a block and the tables that all blocks share.
func (b tiffBlocks) openJPEG(r io.Reader) (io.Reader, error) {
	if b.bits != 8 || b.interleaved != 1 && b.interleaved != 3 || b.photometric == tiffYCbCr && b.interleaved == 1 {
		return nil, unsupportedError("JPEG compression of anything but 8-bit grey or colour")
	}
	tables, cut := b.bytes(tagJPEGTables)
	block, err := io.ReadAll(r)
	if err := cmp.Or(cut, err); err != nil {
		return nil, err
	}
	start, end := []byte{0xff, markerStart}, []byte{0xff, markerEnd}
	var untransformed []byte
	if b.photometric == tiffRGB {
		untransformed = []byte("\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00")
	}
	file := slices.Concat(start, untransformed, bytes.TrimSuffix(bytes.TrimPrefix(tables, start), end), bytes.TrimPrefix(block, start))
	h, err := readJPEGHeader(file)
	if err != nil {
		return nil, err
	}
	if h.width != b.block.X || h.height > max(b.block.Y, jpegBlockRows) {
		return nil, fmt.Errorf("a block of %dx%d holds a JPEG picture of %dx%d", b.block.X, b.block.Y, h.width, h.height)
	}
	img, err := h.decode(file)
	if err != nil {
		return nil, err
	}
	colour := narrowRaster(img).colour
	if colour.channels != b.interleaved {
		return nil, fmt.Errorf("a block of %d channels holds a JPEG picture of %d", b.interleaved, colour.channels)
	}
	return bytes.NewReader(colour.interleave(colour.channels)), nil
}

// jpegBlockRows is what some programs round the height of a short picture's only strip up to.
const jpegBlockRows = 16

type bitReverser struct{ io.Reader }

func (r bitReverser) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		p[i] = bits.Reverse8(b)
	}
	return n, err
}

// packBits expands runs: a signed count, then that many bytes to copy or one to repeat.
type packBits struct {
	in   *bufio.Reader
	room [128]byte
	run  []byte
}

func (r *packBits) Read(p []byte) (int, error) {
	for len(r.run) == 0 {
		code, err := r.in.ReadByte()
		switch count := int(int8(code)); {
		case err != nil, count == math.MinInt8:
		case count >= 0:
			r.run = r.room[:count+1]
			_, err = io.ReadFull(r.in, r.run)
		default:
			r.run = r.room[:1-count]
			r.run[0], err = r.in.ReadByte()
			for i := range r.run {
				r.run[i] = r.run[0]
			}
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, r.run)
	r.run = r.run[n:]
	return n, nil
}
