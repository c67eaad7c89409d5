// Package view is the geometry of a picture in a window: zoom, pan, and which pixels show.
package view

import (
	"image"
	"math"
)

// A Point is a place in a picture or on the screen. Pixel (0, 0) reaches from 0 to 1.
type Point struct{ X, Y float64 }

// Pt is the corner of pixel p.
func Pt(p image.Point) Point { return Point{float64(p.X), float64(p.Y)} }

// Add gives p+q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub gives p-q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Times gives p scaled by k.
func (p Point) Times(k float64) Point { return Point{p.X * k, p.Y * k} }

// Mul multiplies each coordinate by q's.
func (p Point) Mul(q Point) Point { return Point{p.X * q.X, p.Y * q.Y} }

// Div divides each coordinate by q's.
func (p Point) Div(q Point) Point { return Point{p.X / q.X, p.Y / q.Y} }

// Floor is the pixel that holds p.
func (p Point) Floor() image.Point { return image.Pt(int(math.Floor(p.X)), int(math.Floor(p.Y))) }

// Ceil is the first corner of a pixel at or after p.
func (p Point) Ceil() image.Point { return image.Pt(int(math.Ceil(p.X)), int(math.Ceil(p.Y))) }

// Round is the corner of a pixel nearest to p.
func (p Point) Round() image.Point { return p.Add(Point{0.5, 0.5}).Floor() }

// maxZoom is the closest view, unless the whole picture fits at more.
const maxZoom = 128

// A View places a picture in an area of the screen. The zero value fits whatever it is given.
type View struct {
	// Area is in the screen's pixels, and Picture in the picture's coordinates.
	Area, Picture image.Rectangle
	// Zoom is the screen's pixels for each of the picture's.
	Zoom float64
	// centre is the place in the picture at the middle of the area.
	centre Point
	// moved says that the user chose the zoom and the centre.
	moved bool
}

// IsEmpty reports whether there is nothing to show, or nowhere to show it.
func (v View) IsEmpty() bool { return v.Area.Empty() || v.Picture.Empty() }

// Showing is v for another area or picture. A fitted view stays fitted, and another keeps its
// zoom and centre, unless the picture's size changes.
func (v View) Showing(area, picture image.Rectangle) View {
	v.moved = v.moved && picture.Size() == v.Picture.Size()
	v.centre = v.centre.Add(Pt(picture.Min.Sub(v.Picture.Min)))
	v.Area, v.Picture = area, picture
	if !v.moved {
		return v.Fitted()
	}
	return v.confined()
}

// Fitted shows the whole picture.
func (v View) Fitted() View {
	v.Zoom, v.centre, v.moved = v.fit(), middle(v.Picture), false
	return v
}

// fit is the largest zoom that shows everything. It enlarges only by whole numbers, which keep pixels even.
func (v View) fit() float64 {
	if v.IsEmpty() {
		return 1
	}
	ratio := Pt(v.Area.Size()).Div(Pt(v.Picture.Size()))
	zoom := min(ratio.X, ratio.Y)
	if zoom > 1 {
		return math.Floor(zoom)
	}
	return zoom
}

func middle(r image.Rectangle) Point { return Pt(r.Min.Add(r.Max)).Times(0.5) }

// Middle is the middle of the area.
func (v View) Middle() Point { return middle(v.Area) }

// Zoomed is v at another zoom, with the picture held still at a place on the screen.
func (v View) Zoomed(zoom float64, anchor Point) View {
	zoom = min(max(zoom, min(v.fit(), 1)), max(v.fit(), maxZoom))
	if zoom == v.fit() {
		return v.Fitted()
	}
	offset := anchor.Sub(v.Middle())
	v.centre, v.Zoom, v.moved = v.centre.Add(offset.Times(1/v.Zoom-1/zoom)), zoom, true
	return v.confined()
}

// Stepped zooms in, or for negative steps out, along the series 1, 1.5, 2, 3, 4, 6 and so on.
func (v View) Stepped(steps int, anchor Point) View {
	rung := func(i int) float64 { return math.Ldexp(1+float64(i&1)/2, i>>1) }
	below := 2 * math.Ilogb(v.Zoom)
	if rung(below+1) <= v.Zoom {
		below++
	}
	if steps < 0 && rung(below) < v.Zoom {
		steps++
	}
	return v.Zoomed(rung(below+steps), anchor)
}

// Panned moves the picture by some of the screen's pixels.
func (v View) Panned(by Point) View {
	v.centre = v.centre.Sub(by.Times(1 / v.Zoom))
	return v.confined()
}

// confined centres the picture along a side where it fits, and leaves no gap along one where it does not.
func (v View) confined() View {
	slack := Pt(v.Picture.Size()).Sub(Pt(v.Area.Size()).Times(1 / v.Zoom)).Times(0.5)
	confine := func(at, middle, slack float64) float64 {
		return min(max(at, middle-max(slack, 0)), middle+max(slack, 0))
	}
	m := middle(v.Picture)
	v.centre = Point{confine(v.centre.X, m.X, slack.X), confine(v.centre.Y, m.Y, slack.Y)}
	return v
}

// origin is the picture's corner on the screen. It is a whole pixel, so that panning resamples nothing.
func (v View) origin() image.Point {
	return v.Middle().Sub(v.centre.Sub(Pt(v.Picture.Min)).Times(v.Zoom)).Round()
}

// ToScreen gives the place on the screen of one in the picture.
func (v View) ToScreen(p Point) Point {
	return p.Sub(Pt(v.Picture.Min)).Times(v.Zoom).Add(Pt(v.origin()))
}

// ToPicture gives the place in the picture of one on the screen.
func (v View) ToPicture(p Point) Point {
	return p.Sub(Pt(v.origin())).Times(1 / v.Zoom).Add(Pt(v.Picture.Min))
}

// frame is all of the picture, on the screen and beyond.
func (v View) frame() image.Rectangle {
	size := Pt(v.Picture.Size()).Times(v.Zoom).Round()
	return image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)).Add(v.origin())
}

// Covered is the part of the area that the picture covers.
func (v View) Covered() image.Rectangle {
	if v.IsEmpty() {
		return image.Rectangle{}
	}
	return v.frame().Intersect(v.Area)
}

// IsWhole reports whether all of the picture shows.
func (v View) IsWhole() bool { return v.frame().In(v.Area) }
