package stream

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/lux/lux"
)

// controls is what other goroutines change while a stream runs.
type controls struct {
	// fixed stands for the arguments that the stream itself gives each run.
	fixed []lux.Arg
	// setting orders the calls of Set, which may compile, without holding up frames.
	setting sync.Mutex
	changed chan struct{}

	mu   sync.Mutex
	args []lux.Arg
	// retired inputs are closed once no run is about to use them.
	retired       []lux.Arg
	fresh, paused bool
	steps         int
}

func (c *controls) open(fixed []lux.Arg) {
	c.fixed, c.changed, c.fresh = fixed, make(chan struct{}, 1), true
}

func (c *controls) change(do func()) {
	c.mu.Lock()
	do()
	c.mu.Unlock()
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// Set changes parameters and constant inputs, together, from the next frame on. If it gives an error, nothing has changed.
// The outputs keep their sizes.
func (s *Stream) Set(args ...lux.Arg) error {
	c := &s.controls
	c.setting.Lock()
	defer c.setting.Unlock()
	args, err := withCopies(args)
	next := override(slices.Clone(c.args), args)
	if err == nil {
		err = s.pipeline.Prepare(slices.Concat(c.fixed, next)...)
	}
	if err != nil {
		return errors.Join(err, closeArgs(args))
	}
	c.change(func() {
		for _, old := range c.args {
			if _, b := old.Buffer(); b != nil && slices.ContainsFunc(args, old.Overrides) {
				c.retired = append(c.retired, old)
			}
		}
		c.args = next
	})
	return nil
}

// withCopies puts each buffer in memory of lux's own, which stays on a device.
func withCopies(args []lux.Arg) (copies []lux.Arg, err error) {
	for _, arg := range args {
		if input, b := arg.Buffer(); b != nil {
			if b, err = b.Copy(); err != nil {
				return copies, &lux.ArgError{Name: input.Name, Err: err}
			}
			arg = lux.UntypedOf(arg).Bind(b)
		}
		copies = append(copies, arg)
	}
	return copies, nil
}

// override changes list so that it has args in the place of those for the same things.
func override(list, args []lux.Arg) []lux.Arg {
	list = slices.DeleteFunc(list, func(old lux.Arg) bool { return slices.ContainsFunc(args, old.Overrides) })
	return append(list, args...)
}

// Reset forgets the program's state, so that the next frame is a first one.
func (s *Stream) Reset() { s.controls.change(func() { s.controls.fresh = true }) }

// Pause holds the stream before its next frame, or lets it go on. A live source drops frames meanwhile.
func (s *Stream) Pause(paused bool) {
	s.controls.change(func() { s.controls.paused, s.controls.steps = paused, 0 })
}

// Step pauses the stream after one more frame.
func (s *Stream) Step() {
	s.controls.change(func() { s.controls.paused, s.controls.steps = true, s.controls.steps+1 })
}

// admit waits until a frame may run, with the clock stopped.
func (c *controls) admit(ctx context.Context, clock *meter) {
	for !c.mayRun() && ctx.Err() == nil {
		clock.stop()
		select {
		case <-c.changed:
		case <-ctx.Done():
		}
		clock.start()
	}
}

func (c *controls) mayRun() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.paused || c.steps > 0
}

// take appends the arguments for the frame that is about to run, and says whether it is a first one.
func (c *controls) take(list []lux.Arg) (args []lux.Arg, fresh bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh, err = c.fresh, closeArgs(c.retired)
	c.fresh, c.retired, c.steps = false, nil, max(c.steps-1, 0)
	return append(list, c.args...), fresh, err
}

func (c *controls) close() error {
	c.setting.Lock()
	defer c.setting.Unlock()
	return closeArgs(slices.Concat(c.args, c.retired))
}
