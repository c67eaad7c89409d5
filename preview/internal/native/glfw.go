//go:build cgo

package native

import (
	"errors"
	"fmt"
	"image"
	"log"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/lux/lux/preview/internal/view"
)

// This keeps the main goroutine on the main thread.
func init() { runtime.LockOSThread() }

// inUse is held while a window is open, since GLFW has one queue of events.
var inUse sync.Mutex

type window struct {
	handle *glfw.Window
	emit   func(Event)
	at     view.Point
}

// Open opens a window of a size in points, or smaller if the screen is. It calls emit during Wait.
func Open(title string, size image.Point, emit func(Event)) (Window, error) {
	if err := connect(); err != nil {
		return nil, err
	}
	greet()
	w := &window{emit: emit}
	if err := w.create(title, size); err != nil {
		disconnect()
		return nil, fmt.Errorf("%w: %w", ErrNoDisplay, err)
	}
	w.listen()
	return w, nil
}

// Check finds out whether there is a display.
func Check() error {
	err := connect()
	if err == nil {
		disconnect()
	}
	return err
}

func connect() error {
	if !inUse.TryLock() {
		return errors.New("a window is already open, and a program can have only one at a time")
	}
	runtime.LockOSThread()
	err := start()
	if err == nil && !glfw.VulkanSupported() {
		err = errors.New("there is no Vulkan loader; install libvulkan1 and a driver (on Debian or Ubuntu)")
	}
	if err != nil {
		disconnect()
		return fmt.Errorf("%w: %w", ErrNoDisplay, err)
	}
	return nil
}

func disconnect() {
	glfw.Terminate()
	runtime.UnlockOSThread()
	inUse.Unlock()
}

func (w *window) create(title string, size image.Point) (err error) {
	glfw.WindowHint(glfw.ClientAPI, glfw.NoAPI)
	glfw.WindowHint(glfw.ScaleToMonitor, glfw.True)
	size = fitScreen(size)
	if w.handle, err = glfw.CreateWindow(size.X, size.Y, title, nil, nil); err == nil && w.handle == nil {
		err = errors.New("the window system refused it")
	}
	return err
}

// start initializes GLFW. Its Go binding does not return the lack of a display: it logs
// it, and panics at the next call.
func start() (err error) {
	var logged strings.Builder
	usual := log.Writer()
	log.SetOutput(&logged)
	defer func() {
		log.SetOutput(usual)
		if recover() == nil {
			fmt.Fprint(usual, logged.String())
			return
		}
		_, why, _ := strings.Cut(strings.TrimSpace(logged.String()), "PlatformError: ")
		if err = errors.New(why); os.Getenv("DISPLAY") == "" && strings.HasPrefix(why, "X11") {
			err = errors.New("there is no display (DISPLAY is not set); use a desktop, ssh -X or xvfb-run")
		}
	}()
	glfw.InitHint(glfw.CocoaChdirResources, glfw.False)
	err = glfw.Init()
	glfw.DefaultWindowHints()
	return err
}

func fitScreen(size image.Point) image.Point {
	monitor := glfw.GetPrimaryMonitor()
	if monitor == nil {
		return size
	}
	_, _, width, height := monitor.GetWorkarea()
	scale, _ := monitor.GetContentScale()
	if runtime.GOOS == "darwin" { // whose screens are measured in points already
		scale = 1
	}
	room := view.Pt(image.Pt(width, height)).Times(0.94 / float64(scale)).Floor() // leaving some for a title bar
	if room.X <= 0 || room.Y <= 0 {
		return size
	}
	return image.Pt(min(size.X, room.X), min(size.Y, room.Y))
}

func (w *window) Size() (image.Point, float64) {
	scale, _ := w.handle.GetContentScale()
	if w.handle.GetAttrib(glfw.Iconified) == glfw.True {
		return image.Point{}, float64(scale)
	}
	return image.Pt(w.handle.GetFramebufferSize()), float64(scale)
}

func (w *window) SetTitle(title string) { w.handle.SetTitle(title) }

func (w *window) NewSurface(instance uintptr) (uint64, error) {
	// The binding takes the instance as a pointer, and gives the address of the surface's handle.
	address, err := w.handle.CreateWindowSurface(*(**byte)(unsafe.Pointer(&instance)), nil)
	if err != nil {
		return 0, err
	}
	return **(**uint64)(unsafe.Pointer(&address)), nil
}

func (w *window) Wait(longest time.Duration) {
	if longest > 0 {
		glfw.WaitEventsTimeout(longest.Seconds())
	} else {
		glfw.WaitEvents()
	}
}

func (w *window) Wake() { glfw.PostEmptyEvent() }

func (w *window) Close() {
	w.handle.Destroy()
	disconnect()
}
