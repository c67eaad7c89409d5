package vk_test

import (
	"cmp"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/lux/lux"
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

// warmCall is a pipeline's whole call on 64 values, after its first.
func warmCall(b *testing.B, opts lux.Options) func() error {
	x, in, gain := lux.NewVar("x"), lux.NewInput[uint32]("in", 1), lux.NewParam[uint32]("gain", 1)
	out := lux.Define("out", lux.Vars{x}, in.At(x).Mul(gain))
	p, err := lux.Compile(opts, out)
	must(b, err)
	b.Cleanup(func() { must(b, p.Close()) })
	ctx, src, dst := b.Context(), allocated(ramp(0, 64)), allocated(ramp(0, 64))
	call := func() error { return p.Run(ctx, in.Bind(src), gain.Bind(2), out.Into(dst)) }
	must(b, call())
	return call
}

// BenchmarkWarmCall times a call on a tiny buffer. On Vulkan, it takes turns with a bare submit and wait for the same dispatch.
func BenchmarkWarmCall(b *testing.B) {
	b.Run("cpu", func(b *testing.B) { loop(b, warmCall(b, lux.Options{Target: "cpu"})) })
	b.Run("vulkan", func(b *testing.B) {
		d := &batchKeeper{Device: openForBenchmark(b, vk.Options{})}
		defer runtime.KeepAlive(warmCall(b, lux.Options{Device: d})) // the bare dispatch uses its buffers
		bare, err := d.BareDispatch(d.batch.Dispatches[0])
		must(b, err)
		compareInTurns(b, warmCall(b, lux.Options{Device: d.Device}), bare)
	})
}

// compareInTurns takes the ratio within each pair of turns, as a thread's time to wake changes from moment to moment.
func compareInTurns(b *testing.B, own, bare func() error) {
	turn := func(body func() error) float64 {
		times := make([]float64, 21)
		for i := range times {
			start := time.Now()
			err := body()
			times[i] = float64(time.Since(start))
			must(b, err)
		}
		return median(times)
	}
	var owns, bares, ratios []float64
	for i := 0; b.Loop(); i++ {
		owns, bares = append(owns, turn(own)), append(bares, turn(bare))
		ratios = append(ratios, owns[i]/bares[i])
	}
	b.ReportMetric(median(owns), "ns/op")
	b.ReportMetric(median(bares), "bare-ns/op")
	b.ReportMetric(median(ratios), "x-bare")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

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
