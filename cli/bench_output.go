package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/internal/wholefile"
)

// checkFiles refuses, before any work, results that could not be saved or that would replace the inputs.
func (f *benchFlags) checkFiles(inputs ...string) error {
	if f.json == standardOutput && f.benchstat {
		return usageError{errors.New("--json - and --benchstat both print; give --json a file")}
	}
	for _, file := range []struct{ kind, path string }{{"html", f.html}, {"svg", f.svg}} {
		if file.path == "" {
			continue
		}
		if filepath.Clean(file.path) == filepath.Clean(f.json) {
			return usageError{fmt.Errorf("--json and --%s are both %s", file.kind, file.path)}
		}
		if err := checkReport(file.path, "."+file.kind, []job{{inputs: inputs}}); err != nil {
			return err
		}
	}
	if f.json == "" || f.json == standardOutput {
		return nil
	}
	return wholefile.Error("write", f.json, wholefile.Check(f.json))
}

func (f *benchFlags) write(stdout io.Writer, report *bench.Report) (err error) {
	table := report.WriteTable
	switch f.json {
	case "":
	case standardOutput:
		table = func(w io.Writer) error { return writeJSON(w, report) }
	default:
		err = saveJSON(f.json, report)
	}
	return errors.Join(err, f.show(stdout, bench.SideBySide(bench.Named{Report: report}), table))
}

func (f *benchFlags) sideBySide(stdout io.Writer, paths []string) error {
	if len(paths) == 0 {
		return usageError{errors.New("--compare needs the files that --json wrote")}
	}
	if err := f.checkFiles(paths...); err != nil {
		return err
	}
	var reports []bench.Named
	for _, path := range paths {
		report, err := bench.Load(path)
		if err != nil {
			return err
		}
		reports = append(reports, bench.Named{Name: path, Report: report})
	}
	c := bench.SideBySide(reports...)
	return f.show(stdout, c, c.WriteTable)
}

// show prints the table or what stands in its place, and saves the page and the chart.
func (f *benchFlags) show(stdout io.Writer, c *bench.Comparison, table func(io.Writer) error) (err error) {
	if f.benchstat {
		table = c.WriteBenchstat
	}
	if f.html != "" {
		err = wholefile.Error("write", f.html, wholefile.Write(f.html, c.WritePage))
	}
	if f.svg != "" {
		err = errors.Join(err, wholefile.Error("write", f.svg, wholefile.Write(f.svg, c.WriteChart)))
	}
	return errors.Join(err, table(stdout))
}
