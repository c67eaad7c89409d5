package media

import (
	"cmp"
	"compress/zlib"
	"errors"
	"fmt"
	"image"
	"io"
)

// tiffBlocks is the strips or tiles of an image: row by row, and then plane by plane.
type tiffBlocks struct {
	tiffImage
	block            image.Point
	across, down     int
	interleaved      int // the samples in a pixel of one block
	offsets, lengths []int
}

// blocks checks that the file can hold what it claims to, before that is allocated.
func (t tiffImage) blocks() (b tiffBlocks, err error) {
	const separate = 2
	b = tiffBlocks{tiffImage: t, interleaved: t.samples}
	if t.number(tagPlanarConfig, 1) == separate {
		b.interleaved = 1
	}
	offsets, lengths := tagStripOffsets, tagStripLengths
	b.block = image.Pt(t.size.X, min(cmp.Or(t.number(tagRowsPerStrip, 0), t.size.Y), t.size.Y))
	if width := t.number(tagTileWidth, 0); width > 0 {
		b.block, offsets, lengths = image.Pt(width, t.number(tagTileHeight, 0)), tagTileOffsets, tagTileLengths
	}
	if checkSize(b.block.X, b.block.Y) != nil {
		return b, fmt.Errorf("its tiles are %dx%d", b.block.X, b.block.Y)
	}
	b.across, b.down = (t.size.X+b.block.X-1)/b.block.X, (t.size.Y+b.block.Y-1)/b.block.Y
	if b.across*b.block.X > 2*MaxPixels/(b.down*b.block.Y) {
		return b, fmt.Errorf("its %dx%d tiles are mostly padding", b.block.X, b.block.Y)
	}
	count := b.across * b.down * t.samples / b.interleaved
	if b.offsets, b.lengths = t.numbers(offsets, count), t.numbers(lengths, count); min(len(b.offsets), len(b.lengths)) < count {
		return b, errors.New("it lists too few strips or tiles")
	}
	return b, b.checkLengths()
}

func (b tiffBlocks) checkLengths() error {
	scheme, err := b.scheme()
	if err != nil {
		return err
	}
	for i, length := range b.lengths {
		_, area := b.locate(i)
		if int64(b.offsets[i]+length) > b.file.Size() || b.rowBytes()*area.Dy()/scheme.expansion > length {
			return io.ErrUnexpectedEOF
		}
	}
	return nil
}

// locate gives a block's first channel, and its part of the image.
func (b tiffBlocks) locate(i int) (channel int, area image.Rectangle) {
	corner := image.Pt(i%b.across*b.block.X, i/b.across%b.down*b.block.Y)
	return i / (b.across * b.down), image.Rectangle{corner, corner.Add(b.block)}.Intersect(image.Rectangle{Max: b.size})
}

func (b tiffBlocks) rowBytes() int { return (b.block.X*b.interleaved*b.bits + 7) / 8 }

// readTIFFBlocks fills the planes of the channels that are not nil.
func readTIFFBlocks[T sample](b tiffBlocks, channels [][]T) error {
	packed, row := make([]byte, b.rowBytes()), make([]T, b.block.X*b.interleaved)
	for i := range b.offsets {
		first, area := b.locate(i)
		r, err := b.open(i)
		if err != nil {
			return err
		}
		for y := area.Min.Y; y < area.Max.Y; y++ {
			if _, err := io.ReadFull(r, packed); err != nil {
				return err
			}
			unpackTIFFRow(b, row, packed)
			for c, plane := range channels[first:][:b.interleaved] {
				for x := 0; x < area.Dx() && plane != nil; x++ {
					plane[y*b.size.X+area.Min.X+x] = row[x*b.interleaved+c]
				}
			}
		}
		if _, err := r.Read(packed[:1]); errors.Is(err, zlib.ErrChecksum) {
			return err
		}
	}
	return nil
}

func unpackTIFFRow[T sample](b tiffBlocks, row []T, packed []byte) {
	if b.bits == 16 {
		for i := range row {
			row[i] = T(b.order.Uint16(packed[2*i:]))
		}
	} else {
		unpackBits(row, packed, b.bits)
	}
	const differences = 2
	if b.predict == differences && (b.compression == tiffLZW || b.compression == tiffDeflate || b.compression == tiffOldDeflate) {
		for i := b.interleaved; i < len(row); i++ {
			row[i] = (row[i] + row[i-b.interleaved]) & T(1<<b.bits-1)
		}
	}
}
