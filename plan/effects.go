package plan

import (
	"context"
	"sync"
)

// effects are what a run's Go code has put off until all its tasks have succeeded.
type effects struct {
	mu   sync.Mutex
	list []func() error
}

type effectsKey struct{}

// OnSuccess has do called once all the tasks of the run have succeeded. Its error
// fails the run. The context is the one that a Routine is given.
func OnSuccess(ctx context.Context, do func() error) {
	e, _ := ctx.Value(effectsKey{}).(*effects)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.list = append(e.list, do)
}

// runTasks runs the legs, and then their effects.
func (x *execution) runTasks(ctx context.Context) error {
	if !x.callsOut {
		return x.runLegs(ctx)
	}
	var e effects
	err := x.runLegs(context.WithValue(ctx, effectsKey{}, &e))
	for i := 0; i < len(e.list) && err == nil; i++ {
		err = e.list[i]()
	}
	return err
}
