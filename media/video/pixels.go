package video

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lux/lux/media/frame"
)

// A pixelFormat is one of ffmpeg's.
type pixelFormat struct {
	Name       string
	ShiftX     int `json:"log2_chroma_w"`
	ShiftY     int `json:"log2_chroma_h"`
	Flags      struct{ RGB, Alpha, Palette int }
	Components []struct {
		Bits int `json:"bit_depth"`
	}
}

var (
	// matrixTags gives ffmpeg's names, the usual one first.
	matrixTags = map[frame.Matrix][]string{frame.BT601: {"smpte170m", "bt470bg"}, frame.BT709: {"bt709"}, frame.BT2020: {"bt2020nc"}}
	rangeTags  = map[frame.Range]string{frame.Limited: "tv", frame.Full: "pc"}

	// fourCCs are the formats that cross a pipe to the encoder, in order of size, by their names in NUT.
	fourCCs = []struct {
		format frame.Format
		name   string
	}{
		{frame.Grey, "Y800"}, {frame.Grey16, "Y1\x00\x10"},
		{frame.I420, "I420"}, {frame.I422, "Y42B"}, {frame.I444, "444P"},
		{frame.I420P10, "Y3\x0b\x0a"}, {frame.I422P10, "Y3\x0a\x0a"}, {frame.I444P10, "Y3\x00\x0a"},
		{frame.I420P12, "Y3\x0b\x0c"}, {frame.I422P12, "Y3\x0a\x0c"}, {frame.I444P12, "Y3\x00\x0c"}, {frame.I444P16, "Y3\x00\x10"},
		{frame.RGB, "RGB\x18"}, {frame.RGBA, "RGBA"}, {frame.RGB48, "RGB\x30"}, {frame.RGBA64, "RBA\x40"},
		{frame.BGR, "BGR\x18"}, {frame.BGRA, "BGRA"}, {frame.NV12, "NV12"}, {frame.NV21, "NV21"}, {frame.YUYV, "YUY2"}, {frame.UYVY, "UYVY"},
	}

	bayerPattern = regexp.MustCompile(`^bayer_([rgb]{4}(?:8|16))(?:le)?$`)
)

func fourCC(format frame.Format) string {
	for _, f := range fourCCs {
		if f.format == format {
			return f.name
		}
	}
	return ""
}

// holds reports whether p loses nothing of q.
func holds(p, q frame.Packing) bool {
	return p.Model == q.Model && p.Bits >= q.Bits && p.SubX <= q.SubX && p.SubY <= q.SubY && (p.HasAlpha() || !q.HasAlpha())
}

// smallestHolding gives the first format that crosses a pipe and loses nothing of p.
func smallestHolding(p frame.Packing) frame.Format {
	for _, f := range fourCCs {
		if holds(f.format.Packing(), p) {
			return f.format
		}
	}
	return ""
}

// packing describes the format as far as a frame can hold it.
func (f pixelFormat) packing() frame.Packing {
	p := frame.Packing{Model: frame.ModelYUV, SubX: 1 << f.ShiftX, SubY: 1 << f.ShiftY}
	for _, c := range f.Components {
		p.Bits = min(max(p.Bits, c.Bits), 16)
	}
	switch {
	case f.Flags.Alpha != 0:
		p.Model, p.Components = frame.ModelRGB, make([]frame.Component, 4)
	case f.Flags.RGB != 0 || f.Flags.Palette != 0 || strings.HasPrefix(f.Name, "xyz"):
		p.Model = frame.ModelRGB
	case len(f.Components) == 1:
		p.Model = frame.ModelGrey
	}
	return p
}

// knownTag is empty for a tag that says nothing.
func knownTag(tag string) string {
	if tag == "unknown" || tag == "unspecified" || tag == "reserved" {
		return ""
	}
	return tag
}

func (s probedStream) colour() (c frame.Colour, otherMatrix bool) {
	c = frame.Colour{Primaries: knownTag(s.Primaries), Transfer: knownTag(s.Transfer), Siting: knownTag(s.Siting)}
	for matrix, tags := range matrixTags {
		if slices.Contains(tags, s.Matrix) {
			c.Matrix = matrix
		}
	}
	if s.Range == "pc" || strings.HasPrefix(s.PixelFormat, "yuvj") {
		c.Range = frame.Full
	} else if s.Range == "tv" {
		c.Range = frame.Limited
	}
	return c, c.Matrix == "" && knownTag(s.Matrix) != "" && s.Matrix != "gbr"
}

// pixels gives the layout of the frames as they are stored, and the filters that bring them to it if ffmpeg's own is none of lux's.
func (p *probe) pixels(t turn, override frame.Colour) (l frame.Layout, filters []string) {
	v := p.video
	colour, otherMatrix := v.colour()
	colour.Matrix, colour.Range = cmp.Or(override.Matrix, colour.Matrix), cmp.Or(override.Range, colour.Range)
	native := frame.Format(strings.Replace(v.PixelFormat, "yuvj", "yuv", 1))
	l = frame.Layout{Format: native, Width: v.Width, Height: v.Height, Colour: colour}
	if parts := bayerPattern.FindStringSubmatch(v.PixelFormat); parts != nil && !t.turns() {
		l.Format, l.Colour = frame.Format(parts[1]), frame.Colour{}
		return l, []string{"format=" + v.PixelFormat}
	}
	var need frame.Packing
	if i := slices.IndexFunc(p.PixelFormats, func(f pixelFormat) bool { return f.Name == v.PixelFormat }); i >= 0 {
		need = p.PixelFormats[i].packing()
	}
	if need.Model == frame.ModelYUV && otherMatrix && override.Matrix == "" {
		need.Model, need.Bits = frame.ModelRGB, 16
	}
	if t.transposes() && need.SubX != need.SubY {
		need.SubX, need.SubY = 1, 1
	}
	if fourCC(native) == "" || !holds(native.Packing(), need) {
		l.Format = smallestHolding(need)
	}
	levels := "in_range=" + rangeTags[l.AssumedColour().Range] + ":out_range=" + rangeTags[l.AssumedColour().Range]
	if need.Model != frame.ModelYUV {
		levels = "out_range=pc"
		l.Colour.Matrix, l.Colour.Range, l.Colour.Siting = "", "", ""
	}
	if l.Format == native && (need.Model != frame.ModelGrey || colour.Range != frame.Limited) {
		return l, []string{"format=" + v.PixelFormat}
	}
	return l, []string{fmt.Sprintf("scale=%s:flags=bicubic+accurate_rnd+full_chroma_int", levels), "format=" + string(l.Format)}
}
