package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
)

type tuneFlags struct {
	subject
	lux.TuneOptions
}

func tuneCommand(entries catalog) *cobra.Command {
	f := tuneFlags{subject: subject{schedule: bench.Tuned}}
	cmd := &cobra.Command{Use: "tune NAME [INPUT...]", Short: "Measure schedules on the device, and keep the quickest"}
	flags := cmd.Flags()
	flags.TextVar(&f.size, "size", bench.Size{}, sizeHelp)
	flags.DurationVar(&f.Budget, "time", 0, "the least time to tune for (default: 1m, unless --candidates is given)")
	flags.IntVar(&f.MinCandidates, "candidates", 0, "the least `number` of schedules to try (default: 30, unless --time is given)")
	flags.StringVar(&f.Dir, "dir", "", "the `FOLDER` for the result (default: LUX_TUNED, else lux/tuned among the user's settings)")
	return f.command(entries, cmd, func(cmd *cobra.Command) error {
		if flags.Changed("time") && f.Budget <= 0 || flags.Changed("candidates") && f.MinCandidates <= 0 {
			return usageError{errors.New("--time and --candidates must be positive")}
		}
		return f.do(cmd.Context(), cmd.ErrOrStderr())
	})
}

func (f *tuneFlags) do(ctx context.Context, log io.Writer) error {
	p, err := f.compile()
	if err != nil {
		return err
	}
	defer p.Close()
	var args []lux.Arg
	if err := abandonable(ctx, func() (err error) {
		args, err = f.residentArgs(p)
		return err
	}); err != nil {
		return err
	}
	var erase func()
	f.Progress, erase = newProgress(log)
	result, err := p.Tune(ctx, f.TuneOptions, args...)
	if erase(); result.File != "" {
		kind, device := p.Target()
		fmt.Fprintf(log, "%s on %s, %s: %s; wrote %s\n", f.entry.Name, kind, device, describeTuning(result), result.File)
	}
	if err != nil {
		return fmt.Errorf("cannot tune %s: %w", f.entry.Name, err)
	}
	return nil
}

// newProgress draws a bar on a terminal. Any other log gets a line for each tenth of the way.
func newProgress(log io.Writer) (show func(lux.Tuning), erase func()) {
	if !isTerminal(log) {
		shown := 0
		return func(t lux.Tuning) {
			if tenths := int(10 * t.Done); tenths > shown && t.Done < 1 {
				shown = tenths
				fmt.Fprintf(log, "%d0%%: %s\n", tenths, describeTuning(t))
			}
		}, func() {}
	}
	bar := newBar(log)
	// A bar that cannot be drawn is no reason to stop.
	return func(t lux.Tuning) {
		bar.Describe(fmt.Sprintf("%d tried, best %s", t.Candidates, milliseconds(t.Best)))
		_ = bar.Set(min(int(100*t.Done), 99))
	}, func() { _ = bar.Clear() }
}

// newBar counts to 100.
func newBar(log io.Writer) *progressbar.ProgressBar {
	return progressbar.NewOptions(100, progressbar.OptionSetWriter(log), progressbar.OptionSetWidth(16),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd())
}

func describeTuning(t lux.Tuning) string {
	text := fmt.Sprintf("%s, from %s untuned, after %d candidate(s)", milliseconds(t.Best), milliseconds(t.Untuned), t.Candidates)
	if t.Refused+t.Wrong > 0 {
		text += fmt.Sprintf(" (%d refused, %d with another result)", t.Refused, t.Wrong)
	}
	return text
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.3f ms", d.Seconds()*1000) }
