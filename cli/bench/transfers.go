package bench

import (
	"context"
	"errors"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
)

// A direction is the way that a transfer goes.
type direction int

const (
	toDevice direction = iota + 1
	toHost
)

// transfer times a buffer's move to or from the device, as a user's buffers make it.
func (r *row) transfer(ctx context.Context, way direction) {
	own := runner{workload: r.subject.Workload, schedule: Manual}
	defer own.close()
	if own.err = r.ref.build(ctx, r.subject, Size{}); own.err == nil {
		own.err = own.start(ctx, r.subject.Program, r.device, r.ref)
	}
	if own.err == nil {
		own.time = func(runs int) (times []float64, err error) {
			times = make([]float64, runs)
			for i := 0; i < runs && err == nil; i++ {
				times[i], err = move(ctx, own.pipeline, own.args, way, r.ref.inputs[0], own.outputs[0])
			}
			return times, err
		}
		r.race(ctx, &own, nil)
		r.result.Bytes = bytesIn(r.ref.inputs)
	}
	r.result.Outcome = own.outcome()
}

// move runs p, which copies in to out, with one of its two transfers made apart.
func move(ctx context.Context, p *lux.Pipeline, args []lux.Arg, way direction, in, out *buffer.Untyped) (ms float64, err error) {
	timed := func(work func() error) error {
		start := time.Now()
		defer func() { ms = milliseconds(time.Since(start)) }()
		return work()
	}
	if way == toHost {
		err = errors.Join(p.Run(ctx, args...), timed(out.CopyToHost))
		return ms, err
	}
	// A write on the host leaves the device's copy stale.
	touched := buffer.Must(buffer.As[float32](in)).BorrowWrite(func(buffer.Loan[float32]) error { return nil })
	err = errors.Join(touched, timed(func() error { return in.CopyToDevice(p.Device()) }), p.Run(ctx, args...))
	return ms, err
}
