package ui

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/lux/lux/preview/internal/paint"
	"github.com/lux/lux/preview/internal/view"
)

func (u *UI) drawPanel(c paint.Canvas) {
	panel := c.Rect
	c.Fill(panel, surface)
	c.Text(u.row(14, 20), paint.Left, u.fonts.heading, bright, u.Title)
	c.Text(u.row(36, 16), paint.Left, u.fonts.small, faint, u.Detail)
	u.drawHistogram(c, u.row(histogramTop, 92), u.row(histogramTop+95, 16))
	for i := range buttons {
		u.drawButton(c, i)
	}
	u.drawStage(c)
	list := u.sliderList()
	for i := range u.Sliders {
		if u.slider(i).Overlaps(list) {
			u.drawSlider(c.Within(list), i)
		}
	}
	if hidden := u.maxScroll(); hidden > 0 {
		along := func(y int) int { return list.Min.Y + y*list.Dy()/(list.Dy()+hidden) }
		c.Rounded(image.Rect(list.Max.X-u.px(7), along(u.scrolled)+u.px(2), list.Max.X-u.px(3), along(u.scrolled+list.Dy())-u.px(2)), u.px(2), rail)
	}
	c.Fill(image.Rect(panel.Min.X, list.Min.Y-u.px(1), panel.Max.X, list.Min.Y), well)
	c.Fill(image.Rect(panel.Min.X, 0, panel.Min.X+u.px(1), panel.Max.Y), edge)
	if u.picker.open {
		u.drawPicker(c)
	}
}

func (u *UI) drawButton(c paint.Canvas, i int) {
	on := map[string]bool{"0": u.View == u.View.Fitted(), "1": u.View.Zoom == 1, "b": u.Split}[buttons[i].key]
	ground, ink := raised, bright
	switch {
	case u.View.IsEmpty() || buttons[i].key == "b" && !u.CanSplit:
		ink = grey(0x70)
	case on:
		ground = active
	case u.hover == widget{onButton, i}:
		ground = lit
	}
	c.Rounded(u.button(i), u.px(5), ground)
	c.Text(u.button(i), paint.Centre, u.fonts.body, ink, buttons[i].label)
}

func (u *UI) drawStage(c paint.Canvas) {
	box, ground := u.stageBox(), raised
	if u.picker.open {
		c.Rounded(box.Inset(-u.px(1)), u.px(6), accent)
		ground = well
	} else if u.hover.kind == onStage {
		ground = lit
	}
	c.Rounded(box, u.px(5), ground)
	text := u.padded(box)
	text.Min.X += c.Text(text, paint.Left, u.fonts.body, faint, "Stage") + u.px(10)
	text.Max.X -= u.px(16)
	switch {
	case !u.picker.open:
		c.Text(text, paint.Left, u.fonts.strong, bright, u.Stages[u.Stage])
	case u.picker.typed == "":
		c.Text(text, paint.Left, u.fonts.body, grey(0x68), "type to search")
	default:
		c.Text(text, paint.Left, u.fonts.strong, bright, u.picker.typed)
	}
	tip := view.Pt(image.Pt(box.Max.X-u.px(15), (box.Min.Y+box.Max.Y)/2+u.px(2)))
	c.Line(1.5*u.scale, plain, tip.Add(view.Point{X: -4, Y: -4}.Times(u.scale)), tip, tip.Add(view.Point{X: 4, Y: -4}.Times(u.scale)))
}

func (u *UI) drawSlider(c paint.Canvas, i int) {
	s, r, track := u.Sliders[i], u.slider(i), u.Track(i)
	name, value, knob := plain, plain, grey(0xd8)
	if u.hover == (widget{onSlider, i}) {
		name, knob = bright, grey(0xff)
	}
	if s.place(s.Value) != s.place(s.Home) {
		value = accent
	}
	if s.Param.Type.IsBool() {
		r.Max.X -= u.drawSwitch(c, r, s.place(s.Value), knob) + u.px(8)
		c.Text(r, paint.Left, u.fonts.body, name, s.Param.Name)
		return
	}
	text := image.Rect(r.Min.X, r.Min.Y+u.px(8), r.Max.X, r.Min.Y+u.px(26))
	text.Max.X -= c.Text(text, paint.Right, u.fonts.strong, value, s.label()) + u.px(8)
	c.Text(text, paint.Left, u.fonts.body, name, s.Param.Name)
	x := func(value string) int { return track.Min.X + int(s.place(value)*float64(track.Dx())+0.5) }
	c.Rounded(image.Rect(r.Min.X, track.Min.Y, r.Max.X, track.Max.Y), u.px(2), rail)
	c.Rounded(image.Rect(x(s.Home), track.Min.Y, x(s.Value), track.Max.Y), u.px(2), accent)
	centre := view.Point{X: float64(x(s.Value)), Y: float64(track.Min.Y+track.Max.Y) / 2}
	c.Disc(centre, 8*u.scale, surface)
	c.Disc(centre, 6.5*u.scale, knob)
}

// drawSwitch gives the width that it took at the right of r.
func (u *UI) drawSwitch(c paint.Canvas, r image.Rectangle, place float64, knob color.Color) int {
	middle := (r.Min.Y + r.Max.Y) / 2
	slot, ground := image.Rect(r.Max.X-u.px(34), middle-u.px(9), r.Max.X, middle+u.px(9)), rail
	if place > 0 {
		ground = accent
	}
	c.Rounded(slot, slot.Dy(), ground)
	c.Disc(view.Point{X: float64(slot.Min.X) + (9+16*place)*u.scale, Y: float64(middle)}, 7*u.scale, knob)
	return slot.Dx()
}

func (u *UI) drawHistogram(c paint.Canvas, box, axis image.Rectangle) {
	c.Rounded(box, u.px(5), well)
	if len(u.Histogram) == 0 {
		return
	}
	plot, tallest := box.Inset(u.px(5)), 1
	for _, bins := range u.Histogram {
		tallest = max(tallest, slices.Max(bins[1:len(bins)-1]), max(bins[0], bins[len(bins)-1])/8) // clipping would dwarf the rest
	}
	// Each colour adds its light, so where all three overlap is grey.
	tints := []color.RGBA{{0x8c, 0x0e, 0x0e, 0}, {0x08, 0x74, 0x1c, 0}, {0x0c, 0x1e, 0x78, 0}}
	if len(u.Histogram) == 1 {
		tints = []color.RGBA{{0xa0, 0xa0, 0xa0, 0}}
	}
	for colour, bins := range u.Histogram {
		outline := []view.Point{view.Pt(plot.Max), view.Pt(image.Pt(plot.Min.X, plot.Max.Y))}
		for i, count := range bins {
			share := view.Point{X: float64(i) / float64(len(bins)-1), Y: 1 - math.Sqrt(min(float64(count)/float64(tallest), 1))}
			outline = append(outline, view.Pt(plot.Min).Add(share.Mul(view.Pt(plot.Size()))))
		}
		c.Polygons(tints[colour], outline)
	}
	c.Text(axis, paint.Left, u.fonts.small, faint, Number(u.Black))
	c.Text(axis, paint.Right, u.fonts.small, faint, Number(u.White))
	if u.Stretch {
		c.Text(axis, paint.Centre, u.fonts.small, accent, "stretched")
	}
}
