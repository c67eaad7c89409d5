package frame

import (
	"cmp"
	"fmt"
)

// MaxSide and MaxBytes bound a frame.
const (
	MaxSide  = 32768
	MaxBytes = 1<<31 - 1
)

// A Layout says how to read the bytes of a frame: its planes in order, with no gap between them.
type Layout struct {
	Format        Format
	Width, Height int
	// Stride is the bytes from one row of the first plane to the next; 0 means that rows are not padded.
	// Other planes are padded in proportion, as in V4L2: NV12's chroma has this stride, and I420's half.
	Stride int
	Colour Colour
}

// A Plane is a part of a frame's bytes.
type Plane struct {
	Offset, Stride int
	// RowBytes leaves out the padding.
	RowBytes, Rows int
}

func (l Layout) String() string { return fmt.Sprintf("%dx%d %s", l.Width, l.Height, l.Format) }

// Check says why no frame can have the layout.
func (l Layout) Check() error {
	p := l.Format.Packing()
	switch red, _ := l.Colour.Matrix.Weights(); {
	case p.Model == 0:
		return unknownFormat(string(l.Format))
	case min(l.Width, l.Height) < 1 || max(l.Width, l.Height) > MaxSide:
		return fmt.Errorf("a frame has 1 to %d pixels on each side, not %dx%d", MaxSide, l.Width, l.Height)
	case red == 0 && l.Colour.Matrix != "":
		return fmt.Errorf("there is no colour matrix %q; choose %s, %s or %s", l.Colour.Matrix, BT601, BT709, BT2020)
	case l.Colour.Range != "" && l.Colour.Range != Limited && l.Colour.Range != Full:
		return fmt.Errorf("there is no colour range %q; choose %s or %s", l.Colour.Range, Limited, Full)
	case l.Stride > MaxBytes || l.Bytes() > MaxBytes:
		return fmt.Errorf("a frame of %v takes more than the limit of %d bytes", l, MaxBytes)
	}
	for _, plane := range l.Planes() {
		if plane.Stride < plane.RowBytes {
			return fmt.Errorf("a stride of %d bytes is too short for the rows of %v", l.Stride, l)
		}
		if plane.Stride%p.ElementBytes() != 0 {
			return fmt.Errorf("a stride of %d bytes splits the 16-bit samples of %v", l.Stride, l)
		}
	}
	return nil
}

// ComponentSize is the number of samples across and down of the i'th component.
func (l Layout) ComponentSize(i int) (width, height int) {
	if p := l.Format.Packing(); p.Model == ModelYUV && i > 0 {
		return ceilDiv(l.Width, p.SubX), ceilDiv(l.Height, p.SubY)
	}
	return l.Width, l.Height
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Planes places each plane.
func (l Layout) Planes() (planes []Plane) {
	p := l.Format.Packing()
	for i, c := range p.Components {
		if c.Plane == len(planes) {
			planes = append(planes, Plane{Stride: l.Stride})
			if c.Plane > 0 {
				planes[c.Plane].Stride = ceilDiv(l.Stride*c.Step, p.SubX)
			}
		}
		width, height := l.ComponentSize(i)
		if p.Group > 0 {
			width = ceilDiv(width, p.Group) * (p.Group + 1)
		}
		plane := &planes[c.Plane]
		plane.RowBytes, plane.Rows = max(plane.RowBytes, width*c.Step*p.ElementBytes()), height
	}
	offset := 0
	for i := range planes {
		plane := &planes[i]
		plane.Offset, plane.Stride = offset, cmp.Or(plane.Stride, plane.RowBytes)
		offset += plane.Stride * plane.Rows
	}
	return planes
}

// Bytes is the size of a frame, with the padding of every row.
func (l Layout) Bytes() (n int) {
	for _, plane := range l.Planes() {
		n += plane.Stride * plane.Rows
	}
	return n
}

// AssumedColour is the Colour, with what players assume for a missing matrix or range:
// limited range, and BT.709 above standard definition or else BT.601.
func (l Layout) AssumedColour() Colour {
	c, bySize := l.Colour, BT601
	if l.Width >= 1280 || l.Height > 576 {
		bySize = BT709
	}
	c.Matrix, c.Range = cmp.Or(c.Matrix, bySize), cmp.Or(c.Range, Limited)
	return c
}
