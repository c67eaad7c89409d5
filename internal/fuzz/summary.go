package fuzz

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Summary is the outcome of a campaign.
type Summary struct {
	Campaign
	// Passed counts the cases that were compiled, and agreed in all their runs.
	Passed   int
	Failures []Failure

	mu       sync.Mutex
	started  uint64
	refusals map[string]int
	reached  map[string]int
	spent    time.Duration
	slowest  []timing
}

type timing struct {
	seed uint64
	took time.Duration
}

func (s *Summary) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *Summary) pass(seed uint64, v verdict, took time.Duration) {
	for _, key := range v.Reached {
		s.reached[key]++
	}
	s.spent += took
	s.slowest = append(s.slowest, timing{seed, took})
	slices.SortFunc(s.slowest, func(a, b timing) int { return cmp.Compare(b.took, a.took) })
	s.slowest = s.slowest[:min(len(s.slowest), 5)]
	if s.Passed++; s.Passed%progressEvery == 0 {
		s.logf("%s: %d cases have passed\n", s.Target, s.Passed)
	}
}

// Refused counts the schedules that were refused, and so drawn again.
func (s *Summary) Refused() (n int) {
	for _, count := range s.refusals {
		n += count
	}
	return n
}

func (s *Summary) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: seeds %d:%d, %d passed, %d failed", s.Target, s.First, s.started, s.Passed, len(s.Failures))
	for _, f := range s.Failures {
		fmt.Fprintf(&b, " (%d)", f.Seed)
	}
	fmt.Fprintf(&b, "\n  %v of processor time a case; the slowest seeds:", (s.spent / time.Duration(max(s.Passed, 1))).Round(time.Millisecond))
	for _, t := range s.slowest {
		fmt.Fprintf(&b, " %d (%v)", t.seed, t.took.Round(time.Millisecond))
	}
	fmt.Fprintf(&b, "\n  %d schedules were refused\n", s.Refused())
	for _, cause := range slices.SortedFunc(maps.Keys(s.refusals), func(a, b string) int {
		return cmp.Or(s.refusals[b]-s.refusals[a], cmp.Compare(a, b))
	}) {
		fmt.Fprintf(&b, "  %6d %s\n", s.refusals[cause], cause)
	}
	return b.String()
}

// Coverage says how many cases that passed reached each directive, function and node,
// and lists those that none did. Root is the folder of lux's source.
func Coverage(root string, summaries ...*Summary) (report string, unreached []string, err error) {
	list, err := goals(root)
	var groups []string
	counts := map[string][]string{}
	for _, g := range list {
		n := 0
		for _, s := range summaries {
			n += s.reached[g.key]
		}
		if n == 0 {
			unreached = append(unreached, g.name)
			continue
		}
		if counts[g.group] == nil {
			groups = append(groups, g.group)
		}
		counts[g.group] = append(counts[g.group], fmt.Sprint(g.name[strings.Index(g.name, ".")+1:], " ", n))
	}
	for _, group := range groups {
		report += fmt.Sprintf("%s: %s\n", group, strings.Join(counts[group], ", "))
	}
	return report + fmt.Sprintf("not reached: %s\n", cmp.Or(strings.Join(unreached, ", "), "nothing")), unreached, err
}
