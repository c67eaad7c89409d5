package bench

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/profile"
)

const (
	// ringBytes is twice the largest cache of any GPU, and more than the cores of a processor's die share.
	ringBytes = 512 << 20
	maxRing   = 512
	// maxLapMS is the longest that one turn of a ring may take. Memory is not what holds a slower pipeline back.
	maxLapMS = 2000
	laps     = 3
)

// timeCold gives the time of a run on buffers that have left every cache, or 0 if they are too small or it is too slow for that.
func (r *row) timeCold(ctx context.Context, own *runner) (ms float64, err error) {
	ring, each := int64(ringBytes), max(bytesIn(r.ref.inputs)+bytesIn(r.ref.outputs), 1)
	if r.device.Vulkan != nil {
		ring = min(ring, r.device.Vulkan.MemoryBytes/4)
	}
	count := (ring + each - 1) / each
	if count > maxRing || float64(count)*own.timing().MS > maxLapMS && r.subject.Name != bandwidthProbe {
		return 0, nil
	}
	sets := [][]lux.Arg{own.args}
	for range count - 1 {
		args, buffers, err := own.moreArgs(r.ref.inputs)
		defer closeAll(buffers)
		if err != nil {
			return 0, err
		}
		sets = append(sets, args)
	}
	if r.device.HasClock() {
		ctx = profile.WithDeviceClock(ctx)
	}
	var times []float64
	for _, args := range slices.Repeat(sets, 1+laps) {
		start := time.Now()
		if err := own.pipeline.Run(ctx, args...); err != nil {
			return 0, err
		}
		times = append(times, milliseconds(cmp.Or(own.pipeline.Stats().DeviceTime, time.Since(start))))
	}
	return median(times[len(sets):]), nil // the first lap uploads, and touches each page
}

// moreArgs binds copies of the inputs, and new outputs. The caller closes the buffers, even after an error.
func (r *runner) moreArgs(inputs []*buffer.Untyped) (args []lux.Arg, buffers []*buffer.Untyped, err error) {
	for _, in := range inputs {
		copied, err := r.workload.resident(in)
		if err != nil {
			return nil, buffers, err
		}
		buffers = append(buffers, copied)
	}
	args = bind(r.pipeline.Inputs(), buffers)
	outputs, err := r.workload.Outputs(r.pipeline, args)
	if err == nil {
		args = append(args, bind(r.pipeline.Outputs(), outputs)...)
	}
	return args, append(buffers, outputs...), err
}

func bytesIn(buffers []*buffer.Untyped) (bytes int64) {
	for _, b := range buffers {
		bytes += int64(b.Len()) * int64(b.Type().Bytes())
	}
	return bytes
}

// bandwidth is in GB/s, and is 0 unless it was measured past the caches.
func (r Result) bandwidth() float64 { return perNanosecond(float64(r.Bytes), r.ColdMS) }

func perNanosecond(amount, ms float64) float64 {
	if ms == 0 {
		return 0
	}
	return amount / ms / 1e6
}

// roofline is the share of the speed that the device's probes allow, or 0 if it has none.
func (r *Report) roofline(result Result) float64 {
	var leastMS float64
	for _, probe := range r.Probes {
		amount := map[string]float64{bandwidthProbe: float64(result.Bytes), arithmeticProbe: result.Flops}[probe.Workload]
		if rate := probe.finding().value; rate > 0 && probe.On == result.On {
			leastMS = max(leastMS, amount/rate/1e6)
		}
	}
	// Buffers that are too small to leave the cache have no bound in memory.
	if !result.Correct || result.ColdMS == 0 && result.Flops == 0 && result.Bytes*maxRing < ringBytes {
		return 0
	}
	return leastMS / cmp.Or(result.ColdMS, result.ownMS())
}
