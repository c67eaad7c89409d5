package tuning

import (
	"context"
	"math"
	"slices"
	"time"
)

// A Runner is a schedule that is compiled, and whose result has been checked.
type Runner interface {
	// Time runs it once.
	Time(ctx context.Context) (time.Duration, error)
	Close()
}

const (
	// A turn lasts for turnTime, or for maxTurnRuns runs if that is sooner.
	turnTime, maxTurnRuns = 10 * time.Millisecond, 100
	// A challenger must take at most margin of the holder's time in all but maxLosses of the rounds.
	rounds, maxLosses, margin = 9, 2, 0.98
	// One whose least time is this many times the holder's after two rounds gets no more.
	hopeless = 1.3
)

// turn gives the least time of some runs, which is the one that other work disturbed least.
func turn(ctx context.Context, r Runner) (time.Duration, error) {
	least, total := time.Duration(math.MaxInt64), time.Duration(0)
	for runs := 0; runs < maxTurnRuns && total < turnTime; runs++ {
		took, err := r.Time(ctx)
		if err != nil {
			return 0, err
		}
		least, total = min(least, took), total+took
	}
	return least, nil
}

// race times two runners in turns, so that a change in the machine's speed falls on both. It gives the median of each.
func race(ctx context.Context, challenger, holder Runner) (ours, theirs time.Duration, won bool, err error) {
	var challenges, holds []time.Duration
	for losses := 0; len(holds) < rounds; {
		if theirs, err = turn(ctx, holder); err == nil {
			ours, err = turn(ctx, challenger)
		}
		if err != nil {
			return 0, 0, false, err
		}
		if challenges, holds = append(challenges, ours), append(holds, theirs); float64(ours) >= margin*float64(theirs) {
			losses++
		}
		far := len(holds) > 1 && float64(slices.Min(challenges)) > hopeless*float64(slices.Min(holds))
		if won = losses <= maxLosses && !far; !won {
			break
		}
	}
	return median(challenges), median(holds), won, nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
