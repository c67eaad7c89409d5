// Package paint draws smooth shapes and text on an image.
package paint

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"sync"

	"golang.org/x/image/vector"

	"github.com/lux/lux/preview/internal/view"
)

// A Canvas draws within the bounds of its image.
type Canvas struct{ *image.RGBA }

// Within is the same canvas, cut to r.
func (c Canvas) Within(r image.Rectangle) Canvas { return Canvas{c.SubImage(r).(*image.RGBA)} }

// Fill paints a rectangle.
func (c Canvas) Fill(r image.Rectangle, colour color.Color) {
	draw.Draw(c.RGBA, r, image.NewUniform(colour), image.Point{}, draw.Over)
}

var rasterizers = sync.Pool{New: func() any { return new(vector.Rasterizer) }}

// Polygons paints the inside of some outlines. One that runs the other way round makes a hole.
func (c Canvas) Polygons(colour color.Color, outlines ...[]view.Point) {
	var box image.Rectangle
	clipped := make([][]view.Point, len(outlines))
	for i, outline := range outlines {
		clipped[i] = clip(outline, c.Rect)
		for _, p := range clipped[i] {
			box = box.Union(image.Rectangle{Min: p.Floor(), Max: p.Floor().Add(image.Pt(1, 1))})
		}
	}
	if box = box.Intersect(c.Rect); box.Empty() {
		return
	}
	z := rasterizers.Get().(*vector.Rasterizer)
	defer rasterizers.Put(z)
	z.Reset(box.Dx(), box.Dy())
	for _, outline := range clipped {
		to := z.MoveTo
		for _, p := range outline {
			p = p.Sub(view.Pt(box.Min))
			to(float32(p.X), float32(p.Y))
			to = z.LineTo
		}
		z.ClosePath()
	}
	z.Draw(c.RGBA, box, image.NewUniform(colour), image.Point{})
}

// clip cuts an outline to r, one side at a time. At a high zoom, a shape may reach millions of pixels beyond the screen.
func clip(outline []view.Point, r image.Rectangle) []view.Point {
	if slices.ContainsFunc(outline, func(p view.Point) bool { return math.IsNaN(p.X+p.Y) || math.IsInf(p.X+p.Y, 0) }) {
		return nil
	}
	if !slices.ContainsFunc(outline, func(p view.Point) bool { return !p.Floor().In(r) }) {
		return outline
	}
	low, high := view.Pt(r.Min), view.Pt(r.Max)
	for _, depth := range []func(view.Point) float64{
		func(p view.Point) float64 { return p.X - low.X }, func(p view.Point) float64 { return high.X - p.X },
		func(p view.Point) float64 { return p.Y - low.Y }, func(p view.Point) float64 { return high.Y - p.Y },
	} {
		var kept []view.Point
		for i, p := range outline {
			next := outline[(i+1)%len(outline)]
			here, there := depth(p), depth(next)
			if here >= 0 {
				kept = append(kept, p)
			}
			if (here >= 0) != (there >= 0) {
				kept = append(kept, p.Add(next.Sub(p).Times(here/(here-there))))
			}
		}
		outline = kept
	}
	return outline
}

// arc is part of a circle, clockwise from the right, between two numbers of quarter turns.
func arc(centre view.Point, radius float64, from, to int) (points []view.Point) {
	perQuarter := 2 + int(min(2*math.Sqrt(max(radius, 0)), 1000))
	for i := from * perQuarter; i <= to*perQuarter; i++ {
		sin, cos := math.Sincos(float64(i) / float64(perQuarter) * math.Pi / 2)
		points = append(points, centre.Add(view.Point{X: cos, Y: sin}.Times(radius)))
	}
	return points
}

// Rounded paints a rectangle with round corners.
func (c Canvas) Rounded(r image.Rectangle, radius int, colour color.Color) {
	radius = min(radius, r.Dx()/2, r.Dy()/2)
	inner := r.Inset(radius)
	var outline []view.Point
	for quarter, centre := range []image.Point{inner.Max, {inner.Min.X, inner.Max.Y}, inner.Min, {inner.Max.X, inner.Min.Y}} {
		outline = append(outline, arc(view.Pt(centre), float64(radius), quarter, quarter+1)...)
	}
	c.Polygons(colour, outline)
}

// Disc paints a circle's inside.
func (c Canvas) Disc(centre view.Point, radius float64, colour color.Color) {
	c.Polygons(colour, arc(centre, radius, 0, 4))
}

// Ring paints a circle's edge.
func (c Canvas) Ring(centre view.Point, radius, width float64, colour color.Color) {
	if math.IsNaN(radius) {
		return
	}
	hole := arc(centre, max(radius-width/2, 0), 0, 4)
	slices.Reverse(hole)
	c.Polygons(colour, arc(centre, radius+width/2, 0, 4), hole)
}

// Line joins some points.
func (c Canvas) Line(width float64, colour color.Color, points ...view.Point) {
	var pieces [][]view.Point
	for i := 1; i < len(points); i++ {
		along := points[i].Sub(points[i-1])
		along = along.Times(width / 2 / math.Hypot(along.X, along.Y))
		from, to, side := points[i-1].Sub(along), points[i].Add(along), view.Point{X: along.Y, Y: -along.X}
		pieces = append(pieces, []view.Point{from.Add(side), to.Add(side), to.Sub(side), from.Sub(side)})
	}
	c.Polygons(colour, pieces...)
}
