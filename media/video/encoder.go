package video

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"math"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/ffmpeg"
	"github.com/lux/lux/media/video/internal/nut"
	"github.com/lux/lux/media/video/internal/pipe"
)

// An encoder writes NUT to ffmpeg, which it starts at the first frame.
type encoder struct {
	destination
	recipe
	sound *soundQueue // nil if there is none

	process *ffmpeg.Process
	in      *os.File
	guard   pipe.Guard
	nut     *nut.Writer
	err     error // ends all writing
	// accepted is set once ffmpeg has opened its encoder and written a header.
	accepted atomic.Bool

	// shift is added to the source's times.
	shift    time.Duration
	last     frame.Stamp
	lastTick int64
	// shown is the last frame, if the output has no times, so that it is repeated until the next is due.
	shown []byte
}

// Encode writes a container to out, which it does not close: the options' Container, or else Matroska. The name is for messages.
func Encode(name string, out io.Writer, o SinkOptions) (frame.Sink, error) {
	return newEncoder(destination{name: name, writer: out}, "."+cmp.Or(o.Container, "mkv"), o)
}

func newEncoder(out destination, kind string, o SinkOptions) (frame.Sink, error) {
	c, err := findContainer(kind)
	if err == nil {
		_, err = ffmpeg.Command{}.Find()
	}
	if err == nil && o.Stride != 0 {
		err = errStride
	}
	if err != nil {
		return nil, writeError(out.name, err)
	}
	return &encoder{destination: out, recipe: recipe{container: c, options: o}}, nil
}

func (e *encoder) Open(ctx context.Context, offer frame.Info, sources []frame.Source) (frame.Layout, error) {
	if from, ok := first[*decoder](sources); ok && e.container.isMP4 && e.isFile() {
		// Turning chroma that is subsampled one way only would resample it.
		if p := cmp.Or(e.options.Format, offer.Format).Packing(); p.SubX == p.SubY && e.options.Codec != "prores" {
			e.turn = from.turn
		}
	}
	if err := cmp.Or(e.spares(sources, e.options.Spare), e.plan(ctx, offer, sources)); err != nil {
		return frame.Layout{}, writeError(e.name, err)
	}
	if len(e.tracks) > 0 {
		if e.container.isMatroska() && !e.isFile() && e.from.sound.hasBareAAC() {
			e.container.copies = strings.Replace(e.container.copies, aac, "", 1)
		}
		e.sound = e.from.sound.listen()
	}
	return e.info.Layout, nil
}

func (d *destination) ffmpegName() string {
	switch {
	case d.draft != nil:
		return "file:" + d.draft.current
	case d.device:
		return "file:" + d.path
	}
	return cmp.Or(d.url, "pipe:1")
}

func (e *encoder) start(firstFrame time.Duration) (err error) {
	// A clock that started anywhere would leave the start of the file blank.
	if e.info.Live || e.container.steady || e.from != nil && e.from.probe.isBroadcast() && e.container.muxer != "mpegts" {
		e.shift = -firstFrame
	}
	if e.isFile() {
		file, err := e.begin()
		if err != nil {
			return err
		}
		file.Close()
	}
	command := ffmpeg.Command{Args: e.args(&e.destination), Stdout: e.writer, Finishes: e.isFile(), Hear: func(m ffmpeg.Message) {
		if m.OpensOutput() {
			e.accepted.Store(true)
		}
	}}
	if e.process, e.in, err = command.StartWriting(); err != nil {
		return err
	}
	pipe.Enlarge(e.in, pipe.Largest)
	if e.guard.Interrupt = e.process.Kill; e.isFile() {
		e.guard.Interrupt = func() {} // a file never stalls, so the frame is finished
	}
	e.nut, e.lastTick = nut.NewWriter(e.in, e.header(e.shift)), -1
	return nil
}

func (e *encoder) Write(ctx context.Context, data []byte, stamp frame.Stamp) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if e.err == nil && e.process == nil {
		e.err = e.start(stamp.Time)
	}
	if e.err == nil {
		e.err = e.guard.Do(ctx, func() error { return e.write(data, stamp) })
		if e.err != nil && ctx.Err() == nil { // the pipe broke, and ffmpeg knows why
			e.in.Close()
			e.err = cmp.Or(e.process.Wait(), e.err)
		}
	}
	if e.err == nil && e.accepted.Load() {
		e.publishEarly()
	}
	return writeError(e.name, e.err)
}

func (e *encoder) write(data []byte, stamp frame.Stamp) error {
	if err := e.writeSound(e.endOf(stamp)); err != nil {
		return err
	}
	// Frames that share a time, or a tick of the container's clock, are all kept.
	tick := max(e.base.Ticks(stamp.Time+e.shift)+e.base.Ticks(bias), e.lastTick+1)
	for gap := e.lastTick + 1; e.shown != nil && gap < tick; gap++ {
		if err := e.nut.Write(nut.Packet{PTS: gap}, e.shown); err != nil {
			return err
		}
	}
	if err := e.nut.Write(nut.Packet{PTS: tick}, data); err != nil {
		return err
	}
	if e.codec.name == "y4m" {
		e.shown = append(e.shown[:0], data...)
	}
	e.last, e.lastTick = stamp, tick
	return nil
}

func (e *encoder) endOf(stamp frame.Stamp) time.Duration {
	return stamp.Time + cmp.Or(stamp.Duration, e.info.Rate.Period())
}

func (e *encoder) writeSound(until time.Duration) error {
	if e.sound == nil {
		return nil
	}
	return e.sound.drain(until, func(p nut.Packet, data []byte) error {
		if p.Stream > len(e.tracks) {
			return nil
		}
		base := e.from.sound.header.Streams[p.Stream].TimeBase
		if p.PTS += base.Ticks(e.shift + e.codecDelay(p.Stream)); p.PTS < 0 || e.info.Live && p.PTS < base.Ticks(bias) {
			return nil
		}
		return e.nut.Write(p, data)
	})
}

// codecDelay is the lead-in of Opus, from whose start WebM counts. Browsers take no negative times, so
// ffmpeg would otherwise delay every frame by as much.
func (e *encoder) codecDelay(stream int) time.Duration {
	const preSkip, samplesPerMillisecond = 10, 48
	setup := e.from.sound.header.Streams[stream].Setup
	if e.tracks[stream-1].Codec != "opus" || e.container.muxer != "webm" || len(setup) < preSkip+2 {
		return 0
	}
	return (time.Duration(binary.LittleEndian.Uint16(setup[preSkip:])) + samplesPerMillisecond - 1) / samplesPerMillisecond * time.Millisecond
}

func (e *encoder) Close() (err error) {
	e.guard.Release()
	if e.sound != nil {
		defer e.sound.leave()
	}
	if e.process != nil {
		err = e.finish()
	}
	err = cmp.Or(err, e.publish())
	e.process, e.draft, e.err = nil, nil, os.ErrClosed
	return writeError(e.name, err)
}

func (e *encoder) finish() error {
	whole := e.err == nil && e.from != nil && e.from.sound.endsWith(e.last.Time)
	if whole {
		_ = e.writeSound(math.MaxInt64) // if this fails, so has ffmpeg
	} else if e.err == nil {
		_ = e.writeSound(e.endOf(e.last))
	}
	e.in.Close()
	err := e.process.Wait()
	if e.isFile() && err != nil && !e.accepted.Load() {
		_ = os.Truncate(e.draft.current, 0) // so that it is not published
	} else if e.isFile() {
		err = e.finishFile(err, whole)
	}
	if e.err != nil {
		err = nil // Write has said it
	}
	return err
}
