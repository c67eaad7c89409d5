//go:build linux

package faults

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk"
)

func TestOpening(t *testing.T) {
	sweep(t, func(t *trial) {
		t.step(func() error {
			_, err := vk.Devices()
			return err
		})
		t.step(func() error { return t.open(vk.Options{}) })
		t.step(t.device.Sync)
	})
}

// fresh is set in the environment of a process in which Vulkan is not yet in use.
const fresh = "LUX_TEST_FRESH_PROCESS"

func TestAFailedStartIsNotForEver(t *testing.T) {
	if os.Getenv(fresh) == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), fresh+"=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	vulkan.exhaust()
	if _, err := vk.Devices(); !errors.Is(err, buffer.ErrOutOfMemory) {
		t.Errorf("without memory: %v", err)
	}
	vulkan.relent()
	if _, err := vk.Devices(); err != nil {
		t.Errorf("with memory again: %v", err)
	}
}

// Closing a device, or taking a buffer off it, must fetch the values that are only there.
func TestLeavingADevice(t *testing.T) {
	eachMode(t, func(t *trial) {
		in, first, second := t.input(ramp(1, n)), t.output(n), t.output(n)
		t.given(func() {
			p := t.compile(plain())
			t.run(p, in, first, 1)
			t.run(p, in, second, 2)
		})
		t.step(func() error { return first.FreeDevice(t.device) })
		t.step(t.device.Close)
	})
}

// compileNamed opens a device that the trial ends by losing, as nothing else closes one of these.
func (t *trial) compileNamed(opts lux.Options) pipeline {
	p := t.compileWith(plain(), opts)
	handle := vulkan.latest("VkDevice")
	t.later(func() error {
		vulkan.lose(handle)
		if err := p.Device().Sync(); !errors.Is(err, lux.ErrDeviceLost) {
			return fmt.Errorf("a lost device gave %w", err)
		}
		return nil
	})
	return p
}

// A device that a target's name chose is lux's to replace and to close, whichever call finds it lost.
func TestANamedDeviceIsReplaced(t *testing.T) {
	opts := lux.Options{Target: "vulkan:" + os.Getenv("LUX_TEST_DEVICE") + "@nvidia"}
	sweep(t, func(t *trial) {
		in, out := t.input(ramp(1, n)), t.output(n)
		var p pipeline
		t.given(func() { p = t.compileNamed(opts) })
		t.device = p.Device()
		t.run(p, in, out, 1)
		t.read(out)
		if t.lost {
			t.over = false
			t.run(t.compileNamed(opts), in, out, 2)
			t.read(out)
		}
	})
}
