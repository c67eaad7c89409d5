package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/ffmpeg"
)

// OpenURL decodes a network stream. It is live, unless the server says how long it is.
func OpenURL(ctx context.Context, url string, o SourceOptions) (frame.Source, error) {
	d := newDecoder(ffmpeg.Redact(url), o)
	if !urlPattern.MatchString(url) {
		return d.opened(errURL)
	}
	d.patience = o.timeout()
	// Finding out what a stream holds can take a few seconds of it.
	ctx, cancel := context.WithTimeoutCause(ctx, d.patience, silence(d.patience))
	defer cancel()
	return d.opened(d.openURL(ctx, url))
}

var errURL = errors.New("a URL starts with http, https, rtsp, rtsps, rtmp, rtmps, rtp, srt, tcp or udp")

// openURL connects once, since many senders take one connection, and decodes what comes as from a pipe.
func (d *decoder) openURL(ctx context.Context, url string) error {
	input := []string{"-i", url}
	if strings.HasPrefix(url, "rtsp") {
		input = append([]string{"-rtsp_flags", "prefer_tcp"}, input...)
	}
	// A socket's bytes are passed on as they are. Other protocols need ffmpeg to take their packets apart.
	socket := socketPattern.MatchString(url)
	args := slices.Concat(input, strings.Fields("-map 0:V:0 -map 0:a? -c copy -max_interleave_delta 1"), pipeFormat)
	if socket {
		args = slices.Concat(strings.Fields("-f data -raw_packet_size 65536"), input, strings.Fields("-map 0 -c copy -f data -flush_packets 1"))
	}
	r, err := startRelay(args)
	if err != nil {
		return err
	}
	d.cleanups = append(d.cleanups, r.hangUp)
	defer context.AfterFunc(ctx, r.hangUp)()
	select {
	case <-r.described:
	case <-r.process.Done():
		if err := cmp.Or(context.Cause(ctx), r.process.Wait()); err != nil {
			return err
		}
	}
	// A file keeps its rotation and tags if it is opened itself. A server that will not send it twice is still heard.
	if r.finite.Load() && strings.HasPrefix(url, "http") {
		second, cancel := context.WithTimeout(ctx, d.patience/2)
		defer cancel()
		if p, err := probeInput(second, input, nil); err == nil {
			r.hangUp()
			return d.openProbed(ctx, p, input)
		}
	}
	d.ended, d.info.Live = r.failure, !r.finite.Load()
	if socket {
		return d.openReader(ctx, r.out)
	}
	return d.openPipe(ctx, r.out, "-analyzeduration", "500000", "-i", "pipe:0")
}

// A relay is an ffmpeg that fetches a stream, and passes it on without decoding it.
type relay struct {
	process   *ffmpeg.Process
	out       *os.File
	described chan struct{} // gets a value once finite is known
	finite    atomic.Bool
	lost      string // read once it has ended
}

var (
	socketPattern     = regexp.MustCompile(`^(tcp|udp|srt):`)
	durationPattern   = regexp.MustCompile(`^  Duration: [0:.]*[1-9]`)
	connectionPattern = regexp.MustCompile(`Connection (reset|timed out)|Stream ends prematurely at \d+, should be \d{1,18}$`)
)

func startRelay(args []string) (r *relay, err error) {
	r = &relay{described: make(chan struct{}, 1)}
	r.process, r.out, err = ffmpeg.Command{Args: append(args, "pipe:1"), Hear: r.hear}.StartReading()
	return r, err
}

func (r *relay) hear(m ffmpeg.Message) {
	switch {
	case durationPattern.MatchString(m.Text):
		r.finite.Store(true)
	case m.OpensOutput():
		select {
		case r.described <- struct{}{}:
		default:
		}
	case m.IsError() && connectionPattern.MatchString(m.Text):
		r.lost = m.Text
	}
}

func (r *relay) failure() error {
	select {
	case <-r.process.Done():
	case <-time.After(time.Second): // the video has ended, and the sender has not hung up
		return nil
	}
	if err := r.process.Wait(); err != nil || r.lost == "" {
		return err
	}
	return fmt.Errorf("the connection was lost (ffmpeg says: %s)", r.lost)
}

func (r *relay) hangUp() {
	r.process.Kill()
	r.out.Close()
}

func createURL(url string, o SinkOptions) (frame.Sink, error) {
	scheme, _, _ := strings.Cut(strings.Replace(url, "s://", "://", 1), ":")
	kind := cmp.Or(map[string]string{"rtmp": ".flv", "rtsp": "rtsp", "rtp": "rtp"}[scheme], ".ts")
	if o.Container != "" {
		kind = "." + o.Container
	}
	return newEncoder(destination{name: ffmpeg.Redact(url), url: url}, kind, o)
}
