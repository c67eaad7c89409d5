package video

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/ffmpeg"
	"github.com/lux/lux/media/video/internal/nut"
	"github.com/lux/lux/media/video/internal/pipe"
)

// bias is added to times while they are in a pipe, since NUT has no negative ones and sound often starts early.
const bias = time.Hour

// pipeFormat makes ffmpeg write the form of NUT that has side data.
var pipeFormat = strings.Fields("-f nut -syncpoints none -write_index 0 -strict experimental -flush_packets 1")

// A decoder reads NUT from ffmpeg: raw frames in the first stream, and sound as it was coded in the others.
type decoder struct {
	files
	info     frame.Info
	options  SourceOptions
	input    []string // ffmpeg's words for it
	path     string   // if it is a file that can be opened again
	probe    *probe
	filters  []string
	turn     turn
	sound    soundtrack
	cleanups []func()

	// looksAhead gives each frame its duration, by waiting for the next.
	looksAhead bool
	// ended, if not nil, gives a reason for the end that ffmpeg does not.
	ended func() error
	// patience, if not 0, is how long a frame may take.
	patience time.Duration
	alarm    *time.Timer
	silent   atomic.Bool

	process *ffmpeg.Process
	out     *os.File
	guard   pipe.Guard
	reader  *nut.Reader
	damage  string // ffmpeg's first complaint; read once it has ended

	// The next frame, or why there is none, if pending.
	pending bool
	next    nut.Packet
	err     error
	frames  int
}

func newDecoder(name string, o SourceOptions) *decoder {
	return &decoder{info: frame.Info{Name: name}, options: o}
}

func (d *decoder) Info() frame.Info { return d.info }

func (d *decoder) describe(p *probe) error {
	d.probe, d.turn = p, p.video.turn()
	stored, filters := p.pixels(d.turn, d.options.Colour)
	// ffmpeg would scale a frame of another size to fit. This makes it one pixel, which Read notices.
	same := fmt.Sprintf("eq(iw,%d)*eq(ih,%d)", stored.Width, stored.Height)
	d.filters = slices.Concat([]string{fmt.Sprintf("crop=w='if(%s,iw,1)':h='if(%[1]s,ih,1)':exact=1", same)}, filters, []string{d.turn.upright()})

	d.info.Layout, d.info.Rate = stored, p.rate()
	if rate := d.options.Rate; rate.Num > 0 && p.isBare() {
		d.info.Rate, p.video.TimeBase = rate, ratio{Num: rate.Den, Den: rate.Num}
		d.input = append([]string{"-r", fmt.Sprint(rate.Num, "/", rate.Den)}, d.input...)
	}
	d.info.Width, d.info.Height = d.turn.apply(stored.Width, stored.Height)
	d.info.Aspect.Num, d.info.Aspect.Den = d.turn.apply(p.video.Aspect.Num, p.video.Aspect.Den)
	if stored.Format.Packing().Model == frame.ModelYUV && d.info.AssumedColour() != stored.AssumedColour() {
		d.info.Colour.Matrix = stored.AssumedColour().Matrix
	}
	d.sound.choose(p)
	return d.info.Check()
}

func (d *decoder) args() []string {
	var before []string
	interleave := "500000" // in microseconds: how far sound may lag in the pipe, and so how many raw frames ffmpeg may hold
	if d.info.Live {
		before, interleave = strings.Fields("-thread_type slice"), "1" // each frame thread would add a frame's delay
	} else {
		// This undoes ffmpeg's shift to zero. Unlike -copyts, it still mends a clock that jumps.
		before = []string{"-itsoffset", secondsText(time.Duration(d.probe.Format.Start))}
	}
	base := d.probe.video.TimeBase
	return slices.Concat(before, []string{"-noautorotate"}, d.input,
		[]string{"-map", fmt.Sprint("0:", d.probe.video.Index), "-vf", strings.Join(d.filters, ","), "-enc_time_base:v", fmt.Sprint(base.Num, "/", base.Den)},
		strings.Fields("-c:v rawvideo -threads:v 1 -fps_mode passthrough -noautoscale -avioflags direct"), d.sound.decoderArgs(), pipeFormat,
		[]string{"-max_interleave_delta", interleave, "-output_ts_offset", secondsText(bias), "pipe:1"})
}

// start runs ffmpeg, and reads as far as the first packet.
func (d *decoder) start(ctx context.Context, stdin io.Reader) (err error) {
	if d.process, d.out, err = (ffmpeg.Command{Args: d.args(), Stdin: stdin, Hear: d.hear}).StartReading(); err != nil {
		return err
	}
	room := pipe.Largest
	if d.info.Live { // where more frames would only wait
		room = d.info.Bytes()
	}
	pipe.Enlarge(d.out, room)
	d.guard.Interrupt = d.process.Kill
	return d.wait(ctx, func() (err error) {
		if d.reader, err = nut.NewReader(d.out); err != nil {
			return d.explain(err)
		}
		return d.sound.setHeader(d.reader.Header)
	})
}

var (
	warnsOfDamage = regexp.MustCompile(`(?i)corrupt|truncat`)
	// What decoders say of whole files: a webcam's padding, and a cut between key frames.
	harmless = regexp.MustCompile(`unable to decode APP fields|mmco: unref short failure|co located POCs|Missing reference picture|reference picture missing during reorder|non monotonically increasing`)
	// What they say until the first key frame of a broadcast, and where two are joined.
	joining = regexp.MustCompile(`Packet corrupt|corrupt input packet|Decoding error|Error submitting packet|non-existing [SP]PS|[SP]PS id out of range|decode_slice_header error|no frame!|Invalid frame dimensions|Error while decoding stream|Could not find ref|Skipping invalid undecodable|Error parsing NAL|Error constructing the frame RPS|[Hh]eader missing`)
)

func (d *decoder) hear(m ffmpeg.Message) {
	complains := m.IsError() || m.Level == "warning" && warnsOfDamage.MatchString(m.Text)
	if d.damage == "" && complains && !harmless.MatchString(m.Text) && (!d.probe.isBroadcast() || !joining.MatchString(m.Text)) {
		d.damage = m.Text
	}
}

// wait makes a call that reads from ffmpeg, and ends it if ctx does or the source falls silent.
func (d *decoder) wait(ctx context.Context, call func() error) error {
	if d.patience > 0 {
		if d.alarm == nil {
			d.alarm = time.AfterFunc(d.patience, func() { d.silent.Store(true); d.process.Kill() })
		}
		d.alarm.Reset(d.patience)
		defer d.alarm.Stop()
	}
	err := d.guard.Do(ctx, call)
	if err != nil && d.silent.Load() {
		return silence(d.patience)
	}
	return err
}

func silence(patience time.Duration) error { return fmt.Errorf("it sent no frame for %v", patience) }

// explain turns the end of ffmpeg's output into the reason for it, or into [io.EOF].
func (d *decoder) explain(err error) error {
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	failure := d.process.Wait()
	if failure == nil && d.ended != nil {
		failure = d.ended()
	}
	switch {
	case failure != nil && d.frames > 0:
		return fmt.Errorf("it stopped after %d frames: %w", d.frames, failure)
	case failure != nil:
		return failure
	case d.damage != "" && !d.info.Live:
		return fmt.Errorf("it is damaged or cut short, and gave %d frames (ffmpeg says: %s)", d.frames, d.damage)
	case d.frames == 0:
		return errors.New("it has no frames")
	}
	return err
}

// advance reads as far as the next frame's pixels, and passes on the sound before them.
func (d *decoder) advance() {
	for d.pending = true; d.err == nil; {
		if d.next, d.err = d.reader.Next(); d.err == nil && d.next.Stream == 0 {
			return
		}
		if d.err == nil {
			d.err = d.sound.pass(d.next, d.reader)
		}
	}
	if d.err = d.explain(d.err); errors.Is(d.err, io.EOF) {
		d.sound.end()
	}
}

func (d *decoder) nextTime() time.Duration {
	base := d.reader.Streams[0].TimeBase
	return base.Time(d.next.PTS - base.Ticks(bias))
}

func (d *decoder) Read(ctx context.Context, data []byte) (stamp frame.Stamp, err error) {
	if d.process == nil { // a camera, which would only pile up frames if it started sooner
		d.err = d.start(ctx, nil)
	}
	if d.reader == nil {
		return stamp, readError(d.info.Name, d.err)
	}
	err = d.wait(ctx, func() (err error) {
		stamp, err = d.read(data)
		return err
	})
	return stamp, readError(d.info.Name, err)
}

func (d *decoder) read(data []byte) (stamp frame.Stamp, err error) {
	if !d.pending {
		d.advance()
	}
	if d.err == nil && d.next.Size != len(data) {
		d.err = fmt.Errorf("its resolution changes from %dx%d after %d frames; split it there, or scale it to one size first", d.info.Width, d.info.Height, d.frames)
	}
	if d.err == nil {
		if err := d.reader.Data(data); err != nil {
			d.err = d.explain(err)
		}
	}
	if d.err != nil {
		return stamp, d.err
	}
	d.frames++
	d.pending, stamp.Time = false, d.nextTime()
	d.sound.reach(stamp.Time)
	if d.looksAhead {
		if d.advance(); d.err == nil {
			stamp.Duration = d.nextTime() - stamp.Time
		} else if errors.Is(d.err, io.EOF) {
			stamp.Duration = max(d.probe.end(d.probe.video)-stamp.Time, 0)
		}
	}
	return stamp, nil
}

func (d *decoder) Close() error {
	d.guard.Release()
	d.process.Kill()
	d.out.Close()
	for _, cleanup := range d.cleanups {
		cleanup()
	}
	d.cleanups = nil
	return nil
}
