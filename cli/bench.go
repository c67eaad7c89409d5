package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/internal/wholefile"
)

const standardOutput = "-"

type benchFlags struct {
	bench.Options
	target string
	json   string
}

func benchCommand(entries catalog) *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench [NAME|SUITE...]",
		Short: "Check and time pipelines on synthetic inputs",
		RunE: verb(func(cmd *cobra.Command, names []string) error {
			picked, err := entries.toMeasure(names)
			if err != nil {
				return err
			}
			return f.do(cmd, picked)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.target, "target", "", targetHelp+" (default: both vulkan and cpu)")
	flags.TextVar(&f.Size, "size", bench.Size{}, sizeHelp)
	flags.TextVar(&f.Schedule, "schedule", bench.Auto, scheduleHelp)
	flags.BoolVar(&f.Peers, "peers", false, "also time the peers on each device, installing them if they are missing")
	flags.DurationVar(&f.Budget, "time", 2*time.Second, "about how long to time the slowest side of a row")
	flags.StringVar(&f.json, "json", "", "also write the results to `FILE` as JSON; - prints them in place of the table")
	return cmd
}

// toMeasure gives the entries and suites named, or for no names the entries that are in no suite.
func (c catalog) toMeasure(names []string) (picked catalog, err error) {
	suites := map[string]catalog{}
	for _, e := range c {
		suites[e.Bench.Suite] = append(suites[e.Bench.Suite], e)
	}
	named := slices.DeleteFunc(slices.Sorted(maps.Keys(suites)), func(suite string) bool { return suite == "" })
	if len(names) == 0 {
		if len(suites[""]) == 0 {
			return c, nil
		}
		return suites[""], nil
	}
	for _, name := range names {
		found, err := c.pick(name)
		switch {
		case err == nil:
		case slices.Contains(named, name):
			found = suites[name]
		case len(named) > 0:
			return nil, fmt.Errorf("%w, or a suite: %s", err, strings.Join(named, ", "))
		default:
			return nil, err
		}
		picked = append(picked, found...)
	}
	return picked, nil
}

func (f *benchFlags) do(cmd *cobra.Command, entries catalog) error {
	if f.Budget <= 0 {
		return usageError{fmt.Errorf("--time must be positive, not %v", f.Budget)}
	}
	if f.json != "" && f.json != standardOutput {
		if err := wholefile.Error("write", f.json, wholefile.Check(f.json)); err != nil {
			return err
		}
	}
	f.Log = cmd.ErrOrStderr()
	devices, err := devicesFor(f.target, "measure", f.Log)
	if err != nil {
		return err
	}
	report := bench.NewReport(devices)
	for _, e := range entries {
		b, err := e.build(nil)
		if err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
		program := func() lux.Program { return b.Program }
		if e.Build == nil {
			program = e.Program
		}
		if err := report.Measure(cmd.Context(), bench.Subject{Name: e.Name, Program: program, Workload: e.Bench}, f.Options); err != nil {
			return err
		}
	}
	return errors.Join(f.write(cmd.OutOrStdout(), report), report.Err())
}

// devicesFor gives the one that is named, or else both kinds as far as they exist.
func devicesFor(target, purpose string, log io.Writer) ([]device.Device, error) {
	if target != "" || os.Getenv("LUX_TARGET") != "" {
		d, err := device.Open(target)
		return []device.Device{d}, err
	}
	found, missing := device.OpenAll(device.Vulkan, device.CPU)
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no device to %s: %s; %s", purpose, missing[0].Reason, missing[1].Reason)
	}
	for _, m := range missing {
		fmt.Fprintf(log, "leaving out %s: %s\n", m.Kind, m.Reason)
	}
	return found, nil
}

func (f *benchFlags) write(stdout io.Writer, report *bench.Report) error {
	switch f.json {
	case "":
		return report.WriteTable(stdout)
	case standardOutput:
		return writeJSON(stdout, report)
	}
	return errors.Join(saveJSON(f.json, report), report.WriteTable(stdout))
}
