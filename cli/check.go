package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/check"
	"github.com/lux/lux/cli/device"
)

// checkedSize is small, as the evaluator is slow.
var checkedSize = bench.Size{Width: 320, Height: 240}

type checkFlags struct {
	subject
	tolerance float64
	only      string
	patience  time.Duration
	serve     bool
}

// ownProcess marks the context of [Main], whose program can be started again with other arguments.
type ownProcess struct{}

func checkCommand(entries catalog) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{Use: "check [NAME [INPUT...]]", Short: "Run the conformance suite on a device, or compare one pipeline with the evaluator"}
	flags := cmd.Flags()
	flags.StringVar(&f.only, "only", "", "run only the suite's cases whose names match a `regexp`")
	flags.DurationVar(&f.patience, "patience", 2*time.Minute, "how long one of the suite's cases may take")
	flags.BoolVar(&f.serve, "serve", false, "run the cases that another process asks for")
	flags.Lookup("serve").Hidden = true
	flags.TextVar(&f.size, "size", bench.Size{}, "the synthetic inputs' size, as `WxH` (default: 320x240, unless the pipeline's is fixed)")
	flags.TextVar(&f.schedule, "schedule", bench.Tuned, scheduleHelp)
	flags.Float64Var(&f.tolerance, "tolerance", 0, "the largest `difference` allowed in any output (default: the pipeline's own)")
	named := f.command(entries, cmd, f.checkPipeline).RunE
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		others, with, act := []string{"only", "patience", "serve"}, "without", named
		if len(args) == 0 {
			others, with, act = []string{"size", "schedule", "tolerance", "set", "raw"}, "with", verb(f.checkDevice)
		}
		if i := slices.IndexFunc(others, flags.Changed); i >= 0 {
			return fmt.Errorf("--%s is for a check %s a pipeline's name", others[i], with)
		}
		return act(cmd, args)
	}
	return cmd
}

func (f *checkFlags) checkDevice(cmd *cobra.Command, _ []string) error {
	ctx, out, suite := cmd.Context(), cmd.OutOrStdout(), check.Suite{Target: f.target, Patience: f.patience}
	if f.serve {
		return suite.Serve(ctx, cmd.InOrStdin(), out)
	}
	var err error
	if suite.Only, err = regexp.Compile(f.only); err != nil || f.patience <= 0 {
		return usageError{cmp.Or(err, errors.New("--patience must be positive"))}
	}
	if ctx.Value(ownProcess{}) != nil {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		suite.Worker = []string{self, cmd.Name(), "--serve", "--target=" + f.target}
	}
	if err := f.describe(out); err != nil {
		return err
	}
	var erase func()
	suite.Progress, erase = newCaseProgress(cmd.ErrOrStderr())
	outcomes, err := suite.Run(ctx)
	if erase(); outcomes == nil {
		return err
	}
	failures, unwritten := check.Summarize(out, outcomes)
	if failures > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d cases failed; please put all the above in a report of the bug", failures, len(outcomes)))
	}
	return errors.Join(err, unwritten)
}

// newCaseProgress draws a bar on a terminal, and leaves any other log as a clean report.
func newCaseProgress(log io.Writer) (show func(done, total int, name string), erase func()) {
	if !isTerminal(log) {
		return nil, func() {}
	}
	bar := newBar(log)
	return func(done, total int, name string) {
		bar.Describe(name)
		_ = bar.Set(100 * done / total) // a bar that cannot be drawn is no reason to stop
	}, func() { _ = bar.Clear() }
}

func (f *checkFlags) describe(out io.Writer) error {
	d, err := device.Open(f.target)
	if err == nil {
		err = check.Describe(out, d)
	}
	if err == nil {
		_, err = fmt.Fprintln(out)
	}
	return err
}

func (f *checkFlags) checkPipeline(cmd *cobra.Command) error {
	tolerance := f.entry.Bench.Tolerance
	if cmd.Flags().Changed("tolerance") {
		if tolerance = (bench.Tolerance{Max: f.tolerance}); !(f.tolerance >= 0) {
			return usageError{errors.New("--tolerance must not be negative")}
		}
	}
	var finding check.Finding
	var compared int
	if err := abandonable(cmd.Context(), func() (err error) {
		finding, compared, err = f.compare(cmd.Context(), tolerance)
		return err
	}); err != nil {
		return err
	}
	if err := f.describe(cmd.OutOrStdout()); err != nil {
		return err
	}
	if finding == (check.Finding{}) {
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s agrees with the evaluator in all %d values compared, and none is NaN\n", f.entry.Name, compared)
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", finding.Summary, finding.Detail)
	return fmt.Errorf("%s failed the check", f.entry.Name)
}

func (f *checkFlags) compare(ctx context.Context, tolerance bench.Tolerance) (check.Finding, int, error) {
	c := check.Pipeline{Tolerance: tolerance, Inputs: map[lux.Untyped]*buffer.Untyped{}}
	program, err := f.program()
	if err != nil {
		return check.Finding{}, 0, err
	}
	c.Program, c.Options = f.schedule.Apply(program, f.target)
	if synthetic := len(f.inputs) == 0; synthetic && f.entry.Bench.Fixed {
		c.Corner = f.entry.Bench.Sides() // as all of it would take the evaluator many minutes
	} else if synthetic {
		f.size = cmp.Or(f.size, checkedSize)
	}
	p, err := c.Program.Compile(c.Options)
	if err != nil {
		return check.Finding{}, 0, err
	}
	defer p.Close()
	l, err := f.resident(p)
	if err == nil {
		_, err = f.args(p, l)
	}
	if err != nil {
		return check.Finding{}, 0, err
	}
	for i, in := range p.Inputs() {
		c.Inputs[in.Untyped()] = l.buffers[i]
	}
	c.Params = func(params []lux.ParamInfo) ([]lux.Arg, error) {
		settings := f.allSettings(l)
		maps.DeleteFunc(settings, func(name, _ string) bool {
			return !slices.ContainsFunc(params, func(p lux.ParamInfo) bool { return p.Name == name })
		})
		return settings.args(params, nil)
	}
	finding, compared, err := c.Check(ctx)
	if err != nil {
		err = fmt.Errorf("cannot check %s: %w", f.entry.Name, err)
	}
	return finding, compared, err
}
