package media

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
)

// PNM is read here because the imaging library takes leading samples that look like white space
// for part of the header, and accepts truncated plain files.

// byteOrderMark is what some editors put before text.
const byteOrderMark = "\uFEFF"

var errPNMTruncated = errors.New("the PNM file is truncated")

// pnmReader reads the formats P1 to P6: bitmaps, grey and colour, first in plain text and then in binary.
type pnmReader struct {
	in            *bufio.Reader
	err           error // the first failure; later reads give 0
	plain, bitmap bool
	size          image.Point
	channels, top int
}

func readPNM(file *io.SectionReader, _ Options) (*File, error) {
	r := &pnmReader{in: bufio.NewReader(file)}
	if hasMagic(file, byteOrderMark) {
		_, _ = r.in.Discard(len(byteOrderMark)) // it is there
	}
	if r.header(); r.err != nil {
		return nil, r.err
	}
	if err := checkSize(r.size.X, r.size.Y); err != nil {
		return nil, err
	}
	r.skipLineFeed(file)
	switch {
	case r.top < 1 || r.top > math.MaxUint16:
		return nil, fmt.Errorf("the PNM file is damaged: its maximum value is %d, not 1 to 65535", r.top)
	case int64(r.rowBytes()*r.size.Y) > file.Size():
		return nil, errPNMTruncated
	case r.top > math.MaxUint8:
		return readPNMSamples[uint16](r)
	}
	return readPNMSamples[uint8](r)
}

func (r *pnmReader) header() {
	r.byte()
	variant := r.byte()
	if variant < '1' || variant > '6' {
		r.err = errors.New("it is text, but not a PNM file")
	}
	r.plain, r.bitmap, r.channels, r.top = variant <= '3', variant == '1' || variant == '4', 1, 1
	if variant == '3' || variant == '6' {
		r.channels = 3
	}
	r.size = image.Pt(r.number(), r.number())
	if !r.bitmap {
		r.top = r.number()
	}
}

// skipLineFeed takes the rest of a header that ends in CR LF, as Windows programs write it.
// Only the file's length tells that from a first sample of 10.
func (r *pnmReader) skipLineFeed(file *io.SectionReader) {
	read, _ := file.Seek(0, io.SeekCurrent) // which cannot fail
	at := read - int64(r.in.Buffered())
	if ending, _ := section(file, at-1, 2); string(ending) == "\r\n" && file.Size()-at > int64(r.rowBytes()*r.size.Y) {
		r.byte()
	}
}

// rowBytes is the length of a row in a binary file. One in a plain file is no shorter.
func (r *pnmReader) rowBytes() int {
	switch {
	case r.bitmap:
		return (r.size.X + 7) / 8
	case r.top > math.MaxUint8:
		return 2 * r.size.X * r.channels
	}
	return r.size.X * r.channels
}

func readPNMSamples[T sample](r *pnmReader) (*File, error) {
	var p planes[T]
	switch {
	case r.plain:
		p = readPlainPNM[T](r)
	case r.bitmap:
		p = readBitmap[T](r)
	default:
		p = deinterleave[T](r.raster(), r.rowBytes(), r.size, r.channels)
	}
	if r.err != nil {
		return nil, r.err
	}
	if r.bitmap {
		p.pix = lookUp(p.pix, []T{full[T](), 0})
	} else {
		p.stretch(r.top)
	}
	return stored[T]{colour: p}.finish(nil, 0)
}

func readPlainPNM[T sample](r *pnmReader) planes[T] {
	p := newPlanes[T](r.size.X, r.size.Y, r.channels)
	next := r.number
	if r.bitmap {
		next = r.digit // bits need no space between them
	}
	pixels := p.width * p.height
	for i := 0; i < len(p.pix) && r.err == nil; i++ {
		v := next()
		if v > r.top && r.err == nil {
			r.err = fmt.Errorf("the PNM file is damaged: it has the value %d, but its maximum is %d", v, r.top)
		}
		p.pix[i%p.channels*pixels+i/p.channels] = T(v)
	}
	return p
}

func readBitmap[T sample](r *pnmReader) planes[T] {
	p, packed := newPlanes[T](r.size.X, r.size.Y, 1), r.raster()
	for y := range p.height {
		unpackBits(p.row(y, 0), packed[y*r.rowBytes():], 1)
	}
	return p
}

func (r *pnmReader) raster() []byte {
	data := make([]byte, r.rowBytes()*r.size.Y)
	if _, err := io.ReadFull(r.in, data); err != nil {
		r.err = errPNMTruncated
	}
	return data
}

func (r *pnmReader) byte() byte {
	b, err := r.in.ReadByte()
	if err != nil {
		r.err = errPNMTruncated
	}
	return b
}

// comment skips the rest of a line, and returns the byte that ends it.
func (r *pnmReader) comment() byte {
	for {
		if b, err := r.in.ReadByte(); err != nil || b == '\n' || b == '\r' {
			return b // the next read reports a failure
		}
	}
}

// digit skips white space and comments, and returns the digit after them.
func (r *pnmReader) digit() int {
	for r.err == nil {
		switch b := r.byte(); {
		case b == '#':
			r.comment()
		case b >= '0' && b <= '9':
			return int(b - '0')
		case b > ' ':
			r.err = fmt.Errorf("the PNM file is damaged: found %q in place of a number", b)
		}
	}
	return 0
}

// number also takes the one byte that ends the number, so that binary samples come next.
func (r *pnmReader) number() int {
	n := r.digit()
	for r.err == nil {
		b, _ := r.in.ReadByte() // the end of the file may end the last number
		if b == '#' {
			b = r.comment()
		}
		if b <= ' ' {
			break
		}
		if b < '0' || b > '9' {
			r.err = fmt.Errorf("the PNM file is damaged: found %q in a number", b)
		}
		n = min(10*n+int(b-'0'), math.MaxInt32)
	}
	return n
}

// writePNM writes a binary PGM or PPM file, which cannot hold alpha.
func writePNM[T sample](w io.Writer, p planes[T]) error {
	p = p.colour()
	magic := "P6"
	if p.channels == 1 {
		magic = "P5"
	}
	if _, err := fmt.Fprintf(w, "%s\n%d %d\n%d\n", magic, p.width, p.height, full[T]()); err != nil {
		return err
	}
	_, err := w.Write(p.interleave(p.channels))
	return err
}
