package video

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/mp4"
	"github.com/lux/lux/media/video/internal/pipe"
)

// OpenFile decodes a video file. Its frames are upright, and in the file's own format where lux has that.
func OpenFile(ctx context.Context, path string, o SourceOptions) (frame.Source, error) {
	d := newDecoder(path, o)
	d.path = path
	return d.opened(d.openPath(ctx, path))
}

func (d *decoder) openPath(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Size() == 0:
		return errEmpty
	}
	d.files = append(d.files, info)
	input := []string{"-i", "file:" + path}
	p, err := probeInput(ctx, input, nil)
	if err != nil {
		return err
	}
	if p.isFormat("yuv4mpegpipe") {
		d.ended = func() error { return checkY4M(path, p.video, d.frames) }
	}
	return d.openProbed(ctx, p, input)
}

// checkY4M finds a short last frame, of which ffmpeg says nothing.
func checkY4M(path string, video probedStream, frames int) error {
	const mark = "FRAME\n"
	l := frame.Layout{Format: frame.Format(video.PixelFormat), Width: video.Width, Height: video.Height}
	file, err := os.Open(path)
	if err != nil {
		return nil // it was moved while it was read, which did no harm
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	header, _ := lines.ReadSlice('\n')
	first, _ := lines.Peek(len(mark))
	if string(first) != mark || l.Check() != nil { // the length of a frame is not known
		return nil
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil && size > int64(len(header))+int64(frames)*int64(len(mark)+l.Bytes()) {
		err = errors.New("the next is damaged or cut short")
	}
	return err
}

// openProbed opens an input a second time, to decode it.
func (d *decoder) openProbed(ctx context.Context, p *probe, input []string) error {
	d.input, d.looksAhead, d.info.Frames = input, true, p.frames()
	if err := d.describe(p); err != nil {
		return err
	}
	return d.start(ctx, nil)
}

// Decode is [OpenFile] for a container that is read from start to end. The name is for messages.
// It does not close in. An MP4 file whose index comes last is first copied to a temporary file.
func Decode(ctx context.Context, name string, in io.Reader, o SourceOptions) (frame.Source, error) {
	d := newDecoder(name, o)
	d.files = filesOf(in)
	d.info.Live = o.Live && d.files == nil
	in, giveBack := pipe.Borrow(in)
	d.cleanups = append(d.cleanups, giveBack)
	defer context.AfterFunc(ctx, giveBack)()
	return d.opened(d.openReader(ctx, in))
}

func (d *decoder) openReader(ctx context.Context, in io.Reader) error {
	buffered := bufio.NewReader(in)
	head, err := buffered.Peek(4 * transportPacket)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case len(head) == 0 && errors.Is(err, io.EOF):
		return errEmpty
	case len(head) == 0:
		return err
	case mp4.NeedsSeeking(head):
		return d.spool(ctx, buffered)
	case isTransportStream(head): // of which ffmpeg would watch five seconds, in case of more programmes
		return d.openPipe(ctx, buffered, "-f", "mpegts", "-scan_all_pmts", "0", "-i", "pipe:0")
	}
	return d.openPipe(ctx, buffered, "-i", "pipe:0")
}

const transportPacket = 188

// isTransportStream finds the first bytes of four packets of MPEG-TS, which may be joined anywhere.
func isTransportStream(head []byte) bool {
	const sync, n = 0x47, transportPacket
	if bytes.Count(head, []byte{sync}) > len(head)/8 { // flat pixels, say
		return false
	}
	for i := 0; i+3*n < len(head); i++ {
		if [...]byte{head[i], head[i+n], head[i+2*n], head[i+3*n]} == [...]byte{sync, sync, sync, sync} {
			return true
		}
	}
	return false
}

func (d *decoder) spool(ctx context.Context, in io.Reader) error {
	folder, err := os.MkdirTemp("", "lux-")
	if err != nil {
		return err
	}
	remove := func() { os.RemoveAll(folder) }
	d.cleanups = append(d.cleanups, remove)
	defer remove() // ffmpeg has it open by then, which on Windows puts this off
	file, err := os.Create(filepath.Join(folder, "input"))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, in)
	if err := cmp.Or(err, file.Close()); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("its index comes last, so it needs a temporary copy: %w", err))
	}
	d.info.Live = false
	return d.openPath(ctx, file.Name())
}

// openPipe shows the start of the bytes to ffprobe, and then all of them to ffmpeg.
func (d *decoder) openPipe(ctx context.Context, in io.Reader, input ...string) error {
	forProbe, toProbe, err := os.Pipe()
	if err != nil {
		return err
	}
	replay := pipe.NewReplay(in, toProbe)
	p, probeErr := probeInput(ctx, input, forProbe)
	forProbe.Close()
	forDecoder, toDecoder, err := os.Pipe()
	replay.Again(toDecoder)
	defer forDecoder.Close()
	if err := cmp.Or(probeErr, err); err != nil {
		return err
	}
	d.input, d.info.Frames = input, p.frames()
	if err := d.describe(p); err != nil {
		return err
	}
	return d.start(ctx, forDecoder)
}

// opened ends a constructor.
func (d *decoder) opened(err error) (frame.Source, error) {
	if err != nil {
		d.Close()
		return nil, readError(d.info.Name, err)
	}
	return d, nil
}
