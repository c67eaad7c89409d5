package bench

import (
	"context"
	"fmt"
	"runtime"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/device"
)

// Measure adds a result for the subject on each of the report's devices. What goes
// wrong in one is recorded there, so the only error is that of a cancelled ctx.
func (r *Report) Measure(ctx context.Context, s Subject, opts Options) error {
	size := s.size(opts.Size)
	var ref reference
	defer ref.close()
	unusable := ref.build(ctx, s, size)
	for _, d := range r.Devices {
		if ctx.Err() != nil {
			break
		}
		row := newRow(s, d, opts, &ref)
		if unusable != nil {
			row.result.Error = unusable.Error()
		} else {
			fmt.Fprintf(opts.Log, "measuring %s on %s\n", s.Name, d.Kind)
			row.measure(ctx)
		}
		r.Results = append(r.Results, row.result)
	}
	return ctx.Err()
}

// A row is one subject on one device.
type row struct {
	subject Subject
	device  device.Device
	opts    Options
	ref     *reference
	result  Result
}

func newRow(s Subject, d device.Device, opts Options, ref *reference) row {
	size := s.size(opts.Size)
	return row{s, d, opts, ref, Result{
		Workload: s.Name, Size: [2]int{size.Width, size.Height}, Target: d.Kind, Device: d.Name,
		Schedule: opts.Schedule, Peers: []PeerResult{},
	}}
}

func (r *row) task() Task { return Task{Workload: r.subject.Name, Device: r.device, Log: r.opts.Log} }

func (r *row) measure(ctx context.Context) {
	own := runner{workload: r.subject.Workload, schedule: r.opts.Schedule}
	defer own.close()
	program := r.subject.Program()
	if own.err = own.start(ctx, program, r.device, r.ref); own.err == nil {
		rivals := r.startRivals(ctx)
		defer closeRivals(rivals)
		r.race(ctx, &own, rivals)
	}
	r.record(&own, program)
}

func (r *row) record(own *runner, program lux.Program) {
	if r.result.Schedule = own.followed(program, r.device); len(r.ref.outputs) > 0 {
		r.result.OutputSize = r.ref.outputs[0].Extents()
	}
	r.result.Outcome = own.outcome()
	r.result.CompileMS, r.result.FirstRunMS, r.result.DeviceMS = milliseconds(own.compile), own.firstRun, own.deviceMS()
}

// startRivals starts the device's peers, and checks their results.
func (r *row) startRivals(ctx context.Context) (rivals []*rival) {
	for _, peer := range r.subject.Peers {
		if r.opts.Peers && !r.device.StandsIn() && peer.RunsOn(r.device) {
			other := &rival{name: peer.Name()}
			outputs, err := other.start(ctx, peer, r.task(), r.subject.Workload, r.ref.inputs, len(r.ref.outputs))
			if other.err = err; err == nil {
				other.err = r.ref.check(outputs)
			}
			closeAll(outputs)
			rivals = append(rivals, other)
		}
	}
	return rivals
}

// race times lux and its rivals, then checks what lux's last run wrote.
func (r *row) race(ctx context.Context, own *runner, rivals []*rival) {
	sides := []*side{&own.side}
	for _, other := range rivals {
		sides = append(sides, &other.side)
	}
	runtime.GC() // so that the compiler's garbage is not collected during a round
	r.result.Rounds, r.result.Runs = alternate(ctx, sides, r.opts.Budget)
	if own.err == nil {
		own.err = own.check(r.ref)
	}
	for _, other := range rivals {
		r.result.Peers = append(r.result.Peers, other.result())
	}
}
