package media

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"io"
	"slices"
)

const jpegQuality = 95

// writeJPEG has Go's encoder write each strip as a picture, and joins their
// scans with restart markers. That decodes to just what one picture would.
func writeJPEG[T sample](w io.Writer, p planes[T]) error {
	side := 16 // of a unit of blocks: the encoder halves the colours' resolution
	if p.channels == 1 {
		side = 8
	}
	rows, strips := stripRows(p.width, side), 0
	err := inStrips(p.height, rows, p.jpegStrip, func(file []byte) error {
		header, scan := splitJPEG(file)
		if strips++; strips > 1 {
			header = []byte{0xff, markerRestart + byte((strips-2)%8)}
		} else if rows < p.height {
			header = restarting(header, p.height, rows/side*((p.width+side-1)/side))
		}
		_, err := w.Write(slices.Concat(header, scan))
		return err
	})
	if err == nil {
		_, err = w.Write([]byte{0xff, markerEnd})
	}
	return err
}

func (p planes[T]) jpegStrip(top, bottom int) []byte {
	img := p.window(image.Rect(0, top, p.width, bottom)).image()
	if opaque, ok := img.(*image.NRGBA); ok {
		img = (*image.RGBA)(opaque) // which has a fast path
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, img, &jpeg.Options{Quality: jpegQuality}) // the size has been checked, and memory does not fail
	return file.Bytes()
}

// splitJPEG gives what comes before the data of a file's only scan, and that data.
func splitJPEG(file []byte) (header, scan []byte) {
	at := 2
	for marker, segment := range jpegSegments(file) {
		if at += 4 + len(segment); marker == markerScan {
			break
		}
	}
	return file[:at], file[at : len(file)-2]
}

// restarting changes a header, in place, to that of a picture of some height, with a restart after so many units.
func restarting(header []byte, height, units int) []byte {
	for marker, segment := range jpegSegments(header) {
		if marker == markerBaseline {
			binary.BigEndian.PutUint16(segment[1:], uint16(height))
		}
	}
	return slices.Concat(header[:2], binary.BigEndian.AppendUint16([]byte{0xff, markerInterval, 0, 4}, uint16(units)), header[2:])
}
