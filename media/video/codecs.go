package video

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/ffmpeg"
)

// A codec is an encoder of ffmpeg's, and how to use it. Its options are words with spaces between them.
type codec struct {
	name, encoder string
	options       string
	formats       []frame.Format // the smallest first
	// quality is the option that takes a number from 1 to worst, by default good.
	quality     string
	good, worst int
	// lossless holds the options for that, if canBeLossless.
	canBeLossless bool
	lossless      string
	// even means that subsampled chroma must fit the size exactly.
	even bool
	// fields means that it can mark frames as interlaced.
	fields bool
	// jpeg means that players assume BT.601 at full range.
	jpeg bool
}

var (
	yuv8  = []frame.Format{frame.I420, frame.I422, frame.I444}
	yuv10 = slices.Concat(yuv8, []frame.Format{frame.I420P10, frame.I422P10, frame.I444P10})
	yuv12 = slices.Concat(yuv10, []frame.Format{frame.I420P12, frame.I422P12, frame.I444P12})
	yuv16 = slices.Concat(yuv12, []frame.Format{frame.I444P16, frame.Grey, frame.Grey16})
	// ffmpeg lays RGB out in planes for the encoders that want it so, which changes no value.
	anyFormat = slices.Concat(yuv16, []frame.Format{frame.RGB, frame.RGBA, frame.RGB48, frame.RGBA64})
)

// No codec reorders frames, so each one's time and duration reach the file as they are, and any part of it plays.
var codecs = map[string]codec{
	"h264": {encoder: "libx264", options: "-preset veryfast -bf 0", formats: yuv10, even: true, fields: true,
		quality: "-crf", good: 17, worst: 51, canBeLossless: true, lossless: "-qp 0"},
	"hevc": {encoder: "libx265", options: "-preset veryfast -x265-params log-level=error:bframes=0", formats: yuv12, even: true,
		quality: "-crf", good: 18, worst: 51, canBeLossless: true, lossless: "-x265-params log-level=error:bframes=0:lossless=1"},
	"vp9": {encoder: "libvpx-vp9", options: "-b:v 0 -row-mt 1 -cpu-used 4", formats: yuv12,
		quality: "-crf", good: 20, worst: 63, canBeLossless: true, lossless: "-lossless 1"},
	"av1":    {encoder: "libaom-av1", options: "-b:v 0 -row-mt 1 -cpu-used 6", formats: yuv12, quality: "-crf", good: 20, worst: 63},
	"ffv1":   {encoder: "ffv1", formats: anyFormat, fields: true, canBeLossless: true},
	"mjpeg":  {encoder: "mjpeg", options: "-strict unofficial -qmin 1", formats: yuv8, jpeg: true, quality: "-q:v", good: 2, worst: 31},
	"prores": {encoder: "prores_ks", formats: []frame.Format{frame.I422P10, frame.I444P10}, fields: true},
	"gif":    {encoder: "gif", formats: []frame.Format{frame.RGB, frame.RGBA}},
	"y4m":    {encoder: "wrapped_avframe", options: "-strict unofficial", formats: yuv16, fields: true, canBeLossless: true},
}

var formatsPattern = regexp.MustCompile(`Supported pixel formats: (.*)`)

// findCodec asks ffmpeg about an encoder that is not one of codecs.
func findCodec(ctx context.Context, name string) (codec, error) {
	for key, c := range codecs {
		if c.name = key; key == name || c.encoder == name || key == "hevc" && name == "h265" {
			return c, nil
		}
	}
	help, err := ffmpeg.Command{Args: []string{"-h", "encoder=" + name}}.Output(ctx)
	if err != nil {
		return codec{}, err
	}
	listed := formatsPattern.FindSubmatch(help)
	if listed == nil && name != "rawvideo" {
		return codec{}, fmt.Errorf("there is no codec %q; choose from %v, or a video encoder that 'ffmpeg -encoders' lists", name, slices.Sorted(maps.Keys(codecs)))
	}
	c := codec{name: name, encoder: name, even: listed != nil, canBeLossless: listed == nil}
	for _, f := range fourCCs {
		if listed == nil || slices.Contains(strings.Fields(string(listed[1])), string(f.format)) {
			c.formats = append(c.formats, f.format)
		}
	}
	if c.formats == nil {
		return c, fmt.Errorf("%s takes none of lux's frame formats, only %s", name, listed[1])
	}
	return c, nil
}

// check refuses options that the codec would ignore.
func (c codec) check(o SinkOptions) error {
	switch {
	case o.Lossless && !c.canBeLossless:
		return fmt.Errorf("%s cannot be lossless; ffv1, h264, hevc and vp9 can", c.name)
	case o.Lossless && o.Quality != 0:
		return fmt.Errorf("a quality of %d is not lossless", o.Quality)
	case o.Quality != 0 && c.quality == "":
		return fmt.Errorf("lux has no scale of quality for %s", c.name)
	case o.Quality < 0 || o.Quality > c.worst:
		return fmt.Errorf("the quality of %s is from 1, the best, to %d, not %d", c.name, c.worst, o.Quality)
	case o.Format != "" && !slices.Contains(c.formats, o.Format):
		return fmt.Errorf("%s takes the formats %v, not %s", c.name, c.formats, o.Format)
	}
	return nil
}

func (c codec) args(o SinkOptions) []string {
	args := append([]string{"-c:v", c.encoder}, strings.Fields(c.options)...)
	switch {
	case o.Lossless:
		return append(args, strings.Fields(c.lossless)...)
	case c.quality != "":
		return append(args, c.quality, strconv.Itoa(cmp.Or(o.Quality, c.good)))
	}
	return args
}

// format chooses what the codec is given: the smallest that loses nothing of want, or else that loses least.
func (c codec) format(want frame.Packing, fits func(frame.Packing) bool) (best frame.Format) {
	least := 0
	for _, f := range c.formats {
		p, loss := f.Packing(), 0
		for _, lost := range []bool{
			p.Model == frame.ModelGrey && want.Model != frame.ModelGrey, p.Bits < min(want.Bits, 10), p.Model != want.Model,
			want.Model != frame.ModelGrey && p.SubX > want.SubX, want.Model != frame.ModelGrey && p.SubY > want.SubY,
			p.Bits < min(want.Bits, 12), p.Bits < want.Bits, want.HasAlpha() && !p.HasAlpha(),
		} { // the worst first
			if loss *= 2; lost {
				loss++
			}
		}
		if fits(p) && (best == "" || loss < least) {
			best, least = f, loss
		}
	}
	return best
}
