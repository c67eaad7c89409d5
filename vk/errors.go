package vk

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk/internal/raw"
)

// ErrUnavailable is the cause when the loader, a driver, a layer or the chosen
// device is missing or does not start. The message says what to install.
var ErrUnavailable = errors.New("vulkan is unavailable")

var errClosed = fmt.Errorf("the Vulkan device was %w", plan.ErrClosed)

// check turns the result of a command into an error.
func check(command string, result raw.Result) error {
	switch {
	case result >= 0:
		return nil
	case result == raw.ErrorDeviceLost:
		return fmt.Errorf("%w (in %s)", plan.ErrDeviceLost, command)
	case result == raw.ErrorOutOfDeviceMemory, result == raw.ErrorOutOfHostMemory,
		result == raw.ErrorTooManyObjects, result == raw.ErrorMemoryMapFailed,
		result == raw.ErrorOutOfPoolMemory, result == raw.ErrorFragmentedPool:
		return fmt.Errorf("%w: %s gave %v", buffer.ErrOutOfMemory, command, result)
	case result == raw.ErrorSurfaceLostKHR, result == raw.ErrorNativeWindowInUseKHR:
		return fmt.Errorf("%w: %s gave %v", ErrCannotPresent, command, result)
	case result == raw.ErrorInitializationFailed:
		return fmt.Errorf("%w: %s gave %v", ErrUnavailable, command, result)
	}
	return fmt.Errorf("%s gave %v", command, result)
}

// missing says that something is absent, and how to get it on this system.
func missing(what, debianPackage string) error {
	advice := "install " + debianPackage + " (on Debian or Ubuntu)"
	switch runtime.GOOS {
	case "darwin":
		advice = "install the Vulkan SDK, which includes MoltenVK"
	case "windows":
		advice = "install your graphics card's driver, or for layers the Vulkan SDK"
	}
	return fmt.Errorf("%w: %s; %s", ErrUnavailable, what, advice)
}

func noDriver() error {
	return missing("no driver offers a Vulkan 1.1 device that can compute", "your card's driver or mesa-vulkan-drivers")
}

// enumerate makes Vulkan's two calls for a list: one for its length, one for its items.
func enumerate[T any](command string, call func(count *uint32, items *T) raw.Result) ([]T, error) {
	for {
		var count uint32
		if err := check(command, call(&count, nil)); err != nil || count == 0 {
			return nil, err
		}
		items := make([]T, count)
		if result := call(&count, &items[0]); result != raw.Incomplete {
			return items[:count], check(command, result)
		}
	}
}
