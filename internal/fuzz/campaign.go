package fuzz

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A Campaign runs a range of seeds on one target.
type Campaign struct {
	Target       string
	First, Count uint64
	// Jobs is the number of processes that share the seeds.
	Jobs int
	// Worker, if not empty, is the command that starts one of those, in the place of this program.
	Worker []string
	// MaxFailures ends the campaign early.
	MaxFailures int
	// Shrinks is the most cases that are tried in shrinking one failure.
	Shrinks int
	// Patience is how long a case may take before it counts as stuck. The default is two minutes.
	Patience time.Duration
	// Cached also sends each case through the disk cache.
	Cached bool
	// Log, if not nil, is told of each failure at once, and of progress.
	Log io.Writer
}

// A Failure is a seed whose case went wrong.
type Failure struct {
	Seed uint64
	// Message says how the shrunk case fails, and Test is a Go file that runs it.
	Message, Test string
}

func (f Failure) String() string {
	return fmt.Sprintf("seed %d failed: %s\n\n%s", f.Seed, f.Message, f.Test)
}

const (
	// maxAttempts is the number of schedules that a seed may have refused. Then it has none.
	maxAttempts = 8
	// One seed in thoroughEvery has its IR checked after every pass.
	thoroughEvery = 4
	// One seed in optimizedEvery has lavapipe optimize its shaders, which takes longer.
	optimizedEvery = 11
	// maxNodes stops the few cases that would take seconds, though they promised little.
	maxNodes      = 3000
	progressEvery = 1000
)

func (c Campaign) rigourOf(seed uint64) rigour {
	r := rigour{EveryPass: seed%thoroughEvery == 0, Cached: c.Cached}
	if seed < largeSeeds {
		r.MaxNodes = maxNodes
	}
	return r
}

// Run gives the summary once all the seeds have run.
func (c Campaign) Run() *Summary {
	s := &Summary{Campaign: c, refusals: map[string]int{}, reached: map[string]int{}}
	var jobs sync.WaitGroup
	for range max(c.Jobs, 1) {
		jobs.Go(s.work)
	}
	jobs.Wait()
	return s
}

func (s *Summary) work() {
	patience := cmp.Or(s.Patience, 2*time.Minute)
	quick, optimized := &worker{env: []string{"GALLIVM_PERF=nopt"}, patience: patience, command: s.Worker}, &worker{patience: patience, command: s.Worker}
	for seed, ok := s.nextSeed(); ok; seed, ok = s.nextSeed() {
		if devices[s.Target] != nil && seed%optimizedEvery != 0 {
			s.try(seed, quick)
		} else {
			s.try(seed, optimized)
		}
	}
	for _, w := range []*worker{quick, optimized} {
		_ = w.stop() // every case has had its verdict
	}
}

func (s *Summary) nextSeed() (seed uint64, ok bool) {
	s.update(func() {
		if seed, ok = s.First+s.started, s.started < s.Count && len(s.Failures) < max(s.MaxFailures, 1); ok {
			s.started++
		}
	})
	return seed, ok
}

// try runs a seed's cases, until the schedule of one is not refused.
func (s *Summary) try(seed uint64, w *worker) {
	var took time.Duration
	for attempt := range maxAttempts + 1 {
		c := draw(s.Target, seed, attempt)
		v := w.run(c, s.rigourOf(seed))
		switch took += v.Took; {
		case v.Message == "":
			s.update(func() { s.pass(seed, v, took) })
			return
		case v.Refused && attempt < maxAttempts:
			s.update(func() { s.refusals[v.cause()]++ })
		default:
			s.fail(seed, c, v, w)
			return
		}
	}
}

func (s *Summary) fail(seed uint64, c testCase, v verdict, w *worker) {
	s.logf("%s: seed %d: %s\n", s.Target, seed, v.cause())
	if v.cause() != stuck {
		c, v = shrink(c, v, s.Shrinks, func(c testCase) verdict { return w.run(c, s.rigourOf(seed)) })
	}
	f := Failure{seed, v.Message, c.goTest(testName(s.Target, seed))}
	s.update(func() { s.Failures = append(s.Failures, f) })
	s.logf("%s: %v\n", s.Target, f)
}

func testName(target string, seed uint64) string {
	return fmt.Sprintf("Test%s%sSeed%d", strings.ToUpper(target[:1]), strings.ReplaceAll(target[1:], ":", ""), seed)
}

// Show gives the test for a seed, with the first schedule that it draws.
func Show(target string, seed uint64) string {
	return draw(target, seed, 0).goTest(testName(target, seed))
}

func (c Campaign) logf(format string, args ...any) {
	if c.Log != nil {
		fmt.Fprintf(c.Log, format, args...)
	}
}
