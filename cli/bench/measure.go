package bench

import (
	"context"
	"fmt"
	"runtime"

	"github.com/lux/lux/cli/device"
)

// A Job is a row of a report, for any device.
type Job struct {
	Subject
	// IsProbe says that it measures the device, rather than a pipeline.
	IsProbe bool
	// moves, for a probe of transfers, is its direction.
	moves direction
}

// Run checks and times the job. What goes wrong is recorded in the result.
func (j Job) Run(ctx context.Context, d device.Device, opts Options) Result {
	var ref reference
	defer ref.close()
	row := j.newRow(d, opts, &ref)
	fmt.Fprintf(opts.Log, "measuring %s on %s\n", j.Name, d.Target)
	if j.moves != 0 {
		row.transfer(ctx, j.moves)
	} else if err := ref.build(ctx, j.Subject, j.size(opts.Size)); err != nil {
		row.result.Error = err.Error()
	} else {
		row.measure(ctx)
	}
	return row.result
}

// Failed is the result of a job that gave none, as when its process crashed.
func (j Job) Failed(d device.Device, opts Options, cause error) Result {
	result := j.newRow(d, opts, nil).result
	result.Error = cause.Error()
	return result
}

func (j Job) newRow(d device.Device, opts Options, ref *reference) row {
	if j.IsProbe {
		opts.Schedule, opts.Cold = Manual, j.Name == bandwidthProbe
	}
	return newRow(j.Subject, d, opts, ref)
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
		Workload: s.Name, Size: [2]int{size.Width, size.Height}, Target: d.Kind, Device: d.Name, On: d.Target,
		Schedule: opts.Schedule, Peers: []PeerResult{},
	}}
}

func (r *row) task() Task {
	return Task{Workload: r.subject.Name, Device: r.device, Recompile: r.opts.Recompile, Log: r.opts.Log}
}

func (r *row) measure(ctx context.Context) {
	own := runner{workload: r.subject.Workload, schedule: r.opts.Schedule}
	defer own.close()
	var rivals []*rival
	defer func() { closeRivals(rivals) }()
	if r.subject.Judge != nil {
		rivals, own.err = r.consult(ctx, r.subject.Judge)
	}
	if own.err == nil {
		own.err = own.start(ctx, r.subject.Program, r.device, r.ref)
	}
	if own.err == nil {
		rivals = append(rivals, r.startRivals(ctx)...)
		r.race(ctx, &own, rivals)
	}
	if r.device.HasClock() {
		own.timeOnDevice(ctx, r.result.Runs)
	}
	if own.err == nil && r.opts.Cold {
		r.result.ColdMS, own.err = r.timeCold(ctx, &own)
	}
	r.record(&own)
}

func (r *row) record(own *runner) {
	if r.result.Schedule = own.followed(r.device); len(r.ref.outputs) > 0 {
		r.result.OutputSize = r.ref.outputs[0].Extents()
	}
	r.result.Outcome = own.outcome()
	r.result.FirstRunMS, r.result.DeviceMS = own.firstRun, own.deviceMS()
	for i, peer := range r.result.Peers {
		r.result.Peers[i].Ratio, r.result.Peers[i].CompileRatio = r.result.ratio(peer.Name), r.result.compileRatio(peer.Name)
	}
	if own.pipeline != nil {
		r.result.HostStages = own.hostStages()
	}
	r.result.Bytes, r.result.Flops = bytesIn(r.ref.inputs)+bytesIn(r.ref.outputs), r.subject.Flops
}

// consult takes the reference's outputs from a judge, which is then a rival if it runs on the device.
func (r *row) consult(ctx context.Context, judge Peer) (rivals []*rival, err error) {
	other := &rival{name: judge.Name()}
	if r.ref.outputs, err = other.start(ctx, judge, r.task(), r.subject.Workload, r.ref.inputs, len(r.subject.Program().Outputs)); err != nil {
		err = fmt.Errorf("%s, which gives the right result: %w", judge.Name(), err)
	}
	r.ref.patches, rivals = choosePatches(r.ref.outputs, r.subject.Sides()), []*rival{other}
	if !judge.RunsOn(r.device) {
		closeRivals(rivals)
		return nil, err
	}
	return rivals, err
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
