//go:build cgo && linux && !wayland

package native

import (
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/lux/lux/internal/dynlib"
)

// greet asks a new connection for its version of XFixes, without which the server refuses that extension.
// Mesa asks only once for each address of a connection, so a later window's swapchain would end the process.
func greet() {
	var query func(display unsafe.Pointer, major, minor *int32) int32
	// Every desktop has the library, as its cursors need it.
	if fixes, err := dynlib.Open("libXfixes.so.3"); err == nil && fixes.Bind(&query, "XFixesQueryVersion") == nil {
		query(unsafe.Pointer(glfw.GetX11Display()), new(int32), new(int32))
	}
}
