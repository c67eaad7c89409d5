package ui

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/lux/lux/preview/internal/paint"
	"github.com/lux/lux/preview/internal/view"
)

// Draw paints the controls over whatever is on a canvas of the window's size.
func (u *UI) Draw(c paint.Canvas) {
	area := c.Within(u.View.Area)
	if u.View.IsEmpty() && u.Fault == "" {
		area.Text(area.Rect, paint.Centre, u.fonts.heading, faint, u.Hint)
	} else if u.Split {
		u.drawDivider(area)
	}
	bottom := area.Rect.Max.Y
	if u.Fault != "" {
		bottom = u.drawMessage(area, bottom, u.Fault, true)
	}
	if u.Notice != "" {
		u.drawMessage(area, bottom, u.Notice, u.Grave)
	}
	if !u.panel().Empty() {
		u.drawPanel(c.Within(u.panel()))
	}
	u.drawStatus(c.Within(u.statusBar()))
	if u.help {
		u.drawHelp(c)
	}
}

func (u *UI) drawDivider(c paint.Canvas) {
	x, area := u.SplitColumn(), c.Rect
	line := image.Rect(x-u.px(1), area.Min.Y, x+u.px(1), area.Max.Y)
	c.Fill(line.Inset(-u.px(1)), color.RGBA{A: 0x50})
	c.Fill(line, bright)
	centre := view.Point{X: float64(x), Y: u.View.Middle().Y}
	c.Disc(centre, 14*u.scale, color.RGBA{A: 0x50})
	c.Disc(centre, 13*u.scale, bright)
	for side, label := range map[float64]string{-1: "Before", 1: "After"} {
		at := func(x, y float64) view.Point { return centre.Add(view.Point{X: side * x, Y: y}.Times(u.scale)) }
		c.Polygons(raised, []view.Point{at(3, -4.5), at(8.5, 0), at(3, 4.5)})
		tag := image.Rect(x+u.px(10*side), u.px(12), x+u.px(72*side), u.px(12+rowHeight))
		c.Rounded(tag, u.px(5), shade)
		c.Text(tag, paint.Centre, u.fonts.body, bright, label)
	}
}

// drawMessage puts a card above a row of the screen, and gives its top.
func (u *UI) drawMessage(c paint.Canvas, bottom int, text string, grave bool) int {
	const mostLines = 8
	lines, width, line := u.fonts.body.Wrap(text, min(c.Rect.Dx()-u.px(96), u.px(640))), 0, u.px(20)
	lines = lines[:min(len(lines), mostLines)]
	for _, each := range lines {
		width = max(width, u.fonts.body.Width(each))
	}
	corner := image.Pt((c.Rect.Dx()-width)/2+u.px(9), bottom-u.px(30)-line*len(lines))
	box := image.Rect(corner.X-u.px(32), corner.Y-u.px(9), corner.X+width+u.px(14), bottom-u.px(21))
	u.card(c, box)
	mark := accent
	if grave {
		mark = warning
	}
	c.Disc(view.Pt(corner.Add(image.Pt(-u.px(15), line/2))), 4*u.scale, mark)
	for i, each := range lines {
		c.Text(image.Rect(0, i*line, width, (i+1)*line).Add(corner), paint.Left, u.fonts.body, bright, each)
	}
	return box.Min.Y + u.px(12)
}

func (u *UI) drawStatus(c paint.Canvas) {
	bar, f, gap := c.Rect, u.fonts.small, u.px(18)
	c.Fill(bar, surface)
	c.Fill(image.Rect(0, bar.Min.Y, bar.Max.X, bar.Min.Y+u.px(1)), edge)
	ink := faint
	if u.hover.kind == onHelp {
		ink = bright
	}
	rest := image.Rectangle{Min: image.Pt(u.px(12), bar.Min.Y), Max: image.Pt(bar.Max.X-u.px(margin), bar.Max.Y)}
	right := func(colour color.Color, text string) {
		if text != "" && f.Width(text) <= rest.Dx() {
			rest.Max.X -= c.Text(rest, paint.Right, f, colour, text) + gap
		}
	}
	left := func(colour color.Color, text string, least float64) {
		rest.Min.X += max(c.Text(rest, paint.Left, f, colour, text)+gap, u.px(least))
	}
	right(ink, "?  Keys")
	if !u.View.IsEmpty() {
		left(plain, fmt.Sprintf("%s%%", Number(math.Round(u.View.Zoom*1000)/10)), 60)
	}
	if r := u.Readout; r.Place != "" {
		left(plain, r.Place, 92)
		swatch := image.Rect(0, 0, u.px(12), u.px(12)).Add(image.Pt(rest.Min.X, bar.Min.Y+u.px(8)))
		if rest.Dx() > 2*swatch.Dx() && r.Value != "" {
			c.Rounded(swatch.Inset(-u.px(1)), u.px(3), rail)
			c.Rounded(swatch, u.px(2), r.Swatch)
			rest.Min.X += u.px(20)
			left(bright, r.Value, 0)
		}
	}
	right(plain, u.Timing)
	if u.Paused {
		right(accent, "Paused")
	}
	right(faint, u.Device)
}

func (u *UI) drawHelp(c paint.Canvas) {
	keys := make([]Key, 0, len(bindings)+len(u.MoreKeys))
	for _, b := range bindings {
		keys = append(keys, b.Key)
	}
	keys = append(keys, u.MoreKeys...)
	// In a low window, the list breaks into columns.
	line, column, head := u.px(rowHeight), u.px(390), u.px(52)
	rows := min(max((u.Size.Y-head-u.px(3*margin))/line, 1), len(keys))
	columns := (len(keys) + rows - 1) / rows
	rows = (len(keys) + columns - 1) / columns
	size := image.Pt(columns*column+u.px(24), head+rows*line+u.px(margin))
	box := image.Rectangle{Max: size}.Add(image.Pt(max(u.Size.X-size.X, 0)/2, max(u.Size.Y-size.Y, 0)/2))
	c.Fill(c.Rect, shade)
	u.card(c, box)
	corner := box.Min.Add(image.Pt(u.px(24), 0))
	c.Text(image.Rect(0, u.px(8), column, head).Add(corner), paint.Left, u.fonts.heading, bright, "Keys")
	for i, key := range keys {
		at := corner.Add(image.Pt(i/rows*column, head+i%rows*line))
		c.Text(image.Rect(0, 0, u.px(96), line).Add(at), paint.Left, u.fonts.strong, accent, key.Name)
		c.Text(image.Rect(u.px(104), 0, column-u.px(8), line).Add(at), paint.Left, u.fonts.body, plain, key.Does)
	}
}
