package video

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/ffmpeg"
)

var durationPattern = regexp.MustCompile(`^  Duration: [0:.]*[1-9]`)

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

// openURL connects once, since many senders take one connection. So one ffmpeg fetches the packets, and they are decoded as from a pipe.
func (d *decoder) openURL(ctx context.Context, url string) error {
	input := []string{"-i", url}
	if strings.HasPrefix(url, "rtsp") {
		input = append([]string{"-rtsp_flags", "prefer_tcp"}, input...)
	}
	var finite atomic.Bool
	var lost string // read once the relay has ended
	relay, out, err := ffmpeg.Command{
		Args: slices.Concat(strings.Fields("-analyzeduration 1000000"), input,
			strings.Fields("-map 0:V:0 -map 0:a? -c copy -max_interleave_delta 1"), pipeFormat, []string{"pipe:1"}),
		Hear: func(m ffmpeg.Message) {
			if durationPattern.MatchString(m.Text) {
				finite.Store(true)
			} else if m.IsError() && connectionPattern.MatchString(m.Text) {
				lost = m.Text
			}
		},
	}.StartReading()
	if err != nil {
		return err
	}
	hangUp := func() { relay.Kill(); out.Close() }
	d.cleanups = append(d.cleanups, hangUp)
	defer context.AfterFunc(ctx, hangUp)()
	packets := bufio.NewReader(out)
	if _, err := packets.Peek(1); err != nil {
		return cmp.Or(context.Cause(ctx), relay.Wait(), errEmpty)
	}
	// A file keeps its rotation and tags if it is opened itself. A server that will not send it twice is still heard.
	if finite.Load() && strings.HasPrefix(url, "http") {
		second, cancel := context.WithTimeout(ctx, d.patience/2)
		defer cancel()
		if p, err := probeInput(second, input, nil); err == nil {
			hangUp()
			return d.openProbed(ctx, p, input)
		}
	}
	d.ended = func() error {
		if err := relay.Wait(); err != nil || lost == "" {
			return err
		}
		return fmt.Errorf("the connection was lost (ffmpeg says: %s)", lost)
	}
	d.info.Live = !finite.Load()
	return d.openPipe(ctx, packets, "-analyzeduration", "500000", "-i", "pipe:0")
}

var connectionPattern = regexp.MustCompile(`Connection (reset|timed out)|Stream ends prematurely at \d+, should be \d{1,18}$`)

func createURL(url string, o SinkOptions) (frame.Sink, error) {
	scheme, _, _ := strings.Cut(strings.Replace(url, "s://", "://", 1), ":")
	kind := cmp.Or(map[string]string{"rtmp": ".flv", "rtsp": "rtsp", "rtp": "rtp"}[scheme], ".ts")
	if o.Container != "" {
		kind = "." + o.Container
	}
	return newEncoder(destination{name: ffmpeg.Redact(url), url: url}, kind, o)
}
