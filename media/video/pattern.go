package video

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"

	"github.com/lux/lux/media/frame"
)

// Pattern is a source of colour bars at 75%, above a grey ramp that moves by two rows a frame.
// Its default is 1280×720 I420, without end. Of the options, [Open] applies Live.
func Pattern(o SourceOptions) (frame.Source, error) {
	l := o.Layout
	l.Format = cmp.Or(l.Format, frame.I420)
	if l.Width == 0 && l.Height == 0 {
		l.Width, l.Height = 1280, 720
	}
	if l.Format.Packing().Model == frame.ModelYUV {
		l.Colour = l.AssumedColour()
	}
	if err := l.Check(); err != nil {
		return nil, readError("the pattern", err)
	}
	still, planes, bars := drawPattern(l), l.Planes(), barRows(l)
	info := frame.Info{Name: "the pattern", Layout: l, Rate: o.Rate, Frames: o.Frames}
	return Generate(info, func(_ context.Context, n int, data []byte) error {
		for _, p := range planes {
			sub := (l.Height + p.Rows - 1) / p.Rows // 2 where a row of chroma covers two of pixels
			top, end := p.Offset+bars/sub*p.Stride, p.Offset+p.Rows*p.Stride
			cut := top + 2*(n%((l.Height-bars+1)/2))/sub*p.Stride
			copy(data[p.Offset:], still[p.Offset:top])
			copy(data[top+copy(data[top:], still[cut:end]):], still[top:cut])
		}
		return nil
	}), nil
}

// barRows is even, as is the motion, so that a mosaic keeps its pattern.
func barRows(l frame.Layout) int { return l.Height * 2 / 3 &^ 1 }

// patternColour is red, green, blue and alpha, from 0 to 1.
func patternColour(l frame.Layout, x, y int) [4]float64 {
	if bars := barRows(l); y >= bars {
		_, grey := math.Modf(float64(x)/float64(l.Width) + float64(y-bars)/float64(l.Height-bars))
		return [4]float64{grey, grey, grey, 1}
	}
	bar := 7 - 8*x/l.Width // from white to black, its bits are green, red and blue
	return [4]float64{0.75 * float64(bar>>1&1), 0.75 * float64(bar>>2), 0.75 * float64(bar&1), 1}
}

func drawPattern(l frame.Layout) []byte {
	data, p, planes := make([]byte, l.Bytes()), l.Format.Packing(), l.Planes()
	for i, c := range p.Components {
		width, height := l.ComponentSize(i)
		subX, subY := (l.Width+width-1)/width, (l.Height+height-1)/height
		for y := range height {
			row := data[planes[c.Plane].Offset+y*planes[c.Plane].Stride:]
			for x := range width {
				code := sampleOf(patternColour(l, x*subX, y*subY), i, x, y, &p, l.Colour)
				putSample(row, c.Offset+x*c.Step, int(math.Round(code)), &p)
			}
		}
	}
	return data
}

// sampleOf is the code of the i'th component of a colour.
func sampleOf(rgba [4]float64, i, x, y int, p *frame.Packing, tags frame.Colour) float64 {
	top := float64(int(1)<<p.Bits - 1)
	switch p.Model {
	case frame.ModelRGB:
		return rgba[i] * top
	case frame.ModelMosaic:
		return rgba[(x^p.Pattern.RedX)&1+(y^p.Pattern.RedY)&1] * top
	}
	red, blue := cmp.Or(tags.Matrix, frame.BT601).Weights()
	luma := red*rgba[0] + (1-red-blue)*rgba[1] + blue*rgba[2]
	v := [3]float64{luma, (rgba[2] - luma) / (2 - 2*blue), (rgba[0] - luma) / (2 - 2*red)}[i]
	unit := float64(int(1) << (p.Bits - 8))
	if p.Model == frame.ModelYUV && tags.Range == frame.Limited {
		return unit * ([3]float64{16, 128, 128}[i] + [3]float64{219, 224, 224}[i]*v)
	}
	return unit*[3]float64{0, 128, 128}[i] + top*v
}

func putSample(row []byte, i, code int, p *frame.Packing) {
	switch {
	case p.Group > 0:
		group, low := row[i/p.Group*(p.Group+1):], p.Bits-8
		group[i%p.Group] = byte(code >> low)
		group[p.Group] |= byte(code & (1<<low - 1) << (i % p.Group * low))
	case p.Bits > 8:
		binary.LittleEndian.PutUint16(row[2*i:], uint16(code<<p.Shift))
	default:
		row[i] = byte(code)
	}
}
