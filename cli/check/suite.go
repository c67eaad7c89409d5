package check

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/lux/lux"
	"github.com/lux/lux/internal/conformance"
)

// A Suite is a run of the conformance suite on one target.
type Suite struct {
	Target string
	// Only, if not nil, picks cases by their names, which are group/case/form.
	Only *regexp.Regexp
	// Worker is a command that calls [Suite.Serve] for the same target. With one, a driver
	// that crashes or hangs fails only the case that it was on.
	Worker []string
	// Patience is how long a worker may take over a case.
	Patience time.Duration
	// Progress, if not nil, is called before each case.
	Progress func(done, total int, name string)
}

// groups is a variable so that tests can add cases that misbehave.
var groups = conformance.Groups

// An Outcome is what became of a case.
type Outcome struct {
	Group, Name string
	// Lacking says that the case did not run, as the device lacks a type.
	Lacking bool
	// Failure is empty if it passed.
	Failure string
}

// An order names a case by its place.
type order struct{ Group, Case int }

func (o order) name() string {
	return groups[o.Group].Name + "/" + groups[o.Group].Cases()[o.Case].Name
}

// Run tries every case, whatever becomes of the others. If ctx ends, it gives the outcomes so far.
func (s Suite) Run(ctx context.Context) (outcomes []Outcome, err error) {
	var orders []order
	for g, group := range groups {
		for c := range group.Cases() {
			if o := (order{g, c}); s.Only == nil || s.Only.MatchString(o.name()) {
				orders = append(orders, o)
			}
		}
	}
	if orders == nil {
		return nil, fmt.Errorf("no case matches %q; one is named %q", s.Only, order{}.name())
	}
	try := s.try
	if s.Worker != nil {
		w := &worker{command: s.Worker, patience: s.Patience}
		defer func() { _ = w.stop() }() // every case has had its outcome
		try = w.try
	}
	for i, o := range orders {
		if s.Progress != nil {
			s.Progress(i, len(orders), o.name())
		}
		outcome := try(ctx, o)
		if ctx.Err() != nil {
			break
		}
		outcome.Group, outcome.Name = groups[o.Group].Name, o.name()
		outcomes = append(outcomes, outcome)
	}
	return outcomes, ctx.Err()
}

// try runs a case in this process.
func (s Suite) try(ctx context.Context, o order) (outcome Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome.Failure = fmt.Sprint("internal error: ", cause)
		}
	}()
	opts, err := s.options()
	if err == nil {
		_, err = groups[o.Group].Cases()[o.Case].Run(ctx, opts)
	}
	if outcome.Lacking = errors.Is(err, conformance.ErrLacking); err != nil && !outcome.Lacking {
		outcome.Failure = err.Error()
	}
	return outcome
}

// options asks for the device anew each time, and so gets another if it has been lost.
func (s Suite) options() (lux.Options, error) {
	opts := lux.Options{Target: s.Target, Untuned: true, Cache: lux.NoCache}
	p, err := lux.Compile(opts, lux.Define("probe", nil, lux.I(0)))
	if err != nil {
		return opts, err
	}
	if d := p.Device(); d != nil {
		opts.Target, opts.Device = "", d
	}
	return opts, p.Close()
}
