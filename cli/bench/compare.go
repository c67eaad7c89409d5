package bench

import (
	"context"
	"fmt"
)

// Compare is [Job.Run], on each of the report's devices, for a peer that computes the subject by a formula of its own, as
// another library does. The peer's result is the right one, in place of the evaluator's.
func (r *Report) Compare(ctx context.Context, s Subject, peer Peer, opts Options) error {
	for _, d := range r.Devices {
		ref := reference{tolerance: s.Tolerance}
		row := newRow(s, d, opts, &ref)
		fmt.Fprintf(opts.Log, "comparing %s on %s\n", s.Name, d.Kind)
		row.compare(ctx, peer)
		ref.close()
		r.Results = append(r.Results, row.result)
	}
	return ctx.Err()
}

func (r *row) compare(ctx context.Context, peer Peer) {
	own := runner{workload: r.subject.Workload, schedule: r.opts.Schedule}
	defer own.close()
	rivals := []*rival{{name: peer.Name()}}
	defer closeRivals(rivals)
	if own.err = r.consult(ctx, peer, rivals[0]); own.err == nil {
		own.err = own.start(ctx, r.subject.Program, r.device, r.ref)
	}
	if own.err == nil && r.opts.Prepared != nil {
		own.err = r.opts.Prepared(own.pipeline, own.args)
	}
	if own.err == nil {
		r.race(ctx, &own, rivals)
	}
	r.record(&own)
}

// consult fills in the reference from the peer.
func (r *row) consult(ctx context.Context, peer Peer, other *rival) error {
	p, err := r.subject.evaluator()
	if err != nil {
		return err
	}
	defer p.Close()
	if r.ref.inputs, err = r.subject.Inputs(p, r.opts.Size); err != nil {
		return err
	}
	if r.ref.outputs, err = other.start(ctx, peer, r.task(), r.subject.Workload, r.ref.inputs, len(p.Outputs())); err != nil {
		return fmt.Errorf("%s: %w", peer.Name(), err)
	}
	r.ref.patches = choosePatches(r.ref.outputs, r.subject.Sides())
	return nil
}
