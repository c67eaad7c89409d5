package engine

import (
	"errors"
	"maps"
	"runtime"
	"sync"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk"
)

// shared holds the devices that were opened by name. They stay open, so that one
// pipeline's outputs are already in place for the next.
var shared = struct {
	sync.Mutex
	bySelector map[deviceSelector]*vk.Device
	// pipelines counts those on each device, which may be a lost one that has no selector any more.
	pipelines map[*vk.Device]int
}{bySelector: map[deviceSelector]*vk.Device{}, pipelines: map[*vk.Device]int{}}

// A deviceSelector is what a target's name can say of a device.
type deviceSelector struct {
	device  string
	profile vk.Profile
	memory  int
}

func sharedDevice(options vk.Options) (Device, error) {
	selector := deviceSelector{options.Select, options.Profile, options.MemoryLimit}
	shared.Lock()
	defer shared.Unlock()
	retireLost()
	if device := shared.bySelector[selector]; device != nil {
		return device, nil
	}
	device, err := vk.Open(options)
	if err != nil {
		return nil, err
	}
	for _, open := range shared.bySelector {
		if open.Info() == device.Info() {
			shared.bySelector[selector] = open
			return open, device.Close()
		}
	}
	shared.bySelector[selector], shared.pipelines[device] = device, 0
	return device, nil
}

// useSharedDevice counts p among the pipelines on its device, if that is shared, until p is closed or forgotten.
func (p *Pipeline) useSharedDevice() {
	device := p.Device()
	count := func(change int) {
		shared.Lock()
		defer shared.Unlock()
		if _, isShared := shared.pipelines[device]; isShared {
			shared.pipelines[device] += change
			retireLost()
		}
	}
	count(1)
	p.leaveDevice = sync.OnceFunc(func() { count(-1) })
	runtime.AddCleanup(p, func(leave func()) { leave() }, p.leaveDevice)
}

// retireLost makes way for new devices in the place of lost ones, and closes those that no pipeline is on.
// It needs shared's lock.
func retireLost() {
	isLost := func(device *vk.Device) bool { return errors.Is(device.Err(), ErrDeviceLost) }
	maps.DeleteFunc(shared.bySelector, func(_ deviceSelector, device *vk.Device) bool { return isLost(device) })
	for device, pipelines := range shared.pipelines {
		if pipelines <= 0 && isLost(device) {
			delete(shared.pipelines, device)
			go closeLost(device) // that waits for the users of its buffers, and the caller may be one
		}
	}
}

// closeLost reports nothing: a buffer whose values went with the device says so itself.
func closeLost(device *vk.Device) {
	if err := device.Close(); errors.Is(err, buffer.ErrBorrowed) || errors.Is(err, buffer.ErrOutOfMemory) {
		shared.Lock()
		defer shared.Unlock()
		shared.pipelines[device] = 0 // for another try
	}
}
