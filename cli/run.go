package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/wholefile"
	"github.com/lux/lux/media"
)

// A request is what the run verb was asked to do.
type request struct {
	subject
	outputs, fixed []string
	format         string
	workers        int
	table          bool
	trace          string
}

func runCommand(entries catalog) *cobra.Command {
	var r request
	cmd := &cobra.Command{Use: "run NAME [INPUT...] -o OUTPUT", Short: "Run a pipeline on one file or many"}
	flags := cmd.Flags()
	flags.StringArrayVarP(&r.outputs, "output", "o", nil, "the `PATH` to write: a file, in the format of its extension, or a folder for many; one for each output")
	flags.StringVar(&r.format, "format", "", "the `FORMAT` of the files in a folder: "+strings.Join(formats(), ", ")+" (default: each input's, or else png; npy for what is no picture)")
	flags.StringArrayVar(&r.fixed, "input", nil, "give an input the same file in every run, as `name=FILE`")
	flags.IntVarP(&r.workers, "jobs", "j", 0, "work on at most `N` files at once (default: one more than the processors)")
	flags.BoolVar(&r.table, "profile", false, "print the time of each stage, and of compiling, uploading and downloading")
	flags.StringVar(&r.trace, "trace", "", "write those times to a JSON `FILE` that ui.perfetto.dev opens")
	flags.TextVar(&r.schedule, "schedule", bench.Tuned, scheduleHelp)
	return r.command(entries, cmd, func(cmd *cobra.Command) error {
		if flags.Changed("jobs") && r.workers < 1 {
			return usageError{errors.New("--jobs must be positive")}
		}
		return r.do(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
	})
}

// do goes from cheap steps to slow ones, so that mistakes are reported at once.
func (r *request) do(ctx context.Context, out, log io.Writer) error {
	folders, err := r.inFolders()
	if err != nil {
		return usageError{err}
	}
	b, err := r.entry.build(r.settings)
	if err != nil {
		return err
	}
	if b.numbers && r.format == "" {
		r.format = "npy"
	}
	jobs, err := r.jobs(b.Inputs(), folders)
	if err != nil {
		return usageError{err}
	}
	if r.trace != "" {
		check := checkReport
		if folders && r.makes(filepath.Dir(r.trace)) {
			check = checkReportName
		}
		if err := check(r.trace, ".json", jobs); err != nil {
			return err
		}
	}
	if err := checkClashes(jobs, systemConfuses); err != nil {
		return err
	}
	w := newWorkshop(r)
	defer w.close(ctx)
	if folders {
		err = r.doMany(ctx, log, w, b, jobs)
	} else {
		err = r.doOne(ctx, log, w, b, jobs[0])
	}
	if stages, _ := w.profile.Totals(); ctx.Err() == nil && (err == nil || len(stages) > 0) {
		err = errors.Join(err, w.report(out))
	}
	return err
}

// makes reports whether a folder is missing, but will be made with those of the outputs.
func (r *request) makes(dir string) bool {
	_, err := os.Lstat(dir)
	return err != nil && slices.ContainsFunc(r.outputs, func(output string) bool {
		below, err := filepath.Rel(placeOf(dir).String(), placeOf(output).String())
		return err == nil && filepath.IsLocal(below)
	})
}

func (r *request) doOne(ctx context.Context, log io.Writer, w *workshop, b built, j job) error {
	for _, path := range j.outputs {
		if err := media.CheckOutput(path); err != nil {
			return err
		}
	}
	for _, path := range j.inputs {
		w.readAhead(path) // while the device opens
	}
	if err := w.open(ctx, b); err != nil {
		return err
	}
	if err := w.do(ctx, j); err != nil {
		return err
	}
	t := w.tally()
	fmt.Fprintf(log, "%s ran on %s, in %.1f ms after compiling%s for %d ms; wrote %s\n", r.entry.Name, t.device,
		t.run.Seconds()*1000, map[bool]string{true: " its tuned schedule"}[t.tuned], t.compile.Milliseconds(), strings.Join(j.outputs, ", "))
	return nil
}

func (r *request) doMany(ctx context.Context, log io.Writer, w *workshop, b built, jobs []job) error {
	for _, word := range r.fixed {
		_, path, _ := strings.Cut(word, "=")
		w.readAhead(path)
	}
	if err := w.open(ctx, b); err != nil {
		return err
	}
	if err := abandonable(ctx, w.checkAhead); err != nil { // or else every job would fail alike
		return err
	}
	for _, path := range r.outputs {
		dir := within(path, "")
		err := os.MkdirAll(dir, 0o777)
		if err == nil {
			err = wholefile.Check(within(dir, ".lux"))
		}
		if err != nil {
			return wholefile.Error("write in", path, err)
		}
	}
	return r.runBatch(ctx, log, w, jobs)
}
