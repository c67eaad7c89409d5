package bench

import (
	"context"
	"errors"
	"runtime"

	"github.com/lux/lux/cli/device"
)

// Schedules times a subject under several schedules, in turns. Unlike [Job.Run] it checks no result.
func Schedules(ctx context.Context, s Subject, d device.Device, opts Options, schedules ...Schedule) (timings []Timing, err error) {
	p, err := Auto.Compile(s.Program(), "eval")
	if err != nil {
		return nil, err
	}
	defer p.Close()
	inputs, err := s.Inputs(p, opts.Size)
	defer closeAll(inputs)
	if err != nil {
		return nil, err
	}
	var sides []*side
	for _, schedule := range schedules {
		r := &runner{workload: s.Workload, schedule: schedule}
		defer r.close()
		r.err, sides = r.firstResult(ctx, s.Program, d, inputs), append(sides, &r.side)
	}
	runtime.GC()
	alternate(ctx, sides, opts.Budget)
	for _, each := range sides {
		timings, err = append(timings, each.timing()), errors.Join(err, each.err)
	}
	return timings, err
}
