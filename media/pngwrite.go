package media

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

// A pngStrip is some filtered rows, and the Deflate blocks that stand for them, which end on a byte.
type pngStrip struct {
	filtered []byte
	packed   bytes.Buffer
	packer   *flate.Writer
}

var pngStrips = sync.Pool{New: func() any {
	s := new(pngStrip)
	s.packer, _ = flate.NewWriter(&s.packed, flate.BestSpeed) // the level is valid
	return s
}}

// writePNG compresses strips apart from each other, since Go's encoder takes one processor for longer than all else.
func writePNG[T sample](w io.Writer, p planes[T]) error {
	if p.channels == 4 && p.slice(3, 1).opaque() {
		p = p.colour()
	}
	const zlibHeader, lastBlock = "\x78\x01", "\x03\x00"
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(p.width)), uint32(p.height))
	header = append(header, byte(8*sizeOf[T]()), map[int]byte{1: 0, 3: 2, 4: 6}[p.channels], 0, 0, 0)
	_, err := io.WriteString(w, "\x89PNG\r\n\x1a\n")
	if err := cmp.Or(err, writeChunk(w, "IHDR", header), writeChunk(w, "IDAT", []byte(zlibHeader))); err != nil {
		return err
	}
	sum := adler32.New()
	err = inStrips(p.height, stripRows(p.width, 1), p.pngStrip, func(s *pngStrip) error {
		defer pngStrips.Put(s)
		sum.Write(s.filtered)
		return writeChunk(w, "IDAT", s.packed.Bytes())
	})
	return cmp.Or(err, writeChunk(w, "IDAT", sum.Sum([]byte(lastBlock))), writeChunk(w, "IEND", nil))
}

func writeChunk(w io.Writer, kind string, data []byte) error {
	head := append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), kind...)
	check := crc32.Update(crc32.ChecksumIEEE(head[4:]), crc32.IEEETable, data)
	for _, part := range [][]byte{head, data, binary.BigEndian.AppendUint32(nil, check)} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

func (p planes[T]) pngStrip(top, bottom int) *pngStrip {
	s, _ := pngStrips.Get().(*pngStrip)
	step := p.channels * sizeOf[T]()
	// Each row has a pixel of zeros before it, as the filters assume.
	above, row := make([]byte, (1+p.width)*step), make([]byte, (1+p.width)*step)
	if top > 0 {
		p.interleaveRow(above[step:], top-1, p.channels)
	}
	s.filtered = s.filtered[:0]
	for y := top; y < bottom; y++ {
		p.interleaveRow(row[step:], y, p.channels)
		s.filtered = appendFiltered(s.filtered, row, above, step)
		above, row = row, above
	}
	s.packed.Reset()
	s.packer.Reset(&s.packed)
	_, _ = s.packer.Write(s.filtered) // memory does not fail
	s.packer.Flush()
	return s
}

// PNG's filters, but for the one that predicts nothing.
const (
	filterLeft = iota + 1
	filterUp
	filterAverage
	filterPaeth
)

func appendFiltered(out, row, above []byte, step int) []byte {
	own := row[step:]
	left, up, corner := row[:len(own)], above[step:][:len(own)], above[:len(own)]
	filter := bestFilter(own, left, up, corner)
	out = append(append(out, filter), own...)
	rest := out[len(out)-len(own):][:len(own)]
	switch filter {
	case filterLeft:
		for i := range rest {
			rest[i] -= left[i]
		}
	case filterUp:
		for i := range rest {
			rest[i] -= up[i]
		}
	case filterAverage:
		for i := range rest {
			rest[i] -= average(left[i], up[i])
		}
	default:
		for i := range rest {
			rest[i] -= paeth(left[i], up[i], corner[i])
		}
	}
	return out
}

// bestFilter judges by a sample of the row, at a stride that meets every channel.
func bestFilter(own, left, up, corner []byte) byte {
	const stride = 13
	var errors [filterPaeth + 1]int
	for i := 0; i < len(own); i += stride {
		for filter, guess := range [...]byte{filterLeft: left[i], up[i], average(left[i], up[i]), paeth(left[i], up[i], corner[i])} {
			errors[filter] += abs(int(int8(own[i] - guess)))
		}
	}
	best := byte(filterLeft)
	for filter := best; filter <= filterPaeth; filter++ {
		if errors[filter] < errors[best] {
			best = filter
		}
	}
	return best
}

func average(a, b byte) byte { return byte((int(a) + int(b)) / 2) }

// paeth is written so that it compiles to no branches, which noise would make unpredictable.
func paeth(left, up, corner byte) byte {
	a, b, c := int(left), int(up), int(corner)
	toLeft, toUp, toCorner := abs(b-c), abs(a-c), abs(a+b-2*c)
	if toUp < toLeft {
		a, toLeft = b, toUp
	}
	if toCorner < toLeft {
		a = c
	}
	return byte(a)
}

func abs(n int) int { return max(n, -n) }
