package plan

import (
	"context"
	"errors"
	"sync"
)

// runLegs runs each leg once those that it waits for have ended.
func (x *execution) runLegs(ctx context.Context) error {
	for len(x.workers) < x.lanes {
		x.workers = append(x.workers, &worker{})
	}
	if x.lanes > 1 {
		// A copy, so that an execution with one lane can stay on its stack.
		shared := new(*x)
		defer func() { x.tally = shared.tally }()
		return shared.runLanes(ctx)
	}
	for i := range x.legs {
		if err := x.runLeg(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

var errExited = errors.New("a stage ended its goroutine")

// runLanes returns the first failure, once every lane has stopped.
func (x *execution) runLanes(ctx context.Context) (failure error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make([]chan struct{}, len(x.legs))
	for i := range done {
		done[i] = make(chan struct{})
	}
	var all sync.WaitGroup
	var first sync.Once
	for lane := range x.lanes {
		all.Go(func() {
			err := errExited
			defer func() {
				if err != nil {
					first.Do(func() { failure = err })
					cancel()
				}
			}()
			err = x.runLane(ctx, lane, done)
		})
	}
	all.Wait()
	return failure
}

func (x *execution) runLane(ctx context.Context, lane int, done []chan struct{}) error {
	for i, l := range x.legs {
		if l.lane != lane {
			continue
		}
		for _, other := range l.waits {
			select {
			case <-done[other]:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if err := x.runLeg(ctx, i); err != nil {
			return err
		}
		close(done[i])
	}
	return nil
}
