package video

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/ffmpeg"
)

var errEmpty = errors.New("it is empty")

// A probe is what ffprobe says of an input.
type probe struct {
	Streams []probedStream
	Format  struct {
		Name     string  `json:"format_name"`
		Start    seconds `json:"start_time"`
		Duration seconds
		Tags     map[string]string
	}
	PixelFormats []pixelFormat `json:"pixel_formats"`

	video probedStream
}

type probedStream struct {
	Index         int
	Type          string `json:"codec_type"`
	Codec         string `json:"codec_name"`
	Width, Height int
	Channels      int
	PixelFormat   string  `json:"pix_fmt"`
	Range         string  `json:"color_range"`
	Matrix        string  `json:"color_space"`
	Transfer      string  `json:"color_transfer"`
	Primaries     string  `json:"color_primaries"`
	Siting        string  `json:"chroma_location"`
	FieldOrder    string  `json:"field_order"`
	Aspect        ratio   `json:"sample_aspect_ratio"`
	Rate          ratio   `json:"r_frame_rate"`
	MeanRate      ratio   `json:"avg_frame_rate"`
	TimeBase      ratio   `json:"time_base"`
	Start         seconds `json:"start_time"`
	Duration      seconds
	Frames        int `json:"nb_frames,string"`
	Disposition   struct {
		Cover int `json:"attached_pic"`
	}
	Tags     struct{ Duration, Timecode string }
	SideData []struct {
		DisplayMatrix string
		Top           int `json:"crop_top"`
		Bottom        int `json:"crop_bottom"`
		Left          int `json:"crop_left"`
		Right         int `json:"crop_right"`
	} `json:"side_data_list"`
}

type ratio frame.Ratio

// UnmarshalText leaves one that is not known as zero.
func (r *ratio) UnmarshalText(text []byte) error {
	var read ratio
	var between rune
	if n, _ := fmt.Sscanf(string(text), "%d%c%d", &read.Num, &between, &read.Den); n == 3 && min(read.Num, read.Den) > 0 {
		*r = read
	}
	return nil
}

type seconds time.Duration

// UnmarshalText leaves a time that is not known as zero.
func (s *seconds) UnmarshalText(text []byte) error {
	d, _ := time.ParseDuration(string(text) + "s")
	*s = seconds(d)
	return nil
}

func secondsText(d time.Duration) string {
	return fmt.Sprintf("%dus", d.Round(time.Microsecond).Microseconds())
}

func probeInput(ctx context.Context, input []string, stdin io.Reader) (*probe, error) {
	args := slices.Concat(strings.Fields("-of json -show_streams -show_format -show_pixel_formats"), input)
	text, err := ffmpeg.Command{Probe: true, Args: args, Stdin: stdin}.Output(ctx)
	switch {
	case err != nil && strings.Contains(err.Error(), "Invalid data found"):
		return nil, fmt.Errorf("it is not a video, or is damaged or cut short (%w)", err)
	case err != nil:
		return nil, err
	}
	var p probe
	if err := json.Unmarshal(text, &p); err != nil {
		return nil, fmt.Errorf("ffprobe's answer is not understood: %w", err)
	}
	i := slices.IndexFunc(p.Streams, func(s probedStream) bool { return s.Type == "video" && s.Disposition.Cover == 0 })
	if i < 0 {
		return nil, errors.New("it has no video")
	}
	p.video = p.Streams[i]
	if p.video.Width == 0 || p.video.PixelFormat == "" || p.video.TimeBase.Num == 0 {
		return nil, fmt.Errorf("ffmpeg can decode none of its video (%s): it is damaged, or the codec is missing", p.video.Codec)
	}
	for _, side := range p.video.SideData { // a version that reports a crop also applies it
		p.video.Width, p.video.Height = p.video.Width-side.Left-side.Right, p.video.Height-side.Top-side.Bottom
	}
	return &p, nil
}

func (p *probe) isFormat(name string) bool {
	return slices.Contains(strings.Split(p.Format.Name, ","), name)
}

// isBroadcast reports whether the input has no beginning: its clock starts anywhere, and so may its frames.
func (p *probe) isBroadcast() bool { return p.isFormat("mpegts") || p.isFormat("mpeg") }

// isBare reports whether the input is coded frames with no container, and so with no times.
func (p *probe) isBare() bool {
	return slices.ContainsFunc(strings.Fields("h264 hevc mjpeg jpeg_pipe mpegvideo m4v obu"), p.isFormat)
}

// rate is ffprobe's base rate, unless that counts fields or the ticks of a clock.
func (p *probe) rate() frame.Ratio {
	base, mean := frame.Ratio(p.video.Rate), frame.Ratio(p.video.MeanRate)
	fields := (mean.Period()-2*base.Period()).Abs() < time.Microsecond && !p.isFormat("mov")
	switch {
	case mean.Num > 0 && (fields || base.Period() < time.Second/250):
		return mean
	case base.Period() < time.Second/250:
		return frame.Ratio{}
	}
	return base
}

// end is when a stream ends, if its container says, or else 0.
func (p *probe) end(s probedStream) time.Duration {
	var hours, minutes, rest float64
	if n, _ := fmt.Sscanf(s.Tags.Duration, "%f:%f:%f", &hours, &minutes, &rest); n == 3 && p.isFormat("matroska") {
		return time.Duration(math.Round((3600*hours + 60*minutes + rest) * 1e9))
	}
	if s.Duration > 0 && (p.isFormat("mov") || p.isFormat("gif")) {
		return time.Duration(s.Start + s.Duration)
	}
	return 0
}

// frames is an estimate.
func (p *probe) frames() int {
	if period := p.rate().Period(); p.video.Frames == 0 && period > 0 {
		return int((time.Duration(p.Format.Duration) + period/2) / period)
	}
	return p.video.Frames
}
