// Command luxfuzz runs long campaigns of the differential fuzzer. Run it in lux's
// source, from which it learns what there is to reach. See docs/fuzzing.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/lux/lux/internal/fuzz"
)

func main() {
	fuzz.ServeIfWorker()
	c := fuzz.Campaign{Log: os.Stdout}
	targets := flag.String("targets", strings.Join(fuzz.Targets, ","), "the targets, with commas between them")
	seeds := flag.String("seeds", "0:1000", "the seeds for each target, as `FIRST:COUNT`")
	show := flag.Bool("show", false, "print the cases, and run nothing")
	root := flag.String("source", ".", "the `folder` of lux's source")
	flag.IntVar(&c.Jobs, "jobs", runtime.NumCPU(), "the number of processes that share the seeds")
	flag.IntVar(&c.MaxFailures, "failures", 5, "the number of failures after which a target is given up")
	flag.IntVar(&c.Shrinks, "shrinks", 600, "the most cases that are tried in shrinking one failure")
	flag.DurationVar(&c.Patience, "patience", time.Minute, "how long a case may take before it counts as stuck")
	flag.BoolVar(&c.Cached, "cached", false, "run each case from the disk cache too")
	flag.Func("worker", "the `command` that starts a worker, such as an emulator and another build of this program", func(line string) error {
		c.Worker = strings.Fields(line)
		return nil
	})
	flag.Parse()
	campaigns, err := plan(c, *targets, *seeds)
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	case *show:
		showAll(campaigns)
	default:
		if err := runAll(campaigns, *root); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

func plan(c fuzz.Campaign, targets, seeds string) (list []fuzz.Campaign, err error) {
	if _, err := fmt.Sscanf(seeds, "%d:%d", &c.First, &c.Count); err != nil {
		return nil, fmt.Errorf("-seeds takes FIRST:COUNT, not %q", seeds)
	}
	for c.Target = range strings.SplitSeq(targets, ",") {
		if !fuzz.IsTarget(c.Target) {
			return nil, fmt.Errorf("there is no target %q; choose among %s, a device profile, interpreter and cpu:LEVEL", c.Target, strings.Join(fuzz.Targets, ", "))
		}
		list = append(list, c)
	}
	return list, nil
}

func showAll(campaigns []fuzz.Campaign) {
	for _, c := range campaigns {
		for i := range c.Count {
			fmt.Println(fuzz.Show(c.Target, c.First+i))
		}
	}
}

func runAll(campaigns []fuzz.Campaign, root string) error {
	var summaries []*fuzz.Summary
	failures := 0
	for _, c := range campaigns {
		s := c.Run()
		fmt.Print(s)
		summaries, failures = append(summaries, s), failures+len(s.Failures)
	}
	report, _, err := fuzz.Coverage(root, summaries...)
	fmt.Print(report)
	if failures > 0 {
		err = errors.Join(err, fmt.Errorf("%d of the cases failed", failures))
	}
	return err
}
