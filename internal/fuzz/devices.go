package fuzz

import (
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/lux/lux/internal/luxtest"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
)

// standIns lists what some targets act as, in proportion. The empty name is itself.
var standIns = map[string][]string{
	luxtest.CPU: {"", "", "", "cpu:sse4", "cpu:avx2"}, luxtest.Vulkan: {"", "", "", "hardware", "modest"},
	luxtest.Interpreter: luxtest.Interpreted(),
}

func standInsOf(target string) []string {
	if list := standIns[target]; list != nil {
		return list
	}
	return []string{""}
}

// onHost reports whether a target is the processor, at any level.
func onHost(target string) bool {
	return target == luxtest.CPU || strings.HasPrefix(target, luxtest.CPU+":")
}

// IsTarget reports whether a campaign can run on a target: one of [Targets], a device profile, the interpreter, or a level such as cpu:neon.
func IsTarget(name string) bool {
	return slices.Contains(slices.Concat(Targets, luxtest.Profiles(), luxtest.Interpreted()), name) || onHost(name)
}

// devices opens each kind of Vulkan device once in a process.
var devices = map[string]func() (*vk.Device, error){
	luxtest.Vulkan: opener(vk.Native, nil),
	"hardware":     opener(vk.Native, likeHardware),
	"modest":       opener(vk.Native, likeModestHardware),
}

func init() {
	for _, p := range vk.Profiles() {
		devices[string(p)] = opener(p, nil)
	}
}

// likeHardware gets a real GPU's kernels, with every feature that the device has.
func likeHardware(c *plan.Capabilities) { c.RunsBothBranches, c.PrefersTexels = false, false }

// likeModestHardware shares its memory and has 64-bit integers, but little else.
func likeModestHardware(c *plan.Capabilities) {
	likeHardware(c)
	c.Class = plan.Integrated
	c.Atomics64, c.AtomicFloatAdd, c.Storage8, c.Float64 = false, false, false, false
	c.MaxStorageBuffers, c.MaxThreads = min(c.MaxStorageBuffers, 8), min(c.MaxThreads, 256)
}

func opener(profile vk.Profile, restrict func(*plan.Capabilities)) func() (*vk.Device, error) {
	return sync.OnceValues(func() (*vk.Device, error) {
		return vk.Open(vk.Options{
			Profile: profile, Restrict: restrict, Poison: true,
			Select: os.Getenv("LUX_TEST_DEVICE"), Validate: os.Getenv("LUX_TEST_NO_VALIDATION") == "",
		})
	})
}
