package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/media"
)

const targetHelp = "where to run: vulkan, vulkan:N, vulkan:NAME, cpu or eval"

// A request is what the run verb was asked to do.
type request struct {
	entry           Entry
	inputs, outputs []string
	target          string
	settings        Settings
	read            media.Options
}

// An outcome is a finished run, before it is written.
type outcome struct {
	outputs      []*buffer.Untyped
	source       *media.File // the first input, or nil
	kind, device string
	compile, run time.Duration
}

func runCommand(entries catalog) *cobra.Command {
	var r request
	var set []string
	cmd := &cobra.Command{
		Use:   "run NAME [INPUT...] -o OUTPUT",
		Short: "Run a pipeline on files",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a pipeline to run")
			}
			return nil
		},
		RunE: verb(func(cmd *cobra.Command, args []string) error {
			picked, err := entries.pick(args[0])
			if err != nil {
				return err
			}
			r.entry, r.inputs = picked[0], args[1:]
			if r.settings, err = parseSettings(set); err != nil {
				return err
			}
			return r.do(cmd.Context(), cmd.ErrOrStderr())
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&r.outputs, "output", "o", nil, "the `FILE` to write, in the format of its extension; one for each output")
	flags.StringVar(&r.target, "target", "", targetHelp+" (default: the best device)")
	flags.StringArrayVar(&set, "set", nil, "set a parameter, as `param=value`; an array's values have commas between them")
	flags.StringVar(&r.read.Dump, "raw", "", "read the inputs as headerless dumps of `WxH:PATTERN:BITS`, such as 4056x3040:BGGR:12")
	return cmd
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
		if err := errors.Join(media.Write(r.outputs[i], out, media.WriteOptions{Source: o.source}), out.Close()); err != nil {
			return err
		}
	}
	fmt.Fprintf(log, "%s ran on %s, %s, in %.1f ms after compiling for %d ms; wrote %s\n", r.entry.Name, o.kind, o.device,
		o.run.Seconds()*1000, o.compile.Milliseconds(), strings.Join(r.outputs, ", "))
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
	p, err := r.entry.Program().Compile(lux.Options{Target: r.target})
	if err != nil {
		return err
	}
	defer p.Close()
	o.compile = time.Since(start)
	o.kind, o.device = p.Target()
	if err := r.checkAgainst(p); err != nil {
		return err
	}
	args, err := r.load(p, o)
	if err != nil {
		return err
	}
	if err := o.execute(ctx, p, args); err != nil {
		return fmt.Errorf("cannot run %s: %w", r.entry.Name, err)
	}
	return nil
}

func (r *request) checkAgainst(p *lux.Pipeline) error {
	if err := r.checkCount("input", p.Inputs(), r.inputs); err != nil {
		return err
	}
	if err := r.checkCount("output", p.Outputs(), r.outputs); err != nil {
		return err
	}
	_, err := r.settings.args(p.Params())
	return err
}

func (r *request) checkCount(role string, buffers []lux.BufferInfo, paths []string) error {
	if len(paths) == len(buffers) {
		return nil
	}
	names := namesOf(buffers, func(b lux.BufferInfo) string { return b.Name })
	return usageError{fmt.Errorf("%s takes %d %s file(s) %v, not %d", r.entry.Name, len(buffers), role, names, len(paths))}
}

// load reads the inputs, and gives them with the parameters.
func (r *request) load(p *lux.Pipeline, o *outcome) ([]lux.Arg, error) {
	var inputs []lux.Arg
	settings := Settings{}
	for i, in := range p.Inputs() {
		file, err := media.Read(r.inputs[i], r.read)
		if err != nil {
			return nil, err
		}
		implied, err := r.entry.admit(file)
		if err != nil {
			return nil, fmt.Errorf("cannot use %s: %w", file.Path, err)
		}
		pixels, err := file.As(in.Type, in.Rank)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			o.source = file
		}
		maps.Copy(settings, implied)
		inputs = append(inputs, in.Bind(pixels))
	}
	maps.Copy(settings, r.settings)
	params, err := settings.args(p.Params())
	return append(inputs, params...), err
}

func (o *outcome) execute(ctx context.Context, p *lux.Pipeline, args []lux.Arg) (err error) {
	if o.outputs, err = p.NewOutputs(args...); err != nil {
		return err
	}
	for i, out := range p.Outputs() {
		args = append(args, out.Bind(o.outputs[i]))
	}
	start := time.Now()
	if err := p.Prepare(args...); err != nil {
		return err
	}
	prepared := time.Now()
	err = p.Run(ctx, args...)
	o.compile, o.run = o.compile+prepared.Sub(start), time.Since(prepared)
	return err
}
