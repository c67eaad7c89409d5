package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/nut"
)

// A recipe is all that is decided about an output before its first frame.
type recipe struct {
	container container
	options   SinkOptions
	codec     codec
	info      frame.Info // of the frames that are written, which are upright
	// from is the first source, if ffmpeg decodes it.
	from   *decoder
	turn   turn
	tracks []track
	base   nut.TimeBase
}

func (r *recipe) plan(ctx context.Context, offer frame.Info, sources []frame.Source) (err error) {
	r.info = offer
	if r.from, _ = first[*decoder](sources); r.from != nil {
		r.tracks = r.container.tracks(r.from.sound.tracks)
	}
	if r.codec, err = findCodec(ctx, r.codecName()); err != nil {
		return err
	}
	if r.codec.name == "h264" && r.options.Lossless && cmp.Or(r.options.Format, offer.Format).Packing().Model == frame.ModelRGB {
		r.codec.encoder, r.codec.formats = "libx264rgb", []frame.Format{frame.RGB}
	}
	if err := r.codec.check(r.options); err != nil {
		return err
	}
	o := r.options
	if o.Format = r.format(); o.Format == "" {
		return fmt.Errorf("%s cannot hold frames of %dx%d in %v, as a side is odd", r.codec.name, offer.Width, offer.Height, cmp.Or(r.options.Format, "any format"))
	}
	if o.Lossless && r.options.Format == "" && !holds(o.Format.Packing(), offer.Format.Packing()) {
		return fmt.Errorf("%s cannot keep every sample of %s; use ffv1 in .mkv, or choose a format", r.codec.name, offer.Format)
	}
	if r.codec.jpeg {
		o.Matrix, o.Range = cmp.Or(o.Matrix, frame.BT601), cmp.Or(o.Range, frame.Full)
	} else if r.container.steady && r.codec.name != "h264" && !o.Lossless { // which has nowhere to name a matrix
		offer.Colour.Matrix = ""
	}
	r.info.Layout, r.base = answer(offer.Layout, o), r.timeBase()
	return r.info.Check()
}

func (r *recipe) codecName() string {
	const leastHEVC = 32 // x265 refuses smaller frames
	deep := cmp.Or(r.options.Format, r.info.Format).Packing().Bits > 8
	switch {
	case r.options.Codec != "":
		return r.options.Codec
	case r.options.Lossless:
		return r.container.lossless
	case deep && (r.container.deep != "hevc" || min(r.info.Width, r.info.Height) >= leastHEVC):
		return r.container.deep
	}
	return r.container.usual
}

// format keeps what a file had. Frames that had no chroma to keep get what every player takes.
func (r *recipe) format() frame.Format {
	c, want := r.codec, r.info.Format.Packing()
	if r.options.Format != "" {
		c.formats = []frame.Format{r.options.Format}
	}
	if c.quality != "" && !r.options.Lossless && (want.Model != frame.ModelYUV || r.info.Live) {
		want.SubX, want.SubY, want.Bits = 2, 2, min(want.Bits, 10)
	}
	width, height := r.turn.apply(r.info.Width, r.info.Height)
	return c.format(want, func(p frame.Packing) bool { return !c.even || width%p.SubX == 0 && height%p.SubY == 0 })
}

// timeBase is the source's, or else one in which the nominal rate is exact and any other time is close.
func (r *recipe) timeBase() nut.TimeBase {
	rate := cmp.Or(r.info.Rate, frame.Ratio{Num: 30, Den: 1})
	// Encoders that lux does not know may take only the rates of a standard.
	if _, known := codecs[r.codec.name]; r.container.steady || !known {
		return nut.TimeBase{Num: int64(rate.Den), Den: int64(rate.Num)}
	}
	if r.from != nil && !r.info.Live {
		return nut.TimeBase{Num: int64(r.from.probe.video.TimeBase.Num), Den: int64(r.from.probe.video.TimeBase.Den)}
	}
	const clock = 90000
	return nut.TimeBase{Num: 1, Den: int64((clock + rate.Num - 1) / rate.Num * rate.Num)}
}

// header describes the frames, and passes on the source's sound, tags and chapters, which move by shift.
func (r *recipe) header(shift time.Duration) nut.Header {
	l, aspect := r.info.Layout, r.info.Aspect
	h := nut.Header{Streams: []nut.Stream{{
		FourCC: fourCC(l.Format), TimeBase: r.base, Shape: []int64{int64(l.Width), int64(l.Height), int64(aspect.Num), int64(aspect.Den), 0},
	}}}
	if rate := r.info.Rate; rate.Num > 0 {
		h.Infos = []nut.Info{{Stream: 1, Tags: [][2]string{{"r_frame_rate", fmt.Sprint(rate.Num, "/", rate.Den)}}}}
	}
	if r.from == nil || r.from.sound.header.Streams == nil {
		return h
	}
	h.Streams = append(h.Streams, r.from.sound.header.Streams[1:1+len(r.tracks)]...)
	for _, info := range r.from.sound.header.Infos {
		if info.Chapter != 0 {
			info.Start = max(info.Start+bias+shift, 0)
		}
		if info.Stream == 1 {
			info.Tags = lastingTags(info.Tags)
		}
		if info.Stream <= int64(len(h.Streams)) {
			h.Infos = append(h.Infos, info)
		}
	}
	return h
}

// colourArgs tag the frames. A source that named no matrix is matched by naming none, since players differ in what they assume.
func (r *recipe) colourArgs() (args []string) {
	c := r.info.Colour
	matrix, levels := "", rangeTags[c.Range]
	if tags := matrixTags[c.Matrix]; tags != nil {
		matrix = tags[0]
	}
	if r.from != nil && r.from.info.Format.Packing().Model == frame.ModelYUV {
		was, stored := r.from.probe.video, frame.Layout{}
		stored.Width, stored.Height = r.turn.apply(r.info.Width, r.info.Height)
		if slices.Contains(matrixTags[c.Matrix], was.Matrix) {
			matrix = was.Matrix
		} else if knownTag(was.Matrix) == "" && r.from.options.Colour.Matrix == "" && r.options.Matrix == "" && stored.AssumedColour().Matrix == c.Matrix {
			matrix = ""
		}
		if r.from.info.Colour.Range == "" && r.options.Range == "" && c.Range == frame.Limited {
			levels = ""
		}
	}
	// The options have other names than ffprobe for two curves.
	transfer := cmp.Or(map[string]string{"bt470m": "gamma22", "bt470bg": "gamma28"}[c.Transfer], c.Transfer)
	for _, option := range [][2]string{
		{"-colorspace", matrix}, {"-color_range", levels}, {"-color_primaries", c.Primaries}, {"-color_trc", transfer}, {"-chroma_sample_location", c.Siting},
	} {
		if option[1] != "" {
			args = append(args, option[0]+":v", option[1])
		}
	}
	return args
}

func (r *recipe) args(out *destination) []string {
	args := slices.Concat(strings.Fields("-y -copyts -f nut -fpsprobesize 0 -itsoffset"), []string{secondsText(-bias)}, r.colourArgs())
	var sound []string
	for i, t := range r.tracks {
		args, sound = append(args, "-c:a:"+strconv.Itoa(i), t.Codec), append(sound, r.container.soundArgs(i, t)...)
	}
	args = slices.Concat(args, strings.Fields("-i pipe:0 -map 0"), r.dateArgs(), r.codec.args(r.options), r.colourArgs(), sound)

	filter := r.turn.back()
	if r.codec.name == "gif" {
		filter = "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"
	}
	if order := r.fieldOrder(); order != "" {
		filter, args = filter+",setfield="+order, append(args, "-flags:v", "+ildct")
	}
	if r.info.Live && !out.isFile() && r.codec.encoder == "libx264" {
		args = append(args, "-tune", "zerolatency", "-force_key_frames", "expr:gte(t,n_forced)")
	}
	args = append(args, "-vf", filter, "-fps_mode", "passthrough", "-enc_time_base:v", fmt.Sprint(r.base.Num, "/", r.base.Den))
	if r.container.isMP4 {
		args = slices.Concat(args, r.movFlags("+delay_moov+default_base_moof"), []string{"-frag_duration", "500000"})
	}
	return slices.Concat(args, r.muxerArgs(), []string{"-flush_packets", "1", out.ffmpegName()})
}

func (r *recipe) muxerArgs() []string {
	args := append([]string{"-f", r.container.muxer}, strings.Fields(r.container.options)...)
	if r.container.isMP4 && r.codec.name == "hevc" {
		args = append(args, "-tag:v", "hvc1") // the only one that Apple's players take
	}
	return args
}

var errStride = errors.New("only raw frames have a stride")
