package media

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/kovidgoyal/imaging"
	"github.com/kovidgoyal/imaging/apng"
	"github.com/kovidgoyal/imaging/jpeg"
	"github.com/kovidgoyal/imaging/prism/meta"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
	"github.com/rwcarlsen/goexif/exif"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// A codec is a picture format that a library decodes.
type codec struct {
	name   string
	config func(io.Reader) (image.Config, error)
	decode func(*io.SectionReader) (image.Image, orientation, error)
}

var (
	pngCodec  = codec{"PNG", apng.DecodeConfig, decodeToSRGB}
	jpegCodec = codec{"JPEG", jpeg.DecodeConfig, decodeToSRGB}
	bmpCodec  = codec{"BMP", bmp.DecodeConfig, decodeToSRGB}
)

func (c codec) read(file *io.SectionReader) (*File, error) {
	config, err := c.config(rewound(file))
	if err != nil {
		return nil, c.explain(err)
	}
	if err := checkSize(config.Width, config.Height); err != nil {
		return nil, err
	}
	img, o, err := c.decode(rewound(file))
	if err != nil {
		return nil, c.explain(err)
	}
	return pictureFromImage(img, o)
}

// newPicture turns p upright, and sets its alpha aside.
func newPicture[T sample](p planes[T], o orientation) (*File, error) {
	if !p.translucent() {
		p = p.colour()
	}
	p = p.upright(o)
	f := &File{Kind: KindPicture}
	var err error
	if f.Buffer, err = p.colour().buffer(); err == nil && p.channels == 4 {
		f.Alpha, err = p.slice(3, 1).buffer()
	}
	return f, err
}

// explain says what a decoder's error means to the user.
func (c codec) explain(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s file is truncated", c.name)
	case errors.Is(err, bmp.ErrUnsupported), errors.As(err, new(apng.UnsupportedError)),
		errors.As(err, new(jpeg.UnsupportedError)), errors.As(err, new(tiff.UnsupportedError)):
		return fmt.Errorf("this kind of %s file is not supported (%w)", c.name, err)
	}
	return fmt.Errorf("the %s file is truncated or damaged (%w)", c.name, err)
}

func decodeToSRGB(file *io.SectionReader) (image.Image, orientation, error) {
	decoded, err := decodeInGo(file, imaging.SRGB_COLORSPACE)
	if err != nil {
		return nil, 0, err
	}
	return decoded.SingleFrame(), orientationOf(decoded.Metadata), nil
}

// decodeInGo leaves orientation to the caller, since the library's rotations keep only 8 bits.
func decodeInGo(file *io.SectionReader, space imaging.ColorSpaceType) (*imaging.Image, error) {
	decoded, _, err := imaging.DecodeAll(file,
		imaging.Backends(imaging.GO_IMAGE), imaging.ColorSpace(space), imaging.AutoOrientation(false))
	return decoded, err
}

// orientationOf takes damaged EXIF data, which editors often leave behind, as far as it can be read.
func orientationOf(md *meta.Data) orientation {
	fields, _ := md.Exif()
	if fields == nil {
		return 0
	}
	tag, err := fields.Get(exif.Orientation)
	if err != nil {
		return 0
	}
	value, _ := tag.Int(0)
	return exifOrientation(value)
}

// applyProfile converts img to sRGB from an ICC profile, if there is one.
func applyProfile(img image.Image, data []byte) (image.Image, error) {
	if len(data) == 0 {
		return img, nil
	}
	profile, err := icc.NewProfileReader(bytes.NewReader(data)).ReadProfile()
	if err != nil {
		return nil, fmt.Errorf("colour profile: %w", err)
	}
	return imaging.ConvertToSRGB(profile, imaging.Relative, true, img)
}
