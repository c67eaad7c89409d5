//go:build linux

package faults

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk"
	"github.com/lux/lux/vk/internal/raw"
)

// A trial is one run of a scenario, which behaves as a careful user would: it tries a step
// again after a passing failure, and after the loss of its device starts over on a new one.
type trial struct {
	*testing.T
	fault fault
	// over says that the device or the window is gone, so the remaining steps are left out.
	over, lost bool

	device  *vk.Device
	closers []func() error
	// shutdowns are for devices, and come after the closers.
	shutdowns []func() error
	contents  []*content
	// recovery is what to do on a new device after a loss.
	recovery func()
}

// A content is a buffer, with the values that a read of it may give.
type content struct {
	*buffer.Buffer[int32]
	values []int32 // nil if a read must fail
	// safe says that the host has the values, so that no fault may take them.
	safe bool
}

// causes lists the errors that the fault may end in.
func (t *trial) causes() []error {
	var list []error
	switch t.fault.result {
	case raw.ErrorDeviceLost:
		list = []error{lux.ErrDeviceLost}
	case raw.ErrorOutOfDateKHR:
		list = []error{vk.ErrResized}
	case raw.Timeout:
		list = []error{vk.ErrBusy}
	case raw.ErrorSurfaceLostKHR, raw.ErrorNativeWindowInUseKHR:
		list = []error{vk.ErrCannotPresent}
	case raw.ErrorInitializationFailed:
		list = []error{vk.ErrUnavailable, vk.ErrCannotPresent}
	case raw.Success, raw.SuboptimalKHR:
	default:
		if list = []error{buffer.ErrOutOfMemory}; t.fault.lasting {
			list = append(list, lux.ErrDeviceLost) // lux gives up a device for which it cannot wait
		}
	}
	return list
}

func isAny(err error, causes ...error) bool {
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

// failed checks an error against the fault, and lets a shortage end.
func (t *trial) failed(err error) {
	t.Helper()
	if !vulkan.hasFired() || !isAny(err, t.causes()...) {
		t.Fatalf("got %q; want success or one of %q", err, t.causes())
	}
	vulkan.relent()
	t.lost = t.lost || errors.Is(err, lux.ErrDeviceLost) && t.device != nil
	t.over = t.lost || t.fault.result == raw.ErrorSurfaceLostKHR
}

// step does something that must work the second time, if not the first.
func (t *trial) step(do func() error) {
	t.Helper()
	if t.over {
		return
	}
	err := do()
	if err == nil {
		return
	}
	t.failed(err)
	if t.inspect(); !t.over {
		t.must(do())
	}
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inspect checks that no buffer gives values other than its own.
func (t *trial) inspect() {
	t.Helper()
	for i, c := range t.contents {
		switch got, err := c.Values(); {
		case err == nil && !slices.Equal(got, c.values):
			t.Fatalf("buffer %d holds %v; want %v or an error", i, got, c.values)
		case err == nil:
		case c.safe, c.values != nil && !t.lost, !isAny(err, buffer.ErrUnfinished, lux.ErrDeviceLost, buffer.ErrClosed):
			t.Fatalf("reading buffer %d: %v", i, err)
		}
	}
}

// read is a step that checks a buffer's values.
func (t *trial) read(c *content) {
	t.Helper()
	t.step(func() error {
		got, err := c.Values()
		if err == nil && !slices.Equal(got, c.values) {
			t.Fatalf("got %v, want %v", got, c.values)
		}
		return err
	})
}

// watch takes charge of a buffer that has the given values.
func (t *trial) watch(b *buffer.Buffer[int32], values []int32) *content {
	c := &content{Buffer: b, values: slices.Clone(values)}
	t.contents = append(t.contents, c)
	return c
}

// input allocates a buffer whose values are on the host.
func (t *trial) input(values []int32) *content {
	c := t.watch(buffer.Must(buffer.From(values)), values)
	c.safe = true
	return c
}

func (t *trial) output(n int) *content {
	return t.watch(buffer.Must(buffer.New[int32](n)), make([]int32, n))
}

func (t *trial) later(closer func() error) { t.closers = append(t.closers, closer) }

// open opens the trial's device.
func (t *trial) open(options vk.Options) error {
	options.Validate, options.Select = validating, os.Getenv("LUX_TEST_DEVICE")
	device, err := vk.Open(options)
	if err == nil {
		t.use(device)
	}
	return err
}

func (t *trial) use(device *vk.Device) {
	t.device, t.shutdowns = device, append(t.shutdowns, func() (err error) {
		if bytes := device.Stats().BytesInUse; bytes > 0 {
			err = fmt.Errorf("%d bytes are still in use", bytes)
		}
		err = errors.Join(err, device.Close())
		for _, message := range device.Messages() {
			err = errors.Join(err, errors.New(message))
		}
		return err
	})
}

// given does what a scenario needs, but does not test.
func (t *trial) given(setUp func()) {
	vulkan.disarm()
	setUp()
	vulkan.arm(t.fault)
}

// on starts a scenario on a new device.
func (t *trial) on(options vk.Options) { t.given(func() { t.must(t.open(options)) }) }

// afterwards follows the scenario, with no more faults.
func (t *trial) afterwards() {
	// A call whose failure no step reports, as for a run's time, may have lost the device.
	t.lost = t.lost || t.device != nil && errors.Is(t.device.Err(), lux.ErrDeviceLost)
	if vulkan.hasLost() && !t.lost {
		t.Error("the loss of the device went unnoticed")
	}
	if t.inspect(); t.lost && t.recovery != nil {
		t.over = false
		t.must(t.open(vk.Options{}))
		t.recovery()
	}
}

// end closes everything. A device frees whatever is left on it, so its books are checked first.
func (t *trial) end() {
	vulkan.disarm()
	var errs []error
	for _, closer := range slices.Backward(t.closers) {
		errs = append(errs, closer())
	}
	for _, c := range t.contents {
		errs = append(errs, c.Close())
	}
	counts := vulkan.census()
	for _, kind := range []string{"VkPipeline", "VkShaderModule", "VkDescriptorPool", "VkBufferView", "VkSwapchainKHR", "VkSurfaceKHR"} {
		// What a device that was given up may still be using stays until its Close.
		if givenUp := t.lost && t.fault.result != raw.ErrorDeviceLost; counts[kind] > 0 && !givenUp {
			errs = append(errs, fmt.Errorf("%d of %s are left", counts[kind], kind))
		}
	}
	for _, shutDown := range slices.Backward(t.shutdowns) {
		errs = append(errs, shutDown())
	}
	if err := errors.Join(errs...); err != nil {
		t.Error(err)
	}
}

func ramp(first, n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(first + i)
	}
	return values
}
