package video

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/pipe"
)

var errUndescribed = errors.New("raw frames have no header, so give both their size and their format")

type rawSource struct {
	files
	info     frame.Info
	in       io.Reader
	guard    pipe.Guard
	next     int
	arriving bool // frames are timed as they come
	began    time.Time
}

// ReadRaw reads frames of the options' Layout, one straight after another. The name is for messages.
// It does not close in. A cancelled context interrupts a read from a pipe, but not from a reader of the caller's own.
func ReadRaw(name string, in io.Reader, o SourceOptions) (frame.Source, error) {
	if err := checkDescribed(o.Layout); err != nil {
		return nil, readError(name, err)
	}
	s := &rawSource{files: filesOf(in), info: frame.Info{Name: name, Layout: o.Layout, Rate: o.rate()}}
	if len(s.files) > 0 {
		size := int64(o.Bytes())
		s.info.Frames = int((s.files[0].Size() + size - 1) / size)
	} else {
		s.info.Live, s.arriving = o.Live, o.Live
	}
	s.in, s.guard.Interrupt = pipe.Borrow(in)
	return s, nil
}

func checkDescribed(l frame.Layout) error {
	if l.Format == "" || l.Width == 0 {
		return errUndescribed
	}
	return l.Check()
}

func (s *rawSource) Info() frame.Info { return s.info }

func (s *rawSource) Read(ctx context.Context, data []byte) (frame.Stamp, error) {
	err := s.guard.Do(ctx, func() error {
		n, err := io.ReadFull(s.in, data)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("after %d whole frames of %v, the last has only %d of its %d bytes; it is cut short, or the size or format is wrong",
				s.next, s.info.Layout, n, len(data))
		case s.next > 0:
			return err
		case errors.Is(err, io.EOF):
			return errEmpty
		case err == nil:
			s.began = time.Now()
			return checkDepth(s.info.Layout, data)
		}
		return err
	})
	if err != nil {
		return frame.Stamp{}, readError(s.info.Name, err)
	}
	s.next++
	if s.arriving {
		return frame.Stamp{Time: time.Since(s.began)}, nil
	}
	return nthStamp(s.info.Rate, s.next-1), nil
}

// checkDepth tells a wrong description of a mosaic from a few stuck pixels.
func checkDepth(l frame.Layout, data []byte) error {
	p, plane, over := l.Format.Packing(), l.Planes()[0], 0
	if p.Model != frame.ModelMosaic || p.ElementBytes() == 1 {
		return nil
	}
	for y := range l.Height {
		for x := range l.Width {
			over += min(int(binary.LittleEndian.Uint16(data[y*plane.Stride+2*x:]))>>p.Bits, 1)
		}
	}
	if over > l.Width*l.Height/100 {
		return fmt.Errorf("%d of a frame's %d samples do not fit %d bits; check the format, and that the samples are little-endian",
			over, l.Width*l.Height, p.Bits)
	}
	return nil
}

func (s *rawSource) Close() error {
	s.guard.Release()
	s.guard.Interrupt()
	return nil
}

type rawSink struct {
	destination
	options SinkOptions
	// named is the format that the file's extension stands for, if there is one.
	named   frame.Format
	out     io.Writer
	file    *os.File // nil for a writer of the caller's
	guard   pipe.Guard
	written int64
}

// WriteRaw writes frames one straight after another, in the options' Format or as they are offered. It does not close out.
func WriteRaw(name string, out io.Writer, o SinkOptions) (frame.Sink, error) {
	return newRawSink(destination{name: name, writer: out}, "", o)
}

func newRawSink(out destination, kind string, o SinkOptions) (frame.Sink, error) {
	if o.Codec != "" || o.Quality != 0 {
		return nil, writeError(out.name, errors.New("raw frames have no codec or quality"))
	}
	return &rawSink{destination: out, options: o, named: rawFormats[kind]}, nil
}

var rawFormats = map[string]frame.Format{".yuv": frame.I420, ".nv12": frame.NV12, ".rgb": frame.RGB, ".gray": frame.Grey}

// format is the one that is offered, unless the file's extension says that it is not.
func (s *rawSink) format(offered frame.Format) frame.Format {
	p := offered.Packing()
	if s.named == "" || s.named != frame.NV12 && s.named.Packing().Model == p.Model {
		return offered
	}
	if p.Bits > 8 {
		return map[frame.Format]frame.Format{frame.I420: frame.I420P10, frame.NV12: frame.NV12, frame.RGB: frame.RGB48, frame.Grey: frame.Grey16}[s.named]
	}
	return s.named
}

func (s *rawSink) Open(_ context.Context, offer frame.Info, sources []frame.Source) (frame.Layout, error) {
	o := s.options
	o.Format = cmp.Or(o.Format, s.format(offer.Format))
	l := answer(offer.Layout, o)
	return l, writeError(s.name, cmp.Or(l.Check(), s.spares(sources, s.options.Spare)))
}

// answer is the offer, as the options change it.
func answer(offer frame.Layout, o SinkOptions) frame.Layout {
	l := offer
	l.Format, l.Stride = cmp.Or(o.Format, l.Format), o.Stride
	if l.Format.Packing().Model != frame.ModelYUV {
		l.Colour.Matrix, l.Colour.Range, l.Colour.Siting = "", "", ""
		return l
	}
	l.Colour.Matrix, l.Colour.Range = cmp.Or(o.Matrix, l.Colour.Matrix), cmp.Or(o.Range, l.Colour.Range)
	l.Colour = l.AssumedColour()
	return l
}

func (s *rawSink) start(ctx context.Context) (err error) {
	switch {
	case s.writer != nil:
		s.out, s.guard.Interrupt = pipe.Borrow(s.writer)
		return nil
	case s.device:
		s.file, err = pipe.Open(ctx, s.path, os.O_WRONLY)
	default:
		s.file, err = s.begin()
	}
	if err == nil {
		s.out, s.guard.Interrupt = pipe.Borrow[io.Writer](s.file)
	}
	return err
}

func (s *rawSink) Write(ctx context.Context, data []byte, _ frame.Stamp) error {
	if s.out == nil {
		if err := s.start(ctx); err != nil {
			return writeError(s.name, err)
		}
	}
	err := s.guard.Do(ctx, func() error {
		_, err := s.out.Write(data)
		return err
	})
	if err == nil {
		s.written += int64(len(data))
		s.publishEarly()
	}
	return writeError(s.name, err)
}

func (s *rawSink) Close() (err error) {
	if s.out == nil {
		return nil
	}
	s.guard.Release()
	s.guard.Interrupt()
	if s.out = nil; s.draft != nil {
		err = s.file.Truncate(s.written) // a full disk leaves part of a frame
	}
	if s.file != nil {
		err = cmp.Or(err, s.file.Close())
	}
	return writeError(s.name, cmp.Or(err, s.publish()))
}

// files are the regular files that a source reads.
type files []fs.FileInfo

func (f files) inputs() files { return f }

// filesOf gives the regular file that a reader or writer is, if it is one.
func filesOf[T any](end T) files {
	if file, ok := any(end).(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return files{info}
		}
	}
	return nil
}
