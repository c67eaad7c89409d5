// Package interp is a Vulkan device for tests that interprets SPIR-V, and traps
// what a real one might punish. It follows the SPIR-V and Vulkan specifications,
// and shares no logic with the compiler. See docs/portability.md.
//
// It knows only the instructions that lux emits, and refuses any other.
package interp

//go:generate go run ../../tools/spirvgen

import (
	"errors"
	"fmt"
	"sync"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
)

// Options says what a Device acts as.
type Options struct {
	// Capabilities are given to the compiler, and then enforced.
	Capabilities plan.Capabilities
	Liberties    Liberties
	// Seed picks what fresh memory holds, which invocations share a subgroup, and each float's error.
	Seed uint64
}

// A Device implements [plan.Device]. It does one thing at a time.
type Device struct {
	options Options
	garbage garbage

	mu     sync.Mutex
	closed bool
	runs   sync.WaitGroup
}

// Open makes a device.
func Open(options Options) *Device {
	return &Device{options: options, garbage: newGarbage(options.Seed)}
}

// Capabilities gives those of the options.
func (d *Device) Capabilities() plan.Capabilities { return d.options.Capabilities }

// Info describes the device.
func (d *Device) Info() vk.Info {
	return vk.Info{Name: "the checking interpreter", Limits: d.Capabilities()}
}

// Admit keeps the device open for one run.
func (d *Device) Admit() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errors.New("the interpreter is closed")
	}
	d.runs.Add(1)
	return nil
}

// Dismiss ends what Admit began.
func (d *Device) Dismiss() { d.runs.Done() }

// Sync has nothing to wait for.
func (d *Device) Sync() error { return nil }

// Close waits for runs, and moves the values of buffers to the host.
func (d *Device) Close() error {
	d.mu.Lock()
	d.closed = true
	d.mu.Unlock()
	d.runs.Wait()
	return buffer.Release(d)
}

// A Fault is a kind of mistake. It is the first line of a Device's error.
type Fault string

// The faults.
const (
	Unsupported      Fault = "the interpreter does not know this SPIR-V"
	PastALimit       Fault = "the device's limits or features are exceeded"
	Undefined        Fault = "an operation has undefined behaviour"
	OutOfRange       Fault = "an access is out of range"
	UnknownValue     Fault = "an undefined value is used"
	DivergentBarrier Fault = "only part of a workgroup reaches a barrier"
	Race             Fault = "two invocations write the same byte"
)

// A trap unwinds to the method of the Device that was called.
type trap struct{ error }

func (f Fault) trap(format string, args ...any) {
	panic(trap{fmt.Errorf("%s\n%s", f, fmt.Sprintf(format, args...))})
}

// catch gives the trap that ends some work, if one does.
func catch(work func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			t, ok := r.(trap)
			if !ok {
				panic(r)
			}
			err = t.error
		}
	}()
	work()
	return nil
}

// alone is catch, while the device does nothing else.
func (d *Device) alone(work func()) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return catch(work)
}
