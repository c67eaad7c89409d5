package tuning

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/lux/lux/plan"
	"github.com/lux/lux/schedule/auto"
)

// A Point is a complete set of choices, and the way to its neighbours. An auto.Result is one.
type Point interface {
	Choices() []auto.Choice
	Variations() iter.Seq[[]auto.Choice]
}

// A Subject is a pipeline with its arguments. No choices mean the automatic schedule.
type Subject interface {
	// Settle completes some choices.
	Settle(choices []auto.Choice) (Point, error)
	// Build compiles them and checks their result against that of the first that it built. The error for a difference is ErrWrong.
	Build(ctx context.Context, choices []auto.Choice) (Runner, error)
}

// ErrWrong is a result that is not the untuned schedule's.
var ErrWrong = errors.New("its result differs from the untuned one")

// Standing is how far a search has come.
type Standing struct {
	// Candidates counts the schedules that were tried, the untuned one included. Of those,
	// the Refused could not be compiled or run, and the Wrong gave another result.
	Candidates, Refused, Wrong int
	// Untuned and Best are the times of a run, as last measured in turns.
	Untuned, Best time.Duration
}

type entrant struct {
	Point
	Runner
}

// A nearMiss is the changes that made a candidate, and its time as a share of the best's.
type nearMiss struct {
	move  []auto.Choice
	share float64
}

// A Search climbs from the automatic schedule, or from earlier winners, through ever quicker neighbours.
type Search struct {
	Subject Subject
	// Earlier winners are all tried first, whatever Next says. The most trusted heads the list.
	Earlier [][]auto.Choice
	// Next is asked before each further candidate whether to go on.
	Next func(Standing) bool
	// Keep gets the best so far: once the earlier winners have been tried, and after any change.
	Keep func(choices []auto.Choice, s Standing) error

	Standing
	untuned, best *entrant
	// tried has whole sets of choices, and moves has the changes that led to them.
	tried, moves map[string]bool
	// near has the candidates that were quicker than the best, but not by enough.
	near []nearMiss
}

// Run searches until Next says no or no neighbour is left.
func (s *Search) Run(ctx context.Context) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	defer func() {
		s.crown(s.untuned)
		s.untuned.Close()
	}()
	for _, choices := range slices.Backward(s.Earlier) {
		if _, err := s.try(ctx, choices, true); err != nil {
			return err
		}
	}
	for improved := true; improved; {
		err := s.Keep(s.best.Choices(), s.Standing)
		if err == nil {
			improved, err = s.climb(ctx)
		}
		if err != nil {
			return err
		}
	}
	return s.confirm(ctx)
}

func (s *Search) start(ctx context.Context) error {
	point, err := s.Subject.Settle(nil)
	if err != nil {
		return err
	}
	runner, err := s.Subject.Build(ctx, nil)
	if err != nil {
		return err
	}
	if s.Untuned, err = turn(ctx, runner); err != nil {
		runner.Close()
		return err
	}
	s.untuned = &entrant{point, runner}
	s.best, s.Best, s.Candidates = s.untuned, s.Untuned, 1
	s.tried, s.moves = map[string]bool{text(point.Choices()): true}, map[string]bool{}
	return nil
}

// climb tries the neighbours of the best until one beats it. A change that lost
// from an earlier point is likely to lose again, so those come last.
func (s *Search) climb(ctx context.Context) (improved bool, err error) {
	from, list := s.best.Choices(), neighbours(s.best, s.untuned)
	for _, again := range []bool{false, true} {
		for _, choices := range list {
			move := text(changes(from, choices))
			if s.tried[text(choices)] || s.moves[move] && !again {
				continue
			}
			if !s.Next(s.Standing) {
				return false, nil
			}
			s.moves[move] = true
			if improved, err = s.try(ctx, choices, false); improved || err != nil {
				return improved, err
			}
		}
	}
	return s.combine(ctx)
}

// combine tries the near misses together, and then ever fewer of the nearest, since gains too small to measure add up.
func (s *Search) combine(ctx context.Context) (improved bool, err error) {
	near := slices.SortedStableFunc(slices.Values(s.near), func(a, b nearMiss) int { return cmp.Compare(b.share, a.share) })
	for ; len(near) > 1 && !improved && err == nil && s.Next(s.Standing); near = near[(len(near)+2)/3:] {
		choices := s.best.Choices()
		for _, miss := range near {
			choices = graft(choices, miss.move)
		}
		improved, err = s.try(ctx, choices, false)
	}
	return improved, err
}

// try counts a candidate that fails, and passes over it. Its error ends the search.
func (s *Search) try(ctx context.Context, choices []auto.Choice, earlier bool) (won bool, err error) {
	point, err := s.Subject.Settle(choices)
	repeat := err == nil && s.tried[text(point.Choices())]
	if s.tried[text(choices)] = true; repeat {
		return false, ctx.Err()
	}
	if err == nil {
		s.tried[text(point.Choices())] = true
		won, err = s.challenge(ctx, point, earlier)
	}
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return false, ctx.Err()
	case errors.Is(err, plan.ErrDeviceLost), errors.Is(err, plan.ErrClosed):
		return false, err
	case errors.Is(err, ErrWrong):
		s.Wrong++
	default:
		s.Refused++
	}
	s.Candidates++
	return won, nil
}

// challenge gives an earlier winner the benefit of the doubt, so that noise does not undo an earlier search.
func (s *Search) challenge(ctx context.Context, point Point, earlier bool) (won bool, err error) {
	runner, err := s.Subject.Build(ctx, point.Choices())
	if err != nil {
		return false, err
	}
	var ours, theirs time.Duration
	if earlier {
		theirs, ours, won, err = race(ctx, s.best, runner)
		won = !won
	} else {
		ours, theirs, won, err = race(ctx, runner, s.best)
	}
	if err != nil || !won {
		if runner.Close(); ours < theirs {
			s.near = append(s.near, nearMiss{changes(s.best.Choices(), point.Choices()), float64(ours) / float64(theirs)})
		}
		return false, err
	}
	// The machine's speed may have changed since the untuned one was timed.
	s.Untuned, s.Best = time.Duration(float64(s.Untuned)*float64(theirs)/float64(max(s.Best, 1))), ours
	s.crown(&entrant{point, runner})
	return true, nil
}

func (s *Search) crown(e *entrant) {
	if s.best != s.untuned {
		s.best.Close()
	}
	s.best, s.near = e, nil
}

// confirm races the winner against the untuned schedule itself, which a chain of lucky wins would not survive.
func (s *Search) confirm(ctx context.Context) error {
	if s.best == s.untuned {
		return nil
	}
	best, untuned, _, err := race(ctx, s.best, s.untuned)
	if err != nil {
		return err
	}
	if s.Untuned, s.Best = untuned, best; s.Best >= s.Untuned {
		s.crown(s.untuned)
		s.Best = s.Untuned
	}
	return s.Keep(s.best.Choices(), s.Standing)
}
