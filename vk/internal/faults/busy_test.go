//go:build linux

package faults

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/vk"
)

// Many goroutines are in the middle of their runs when the device goes. Each gets right results, and then an error.
func TestABusyDeviceGoes(t *testing.T) {
	for name, options := range map[string]vk.Options{"mapped": {}, "staged": staged} {
		t.Run(name+" and lost", func(t *testing.T) {
			interrupt(t, options, lux.ErrDeviceLost, func(*trial) { vulkan.lose(vulkan.latest("VkDevice")) })
		})
		t.Run(name+" and closed", func(t *testing.T) {
			interrupt(t, options, lux.ErrClosed, func(t *trial) { t.must(t.device.Close()) })
		})
	}
}

func interrupt(t *testing.T, options vk.Options, cause error, end func(*trial)) {
	attempt(t, func(t *trial) {
		t.on(options)
		vulkan.disarm()
		p, in := t.compile(plain()), t.input(ramp(1, n))
		var all, begun sync.WaitGroup
		for i := range int32(64) {
			begun.Add(1)
			all.Go(func() {
				err := runOnce(t, p, in, i)
				for begun.Done(); err == nil; {
					err = runOnce(t, p, in, i)
				}
				if !isAny(err, cause) {
					t.Error(err)
				}
			})
		}
		begun.Wait()
		end(t)
		all.Wait()
	}, fault{})
}

func runOnce(t *trial, p pipeline, in *content, k int32) error {
	out, err := buffer.NewWith[int32](buffer.Options{Device: t.device, Mapped: k%2 == 0}, n)
	if err != nil {
		return err
	}
	defer out.Close()
	if err := p.Run(t.Context(), p.args(in, &content{Buffer: out}, k)...); err != nil {
		return err
	}
	got, err := out.Values()
	// A driver's memory may go a moment before any call says so.
	if err == nil && !slices.Equal(got, expected(in.values, k)) && !vulkan.hasLost() {
		return fmt.Errorf("with a gain of %d, got %v", k, got)
	}
	return err
}
