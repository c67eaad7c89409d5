// Package xvfb gives a test an X display of its own, and plays the user and the window manager on it.
package xvfb

import (
	"bufio"
	"image"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// A Display is an Xvfb, with a connection to it. Its methods fail the test where they cannot do their work.
type Display struct {
	t    testing.TB
	conn *xgb.Conn
	root xproto.Window
	// Name is the value of DISPLAY.
	Name string
}

// Start starts one, and sets DISPLAY to it until the test ends.
func Start(t testing.TB) *Display {
	t.Helper()
	// With -terminate, the server ends with its last client, even if the test is killed.
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp", "-terminate")
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatalf("%v; 'sh tools/setup/packages.sh test' installs it", err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt) // it may have ended already
		_ = server.Wait()
	})
	d := &Display{t: t}
	number, err := bufio.NewReader(stdout).ReadString('\n')
	d.check(err)
	d.Name = ":" + strings.TrimSpace(number)
	t.Setenv("DISPLAY", d.Name)
	t.Setenv("XAUTHORITY", os.DevNull) // the server asks for none
	xgb.Logger.SetOutput(io.Discard)
	d.conn, err = xgb.NewConnDisplay(d.Name)
	d.check(err)
	t.Cleanup(d.conn.Close)
	d.check(xtest.Init(d.conn))
	d.root = xproto.Setup(d.conn).DefaultScreen(d.conn).Root
	d.check(xproto.ChangeKeyboardControlChecked(d.conn, xproto.KbAutoRepeatMode, []uint32{xproto.AutoRepeatModeOff}).Check())
	return d
}

func (d *Display) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// Until waits for a condition, which gives "" once it holds, and otherwise what is wrong.
func Until(t testing.TB, wrong func() string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		why := wrong()
		if why == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(why)
		}
	}
}

func (d *Display) atom(name string) xproto.Atom {
	reply, err := xproto.InternAtom(d.conn, false, uint16(len(name)), name).Reply()
	d.check(err)
	return reply.Atom
}

func (d *Display) setProperty(w xproto.Window, name, kind xproto.Atom, bits int, data []byte) {
	d.check(xproto.ChangePropertyChecked(d.conn, xproto.PropModeReplace, w, name, kind, byte(bits), uint32(len(data)*8/bits), data).Check())
}

// SetDPI sets the density that windows opened later will find.
func (d *Display) SetDPI(dpi string) {
	d.setProperty(d.root, xproto.AtomResourceManager, xproto.AtomString, 8, []byte("Xft.dpi:\t"+dpi+"\n"))
}

// A Window is the one on a display. With no window manager, its corner is the screen's.
type Window struct {
	*Display
	id xproto.Window
}

// Window waits for one to appear, and gives it the keyboard.
func (d *Display) Window() *Window {
	d.t.Helper()
	w := &Window{Display: d}
	Until(d.t, func() string {
		tree, err := xproto.QueryTree(d.conn, d.root).Reply()
		d.check(err)
		for _, w.id = range tree.Children {
			if a, err := xproto.GetWindowAttributes(d.conn, w.id).Reply(); err == nil && a.MapState == xproto.MapStateViewable {
				return ""
			}
		}
		return "no window appeared"
	})
	w.focus()
	return w
}

func (w *Window) focus() {
	w.check(xproto.SetInputFocusChecked(w.conn, xproto.InputFocusParent, w.id, xproto.TimeCurrentTime).Check())
}

// Screenshot gives what the window shows.
func (w *Window) Screenshot() *image.RGBA {
	w.t.Helper()
	g, err := xproto.GetGeometry(w.conn, xproto.Drawable(w.id)).Reply()
	w.check(err)
	reply, err := xproto.GetImage(w.conn, xproto.ImageFormatZPixmap, xproto.Drawable(w.id), 0, 0, g.Width, g.Height, ^uint32(0)).Reply()
	w.check(err)
	for p := reply.Data; len(p) > 0; p = p[4:] {
		p[0], p[2], p[3] = p[2], p[0], 0xff
	}
	return &image.RGBA{Pix: reply.Data, Stride: 4 * int(g.Width), Rect: image.Rect(0, 0, int(g.Width), int(g.Height))}
}

// Resize gives the window another size.
func (w *Window) Resize(width, height int) {
	w.check(xproto.ConfigureWindowChecked(w.conn, w.id, xproto.ConfigWindowWidth|xproto.ConfigWindowHeight, []uint32{uint32(width), uint32(height)}).Check())
}

// Minimise hides the window, or shows it again, as a window manager does.
func (w *Window) Minimise(hidden bool) {
	const normal, iconic = 1, 3
	state := w.atom("WM_STATE")
	if hidden {
		w.setProperty(w.id, state, state, 32, []byte{iconic, 7: 0})
		w.check(xproto.UnmapWindowChecked(w.conn, w.id).Check())
		return
	}
	w.setProperty(w.id, state, state, 32, []byte{normal, 7: 0})
	w.check(xproto.MapWindowChecked(w.conn, w.id).Check())
	w.focus()
}

func (w *Window) send(message string, data ...uint32) {
	e := xproto.ClientMessageEvent{Format: 32, Window: w.id, Type: w.atom(message), Data: xproto.ClientMessageDataUnionData32New(append(data, 0, 0, 0, 0)[:5])}
	w.check(xproto.SendEventChecked(w.conn, false, w.id, 0, string(e.Bytes())).Check())
}

// Close presses the window's close button.
func (w *Window) Close() { w.send("WM_PROTOCOLS", uint32(w.atom("WM_DELETE_WINDOW"))) }
