package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
)

// reportMode is the permissions of a JSON report.
const reportMode = 0o644

type benchFlags struct {
	bench.Options
	target string
	json   string
}

func benchCommand(entries catalog) *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench [NAME...]",
		Short: "Check and time pipelines on synthetic inputs",
		RunE: verb(func(cmd *cobra.Command, names []string) error {
			picked, err := entries.pick(names...)
			if err != nil {
				return err
			}
			return f.do(cmd, picked)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.target, "target", "", targetHelp+" (default: both vulkan and cpu)")
	flags.TextVar(&f.Size, "size", bench.Size{}, "the inputs' size, as `WxH` (default: 1536x2560, unless the pipeline has its own)")
	flags.TextVar(&f.Schedule, "schedule", bench.Manual, "the `schedule`: manual for the pipeline's own, or auto")
	flags.BoolVar(&f.Peers, "peers", false, "also time the peers on each device, installing them if they are missing")
	flags.DurationVar(&f.Budget, "time", 2*time.Second, "about how long to time each side of a row")
	flags.StringVar(&f.json, "json", "", "also write the results to `FILE` as JSON; - prints them in place of the table")
	return cmd
}

func (f *benchFlags) do(cmd *cobra.Command, entries catalog) error {
	if f.Budget <= 0 {
		return usageError{fmt.Errorf("--time must be positive, not %v", f.Budget)}
	}
	if err := f.checkJSON(); err != nil {
		return err
	}
	f.Log = cmd.ErrOrStderr()
	devices, err := f.devices()
	if err != nil {
		return err
	}
	report := bench.NewReport(devices)
	for _, e := range entries {
		if err := report.Measure(cmd.Context(), bench.Subject{Name: e.Name, Program: e.Program, Workload: e.Bench}, f.Options); err != nil {
			return err
		}
	}
	return errors.Join(f.write(cmd.OutOrStdout(), report), report.Err())
}

func (f *benchFlags) devices() ([]device.Device, error) {
	if f.target != "" || os.Getenv("LUX_TARGET") != "" {
		d, err := device.Open(f.target)
		return []device.Device{d}, err
	}
	found, missing := device.OpenAll(device.Vulkan, device.CPU)
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no device to measure: %s; %s", missing[0].Reason, missing[1].Reason)
	}
	for _, m := range missing {
		fmt.Fprintf(f.Log, "leaving out %s: %s\n", m.Kind, m.Reason)
	}
	return found, nil
}

// checkJSON finds out now, not after minutes of timing, whether the report can be saved.
func (f *benchFlags) checkJSON() error {
	if f.json == "" || f.json == "-" {
		return nil
	}
	w, err := atomicwriter.New(f.json, reportMode)
	if err == nil {
		err = w.Close() // with nothing written, this leaves the file alone
	}
	return f.jsonError(err)
}

func (f *benchFlags) write(stdout io.Writer, report *bench.Report) error {
	switch f.json {
	case "":
		return report.WriteTable(stdout)
	case "-":
		return writeJSON(stdout, report)
	}
	var text bytes.Buffer
	err := writeJSON(&text, report)
	if err == nil {
		err = atomicwriter.WriteFile(f.json, text.Bytes(), reportMode)
	}
	return errors.Join(f.jsonError(err), report.WriteTable(stdout))
}

func (f *benchFlags) jsonError(err error) error {
	if err == nil {
		return nil
	}
	if path, ok := errors.AsType[*os.PathError](err); ok {
		err = path.Err // its own name is a temporary one
	}
	return fmt.Errorf("cannot write %s: %w", f.json, err)
}
