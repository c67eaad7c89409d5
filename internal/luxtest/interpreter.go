package luxtest

import (
	"maps"
	"slices"
	"testing"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/shaders_test/interp"
	"github.com/lux/lux/vk"
)

// Interpreter is the checking interpreter, as a GPU with every feature. Names such as "interpreter:pi" make it another.
const Interpreter = "interpreter"

// machines are what the interpreter acts as. Those with subgroup arithmetic have every size from 4 to 128.
var machines = func() map[string]plan.Capabilities {
	all := map[string]plan.Capabilities{Interpreter: vk.NVIDIA.Capabilities()}
	add := func(name string, like vk.Profile, adjust func(*plan.Capabilities)) {
		caps := like.Capabilities()
		adjust(&caps)
		all[Interpreter+":"+name] = caps
	}
	for _, p := range vk.Profiles() {
		if p != vk.NVIDIA {
			add(string(p), p, func(*plan.Capabilities) {})
		}
	}
	add("intel", vk.Intel, func(c *plan.Capabilities) { c.SubgroupSize = 16 }) // its compiler picks 8, 16 or 32
	add("lavapipe", vk.NVIDIA, func(c *plan.Capabilities) {
		c.Class, c.SubgroupSize, c.MaxThreads, c.MaxSharedBytes, c.MaxStorageBuffers = plan.Software, 8, 1024, 32<<10, 32
		c.MaxLoopTrips, c.RunsBothBranches, c.PrefersTexels = 65535, true, true
	})
	// Small pictures are cut up here as huge ones are elsewhere.
	add("cramped", vk.NVIDIA, func(c *plan.Capabilities) {

		c.SubgroupSize, c.MaxGroups, c.MaxBindingBytes, c.MaxTexelBytes, c.MaxSerialWork = 4, 2, 8<<10, 1<<10, 500

	})
	return all
}()

// Interpreted lists the targets that run on the checking interpreter.
func Interpreted() []string { return slices.Sorted(maps.Keys(machines)) }

// OpenInterpreter opens one of [Interpreted], with every liberty in its arithmetic. It gives nil for any other target.
func OpenInterpreter(target string, seed uint64) *interp.Device {
	caps, ok := machines[target]
	if !ok {
		return nil
	}
	return interp.Open(interp.Options{Capabilities: caps, Seed: seed, Liberties: interp.Liberties{Inexact: true, Fuse: true, Flush: true}})
}

func closeAfter(t testing.TB, device *interp.Device) *interp.Device {
	t.Cleanup(func() {
		if err := device.Close(); err != nil {
			t.Errorf("closing the interpreter: %v", err)
		}
	})
	return device
}
