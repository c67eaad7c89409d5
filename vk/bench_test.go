package vk_test

import (
	"cmp"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
	"github.com/lux/lux/vk"
)

// batchKeeper notes the last batch that was recorded.
type batchKeeper struct {
	*vk.Device
	batch plan.Batch
}

func (k *batchKeeper) Record(batch plan.Batch) (plan.Recording, error) {
	k.batch = batch
	return k.Device.Record(batch)
}

func openForBenchmark(b *testing.B, options vk.Options) *vk.Device {
	d, err := vk.Open(options)
	must(b, err)
	b.Cleanup(func() { must(b, d.Close()) })
	return d
}

// BenchmarkWarmRun compares a whole run with submitting the same dispatch and waiting.
func BenchmarkWarmRun(b *testing.B) {
	d := &batchKeeper{Device: openForBenchmark(b, vk.Options{})}
	e, binding := executor(b, d), chain(b, 64, "d")
	buffers, scalars := []*buffer.Untyped{allocated(ramp(0, 64)).Untyped(), allocated(ramp(0, 64)).Untyped()}, []uint64{1}
	must(b, e.Run(b.Context(), binding, buffers, scalars))
	submit, err := d.BareDispatch(d.batch.Dispatches[0])
	must(b, err)
	b.Run("bare", func(b *testing.B) { loop(b, submit) })
	b.Run("lux", func(b *testing.B) { loop(b, func() error { return e.Run(b.Context(), binding, buffers, scalars) }) })
}

func loop(b *testing.B, body func() error) {
	for b.Loop() {
		if err := body(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkTransfer moves an RGBA frame through a buffer, and with bare Vulkan calls.
func BenchmarkTransfer(b *testing.B) {
	for _, size := range []struct {
		name          string
		width, height int
	}{{"4K", 3840, 2160}, {"64", 64, 64}} {
		for _, mode := range []string{"mapped", "staged"} {
			b.Run(size.name+"/"+mode, func(b *testing.B) {
				benchmarkTransfer(b, openForBenchmark(b, vk.Options{ForceStaging: mode == "staged"}), size.width, size.height)
			})
		}
	}
}

func benchmarkTransfer(b *testing.B, d *vk.Device, width, height int) {
	frame := buffer.Must(buffer.New[uint32](width, height))
	must(b, frame.Fill(1))
	must(b, frame.CopyToDevice(d))
	bare, err := d.BareTransfer(frame.ByteSpan())
	must(b, err)
	// Claiming to have written on one side makes the other stale, at no cost in copying.
	// The bare loops pay for that too, so that the difference is the transfer alone.
	touch := func(where buffer.Device) error {
		lease, err := buffer.Reserve(buffer.Claim{Buffer: frame.Untyped(), Mode: buffer.Overwrite})
		if err != nil {
			return err
		}
		defer lease.Release()
		return lease.Wrote(0, where)
	}
	for _, c := range []struct {
		name string
		body func() error
	}{
		{"upload/bare", func() error { return cmp.Or(touch(d), bare(true)) }},
		{"upload/lux", func() error { return cmp.Or(touch(nil), frame.CopyToDevice(d)) }},
		{"download/bare", func() error { return cmp.Or(touch(d), bare(false)) }},
		{"download/lux", func() error { return cmp.Or(touch(d), frame.CopyToHost()) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(frame.ByteSpan()))
			loop(b, c.body)
		})
	}
}
