package cli

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/media"
	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video"
)

// frameFlags describe the frames of a stream's sources and sinks.
type frameFlags struct {
	source video.SourceOptions
	sink   video.SinkOptions

	frameSize               bench.Size
	rate, format, outFormat string
	dump                    media.Dumped
	changed                 func(flag string) bool
}

func (f *frameFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.changed = flags.Changed
	flags.TextVar(&f.frameSize, "size", bench.Size{}, "the size of raw frames, or of a camera's or the pattern's, as `WxH`")
	flags.StringVar(&f.format, "format", "", "their `FORMAT`, such as nv12, i420, p010, yuyv, rgb, bgra, rggb12 or rggb10p; for a camera also mjpeg or h264")
	flags.StringVar(&f.rate, "rate", "", "their `RATE`, or that of pictures or of a video with no container, in frames a second, such as 25, 29.97 or 30000/1001 (default: 30, or the camera's own)")
	flags.IntVar(&f.source.Stride, "stride", 0, "the `BYTES` from one row of a raw frame to the next, if rows are padded")
	flags.StringVar((*string)(&f.source.Colour.Matrix), "matrix", "", "the sources' colour `MATRIX`: bt601, bt709 or bt2020 (default: their tag, or by their size)")
	flags.StringVar((*string)(&f.source.Colour.Range), "range", "", "the sources' `RANGE`: limited or full (default: their tag, or limited)")
	flags.IntVar(&f.source.Frames, "frames", 0, "stop after reading `N` frames")
	flags.BoolVar(&f.source.Live, "live", false, "treat the sources as cameras: keep their time, and drop the frames that are too late")
	flags.DurationVar(&f.source.Timeout, "timeout", 0, "how long a camera or a network stream may be silent (default: 10s)")

	flags.StringVar(&f.sink.Container, "container", "", "the `KIND` of output, in place of its extension: mkv, mp4, ts, raw, …")
	flags.StringVar(&f.sink.Codec, "codec", "", "the `CODEC`: h264, hevc, vp9, av1, ffv1, mjpeg, prores or an encoder of ffmpeg's (default: by the container)")
	flags.IntVar(&f.sink.Quality, "quality", 0, "the codec's CRF or quantizer `N`, where less is better (default: high quality)")
	flags.BoolVar(&f.sink.Lossless, "lossless", false, "keep every sample of the result")
	flags.StringVar(&f.outFormat, "out-format", "", "the `FORMAT` of the frames that are written (default: the nearest to the source's)")
	flags.IntVar(&f.sink.Stride, "out-stride", 0, "pad the rows of raw frames to this many `BYTES`")
	flags.StringVar((*string)(&f.sink.Matrix), "out-matrix", "", "their colour `MATRIX` (default: the source's)")
	flags.StringVar((*string)(&f.sink.Range), "out-range", "", "their `RANGE` (default: the source's)")
}

// parse completes the options.
func (f *frameFlags) parse(dump string) (err error) {
	f.source.Width, f.source.Height = f.frameSize.Width, f.frameSize.Height
	if f.changed("frames") && f.source.Frames <= 0 || f.changed("timeout") && f.source.Timeout <= 0 {
		return errors.New("--frames and --timeout must be positive")
	}
	if f.changed("quality") && f.sink.Quality <= 0 {
		return errors.New("--quality starts at 1; past that there is --lossless")
	}
	if f.source.Rate, err = parseRate(f.rate); err != nil {
		return err
	}
	if f.source.Format = frame.Format(f.format); !slices.Contains([]string{"", "mjpeg", "h264"}, f.format) {
		if f.source.Format, err = frame.ParseFormat(f.format); err != nil {
			return err
		}
	}
	if f.outFormat != "" {
		if f.sink.Format, err = frame.ParseFormat(f.outFormat); err != nil {
			return err
		}
	}
	for _, colour := range []frame.Colour{f.source.Colour, {Matrix: f.sink.Matrix, Range: f.sink.Range}} {
		if err := (frame.Layout{Format: frame.I420, Width: 2, Height: 2, Colour: colour}).Check(); err != nil {
			return err
		}
	}
	return f.parseDump(dump)
}

func (f *frameFlags) parseDump(spec string) (err error) {
	if spec == "" {
		return nil
	}
	if f.changed("size") || f.changed("format") {
		return errors.New("--raw gives the size and the format; use either it or them")
	}
	f.dump, err = media.ParseDump(spec)
	// A dump's samples take two bytes however few their bits, and a frame's only past 8.
	f.source.Width, f.source.Height, f.source.Format = f.dump.Width, f.dump.Height, frame.Bayer(f.dump.Pattern, max(f.dump.Bits, 9))
	return err
}

// parseRate takes the usual roundings of NTSC's rates for what they stand for.
func parseRate(text string) (frame.Ratio, error) {
	if whole, ok := map[string]int{"23.976": 24, "23.98": 24, "29.97": 30, "59.94": 60, "119.88": 120}[text]; ok {
		return frame.Ratio{Num: 1000 * whole, Den: 1001}, nil
	}
	if text == "" {
		return frame.Ratio{}, nil
	}
	limit := big.NewInt(math.MaxInt32 / 2)
	rate, ok := new(big.Rat).SetString(text)
	if !ok || rate.Sign() <= 0 || rate.Num().Cmp(limit) > 0 || rate.Denom().Cmp(limit) > 0 {
		return frame.Ratio{}, fmt.Errorf("a rate is a positive number or fraction, such as 25 or 30000/1001, not %q", text)
	}
	return frame.Ratio{Num: int(rate.Num().Int64()), Den: int(rate.Denom().Int64())}, nil
}

// checkUsed refuses a description that fits no source, as when --size is taken to scale a video.
func (f *frameFlags) checkUsed(sources []frame.Source) error {
	o := f.source
	for _, source := range sources {
		info := source.Info()
		sized := o.Width == 0 || info.Width == o.Width && info.Height == o.Height
		// A camera has checked its own mode, which may be compressed, or near the rate.
		if sized && (info.Live && !o.Live || (o.Format == "" || info.Format == o.Format) && (o.Rate.Num == 0 || info.Rate == o.Rate)) && info.Stride == o.Stride {
			return nil
		}
	}
	info := sources[0].Info()
	return usageError{fmt.Errorf("%s is %v, and keeps its own size, format and rate; those options describe raw frames, a camera or the pattern", info.Name, info.Layout)}
}
