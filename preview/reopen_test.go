//go:build cgo && linux

package preview

import (
	"context"
	"runtime"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/xvfb"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/vktest"
)

// On one thread, a window's connection to the display soon has the address of an earlier one.
func TestWindowsOpenOneAfterAnother(t *testing.T) {
	xvfb.Start(t)
	presenter := vktest.Open(t, vk.Options{})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for i := range 12 {
		w, err := New(Options{Width: 320, Height: 240, Compile: lux.Options{Target: "cpu"}, Presenter: presenter})
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		shown := false
		w.presented = func(*session) { shown = true; cancel() }
		err = w.Run(ctx)
		if cancel(); !shown {
			t.Fatalf("window %d showed nothing: %v", i, err)
		}
	}
}
