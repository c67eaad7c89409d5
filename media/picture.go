package media

import (
	"errors"
	"fmt"
	"image/png"
	"io"

	"github.com/jsummers/gobmp"
	"github.com/kovidgoyal/imaging/jpeg"
)

// A codec is a picture format.
type codec struct {
	name   string
	decode func(*io.SectionReader) (picture, error)
}

// A picture is what a file stores, and what the file says about it.
type picture struct {
	samples     raster
	orientation orientation
	// colours is nil if the file does not describe them.
	colours colourTag
}

// A raster is a [stored] of either depth.
type raster interface {
	// channels is 1 for grey, 3 for RGB and 4 for CMYK.
	channels() int
	// finish makes upright sRGB. A nil space means that the samples have no conversion but CMYK's.
	finish(*colourSpace, orientation) (*File, error)
}

// stored is a file's samples. Alpha is straight, and may have no channel. Full CMYK is all ink.
type stored[T sample] struct{ colour, alpha planes[T] }

func (c codec) read(file *io.SectionReader, options Options) (*File, error) {
	p, err := c.decode(file)
	if err != nil {
		return nil, c.explain(err)
	}
	var space *colourSpace
	if p.colours != nil && !options.IgnoreColour {
		if space, err = p.colours.space(p.samples.channels()); err != nil {
			return nil, fmt.Errorf("%w; convert it to sRGB, or take its values as they are with --ignore-colour", err)
		}
	}
	return p.samples.finish(space, p.orientation)
}

func (s stored[T]) channels() int { return s.colour.channels }

func (s stored[T]) finish(space *colourSpace, o orientation) (*File, error) {
	colour, err := toSRGB(s.colour, space)
	if err != nil {
		return nil, err
	}
	f := &File{Kind: KindPicture}
	if f.Buffer, err = colour.upright(o).buffer(); err == nil && !s.alpha.opaque() {
		f.Alpha, err = s.alpha.upright(o).buffer()
	}
	return f, err
}

// A limitError is about a file that may be sound, but is too large.
type limitError struct{ error }

// An unsupportedError names a feature of a format that cannot be read.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

func unsupportedf(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...))
}

// explain says what a decoder's error means to the user.
func (c codec) explain(err error) error {
	switch {
	case errors.As(err, new(limitError)):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s file is truncated", c.name)
	case errors.As(err, new(unsupportedError)), errors.As(err, new(gobmp.UnsupportedError)),
		errors.As(err, new(png.UnsupportedError)), errors.As(err, new(jpeg.UnsupportedError)):
		return fmt.Errorf("this kind of %s file is not supported (%w)", c.name, err)
	}
	return fmt.Errorf("the %s file is truncated or damaged (%w)", c.name, err)
}

// checkSize refuses a picture with no pixels, or too many.
func checkSize(width, height int) error {
	switch {
	case width < 1 || height < 1:
		return limitError{fmt.Errorf("a picture of %dx%d has no pixels", width, height)}
	case width > MaxPixels/height:
		return limitError{fmt.Errorf("%dx%d pixels is over the limit of %d megapixels", width, height, MaxPixels/1_000_000)}
	}
	return nil
}

// checkClaim is checkSize for a file whose format cannot put more than so many pixels in a byte.
// A few bytes that claim to be a vast picture are thus refused before it is allocated.
func checkClaim(file *io.SectionReader, width, height int, pixelsPerByte int64) error {
	if err := checkSize(width, height); err != nil {
		return err
	}
	if int64(width*height)/pixelsPerByte > file.Size() {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// section reads part of a file, once it is known to be there.
func section(file *io.SectionReader, at, length int64) ([]byte, error) {
	if at < 0 || length < 0 || length > file.Size()-at {
		return nil, io.ErrUnexpectedEOF
	}
	data := make([]byte, length)
	_, err := io.ReadFull(io.NewSectionReader(file, at, length), data)
	return data, err
}
