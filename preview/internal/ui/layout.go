package ui

import (
	"image"
	"math"
)

// Sizes, in points.
const (
	panelWidth   = 280
	statusHeight = 28
	margin       = 16
	buttonHeight = 28
	sliderHeight = 48
	rowHeight    = 24
	// The tops of the panel's parts.
	histogramTop, buttonsTop, stageTop, slidersTop = 64, 184, 220, 262
)

// A widget is something that the pointer can be on.
type widget struct {
	kind  widgetKind
	index int
}

type widgetKind int

const (
	onNothing widgetKind = iota
	onPicture
	onDivider
	onButton
	onStage
	onChoice
	onSlider
	onHelp
	onPanel
)

// buttons each stand for a key.
var buttons = []struct{ label, key string }{{"Fit", "0"}, {"1:1", "1"}, {"Split", "b"}, {"Save", "s"}}

// px is so many points in pixels.
func (u *UI) px(points float64) int { return int(math.Round(points * u.scale)) }

func (u *UI) statusBar() image.Rectangle {
	return image.Rect(0, max(u.Size.Y-u.px(statusHeight), 0), u.Size.X, u.Size.Y)
}

// panel is empty if it is hidden, or would leave the picture too little room.
func (u *UI) panel() image.Rectangle {
	left := u.Size.X - u.px(panelWidth)
	if u.noPanel || left < u.px(panelWidth)/2 {
		left = u.Size.X
	}
	return image.Rect(left, 0, u.Size.X, u.statusBar().Min.Y)
}

func (u *UI) area() image.Rectangle { return image.Rect(0, 0, u.panel().Min.X, u.statusBar().Min.Y) }

// row is a part of the panel, within its margins.
func (u *UI) row(top, height float64) image.Rectangle {
	left := u.panel().Min.X + u.px(margin)
	return image.Rect(left, u.px(top), left+u.px(panelWidth-2*margin), u.px(top+height))
}

func (u *UI) button(i int) image.Rectangle {
	r, gap := u.row(buttonsTop, buttonHeight), u.px(6)
	edge := func(i int) int { return r.Min.X + (r.Dx()+gap)*i/len(buttons) }
	return image.Rect(edge(i), r.Min.Y, edge(i+1)-gap, r.Max.Y)
}

func (u *UI) stageBox() image.Rectangle { return u.row(stageTop, buttonHeight) }

func (u *UI) sliderList() image.Rectangle {
	r := u.panel()
	r.Min.Y = min(u.px(slidersTop), r.Max.Y)
	return r
}

func (u *UI) slider(i int) image.Rectangle {
	return u.row(slidersTop+sliderHeight*float64(i), sliderHeight).Sub(image.Pt(0, u.scrolled))
}

// Track is the line along which a slider's knob moves.
func (u *UI) Track(i int) image.Rectangle {
	r := u.slider(i)
	return image.Rect(r.Min.X+u.px(6), r.Min.Y+u.px(32), r.Max.X-u.px(6), r.Min.Y+u.px(36))
}

func (u *UI) maxScroll() int {
	return max(u.px(sliderHeight*float64(len(u.Sliders))+margin/2)-u.sliderList().Dy(), 0)
}

func (u *UI) helpButton() image.Rectangle {
	r := u.statusBar()
	r.Min.X = r.Max.X - u.px(76)
	return r
}

// widgetAt finds what is on top at a place.
func (u *UI) widgetAt(p image.Point) widget {
	if u.picker.open {
		for row, stage := range u.choices() {
			if p.In(u.choice(row)) {
				return widget{onChoice, stage}
			}
		}
	}
	switch area := u.View.Area; {
	case p.In(u.helpButton()):
		return widget{kind: onHelp}
	case p.In(u.panel()):
		return u.inPanel(p)
	case !p.In(area) || u.help:
		return widget{}
	case u.Split && max(p.X-u.SplitColumn(), u.SplitColumn()-p.X) <= u.px(10):
		return widget{kind: onDivider}
	}
	return widget{kind: onPicture}
}

func (u *UI) inPanel(p image.Point) widget {
	for i := range buttons {
		if p.In(u.button(i)) {
			return widget{onButton, i}
		}
	}
	for i := range u.Sliders {
		if p.In(u.slider(i)) && p.In(u.sliderList()) {
			return widget{onSlider, i}
		}
	}
	if p.In(u.stageBox()) {
		return widget{kind: onStage}
	}
	return widget{kind: onPanel}
}
