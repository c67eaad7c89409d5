package media

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	stdjpeg "image/jpeg"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/kovidgoyal/imaging/jpeg"
)

var jpegCodec = codec{"JPEG", decodeJPEG}

// JPEG's markers. The frame markers that Go decodes run from baseline to progressive.
const (
	markerBaseline    = 0xc0
	markerProgressive = 0xc2
	markerHuffman     = 0xc4
	markerLastFrame   = 0xcf
	markerRestart     = 0xd0
	markerStart       = 0xd8
	markerEnd         = 0xd9
	markerScan        = 0xda
	markerInterval    = 0xdd
	markerEXIF        = 0xe1
	markerProfile     = 0xe2
)

const (
	// maxScans bounds the time of a progressive file, as each scan of a few bytes may visit every pixel.
	maxScans = 256
	// jpegPixelsPerByte follows from a block of 8×8 taking at least a bit.
	jpegPixelsPerByte = 8 * 8 * 8
)

// jpegHeader is what the segments of a JPEG file say.
type jpegHeader struct {
	width, height int
	hasTables     bool
	// coarse says that the frame is progressive, and has a channel of less resolution than another.
	coarse, restarts bool
	exif             []byte
	profileParts     [][]byte // each starts with its number, and how many there are
}

func decodeJPEG(file *io.SectionReader) (p picture, err error) {
	data, err := section(file, 0, file.Size())
	if err != nil {
		return p, err
	}
	h, err := readJPEGHeader(data)
	if err != nil {
		return p, err
	}
	img, err := h.decode(data)
	if err != nil {
		return p, err
	}
	exif := readEXIF(h.exif)
	p = picture{samples: rasterOf(img, false), orientation: exif.orientation}
	if h.profileParts != nil {
		p.colours = h.profile()
	} else if exif.adobeRGB {
		p.colours = adobeRGB{}
	}
	return p, nil
}

// jpegSegments gives each marker that has data, up to the end of the first picture.
// Like the decoder, it passes over whatever stands between segments.
func jpegSegments(data []byte) iter.Seq2[byte, []byte] {
	return func(yield func(byte, []byte) bool) {
		for {
			_, data, _ = bytes.Cut(data, []byte{0xff})
			if len(data) < 3 || data[0] == markerEnd {
				return
			}
			marker, length := data[0], int(binary.BigEndian.Uint16(data[1:]))
			if marker == 0 || marker == 0xff || marker >= markerRestart && marker <= markerStart {
				continue
			}
			if length < 2 || length >= len(data) || !yield(marker, data[3:1+length]) {
				return
			}
			data = data[1+length:]
		}
	}
}

func readJPEGHeader(data []byte) (h jpegHeader, err error) {
	scans := 0
	for marker, segment := range jpegSegments(data) {
		switch {
		case marker == markerHuffman:
			h.hasTables = true
		case marker >= markerBaseline && marker <= markerLastFrame:
			if err := h.frame(marker, segment); err != nil {
				return h, err
			}
		case marker == markerScan:
			scans++
		case marker == markerInterval:
			h.restarts = h.restarts || string(segment) != "\x00\x00"
		case marker == markerEXIF && h.exif == nil && bytes.HasPrefix(segment, []byte(exifPrefix)):
			h.exif = segment
		case marker == markerProfile:
			if part, ok := bytes.CutPrefix(segment, []byte("ICC_PROFILE\x00")); ok && len(part) > 2 {
				h.profileParts = append(h.profileParts, part)
			}
		}
	}
	switch {
	case scans > maxScans:
		return h, limitError{fmt.Errorf("%d scans in a JPEG file is over the limit of %d", scans, maxScans)}
	case scans == 0:
		return h, io.ErrUnexpectedEOF
	case h.coarse && h.restarts: // the decoder would look for them in the wrong places
		return h, unsupportedError("restart markers in a progressive file with subsampled colour; jpegtran removes them without loss")
	case h.width == 0:
		return h, errors.New("it has no size")
	}
	return h, checkClaim(inMemory(data), h.width, h.height, jpegPixelsPerByte)
}

func (h *jpegHeader) frame(marker byte, segment []byte) error {
	const arithmetic, process, lossless = 8, 3, 3
	switch {
	case marker&arithmetic != 0:
		return unsupportedError("arithmetic coding")
	case marker&process == lossless:
		return unsupportedError("lossless coding")
	case marker > markerProgressive:
		return unsupportedError("hierarchical coding")
	case len(segment) < 5 || h.width != 0:
		return errors.New("bad frame header")
	case segment[0] != 8:
		return unsupportedf("%d-bit samples", segment[0])
	}
	h.height, h.width = int(binary.BigEndian.Uint16(segment[1:])), int(binary.BigEndian.Uint16(segment[3:]))
	const firstSampling, channelLength, oneByOne = 7, 3, 0x11
	for at := firstSampling; at < len(segment) && len(segment) > firstSampling+channelLength; at += channelLength {
		h.coarse = h.coarse || marker == markerProgressive && segment[at] != oneByOne
	}
	return checkSize(h.width, h.height)
}

func (h jpegHeader) decode(data []byte) (image.Image, error) {
	if !h.hasTables {
		data = slices.Concat(data[:2], standardHuffmanTables(), data[2:])
	}
	return jpeg.Decode(bytes.NewReader(data))
}

// standardHuffmanTables is the segment that a webcam's frames leave out. Go's encoder always writes it.
var standardHuffmanTables = sync.OnceValue(func() (tables []byte) {
	var file bytes.Buffer
	_ = stdjpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // memory does not fail
	for marker, segment := range jpegSegments(file.Bytes()) {
		if marker == markerHuffman {
			tables = binary.BigEndian.AppendUint16(append(tables, 0xff, marker), uint16(2+len(segment)))
			tables = append(tables, segment...)
		}
	}
	return tables
})

// profile joins the parts in order. One that is missing leaves a profile that is seen to be damaged.
func (h jpegHeader) profile() (whole iccProfile) {
	slices.SortStableFunc(h.profileParts, func(a, b []byte) int { return int(a[0]) - int(b[0]) })
	for _, part := range slices.CompactFunc(h.profileParts, func(a, b []byte) bool { return a[0] == b[0] }) {
		whole = append(whole, part[2:]...)
	}
	return whole
}
