package bench

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/profile"
)

// A runner is lux in one row.
type runner struct {
	side
	workload Workload
	schedule Schedule
	program  lux.Program
	pipeline *lux.Pipeline // nil if it did not compile
	outputs  []*buffer.Untyped
	args     []lux.Arg
	firstRun float64
	// deviceBests has the least device time of each call to run.
	deviceBests []float64
}

// followed says where the schedule that ran really came from.
func (r *runner) followed(d device.Device) Schedule {
	own := r.program.CPU
	if d.Kind == device.Vulkan {
		own = r.program.GPU
	}
	switch {
	case r.schedule == Manual && own != nil:
		return Manual
	case r.pipeline != nil && r.pipeline.Stats().Tuned > 0:
		return Tuned
	}
	return Auto
}

// start gets a first result, and checks it.
func (r *runner) start(ctx context.Context, define func() lux.Program, d device.Device, ref *reference) error {
	runtime.GC() // the evaluator's garbage is not the compiler's to collect
	if err := r.firstResult(ctx, define, d, ref.inputs); err != nil {
		return err
	}
	return r.check(ref)
}

// firstResult defines, compiles and runs, and times all that but the inputs' upload.
func (r *runner) firstResult(ctx context.Context, define func() lux.Program, d device.Device, inputs []*buffer.Untyped) (err error) {
	r.time = func(runs int) ([]float64, error) { return r.run(ctx, runs) }
	start := time.Now()
	r.program = define()
	if r.pipeline, err = r.schedule.Compile(r.program, d.Target); err != nil {
		return err
	}
	defining := time.Since(start)
	if err := upload(r.pipeline, inputs); err != nil {
		return err
	}
	start = time.Now()
	r.args = bind(r.pipeline.Inputs(), inputs)
	if r.outputs, err = r.workload.Outputs(r.pipeline, r.args); err != nil {
		return err
	}
	r.args = append(r.args, bind(r.pipeline.Outputs(), r.outputs)...)
	if err := r.pipeline.Prepare(r.args...); err != nil {
		return err
	}
	r.firstRun = r.best(1)
	r.compiling.CompileMS = milliseconds(defining + time.Since(start))
	return r.err
}

func (r *runner) run(ctx context.Context, runs int) ([]float64, error) {
	times, onDevice := make([]float64, runs), math.Inf(1)
	for i := range times {
		start := time.Now()
		if err := r.pipeline.Run(ctx, r.args...); err != nil {
			return nil, err
		}
		times[i] = milliseconds(time.Since(start))
		onDevice = min(onDevice, milliseconds(r.pipeline.Stats().DeviceTime))
	}
	r.deviceBests = append(r.deviceBests, onDevice)
	return times, nil
}

// check refuses a wrong result, and a time for Vulkan that is partly the host's.
func (r *runner) check(ref *reference) error {
	if n := r.hostStages(); n > 0 {
		return fmt.Errorf("%d stage(s) of each run were on the host, not on the device", n)
	}
	return ref.check(r.outputs)
}

// hostStages counts those of one run that should have been on a Vulkan device.
func (r *runner) hostStages() int64 {
	if r.pipeline.Device() == nil {
		return 0
	}
	stats := r.pipeline.Stats()
	return stats.HostStages / max(stats.Runs, 1)
}

// timeOnDevice has a GPU time some more runs by its own clock. That slows them, so the race goes without.
func (r *runner) timeOnDevice(ctx context.Context, runs int) {
	for i := 0; i < len(r.bests) && r.err == nil; i++ {
		_, r.err = r.run(profile.WithDeviceClock(ctx), runs)
	}
}

// deviceMS is the statistic of Timing.MS, for the time that the device itself worked.
func (r *runner) deviceMS() float64 {
	if r.err != nil || len(r.bests) == 0 {
		return 0
	}
	return median(r.deviceBests[len(r.deviceBests)-len(r.bests):])
}

func (r *runner) close() {
	closeAll(r.outputs)
	if r.pipeline != nil {
		r.pipeline.Close()
	}
}
