//go:build linux

package faults

import (
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/dynlib"
	"github.com/lux/lux/internal/xvfb"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/internal/loader"
	"github.com/lux/lux/vk/internal/raw"
)

// xlibSurfaceInfo is VkXlibSurfaceCreateInfoKHR.
type xlibSurfaceInfo struct {
	sType           uint32
	next            uintptr
	flags           uint32
	display, window uintptr
}

const side = 8

// openWindow opens a square one.
func openWindow(t *testing.T, on *xvfb.Display) *xlibSurfaceInfo {
	xlib, err := dynlib.Open("libX11.so.6")
	check(t, err)
	function := func(name string) uintptr { return buffer.Must(xlib.Symbol(name)) }
	display, _, _ := purego.SyscallN(function("XOpenDisplay"), uintptr(unsafe.Pointer(raw.CString(on.Name))))
	if display == 0 {
		t.Fatal("cannot open the display")
	}
	t.Cleanup(func() { purego.SyscallN(function("XCloseDisplay"), display) })
	root, _, _ := purego.SyscallN(function("XDefaultRootWindow"), display)
	window, _, _ := purego.SyscallN(function("XCreateSimpleWindow"), display, root, 0, 0, side, side, 0, 0, 0)
	purego.SyscallN(function("XMapWindow"), display, window)
	purego.SyscallN(function("XSync"), display, 0)
	return &xlibSurfaceInfo{sType: raw.StructureTypeXlibSurfaceCreateInfoKHR, display: display, window: window}
}

func (info *xlibSurfaceInfo) newSurface(instance uintptr) (uint64, error) {
	create, _, _ := purego.SyscallN(buffer.Must(loader.Entry()), instance, uintptr(unsafe.Pointer(raw.CString("vkCreateXlibSurfaceKHR"))))
	var surface uint64
	if result, _, _ := purego.SyscallN(create, instance, uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(&surface))); raw.Result(result) != raw.Success {
		return 0, fmt.Errorf("making a surface: %v", raw.Result(result))
	}
	return surface, nil
}

func TestPresenting(t *testing.T) {
	display := xvfb.Start(t)
	info, grey := openWindow(t, display), uint8(0)
	window := display.Window()
	// present is a step. Each frame is new, so that none on the screen passes for it.
	present := func(t *trial, chain *vk.Swapchain) {
		grey++
		frame := buffer.Must(buffer.From(slices.Repeat([]uint32{0x01010101 * uint32(grey)}, side*side), side, side))
		defer frame.Close()
		if t.step(func() error { return chain.Present(t.Context(), frame) }); !t.over {
			xvfb.Until(t, func() string {
				if got := window.Screenshot().Pix[1]; got != grey {
					return fmt.Sprintf("the window shows %d, not %d", got, grey)
				}
				return ""
			})
		}
	}
	show := func(t *trial) {
		var chain *vk.Swapchain
		t.step(func() (err error) {
			chain, err = t.device.NewSwapchain(info.newSurface)
			return err
		})
		if chain != nil {
			defer chain.Close()
		}
		for range 5 { // more than a chain has images, so that one which is lost is missed
			present(t, chain)
		}
	}
	sweep(t, func(t *trial) {
		t.on(vk.Options{})
		t.recovery = func() { show(t) }
		show(t)
	})
}
