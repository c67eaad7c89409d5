package preview

import (
	"image"
	"image/color"

	"github.com/lux/lux/preview/internal/paint"
	"github.com/lux/lux/preview/internal/ui"
	"github.com/lux/lux/preview/internal/view"
)

// A Canvas draws over the picture, in its coordinates. Lines and text keep their
// weight at any zoom. It is valid only during the call of Options.Overlay.
type Canvas struct {
	ui *ui.UI
	to paint.Canvas
}

// lineWidth is in points.
const lineWidth = 2

// Bounds is the whole picture.
func (c *Canvas) Bounds() image.Rectangle { return c.ui.View.Picture }

// Zoom is the screen's pixels for each of the picture's.
func (c *Canvas) Zoom() float64 { return c.ui.View.Zoom }

func (c *Canvas) onScreen(points []Point) (screen []Point) {
	for _, p := range points {
		screen = append(screen, c.ui.View.ToScreen(p))
	}
	return screen
}

// Line joins some points.
func (c *Canvas) Line(colour color.Color, points ...Point) {
	c.to.Line(lineWidth*c.ui.Scale(), colour, c.onScreen(points)...)
}

// Fill paints a polygon.
func (c *Canvas) Fill(colour color.Color, corners ...Point) {
	c.to.Polygons(colour, c.onScreen(corners))
}

// Rect outlines a rectangle of pixels.
func (c *Canvas) Rect(colour color.Color, r image.Rectangle) {
	low, high := view.Pt(r.Min), view.Pt(r.Max)
	c.Line(colour, low, Point{X: high.X, Y: low.Y}, high, Point{X: low.X, Y: high.Y}, low)
}

// Circle outlines one.
func (c *Canvas) Circle(colour color.Color, centre Point, radius float64) {
	c.to.Ring(c.ui.View.ToScreen(centre), radius*c.Zoom(), lineWidth*c.ui.Scale(), colour)
}

// Text writes a line, with its top left corner at a point. A shadow keeps it legible.
func (c *Canvas) Text(colour color.Color, at Point, text string) {
	font := c.ui.Font()
	box := image.Rect(0, 0, font.Width(text), font.Metrics().Height.Ceil()).Add(c.ui.View.ToScreen(at).Round())
	if box.Overlaps(c.to.Rect) {
		c.to.Text(box.Add(image.Pt(1, 1)), paint.Left, font, color.RGBA{A: 0xc0}, text)
		c.to.Text(box, paint.Left, font, colour, text)
	}
}
