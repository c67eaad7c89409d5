package xvfb

import (
	"image"
	"net/url"
	"slices"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// The buttons of X's mouse.
const (
	Left      = 1
	Right     = 3
	WheelUp   = 4
	WheelDown = 5
)

func (d *Display) fake(kind, detail byte, at image.Point) {
	d.check(xtest.FakeInputChecked(d.conn, kind, detail, 0, d.root, int16(at.X), int16(at.Y), 0).Check())
}

// Move moves the pointer.
func (d *Display) Move(to image.Point) { d.fake(xproto.MotionNotify, 0, to) }

// Press holds a button down.
func (d *Display) Press(button byte) { d.fake(xproto.ButtonPress, button, image.Point{}) }

// Release lets it go.
func (d *Display) Release(button byte) { d.fake(xproto.ButtonRelease, button, image.Point{}) }

// Click presses and releases a button at a place.
func (d *Display) Click(button byte, at image.Point) {
	d.Move(at)
	d.Press(button)
	d.Release(button)
}

// Drag moves the pointer with the left button down.
func (d *Display) Drag(from, to image.Point) {
	d.Move(from)
	d.Press(Left)
	d.Move(from.Add(to).Div(2))
	d.Move(to)
	d.Release(Left)
}

// Type presses the keys for ASCII text, in which \b, \t, \r and \x1b are Backspace, Tab, Enter and Escape.
func (d *Display) Type(text string) {
	const controlKeys, shift = 0xff00, 0xffe1
	setup := xproto.Setup(d.conn)
	keys, err := xproto.GetKeyboardMapping(d.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	d.check(err)
	find := func(symbol rune) (code byte, shifted bool) {
		i, each := slices.Index(keys.Keysyms, xproto.Keysym(symbol)), int(keys.KeysymsPerKeycode)
		return byte(setup.MinKeycode) + byte(i/each), i%each == 1
	}
	for _, r := range text {
		if r < ' ' {
			r += controlKeys
		}
		code, shifted := find(r)
		chord := []byte{code}
		if shifted {
			code, _ = find(shift)
			chord = slices.Insert(chord, 0, code)
		}
		for _, code := range chord {
			d.fake(xproto.KeyPress, code, image.Point{})
		}
		for _, code := range slices.Backward(chord) {
			d.fake(xproto.KeyRelease, code, image.Point{})
		}
	}
}

// Drop drags a file onto the window, as a file manager does with the XDND protocol.
func (w *Window) Drop(path string) {
	const version = 5
	uris, from := w.atom("text/uri-list"), uint32(w.root)
	w.check(xproto.SetSelectionOwnerChecked(w.conn, w.root, w.atom("XdndSelection"), xproto.TimeCurrentTime).Check())
	w.send("XdndEnter", from, version<<24, uint32(uris))
	w.send("XdndPosition", from, 0, 20<<16|20, 0, uint32(w.atom("XdndActionCopy")))
	w.send("XdndDrop", from)
	Until(w.t, func() string {
		event, _ := w.conn.PollForEvent()
		asked, ok := event.(xproto.SelectionRequestEvent)
		if !ok {
			return "the window did not ask what was dropped"
		}
		w.setProperty(asked.Requestor, asked.Property, uris, 8, []byte((&url.URL{Scheme: "file", Path: path}).String()+"\r\n"))
		answer := xproto.SelectionNotifyEvent{Time: asked.Time, Requestor: asked.Requestor, Selection: asked.Selection, Target: asked.Target, Property: asked.Property}
		w.check(xproto.SendEventChecked(w.conn, false, asked.Requestor, 0, string(answer.Bytes())).Check())
		return ""
	})
}
