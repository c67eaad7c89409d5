package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/media"
)

// A request is what the run verb was asked to do.
type request struct {
	subject
	outputs []string
}

// An outcome is a finished run, before it is written.
type outcome struct {
	outputs      []*buffer.Untyped
	source       *media.File // the first input, or nil
	kind, device string
	compile, run time.Duration
	tuned        bool
}

func runCommand(entries catalog) *cobra.Command {
	var r request
	cmd := &cobra.Command{Use: "run NAME [INPUT...] -o OUTPUT", Short: "Run a pipeline on files"}
	cmd.Flags().StringArrayVarP(&r.outputs, "output", "o", nil, "the `FILE` to write, in the format of its extension; one for each output")
	cmd.Flags().TextVar(&r.schedule, "schedule", bench.Tuned, scheduleHelp)
	return r.command(entries, cmd, func(cmd *cobra.Command) error { return r.do(cmd.Context(), cmd.ErrOrStderr()) })
}

func (r *request) do(ctx context.Context, log io.Writer) error {
	if err := r.checkOutputs(); err != nil {
		return err
	}
	var o outcome
	if err := abandonable(ctx, func() error { return r.compute(ctx, &o) }); err != nil {
		return err
	}
	for i, out := range o.outputs {
		if err := errors.Join(media.Write(r.outputs[i], out, media.WriteOptions{Source: o.source, Framing: r.entry.Framing}), out.Close()); err != nil {
			return err
		}
	}
	fmt.Fprintf(log, "%s ran on %s, %s, in %.1f ms after compiling%s for %d ms; wrote %s\n", r.entry.Name, o.kind, o.device,
		o.run.Seconds()*1000, map[bool]string{true: " its tuned schedule"}[o.tuned], o.compile.Milliseconds(), strings.Join(r.outputs, ", "))
	return nil
}

func (r *request) checkOutputs() error {
	if len(r.outputs) == 0 {
		return usageError{errors.New("name the file to write with -o")}
	}
	var seen []string
	for _, path := range r.outputs {
		absolute, err := filepath.Abs(path)
		if err := cmp.Or(err, media.CheckOutput(path, r.inputs...)); err != nil {
			return err
		}
		if slices.Contains(seen, absolute) {
			return usageError{fmt.Errorf("the output %s is given twice", path)}
		}
		seen = append(seen, absolute)
	}
	return nil
}

// compute goes from cheap steps to slow ones, so that mistakes are reported at once.
func (r *request) compute(ctx context.Context, o *outcome) error {
	start := time.Now()
	p, err := r.compile()
	if err != nil {
		return err
	}
	defer p.Close()
	o.compile = time.Since(start)
	o.kind, o.device = p.Target()
	if err := r.checkCount("output", p.Outputs(), r.outputs); err != nil {
		return err
	}
	inputs, err := r.load(p)
	if err != nil {
		return err
	}
	args, err := r.args(p, inputs)
	if err != nil {
		return err
	}
	if o.outputs, err = p.NewOutputs(args...); err != nil {
		return fmt.Errorf("cannot run %s: %w", r.entry.Name, err)
	}
	for i, out := range o.outputs {
		if err := media.CheckShape(r.outputs[i], out); err != nil {
			return err
		}
	}
	if err := o.execute(ctx, p, args); err != nil {
		return fmt.Errorf("cannot run %s: %w", r.entry.Name, err)
	}
	o.source, o.tuned = inputs.source, p.Stats().Tuned > 0
	return nil
}

func (o *outcome) execute(ctx context.Context, p *lux.Pipeline, args []lux.Arg) error {
	for i, out := range p.Outputs() {
		args = append(args, out.Bind(o.outputs[i]))
	}
	start := time.Now()
	if err := p.Prepare(args...); err != nil {
		return err
	}
	prepared := time.Now()
	err := p.Run(ctx, args...)
	o.compile, o.run = o.compile+prepared.Sub(start), time.Since(prepared)
	return err
}
