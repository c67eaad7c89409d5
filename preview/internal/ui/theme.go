package ui

import (
	"image"
	"image/color"

	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/lux/lux/preview/internal/paint"
)

// The surfaces are neutral greys, which do not sway the eye's judgement of a picture's colours.
var (
	well    = grey(0x19)
	surface = grey(0x25)
	raised  = grey(0x34)
	lit     = grey(0x44)
	rail    = grey(0x4c)
	edge    = grey(0x0e)
	faint   = grey(0x98)
	plain   = grey(0xc4)
	bright  = grey(0xf0)
	accent  = color.RGBA{0x62, 0xa8, 0xff, 0xff}
	active  = color.RGBA{0x2b, 0x5d, 0x9e, 0xff}
	warning = color.RGBA{0xff, 0x7a, 0x6b, 0xff}
	shade   = color.RGBA{A: 0xa8}
)

func grey(level uint8) color.RGBA { return color.RGBA{level, level, level, 0xff} }

type fonts struct{ small, body, strong, heading *paint.Font }

func newFonts(scale float64) fonts {
	return fonts{
		paint.NewFont(goregular.TTF, 12*scale), paint.NewFont(goregular.TTF, 13*scale),
		paint.NewFont(gomedium.TTF, 13*scale), paint.NewFont(gomedium.TTF, 15*scale),
	}
}

// Font is that of ordinary text.
func (u *UI) Font() *paint.Font { return u.fonts.body }

// padded leaves room at the sides of a control's text.
func (u *UI) padded(r image.Rectangle) image.Rectangle {
	r.Min.X, r.Max.X = r.Min.X+u.px(10), r.Max.X-u.px(10)
	return r
}

// card is the ground of something that floats over the rest.
func (u *UI) card(c paint.Canvas, r image.Rectangle) {
	c.Rounded(r.Inset(-u.px(1)), u.px(7), rail)
	c.Rounded(r, u.px(6), grey(0x2b))
}
