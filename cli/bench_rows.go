package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
)

// A benchRow is one job on one device.
type benchRow struct {
	job    bench.Job
	device device.Device
}

// rows lists the probes, if they are wanted, and then each entry on each device.
func (f *benchFlags) rows(devices []device.Device, entries catalog) (rows []benchRow, err error) {
	for _, d := range devices {
		for _, probe := range bench.Probes(d) {
			if f.Cold {
				rows = append(rows, benchRow{probe, d})
			}
		}
	}
	for _, e := range entries {
		b, err := e.build(nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Name, err)
		}
		subject := bench.Subject{Name: e.Name, Program: func() lux.Program { return b.Program }, Workload: e.Bench}
		if e.Build == nil {
			subject.Program = e.Program
		}
		for _, d := range devices {
			rows = append(rows, benchRow{bench.Job{Subject: subject}, d})
		}
	}
	return rows, nil
}

// run gives the row a process of its own if it can, so that a driver that crashes or hangs costs only that row.
func (f *benchFlags) run(cmd *cobra.Command, row benchRow) bench.Result {
	if cmd.Context().Value(ownProcess{}) == nil {
		return row.job.Run(cmd.Context(), row.device, f.Options)
	}
	result, err := f.runApart(cmd, row)
	if err != nil {
		return row.job.Failed(row.device, f.Options, err)
	}
	return result
}

// peersPatience allows for installing the peers, and for their autoschedulers.
const peersPatience = 12

func (f *benchFlags) runApart(cmd *cobra.Command, row benchRow) (bench.Result, error) {
	self, err := os.Executable()
	if err != nil {
		return bench.Result{}, err
	}
	// The child's own files go here too, so that none is left if it dies.
	dir, err := os.MkdirTemp("", "lux-bench-")
	if err != nil {
		return bench.Result{}, err
	}
	defer os.RemoveAll(dir)
	limit := f.limit
	if f.Peers {
		limit *= peersPatience
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), limit)
	defer cancel()
	// The result comes in a file, as some drivers write to standard output.
	path := filepath.Join(dir, "row.json")
	child := exec.CommandContext(ctx, self, append([]string{cmd.Name(), "--json=" + path}, f.rowFlags(row)...)...)
	child.Env = slices.Concat([]string{"GOTRACEBACK=none"}, os.Environ(), bench.ColdEnvironment(), []string{"TMPDIR=" + dir, "TMP=" + dir})
	child.Stderr, child.WaitDelay = f.Log, time.Second
	switch err := child.Run(); {
	case ctx.Err() != nil:
		return bench.Result{}, fmt.Errorf("it was stopped after %v; --limit allows longer", limit)
	case err != nil:
		return bench.Result{}, fmt.Errorf("its process died: %w", err)
	}
	report, err := bench.Load(path)
	if err != nil {
		return bench.Result{}, err
	}
	// The device is named as this process knows it.
	result := report.Results[0]
	result.Device = row.device.Name
	return result, nil
}

func (f *benchFlags) rowFlags(row benchRow) []string {
	flags := []string{
		"--row=" + row.job.Name, fmt.Sprint("--is-probe=", row.job.IsProbe), "--target=" + row.device.Target,
		"--schedule=" + string(f.Schedule), fmt.Sprint("--peers=", f.Peers), fmt.Sprint("--recompile=", f.Recompile),
		fmt.Sprint("--probes=", f.Cold), fmt.Sprint("--time=", f.Budget),
	}
	if f.Size != (bench.Size{}) {
		flags = append(flags, fmt.Sprintf("--size=%dx%d", f.Size.Width, f.Size.Height))
	}
	return flags
}

// serveRow is the child's side of runApart.
func (f *benchFlags) serveRow(cmd *cobra.Command, entries catalog) error {
	f.Log = cmd.ErrOrStderr()
	devices, err := devicesFor(f.target, "measure", f.Log)
	if err != nil {
		return err
	}
	rows, err := f.rows(devices, slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Name != f.row }))
	if err != nil {
		return err
	}
	report := bench.NewReport(devices)
	for _, row := range rows {
		if row.job.Name == f.row && row.job.IsProbe == f.isProbe {
			report.Results = append(report.Results, row.job.Run(cmd.Context(), row.device, f.Options))
		}
	}
	return saveJSON(f.json, report)
}
