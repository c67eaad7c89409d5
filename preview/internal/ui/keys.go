package ui

import (
	"slices"
	"strings"

	"github.com/lux/lux/preview/internal/view"
)

// A binding is a line of the list of keys. Do gets the place, among keys, of the one that was pressed.
type binding struct {
	Key
	keys []string
	do   func(u *UI, which int)
}

var bindings = []binding{
	{Key: Key{"Drag, wheel", "Pan and zoom"}},
	{Key{"+  −", "Zoom in and out"}, []string{"+", "=", "-"}, func(u *UI, which int) { u.View = u.View.Stepped(1-which/2*2, u.anchor()) }},
	{Key{"0", "Fit the window"}, []string{"0"}, func(u *UI, _ int) { u.View = u.View.Fitted() }},
	{Key{"1", "Actual pixels"}, []string{"1"}, func(u *UI, _ int) { u.View = u.View.Zoomed(1, u.anchor()) }},
	{Key{"Arrows", "Pan, or nudge the slider under the pointer"}, []string{"left", "right", "up", "down"}, (*UI).arrow},
	{Key: Key{"Shift + drag", "Move a slider finely"}},
	{Key{"R", "Reset the sliders; double-click resets one"}, []string{"r"}, (*UI).resetSliders},
	{Key{"B", "Before and after"}, []string{"b"}, func(u *UI, _ int) { u.Split, u.splitAt = !u.Split && u.CanSplit, 0.5 }},
	{Key{"Tab", "Find a stage by name"}, []string{"tab"}, (*UI).openPicker},
	{Key{"[  ]", "Previous and next stage"}, []string{"[", "]"}, func(u *UI, which int) { u.Choose(u.Stage + 2*which - 1) }},
	{Key{"N", "Stretch the values from black to white"}, []string{"n"}, func(u *UI, _ int) { u.Stretch = !u.Stretch }},
	{Key{"Space", "Pause or go on"}, []string{" "}, func(u *UI, _ int) { u.Paused = !u.Paused; u.Do(Pause) }},
	{Key{".", "Step one frame"}, []string{"."}, func(u *UI, _ int) { u.Paused = true; u.Do(Step) }},
	{Key{"Backspace", "Reset a stream's state"}, []string{"backspace"}, func(u *UI, _ int) { u.Do(Forget) }},
	{Key{"S", "Save the whole picture"}, []string{"s"}, func(u *UI, _ int) { u.Do(Save) }},
	{Key: Key{"Drop a file", "Open it"}},
	{Key{"P", "Hide or show the panel"}, []string{"p"}, func(u *UI, _ int) { u.noPanel = !u.noPanel; u.Show(u.View.Picture) }},
	{Key{"?", "List the keys"}, []string{"?", "h", "f1"}, func(u *UI, _ int) { u.help = !u.help }},
	{Key{"Q", "Close the window"}, []string{"q"}, func(u *UI, _ int) { u.Do(Quit) }},
}

func (u *UI) key(name string) {
	if u.picker.open {
		u.pickerKey(name)
		return
	}
	if name == "escape" {
		u.help, u.Notice = false, ""
	}
	for _, b := range bindings {
		if which := slices.Index(b.keys, strings.ToLower(name)); which >= 0 {
			b.do(u, which)
		}
	}
}

// anchor is the place that a key's zoom holds still.
func (u *UI) anchor() view.Point {
	if _, over := u.Pointer(); over {
		return u.pointer
	}
	return u.View.Middle()
}

func (u *UI) arrow(which int) {
	if u.hover.kind == onSlider {
		u.nudge([]int{-1, 1, 1, -1}[which])
		return
	}
	u.View = u.View.Panned([]view.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}}[which].Times(80 * u.scale))
}

func (u *UI) resetSliders(int) {
	for _, s := range u.Sliders {
		u.Set(s, s.Home)
	}
}
