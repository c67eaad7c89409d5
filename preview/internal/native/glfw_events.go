//go:build cgo

package native

import (
	"image"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/lux/lux/preview/internal/view"
)

var keyNames = map[glfw.Key]string{
	glfw.KeyEscape: "escape", glfw.KeyEnter: "enter", glfw.KeyKPEnter: "enter", glfw.KeyTab: "tab",
	glfw.KeyBackspace: "backspace", glfw.KeyDelete: "delete", glfw.KeyHome: "home", glfw.KeyEnd: "end",
	glfw.KeyLeft: "left", glfw.KeyRight: "right", glfw.KeyUp: "up", glfw.KeyDown: "down",
	glfw.KeyPageUp: "pageup", glfw.KeyPageDown: "pagedown", glfw.KeyF1: "f1",
}

func (w *window) listen() {
	h := w.handle
	h.SetCharCallback(func(_ *glfw.Window, r rune) { w.send(Event{Kind: Key, Key: string(r)}) })
	h.SetKeyCallback(w.key)
	h.SetCursorPosCallback(w.move)
	h.SetMouseButtonCallback(func(_ *glfw.Window, button glfw.MouseButton, action glfw.Action, _ glfw.ModifierKey) {
		w.send(Event{Kind: map[glfw.Action]Kind{glfw.Press: Press, glfw.Release: Release}[action], Button: int(button)})
	})
	h.SetScrollCallback(func(_ *glfw.Window, _, notches float64) { w.send(Event{Kind: Scroll, Wheel: notches}) })
	h.SetCursorEnterCallback(func(_ *glfw.Window, entered bool) {
		if !entered {
			w.send(Event{Kind: Leave})
		}
	})
	h.SetDropCallback(func(_ *glfw.Window, paths []string) { w.send(Event{Kind: Drop, Paths: paths}) })
	h.SetRefreshCallback(func(*glfw.Window) { w.send(Event{Kind: Expose}) })
	h.SetCloseCallback(func(*glfw.Window) { w.send(Event{Kind: Close}) })
}

func (w *window) send(e Event) {
	e.At, e.Shift = w.at, w.isDown(glfw.KeyLeftShift, glfw.KeyRightShift)
	e.Control = w.isDown(glfw.KeyLeftControl, glfw.KeyRightControl, glfw.KeyLeftSuper, glfw.KeyRightSuper)
	w.emit(e)
}

func (w *window) isDown(keys ...glfw.Key) (down bool) {
	for _, key := range keys {
		down = down || w.handle.GetKey(key) == glfw.Press
	}
	return down
}

// key sends the keys that type no character. Characters come by the user's own layout, except with Control.
func (w *window) key(_ *glfw.Window, key glfw.Key, scancode int, action glfw.Action, mods glfw.ModifierKey) {
	name := keyNames[key]
	if name == "" && key != glfw.KeyUnknown && mods&(glfw.ModControl|glfw.ModSuper) != 0 && mods&glfw.ModAlt == 0 {
		name = glfw.GetKeyName(key, scancode)
	}
	if name != "" && action != glfw.Release {
		w.send(Event{Kind: Key, Key: name})
	}
}

// move takes a place in the screen's units, which on a Mac are not pixels.
func (w *window) move(h *glfw.Window, x, y float64) {
	pixels, units := image.Pt(h.GetFramebufferSize()), image.Pt(h.GetSize())
	if units.X > 0 && units.Y > 0 {
		w.at = view.Point{X: x, Y: y}.Mul(view.Pt(pixels).Div(view.Pt(units)))
		w.send(Event{Kind: Move})
	}
}
