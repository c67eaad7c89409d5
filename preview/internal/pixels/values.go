package pixels

import (
	"encoding/binary"
	"image"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
)

// Bounds is the rectangle of a buffer's first two dimensions.
func Bounds(b *buffer.Untyped) image.Rectangle {
	return image.Rect(b.Min(0), b.Min(1), b.Min(0)+b.Width(), b.Min(1)+b.Height())
}

// AsPicture views any buffer as x, y and 1 to 4 channels. A dimension that it lacks has one
// coordinate. Of any after the third, and of a third with more than four, the first is taken.
func AsPicture(b *buffer.Untyped) (*buffer.Untyped, error) {
	view, err := b.Alias()
	for err == nil {
		parent := view
		switch {
		case view.Rank() < 3:
			view, err = parent.AddDim()
		case view.Rank() > 3:
			view, err = parent.Slice(3, parent.Min(3))
		case view.Channels() > 4:
			view, err = parent.Crop(2, parent.Min(2), 1)
		default:
			return view, nil
		}
		parent.Close()
	}
	return nil, err
}

// Unit is [lux.ToUnit] of one value.
func Unit(t ir.Type, bits uint64) float64 {
	switch largest := ir.Greatest(t).Bits; {
	case t.IsFloat():
		return t.FloatOf(bits)
	case t.IsSigned():
		return float64(int64(bits)) / float64(largest)
	default:
		return float64(bits) / float64(largest)
	}
}

// At gives the channels of one pixel of a picture.
func At(picture *buffer.Untyped, p image.Point) (channels []uint64, err error) {
	pixel, err := picture.CropBox(buffer.Range{Min: p.X, Extent: 1}, buffer.Range{Min: p.Y, Extent: 1})
	if err != nil {
		return nil, err
	}
	defer pixel.Close()
	bytes, err := pixel.Bytes()
	for size := pixel.Type().Bytes(); len(bytes) > 0; bytes = bytes[size:] {
		var wide [8]byte
		copy(wide[:], bytes[:size])
		channels = append(channels, pixel.Type().Wrap(binary.LittleEndian.Uint64(wide[:])))
	}
	return channels, err
}
