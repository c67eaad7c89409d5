// Package video has the sources and sinks of frames: video files, pipes, network streams and cameras
// through ffmpeg, and without it raw frames, sequences of pictures, a test pattern and Go functions.
//
// [Open] and [Create] choose one by name, as the command does. Every error names the source or sink, and the cause.
package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lux/lux/internal/wholefile"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/ffmpeg"
	"github.com/lux/lux/media/video/internal/pipe"
)

// ErrNoFFmpeg means that ffmpeg or ffprobe is needed, and is not on the PATH.
var ErrNoFFmpeg = ffmpeg.ErrMissing

// SourceOptions say what a source cannot say for itself. The zero value suits a video file.
type SourceOptions struct {
	// Layout describes raw frames, or chooses those of a camera or the pattern. A camera's Format may
	// also be "mjpeg" or "h264". The Colour's matrix and range override the tags of any source.
	frame.Layout
	// Rate is that of raw frames, pictures or the pattern, by default 30, or of a camera or a video with no container.
	Rate frame.Ratio
	// Frames, if not 0, is the most that are read.
	Frames int
	// Live says that a pipe is fed by a camera, and makes any other source keep time as one does.
	Live bool
	// Timeout is how long a camera or a network stream may be silent. The default is 10 seconds.
	Timeout time.Duration
	// Stdin is what "-" reads. The default is standard input.
	Stdin io.Reader
}

func (o SourceOptions) rate() frame.Ratio      { return cmp.Or(o.Rate, frame.Ratio{Num: 30, Den: 1}) }
func (o SourceOptions) timeout() time.Duration { return cmp.Or(o.Timeout, 10*time.Second) }

// isRaw reports whether the options describe the bytes of a file or a pipe.
func (o SourceOptions) isRaw() bool { return o.Format != "" || o.Width != 0 || o.Stride != 0 }

var (
	urlPattern    = regexp.MustCompile(`^(https?|rtsps?|rtmps?|rtp|srt|tcp|udp)://`)
	devicePattern = regexp.MustCompile(`^/dev/(video\d+|v4l/.*)$`)
	rawExtensions = strings.Fields(".raw .yuv .rgb .bin .nv12 .gray")
)

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// Open opens a source by its name. A file that exists comes before any other meaning.
//
//	clip.mp4                   a video file, or with a Layout, raw frames
//	-                          the same, on standard input
//	photo.png, frames/%04d.png a picture, or a numbered sequence of them
//	camera, camera:NAME        the first camera, or one that [Cameras] lists
//	rtsp://…, https://…        a network stream
//	pattern                    moving colour bars
//
// ctx covers only the opening.
func Open(ctx context.Context, name string, o SourceOptions) (frame.Source, error) {
	if o.Frames < 0 || o.Timeout < 0 || o.Rate != (frame.Ratio{}) && min(o.Rate.Num, o.Rate.Den) <= 0 {
		return nil, readError(name, errors.New("the rate, the timeout and the number of frames must be positive"))
	}
	source, err := open(ctx, name, o)
	if err != nil {
		return nil, err
	}
	if o.Live && !source.Info().Live {
		source = Pace(source)
	}
	if o.Frames > 0 {
		source = Limit(source, o.Frames)
	}
	return source, nil
}

func open(ctx context.Context, name string, o SourceOptions) (frame.Source, error) {
	info, err := os.Stat(name)
	camera, named := strings.CutPrefix(name, "camera:")
	switch {
	case name == "-":
		return openPipe(ctx, "standard input", cmp.Or[io.Reader](o.Stdin, os.Stdin), o)
	case err == nil && devicePattern.MatchString(name):
		return OpenCamera(ctx, name, o)
	case err == nil && !info.IsDir():
		return openFile(ctx, name, info, o)
	case name == "pattern":
		return Pattern(o)
	case name == "camera":
		return OpenCamera(ctx, "", o)
	case named:
		return OpenCamera(ctx, camera, o)
	case urlPattern.MatchString(name):
		return OpenURL(ctx, name, o)
	case err == nil:
		err = fmt.Errorf("it is a folder; name the pictures in it as %s", filepath.Join(name, "%04d.png"))
	case numbered(name) != nil:
		return OpenPictures(name, o)
	}
	return nil, readError(name, err)
}

func openFile(ctx context.Context, name string, info fs.FileInfo, o SourceOptions) (frame.Source, error) {
	switch {
	case IsStill(name):
		o.Layout = frame.Layout{}
		return openPictures(name, []picture{{path: name, number: 1}}, o)
	case info.Mode().IsRegular() && containers[extension(name)].muxer != "":
		return OpenFile(ctx, name, o)
	case o.isRaw() || !info.Mode().IsRegular():
		file, err := pipe.Open(ctx, name, os.O_RDONLY)
		if err != nil {
			return nil, readError(name, err)
		}
		source, err := openPipe(ctx, name, file, o)
		if err != nil {
			file.Close()
			return nil, err
		}
		return closing{wrapper{source}, file}, nil
	case slices.Contains(rawExtensions, extension(name)):
		return nil, readError(name, errUndescribed)
	}
	return OpenFile(ctx, name, o)
}

func openPipe(ctx context.Context, name string, in io.Reader, o SourceOptions) (frame.Source, error) {
	if o.isRaw() {
		return ReadRaw(name, in, o)
	}
	return Decode(ctx, name, in, o)
}

// SinkOptions say how frames are written. With the zero value, the name and the frames decide.
type SinkOptions struct {
	// Container stands in for the name's extension: "mkv", say, or "raw".
	Container string
	// Codec is h264, hevc, vp9, av1, ffv1, mjpeg or prores, or the name of one of ffmpeg's encoders.
	Codec string
	// Quality is on the codec's own scale, where less is better: a CRF, or a quantizer. 0 is a high default.
	Quality int
	// Lossless keeps every sample.
	Lossless bool
	// Format is that of the frames, and Stride pads the rows of raw ones.
	Format frame.Format
	Stride int
	// Matrix and Range are those of Y′CbCr frames.
	Matrix frame.Matrix
	Range  frame.Range
	// Spare names files, besides those of the sources, that must not be overwritten.
	Spare []string
	// Stdout is what "-" writes. The default is standard output.
	Stdout io.Writer
}

func (o SinkOptions) encodes() bool { return o.Codec != "" || o.Quality != 0 || o.Lossless }

// Create makes a sink by its name. Nothing is written before the first frame.
//
//	out.mp4, out.mkv, …   a video file
//	out.yuv, out.raw      raw frames
//	frames/%04d.png       a numbered sequence of pictures
//	-                     standard output: raw frames if the source is raw or Format is given, else Matroska
//	rtmp://…, udp://…     a network stream
func Create(name string, o SinkOptions) (frame.Sink, error) {
	o.Container = strings.ToLower(strings.TrimPrefix(o.Container, "."))
	out, named := destination{name: name, path: name}, extension(name)
	if o.Container != "" {
		named = "." + o.Container
	}
	info, err := os.Stat(name)
	switch {
	case name == "-":
		out = destination{name: "standard output", writer: cmp.Or[io.Writer](o.Stdout, os.Stdout)}
	case err != nil && urlPattern.MatchString(name):
		return createURL(name, o)
	case slices.Contains(pictureExtensions, named):
		return CreatePictures(name, o)
	case err == nil && !info.IsDir() && !info.Mode().IsRegular():
		out.device = true
	default:
		if err := wholefile.Check(name); err != nil {
			return nil, writeError(name, err)
		}
	}
	switch {
	case slices.Contains(rawExtensions, named):
		return newRawSink(out, named, o)
	case named == "" && (out.writer != nil || out.device):
		return &eitherSink{out: out, options: o}, nil
	}
	return newEncoder(out, named, o)
}

// An eitherSink is a pipe of no stated kind, which gets raw frames or Matroska.
type eitherSink struct {
	frame.Sink
	out     destination
	options SinkOptions
}

func (s *eitherSink) Open(ctx context.Context, offer frame.Info, sources []frame.Source) (_ frame.Layout, err error) {
	_, fromRaw := first[*rawSource](sources)
	if o := s.options; !o.encodes() && (fromRaw || o.Format != "" || o.Stride != 0) {
		s.Sink, err = newRawSink(s.out, "", o)
	} else {
		s.Sink, err = newEncoder(s.out, ".mkv", o)
	}
	if err != nil {
		return frame.Layout{}, err
	}
	return s.Sink.Open(ctx, offer, sources)
}

func (s *eitherSink) Close() error {
	if s.Sink == nil {
		return nil
	}
	return s.Sink.Close()
}

// readError names the source, but leaves the end of its frames as it is.
func readError(name string, err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped one is a failure
		return err
	}
	return wholefile.Error("read", name, err)
}

func writeError(name string, err error) error { return wholefile.Error("write", name, err) }
