// Package media moves pictures, NumPy arrays and camera raw files in and out of buffers.
//
// [Read] recognises a file by its content, and [File.As] converts it to what a pipeline takes.
// [Write] chooses a format by extension, and writes the file whole or not at all.
// Every error names the file and the cause.
package media

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/wholefile"
)

// MaxPixels is the size of the largest picture or raw frame. A larger one is refused before it is decoded.
const MaxPixels = 500_000_000

// Kind says what a file holds.
type Kind int

// The kinds of file.
const (
	// KindPicture is upright sRGB, uint8 or uint16: grey as (x, y), colour as (x, y, c).
	KindPicture Kind = iota + 1
	// KindArray is a NumPy array with its axes reversed, so that NumPy's last is dimension 0.
	KindArray
	// KindRaw is an upright Bayer mosaic, uint16 (x, y).
	KindRaw
)

// String names the kind for a message.
func (k Kind) String() string {
	return map[Kind]string{KindPicture: "picture", KindArray: "array", KindRaw: "raw frame"}[k]
}

// File is the content of a file. Its buffers wrap dense Go memory, with dimension 0 fastest.
type File struct {
	Path   string
	Kind   Kind
	Buffer *buffer.Untyped
	// Alpha is a picture's straight alpha, (x, y), of Buffer's type. It is nil if every pixel is opaque.
	Alpha *buffer.Untyped
	// Raw says how to develop the mosaic. It is nil for other kinds.
	Raw *Raw
}

// Options adjust reading. With the zero value, a file describes itself.
type Options struct {
	// Dump describes a headerless file of little-endian 16-bit samples, as WxH:PATTERN:BITS:
	// for example "4056x3040:BGGR:12".
	Dump string
	// IgnoreColour takes a picture's values as they are stored, whatever colours it declares.
	// It is for pictures that hold data, such as depths.
	IgnoreColour bool
}

// Read decodes the file at path, whatever its extension.
func Read(path string, options Options) (*File, error) {
	f, err := read(path, options)
	if err != nil {
		return nil, wholefile.Error("read", path, err)
	}
	f.Path = path
	return f, nil
}

func read(path string, options Options) (f *File, err error) {
	// Opening a pipe would block, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if err := wholefile.Regular(info); err != nil {
		return nil, err
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	defer func() {
		// A library's decoder may index past the end of damaged data.
		if recover() != nil {
			f, err = nil, errors.New("the file is truncated or damaged")
		}
	}()
	file := io.NewSectionReader(opened, 0, info.Size())
	if options.Dump != "" {
		return readDump(file, options.Dump)
	}
	return readByContent(file, options)
}

// readers lists the formats by their first bytes, where ? is any byte.
var readers = []struct {
	magics []string
	read   func(*io.SectionReader, Options) (*File, error)
}{
	{[]string{"\x89PNG"}, pngCodec.read},
	{[]string{"\xff\xd8\xff"}, jpegCodec.read},
	{[]string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, readTIFF},
	{[]string{"RIFF????WEBP"}, webpCodec.read},
	{[]string{"BM"}, bmpCodec.read},
	{[]string{"P1", "P2", "P3", "P4", "P5", "P6", byteOrderMark + "P"}, readPNM},
	{[]string{npyMagic}, readNPY},
	{[]string{"GIF8"}, refuse("GIF", "PNG")},
	{[]string{"P7"}, refuse("PAM", "PNG")},
	{[]string{"PF\n", "Pf\n"}, refuse("PFM", ".npy")},
	{[]string{"v/1\x01"}, refuse("OpenEXR", ".npy")},
	{[]string{"????ftyphei", "????ftypmif1"}, refuse("HEIF", "PNG or JPEG")},
	{[]string{"????ftypavi"}, refuse("AVIF", "PNG or JPEG")},
	{[]string{"\xff\x0a", "\x00\x00\x00\x0cJXL "}, refuse("JPEG XL", "PNG")},
	{[]string{"\x00\x00\x00\x0cjP  "}, refuse("JPEG 2000", "PNG")},
	{[]string{"8BPS"}, refuse("Photoshop's format", "TIFF")},
	{[]string{"PK\x03\x04"}, refuse("a ZIP or .npz archive", "one picture or .npy file")},
}

func refuse(format, instead string) func(*io.SectionReader, Options) (*File, error) {
	return func(*io.SectionReader, Options) (*File, error) {
		return nil, fmt.Errorf("%s is not supported; save it as %s", format, instead)
	}
}

func readByContent(file *io.SectionReader, options Options) (*File, error) {
	if file.Size() == 0 {
		return nil, errors.New("the file is empty")
	}
	for _, reader := range readers {
		for _, magic := range reader.magics {
			if hasMagic(file, magic) {
				return reader.read(file, options)
			}
		}
	}
	// Cameras have dozens of containers, and only LibRaw knows them.
	f, err := readRaw(file)
	const unknown = "not a PNG, JPEG, TIFF, WebP, BMP, PNM, .npy"
	switch {
	case errors.Is(err, errUnknownRaw):
		return nil, errors.New(unknown + " or camera raw file; for a headerless dump, give its WxH:PATTERN:BITS")
	case errors.Is(err, ErrNoLibRaw):
		return nil, fmt.Errorf("%s file, and %w", unknown, err)
	}
	return f, err
}

func hasMagic(file io.ReaderAt, magic string) bool {
	head := make([]byte, len(magic))
	if n, _ := file.ReadAt(head, 0); n < len(magic) {
		return false
	}
	for i, b := range head {
		if magic[i] != '?' && magic[i] != b {
			return false
		}
	}
	return true
}

// rewound is a new reader of the whole file.
func rewound(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(file, 0, file.Size())
}

func inMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}
