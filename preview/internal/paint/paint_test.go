package paint

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/lux/lux/preview/internal/view"
)

// inked is the area that some drawing covers, on a canvas of 100×100 within a larger image.
func inked(draw func(Canvas)) (area float64) {
	c := Canvas{image.NewRGBA(image.Rect(-20, -20, 120, 120))}
	draw(c.Within(image.Rect(0, 0, 100, 100)))
	for i := 3; i < len(c.Pix); i += 4 {
		area += float64(c.Pix[i]) / 255
	}
	return area
}

func TestShapesCoverTheirAreas(t *testing.T) {
	middle, ink := view.Point{X: 50, Y: 50}, color.White
	for name, c := range map[string]struct {
		draw func(Canvas)
		want float64
	}{
		"disc":         {func(c Canvas) { c.Disc(middle, 30, ink) }, 900 * math.Pi},
		"corner":       {func(c Canvas) { c.Disc(view.Point{}, 30, ink) }, 225 * math.Pi},
		"ring":         {func(c Canvas) { c.Ring(middle, 30, 2, ink) }, 120 * math.Pi},
		"rounded":      {func(c Canvas) { c.Rounded(image.Rect(10, 10, 50, 30), 5, ink) }, 700 + 25*math.Pi},
		"endless line": {func(c Canvas) { c.Line(2, ink, view.Point{X: -1e9, Y: 50}, view.Point{X: 1e9, Y: 50}) }, 200},
		"there & back": {func(c Canvas) { c.Line(2, ink, middle, view.Point{X: 60, Y: 50}, middle, middle) }, 24},
		"nowhere":      {func(c Canvas) { c.Line(2, ink, middle, view.Point{X: math.NaN()}); c.Ring(middle, math.Inf(1), 1, ink) }, 0},
	} {
		if got := inked(c.draw); math.Abs(got-c.want) > c.want/100 {
			t.Errorf("%s covers %v, not %v", name, got, c.want)
		}
	}
}

func TestTextKeepsToItsWidth(t *testing.T) {
	f := NewFont(goregular.TTF, 13)
	if got := f.Wrap("one two three\nfour", f.Width("one two t")); !slices.Equal(got, []string{"one two", "three", "four"}) {
		t.Errorf("the lines are %q", got)
	}
	width := 0
	area := inked(func(c Canvas) {
		width = c.Text(image.Rect(0, 0, 60, 20), Left, f, color.White, "a name that is far too long")
	})
	if area == 0 || width > 60 || width < 45 {
		t.Errorf("%v pixels were inked, over a width of %d", area, width)
	}
}
