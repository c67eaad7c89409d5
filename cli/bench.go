package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
)

const standardOutput = "-"

type benchFlags struct {
	bench.Options
	target          string
	limit           time.Duration
	compare         bool
	json, html, svg string
	benchstat       bool
	// row, in a child process, names the one pipeline or probe that it measures.
	row     string
	isProbe bool
}

func benchCommand(entries catalog) *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{Use: "bench [NAME|SUITE...]", Short: "Check and time pipelines on every device, or compare saved results"}
	flags := cmd.Flags()
	flags.StringVar(&f.target, "target", "", targetHelp+" (default: every Vulkan device, and cpu)")
	flags.TextVar(&f.Size, "size", bench.Size{}, sizeHelp)
	flags.TextVar(&f.Schedule, "schedule", bench.Auto, scheduleHelp)
	flags.BoolVar(&f.Peers, "peers", false, "also time the peers on each device, installing them if they are missing")
	flags.BoolVar(&f.Recompile, "recompile", false, "as --peers, and measure their times to a first result again, rather than recall them")
	flags.BoolVar(&f.Cold, "probes", false, "also measure each device itself, for the roofline (default: if no pipeline is named)")
	flags.DurationVar(&f.Budget, "time", 2*time.Second, "about how long to time the slowest side of a row")
	flags.DurationVar(&f.limit, "limit", 5*time.Minute, "how long a row may take, or with --peers twelve times that")
	flags.StringVar(&f.json, "json", "", "also write the results to `FILE` as JSON; - prints them in place of the table")
	flags.StringVar(&f.html, "html", "", "also write a page with charts to `FILE`")
	flags.StringVar(&f.svg, "svg", "", "also draw lux's speed over its peers' to `FILE`")
	flags.BoolVar(&f.benchstat, "benchstat", false, "print Go's benchmark format in place of the table")
	flags.BoolVar(&f.compare, "compare", false, "measure nothing, but set the JSON files that are named side by side")
	flags.StringVar(&f.row, "row", "", "measure one row for another process")
	flags.BoolVar(&f.isProbe, "is-probe", false, "that row is a probe")
	flags.Lookup("row").Hidden, flags.Lookup("is-probe").Hidden = true, true
	for _, measuring := range []string{"target", "size", "schedule", "peers", "recompile", "probes", "time", "limit", "json"} {
		cmd.MarkFlagsMutuallyExclusive("compare", measuring)
	}
	cmd.RunE = verb(func(cmd *cobra.Command, names []string) error {
		if f.compare {
			return f.sideBySide(cmd.OutOrStdout(), names)
		}
		if f.row != "" {
			return f.serveRow(cmd, entries)
		}
		f.Peers = f.Peers || f.Recompile
		f.Cold = f.Cold || len(names) == 0 && !flags.Changed("probes")
		picked, err := entries.toMeasure(names)
		if err != nil {
			return err
		}
		return f.measure(cmd, picked)
	})
	return cmd
}

// matching gives the entries whose names fit a pattern, such as resize_*.
func (c catalog) matching(pattern string) catalog {
	return slices.DeleteFunc(slices.Clone(c), func(e Entry) bool {
		fits, _ := path.Match(pattern, e.Name) // nothing fits a malformed one
		return !fits
	})
}

// toMeasure gives the entries, suites and patterns named, or for no names the entries that are in no suite.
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
		case len(c.matching(name)) > 0:
			found = c.matching(name)
		case len(named) > 0:
			return nil, fmt.Errorf("%w, or a suite: %s", err, strings.Join(named, ", "))
		default:
			return nil, err
		}
		picked = append(picked, found...)
	}
	return picked, nil
}

func (f *benchFlags) measure(cmd *cobra.Command, entries catalog) error {
	if f.Budget <= 0 || f.limit <= 0 {
		return usageError{errors.New("--time and --limit must be positive")}
	}
	if err := f.checkFiles(); err != nil {
		return err
	}
	f.Log = cmd.ErrOrStderr()
	devices, err := devicesFor(f.target, "measure", f.Log)
	if err != nil {
		return err
	}
	rows, err := f.rows(devices, entries)
	if err != nil {
		return err
	}
	report := bench.NewReport(devices)
	if f.Peers {
		for _, e := range entries {
			report.NoteAbsent(e.Bench.Peers)
		}
	}
	for _, row := range rows {
		if cmd.Context().Err() != nil {
			break
		}
		if result := f.run(cmd, row); cmd.Context().Err() == nil {
			report.Add(row.job, result)
		}
	}
	if cmd.Context().Err() != nil {
		return f.keepFinished(cmd, report)
	}
	return errors.Join(f.write(cmd.OutOrStdout(), report), report.Err())
}

// keepFinished writes what an interrupted benchmark has. If that is nothing, it leaves earlier files alone.
func (f *benchFlags) keepFinished(cmd *cobra.Command, report *bench.Report) error {
	if report.Interrupted = true; len(report.Probes)+len(report.Results) > 0 {
		if err := f.write(cmd.OutOrStdout(), report); err != nil {
			fmt.Fprintln(f.Log, err)
		}
	}
	return cmd.Context().Err()
}

// devicesFor gives the one that is named, or else every Vulkan device and the processor.
func devicesFor(target, purpose string, log io.Writer) ([]device.Device, error) {
	if target = cmp.Or(target, os.Getenv("LUX_TARGET")); target != "" {
		d, err := device.Open(target)
		return []device.Device{d}, err
	}
	found, missing := device.List()
	if found = slices.DeleteFunc(found, func(d device.Device) bool { return d.Kind == device.Eval }); len(found) == 0 {
		return nil, fmt.Errorf("there is no device to %s: %s; %s", purpose, missing[0].Reason, missing[1].Reason)
	}
	for _, m := range missing {
		fmt.Fprintf(log, "leaving out %s: %s\n", m.Kind, m.Reason)
	}
	return found, nil
}
