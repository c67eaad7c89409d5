package bench

import (
	"context"
	"slices"
	"time"
)

const (
	minRounds, maxRounds = 3, 20
	minRuns, maxRuns     = 3, 1000
	// pause lets the idle workers of the side that just ran stop spinning.
	pause = 5 * time.Millisecond
)

// Timing sums up the best run of each round, in milliseconds. It is zero for a side that has no time.
type Timing struct {
	// MS is the median, and MinMS the least.
	MS    float64 `json:"ms,omitzero"`
	MinMS float64 `json:"min_ms,omitzero"`
	// Spread is the distance from the least to the greatest, over the median.
	Spread float64 `json:"spread,omitzero"`
}

// A side is lux or a peer, in one row. Once it has an error, it is left out.
type side struct {
	time      func(runs int) ([]float64, error)
	bests     []float64
	compiling Compiling
	err       error
}

// best is the least time of some runs, or 0 if the side has failed.
func (s *side) best(runs int) float64 {
	if s.err != nil {
		return 0
	}
	var times []float64
	if times, s.err = s.time(runs); s.err != nil {
		return 0
	}
	return slices.Min(times)
}

func (s *side) timing() Timing {
	if s.err != nil || len(s.bests) == 0 {
		return Timing{}
	}
	ms, least := median(s.bests), slices.Min(s.bests)
	if ms == 0 { // quicker than the clock's tick
		return Timing{}
	}
	return Timing{ms, least, (slices.Max(s.bests) - least) / ms}
}

// alternate warms the sides up, then times them in turns, so that a change in the machine's
// speed falls on all alike. All get as many runs, since the best of more runs is lower.
func alternate(ctx context.Context, sides []*side, budget time.Duration) (rounds, runs int) {
	var slowest float64
	for _, s := range sides {
		slowest = max(slowest, s.best(1))
	}
	if _, runs = divide(budget, slowest); runs >= minRuns {
		slowest = 0
		for _, s := range sides {
			slowest = max(slowest, s.best(runs/minRuns))
		}
	}
	rounds, runs = divide(budget, slowest)
	for range rounds {
		for _, s := range sides {
			if ctx.Err() != nil {
				return 0, 0
			}
			time.Sleep(pause)
			s.bests = append(s.bests, s.best(runs))
		}
	}
	return rounds, runs
}

// divide spends a budget on runs of the given length.
func divide(budget time.Duration, ms float64) (rounds, runs int) {
	total := int(min(milliseconds(budget)/ms, maxRounds*maxRuns))
	if total == 0 { // a run that is over the budget is long enough to be steady
		return minRounds, 1
	}
	runs = max(total/maxRounds, minRuns)
	return min(max(total/runs, minRounds), maxRounds), runs
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
