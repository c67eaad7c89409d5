package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lux/lux/media/frame"
	"github.com/lux/lux/media/video/internal/ffmpeg"
)

// A driver is how ffmpeg reaches the cameras of one system.
type driver struct {
	format string
	// device formats a Device for ffmpeg, and the others name its options for a raw and a compressed format.
	device, raw, compressed string
	// rate is asked for by default.
	rate frame.Ratio

	// ffmpeg lists cameras and modes only as text. The patterns' groups are named after the fields that they fill.
	listArgs, modesOptions []string
	cameraLine, modeLine   *regexp.Regexp
}

var drivers = map[string]driver{
	"linux": {
		format: "v4l2", device: "%s", raw: "-input_format", compressed: "-input_format",
		listArgs: strings.Fields("-sources v4l2"), modesOptions: strings.Fields("-list_formats all"),
		cameraLine: regexp.MustCompile(`^[* ] (?P<device>/dev/\S+) \[(?P<name>.*)\]`),
		modeLine:   regexp.MustCompile(`^(?:Raw|Compressed) *: +(?P<format>[a-z]\w*) : .* :(?P<sizes>.*)`),
	},
	"darwin": {
		format: "avfoundation", device: "%s:none", raw: "-pixel_format", compressed: "-pixel_format",
		rate:     frame.Ratio{Num: 30, Den: 1}, // ffmpeg's own default, 29.97, is one that few Macs have
		listArgs: []string{"-f", "avfoundation", "-list_devices", "true", "-i", ""}, modesOptions: strings.Fields("-video_size 1x1"),
		cameraLine: regexp.MustCompile(`^\[(?P<device>\d+)\] (?P<name>.*)`),
		modeLine:   regexp.MustCompile(`^ *(?P<sizes>\d+x\d+)@\[[\d.]+ (?P<rate>[\d.]+)\]fps`),
	},
	"windows": {
		format: "dshow", device: "video=%s", raw: "-pixel_format", compressed: "-vcodec",
		listArgs: strings.Fields("-f dshow -list_devices true -i dummy"), modesOptions: strings.Fields("-list_options true"),
		cameraLine: regexp.MustCompile(`^"(?P<device>(?P<name>.*))" \(.*video`),
		modeLine:   regexp.MustCompile(`(?:pixel_format|vcodec)=(?P<format>\w+) .* max s=(?P<sizes>\d+x\d+) fps=(?P<rate>[\d.]+)`),
	},
}

func (v driver) input(device string, o SourceOptions) []string {
	args := []string{"-f", v.format, "-fpsprobesize", "0"}
	if o.Width != 0 {
		args = append(args, "-video_size", fmt.Sprint(o.Width, "x", o.Height))
	}
	if rate := cmp.Or(o.Rate, v.rate); rate.Num > 0 {
		args = append(args, "-framerate", fmt.Sprint(rate.Num, "/", rate.Den))
	}
	switch p := o.Format.Packing(); {
	case p.Model == frame.ModelMosaic:
		args = append(args, v.raw, "bayer_"+string(o.Format))
	case p.Model != 0:
		args = append(args, v.raw, string(o.Format))
	case o.Format != "":
		args = append(args, v.compressed, string(o.Format))
	}
	return append(args, "-i", fmt.Sprintf(v.device, device))
}

func (v driver) modesArgs(device string) []string {
	return slices.Concat([]string{"-f", v.format}, v.modesOptions, []string{"-i", fmt.Sprintf(v.device, device)})
}

// listing gives all that ffmpeg prints. It ends a listing by failing, so that is no error.
func listing(ctx context.Context, args []string) (lines []string, err error) {
	out, err := ffmpeg.Command{Args: args, Hear: func(m ffmpeg.Message) { lines = append(lines, m.Text) }}.Output(ctx)
	if errors.Is(err, ErrNoFFmpeg) {
		return nil, err
	}
	return append(strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }), lines...), context.Cause(ctx)
}

// groups gives the named groups of a match, or nil.
func groups(pattern *regexp.Regexp, line string) map[string]string {
	var found map[string]string
	for i, text := range pattern.FindStringSubmatch(line) {
		if i == 0 {
			found = map[string]string{}
		}
		found[pattern.SubexpNames()[i]] = text
	}
	return found
}

func (v driver) parseList(lines []string) (cameras []Camera) {
	for _, line := range lines {
		if strings.HasSuffix(line, "audio devices:") {
			break
		}
		if g := groups(v.cameraLine, line); g != nil {
			cameras = append(cameras, Camera{Device: g["device"], Name: g["name"]})
		}
	}
	// Linux lists them in the order of a folder.
	slices.SortStableFunc(cameras, func(a, b Camera) int {
		if v.format != "v4l2" {
			return 0
		}
		return cmp.Or(len(a.Device)-len(b.Device), strings.Compare(a.Device, b.Device))
	})
	return cameras
}

var sizePattern = regexp.MustCompile(`^(\d+)x(\d+)$`)

func (v driver) parseModes(lines []string) (modes []Mode) {
	for _, line := range lines {
		g := groups(v.modeLine, line)
		if g == nil {
			continue
		}
		mode := Mode{Format: g["format"]}
		if parts := bayerPattern.FindStringSubmatch(mode.Format); parts != nil {
			mode.Format = parts[1]
		}
		mode.MaxRate, _ = strconv.ParseFloat(g["rate"], 64) // 0 if there is none
		for _, size := range strings.Split(strings.TrimSpace(g["sizes"]), " ") {
			mode.Width, mode.Height = 0, 0 // a range of sizes is left unsaid
			if sizePattern.MatchString(size) {
				_, _ = fmt.Sscanf(size, "%dx%d", &mode.Width, &mode.Height)
			}
			if !slices.Contains(modes, mode) {
				modes = append(modes, mode)
			}
		}
	}
	return modes
}
