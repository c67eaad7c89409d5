package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/media"
	"github.com/lux/lux/media/frame"
)

var (
	// pictureExtensions can be written, and stillExtensions also read.
	pictureExtensions = strings.Fields(".png .jpg .jpeg .tif .tiff .pgm .ppm .pnm .npy")
	stillExtensions   = slices.Concat(pictureExtensions, strings.Fields(
		".webp .bmp .pbm .dng .cr2 .cr3 .crw .nef .nrw .arw .srf .sr2 .raf .orf .rw2 .rwl .pef .srw .3fr .fff .iiq .erf .kdc .dcr .mef .mos .mrw"))

	pictureFormats = []frame.Format{frame.Grey, frame.Grey16, frame.RGB, frame.RGB48, frame.RGBA, frame.RGBA64}
)

// IsStill reports whether name is one file that package media reads: a picture, an array or a camera's raw file.
func IsStill(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && slices.Contains(stillExtensions, extension(name))
}

type pictureSource struct {
	frame.Source
	files
	pictures []picture
	first    *media.File
}

// OpenPictures reads the files that a name such as frames/%04d.png stands for, in the order of their
// numbers, as [media.Read] does. With a Layout, each is one raw frame.
func OpenPictures(name string, o SourceOptions) (frame.Source, error) {
	n := numbered(name)
	if n == nil {
		return nil, readError(name, errors.New("the name has no place for a number, such as %04d"))
	}
	pictures, err := n.list()
	if err == nil && len(pictures) == 0 {
		err = fmt.Errorf("no file has such a name, as %s would", n.path(1))
	}
	if err != nil {
		return nil, readError(name, err)
	}
	return openPictures(name, pictures, o)
}

func openPictures(name string, pictures []picture, o SourceOptions) (_ frame.Source, err error) {
	s := &pictureSource{files: statAll(pictures), pictures: pictures}
	info, fill := frame.Info{Name: name, Layout: o.Layout, Rate: o.Rate, Frames: len(pictures)}, s.fillRaw
	if !o.isRaw() {
		if s.first, err = media.Read(pictures[0].path, media.Options{}); err != nil {
			return nil, err
		}
		if info.Layout, err = layoutOf(s.first); err != nil {
			return nil, readError(pictures[0].path, err)
		}
		fill = s.fill
	}
	if err := checkDescribed(info.Layout); err != nil {
		return nil, readError(name, err)
	}
	s.Source = Generate(info, fill)
	return s, nil
}

func layoutOf(file *media.File) (frame.Layout, error) {
	elem, extents := file.Buffer.Type(), append(file.Buffer.Extents(), 1, 1, 1)
	channels := extents[2]
	if file.Alpha != nil {
		channels = 4
	}
	l := frame.Layout{Width: extents[0], Height: extents[1], Format: pictureFormat(channels, int(elem.Bits))}
	switch {
	case file.Raw != nil:
		l.Format = frame.Bayer(file.Raw.Pattern, 16)
	case l.Format == "" || file.Buffer.Rank() > 3 || elem != ir.Uint8 && elem != ir.Uint16:
		return l, fmt.Errorf("a frame is uint8 or uint16, as (x, y) or (x, y, c), but this is %v with the extents %v", elem, file.Buffer.Extents())
	}
	return l, nil
}

func pictureFormat(channels, bits int) frame.Format {
	for _, format := range pictureFormats {
		if p := format.Packing(); len(p.Components) == channels && p.Bits == bits {
			return format
		}
	}
	return ""
}

func (s *pictureSource) fill(_ context.Context, n int, data []byte) (err error) {
	file, want := s.first, s.Info().Layout
	if n > 0 {
		if file, err = media.Read(s.pictures[n].path, media.Options{}); err != nil {
			return err
		}
	}
	l, err := layoutOf(file)
	if err == nil && (l.Width != want.Width || l.Height != want.Height || l.Format != want.Format && cmp.Or(file.Raw, s.first.Raw) != nil) {
		err = fmt.Errorf("it is %v, but the first frame is %v", l, want)
	}
	if err == nil {
		err = interleave(file, want, data)
	}
	return readError(file.Path, err)
}

// interleave converts a picture to the layout, since programs save the frames of one sequence as grey, colour or opaque as they find them.
func interleave(file *media.File, l frame.Layout, data []byte) error {
	p := l.Format.Packing()
	size, channels := p.ElementBytes(), len(p.Components)
	elem := [...]ir.Type{1: ir.Uint8, 2: ir.Uint16}[size]
	colour, err := planesOf(file, elem, min(channels+1, 3))
	if err != nil {
		return err
	}
	if p.HasAlpha() && file.Alpha != nil {
		alpha, err := planesOf(&media.File{Kind: media.KindPicture, Buffer: file.Alpha}, elem, 2)
		if err != nil {
			return err
		}
		colour = append(colour, alpha...)
	}
	colour = append(colour, slices.Repeat([]byte{0xff}, max(len(data)-len(colour), 0))...)
	for c, plane := range slices.Collect(slices.Chunk(colour[:len(data)], len(data)/channels)) {
		for b := range size {
			for from, to := b, c*size+b; from < len(plane); from, to = from+size, to+channels*size {
				data[to] = plane[from]
			}
		}
	}
	return nil
}

func planesOf(file *media.File, elem ir.Type, rank int) ([]byte, error) {
	planes, err := file.As(elem, rank)
	if err != nil {
		return nil, err
	}
	return planes.Bytes()
}

func (s *pictureSource) fillRaw(ctx context.Context, n int, data []byte) error {
	path := s.pictures[n].path
	file, err := os.Open(path)
	if err != nil {
		return readError(path, err)
	}
	defer file.Close()
	one, err := ReadRaw(path, file, SourceOptions{Layout: s.Info().Layout})
	if err != nil {
		return err
	}
	defer one.Close()
	if one.Info().Frames > 1 {
		return readError(path, fmt.Errorf("it is longer than the %d bytes of a frame of %v", len(data), s.Info().Layout))
	}
	_, err = one.Read(ctx, data)
	return err
}

// Sensor says how to develop a source's mosaics, or gives nil if its frames are not mosaics. That is what
// the first of its raw files says. Otherwise black is 0, white is the largest code, and colour is left as it is.
func Sensor(source frame.Source) *media.Raw {
	if s, ok := as[*pictureSource](source); ok && s.first != nil {
		return s.first.Raw
	}
	if p := source.Info().Format.Packing(); p.Model == frame.ModelMosaic {
		return media.Dumped{Pattern: p.Pattern, Bits: p.Bits}.Raw()
	}
	return nil
}

type pictureSink struct {
	name      string
	numbering *numbering // nil for a single picture
	options   SinkOptions
	layout    frame.Layout
	from      []picture // whose numbers are kept
	written   int
}

// CreatePictures writes each frame as [media.Write] does, to a name such as frames/%04d.png. The numbers
// are those of the source's pictures, or count from 1. A name with no place for a number takes one frame.
func CreatePictures(name string, o SinkOptions) (frame.Sink, error) {
	s := &pictureSink{name: name, options: o}
	if _, err := os.Lstat(name); err != nil {
		s.numbering = numbered(name)
	}
	switch jpeg := strings.HasPrefix(extension(name), ".jp"); {
	case o.Codec != "" || o.Quality != 0 || o.Stride != 0 || o.Lossless && jpeg:
		return nil, writeError(name, errors.New("pictures have no choice of codec, quality or stride"))
	case o.Format != "" && !slices.Contains(pictureFormats, o.Format):
		return nil, writeError(name, fmt.Errorf("a picture's format is one of %v, not %s", pictureFormats, o.Format))
	}
	if err := media.CheckOutput(name); err != nil {
		return nil, err
	}
	return s, nil
}

var errOnePicture = errors.New("a picture holds one frame; for more, give the name a place for their numbers, as in frames/%04d.png")

func (s *pictureSink) Open(_ context.Context, offer frame.Info, sources []frame.Source) (_ frame.Layout, err error) {
	existing := []picture{{path: s.name}}
	if s.numbering != nil {
		existing, err = s.numbering.list()
	} else if offer.Frames > 1 {
		err = errOnePicture
	}
	if source, ok := first[*pictureSource](sources); ok {
		s.from = source.pictures
	}
	p := offer.Format.Packing()
	s.layout = answer(offer.Layout, SinkOptions{Format: cmp.Or(s.options.Format, pictureFormat(len(p.Components), 8*p.ElementBytes()))})
	return s.layout, writeError(s.name, cmp.Or(spare(sources, s.options.Spare, statAll(existing)), err, s.layout.Check()))
}

func (s *pictureSink) Write(ctx context.Context, data []byte, stamp frame.Stamp) error {
	path := s.name
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.numbering == nil && s.written > 0:
		return writeError(s.name, errOnePicture)
	case s.numbering != nil && s.from != nil && stamp.Number >= s.written && stamp.Number < len(s.from):
		path = s.numbering.path(s.from[stamp.Number].number)
	case s.numbering != nil:
		path = s.numbering.path(s.written + 1)
	}
	l, p := s.layout, s.layout.Format.Packing()
	n := len(p.Components)
	dims := []buffer.Dim{{Extent: l.Width, Stride: n}, {Extent: l.Height, Stride: n * l.Width}, {Extent: n, Stride: 1}}
	pixels, err := buffer.WrapBytes([...]ir.Type{1: ir.Uint8, 2: ir.Uint16}[p.ElementBytes()], data, 0, dims[:min(n+1, 3)]...)
	if err != nil {
		return writeError(path, err)
	}
	defer pixels.Close()
	s.written++
	return media.Write(path, pixels, media.WriteOptions{})
}

func (s *pictureSink) Close() error { return nil }
