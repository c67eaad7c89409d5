//go:build linux

package faults

import (
	"encoding/xml"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/lux/lux/vk/internal/raw"
)

// A command is what Khronos's registry says of one.
type command struct {
	Name      string   `xml:"proto>name"`
	Params    []string `xml:"param>type"`
	Successes string   `xml:"successcodes,attr"`
	Failures  string   `xml:"errorcodes,attr"`
}

func readRegistry() (map[string]*command, error) {
	text, err := os.ReadFile("/usr/share/vulkan/registry/vk.xml")
	if err != nil {
		return nil, fmt.Errorf("%w (on Debian, install libvulkan-dev)", err)
	}
	var registry struct {
		Commands []*command `xml:"commands>command"`
	}
	err = xml.Unmarshal(text, &registry)
	commands := map[string]*command{}
	for _, c := range registry.Commands {
		commands[c.Name] = c
	}
	return commands, err
}

// injected lists the results that are tried, wherever the specification allows them.
var injected = map[raw.Result]string{
	raw.ErrorOutOfDeviceMemory:    "VK_ERROR_OUT_OF_DEVICE_MEMORY",
	raw.ErrorOutOfHostMemory:      "VK_ERROR_OUT_OF_HOST_MEMORY",
	raw.ErrorDeviceLost:           "VK_ERROR_DEVICE_LOST",
	raw.ErrorInitializationFailed: "VK_ERROR_INITIALIZATION_FAILED",
	raw.ErrorMemoryMapFailed:      "VK_ERROR_MEMORY_MAP_FAILED",
	raw.ErrorTooManyObjects:       "VK_ERROR_TOO_MANY_OBJECTS",
	raw.ErrorFragmentedPool:       "VK_ERROR_FRAGMENTED_POOL",
	raw.ErrorOutOfPoolMemory:      "VK_ERROR_OUT_OF_POOL_MEMORY",
	raw.ErrorOutOfDateKHR:         "VK_ERROR_OUT_OF_DATE_KHR",
	raw.ErrorSurfaceLostKHR:       "VK_ERROR_SURFACE_LOST_KHR",
	raw.ErrorNativeWindowInUseKHR: "VK_ERROR_NATIVE_WINDOW_IN_USE_KHR",
	raw.SuboptimalKHR:             "VK_SUBOPTIMAL_KHR",
	raw.Timeout:                   "VK_TIMEOUT",
}

func (c *command) allows(r raw.Result) bool {
	return slices.Contains(strings.Split(c.Successes+","+c.Failures, ","), injected[r])
}

// creates gives the argument that receives a new object's handle, or -1. What comes from a pool goes with it.
func (c *command) creates() int {
	if strings.HasPrefix(c.Name, "vkCreate") || c.Name == "vkAllocateMemory" {
		return len(c.Params) - 1
	}
	return -1
}

// destroys gives the argument whose object is destroyed, or -1.
func (c *command) destroys() int {
	if strings.HasPrefix(c.Name, "vkDestroy") || c.Name == "vkFreeMemory" {
		return len(c.Params) - 2
	}
	return -1
}
