package media

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/tiff"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/wholefile"
	"github.com/lux/lux/ir"
)

// WriteOptions adjust how a picture is written. An .npy file ignores them.
type WriteOptions struct {
	// Source is the file that the picture was computed from, or nil. Its alpha is put back.
	// If it is a 16-bit picture, floats are written in 16 bits rather than 8.
	Source *File
	// Framing fits the source's alpha to a picture of another size.
	Framing Framing
	// Bits is 8 or 16. The default, 0, gives 16 to integers wider than a byte. JPEG always has 8.
	Bits int
}

// Write saves buf in the format that path's extension names. On failure, an existing file is untouched.
//
// A picture is (x, y), or (x, y, c) with 1, 3 or 4 channels, the fourth being straight alpha.
// White is an integer type's largest value, or 1.0; values are rounded and saturated.
func Write(path string, buf *buffer.Untyped, options WriteOptions) error {
	return WriteContext(context.Background(), path, buf, options)
}

// WriteContext is [Write], but fails soon after ctx is cancelled.
func WriteContext(ctx context.Context, path string, buf *buffer.Untyped, options WriteOptions) error {
	return wholefile.Error("write", path, write(ctx, path, buf, options))
}

// A stoppable writer fails once it has been cancelled.
type stoppable struct {
	io.Writer
	cancelled func() error
}

func (w stoppable) Write(data []byte) (int, error) {
	if err := w.cancelled(); err != nil {
		return 0, err
	}
	return w.Writer.Write(data)
}

func write(ctx context.Context, path string, buf *buffer.Untyped, options WriteOptions) error {
	format, err := formatOf(path, buf)
	if err != nil {
		return err
	}
	return withArray(buf, func(a array) error {
		return wholefile.Write(path, func(w io.Writer) error { return format.write(stoppable{w, ctx.Err}, a, options) })
	})
}

type encoder interface {
	// check says why the format cannot hold an array, if it cannot.
	check(elem ir.Type, extents []int) error
	write(io.Writer, array, WriteOptions) error
}

var encoders = map[string]encoder{
	".npy": formatNPY{},
	".png": formatPNG,
	".jpg": formatJPEG, ".jpeg": formatJPEG,
	".tif": formatTIFF, ".tiff": formatTIFF,
	".pgm": formatPGM, ".ppm": formatPPM, ".pnm": formatPNM,
}

// Extensions lists those of the formats that can be written, such as ".png".
func Extensions() []string { return slices.Sorted(maps.Keys(encoders)) }

// formatOf is the format that path names, if that can hold buf.
func formatOf(path string, buf *buffer.Untyped) (encoder, error) {
	format, err := formatFor(path)
	if err != nil {
		return nil, err
	}
	if buf == nil {
		return nil, buffer.ErrClosed
	}
	return format, format.check(buf.Type(), buf.Extents())
}

func formatFor(path string) (encoder, error) {
	extension := filepath.Ext(path)
	if format, ok := encoders[strings.ToLower(extension)]; ok {
		return format, nil
	}
	known := strings.Join(Extensions(), " ")
	if extension == "" {
		return nil, fmt.Errorf("the name has no extension; use one of %s", known)
	}
	return nil, fmt.Errorf("the extension %s is not supported; use one of %s", extension, known)
}

type pictureFormat int

const (
	formatPNG pictureFormat = iota
	formatJPEG
	formatTIFF
	formatPGM
	formatPPM
	formatPNM
)

func (f pictureFormat) write(w io.Writer, a array, options WriteOptions) error {
	switch bits := options.bitsFor(a.elem); {
	case bits != 8 && bits != 16:
		return fmt.Errorf("a picture has 8 or 16 bits, not %d", bits)
	case bits == 16 && f != formatJPEG:
		return writePicture(w, f, quantize[uint16](a), options)
	}
	return writePicture(w, f, quantize[uint8](a), options)
}

func (f pictureFormat) check(_ ir.Type, extents []int) error {
	switch {
	case len(extents) != 2 && (len(extents) != 3 || !slices.Contains([]int{1, 3, 4}, extents[2])):
		return fmt.Errorf("a picture is (x, y), or (x, y, c) with 1, 3 or 4 channels, but the extents are %s; use .npy",
			tuple(extents))
	case f == formatJPEG && max(extents[0], extents[1]) > math.MaxUint16:
		return fmt.Errorf("a JPEG picture has at most 65535 pixels a side, not %dx%d; use .png", extents[0], extents[1])
	}
	return checkSize(extents[0], extents[1])
}

func (o WriteOptions) bitsFor(elem ir.Type) int {
	if o.Bits != 0 {
		return o.Bits
	}
	if !elem.IsFloat() {
		return min(int(elem.Bits), 16)
	}
	if o.Source != nil && o.Source.Kind == KindPicture {
		return int(o.Source.Buffer.Type().Bits)
	}
	return 8
}

func writePicture[T sample](w io.Writer, f pictureFormat, p planes[T], options WriteOptions) error {
	switch f {
	case formatJPEG:
		return writeJPEG(w, p.colour())
	case formatPGM:
		return writePNM(w, p.grey())
	case formatPPM:
		return writePNM(w, p.rgb())
	case formatPNM:
		return writePNM(w, p)
	}
	p, err := restoreAlpha(p, options)
	if err != nil {
		return err
	}
	if f == formatTIFF {
		return tiff.Encode(w, p.image(), nil)
	}
	return writePNG(w, p)
}
