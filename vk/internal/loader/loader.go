// Package loader finds the system's Vulkan loader.
package loader

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/lux/lux/internal/dynlib"
)

// Entry gives the address of vkGetInstanceProcAddr, through which all of Vulkan is reached.
var Entry = sync.OnceValues(func() (uintptr, error) {
	names := []string{"libvulkan.so.1", "libvulkan.so"}
	switch runtime.GOOS {
	case "darwin":
		names = []string{"libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib",
			"/opt/homebrew/lib/libvulkan.1.dylib", "libMoltenVK.dylib"}
	case "windows":
		names = []string{"vulkan-1.dll"}
	}
	library, err := dynlib.Open(names...)
	if err != nil {
		return 0, fmt.Errorf("the loader %s was not found", names[0])
	}
	return library.Symbol("vkGetInstanceProcAddr")
})
