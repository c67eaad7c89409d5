// Opencv checks package filter against OpenCV, and times both in turns on the CPU.
//
//	go run ./tools/peers/opencv [flags] [PATTERN...]
//
// A pattern, such as resize_*, picks cases by name; filters and chains pick those groups.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path"
	"slices"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/cli/bench"
	"github.com/lux/lux/cli/device"
	"github.com/lux/lux/tools/peers"
)

// A group is cases that have a geometric mean of their own.
type group struct {
	name  string
	cases []bench.Subject
}

func main() {
	opts := bench.Options{Schedule: bench.Auto, Log: io.Discard}
	flag.TextVar(&opts.Size, "size", bench.Size{}, "the inputs' size, as `WxH` (default: 640x480 and 3840x2160)")
	flag.DurationVar(&opts.Budget, "time", 150*time.Millisecond, "about how long to time the slower side of a row")
	target := flag.String("target", device.CPU, "lux's target, such as cpu:avx2")
	flag.BoolFunc("explain", "print lux's schedules too", func(string) error {
		opts.Prepared = explain
		return nil
	})
	flag.Parse()
	if err := run(*target, opts, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "opencv:", err)
		os.Exit(1)
	}
}

func run(target string, opts bench.Options, patterns []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	groups, err := pick([]group{{"filters", slices.Concat(stencilCases(), pixelCases())}, {"chains", chainCases()}}, patterns)
	if err != nil {
		return err
	}
	if _, err := peers.Install(ctx, os.Stderr); err != nil {
		return err
	}
	d, err := device.Open(target)
	if err != nil {
		return err
	}
	sizes := []bench.Size{{Width: 640, Height: 480}, {Width: 3840, Height: 2160}}
	if opts.Size != (bench.Size{}) {
		sizes = []bench.Size{opts.Size}
	}
	var failures error
	for _, opts.Size = range sizes {
		for _, g := range groups {
			report, err := g.compare(ctx, d, opts)
			if err != nil {
				return err
			}
			failures = errors.Join(failures, report.Err())
		}
	}
	return failures
}

// compare prints the group's table.
func (g group) compare(ctx context.Context, d device.Device, opts bench.Options) (*bench.Report, error) {
	report, opencv := bench.NewReport([]device.Device{d}), peers.OpenCV()
	for _, c := range g.cases {
		if err := report.Compare(ctx, c, opencv, opts); err != nil {
			return nil, err
		}
	}
	fmt.Printf("\n%s, %d threads, ", g.name, report.Machine.Threads)
	return report, report.WriteTable(os.Stdout)
}

// pick keeps the cases that a pattern matches, by their own name or their group's. No patterns keep all.
func pick(groups []group, patterns []string) (picked []group, err error) {
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	used := map[string]bool{}
	for _, g := range groups {
		g.cases = slices.DeleteFunc(g.cases, func(c bench.Subject) bool {
			keep := false
			for _, pattern := range patterns {
				if match, _ := path.Match(pattern, c.Name); match || pattern == g.name {
					keep, used[pattern] = true, true
				}
			}
			return !keep
		})
		if len(g.cases) > 0 {
			picked = append(picked, g)
		}
	}
	for _, pattern := range patterns {
		if !used[pattern] {
			return nil, fmt.Errorf("no case matches %q", pattern)
		}
	}
	return picked, nil
}

func explain(p *lux.Pipeline, args []lux.Arg) error {
	e, err := p.Explain(args...)
	if err == nil {
		fmt.Printf("// The stages below should take about %v.\n%s\n", e.Predicted, e.Source)
	}
	return err
}
