//go:build linux

package faults

import (
	"testing"

	"github.com/lux/lux/buffer"
)

func TestCopies(t *testing.T) {
	eachMode(t, func(t *trial) {
		in, there, copied := t.input(ramp(1, n)), t.output(n), t.output(n)
		t.given(func() { t.run(t.compile(plain()), in, there, 1) })
		t.step(func() error {
			err := copied.CopyFrom(there.Buffer)
			if err == nil {
				copied.values = expected(in.values, 1)
			}
			return err
		})
		t.step(func() error { // the host then has a part, and the device the rest
			err := there.Set(77, 3)
			if err == nil {
				there.values[3] = 77
			}
			return err
		})
		t.step(func() error { return there.CopyToDevice(t.device) })
		t.read(there)
		t.read(copied)
	})
}

// What a loss leaves in a mapping is undefined.
func TestMappedBuffers(t *testing.T) {
	eachMode(t, func(t *trial) {
		p, in := t.compile(plain()), t.input(ramp(1, n))
		var first, second *content
		for _, c := range []**content{&first, &second} {
			t.step(func() error {
				b, err := buffer.NewWith[int32](buffer.Options{Device: t.device, Mapped: true}, n)
				if err == nil {
					*c = t.watch(b, make([]int32, n))
				}
				return err
			})
		}
		t.run(p, in, first, 1)
		t.run(p, first, second, 2)
		t.read(second)
		if t.lost {
			_ = t.device.Close() // it reports the values that are lost
		}
	})
}

// A long transfer has two parts in flight when one fails.
func TestALongTransfer(t *testing.T) {
	values := ramp(0, 9<<18)
	sweep(t, func(t *trial) {
		t.on(staged)
		b := t.input(values)
		t.step(func() error { return b.CopyToDevice(t.device) })
		t.step(func() error {
			taken, err := t.device.Take(t.Context(), b)
			if err != nil {
				return err
			}
			b.safe = false
			return taken.Return()
		})
		t.read(b)
	})
}
