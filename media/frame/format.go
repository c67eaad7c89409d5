// Package frame describes video frames as cameras and decoders give them, and the
// sources and sinks that a stream moves them between.
package frame

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lux/lux/media"
)

// A Format says how a frame's samples lie in memory. Those that ffmpeg has go by its names.
// Samples of more than 8 bits are little-endian.
type Format string

// The formats other than mosaics, which [Bayer] and [MIPI] give.
const (
	Grey    Format = "gray"
	Grey16  Format = "gray16le"
	RGB     Format = "rgb24"
	BGR     Format = "bgr24"
	RGBA    Format = "rgba"
	BGRA    Format = "bgra"
	RGB48   Format = "rgb48le"
	RGBA64  Format = "rgba64le"
	NV12    Format = "nv12"
	NV21    Format = "nv21"
	P010    Format = "p010le"
	YUYV    Format = "yuyv422"
	UYVY    Format = "uyvy422"
	I420    Format = "yuv420p"
	I422    Format = "yuv422p"
	I444    Format = "yuv444p"
	I420P10 Format = "yuv420p10le"
	I422P10 Format = "yuv422p10le"
	I444P10 Format = "yuv444p10le"
	I420P12 Format = "yuv420p12le"
	I422P12 Format = "yuv422p12le"
	I444P12 Format = "yuv444p12le"
	I444P16 Format = "yuv444p16le"
)

// Bayer is a mosaic of 8 to 16 bits, such as "rggb12". Past 8, a sample is the low bits of two bytes.
func Bayer(pattern media.Pattern, bits int) Format {
	return Format(fmt.Sprint(strings.ToLower(pattern.String()), bits))
}

// MIPI is a mosaic of 10 or 12 bits packed as in CSI-2, such as "rggb10p".
func MIPI(pattern media.Pattern, bits int) Format { return Bayer(pattern, bits) + "p" }

// A Model says what a format's components mean.
type Model int

// The models, with their components in order.
const (
	ModelGrey   Model = iota + 1 // brightness
	ModelRGB                     // red, green, blue and perhaps straight alpha
	ModelYUV                     // Y′, Cb, Cr
	ModelMosaic                  // a sensor's samples
)

// A Component places one kind of sample: the i'th of a row is element Offset + i×Step of that row of Plane.
type Component struct{ Plane, Offset, Step int }

// A Packing is what a Format stands for.
type Packing struct {
	Model      Model
	Components []Component
	// A sample has Bits bits, above Shift unused ones.
	Bits, Shift int
	// A chroma sample covers SubX × SubY pixels. Both are 1 for other models.
	SubX, SubY int
	// Pattern is a mosaic's.
	Pattern media.Pattern
	// Group is 0 unless samples are packed. Then that many give a byte each of
	// their high bits, and one more byte holds their low bits, the first's lowest.
	Group int
}

// ElementBytes is the size of the elements that Components count: 1 or 2.
func (p Packing) ElementBytes() int {
	if p.Bits > 8 && p.Group == 0 {
		return 2
	}
	return 1
}

// HasAlpha reports whether there is a fourth component.
func (p Packing) HasAlpha() bool { return len(p.Components) == 4 }

func interleaved(model Model, bits int, offsets ...int) Packing {
	p := Packing{Model: model, Bits: bits, SubX: 1, SubY: 1}
	for _, offset := range offsets {
		p.Components = append(p.Components, Component{0, offset, len(offsets)})
	}
	return p
}

func yuv(bits, shift, subX, subY int, components ...Component) Packing {
	return Packing{Model: ModelYUV, Components: components, Bits: bits, Shift: shift, SubX: subX, SubY: subY}
}

func planar(bits, subX, subY int) Packing {
	return yuv(bits, 0, subX, subY, Component{0, 0, 1}, Component{1, 0, 1}, Component{2, 0, 1})
}

var pictures = map[Format]Packing{
	Grey: interleaved(ModelGrey, 8, 0), Grey16: interleaved(ModelGrey, 16, 0),
	RGB: interleaved(ModelRGB, 8, 0, 1, 2), BGR: interleaved(ModelRGB, 8, 2, 1, 0),
	RGBA: interleaved(ModelRGB, 8, 0, 1, 2, 3), BGRA: interleaved(ModelRGB, 8, 2, 1, 0, 3),
	RGB48: interleaved(ModelRGB, 16, 0, 1, 2), RGBA64: interleaved(ModelRGB, 16, 0, 1, 2, 3),

	NV12: yuv(8, 0, 2, 2, Component{0, 0, 1}, Component{1, 0, 2}, Component{1, 1, 2}),
	NV21: yuv(8, 0, 2, 2, Component{0, 0, 1}, Component{1, 1, 2}, Component{1, 0, 2}),
	P010: yuv(10, 6, 2, 2, Component{0, 0, 1}, Component{1, 0, 2}, Component{1, 1, 2}),
	YUYV: yuv(8, 0, 2, 1, Component{0, 0, 2}, Component{0, 1, 4}, Component{0, 3, 4}),
	UYVY: yuv(8, 0, 2, 1, Component{0, 1, 2}, Component{0, 0, 4}, Component{0, 2, 4}),

	I420: planar(8, 2, 2), I422: planar(8, 2, 1), I444: planar(8, 1, 1),
	I420P10: planar(10, 2, 2), I422P10: planar(10, 2, 1), I444P10: planar(10, 1, 1),
	I420P12: planar(12, 2, 2), I422P12: planar(12, 2, 1), I444P12: planar(12, 1, 1),
	I444P16: planar(16, 1, 1),
}

var mosaics = func() map[Format]Packing {
	all := map[Format]Packing{}
	for site := range 4 {
		for bits := 8; bits <= 16; bits++ {
			p := interleaved(ModelMosaic, bits, 0)
			p.Pattern = media.Pattern{RedX: site % 2, RedY: site / 2}
			all[Bayer(p.Pattern, bits)] = p
			if bits == 10 || bits == 12 {
				p.Group = 8 / (bits - 8)
				all[MIPI(p.Pattern, bits)] = p
			}
		}
	}
	return all
}()

var aliases = map[string]Format{
	"grey": Grey, "gray16": Grey16, "grey16": Grey16, "rgb": RGB, "bgr": BGR, "rgb48": RGB48, "rgba64": RGBA64,
	"p010": P010, "yuyv": YUYV, "yuy2": YUYV, "uyvy": UYVY, "i420": I420, "i422": I422, "i444": I444,
}

// Packing describes f. Its Model is 0 if there is no such format.
func (f Format) Packing() Packing {
	if p, ok := pictures[f]; ok {
		return p
	}
	return mosaics[f]
}

// Formats lists every format: the pictures, then the mosaics.
func Formats() []Format {
	return append(slices.Sorted(maps.Keys(pictures)), slices.Sorted(maps.Keys(mosaics))...)
}

// ParseFormat takes a format's name, or a usual one such as "I420" or "YUYV", in either case.
func ParseFormat(name string) (Format, error) {
	lower := strings.ToLower(name)
	if f, ok := aliases[lower]; ok {
		return f, nil
	}
	if f := Format(lower); f.Packing().Model != 0 {
		return f, nil
	}
	return "", unknownFormat(name)
}

func unknownFormat(name string) error {
	return fmt.Errorf("there is no frame format %q; choose from %v, a mosaic such as rggb8 to bggr16, or a MIPI-packed one such as rggb10p",
		name, slices.Sorted(maps.Keys(pictures)))
}
