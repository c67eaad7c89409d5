// Package vktest opens Vulkan devices for tests.
package vktest

import (
	"os"
	"testing"

	"github.com/lux/lux/vk"
)

// Open opens a device with validation on and fresh memory poisoned. When the test
// ends it closes the device, and fails the test if the validation layer said anything.
//
// LUX_TEST_DEVICE selects the device where options do not. Setting LUX_TEST_NO_VALIDATION
// lets the tests run on a machine without the layer.
func Open(t testing.TB, options vk.Options) *vk.Device {
	t.Helper()
	options.Validate, options.Poison = os.Getenv("LUX_TEST_NO_VALIDATION") == "", true
	if options.Select == "" {
		options.Select = os.Getenv("LUX_TEST_DEVICE")
	}
	device, err := vk.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := device.Close(); err != nil {
			t.Errorf("closing the device: %v", err)
		}
		for _, message := range device.Messages() {
			t.Errorf("validation: %s", message)
		}
	})
	return device
}

// A Mode is a named way for data to reach a device.
type Mode struct {
	Name    string
	Options vk.Options
}

// Modes lists the ways. The first is the device's own.
func Modes() []Mode {
	return []Mode{
		{"native", vk.Options{}},
		{"staged", vk.Options{ForceStaging: true}},
		{"noncoherent", vk.Options{ForceNonCoherent: true}},
		{"staged-noncoherent", vk.Options{ForceStaging: true, ForceNonCoherent: true}},
	}
}

// EachMode runs a subtest on a device in each of the modes.
func EachMode(t *testing.T, test func(*testing.T, *vk.Device)) {
	for _, mode := range Modes() {
		t.Run(mode.Name, func(t *testing.T) { test(t, Open(t, mode.Options)) })
	}
}
