//go:build cgo && (!linux || wayland)

package native

// greet has work to do only on X11.
func greet() {}
